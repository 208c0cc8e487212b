//! One kind of agent: its built-in definition, and its manifest with the user's overrides.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::BuiltIn;
use super::adapter::Adapter;
use super::definition::{AlwaysAsk, Definition};
use super::driver::{Driver, HistoryFile, NewSession};
use super::flags::Flags;
use super::manifest::Manifest;
use super::past_sessions::PastSessions;
use super::reading::flag_value;
use super::recognition::{Invocation, Recognition, Role};
use super::setup::Setup;
use crate::store::homes::Home;
use crate::system::environment::Environment;
use crate::template::Template;

pub struct Kind {
    pub name: String,
    /// A built-in manifest is parsed on first use.
    pub manifest: LazyCell<Manifest, Box<dyn FnOnce() -> Manifest + Send>>,
    /// Recognises the program, but not its role, without the manifest.
    program: Recognition,
    definition: &'static Definition,
}

impl Kind {
    pub(super) fn built_in(&BuiltIn { definition, names, paths, manifest_json }: &BuiltIn) -> Self {
        let parse = || serde_json::from_str(manifest_json).expect("a test parses each built-in manifest");
        let (name, program) = (definition.name.to_owned(), Recognition::of_program(names, paths));
        Self { name, manifest: LazyCell::new(Box::new(parse)), program, definition }
    }

    pub(super) fn new(name: String, manifest: Manifest, definition: &'static Definition) -> Self {
        let program = manifest.process.clone();
        Self { name, manifest: LazyCell::new(Box::new(|| manifest)), program, definition }
    }

    /// Whether a process of this name could be the agent, so that its command line is worth reading.
    pub fn may_match_name(&self, process_name: &str) -> bool {
        self.program.may_match_name(process_name)
    }

    /// `None` unless the command line runs this kind's program.
    pub fn role(&self, invocation: &Invocation) -> Option<Role> {
        self.program.matches(invocation).then(|| self.manifest.process.role(invocation))
    }

    pub fn yields_to_own_kinds(&self) -> bool {
        self.definition.yields_to_own_kinds
    }

    pub fn tested_release(&self) -> Option<&'static str> {
        self.definition.tested_release
    }

    pub fn adapter(&self) -> &'static dyn Adapter {
        self.definition.adapter
    }

    pub fn driver(&self) -> Option<&'static Driver> {
        self.definition.driver
    }

    pub fn past_sessions(&self) -> Option<&'static dyn PastSessions> {
        self.definition.past_sessions
    }

    /// `None` unless the kind has a history file instead of session ids.
    pub fn history_file(&self) -> Option<HistoryFile> {
        if let NewSession::HistoryFile(history) = self.driver()?.new_session { Some(history) } else { None }
    }

    /// The caller's variables that say where this kind keeps its files.
    pub fn home_variables(&self, environment: &Environment) -> BTreeMap<String, String> {
        let with_value = |name: &&str| Some(((*name).to_owned(), environment.get(name)?.to_owned()));
        self.adapter().variables().iter().filter_map(with_value).collect()
    }

    /// Where an agent that was launched so keeps its conversations. `None` if tmuster cannot read them.
    pub fn home(&self, variables: &BTreeMap<String, String>, arguments: &[String], folder: &Path) -> Option<Home> {
        let sessions = self.past_sessions()?;
        let absolute = |path: &str| folder.join(path).to_string_lossy().into_owned();
        let Some(history) = self.history_file() else {
            let is_wanted = |name: &str| name == "HOME" || self.adapter().variables().contains(&name);
            let wanted = variables.iter().filter(|(name, value)| is_wanted(name) && !value.is_empty());
            let variables = wanted.map(|(name, value)| (name.clone(), absolute(value))).collect();
            return Some(Home { kind: self.name.clone(), variables, project: None });
        };
        let chosen = flag_value(arguments, &[history.flag]).or(variables.get(history.variable).map(String::as_str));
        let file = chosen.map(PathBuf::from).or_else(|| sessions.file_in_project(folder))?;
        let variables = [(history.variable.to_owned(), absolute(file.to_str()?))].into();
        Some(Home { kind: self.name.clone(), variables, project: Some(folder.to_owned()) })
    }

    pub fn speaks_acp(&self) -> bool {
        !(self.manifest.acp.command.is_empty() && self.manifest.acp.args.is_empty())
    }

    /// Whether the manifest's `[acp] command` is an adapter, which runs the agent's own program.
    pub fn has_acp_adapter(&self) -> bool {
        self.definition.acp.program_variable.is_some()
    }

    pub fn takes_mcp_servers(&self) -> bool {
        self.definition.takes_mcp_servers
    }

    pub fn always_ask(&self) -> Option<AlwaysAsk> {
        self.definition.always_ask
    }

    pub fn flags(&self) -> &'static Flags {
        self.driver().map_or(const { &Flags::NONE }, |driver| &driver.flags)
    }

    /// The arguments that apply to every launch, not just to one. For a kind with no driver, that is all of them.
    pub fn persistent_arguments(&self, arguments: &[String]) -> Vec<String> {
        self.driver().map_or_else(|| arguments.to_vec(), |driver| driver.flags.classify(arguments).persistent)
    }

    /// Turns a template into this kind's settings. Their files will be in `folder`. `variables` say where the agent
    /// keeps the user's own files.
    pub fn setup(&self, template: &Template, folder: &Path, variables: BTreeMap<String, String>) -> Result<Setup> {
        let mut setup = Setup::new(&self.manifest.label, template, folder, variables);
        if let Some(other) = template.plugins.iter().find(|plugin| plugin.kind != self.name) {
            return Err(setup.cannot(&format!("use {}, a plugin of {}", other.id, other.kind)));
        }
        if !self.takes_mcp_servers() && (!template.servers.is_empty() || template.has_tmuster_server == Some(true)) {
            return Err(setup.cannot("be given MCP servers at launch"));
        }
        (self.definition.render_template)(template, &mut setup)?;
        setup.arguments.extend_from_slice(&template.arguments);
        Ok(setup)
    }
}
