//! Counts a headless agent that another agent started as that one's subagent.

use crate::agents::manifest::Role;
use crate::agents::probe::Probe;
use crate::agents::reading::{Candidate, Reading};
use crate::model::evidence::{Claim, Phase, Source};
use crate::model::fold::{Circumstances, fold};
use crate::model::status::Status;

/// Also drops look-alikes: an agent's name with no terminal, no session and no flag that explains it.
pub fn without_subagents<'a>(
    mut readings: Vec<Reading<'a>>,
    candidates: &[Vec<Candidate<'_>>],
    probe: &Probe<'_>,
) -> Vec<Reading<'a>> {
    readings.retain(|reading| {
        reading.candidate.process.tty.is_some()
            || reading.candidate.role == Role::Headless
            || reading.details.session_id.is_some()
    });
    // Youngest first, so that a subagent hands its own subagents up.
    for index in (0..readings.len()).rev() {
        let Some(parent) = parent_of(&readings[index], &readings, candidates, probe) else { continue };
        let child = &readings[index];
        let count = 1 + child.details.subagents;
        let verdict = fold(&child.claims, &Circumstances::unseen(probe.now, child.began));
        let detail = format!("pid {} is a headless agent that it started", child.candidate.process.id.pid);
        let claim = Claim::new(Source::Process, Phase::Delegating, detail).at(verdict.since);
        readings[parent].details.subagents += count;
        readings[parent].claims.extend((verdict.status == Status::Running).then_some(claim));
        readings.remove(index);
    }
    readings
}

fn parent_of(
    child: &Reading<'_>,
    readings: &[Reading<'_>],
    candidates: &[Vec<Candidate<'_>>],
    probe: &Probe<'_>,
) -> Option<usize> {
    for ancestor in probe.table.ancestors(child.candidate.process).take_while(|_| child.headless) {
        if let Some(parent) = readings.iter().position(|reading| reading.worker.id == ancestor.id) {
            return Some(parent);
        }
        // A daemon serves many agents, whichever of them happened to start it.
        if ancestor.tty.is_none()
            && candidates.iter().flatten().any(|each| each.process.id == ancestor.id && each.role == Role::Helper)
        {
            break;
        }
    }
    None
}
