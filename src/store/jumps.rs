//! Where each client was before its jumps, for `focus --back`.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::cache::Cache;

const FILE: &str = "jumps.json";
const DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub socket: String,
    /// A restarted server reuses pane ids.
    pub server_pid: u32,
    pub session: String,
    pub pane: String,
}

/// Changes the trail of the client on this terminal. The last origin is the latest.
pub fn with_trail<T>(client: &str, change: impl FnOnce(&mut Vec<Origin>) -> T) -> Result<T> {
    Cache::open()?.update(FILE, |trails: &mut BTreeMap<String, Vec<Origin>>| {
        let trail = trails.entry(client.to_owned()).or_default();
        let outcome = change(trail);
        trail.drain(..trail.len().saturating_sub(DEPTH));
        outcome
    })
}
