//! A folder of the state that has one file for each agent's name. These must never be lost or taken for empty.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::versioned;
use crate::system::files::{self, Lock};
use crate::system::paths;

pub struct Folder {
    pub name: &'static str,
    pub version: u32,
}

impl Folder {
    pub fn path(&self) -> Result<PathBuf> {
        Ok(paths::state()?.join(self.name))
    }

    /// Names are the same in any letter case, and may hold what a file's name may not.
    fn file(&self, name: &str) -> String {
        let is_plain = |character: char| character.is_alphanumeric() || "-_".contains(character);
        let safe = |character: char| {
            if is_plain(character) { character.to_string() } else { format!("%{:x}.", u32::from(character)) }
        };
        let mut stem: String = name.to_lowercase().chars().map(safe).collect();
        stem.truncate(stem.floor_char_boundary(240));
        format!("{}/{stem}.json", self.name)
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        versioned::read_whole(&self.file(name), self.version)
    }

    /// One that cannot be read costs only itself.
    pub fn all<T: DeserializeOwned>(&self) -> Vec<Result<T>> {
        let paths = self.path().into_iter().flat_map(|folder| files::entries(&folder));
        let mut files: Vec<String> =
            paths.filter_map(|path| Some(format!("{}/{}", self.name, path.file_name()?.to_str()?))).collect();
        files.retain(|file| file.ends_with(".json"));
        files.sort();
        files.iter().filter_map(|file| versioned::read_whole(file, self.version).transpose()).collect()
    }

    /// Held briefly, around each change.
    pub fn lock(&self) -> Result<Lock> {
        versioned::lock(self.name)
    }

    pub fn save<T: Serialize>(&self, name: &str, content: &T) -> Result<()> {
        versioned::write_durably(&self.file(name), self.version, content)
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        let _lock = self.lock()?;
        let path = paths::state()?.join(self.file(name));
        files::optional(std::fs::remove_file(&path)).map(drop).with_context(|| files::unwritable(&path))
    }

    /// Held for as long as one process does this job for that name.
    pub fn claim(&self, job: &str, name: &str, patience: Duration) -> Result<Option<Lock>> {
        let path = self.claim_path(job, name)?;
        files::lock(&path, patience).with_context(|| files::unwritable(&path))
    }

    pub fn is_claimed(&self, job: &str, name: &str) -> bool {
        self.claim_path(job, name).is_ok_and(|path| files::is_locked(&path))
    }

    fn claim_path(&self, job: &str, name: &str) -> Result<PathBuf> {
        Ok(paths::state()?.join("locks").join(self.file(name)).with_extension(job))
    }
}
