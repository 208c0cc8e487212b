//! A refresh is a scan followed by publishing its result: to later callers as the snapshot, to tmux as options, and
//! to the journal as events.

use std::cell::LazyCell;
use std::time::Duration;

use anyhow::Result;

use super::{remote_visits, roster, watcher_process};
use crate::agents::registry::Registry;
use crate::context::Context;
use crate::model::agent::Agent;
use crate::model::event_tracker::LONG_SETTLE_TIME;
use crate::scan::{self, Scan};
use crate::store::cache::Cache;
use crate::store::hosts::HostState;
use crate::store::marks::Marks;
use crate::store::records::Record;
use crate::store::scan_cache::ScanCache;
use crate::store::snapshot::{AttachedClient, Origin, Snapshot};
use crate::store::{claimed_terminals, homes, reports};
use crate::terminal::MAX_NESTING;
use crate::terminal::tmux::options;
use crate::terminal::tmux::server::{Client, Server};
use crate::view::agent_list::AgentList;
use crate::{events, view};

pub(super) const LOCK: &str = "refresh.lock";
/// Long enough for another caller's refresh to end.
pub(super) const LOCK_TIMEOUT: Duration = Duration::from_millis(100);
/// An agent can show its dialog this long before its files say what the request is.
pub const REQUEST_TEXT_TIMEOUT: Duration = Duration::from_millis(1_500);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode<'a> {
    Normal,
    /// Also query the tmux servers that seem to hold no agent.
    AllServers,
    /// From now on, keep the options of the tmux server on this socket up to date.
    Subscribe(&'a str),
    Watcher {
        subscribes_all: bool,
    },
}

/// Scans and publishes. This cannot fail: trouble with the cache or with tmux is listed in the scan's `problems`.
pub fn now(context: &Context) -> Scan {
    lock_and_run(context, Mode::Normal)
}

/// Also queries the tmux servers that hold no agent. A jump may lead through one of them.
pub fn all_servers(context: &Context) -> Scan {
    lock_and_run(context, Mode::AllServers)
}

/// If a change is too recent to be announced, this waits for that and scans once more.
pub fn settled(context: &Context) -> Scan {
    let first = now(context);
    let Some(due) = first.recheck_at else { return first };
    context.clock.sleep(due.duration_since(context.now()).min(LONG_SETTLE_TIME).try_into().unwrap_or_default());
    now(context)
}

/// Scans until the agent's files have the text of its request. `None` if they have it already, or do not get it in time.
pub fn until_request_has_text(context: &Context, agent: &Agent, timeout: Duration) -> Option<Scan> {
    if !agent.lacks_request_text() || timeout.is_zero() {
        return None;
    }
    let has_text = |scan: &Scan| scan.find(agent).is_none_or(|observed| !observed.agent.lacks_request_text());
    context.poll(timeout, || Ok(Some(now(context)).filter(has_text))).ok()?
}

pub fn as_watcher(context: &Context, subscribes_all: bool) -> Scan {
    lock_and_run(context, Mode::Watcher { subscribes_all })
}

fn lock_and_run(context: &Context, mode: Mode<'_>) -> Scan {
    let cache = Cache::open(context);
    let lock = cache.as_ref().ok().and_then(|cache| cache.lock(LOCK, LOCK_TIMEOUT).transpose());
    let mut scan = run(context, cache.as_ref().ok(), matches!(lock, Some(Ok(_))), mode);
    let errors = [cache.err(), lock.and_then(Result::err)];
    scan.problems.extend(errors.into_iter().flatten().map(|error| format!("{error:#}")));
    scan
}

/// Only the holder of the lock publishes, so that an older scan never overwrites a newer one.
pub(super) fn run(context: &Context, cache: Option<&Cache>, holds_lock: bool, mode: Mode<'_>) -> Scan {
    let mut scan_cache = cache.map(ScanCache::load).unwrap_or_default();
    let stored_marks = Marks::load(context);
    let mut marks = stored_marks.as_ref().cloned().unwrap_or_default();
    let mut scan = read(context, cache, mode, &mut scan_cache, &mut marks);

    let mut outcomes = vec![stored_marks.and_then(|before| save_marks(context, &scan, &before, &marks))];
    // Without a cache there is no lock either, and the badges must not freeze because of that.
    if holds_lock || cache.is_none() {
        outcomes.extend(publish(context, cache, mode, &mut scan, scan_cache));
    } else {
        scan.recheck_at = Some(scan.now);
    }
    scan.problems.extend(outcomes.into_iter().filter_map(Result::err).map(|error| format!("{error:#}")));
    scan
}

