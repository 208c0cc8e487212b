//! JSON files in the state folder. One of a newer release is never overwritten.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::system::{files, paths};

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// A missing or damaged file counts as empty, so this suits only what the user can afford to lose.
pub fn read<T: DeserializeOwned + Default>(name: &str, version: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }
    let path = paths::state()?.join(name);
    let Some(text) = files::optional(files::read(&path)).with_context(|| files::unreadable(&path))? else {
        return Ok(T::default());
    };
    let found = serde_json::from_str(&text).map_or(version, |head: Head| head.version);
    ensure!(found <= version, "{} was written by a newer tmuster; upgrade, or delete the file", path.display());
    Ok(serde_json::from_str(&text).unwrap_or_default())
}

/// Under a lock, so that no other caller's change is lost.
pub fn update<T: Serialize + DeserializeOwned + Default>(
    name: &str,
    version: u32,
    change: impl FnOnce(&mut T),
) -> Result<()> {
    let path = paths::state()?.join(name);
    let _lock = files::lock(&path.with_extension("lock"), Duration::from_millis(500))
        .with_context(|| files::unwritable(&path))?
        .with_context(|| format!("another tmuster holds {}; try again", path.display()))?;
    let mut content = read(name, version)?;
    change(&mut content);
    write(name, version, &content)
}

/// For a caller that holds a lock of its own, and has read the file under it.
pub fn write<T: Serialize>(name: &str, version: u32, content: &T) -> Result<()> {
    let path = paths::state()?.join(name);
    let text = serde_json::to_string_pretty(&Versioned { version, content })?;
    files::write(&path, &text).with_context(|| files::unwritable(&path))
}
