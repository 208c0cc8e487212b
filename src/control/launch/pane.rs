//! Carries a plan out in a tmux pane.

use std::time::Instant;

use anyhow::{Context, Result};

use super::handover::Handover;
use super::plan::{self, Plan};
use crate::control::events;
use crate::model::agent::{Agent, Lifecycle};
use crate::model::event;
use crate::model::status::Status;
use crate::observe::Look;
use crate::store::marks::Marks;
use crate::store::records::{Record, Run};
use crate::store::roster::{Member, Roster};
use crate::system::process::{self, Native, Process, Table};
use crate::system::{files, paths};
use crate::terminal::tmux::panes::{self, Opened, Spot};
use crate::terminal::tmux::{Inside, Tmux};

const NEW_SESSION: &str = "agents";
/// The agent's words are arguments of this script, and no part of its text.
const THEN_A_SHELL: &str = r#"trap : INT; "$@"; exec "${SHELL:-/bin/sh}" -l"#;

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
    pub(super) tenure: Tenure,
    pub(super) began: Instant,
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
