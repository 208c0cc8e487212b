//! The errors that the bar swallowed, kept for `doctor`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::model::text;
use crate::system::{files, paths};

const VERSION: u32 = 1;
const ENTRIES: usize = 50;
/// A lasting fault would otherwise rewrite the log on every tick of the bar.
const REPEAT: SignedDuration = SignedDuration::from_mins(1);

#[derive(Serialize, Deserialize)]
pub struct Entry {
    version: u32,
    pub at: Timestamp,
    pub message: String,
}

pub fn path() -> Result<PathBuf> {
    Ok(paths::state()?.join("log.jsonl"))
}

/// Oldest first, each message once.
pub fn entries() -> Vec<Entry> {
    let text = path().ok().and_then(|path| files::read(&path).ok()).unwrap_or_default();
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// Never fails: there is nowhere left to report to.
pub fn swallow(message: &str) {
    let at = Timestamp::now();
    let message = text::line(message);
    // Rules fail side by side. Past this wait, an entry may be lost.
    let _lock = path().map(|path| files::lock(&path.with_extension("lock"), Duration::from_millis(30)));
    let mut entries = entries();
    if entries.iter().any(|entry| entry.message == message && at.duration_since(entry.at) < REPEAT) {
        return;
    }
    entries.retain(|entry| entry.message != message);
    entries.push(Entry { version: VERSION, at, message });
    let newest = &entries[entries.len().saturating_sub(ENTRIES)..];
    let lines: String = newest.iter().flat_map(serde_json::to_string).map(|line| line + "\n").collect();
    let _unwritable = path().map(|path| files::write(&path, &lines));
}

/// The same for a failure that costs its caller nothing.
pub fn or_swallow<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| swallow(&format!("{error:#}"))).ok()
}

/// For callers that must end quietly even on a bug.
pub fn swallow_panics() {
    std::panic::set_hook(Box::new(|panic| {
        swallow(&panic.to_string());
        std::process::exit(0);
    }));
}
