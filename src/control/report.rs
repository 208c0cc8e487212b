//! Takes a program's word about itself, and finds the process that it is about.

use std::process::Stdio;

use anyhow::{Context, Result};

use super::snapshot;
use crate::agents::catalogue::Catalogue;
use crate::agents::recognition::{Role, is_shell};
use crate::model::text;
use crate::observe::scan;
use crate::store::cache::Cache;
use crate::store::reports::{self, Report};
use crate::store::snapshot::Snapshot;
use crate::system::command;
use crate::system::process::{Native, Process, Processes, Table};

/// Who is speaking, which decides what to trust first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reporter {
    /// Runs under its agent, and says which session that agent has.
    Hook,
    /// May speak of any session. If it names none and runs under no agent, it is an agent itself.
    Program,
}

/// An empty `kind` in the report means whichever the process has.
pub fn deliver(mut report: Report, reporter: Reporter) -> Result<()> {
    let cache = Cache::open()?;
    let table = Table::sweep(&Native);
    let by_session = || {
        let session = report.session.as_ref().filter(|_| reporter == Reporter::Program)?;
        let agent =
            snapshot::current(None).agents.into_iter().find(|agent| agent.session_id.as_ref() == Some(session))?;
        Some((table.get(agent.pid)?, agent.kind))
    };
    let found = by_session().or_else(|| by_ancestry(&report.kind, reporter, &cache, &table));
    let (process, kind) = found.context("no agent was found to take a report; pass --session with the agent's id")?;
    report.kind = kind;
    reports::save(&cache, process.id, report, |other| table.get(other.pid).is_some_and(|process| process.id == other))?;
    cue(&cache)
}

/// Gets the badges refreshed, without making the caller wait for tmux.
pub fn cue(cache: &Cache) -> Result<()> {
    Snapshot::discard(cache);
    command::detach(&["list"], Stdio::null())
}

fn by_ancestry<'a>(
    kind: &str,
    reporter: Reporter,
    cache: &Cache,
    table: &'a Table<'_>,
) -> Option<(&'a Process, String)> {
    let catalogue = Catalogue::load();
    let reported = reports::load(cache);
    let ancestors = || table.ancestors_of_self().take_while(|process| Native.is_mine(process.id.pid));
    let fits = |other: &str| kind.is_empty() || kind == other;
    for ancestor in ancestors() {
        let invocation = scan::invocation(ancestor.id.pid, &Native);
        match scan::recognise(&catalogue.kinds, &invocation).map(|(index, role)| (&catalogue.kinds[index].name, role)) {
            // A daemon serves many agents, and descends from whichever came first.
            Some((_, Role::Helper)) if ancestor.tty.is_none() => return None,
            Some((name, Role::Interactive | Role::Headless)) if fits(name) => return Some((ancestor, name.clone())),
            _ => {}
        }
        // An interactive shell that once reported does not own every program started from it.
        if let Some(report) =
            reported.get(&ancestor.id).filter(|report| fits(&report.kind) && !invocation.name().is_empty())
        {
            return Some((ancestor, report.kind.clone()));
        }
    }
    // `sh -c` ends with the report, so the program is the one that ran it.
    ancestors().filter(|_| reporter == Reporter::Program).find_map(|process| {
        let words = Native.arguments(process.id.pid);
        let runner = words.first()?.rsplit('/').next()?.trim_start_matches('-');
        let is_one_liner =
            is_shell(runner) && words.get(1).is_some_and(|flag| flag == "-c") && !process.leads_terminal();
        let invocation = scan::invocation(process.id.pid, &Native);
        let name = [kind, invocation.name(), runner].into_iter().find(|name| !name.is_empty())?;
        (!is_one_liner).then(|| (process, text::line(name).to_lowercase()))
    })
}
