//! Lists the name of every process. Reading them is a scan's largest cost, so scans that follow each other closely reuse
//! the names that are unlikely to change.

use std::collections::BTreeMap;

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::agents::Kind;
use crate::agents::recognition::is_shell;
use crate::store::scan_cache::ScanCache;
use crate::system::process::Processes;

const KEY: &str = "process names";
/// Every name is read again after this long, because any process can `exec` an agent.
const MAX_AGE: SignedDuration = SignedDuration::from_secs(5);
/// The first reading has no name to reuse, so the second comes sooner.
const FIRST_MAX_AGE: SignedDuration = SignedDuration::from_secs(1);

type PidsByName = BTreeMap<String, Vec<u32>>;

/// The last time that every name was read.
#[derive(Default, Serialize, Deserialize)]
struct FullReading {
    at: Timestamp,
    /// The processes that had the same name in the reading before.
    settled: PidsByName,
    new: PidsByName,
}

/// A new process, a shell, and a process that may be an agent are read each time.
pub fn list(processes: &dyn Processes, kinds: &[Kind], cache: &mut ScanCache, now: Timestamp) -> Vec<(u32, String)> {
    let last: FullReading = cache.get(KEY).unwrap_or_default();
    let max_age = if last.settled.is_empty() { FIRST_MAX_AGE } else { MAX_AGE };
    if !(SignedDuration::ZERO..max_age).contains(&now.duration_since(last.at)) {
        let names = processes.names();
        cache.insert(KEY.to_owned(), &next_reading(&last, &names, now));
        return names;
    }
    cache.keep(KEY);
    let is_reusable = |name: &str| !is_shell(name) && !kinds.iter().any(|kind| kind.may_match_name(name));
    let known: HashMap<u32, &String> = by_pid(last.settled.iter().filter(|(name, _)| is_reusable(name)));
    let name = |pid: u32| known.get(&pid).map(|name| (*name).clone()).or_else(|| processes.name(pid));
    processes.program_pids().into_iter().filter_map(|pid| Some((pid, name(pid)?))).collect()
}

fn next_reading(last: &FullReading, names: &[(u32, String)], now: Timestamp) -> FullReading {
    let before = by_pid(last.settled.iter().chain(&last.new));
    let mut next = FullReading { at: now, ..FullReading::default() };
    for (pid, name) in names {
        let group = if before.get(pid) == Some(&name) { &mut next.settled } else { &mut next.new };
        group.entry(name.clone()).or_default().push(*pid);
    }
    next
}

fn by_pid<'a>(groups: impl Iterator<Item = (&'a String, &'a Vec<u32>)>) -> HashMap<u32, &'a String> {
    groups.flat_map(|(name, pids)| pids.iter().map(move |pid| (*pid, name))).collect()
}
