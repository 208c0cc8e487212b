//! Waits for an agent to reach a status.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::snapshot;
use crate::model::agent::Agent;
use crate::model::ledger::SETTLE_IN_DOUBT;
use crate::model::refusal::{Refusal, declined};
use crate::model::status::Status;
use crate::observe::Observed;
use crate::store::journal::Reader;
use crate::system::process::{Native, Processes};

const POLL: Duration = Duration::from_millis(80);

/// A status counts once it is announced, so a flicker does not, and one that passed between two looks does.
pub fn until(observed: &Observed, wanted: &[Status], limit: Option<Duration>) -> Result<Agent> {
    let mut journal = Reader::from_end().ok();
    let began = Instant::now();
    let mut agent = observed.agent.clone();
    let mut process = observed.process;
    let mut held_since = None;
    loop {
        let has_exited = Native.find(process).is_none();
        let agents = snapshot::recent().agents;
        while let Some(event) = journal.as_mut().and_then(|journal| journal.read().ok()?) {
            // A turn that is only now announced may have ended before the wait began.
            let is_news = |other: &Agent| other.since >= observed.agent.since;
            let is_wanted = event.status().is_some_and(|status| wanted.contains(&status))
                && event.agent.as_ref().is_some_and(is_news);
            if let Some(reached) = event.agent.filter(|other| is_wanted && other.pid == agent.pid) {
                return Ok(reached);
            }
        }
        if has_exited {
            return Err(declined(format!("{} exited before it was {}", agent.name, either(wanted))));
        }
        let same = agents.iter().find(|other| other.pid == agent.pid);
        if let Some(current) = same.or_else(|| agents.iter().find(|other| other.is_in_place_of(&agent))) {
            process = Native.process(current.pid).filter(|_| same.is_none()).map_or(process, |heir| heir.id);
            agent = current.clone();
        }
        // Some changes have no event, and the journal may be out of order.
        held_since = wanted.contains(&agent.status).then(|| held_since.unwrap_or_else(Instant::now));
        let is_late = limit.is_some_and(|limit| began.elapsed() >= limit);
        if held_since.is_some_and(|since| is_late || since.elapsed() > SETTLE_IN_DOUBT.unsigned_abs()) {
            return Ok(agent);
        }
        if is_late {
            let cause = format!("timed out: {} is {}, not {}", agent.name, agent.status, either(wanted));
            return Err(Refusal::TimedOut(cause).into());
        }
        std::thread::sleep(POLL);
    }
}

fn either(statuses: &[Status]) -> String {
    statuses.iter().map(|status| status.as_str()).collect::<Vec<&str>>().join(" or ")
}
