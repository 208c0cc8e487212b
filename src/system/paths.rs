//! Where tmuster keeps its files: the XDG folders, on every system.

use std::env;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nix::unistd::geteuid;

use super::files;

/// Only processes with the same value as ours, or like us with none, are looked at.
pub const SCOPE: &str = "TMUSTER_SCOPE";

pub fn scope() -> Option<String> {
    env::var(SCOPE).ok().filter(|scope| !scope.is_empty())
}

pub fn home() -> Option<PathBuf> {
    dirs::home_dir()
}

pub fn config() -> Result<PathBuf> {
    in_home("XDG_CONFIG_HOME", ".config")
}

pub fn data() -> Result<PathBuf> {
    in_home("XDG_DATA_HOME", ".local/share")
}

pub fn state() -> Result<PathBuf> {
    in_home("XDG_STATE_HOME", ".local/state")
}

/// Checked, because under `/tmp` another user could have made it first.
pub fn runtime() -> Result<PathBuf> {
    let user = geteuid();
    let folder = match variable("XDG_RUNTIME_DIR")
        .filter(|base| fs::metadata(base).is_ok_and(|base| base.uid() == user.as_raw()))
    {
        Some(base) => base.join("tmuster"),
        None => env::temp_dir().join(format!("tmuster-{user}")),
    };
    let metadata = fs::symlink_metadata(&folder)
        .or_else(|_| files::create_private_folder(&folder).and_then(|()| fs::symlink_metadata(&folder)))
        .with_context(|| format!("cannot create {}; set XDG_RUNTIME_DIR to a folder of your own", folder.display()))?;
    ensure!(
        metadata.is_dir() && metadata.uid() == user.as_raw() && metadata.mode() & 0o022 == 0,
        "{} is not a private folder of yours; remove it, or set XDG_RUNTIME_DIR to one",
        folder.display()
    );
    Ok(folder)
}

/// This program, by its place on PATH if it has one: an upgrade keeps that and may move the real file.
pub fn own_binary() -> Result<PathBuf> {
    let real = env::current_exe().and_then(fs::canonicalize).context("cannot find the tmuster binary")?;
    let on_path = which::which("tmuster").ok().filter(|path| fs::canonicalize(path).is_ok_and(|path| path == real));
    Ok(on_path.filter(|path| path.is_absolute()).unwrap_or(real))
}

/// A path as a user writes it: `~` is the home, and a final `/` means nothing.
pub fn expand(written: &str) -> PathBuf {
    let path = Path::new(written);
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(home()?.join(rest)));
    in_home.as_deref().unwrap_or(path).components().collect()
}

fn in_home(name: &str, default: &str) -> Result<PathBuf> {
    let base = variable(name).or_else(|| Some(home()?.join(default)));
    Ok(base.with_context(|| format!("there is no home folder; set HOME or {name}"))?.join("tmuster"))
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}
