//! What belongs to the user and not to the agent: its name, when it was seen, a snooze.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::system::process::ProcessId;
use crate::system::{files, paths};

const VERSION: u32 = 1;
/// Another machine may share this home, so its marks go only when long untouched.
const FOREIGN_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mark {
    pub name: Option<String>,
    pub seen: Option<Timestamp>,
    pub unseen: Option<Timestamp>,
    pub snoozed_until: Option<Timestamp>,
}

/// The marks of one machine's processes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Marks(BTreeMap<String, Mark>);

#[derive(Default, Serialize, Deserialize)]
struct MarksFile {
    version: u32,
    machines: BTreeMap<String, Machine>,
}

#[derive(Default, Serialize, Deserialize)]
struct Machine {
    updated: Timestamp,
    marks: Marks,
}

impl Marks {
    pub fn load(machine: &str) -> Result<Self> {
        Ok(read(&path()?)?.machines.remove(machine).unwrap_or_default().marks)
    }

    /// Changes the stored marks under a lock, so that no other caller's change is lost.
    pub fn update(machine: &str, change: impl FnOnce(&mut Self)) -> Result<()> {
        let path = path()?;
        let failure = || format!("cannot write {}; check that folder's owner, mode and free space", path.display());
        let _lock = files::lock(&path.with_extension("lock"), Duration::from_millis(500))
            .with_context(failure)?
            .with_context(|| format!("another tmuster holds {}; try again", path.display()))?;
        let mut file = read(&path)?;
        let now = Timestamp::now();
        let own = file.machines.entry(machine.to_owned()).or_default();
        own.updated = now;
        change(&mut own.marks);
        file.machines
            .retain(|_, other| !other.marks.0.is_empty() && now.duration_since(other.updated) < FOREIGN_LIFETIME);
        file.version = VERSION;
        files::write(&path, &serde_json::to_string_pretty(&file)?).with_context(failure)
    }

    pub fn get(&self, process: ProcessId) -> Option<&Mark> {
        self.0.get(&process.to_string())
    }

    pub fn entry(&mut self, process: ProcessId) -> &mut Mark {
        self.0.entry(process.to_string()).or_default()
    }

    pub fn retain(&mut self, is_alive: impl Fn(ProcessId) -> bool) {
        self.0.retain(|process, _| ProcessId::parse(process).is_some_and(&is_alive));
    }

    /// Applies what one look changed, and leaves what others wrote meanwhile.
    pub fn merge(&mut self, before: &Self, after: &Self) {
        self.0.retain(|process, _| after.0.contains_key(process) || !before.0.contains_key(process));
        for (process, mark) in &after.0 {
            let stored = self.0.entry(process.clone()).or_default();
            stored.name = stored.name.take().or_else(|| mark.name.clone());
            stored.seen = stored.seen.max(mark.seen);
        }
    }
}

fn path() -> Result<PathBuf> {
    Ok(paths::state()?.join("marks.json"))
}

/// A damaged file counts as empty, since marks die with their processes anyway. A newer one is left alone.
fn read(path: &Path) -> Result<MarksFile> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let text = match files::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(MarksFile::default()),
        other => other.with_context(|| format!("cannot read {}; check its owner and mode", path.display()))?,
    };
    let version = serde_json::from_str(&text).map_or(VERSION, |file: Versioned| file.version);
    ensure!(version <= VERSION, "{} was written by a newer tmuster; upgrade, or delete the file", path.display());
    Ok(serde_json::from_str(&text).unwrap_or_default())
}
