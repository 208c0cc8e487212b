//! The last look, which every surface renders.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::cache::Cache;
use crate::model::agent::Agent;

const FILE: &str = "snapshot.json";
/// Short of a second, so that a bar which ticks every second looks every time.
const FRESH: SignedDuration = SignedDuration::from_millis(900);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub taken: Timestamp,
    /// In order of attention.
    pub agents: Vec<Agent>,
    /// The sockets of the tmux servers that get badges.
    pub subscribers: Vec<String>,
}

impl Snapshot {
    pub fn load(cache: &Cache) -> Option<Self> {
        cache.load(FILE)
    }

    pub fn save(&self, cache: &Cache) -> Result<()> {
        cache.save(FILE, self)
    }

    /// Makes the next caller look for itself.
    pub fn discard(cache: &Cache) {
        cache.remove(FILE);
    }

    /// One from the future is stale too: the clock was set back.
    pub fn is_fresh(&self, now: Timestamp) -> bool {
        (SignedDuration::ZERO..FRESH).contains(&now.duration_since(self.taken))
    }
}
