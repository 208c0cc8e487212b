//! A kind that has no code: its manifest's patterns are all the evidence.

use super::Adapter;
use super::probe::Probe;
use super::reading::{Candidate, Doubt, Reading, agents};

pub struct Declared;

impl Adapter for Declared {
    fn read<'a>(&self, candidates: &'a [Candidate<'a>], _: &mut Probe<'_>) -> Vec<Reading<'a>> {
        let read = |candidate: &'a Candidate<'a>| {
            let mut reading = Reading::new(candidate);
            reading.claims.extend(candidate.title_claim());
            reading.doubt = (!candidate.kind.manifest.screen.is_empty()).then_some(Doubt::Status);
            reading.details.session_id = candidate.reported_session().map(str::to_owned);
            reading
        };
        agents(candidates).map(read).collect()
    }
}
