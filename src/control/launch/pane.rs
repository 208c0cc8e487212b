//! Carries a plan out in a tmux pane, and waits until the agent is up.

use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result};

use super::handover::Handover;
use super::plan::{self, FirstPrompt, Plan};
use crate::control::drive::{Handle, poll, send};
use crate::control::{events, refresh, roster};
use crate::model::agent::{Agent, Lifecycle};
use crate::model::event;
use crate::model::evidence::Source;
use crate::model::refusal::{Refusal, declined};
use crate::model::status::{Reason, Status};
use crate::model::text;
use crate::observe::{Look, Observed};
use crate::store::marks::Marks;
use crate::store::records::{Record, Run};
use crate::store::roster::{Member, Roster};
use crate::system::process;
use crate::system::process::{Native, Process, Table};
use crate::system::{files, paths};
use crate::terminal::tmux::glance::Glance;
use crate::terminal::tmux::panes::{self, Opened, Spot};
use crate::terminal::tmux::{Inside, Tmux};

const NEW_SESSION: &str = "agents";
/// The agent's words are arguments of this script, and no part of its text.
const THEN_A_SHELL: &str = r#"trap : INT; "$@"; exec "${SHELL:-/bin/sh}" -l"#;
/// For a kind whose screens are not known, this much life has to do for being up.
const SURVIVAL: Duration = Duration::from_secs(2);
const LOADING: Duration = Duration::from_secs(10);
/// Gemini CLI shows its box before it loads the conversation, which wipes out a prompt sent meanwhile.
const RESUMING: Duration = Duration::from_millis(1_500);
const LAST_ROWS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tenure {
    /// It has a record, and the name that is in it.
    Managed,
    /// As if started by hand.
    Free { in_shell: bool },
}

pub struct Launched {
    pub plan: Plan,
    pub pane: Opened,
    pub run: Run,
    tenure: Tenure,
    began: Instant,
}

/// In a new window of the caller's session, else of the one in use, else of a new one.
pub fn launch_nearby(plan: Plan, look: &Look, socket: &str) -> Result<Launched> {
    let own_pane =
        std::env::var("TMUX_PANE").ok().filter(|_| Inside::caller().is_some_and(|inside| inside.socket == socket));
    let session = look.server(socket).and_then(|server| {
        let own = server.panes.iter().find(|pane| Some(&pane.id) == own_pane.as_ref()).map(|pane| &pane.session);
        let in_use = server.clients.iter().max_by_key(|client| client.activity).map(|client| &client.session);
        own.or(in_use).or(server.panes.first().map(|pane| &pane.session)).cloned()
    });
    // It gets a shell too. A server that ended with its last agent would look like one that died with it.
    let session = session.map_or_else(|| new_session(socket, &plan), Ok)?;
    let name = plan.record.name.clone();
    launch(plan, socket, &Spot::Window { session: &session, name: &name }, Tenure::Managed)
}

fn new_session(socket: &str, plan: &Plan) -> Result<String> {
    let spot = Spot::Session { session: NEW_SESSION, name: None };
    match panes::open(Tmux(socket), &spot, &plan.record.folder, &[], &plan::unwanted_variables()) {
        // Another caller, or the configuration, was first.
        Err(error) if !format!("{error:#}").contains("duplicate session") => Err(error),
        _ => Ok(format!("={NEW_SESSION}")),
    }
}

pub fn launch(mut plan: Plan, socket: &str, spot: &Spot<'_>, tenure: Tenure) -> Result<Launched> {
    let tmux = Tmux(socket);
    let handover = Handover::new()?;
    let binary = paths::own_binary()?;
    if plan.record.arguments.iter().any(|word| word == plan::HISTORY_FLAG) {
        files::create_private_folder(&paths::data()?.join("histories"))?;
    }
    let binary = binary.to_string_lossy();
    let fifo = handover.fifo.to_string_lossy();
    let in_shell = tenure == Tenure::Free { in_shell: true };
    let shell: &[&str] = if in_shell { &["/bin/sh", "-c", THEN_A_SHELL, "sh"] } else { &[] };
    let command = [shell, &[&binary, "become", &fifo]].concat();
    let pane = panes::open(tmux, spot, &plan.record.folder, &command, &plan::unwanted_variables())?;
    let connected = handover.connect()?;
    let (process, server) = processes(&pane, in_shell).context("the new pane was closed")?;
    let run = Run {
        machine: process::machine(),
        process: process.id,
        socket: socket.to_owned(),
        server: server.id,
        pane: pane.id.clone(),
    };
    if tenure == Tenure::Managed {
        plan.record.run = Some(run.clone());
        plan.record.lifecycle = Lifecycle::Starting;
        plan.record.is_note = false;
        plan.record.save()?;
        Marks::update(&run.machine, |marks| {
            marks.entry(run.process).give(&plan.record.name, Some(Lifecycle::Starting))
        })?;
    }
    // Before any look, which may not be able to tell its session or its flags.
    Roster::update(|roster| roster.agents.push(member(&plan, &run, &pane, tenure)))?;
    if !in_shell {
        panes::remain_on_exit(tmux, &pane.id, Some("on"))?;
    }
    connected.send(&plan)?;
    if tenure == Tenure::Managed {
        let agent = Agent {
            pid: run.process.pid,
            pane: Some(pane.id.clone()),
            status: Status::Unknown,
            ..plan.record.to_agent(&plan.label)
        };
        events::tell(event::SPAWN, &agent, None);
    }
    Ok(Launched { plan, pane, run, tenure, began: Instant::now() })
}