/// Loads what a scan needs and runs it. Nothing is written.
fn read(
    context: &Context,
    cache: Option<&Cache>,
    mode: Mode<'_>,
    scan_cache: &mut ScanCache,
    marks: &mut Marks,
) -> Scan {
    if marks.is_empty() {
        recover_names(context, marks);
    }
    let mut registry = Registry::load(&context.paths);
    let reports = cache.map(reports::load).unwrap_or_default();
    reports.values().for_each(|report| registry.add_reported_kind(&report.kind));
    let config = context.config();
    let inputs = scan::Inputs {
        registry,
        reports,
        hosts: config.hosts.iter().filter_map(|host| HostState::load(cache?, &host.name, context.now())).collect(),
        claimed_terminals: cache.map(claimed_terminals::load).unwrap_or_default(),
        config,
        all_servers: mode == Mode::AllServers,
    };
    let mut scan = scan::run(context, inputs, scan_cache, marks);
    cache.inspect(|cache| remote_visits::add_to(&mut scan, cache));
    scan
}

/// The marks file may have been deleted or damaged. A running managed agent gets its name back from its record.
fn recover_names(context: &Context, marks: &mut Marks) {
    for record in Record::all(context).into_iter().flatten().filter(|record| !record.is_resume_only) {
        if let Some(instance) = record.instance.filter(|instance| instance.is_alive(context)) {
            let mark = marks.entry(instance.process);
            mark.set_managed(&record.name, record.lifecycle);
            mark.tags = record.tags;
        }
    }
}

/// A new agent always changes the marks, so only then can there be a new home to remember.
fn save_marks(context: &Context, scan: &Scan, before: &Marks, after: &Marks) -> Result<()> {
    if before == after {
        return Ok(());
    }
    Marks::update(context, |current| current.merge(before, after))?;
    homes::remember(context, scan.observed.iter().filter_map(|observed| scan.home_of(observed)).collect())
}

/// Each step runs even if an earlier one fails.
fn publish(
    context: &Context,
    cache: Option<&Cache>,
    mode: Mode<'_>,
    scan: &mut Scan,
    scan_cache: ScanCache,
) -> Vec<Result<()>> {
    let mut outcomes = set_tmux_options(scan, mode);
    let announced = events::announce(context, scan, cache.and_then(Snapshot::saved_at));
    outcomes.extend([roster::update(context, scan), remote_visits::mark_those_in_view(context, scan)]);
    outcomes.push(announced.map(|due| scan.recheck_at = due));
    if let Some(cache) = cache {
        let (by_watcher, mut snapshot) = (matches!(mode, Mode::Watcher { .. }), to_snapshot(scan));
        snapshot.origin.by_watcher = by_watcher;
        outcomes.extend([snapshot.save(cache), scan_cache.save(cache)]);
        outcomes.extend((!by_watcher).then(|| watcher_process::start_if_missing(scan, cache)));
    }
    outcomes
}

pub(super) fn set_tmux_options(scan: &mut Scan, mode: Mode<'_>) -> Vec<Result<()>> {
    let is_subscriber = |server: &Server| {
        server.subscribed || [Mode::Subscribe(&server.socket), Mode::Watcher { subscribes_all: true }].contains(&mode)
    };
    let list = LazyCell::new(|| view::filters::apply(AgentList::of_scan(scan)));
    let subscribers = scan.servers.iter().filter(|server| is_subscriber(server));
    let outcomes =
        subscribers.map(|server| options::publish(server, &view::options::for_server(server, &list))).collect();
    drop(list);
    scan.servers.iter_mut().for_each(|server| server.subscribed = is_subscriber(server));
    outcomes
}

pub(super) fn to_snapshot(scan: &Scan) -> Snapshot {
    let subscribers =
        scan.servers.iter().filter(|server| server.subscribed).map(|server| server.socket.clone()).collect();
    Snapshot {
        origin: Origin { taken: scan.now, subscribers, by_watcher: false },
        agents: scan.all_agents().into_iter().cloned().collect(),
        clients: attached_clients(scan),
    }
}

fn attached_clients(scan: &Scan) -> Vec<AttachedClient> {
    let clients = || scan.servers.iter().flat_map(|server| server.clients.iter().map(move |client| (server, client)));
    let active_tty = |(server, client): (&Server, &Client)| {
        Some(server.panes.iter().find(|pane| pane.id == client.pane)?.tty.clone())
    };
    let in_nested_client = |tty: &String| active_tty(clients().find(|(_, client)| client.name == *tty)?);
    let describe = |(server, client): (&Server, &Client)| AttachedClient {
        pid: client.pid,
        tty: client.name.clone(),
        active_ttys: std::iter::successors(active_tty((server, client)), in_nested_client).take(MAX_NESTING).collect(),
    };
    clients().filter(|(_, client)| client.has_terminal()).map(describe).collect()
}
