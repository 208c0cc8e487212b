//! JSON files in the state folder. One of a newer release is never overwritten.

use std::io::ErrorKind;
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
    let text = match files::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(T::default()),
        other => other.with_context(|| format!("cannot read {}; check its owner and mode", path.display()))?,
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
    let failure = || format!("cannot write {}; check that folder's owner, mode and free space", path.display());
    let _lock = files::lock(&path.with_extension("lock"), Duration::from_millis(500))
        .with_context(failure)?
        .with_context(|| format!("another tmuster holds {}; try again", path.display()))?;
    let mut content = read(name, version)?;
    change(&mut content);
    files::write(&path, &serde_json::to_string_pretty(&Versioned { version, content })?).with_context(failure)
}
