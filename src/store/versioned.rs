//! JSON files in the state folder. One of a newer release is never overwritten.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::system::files::{self, Lock};
use crate::system::paths;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// A missing or damaged file counts as empty, so this suits only what the user can afford to lose.
pub fn read<T: DeserializeOwned + Default>(name: &str, version: u32) -> Result<T> {
    Ok(text(name, version)?.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
}

/// A damaged file is an error, and stays as it is.
pub fn read_whole<T: DeserializeOwned>(name: &str, version: u32) -> Result<Option<T>> {
    let path = paths::state()?.join(name);
    let content = text(name, version)?.map(|text| serde_json::from_str(&text)).transpose();
    content.with_context(|| format!("{} is damaged; mend it, or move it away", path.display()))
}

fn text(name: &str, version: u32) -> Result<Option<String>> {
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }
    let path = paths::state()?.join(name);
    let text = files::optional(files::read(&path)).with_context(|| files::unreadable(&path))?;
    let found =
        text.as_ref().and_then(|text| serde_json::from_str(text).ok()).map_or(version, |head: Head| head.version);
    ensure!(found <= version, "{} was written by a newer tmuster; upgrade, or delete the file", path.display());
    Ok(text)
}

/// To be held from reading a file until writing it, so that no other caller's change is lost.
pub fn lock(name: &str) -> Result<Lock> {
    let path = paths::state()?.join(name);
    files::lock(&path.with_extension("lock"), Duration::from_secs(3))
        .with_context(|| files::unwritable(&path))?
        .with_context(|| format!("another tmuster holds {}; try again", path.display()))
}

pub fn update<T: Serialize + DeserializeOwned + Default>(
    name: &str,
    version: u32,
    change: impl FnOnce(&mut T),
) -> Result<()> {
    let _lock = lock(name)?;
    let mut content = read(name, version)?;
    change(&mut content);
    write(name, version, &content)
}

pub fn write<T: Serialize>(name: &str, version: u32, content: &T) -> Result<()> {
    let path = paths::state()?.join(name);
    files::write(&path, &serde_json::to_string(&Versioned { version, content })?)
        .with_context(|| files::unwritable(&path))
}

pub fn write_durably<T: Serialize>(name: &str, version: u32, content: &T) -> Result<()> {
    let path = paths::state()?.join(name);
    files::write_durably(&path, &serde_json::to_string_pretty(&Versioned { version, content })?)
        .with_context(|| files::unwritable(&path))
}
