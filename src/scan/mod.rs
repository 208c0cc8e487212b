//! A scan reads the machine once: it finds the agents, locates their panes and decides their statuses. It writes nothing.

mod assemble;
pub mod candidates;
mod locate;
mod process_names;
mod remote;
mod request;
mod screens;
mod subagents;
mod turn_memory;

#[cfg(test)]
mod replay;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result};
use jiff::{SignedDuration, Timestamp};

use crate::agents::acp_transcript;
use crate::agents::probe::Probe;
use crate::agents::reading::{Candidate, Details, Reading, ScreenNeed};
use crate::agents::registry::Registry;
use crate::config::Config;
use crate::context::Context;
use crate::model::agent::{Agent, Message};
use crate::model::evidence::Claim;
use crate::store::homes::Home;
use crate::store::hosts::HostState;
use crate::store::marks::Marks;
use crate::store::reports::Reports;
use crate::store::scan_cache::ScanCache;
use crate::system::files;
use crate::system::process::{Native, ProcessId, Table};
use crate::terminal::tmux::server::{Pane, Server, ServerQuery};
use crate::terminal::tmux::{self, TmuxVariable};
use crate::terminal::wezterm;
use locate::{Place, Terminals};

const KNOWN_SOCKETS: &str = "tmux sockets";
const LAST_SOCKET_SEARCH: &str = "tmux socket search";
/// How often to query the tmux servers that had no agents, and used neither the plugin nor the segment.
const SOCKET_SEARCH_INTERVAL: SignedDuration = SignedDuration::from_secs(30);

/// The settings and reports that a scan uses.
pub struct Inputs {
    pub registry: Registry,
    pub reports: Reports,
    pub config: Config,
    pub hosts: Vec<HostState>,
    /// The ttys of the tmux clients that another machine shows in a pane.
    pub claimed_terminals: Vec<String>,
    /// Whether to query every tmux server now. A jump needs that, because any server may hold a nested client.
    pub all_servers: bool,
}

pub struct Scan {
    pub now: Timestamp,
    /// This machine's agents, with the most urgent status first.
    pub observed: Vec<Observed>,
    /// The agents of other hosts. They have no process and no evidence here.
    pub remote: Vec<Observed>,
    pub servers: Vec<Server>,
    wezterms: Vec<wezterm::Instance>,
    /// The sockets of the servers that did not answer.
    pub unresponsive: Vec<String>,
    /// The agents' files that the scan read or tried to read.
    pub sources: BTreeSet<PathBuf>,
    /// When to scan again, to confirm a change that has not yet lasted long enough. The code that announces events sets
    /// this.
    pub recheck_at: Option<Timestamp>,
    /// The errors that made the scan lose some detail.
    pub problems: Vec<String>,
    pub config: Config,
    pub registry: Registry,
    /// The errors in the user's config and manifests.
    pub config_errors: Vec<String>,
}

/// An agent, with the process facts and the evidence behind its status.
#[derive(Clone, Default)]
pub struct Observed {
    pub agent: Agent,
    pub process: ProcessId,
    pub started: Timestamp,
    /// The process that reads the keys of its pane.
    pub shown_by: ProcessId,
    pub arguments: Vec<String>,
    /// The environment variables that say where the agent keeps its files.
    pub variables: BTreeMap<String, String>,
    /// The agent's `since`, before rounding to the second.
    pub since: Timestamp,
    pub seen: Option<Timestamp>,
    pub claims: Vec<Claim>,
    pub rule: &'static str,
    /// Whether a turn finished or failed at `since`.
    pub ended: bool,
    pub headless: bool,
    /// Whether the user is looking at its pane.
    pub in_view: bool,
    pub details: Details,
}

impl Observed {
    /// Whether the agent keeps its status in a file, so that its title and screen need no watching.
    pub fn has_status_file(&self) -> bool {
        self.claims.iter().any(Claim::is_stated)
    }

    /// What is left of a wait that began with the agent's status.
    pub fn time_left(&self, wait: Duration, now: Timestamp) -> Duration {
        wait.saturating_sub(now.duration_since(self.since).try_into().unwrap_or(wait))
    }
}

impl Scan {
    pub fn agents(&self) -> Vec<&Agent> {
        self.observed.iter().map(|observed| &observed.agent).collect()
    }

    /// The agents of every host, with the most urgent status first.
    pub fn all_agents(&self) -> Vec<&Agent> {
        let mut all: Vec<&Observed> = self.on_any_host().collect();
        all.sort_by_key(|each| (each.agent.status, each.since));
        all.into_iter().map(|observed| &observed.agent).collect()
    }

