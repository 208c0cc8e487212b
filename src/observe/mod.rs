//! One look at the machine: scan, read, locate, fold. It changes nothing.

mod conclude;
mod family;
mod locate;
mod scan;
mod screens;

#[cfg(test)]
mod replay;

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::agents::Kind;
use crate::agents::probe::Probe;
use crate::agents::reading::{Candidate, Details, Reading};
use crate::model::agent::Agent;
use crate::model::evidence::Claim;
use crate::store::marks::Marks;
use crate::store::memory::Memory;
use crate::system::process::{Native, ProcessId, Processes, Table};
use crate::terminal::tmux::survey::{Server, Survey};
use crate::terminal::tmux::{self, Inside};
use locate::Terminals;

const KNOWN_SOCKETS: &str = "tmux sockets";

pub struct Look {
    pub now: Timestamp,
    /// In order of attention.
    pub observed: Vec<Observed>,
    pub servers: Vec<Server>,
    /// What cost the look some detail.
    pub problems: Vec<String>,
}

/// An agent, with what lies behind it.
pub struct Observed {
    pub agent: Agent,
    pub process: ProcessId,
    /// The agent's `since`, before rounding to the second.
    pub since: Timestamp,
    pub seen: Option<Timestamp>,
    pub claims: Vec<Claim>,
    pub rule: &'static str,
    pub details: Details,
}

impl Look {
    pub fn agents(&self) -> Vec<&Agent> {
        self.observed.iter().map(|observed| &observed.agent).collect()
    }

    pub fn server(&self, socket: &str) -> Option<&Server> {
        self.servers.iter().find(|server| server.socket == socket)
    }
}

/// Names the set of processes that a look can see, for what is stored about them.
pub fn machine() -> String {
    [Some(Native.boot()), crate::system::paths::scope()].into_iter().flatten().collect::<Vec<String>>().join(" ")
}

/// Gives new agents their names in `marks`, and notes there which finishes the user is looking at.
pub fn look(kinds: &[Kind], memory: &mut Memory, marks: &mut Marks) -> Look {
    // The servers known beforehand answer while the processes are swept.
    let mut sockets: BTreeSet<String> = memory.recall(KNOWN_SOCKETS).unwrap_or_default();
    sockets.insert(tmux::own_socket());
    let mut surveys: Vec<Survey> = sockets.iter().filter_map(|socket| Survey::start(socket)).collect();

    let now = Timestamp::now();
    let table = Table::sweep(&Native);
    let mut probe = Probe { processes: &Native, table: &table, memory, now, problems: Vec::new() };
    let announced = |kind: &Kind| kind.adapter.announced();
    let mut candidates = scan::candidates(kinds, announced, crate::system::paths::scope().as_deref(), &Native, &table);

    let named = candidates.iter().flatten().filter_map(|candidate| Inside::parse(candidate.environment.get("TMUX")?));
    surveys.extend(
        named.filter(|inside| sockets.insert(inside.socket.clone())).filter_map(|inside| Survey::start(&inside.socket)),
    );
    let terminals = Terminals::finish(surveys, &mut probe.problems);

    let observed = observe(&mut candidates, &terminals, &screens::capture, marks, &mut probe);
    let hosts = |socket: &&String| observed.iter().any(|each| each.agent.location.server.as_ref() == Some(socket));
    let subscribers = terminals.servers.iter().filter(|server| server.subscribed).map(|server| &server.socket);
    let worth_asking: BTreeSet<&String> =
        sockets.iter().filter(hosts).chain(subscribers).chain(&terminals.silent).collect();
    probe.memory.keep(KNOWN_SOCKETS.to_owned(), &worth_asking);
    Look { now, observed, problems: probe.problems, servers: terminals.servers }
}

/// `candidates` has one list for each kind.
fn observe<'a>(
    candidates: &'a mut [Vec<Candidate<'a>>],
    terminals: &Terminals,
    capture: &screens::Capture<'_>,
    marks: &mut Marks,
    probe: &mut Probe<'_>,
) -> Vec<Observed> {
    for candidate in candidates.iter_mut().flatten() {
        let place = terminals.locate(candidate.process, probe.table).filter(|_| candidate.process.foreground);
        candidate.title = place.map(|place| place.pane.title.clone());
    }
    let candidates = &*candidates;
    let mut readings: Vec<Reading<'_>> = Vec::new();
    for of_kind in candidates {
        readings.extend(of_kind.first().map(|first| first.kind.adapter.read(of_kind, probe)).unwrap_or_default());
    }
    readings.sort_by_key(|reading| reading.candidate.process.id);
    let mut readings = family::without_subagents(readings, candidates, probe);
    screens::consult(&mut readings, terminals, capture, probe);
    conclude::conclude(readings, terminals, marks, probe)
}
