//! Lists the files that a Codex process holds open for its threads.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::agents::probe::Probe;
use crate::system::files;
use crate::system::process::ProcessId;

const ID_CHARACTERS: usize = 36;
const LOCK_FOLDER: &str = "thread-writer-locks";

#[derive(Default, Serialize, Deserialize)]
pub struct ThreadFiles {
    /// Old releases have none.
    pub lock: Option<PathBuf>,
    /// It is opened at the first prompt.
    pub rollout: Option<PathBuf>,
}

/// By thread id.
pub fn read(holder: ProcessId, probe: &Probe<'_>) -> BTreeMap<String, ThreadFiles> {
    let mut threads: BTreeMap<String, ThreadFiles> = BTreeMap::new();
    for path in probe.processes.open_files(holder.pid) {
        let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        let Some(id) = stem.len().checked_sub(ID_CHARACTERS).and_then(|start| stem.get(start..)) else { continue };
        if stem.starts_with("rollout-") {
            threads.entry(id.to_owned()).or_default().rollout = Some(path.clone());
        } else if path.parent().is_some_and(|folder| folder.ends_with(LOCK_FOLDER)) {
            threads.entry(id.to_owned()).or_default().lock = Some(path.clone());
        }
    }
    threads
}

/// Like `read`, but reuses the list until the folder of locks or the number of open files changes.
pub fn cached(holder: ProcessId, home: &Path, probe: &mut Probe<'_>) -> BTreeMap<String, ThreadFiles> {
    let stamp = files::modified(&home.join(LOCK_FOLDER)).zip(probe.processes.open_file_count(holder.pid));
    let Some(stamp) = stamp else { return read(holder, probe) };
    let threads = probe.cached(format!("codex threads {holder}"), stamp, |probe| read(holder, probe));
    // A first prompt changes no lock, and a socket may close as its rollout opens.
    let is_complete = threads.values().all(|thread| thread.lock.is_some() && thread.rollout.is_some());
    if is_complete { threads } else { read(holder, probe) }
}
