//! Subagents, which have transcripts of their own beside their parent's.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::transcript::{MainTranscript, SubagentTranscript};
use crate::agents::conversation::Call;
use crate::agents::probe::Probe;
use crate::agents::reading::Details;
use crate::model::evidence::Phase;
use crate::system::files;

/// Only the most recently active are read.
const MOST: usize = 32;

fn starts_subagent(call: &Call) -> bool {
    call.line.starts_with("Agent:") || call.line.starts_with("Task:")
}

/// Counts those at work, and shows their call when the parent has none of its own: it may be the one that asks.
pub fn fill(details: &mut Details, path: &Path, parent: &MainTranscript, began: Timestamp, probe: &mut Probe<'_>) {
    let earliest = parent.subagents_ended.map_or(began, |ended| ended.max(began));
    let mut recent: Vec<(Timestamp, PathBuf)> = files::entries(&path.with_extension("").join("subagents"))
        .filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"))
        .filter_map(|path| Some((files::modified(&path).filter(|modified| *modified >= earliest)?, path)))
        .collect();
    recent.sort_by_key(|(modified, _)| Reverse(*modified));
    let transcripts = recent.iter().take(MOST).filter_map(|(_, path)| probe.follow::<SubagentTranscript>(path));
    let working: Vec<SubagentTranscript> = transcripts
        .filter(|transcript| matches!(transcript.conversation.last, Some((Phase::Working, at)) if at >= Some(earliest)))
        .collect();

    let own_calls = &parent.conversation.calls;
    details.subagents = working.len().max(own_calls.iter().filter(|call| starts_subagent(call)).count());
    let conversations = || working.iter().map(|transcript| &transcript.conversation);
    details.last_active = details.last_active.max(conversations().filter_map(|each| each.last_active).max());
    // Prompts are shown in the order they were raised.
    let their_calls = conversations().rev().flat_map(|conversation| &conversation.calls);
    let calls = own_calls.iter().chain(their_calls).filter(|call| !starts_subagent(call));
    if let Some(call) = calls.min_by_key(|call| call.started) {
        details.activity = Some(call.line.clone());
    }
}