    pub fn on_any_host(&self) -> impl Iterator<Item = &Observed> {
        self.observed.iter().chain(&self.remote)
    }

    pub fn find(&self, agent: &Agent) -> Option<&Observed> {
        self.observed.iter().find(|each| each.agent.id == agent.id)
    }

    pub fn find_on_any_host(&self, agent: &Agent) -> Option<&Observed> {
        self.on_any_host().find(|each| each.agent.id == agent.id)
    }

    /// The latest messages of an agent's session.
    pub fn conversation(&self, Observed { agent, details, .. }: &Observed) -> Result<Vec<Message>> {
        self.read_conversation(&agent.kind, details.transcript.as_deref(), details.session_id.as_deref())
    }

    /// The latest messages of any session, whether or not an agent has it open.
    pub fn read_conversation(
        &self,
        kind: &str,
        transcript: Option<&Path>,
        session: Option<&str>,
    ) -> Result<Vec<Message>> {
        let Some(path) = transcript else { return Ok(Vec::new()) };
        let messages = match self.registry.get(kind) {
            _ if acp_transcript::is_one(path) => acp_transcript::messages(path),
            Some(kind) => kind.adapter().conversation(path, session.unwrap_or_default()),
            None => Ok(Vec::new()),
        };
        messages.with_context(|| files::unreadable(path))
    }

    /// Where the agent keeps its conversations.
    pub fn home_of(&self, Observed { agent, variables, arguments, details, .. }: &Observed) -> Option<Home> {
        self.registry.get(&agent.kind)?.home(variables, arguments, details.folder.as_ref()?)
    }

    pub fn place_of(&self, agent: &Agent) -> Option<Place<'_>> {
        let in_wezterm = || {
            let instance = self.wezterms.iter().find(|instance| instance.wezterm.0 == agent.location.server)?;
            Some(Place::Wezterm(instance, instance.pane_on(agent.location.tty.as_deref()?)?))
        };
        self.pane_of(agent).map(|(server, pane)| Place::Tmux(server, pane)).or_else(in_wezterm)
    }

    pub fn pane_of(&self, agent: &Agent) -> Option<(&Server, &Pane)> {
        let server = self.server(agent.location.server.as_ref()?)?;
        Some((server, server.panes.iter().find(|pane| Some(&pane.id) == agent.pane.as_ref())?))
    }

    pub fn server(&self, socket: &str) -> Option<&Server> {
        self.servers.iter().find(|server| server.socket == socket)
    }
}

/// Runs a scan. It updates `marks` with the names of new agents, and marks as seen each finished agent that is in view.
pub fn run(context: &Context, inputs: Inputs, cache: &mut ScanCache, marks: &mut Marks) -> Scan {
    let Inputs { registry, ref reports, config, hosts, claimed_terminals, all_servers } = inputs;
    let now = context.now();
    let kinds = &registry.kinds;
    // Query the known tmux servers first, so that they answer while the processes are read.
    let mut sockets: BTreeSet<String> = cache.get(KNOWN_SOCKETS).unwrap_or_default();
    sockets.insert(tmux::own_socket(&context.environment));
    sockets.extend(other_sockets(&tmux::socket_folder(&context.environment), all_servers, cache, now));
    let mut queries: Vec<ServerQuery> = sockets.iter().filter_map(|socket| ServerQuery::start(socket)).collect();

    let table = Table::with_names(&Native, process_names::list(&Native, kinds, cache, now));
    let mut probe = Probe::new(&Native, &table, cache, now);
    let listed_pids = kinds.iter().map(|kind| kind.adapter().listed_pids(&context.environment)).collect();
    let mut candidates = candidates::find(
        kinds,
        &candidates::Hints { reports, listed_pids, scope: context.environment.scope() },
        &Native,
        &table,
    );

    let named =
        candidates.iter().flatten().filter_map(|candidate| TmuxVariable::parse(candidate.environment.get("TMUX")?));
    queries.extend(
        named
            .filter(|inside| sockets.insert(inside.socket.clone()))
            .filter_map(|inside| ServerQuery::start(&inside.socket)),
    );
    let mut terminals = Terminals::finish(queries, &mut probe.problems);
    terminals.claimed = claimed_terminals;
    terminals.ask_wezterm(candidates.iter().flatten(), &table, &mut probe.problems);

    let observed = observe(&mut candidates, &terminals, &screens::capture, config.idle_after, marks, &mut probe);
    let remote = remote::observe(hosts, &terminals, now);
    let ttys: BTreeSet<&String> = observed.iter().chain(&remote).flat_map(|each| &each.agent.terminals).collect();
    let is_in_use = |server: &&Server| server.subscribed || server.panes.iter().any(|pane| ttys.contains(&pane.tty));
    let worth_asking: BTreeSet<&String> = terminals
        .servers
        .iter()
        .filter(is_in_use)
        .map(|server| &server.socket)
        .chain(&terminals.unresponsive)
        .collect();
    probe.cache.insert(KNOWN_SOCKETS.to_owned(), &worth_asking);
    Scan {
        now,
        observed,
        remote,
        problems: probe.problems,
        config_errors: [&config.errors[..], &registry.errors].concat(),
        config,
        registry,
        servers: terminals.servers,
        unresponsive: terminals.unresponsive,
        wezterms: terminals.wezterms,
        sources: probe.sources,
        recheck_at: None,
    }
}

