//! Picks the processes that run an agent's program.

use jiff::SignedDuration;

use crate::agents::Kind;
use crate::agents::manifest::{Invocation, Role};
use crate::agents::reading::Candidate;
use crate::system::paths::SCOPE;
use crate::system::process::{Process, Processes, Table};

/// A wrapper starts its program at once. A later child is something that the agent ran.
const WRAPPER_DELAY: SignedDuration = SignedDuration::from_secs(20);

/// One list for each kind, oldest first.
pub fn candidates<'a>(
    kinds: &'a [Kind],
    announced: impl Fn(&Kind) -> Vec<u32>,
    scope: Option<&str>,
    processes: &dyn Processes,
    table: &'a Table<'_>,
) -> Vec<Vec<Candidate<'a>>> {
    let announced: Vec<Vec<u32>> = kinds.iter().map(announced).collect();
    let mut found: Vec<Vec<Candidate<'a>>> = kinds.iter().map(|_| Vec::new()).collect();
    for (pid, name) in table.names() {
        let announcer = announced.iter().position(|pids| pids.contains(&pid));
        let suspect = announcer.is_some() || kinds.iter().any(|kind| kind.manifest.process.may_be(name));
        if !suspect || !processes.is_mine(pid) {
            continue;
        }
        let invocation =
            Invocation::new(processes.arguments(pid), || Some(processes.executable(pid)?.to_str()?.to_owned()));
        let recognised =
            kinds.iter().enumerate().find_map(|(index, kind)| Some((index, kind.manifest.process.role(&invocation)?)));
        // The announcement may be a dead process's, so only the adapter can make this one an agent.
        let Some((index, role)) = recognised.or(announcer.map(|index| (index, Role::Helper))) else { continue };
        let Some(process) = table.get(pid) else { continue };
        let kind = &kinds[index];
        let environment = processes.environment(pid, &[&["HOME", "TMUX", SCOPE], kind.adapter.variables()].concat());
        if environment.get(SCOPE).map(String::as_str) == scope {
            let (arguments, folder) = (invocation.arguments, processes.folder(pid));
            found[index].push(Candidate { kind, process, role, arguments, folder, environment, title: None });
        }
    }
    for of_kind in &mut found {
        of_kind.sort_by_key(|candidate| candidate.process.id);
        let wrappers: Vec<u32> = of_kind.iter().flat_map(|candidate| wrappers_of(candidate, of_kind, table)).collect();
        of_kind.retain(|candidate| !wrappers.contains(&candidate.process.id.pid));
    }
    found
}

/// The launchers of the same name that this process runs under.
fn wrappers_of(inner: &Candidate<'_>, all: &[Candidate<'_>], table: &Table) -> Vec<u32> {
    let launched_it = |outer: &&Process| inner.process.started.duration_since(outer.started) < WRAPPER_DELAY;
    let alike = |outer: &&Process| all.iter().any(|each| each.process.id == outer.id && each.role == inner.role);
    let same_job = table.ancestors(inner.process).take_while(|outer| outer.session == inner.process.session);
    let wrappers = same_job.filter(|outer| inner.role != Role::Helper && alike(outer));
    // Two interactive programs cannot share a terminal, however far apart they began.
    wrappers.filter(|outer| inner.role == Role::Interactive || launched_it(outer)).map(|outer| outer.id.pid).collect()
}
