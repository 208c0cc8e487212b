//! What a settings file had before `hooks install`, so that `hooks remove` takes out only what was added.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::versioned;

const FILE: &str = "hooks.json";
const VERSION: u32 = 1;

/// Names of containers only, since settings can hold secrets.
#[derive(Default, Serialize, Deserialize)]
pub struct Footprints {
    files: BTreeMap<PathBuf, Vec<String>>,
}

impl Footprints {
    pub fn load() -> Result<Self> {
        versioned::read(FILE, VERSION)
    }

    pub fn get(&self, settings: &Path) -> Option<Vec<String>> {
        self.files.get(settings).cloned()
    }

    pub fn record(settings: &Path, existing: &[String]) -> Result<()> {
        versioned::update(FILE, VERSION, |all: &mut Self| {
            drop(all.files.insert(settings.to_owned(), existing.to_vec()))
        })
    }
}
