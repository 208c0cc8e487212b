//! Stores what one scan leaves for the next: read offsets, and evidence that was costly to get.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::cache::Cache;

const FILE: &str = "memory.json";

/// Each scan must insert or keep an entry, or it is dropped. So old entries do not pile up.
#[derive(Default)]
pub struct ScanCache {
    entries: BTreeMap<String, Entry>,
    has_changed: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Entry {
    value: Box<RawValue>,
    #[serde(skip)]
    is_kept: bool,
}

impl ScanCache {
    pub fn load(cache: &Cache) -> Self {
        Self { entries: cache.load(FILE).unwrap_or_default(), has_changed: false }
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.entries.get(key)?.value.get()).ok()
    }

    pub fn insert<T: Serialize>(&mut self, key: String, value: &T) {
        let Ok(value) = to_raw_value(value) else { return };
        self.has_changed |= self.entries.get(&key).is_none_or(|old| old.value.get() != value.get());
        self.entries.insert(key, Entry { value, is_kept: true });
    }

    /// Keeps an entry as it is. That costs less than inserting the same value.
    pub fn keep(&mut self, key: &str) {
        if let Some(entry) = self.entries.get_mut(key) {
            entry.is_kept = true;
        }
    }

    pub fn save(mut self, cache: &Cache) -> Result<()> {
        let count = self.entries.len();
        self.entries.retain(|_, entry| entry.is_kept);
        if self.has_changed || self.entries.len() < count { cache.save(FILE, &self.entries) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::TestContext;

    #[test]
    fn only_the_entries_that_a_scan_inserts_or_keeps_reach_the_next() {
        let context = TestContext::new();
        let cache = Cache::open(&context).unwrap();
        let scan = |change: &dyn Fn(&mut ScanCache)| {
            let mut entries = ScanCache::load(&cache);
            change(&mut entries);
            entries.save(&cache).unwrap();
            ["a", "b"].map(|key| ScanCache::load(&cache).get::<u8>(key))
        };
        assert_eq!(scan(&|it| ["a", "b"].iter().for_each(|key| it.insert((*key).into(), &1))), [Some(1), Some(1)]);
        assert_eq!(scan(&|it| (it.keep("a"), it.insert("b".into(), &2)).0), [Some(1), Some(2)]);
        assert_eq!(scan(&|it| it.keep("b")), [None, Some(2)]);
    }
}
