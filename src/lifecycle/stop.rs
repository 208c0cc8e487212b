//! Ends an agent: by asking it to quit, then with SIGTERM, then with SIGKILL.

use std::time::Duration;

use anyhow::{Context as _, Error, Result};
use nix::sys::signal::Signal;

use crate::context::Context;
use crate::drive;
use crate::model::agent::Lifecycle;
use crate::model::error::refused;
use crate::scan::{Observed, Scan};
use crate::state::refresh;
use crate::store::launch_logs;
use crate::store::marks::Marks;
use crate::store::records::Record;
use crate::store::roster::{Roster, RosterEntry};
use crate::system::process::{self, Native, ProcessId, Processes};
use crate::terminal::tmux::{Tmux, panes};

const QUIT_TIMEOUT: Duration = Duration::from_secs(8);
const SIGNAL_TIMEOUT: Duration = Duration::from_secs(4);
const DAEMON_TURN_TIMEOUT: Duration = Duration::from_secs(4);

#[derive(Default)]
pub struct Stopped {
    /// `None` if it quit when asked.
    pub signal: Option<Signal>,
    /// Why the stop could not be stored, as when the state folder is full.
    pub store_error: Option<Error>,
}

/// The agent is stopped even if nothing can be stored.
pub fn stop(context: &Context, scan: &Scan, observed: &Observed) -> Result<Stopped> {
    stop_with(context, scan, observed, || ask_to_quit(context, scan, observed).is_ok())
}

/// Changes nothing unless the agent is at rest and takes the command to quit.
pub fn stop_at_rest(context: &Context, scan: &Scan, observed: &Observed) -> Result<Stopped> {
    drive::ask_to_quit(&*drive::connect(context, scan, observed, context.deadline(None))?)?;
    stop_with(context, scan, observed, || true)
}

/// `ask` returns whether the agent was asked to quit.
fn stop_with(context: &Context, scan: &Scan, observed: &Observed, ask: impl FnOnce() -> bool) -> Result<Stopped> {
    let agent = &observed.agent;
    let is_managed = agent.lifecycle.is_some();
    if is_managed {
        // If these fail, so does the later write that counts.
        let _ = Record::set_lifecycle(context, &agent.name, Lifecycle::Stopping);
        let _ = Marks::update(context, |marks| marks.entry(observed.process).lifecycle = Some(Lifecycle::Stopping));
    }
    // A turn that runs in a daemon would go on with no pane to show it.
    let daemon_outcome = scan.registry.get(&agent.kind).map(|kind| kind.adapter().end_daemon_turns(&observed.details));
    let was_asked = ask();
    let entry = Roster::find(context, observed.process).ok().flatten();
    let has_quit = was_asked && wait_for_exit(context, observed.process, QUIT_TIMEOUT);
    let signal = if has_quit { None } else { Some(kill(context, observed.process)?) };

    let removed = Roster::remove(context, observed.process);
    let stored = if is_managed {
        if let Ok(Some(record)) = Record::load(context, &agent.name) {
            let how = signal.map(|signal| format!(", with {signal}")).unwrap_or_default();
            launch_logs::record_exit(context, &record, &format!("stopped by tmuster{how}"), None);
        }
        finish(context, &agent.name)
    } else {
        entry.map_or(Ok(()), |it| save_for_resume(context, &it))
    };
    refresh::now(context);
    daemon_outcome.transpose().context("it has quit, but its turn may go on in its daemon")?;
    Ok(Stopped { signal, store_error: stored.and(removed).err() })
}

/// Marks a managed agent as stopped, and ends what is left of it: a process that no scan lists, and its dead pane.
pub fn finish(context: &Context, name: &str) -> Result<()> {
    // The process and its pane go even if this fails. A dead pane would make a service restart.
    let stored = Record::set_lifecycle(context, name, Lifecycle::Stopped).and(Roster::remove_dead(context, name));
    let instance = Record::load(context, name)?.and_then(|record| record.instance);
    let Some(instance) = instance.filter(|instance| instance.has_server(context)) else { return stored };
    if !wait_for_exit(context, instance.process, Duration::from_secs(1)) {
        kill(context, instance.process)?;
    }
    let removed = Roster::remove(context, instance.process);
    let (tmux, pid) = (Tmux(&instance.socket), instance.process.pid);
    let _no_such_pane = context
        .poll(Duration::from_millis(300), || panes::exit_status(tmux, &instance.pane, pid))
        .and_then(|_| panes::close_if_dead(tmux, &instance.pane, pid));
    stored.and(removed)
}

/// Lets `resume` bring a hand-started agent back. A managed agent's record is never replaced.
fn save_for_resume(context: &Context, entry: &RosterEntry) -> Result<()> {
    let is_free = Record::managed(context, &entry.name)?.is_none();
    match (entry.session.has_begun, is_free, &entry.session.id) {
        (true, true, _) => return entry.to_resume_record().save(context),
        (true, false, Some(id)) => context.warn(&format!(
            "a managed agent is called {} too; to return to this conversation, use: tmuster resume {id}",
            entry.name
        )),
        _ => {}
    }
    Ok(())
}

fn ask_to_quit(context: &Context, scan: &Scan, observed: &Observed) -> Result<()> {
    let control = drive::connect(context, scan, observed, context.deadline(None))?;
    // If the daemon has just been told to end the turn, give it time before pressing a key.
    let wait = if observed.details.daemon_turns.is_empty() { Duration::ZERO } else { DAEMON_TURN_TIMEOUT };
    if context.poll(wait, || Ok((!control.observe()?.agent.status.is_in_turn()).then_some(())))?.is_none() {
        drive::interrupt(&*control)?;
    }
    drive::ask_to_quit(&*control)
}

/// Returns the signal that ended the process.
fn kill(context: &Context, process: ProcessId) -> Result<Signal> {
    for signal in [Signal::SIGTERM, Signal::SIGKILL] {
        process::signal(process, signal)?;
        // A suspended process handles no signal until it is continued.
        process::signal(process, Signal::SIGCONT)?;
        if wait_for_exit(context, process, SIGNAL_TIMEOUT) {
            return Ok(signal);
        }
    }
    Err(refused(format!("pid {} outlived SIGKILL", process.pid), "it may be stuck on a disk or a network"))
}

fn wait_for_exit(context: &Context, process: ProcessId, timeout: Duration) -> bool {
    context.poll(timeout, || Ok(Native.find(process).is_none().then_some(()))).is_ok_and(|exited| exited.is_some())
}
