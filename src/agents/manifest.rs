//! Parses a kind's manifest. A user's manifest has the same format as a built-in one.

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;

use super::patterns::Patterns;
use super::recognition::Recognition;
use crate::model::text::{line_number, syntax_error};

const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    pub label: String,
    pub launch: Vec<String>,
    /// The command that resumes a session. `{session}` stands for the session's id.
    pub resume: Vec<String>,
    /// The command that begins a new session with a copy of this one's conversation. `{transcript}` stands for the
    /// session's file.
    pub fork: Vec<String>,
    pub acp: AcpManifest,
    pub process: Recognition,
    pub title: Patterns,
    pub screen: Patterns,
    version: Option<u32>,
}

/// How to run the kind over the Agent Client Protocol.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AcpManifest {
    pub command: Vec<String>,
    /// Added to `launch`, if there is no `command`.
    pub args: Vec<String>,
    /// The command that installs `command`.
    pub install: Option<String>,
    /// How many seconds the program may take to answer each of its first requests.
    pub timeout: Option<u64>,
}

impl Manifest {
    pub fn labelled(label: &str) -> Self {
        Self { label: label.to_owned(), ..Self::default() }
    }

    /// Parses a user's manifest. Its keys override those of the built-in manifest, if there is one. That one is JSON.
    pub fn parse(text: &str, built_in: Option<&str>) -> Result<Self> {
        let located = |error: toml::de::Error| {
            let line = line_number(text, error.span());
            anyhow!("line {line}: {}", syntax_error(error.message(), text, line))
        };
        let table: toml::Table = text.parse().map_err(located)?;
        let version = table.get("version").and_then(toml::Value::as_integer).unwrap_or_default();
        ensure!(version <= VERSION.into(), "it has version {version}, which needs a newer tmuster");
        let mut own: Self = toml::from_str(text).map_err(located)?;
        own.title.check().and_then(|()| own.screen.check())?;
        let Some(built_in) = built_in else {
            own.process.allow_shell_scripts();
            return Ok(own);
        };
        let mut merged: toml::Table = serde_json::from_str(built_in)?;
        // The user's own commands may run the agent in a sandbox, which the built-in `fork` would leave out.
        if table.contains_key("launch") || table.contains_key("resume") {
            merged.remove("fork");
        }
        for (key, value) in table {
            match (merged.get_mut(&key), value) {
                (Some(toml::Value::Table(section)), toml::Value::Table(keys)) => section.extend(keys),
                (_, value) => drop(merged.insert(key, value)),
            }
        }
        Ok(merged.try_into()?)
    }

    /// The command that resumes a session. `None` if the kind has no such command, or it needs an id that is not known.
    pub fn resume_command(&self, session: Option<&str>) -> Option<Vec<String>> {
        with_session(&self.resume, session)
    }

    pub fn fork_command(&self, session: &str, transcript: &str) -> Option<Vec<String>> {
        let words = with_session(&self.fork, Some(session))?;
        Some(words.iter().map(|word| word.replace("{transcript}", transcript)).collect())
    }
}

fn with_session(command: &[String], session: Option<&str>) -> Option<Vec<String>> {
    let fill = |word: &String| {
        if word.contains("{session}") { Some(word.replace("{session}", session?)) } else { Some(word.clone()) }
    };
    command.iter().map(fill).collect::<Option<Vec<String>>>().filter(|words| !words.is_empty())
}
