//! The one function that turns evidence into a status.

use jiff::{SignedDuration, Timestamp};

use super::evidence::{Claim, Phase, Source};
use super::status::{Reason, Status};

/// With nothing that shows the present, this much silence ends a reply or betrays a dialog.
const QUIET: SignedDuration = SignedDuration::from_secs(4);

#[derive(Clone, Copy, Debug)]
pub struct Circumstances {
    pub now: Timestamp,
    /// When this process took up its session. Older history is another run's.
    pub began: Timestamp,
    /// When the user last looked.
    pub seen: Option<Timestamp>,
    /// When the user asked to be reminded of the last finish.
    pub unseen: Option<Timestamp>,
    /// Set only where looking cannot be observed.
    pub idle_after: Option<SignedDuration>,
}

impl Circumstances {
    /// Of an agent that the user has never looked at or marked.
    pub fn unseen(now: Timestamp, began: Timestamp) -> Self {
        Self { now, began, seen: None, unseen: None, idle_after: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub status: Status,
    pub reason: Option<Reason>,
    pub since: Option<Timestamp>,
    pub rule: &'static str,
    /// Whether a turn finished or failed at `since`. Being seen does not change that.
    pub ended: bool,
}

impl Verdict {
    fn new(status: Status, since: Option<Timestamp>, rule: &'static str) -> Self {
        Self { status, reason: None, since, rule, ended: matches!(status, Status::Done | Status::Error) }
    }

    fn because(self, reason: Reason) -> Self {
        Self { reason: Some(reason), ..self }
    }

    /// The same finish, once the user has looked at it.
    pub fn seen(self) -> Self {
        Self { status: Status::Idle, rule: "the turn finished and the user has looked since", ..self }
    }
}

pub fn fold(claims: &[Claim], circumstances: &Circumstances) -> Verdict {
    let verdict = weigh(claims, circumstances);
    let delegating = claims.iter().find(|claim| claim.phase == Phase::Delegating);
    match (verdict.status, delegating) {
        (Status::Done | Status::Idle | Status::Unknown, Some(claim)) if verdict.reason != Some(Reason::Suspended) => {
            Verdict::new(Status::Running, claim.at, "a subagent is working")
        }
        (Status::Done, _) => age_finish(verdict, circumstances),
        _ => verdict,
    }
}

fn weigh(claims: &[Claim], circumstances: &Circumstances) -> Verdict {
    if claims.iter().any(|claim| claim.phase == Phase::Suspended) {
        return Verdict::new(Status::Idle, None, "the process is stopped").because(Reason::Suspended);
    }
    let newest = claims.iter().filter(|claim| claim.source.is_history()).max_by_key(|claim| claim.at);
    let inherited = Claim::new(Source::Transcript, Phase::Fresh, "").at(circumstances.began);
    let history = newest.map(|claim| match claim.at {
        Some(at) if at < circumstances.began => &inherited,
        _ => claim,
    });
    match (present(claims), history) {
        (Some(present), _) => by_present(present, history),
        (None, Some(history)) => by_history(history, circumstances.now),
        (None, None) => Verdict::new(Status::Unknown, None, "there is no evidence"),
    }
}

/// The agent's own word; else a dialog, then work, then rest, since each can be drawn over the next.
fn present(claims: &[Claim]) -> Option<&Claim> {
    claims.iter().filter(|claim| !claim.source.is_history() && claim.phase != Phase::Delegating).min_by_key(|claim| {
        let urgency = match claim.phase {
            Phase::Blocked(_) => 0,
            Phase::Working => 1,
            Phase::Paused => 3,
            _ => 2,
        };
        (claim.source != Source::Live, urgency, claim.source)
    })
}

fn by_present(present: &Claim, history: Option<&Claim>) -> Verdict {
    let open_turn = history.filter(|claim| ending(claim).is_none());
    let since = present.at.or(open_turn.and_then(|claim| claim.at));
    let waiting = |reason: Reason, rule: &'static str| Verdict::new(Status::Waiting, since, rule).because(reason);
    match (present.phase, history.map(|claim| claim.phase)) {
        (Phase::Blocked(reason), _) => waiting(reason, "a dialog is open now"),
        (Phase::Working, _) => Verdict::new(Status::Running, since, "it is working now"),
        (Phase::Paused, Some(Phase::Blocked(reason))) => waiting(reason, "it is not working, and it asked something"),
        (Phase::Paused, Some(Phase::Calling | Phase::CallingBriefly)) => {
            waiting(Reason::Permission, "it is not working, and a tool call has no result")
        }
        // A history that knows how the turn ended knows it better than a screen does.
        _ => history.and_then(ending).or_else(|| ending(present)).unwrap_or_else(|| at_rest(present, history)),
    }
}

fn at_rest(present: &Claim, history: Option<&Claim>) -> Verdict {
    let Some(history) = history else {
        return Verdict::new(Status::Idle, present.at, "it is at rest, and no turn is known");
    };
    ending(history).unwrap_or_else(|| match history.phase {
        Phase::Replied => Verdict::new(Status::Done, history.at, "it is at rest after a reply"),
        _ => Verdict::new(Status::Idle, present.at.or(history.at), "it is at rest, and the turn was left open")
            .because(Reason::Interrupted),
    })
}

fn by_history(history: &Claim, now: Timestamp) -> Verdict {
    let quiet = history.at.is_some_and(|at| now.duration_since(at) >= QUIET);
    let verdict = |status: Status, rule: &'static str| Verdict::new(status, history.at, rule);
    ending(history).unwrap_or_else(|| match history.phase {
        Phase::Blocked(reason) => verdict(Status::Waiting, "it asked something and has no answer").because(reason),
        Phase::Replied if quiet => verdict(Status::Done, "a reply was followed by quiet"),
        Phase::CallingBriefly if quiet => {
            verdict(Status::Waiting, "a tool call has shown no sign of running").because(Reason::Permission)
        }
        _ => verdict(Status::Running, "the turn is open"),
    })
}

/// The verdict of a claim that leaves no turn open.
fn ending(claim: &Claim) -> Option<Verdict> {
    let verdict = |status: Status, rule: &'static str| Verdict::new(status, claim.at, rule);
    match claim.phase {
        Phase::Finished => Some(verdict(Status::Done, "the last turn finished")),
        Phase::Failed(reason) => Some(verdict(Status::Error, "the last turn failed").because(reason)),
        Phase::Interrupted => {
            Some(verdict(Status::Idle, "the user stopped the last turn").because(Reason::Interrupted))
        }
        Phase::Resting if claim.source.is_history() => Some(verdict(Status::Idle, "it said that it is at rest")),
        Phase::Fresh => Some(verdict(Status::Idle, "there has been no turn in this run")),
        _ => None,
    }
}

fn age_finish(done: Verdict, circumstances: &Circumstances) -> Verdict {
    let raised = done.since.max(circumstances.unseen);
    if circumstances.seen.is_some() && circumstances.seen >= raised {
        return done.seen();
    }
    match (raised, circumstances.idle_after) {
        (Some(raised), Some(limit)) if circumstances.now.duration_since(raised) >= limit => {
            Verdict { status: Status::Idle, rule: "the turn finished long ago, and looking cannot be observed", ..done }
        }
        _ => done,
    }
}

#[cfg(test)]
#[path = "fold_tests.rs"]
mod tests;