/// The one that will become the agent, and the server.
fn processes(pane: &Opened, in_shell: bool) -> Option<(Process, Process)> {
    let table = Table::sweep(&Native);
    let leader = table.get(pane.pid)?;
    let launcher = if in_shell { *table.children(leader).first()? } else { leader };
    Some((launcher.clone(), table.get(leader.parent)?.clone()))
}

fn member(plan: &Plan, run: &Run, pane: &Opened, tenure: Tenure) -> Member {
    let Record { name, kind, folder, session, variables, .. } = plan.record.clone();
    Member {
        host: process::host(),
        run: run.clone(),
        window_name: name.clone(),
        name,
        has_record: tenure == Tenure::Managed,
        kind,
        folder,
        session,
        arguments: Some(plan.safe_arguments.clone()),
        dropped: Vec::new(),
        variables: if tenure == Tenure::Managed { Default::default() } else { variables },
        address: pane.address.clone(),
        in_shell: tenure == Tenure::Free { in_shell: true },
        gone: None,
        lost: None,
    }
}

impl Launched {
    /// Returns once it takes input, or has begun on its first prompt. On most errors it is left running.
    pub fn await_up(&self, limit: Duration) -> Result<Agent> {
        let name = &self.plan.record.name;
        let mut first_up = None;
        let settling = if self.plan.record.session.has_begun { RESUMING } else { Duration::ZERO };
        let up = poll(limit, || {
            let look = refresh::look();
            let index = look.observed.iter().position(|each| self.holds(each, &look) && self.is_up(each, &look));
            if index.is_none() && !self.run.is_alive() {
                return Err(self.bury());
            }
            let index = index.filter(|_| first_up.get_or_insert_with(Instant::now).elapsed() >= settling);
            Ok(index.map(|index| (look, index)))
        })?;
        // A pane that remains is how a crash is told from quitting.
        let remains = self.plan.record.archetype.defaults().comes_back.then_some("failed");
        panes::remain_on_exit(Tmux(&self.run.socket), &self.pane.id, remains)?;
        self.set_lifecycle(Lifecycle::Running)?;
        let way_there = format!("go there with: tmuster focus {}", self.pane.id);
        let unsent =
            if matches!(self.plan.first_prompt, FirstPrompt::ToType(_)) { ", and did not get the prompt" } else { "" };
        let (look, index) =
            up.ok_or_else(|| Refusal::TimedOut(format!("{name} is not up after {limit:?}{unsent}; {way_there}")))?;
        let observed = &look.observed[index];
        if observed.agent.reason == Some(Reason::Dialog) {
            return Err(declined(format!(
                "{name} waits at a start-up dialog that only you can answer{unsent}; {way_there}"
            )));
        }
        match &self.plan.first_prompt {
            FirstPrompt::ToType(prompt) => Ok(send::send(&Handle::take(&look, observed)?, prompt)
                .context("it is up, but its first prompt failed")?
                .agent),
            _ => Ok(observed.agent.clone()),
        }
    }

    fn holds(&self, observed: &Observed, look: &Look) -> bool {
        look.pane_of(&observed.agent)
            .is_some_and(|(server, pane)| server.pid == self.run.server.pid && pane.id == self.pane.id)
            && observed.agent.kind == self.plan.record.kind
    }

    fn is_up(&self, observed: &Observed, look: &Look) -> bool {
        let Some(driver) = look.catalogue.get(&observed.agent.kind).and_then(|kind| kind.adapter.driver()) else {
            return observed.agent.status != Status::Unknown || self.began.elapsed() > SURVIVAL;
        };
        let shows_box = || {
            Glance::take(Tmux(&self.run.socket), &self.pane.id).is_ok_and(|glance| (driver.input)(&glance).is_some())
        };
        let has_turn =
            observed.details.prompt.is_some() && (observed.ended || observed.agent.status == Status::Running);
        match (observed.agent.status, &self.plan.first_prompt) {
            (Status::Unknown, _) => false,
            (Status::Waiting, _) => true,
            (_, FirstPrompt::InArguments) => has_turn,
            (Status::Running, FirstPrompt::ToType(_)) => false,
            (Status::Running, FirstPrompt::None) => has_turn,
            // Codex draws a box while it is still loading.
            _ => {
                (observed.claims.iter().any(|claim| claim.source != Source::Screen) || self.began.elapsed() > LOADING)
                    && shows_box()
            }
        }
    }

    fn set_lifecycle(&self, lifecycle: Lifecycle) -> Result<()> {
        if self.tenure != Tenure::Managed {
            return Ok(());
        }
        Record::update(&self.plan.record.name, |record| record.lifecycle = lifecycle)
    }

    /// Clears up after an agent that exited on its way up, and says what it said.
    fn bury(&self) -> Error {
        let tmux = Tmux(&self.run.socket);
        let is_dead = || Ok(panes::ending(tmux, &self.pane.id, self.pane.pid)?.map(drop));
        let _output_may_trail = poll(Duration::from_millis(500), is_dead);
        let screen = text::block(&panes::last_words(tmux, &self.pane.id).unwrap_or_default());
        let rows: Vec<&str> = screen.lines().map(str::trim).filter(|row| !row.is_empty()).collect();
        let said: String =
            rows[rows.len().saturating_sub(LAST_ROWS)..].iter().map(|row| format!("\n  {row}")).collect();
        let _the_exit_matters_more = (
            panes::close_if_dead(tmux, &self.pane.id, self.pane.pid),
            roster::strike(self.run.process),
            // A service that is being brought back may have tries left.
            self.set_lifecycle(if self.plan.is_retry { Lifecycle::Starting } else { Lifecycle::Error }),
        );
        declined(format!("{} exited as it started:{said}", self.plan.record.name))
    }
}
