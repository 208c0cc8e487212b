//! `logs.json`, which has all that was typed in a folder. A process files it under its first session, even after `/clear`.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agents::conversation::Conversation;
use crate::agents::probe::Probe;
use crate::agents::transcript::{self, items, string};
use crate::model::text;
use crate::system::files;

const ENTRIES: usize = 100;
/// A session opens within this long of its `/clear`, and has a prompt within this long of the log.
const DELAY: SignedDuration = SignedDuration::from_secs(3);

#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// Stands for the process.
    pub first_session: String,
    pub at: Timestamp,
    start: String,
}

impl Entry {
    pub fn is_clear(&self) -> bool {
        matches!(self.start.as_str(), "/clear" | "/new")
    }

    pub fn precedes(&self, effect: Option<Timestamp>) -> bool {
        effect.is_some_and(|effect| (self.at..self.at + DELAY).contains(&effect))
    }

    pub fn is_last_prompt_of(&self, conversation: &Conversation) -> bool {
        self.precedes(conversation.prompted_at)
            && conversation.prompt.as_ref().is_some_and(|prompt| prompt.starts_with(&self.start))
    }
}

pub fn since(project: &Path, oldest: Timestamp, probe: &mut Probe<'_>) -> Vec<Entry> {
    let path = project.join("logs.json");
    probe.remembered(format!("typed {}", path.display()), files::modified(&path), |_| {
        let log: Value = files::read(&path).ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        let entry = |entry: &Value| {
            let at = transcript::time(&entry["timestamp"]).filter(|at| *at >= oldest)?;
            let start = text::brief(string(&entry["message"]))?.chars().take(40).collect();
            Some(Entry { first_session: string(&entry["sessionId"]).to_owned(), at, start })
        };
        let mut entries: Vec<Entry> = items(&log).filter_map(entry).collect();
        entries.split_off(entries.len().saturating_sub(ENTRIES))
    })
}
