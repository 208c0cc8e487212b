//! The last look, which every surface renders.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::cache::Cache;
use crate::model::agent::Agent;

const FILE: &str = "snapshot.json";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub taken: Timestamp,
    /// In order of attention.
    pub agents: Vec<Agent>,
    /// The sockets of the tmux servers that get badges.
    pub subscribers: Vec<String>,
    /// Whether the watcher took it, and so takes the next as soon as anything changes.
    pub watched: bool,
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

    pub fn saved_at(cache: &Cache) -> Option<Timestamp> {
        cache.modified(FILE)
    }

    /// One from the future is not: the clock was set back.
    pub fn is_younger_than(&self, age: SignedDuration) -> bool {
        (SignedDuration::ZERO..age).contains(&Timestamp::now().duration_since(self.taken))
    }
}
