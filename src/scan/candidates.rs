//! Picks the processes that run an agent's program.

use foldhash::HashMap;
use jiff::SignedDuration;

use crate::agents::reading::Candidate;
use crate::agents::recognition::{Invocation, Role};
use crate::agents::{Kind, PARENT_SESSION_VARIABLE};
use crate::store::reports::Reports;
use crate::system::environment::SCOPE_VARIABLE;
use crate::system::process::{Process, Processes, Table};
use crate::terminal;

/// A wrapper starts its program within this time. A later child is a command that the agent ran.
const WRAPPER_DELAY: SignedDuration = SignedDuration::from_secs(20);

/// The facts, other than its name, that decide whether a process is a candidate.
pub struct Hints<'a> {
    pub reports: &'a Reports,
    /// For each kind, the pids that its own files name.
    pub listed_pids: Vec<Vec<u32>>,
    pub scope: Option<String>,
}

pub fn invocation(pid: u32, processes: &dyn Processes) -> Invocation {
    Invocation::new(processes.arguments(pid), || Some(processes.executable(pid)?.to_str()?.to_owned()))
}

/// The index of the kind that matches a command line, and the process's role.
pub fn recognise(kinds: &[Kind], invocation: &Invocation) -> Option<(usize, Role)> {
    let matching = kinds.iter().enumerate().filter_map(|(index, kind)| Some((index, kind.role(invocation)?)));
    matching.min_by_key(|(index, _)| kinds[*index].yields_to_own_kinds())
}

/// Returns one list of candidates for each kind, oldest first, and then one of all the hosts of ACP agents.
pub fn find<'a>(
    kinds: &'a [Kind],
    hints: &Hints<'a>,
    processes: &dyn Processes,
    table: &'a Table<'_>,
) -> Vec<Vec<Candidate<'a>>> {
    let mut found: Vec<Vec<Candidate<'a>>> = kinds.iter().map(|_| Vec::new()).collect();
    let mut may_be_agent: HashMap<&str, bool> = HashMap::default();
    for (pid, name) in table.names() {
        let listing_kind = hints.listed_pids.iter().position(|pids| pids.contains(&pid));
        let report = hints
            .reports
            .iter()
            .find(|(id, _)| id.pid == pid && table.get(pid).is_some_and(|process| process.id == **id));
        let report = report.map(|(_, report)| report);
        let named = *may_be_agent.entry(name).or_insert_with(|| kinds.iter().any(|kind| kind.may_match_name(name)));
        if !(named || listing_kind.is_some() || report.is_some()) || !processes.is_mine(pid) {
            continue;
        }
        // Read the process before its arguments. If a forked copy calls `exec` in between, the agent's arguments are
        // then never paired with the new program.
        let Some(process) = table.get(pid) else { continue };
        let invocation = invocation(pid, processes);
        let reported = || {
            Some((
                kinds.iter().position(|kind| Some(&kind.name) == report.map(|report| &report.kind))?,
                Role::Interactive,
            ))
        };
        // The file that lists this pid may be a dead process's. So it counts as a helper until the adapter confirms it.
        let listed_pids = listing_kind.map(|index| (index, Role::Helper));
        let Some((index, role)) = recognise(kinds, &invocation).or_else(reported).or(listed_pids) else { continue };
        let kind = &kinds[index];
        let environment = processes.environment(
            pid,
            &[&["HOME", SCOPE_VARIABLE, PARENT_SESSION_VARIABLE][..], &terminal::VARIABLES, kind.adapter().variables()]
                .concat(),
        );
        // macOS hides the environment of its own programs, such as `/bin/sh`. A report is read only in its own scope.
        let is_hidden_reporter = environment.is_empty() && report.is_some();
        if environment.get(SCOPE_VARIABLE) == hints.scope.as_ref() || is_hidden_reporter {
            let arguments = invocation.arguments;
            let folder = processes.folder(pid);
            let (screen, screen_claim) = Default::default();
            found[index].push(Candidate {
                kind,
                process,
                role,
                arguments,
                folder,
                environment,
                title: None,
                screen,
                screen_claim,
                report,
            });
        }
    }
    let hosts: Vec<Candidate<'a>> =
        found.iter_mut().flat_map(|of_kind| of_kind.extract_if(.., |candidate| candidate.is_acp_host())).collect();
    // A host stands for its adapter, and for all that the adapter runs.
    let is_under_host = |candidate: &Candidate<'_>| {
        hosts.iter().any(|host| table.ancestors(candidate.process).any(|ancestor| ancestor.id == host.process.id))
    };
    for of_kind in &mut found {
        of_kind.retain(|candidate| !is_under_host(candidate));
        of_kind.sort_by_key(|candidate| candidate.process.id);
        // An agent's child that has forked but not yet called `exec` has the agent's command line. Drop it, or the
        // agent would be taken for its wrapper.
        let pids: Vec<u32> = of_kind.iter().map(|candidate| candidate.process.id.pid).collect();
        of_kind.retain(|Candidate { process, report, .. }| {
            !(process.is_fork_without_exec && report.is_none() && pids.contains(&process.parent))
        });
        let wrappers: Vec<u32> = of_kind.iter().flat_map(|candidate| wrappers_of(candidate, of_kind, table)).collect();
        of_kind.retain(|candidate| !wrappers.contains(&candidate.process.id.pid));
    }
    found.push(hosts);
    found
}

/// The pids of this process's ancestors that are wrappers of the same program.
fn wrappers_of(inner: &Candidate<'_>, all: &[Candidate<'_>], table: &Table) -> Vec<u32> {
    let launched_it = |outer: &&Process| inner.process.started.duration_since(outer.started) < WRAPPER_DELAY;
    let has_same_role =
        |outer: &&Process| all.iter().any(|each| each.process.id == outer.id && each.role == inner.role);
    let same_job = table.ancestors(inner.process).take_while(|outer| outer.session == inner.process.session);
    let wrappers = same_job.filter(|outer| inner.role != Role::Helper && has_same_role(outer));
    // Two interactive agents cannot share a terminal, so the outer one is a wrapper however much earlier it started.
    wrappers.filter(|outer| inner.role == Role::Interactive || launched_it(outer)).map(|outer| outer.id.pid).collect()
}
