//! Notices agents that start, stop or exit, for far less than a look costs.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::agents::recognition::Role;
use crate::observe::{Look, scan};
use crate::system::process::{Native, ProcessId, Processes};

/// A wrapper becomes its program within this time, under the same pid.
const YOUTH: Duration = Duration::from_secs(3);

pub struct Lookout {
    /// For a young process, when it appeared and the name that it last had.
    pids: HashMap<u32, Option<(Instant, String)>>,
    /// The agents and servers of the last look, each with whether it was stopped.
    known: Vec<(ProcessId, bool)>,
}

impl Lookout {
    pub fn new() -> Self {
        Self { pids: Native.pids().into_iter().map(|pid| (pid, None)).collect(), known: Vec::new() }
    }

    pub fn note(&mut self, look: &Look) {
        let servers = look.servers.iter().filter_map(|server| server.process);
        let processes = look.observed.iter().map(|each| each.process).chain(servers);
        self.known = processes.map(|id| (id, Native.find(id).is_some_and(|process| process.stopped))).collect();
    }

    pub fn sees_change(&mut self, look: &Look) -> bool {
        let now = Instant::now();
        let mut sees_new_agent = false;
        let mut check = |pid: u32| {
            let young = self.pids.remove(&pid).unwrap_or(Some((now, String::new())));
            let young = young.filter(|(appeared, _)| now - *appeared < YOUTH).map(|(appeared, old_name)| {
                let name = Native.name(pid).unwrap_or_default();
                sees_new_agent |= name != old_name && may_be_agent(pid, &name, look);
                (appeared, name)
            });
            (pid, young)
        };
        self.pids = Native.pids().into_iter().map(&mut check).collect();
        let has_changed =
            |(id, stopped): &(ProcessId, bool)| Native.find(*id).is_none_or(|now| now.stopped != *stopped);
        sees_new_agent || self.known.iter().any(has_changed)
    }
}

fn may_be_agent(pid: u32, name: &str, look: &Look) -> bool {
    let kinds = &look.catalogue.kinds;
    kinds.iter().any(|kind| kind.manifest.process.may_be(name))
        && Native.is_mine(pid)
        && scan::recognise(kinds, &scan::invocation(pid, &Native)).is_some_and(|(_, role)| role != Role::Helper)
}
