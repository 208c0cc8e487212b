//! One adapter for each kind of agent. An adapter ties a process to its session and gives evidence.

mod claude;
mod conversation;
pub mod manifest;
pub mod patterns;
pub mod probe;
pub mod reading;
mod tool;

use std::path::Path;

use anyhow::Result;

use crate::model::agent::Message;
use manifest::Manifest;
use probe::Probe;
use reading::{Candidate, Reading};

pub trait Adapter {
    /// The variables, beside `HOME`, that say where the agent keeps its files.
    fn variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// Pids that the agent's own files name. They are candidates whatever their processes are called.
    fn announced(&self) -> Vec<u32> {
        Vec::new()
    }

    /// Gets all candidates of its kind at once, oldest first, helpers too.
    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>>;

    /// The latest messages of a session.
    fn conversation(&self, transcript: &Path, session: &str) -> Result<Vec<Message>>;
}

pub struct Kind {
    pub name: String,
    pub manifest: Manifest,
    pub adapter: &'static dyn Adapter,
}

const BUILT_IN: &[(&str, &str, &dyn Adapter)] = &[("claude", include_str!("kinds/claude.toml"), &claude::Claude)];

pub fn kinds() -> Vec<Kind> {
    let parse = |(name, manifest, adapter): &(&str, &str, &'static dyn Adapter)| Kind {
        name: (*name).to_owned(),
        manifest: toml::from_str(manifest).expect("every test parses the built-in manifests"),
        adapter: *adapter,
    };
    BUILT_IN.iter().map(parse).collect()
}
