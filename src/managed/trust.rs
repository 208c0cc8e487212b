//! An item of a source that could run a command takes effect only as the user has seen it.

use std::path::Path;

use anyhow::Result;

use super::library::{self, Item, Shelf, parts};
use super::sources;
use super::tree::{self, File};
use crate::model::refusal::declined;
use crate::model::text;
use crate::store::sources::{FOLDER, Source};
use crate::system::paths;

/// With only these a template can run nothing, loosen nothing, and send no key anywhere.
const HARMLESS_KEYS: [&str; 15] = [
    "format",
    "version",
    "description",
    "extends",
    "kind",
    "model",
    "instructions",
    "prompts",
    "skills",
    "mcp",
    "workflows",
    "plugins",
    "subagents",
    "workspace",
    "metadata",
];

/// An item as it is now, with the files that it would copy.
pub struct Petition {
    pub item: Item,
    files: Vec<File>,
}

impl Petition {
    /// `None` if it needs no trust, or has it.
    pub fn of(item: &Item) -> Result<Option<Self>> {
        let Some(source) = item.source() else { return Ok(None) };
        let text = item.text()?;
        let mut files = item.files()?;
        let table: toml::Table = text.parse().unwrap_or_default();
        if !could_run(item, &text, &table, &files) {
            return Ok(None);
        }
        let steps = table.get("init").and_then(toml::Value::as_array).into_iter().flatten();
        for from in steps.filter_map(|step| step.get("copy")?.as_str()) {
            let copied = tree::read(&item.path.with_file_name("").join(paths::expand(from)), item.fence()?.as_deref())?;
            files.extend(copied.into_iter().map(|file| File { path: file.under(Path::new(from)), ..file }));
        }
        let petition = Self { item: item.clone(), files };
        Ok((source.trusted.get(&petition.key()) != Some(&tree::hash(&petition.files))).then_some(petition))
    }

    fn key(&self) -> String {
        format!("{}/{}", self.item.shelf, self.item.name)
    }

    /// All of it, with nothing that could hide a part.
    pub fn show(&self) -> String {
        let file = |file: &File| {
            let lines =
                |text: &str| text.lines().map(|line| format!("  {}\n", text::visible(line))).collect::<String>();
            let content = str::from_utf8(&file.bytes)
                .map_or_else(|_| format!("  ({} bytes that are not text)\n", file.bytes.len()), lines);
            format!(
                "{}\n{content}",
                text::visible(
                    format!("{} {} {}", self.item.shelf, self.item.full_name(), file.path.display()).trim_end()
                )
            )
        };
        self.files.iter().map(file).collect()
    }
}

fn could_run(item: &Item, text: &str, table: &toml::Table, files: &[File]) -> bool {
    match item.shelf {
        Shelf::Prompt => false,
        // Beside scripts, a skill can have hooks, allow tools, or hold commands that run as it is read.
        Shelf::Skill => {
            let is_prose = |file: &File| {
                !file.is_executable
                    && file
                        .path
                        .extension()
                        .is_none_or(|end| ["md", "txt"].iter().any(|prose| end.eq_ignore_ascii_case(prose)))
            };
            let has_commands = |file: &File| {
                [&b"!`"[..], b"```!", b"#!/"]
                    .iter()
                    .any(|mark| file.bytes.windows(mark.len()).any(|part| part == *mark))
            };
            let has_powers = |matter: yaml_rust2::Yaml| {
                ["hooks", "allowed-tools", "<<"].iter().any(|key| !matter[*key].is_badvalue())
            };
            !files.iter().all(is_prose)
                || files.iter().any(has_commands)
                || parts::front_matter(text).map_or(true, has_powers)
        }
        Shelf::Template | Shelf::Preset => table.iter().any(|(key, value)| match (key.as_str(), value.as_table()) {
            ("permissions", Some(permissions)) => permissions.keys().any(|key| key != "deny" && key != "ask"),
            (key, _) => !HARMLESS_KEYS.contains(&key),
        }),
        Shelf::Mcp | Shelf::Workflow | Shelf::Plugin => true,
    }
}

pub fn ensure_trusted(items: &[Item]) -> Result<()> {
    let petitions: Vec<Petition> =
        items.iter().filter_map(|item| Petition::of(item).transpose()).collect::<Result<_>>()?;
    let line = |petition: &Petition| format!("\n  tmuster source trust {}", petition.item.full_name());
    if petitions.is_empty() {
        Ok(())
    } else {
        Err(declined(format!(
            "it uses items of a source that can run commands, and that are new or have changed. Look at them with:{}",
            petitions.iter().map(line).collect::<String>()
        )))
    }
}

/// Of the whole source, or of the items with one name. One that cannot be read cannot be used either.
pub fn petitions(source: &Source, name: Option<&str>) -> Result<Vec<Petition>> {
    let mut items = library::of_source(source)?;
    items.retain(|item| name.is_none_or(|name| item.name.eq_ignore_ascii_case(name)));
    if let Some(name) = name.filter(|_| items.is_empty()) {
        return Err(declined(format!("{} has no item {name:?}; `tmuster library list` names them", source.name)));
    }
    Ok(items.iter().filter_map(|item| Petition::of(item).ok()?).collect())
}

pub fn grant(source: &str, petitions: &[Petition]) -> Result<()> {
    let _claim = sources::claim(source)?;
    let mut source = sources::find(source)?;
    source.trusted.extend(petitions.iter().map(|petition| (petition.key(), tree::hash(&petition.files))));
    FOLDER.save(&source.name, &source)
}
