//! An adapter's access to processes, files and the scan cache during one scan.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::evidence::{Claim, Phase};
use crate::store::scan_cache::ScanCache;
use crate::system::process::{Process, Processes, Table};
use crate::system::tail::{LineParser, Tail};

/// The result of a costly search is reused for at most this long.
const CACHE_LIFETIME: SignedDuration = SignedDuration::from_secs(10);

pub struct Probe<'a> {
    pub processes: &'a dyn Processes,
    pub table: &'a Table<'a>,
    pub cache: &'a mut ScanCache,
    pub now: Timestamp,
    /// The errors that made this scan lose some detail. `doctor` shows them.
    pub problems: Vec<String>,
    /// The files that this scan depends on.
    pub sources: BTreeSet<PathBuf>,
}

impl<'a> Probe<'a> {
    pub fn new(processes: &'a dyn Processes, table: &'a Table<'a>, cache: &'a mut ScanCache, now: Timestamp) -> Self {
        Self { processes, table, cache, now, problems: Vec::new(), sources: BTreeSet::new() }
    }

    /// Parses the lines that a file has gained since the last scan, and returns the parser's state.
    pub fn follow<D: LineParser + Serialize + DeserializeOwned>(&mut self, path: &Path) -> Option<D> {
        let key = format!("tail {}", path.display());
        let mut tail: Tail<D> = self.cache.get(&key).unwrap_or_default();
        let outcome = tail.read_new_lines(path);
        match self.note_read(path, outcome)? {
            true => self.cache.insert(key, &tail),
            false => self.cache.keep(&key),
        }
        Some(tail.parser)
    }

    /// Adds the file to `sources`, and any error other than "not found" to `problems`.
    pub fn note_read<T>(&mut self, path: &Path, outcome: io::Result<T>) -> Option<T> {
        self.sources.insert(path.to_owned());
        let failure = outcome.as_ref().err().filter(|error| error.kind() != ErrorKind::NotFound);
        self.problems.extend(failure.map(|error| format!("cannot read {}: {error}", path.display())));
        outcome.ok()
    }

    /// Caches a costly search. It runs again when `stamp` changes, or after `CACHE_LIFETIME`.
    pub fn cached<C, T>(&mut self, key: String, stamp: C, search: impl FnOnce(&mut Self) -> T) -> T
    where
        C: PartialEq + Serialize + DeserializeOwned,
        T: Serialize + DeserializeOwned,
    {
        let stored = self.cache.get::<(Timestamp, C, T)>(&key);
        let entry = stored
            .filter(|(at, old_stamp, _)| *old_stamp == stamp && self.now.duration_since(*at).abs() < CACHE_LIFETIME);
        if let Some((.., found)) = entry {
            self.cache.keep(&key);
            return found;
        }
        let entry = (self.now, stamp, search(self));
        self.cache.insert(key, &entry);
        entry.2
    }

    /// Caches what was read from files, until `stamp` changes. A failed read is tried again in the next scan.
    pub fn cached_read<C, T>(&mut self, path: &Path, stamp: C, read: impl FnOnce() -> io::Result<T>) -> Option<T>
    where
        C: PartialEq + Serialize + DeserializeOwned,
        T: Serialize + DeserializeOwned,
    {
        let key = format!("read {}", path.display());
        let (old_stamp, old) = self.cache.get::<(C, T)>(&key).unzip();
        let is_current = old_stamp.as_ref() == Some(&stamp);
        self.sources.insert(path.to_owned());
        // The agent may be writing the file just now, and then the old content is the best there is.
        let Some(new) = (!is_current).then(read).and_then(|outcome| self.note_read(path, outcome)) else {
            self.cache.keep(&key);
            return old;
        };
        let entry = (stamp, new);
        self.cache.insert(key, &entry);
        Some(entry.1)
    }

    /// Runs the search in each scan until it succeeds, and then always returns that result.
    pub fn cached_once<T: Serialize + DeserializeOwned>(
        &mut self,
        key: String,
        search: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        self.cache.keep(&key);
        self.cache.get(&key).or_else(|| search().inspect(|answer| self.cache.insert(key, answer)))
    }

    /// Returns the `value` that was passed in the scan in which `stamp` last changed.
    pub fn value_at_last_change<C, T>(&mut self, key: String, stamp: C, value: T) -> T
    where
        C: PartialEq + Serialize + DeserializeOwned,
        T: Serialize + DeserializeOwned,
    {
        let entry =
            self.cache.get::<(C, T)>(&key).filter(|(old_stamp, _)| *old_stamp == stamp).unwrap_or((stamp, value));
        self.cache.insert(key, &entry);
        entry.1
    }

    /// A tool call with no result may be waiting for permission. If the agent has started a command since the call,
    /// this changes the claim to say that the call is running.
    pub fn check_running_command(&self, claim: Claim, agent: &Process) -> Claim {
        match (claim.phase, claim.at) {
            (Phase::CallingBriefly, Some(called)) if self.running_command(agent, called).is_some() => {
                Claim { phase: Phase::Calling, ..claim }
            }
            _ => claim,
        }
    }

    /// A child process that runs a shell tool. An agent gives each such child its own process session, unlike its
    /// servers.
    pub fn running_command(&self, agent: &Process, since: Timestamp) -> Option<&'a Process> {
        // Start times are coarser than the agent's timestamps.
        let since = since - SignedDuration::from_millis(500);
        self.table.children(agent).into_iter().find(|child| child.session != agent.session && child.started >= since)
    }
}
