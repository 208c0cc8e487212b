//! Announces events. Whoever adds one to the journal also sets off its rules and alerts, so each acts once.

mod alerts;
mod chain;
mod rules;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::config::rules::Rule;
use crate::model::agent::Agent;
use crate::model::event::Event;
use crate::model::evidence::Phase;
use crate::model::ledger::{Ledger, Moment, Sighting};
use crate::model::status::Reason;
use crate::observe::{Look, Observed};
use crate::store::journal::Writer;
use crate::store::records::Record;
use crate::store::{ledger, log};
use crate::system::command;
use crate::system::process::{Native, ProcessId, Processes};
use alerts::Alert;
pub use chain::{depth, note_prompt};
use rules::Job;
pub use rules::VARIABLES;

/// A look this much older than the ledger was overtaken by another. Beyond it, the clock was set back.
const OVERTAKEN: SignedDuration = SignedDuration::from_secs(5);

/// What some events call for. A process of its own does it, so that no observer waits.
#[derive(Serialize, Deserialize)]
pub struct Reaction {
    jobs: Vec<Job>,
    alerts: Vec<Alert>,
}

/// Announces what has changed. Returns when to look again, if a change has yet to last.
pub fn announce(look: &Look, machine: &str, last_look: Option<Timestamp>) -> Result<Option<Timestamp>> {
    let sightings: Vec<Sighting<'_>> = look.observed.iter().map(|observed| sighting(observed, look)).collect();
    let moment =
        Moment { now: look.now, last_look: last_look.unwrap_or(look.now), stall_after: look.config.stall_after };
    let is_alive = |process: &str| ProcessId::parse(process).is_some_and(|id| Native.find(id).is_some());
    let advanced = |before: &Ledger| {
        let mut after = before.clone();
        let events = after.advance(&sightings, moment, &is_alive);
        (after, events)
    };
    // Most looks change nothing, and need no lock.
    let before = ledger::load(machine)?;
    if advanced(&before).0 == before {
        return Ok(before.due());
    }
    let journal = Writer::open()?;
    let before = ledger::load(machine)?;
    if (look.now..look.now + OVERTAKEN).contains(&before.at) {
        return Ok(before.due());
    }
    let (mut after, events) = advanced(&before);
    after.at = look.now;
    // The ledger goes first: if it cannot be written, every look would repeat these events.
    ledger::save(machine, &after)?;
    record(journal, &events, &look.config, 0).map(|()| after.due())
}

/// For an event that no look finds. `depth` is how many rules led to it.
pub fn emit(event: Event, config: &Config, depth: u32) -> Result<()> {
    record(Writer::open()?, &[event], config, depth)
}

/// For an event that goes with an act, which must not fail for its sake.
pub fn tell(name: &str, agent: &Agent, text: Option<String>) {
    let event = Event::new(name, Timestamp::now()).about(agent).saying(text);
    log::or_swallow(emit(event, &Config::load(), depth()));
}

fn sighting<'a>(observed: &'a Observed, look: &Look) -> Sighting<'a> {
    let details = &observed.details;
    // With no file to go by, any output is life.
    let output = || Some(look.pane_of(&observed.agent)?.1.activity.min(look.now));
    Sighting {
        process: observed.process.to_string(),
        started: observed.started,
        agent: &observed.agent,
        since: observed.since,
        stated: observed.states_its_own(),
        ended: observed.ended,
        left_open: observed.agent.reason == Some(Reason::Interrupted)
            && observed.claims.iter().all(|claim| claim.phase != Phase::Interrupted),
        headless: observed.headless,
        prompted_at: details.prompted_at,
        sign_of_life: details.last_active.or_else(output).map_or(observed.since, |at| at.max(observed.since)),
        earlier: &details.earlier,
    }
}

fn record(journal: Writer, events: &[Event], config: &Config, depth: u32) -> Result<()> {
    if events.is_empty() {
        return Ok(());
    }
    let appended = journal.append(events);
    drop(journal);
    let of_records = Record::all().into_iter().flatten().filter(Record::is_wanted).flat_map(|record| record.rules);
    let rules: Vec<Rule> = config.rules.iter().cloned().chain(of_records).collect();
    let reaction =
        Reaction { jobs: rules::jobs(&rules, events, depth), alerts: alerts::raised(&config.alerts, &rules, events) };
    if !(reaction.jobs.is_empty() && reaction.alerts.is_empty()) {
        let input = command::input(&serde_json::to_string(&reaction)?)?;
        command::detach(&["react"], input).context("cannot start the rules and alerts")?;
    }
    appended
}

impl Reaction {
    /// Each failure goes to the log.
    pub fn carry_out(self) {
        std::thread::scope(|scope| {
            for job in &self.jobs {
                scope.spawn(|| job.run());
            }
            alerts::raise(self.alerts).iter().for_each(|error| log::swallow(&format!("alert: {error:#}")));
        });
    }
}
