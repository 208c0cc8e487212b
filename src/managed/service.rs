//! Brings a service back: after a crash, and when its tmux server has been started anew.

use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::lifecycle;
use crate::control::launch::pane::{self, Tenure};
use crate::control::launch::plan::Plan;
use crate::control::launch::{START_UP, start};
use crate::control::{events, refresh, watcher};
use crate::model::agent::Lifecycle;
use crate::model::event;
use crate::model::status::Status;
use crate::store::log;
use crate::store::records::{self, Record, Run};
use crate::system::patience::poll;
use crate::terminal::tmux::Tmux;
use crate::terminal::tmux::panes::{self, Spot};

pub const JOB: &str = "revive";
const MOST_RESTARTS: u32 = 5;
/// A run this long was healthy, and its crash is a first one.
const HEALTHY: SignedDuration = SignedDuration::from_mins(5);

pub fn is_down(record: &Record) -> bool {
    record.is_wanted() && record.archetype.defaults().comes_back && !record.is_alive()
}

/// Its server gets a watcher, plugin or no plugin.
pub fn keep_watch(record: &Record, run: &Run) -> Result<()> {
    if record.archetype.defaults().comes_back { watcher::ask_for(Tmux(&run.socket)) } else { Ok(()) }
}

/// Tries until it is up, stopped, or has crashed too often. Returns its pane's address if this started it.
pub fn revive(name: &str) -> Result<Option<String>> {
    let Some(_reviving) = records::FOLDER.claim(JOB, name, Duration::from_millis(100))? else { return Ok(None) };
    let mut failure = None;
    loop {
        // Whoever is starting or stopping it goes first.
        let claim = Record::claim(name)?;
        let Some((run, record)) = fallen(name)? else {
            return Ok(None);
        };
        let tmux = Tmux(&run.socket);
        let ending = run
            .has_server()
            .then(|| poll(Duration::from_secs(2), || panes::ending(tmux, &run.pane, run.process.pid)).ok().flatten());
        let has_pane = ending.as_ref().is_some_and(Option::is_some);
        let cause = match (failure.take(), ending) {
            (Some(cause), _) => Some(cause),
            (None, Some(Some(ending))) if ending != "status 0" => Some(format!("it ended with {ending}")),
            // The user quit it, or closed its pane.
            (None, Some(_)) if record.lifecycle == Lifecycle::Running || record.crashes == 0 => {
                return Record::update(name, |record| record.lifecycle = Lifecycle::Stopped).map(|()| None);
            }
            (None, _) => None,
        };
        let was_healthy =
            record.lifecycle == Lifecycle::Running && Timestamp::now().duration_since(record.changed) > HEALTHY;
        let crashes = cause.as_ref().map_or(0, |_| if was_healthy { 1 } else { record.crashes + 1 });
        if let Some(cause) = cause.filter(|_| crashes > MOST_RESTARTS) {
            return give_up(name, &cause).map(|()| None);
        }
        Record::update(name, |record| (record.crashes, record.lifecycle) = (crashes, Lifecycle::Starting))?;
        drop(claim);
        std::thread::sleep(Duration::from_secs((1 << crashes) / 2));
        match relaunch(name, has_pane) {
            Ok(address) => return Ok(address),
            Err(error) => failure = Some(format!("{error:#}")),
        }
    }
}

/// Its last run and its record, if it is still down.
fn fallen(name: &str) -> Result<Option<(Run, Record)>> {
    Ok(Record::load(name)?.filter(is_down).and_then(|record| Some((record.run.clone()?, record))))
}

fn relaunch(name: &str, has_pane: bool) -> Result<Option<String>> {
    let _claim = Record::claim(name)?;
    let Some((run, record)) = fallen(name)? else {
        return Ok(None);
    };
    start::ensure_folder_remains(&record)?;
    let look = refresh::look_everywhere();
    let plan = Plan { is_retry: true, ..lifecycle::plan(record, &[], None, &look)? };
    // The user may have put something else there meanwhile.
    let is_still_dead =
        || panes::ending(Tmux(&run.socket), &run.pane, run.process.pid).is_ok_and(|ending| ending.is_some());
    let launched = if has_pane && is_still_dead() {
        pane::launch(plan, &run.socket, &Spot::Replace(&run.pane), Tenure::Managed)?
    } else {
        pane::launch_nearby(plan, &look, &run.socket)?
    };
    keep_watch(&launched.plan.record, &launched.run)?;
    match launched.await_up(START_UP) {
        Err(error) if !launched.run.is_alive() => Err(error),
        _ => Ok(Some(launched.pane.address)),
    }
}

fn give_up(name: &str, cause: &str) -> Result<()> {
    Record::update(name, |record| record.lifecycle = Lifecycle::Error)?;
    let cause = format!("it was restarted {MOST_RESTARTS} times, and then {cause}");
    log::swallow(&format!("{name}: {cause}; mend that, and run `tmuster start {name}`"));
    if let Some(record) = Record::load(name)? {
        let label = refresh::look().catalogue.label(&record.kind).to_owned();
        events::tell(&event::name_of(Status::Error), &record.to_agent(&label), Some(cause));
    }
    Ok(())
}
