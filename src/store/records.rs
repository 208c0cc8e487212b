//! One file for each agent that tmuster started: all that it takes to start it again.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::versioned;
use crate::model::agent::Lifecycle;
use crate::model::refusal::declined;
use crate::system::files::{self, Lock};
use crate::system::paths;
use crate::system::process::ProcessId;

const FOLDER: &str = "agents";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Record {
    pub name: String,
    pub kind: String,
    pub folder: PathBuf,
    /// Those that last: none chooses a conversation or is a prompt.
    pub arguments: Vec<String>,
    /// Those that say where the agent keeps its files.
    pub variables: BTreeMap<String, String>,
    pub session: Session,
    pub lifecycle: Lifecycle,
    pub run: Option<Run>,
    /// It was started by hand, and is noted only so that `resume` can undo its `stop`.
    pub is_note: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Session {
    pub id: Option<String>,
    /// Until it has had a prompt, an agent cannot return to it.
    pub has_begun: bool,
    /// Whether a look found the present process in it, or it was only launched into it.
    pub was_seen: bool,
}

/// Its last launch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    /// The boot that its processes belong to.
    pub machine: String,
    pub process: ProcessId,
    pub socket: String,
    pub server: ProcessId,
    pub pane: String,
}

/// Names are the same in any letter case, and may hold what a file's name may not.
fn file(name: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "-_".contains(character);
    let safe = |character: char| {
        if is_plain(character) { character.to_string() } else { format!("%{:x}.", u32::from(character)) }
    };
    format!("{FOLDER}/{}.json", name.to_lowercase().chars().map(safe).collect::<String>())
}

impl Record {
    pub fn load(name: &str) -> Result<Option<Self>> {
        versioned::read_whole(&file(name), VERSION)
    }

    /// One that cannot be read costs only itself.
    pub fn all() -> Vec<Result<Self>> {
        let paths = paths::state().into_iter().flat_map(|state| files::entries(&state.join(FOLDER)));
        let mut names: Vec<String> = paths.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
        names.retain(|name| name.ends_with(".json"));
        names.sort();
        names
            .iter()
            .filter_map(|name| versioned::read_whole(&format!("{FOLDER}/{name}"), VERSION).transpose())
            .collect()
    }

    pub fn save(&self) -> Result<()> {
        let _lock = versioned::lock(FOLDER)?;
        versioned::write_durably(&file(&self.name), VERSION, self)
    }

    /// Does nothing if there is no such record.
    pub fn update(name: &str, change: impl FnOnce(&mut Self)) -> Result<()> {
        let _lock = versioned::lock(FOLDER)?;
        let Some(before) = Self::load(name)? else { return Ok(()) };
        let mut after = before.clone();
        change(&mut after);
        if after == before { Ok(()) } else { versioned::write_durably(&file(name), VERSION, &after) }
    }

    pub fn delete(name: &str) -> Result<()> {
        let _lock = versioned::lock(FOLDER)?;
        let path = paths::state()?.join(file(name));
        files::optional(std::fs::remove_file(&path)).map(drop).with_context(|| files::unwritable(&path))
    }

    /// Held by whoever starts or stops the agent of this name.
    pub fn claim(name: &str) -> Result<Lock> {
        let path = paths::state()?.join("locks").join(file(name)).with_extension("lock");
        let lock = files::lock(&path, Duration::from_millis(200)).with_context(|| files::unwritable(&path))?;
        lock.ok_or_else(|| {
            declined(format!("another tmuster is starting or stopping {name}; try again when it is done"))
        })
    }
}
