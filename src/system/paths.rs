//! Where tmuster keeps its files: the XDG folders, on every system.

use std::env;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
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

/// A shell and a tmux server can differ in their variables, so a link in the state folder names the one in use.
pub fn runtime() -> Result<PathBuf> {
    let link = state().map(|state| state.join("runtime")).ok();
    if let Some(agreed) = link.as_ref().and_then(|link| fs::read_link(link).ok()).filter(|folder| is_private(folder)) {
        return Ok(agreed);
    }
    let user = geteuid();
    let folder = match variable("XDG_RUNTIME_DIR")
        .filter(|base| fs::metadata(base).is_ok_and(|base| base.uid() == user.as_raw()))
    {
        Some(base) => base.join("tmuster"),
        None => env::temp_dir().join(format!("tmuster-{user}")),
    };
    if folder.symlink_metadata().is_err() {
        files::create_private_folder(&folder).with_context(|| {
            format!("cannot create {}; set XDG_RUNTIME_DIR to a folder of your own", folder.display())
        })?;
    }
    ensure!(
        is_private(&folder),
        "{} is not a private folder of yours; remove it, or set XDG_RUNTIME_DIR to one",
        folder.display()
    );
    if let Some(link) = link {
        let _each_goes_by_its_own =
            (link.parent().map(files::create_private_folder), fs::remove_file(&link), symlink(&folder, &link));
    }
    Ok(folder)
}

/// Under `/tmp` another user could have made it first.
fn is_private(folder: &Path) -> bool {
    folder.symlink_metadata().is_ok_and(|it| it.is_dir() && it.uid() == geteuid().as_raw() && it.mode() & 0o022 == 0)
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
