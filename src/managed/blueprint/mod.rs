//! A template with all that it extends and refers to, read into one description.

mod keys;
mod sections;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueEnum;
use jiff::SignedDuration;

use super::library::parts::{self, Plugin, Server};
use super::library::{Item, Library, Shelf};
use super::tree::File;
use crate::config::reader::{Outcome, Reader};
use crate::config::rules::Rule;
use crate::store::setup::{Archetype, Schedule};

#[derive(Default)]
pub struct Blueprint {
    pub kind: Option<String>,
    pub archetype: Option<Archetype>,
    pub model: Option<String>,
    pub arguments: Vec<String>,
    pub variables: BTreeMap<String, String>,
    pub provider: Option<Provider>,
    pub instructions: Vec<String>,
    pub(super) skills: Vec<Skill>,
    pub servers: BTreeMap<String, Server>,
    pub plugins: Vec<Plugin>,
    pub subagents: BTreeMap<String, Subagent>,
    pub permissions: Permissions,
    pub workspace: Option<Ground>,
    pub folder: Option<PathBuf>,
    pub(super) steps: Vec<Step>,
    pub schedules: Vec<Schedule>,
    /// Those of its workflows, and its schedules that go by events.
    pub rules: Vec<Rule>,
    pub needs_employee: bool,
    pub metadata: BTreeMap<String, String>,
    /// All that went into it.
    pub items: Vec<Item>,
    /// Each starts with a file and a line.
    pub faults: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Ground {
    #[default]
    Folder,
    Worktree,
    Persistent,
    Ephemeral,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Vendor {
    Anthropic,
    Openai,
    Gemini,
    Openrouter,
}

#[derive(Clone, Debug, Default)]
pub struct Provider {
    pub vendor: Option<Vendor>,
    pub base_url: Option<String>,
    pub key_variable: Option<String>,
}

/// In Claude Code's spelling, such as `Bash(git push:*)`.
#[derive(Default)]
pub struct Permissions {
    pub allow: Vec<String>,
    pub ask: Vec<String>,
    pub deny: Vec<String>,
    pub mode: Option<String>,
}

pub(super) struct Skill {
    pub name: String,
    pub files: Vec<File>,
}

#[derive(Clone, Default)]
pub struct Subagent {
    pub description: String,
    pub instructions: String,
    pub model: Option<String>,
}

/// `to` is below the workspace.
pub(super) enum Step {
    Clone { url: String, branch: Option<String>, to: PathBuf },
    Copy { files: Vec<File>, to: PathBuf },
    Run { command: Vec<String>, timeout: SignedDuration },
}

/// Of any item, so that each can be checked in the same way.
pub fn read(library: &Library, item: &Item) -> Blueprint {
    let mut gathering = Gathering { library, blueprint: Blueprint::default(), path: Vec::new() };
    let outcome = gathering.take(item);
    let mut blueprint = gathering.blueprint;
    blueprint.faults.extend(outcome.err().map(|cause| locate(item, &cause)));
    blueprint
}

/// For a fault of the whole, at the first line that holds what it quotes.
pub fn locate(item: &Item, cause: &str) -> String {
    let text = item.text().unwrap_or_default();
    let quoted = cause.split('"').nth(1);
    let line = quoted.and_then(|quoted| text.lines().position(|line| line.contains(quoted))).unwrap_or_default();
    format!("{}:{}: {cause}", item.main_file().display(), line + 1)
}

impl Blueprint {
    pub fn whole(self) -> Result<Self> {
        if !self.faults.is_empty() {
            bail!("{}", self.faults.join("\n"));
        }
        Ok(self)
    }
}

struct Gathering<'a> {
    library: &'a Library,
    blueprint: Blueprint,
    /// The items that are being read, outermost first.
    path: Vec<Item>,
}

impl Gathering<'_> {
    /// An item counts once, however many refer to it.
    fn take(&mut self, item: &Item) -> Outcome {
        let is_it = |other: &Item| other.path == item.path;
        if let Some(start) = self.path.iter().position(is_it) {
            let cycle: Vec<String> = self.path[start..].iter().chain([item]).map(Item::full_name).collect();
            return Err(format!("these extend each other: {}", cycle.join(" → ")));
        }
        if self.blueprint.items.iter().any(is_it) {
            return Ok(());
        }
        self.blueprint.items.push(item.clone());
        let file = item.main_file().display().to_string();
        let text = item.text().map_err(|error| format!("{error:#}"))?;
        let mut reader = Reader::new(&file, &text, "");
        self.path.push(item.clone());
        let outcome = self.absorb(item, &text, &mut reader);
        self.path.pop();
        self.blueprint.faults.extend(reader.faults);
        outcome
    }

    fn absorb(&mut self, item: &Item, text: &str, reader: &mut Reader<'_>) -> Outcome {
        let blueprint = &mut self.blueprint;
        match item.shelf {
            Shelf::Template | Shelf::Preset => keys::read(self, item, reader),
            Shelf::Prompt => blueprint.instructions.push(parts::split(text).1.trim().to_owned()),
            Shelf::Skill if blueprint.skills.iter().any(|other| other.name == item.name) => {
                return Err(format!("another skill is called {} too", item.name));
            }
            Shelf::Skill => {
                let description = parts::label(item).description;
                match parts::front_matter(text) {
                    Err(fault) => reader.faults.push(format!("{}:{fault}", item.main_file().display())),
                    Ok(_) => reader
                        .require(description.is_some(), "a skill starts with front matter that has a `description`"),
                }
                let files = item.files().map_err(|error| format!("{error:#}"))?;
                blueprint.skills.push(Skill { name: item.name.clone(), files });
            }
            Shelf::Mcp if blueprint.servers.contains_key(&item.name) => {
                return Err(format!("another MCP server is called {} too", item.name));
            }
            Shelf::Mcp => drop(blueprint.servers.insert(item.name.clone(), parts::server(reader))),
            Shelf::Workflow => blueprint.rules.extend(parts::workflow(reader)),
            Shelf::Plugin => blueprint.plugins.push(parts::plugin(reader)),
        }
        Ok(())
    }
}