/// Every socket in the user's tmux folder, if `forced`, if the folder has changed, or every `SOCKET_SEARCH_INTERVAL`.
/// Otherwise the list is empty.
fn other_sockets(folder: &Path, forced: bool, cache: &mut ScanCache, now: Timestamp) -> Vec<String> {
    let changed = files::modified(folder);
    let last = cache.get::<(Timestamp, Option<Timestamp>)>(LAST_SOCKET_SEARCH);
    let last =
        last.filter(|(at, then)| !forced && *then == changed && now.duration_since(*at).abs() < SOCKET_SEARCH_INTERVAL);
    cache.insert(LAST_SOCKET_SEARCH.to_owned(), &last.unwrap_or((now, changed)));
    let sockets = last.is_none().then(|| files::entries(folder)).into_iter().flatten();
    sockets.filter(|socket| tmux::is_listening(socket)).map(|socket| socket.to_string_lossy().into_owned()).collect()
}

/// Runs the adapters, captures the screens that they need, and builds the agents. `candidates` has one list for each
/// kind.
fn observe<'a>(
    candidates: &'a mut [Vec<Candidate<'a>>],
    terminals: &Terminals,
    capture: &screens::Capture<'_>,
    idle_after: SignedDuration,
    marks: &mut Marks,
    probe: &mut Probe<'_>,
) -> Vec<Observed> {
    for candidate in candidates.iter_mut().flatten() {
        let place = terminals.locate(candidate.process, probe.table).filter(|_| candidate.process.foreground);
        candidate.title = place.map(locate::Place::title);
    }
    let candidates = &*candidates;
    let read = |of_kind: &'a Vec<Candidate<'a>>, probe: &mut Probe<'_>| match of_kind.first() {
        Some(first) if first.is_acp_host() => of_kind.iter().map(|host| acp_transcript::read(host, probe)).collect(),
        Some(first) => first.kind.adapter().read(of_kind, probe),
        None => Vec::new(),
    };
    let mut readings: Vec<Reading<'_>> = candidates.iter().flat_map(|of_kind| read(of_kind, probe)).collect();
    screens::read_needed(&readings, terminals, capture, probe);
    for of_kind in candidates.iter().filter(|of_kind| of_kind.iter().any(|candidate| candidate.screen.get().is_some()))
    {
        let is_of_kind = |reading: &Reading<'_>| reading.candidate.kind.name == of_kind[0].kind.name;
        if readings.iter().any(|reading| is_of_kind(reading) && reading.screen_need == Some(ScreenNeed::Session)) {
            readings.retain(|reading| !is_of_kind(reading));
            readings.extend(read(of_kind, probe));
        }
    }
    for reading in &mut readings {
        let candidate = reading.candidate;
        reading.claims.extend(candidate.screen_claim.get().cloned());
        reading.claims.extend(candidate.report.and_then(|report| report.claim.clone()));
        turn_memory::infer_turn_end(reading, probe);
    }
    readings.sort_by_key(|reading| reading.candidate.process.id);
    let readings = subagents::without_subagents(readings, candidates, probe);
    let mut observed = assemble::agents(readings, terminals, idle_after, marks, probe);
    for each in &mut observed {
        let candidate = candidates.iter().flatten().find(|candidate| candidate.process.id == each.process);
        let screen = candidate.and_then(|candidate| candidate.screen.get());
        each.agent.request = request::of(each, screen.map(String::as_str)).map(Box::new);
    }
    observed
}
