//! Where tmuster keeps its files: the XDG folders, on every system.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use nix::unistd::geteuid;

use super::environment::Environment;
use super::files;

const SERVER_PROGRAM: &str = "tmuster-serve";

#[derive(Clone)]
pub struct Paths {
    cache: Option<PathBuf>,
    config: Option<PathBuf>,
    data: Option<PathBuf>,
    state: Option<PathBuf>,
    /// `$XDG_RUNTIME_DIR`.
    runtime_base: Option<PathBuf>,
}

impl Paths {
    pub fn new(environment: &Environment) -> Self {
        let variable = |name: &str| environment.path(name).filter(|path| path.is_absolute()).map(Path::to_owned);
        let folder =
            |name: &str, default: &str| Some(variable(name).or_else(|| Some(home()?.join(default)))?.join("tmuster"));
        Self {
            cache: folder("XDG_CACHE_HOME", ".cache"),
            config: folder("XDG_CONFIG_HOME", ".config"),
            data: folder("XDG_DATA_HOME", ".local/share"),
            state: folder("XDG_STATE_HOME", ".local/state"),
            runtime_base: variable("XDG_RUNTIME_DIR"),
        }
    }

    pub fn cache(&self) -> Result<PathBuf> {
        required(&self.cache, "XDG_CACHE_HOME")
    }

    pub fn config(&self) -> Result<PathBuf> {
        required(&self.config, "XDG_CONFIG_HOME")
    }

    pub fn data(&self) -> Result<PathBuf> {
        required(&self.data, "XDG_DATA_HOME")
    }

    /// The folder of the history files that tmuster chooses for agents without session ids.
    pub fn histories(&self) -> Result<PathBuf> {
        Ok(self.data()?.join("histories"))
    }

    pub fn state(&self) -> Result<PathBuf> {
        required(&self.state, "XDG_STATE_HOME")
    }

    /// The runtime folder, created if needed. A shell and a tmux server can have different variables, so a link in the
    /// state folder names the one runtime folder that all of them use.
    pub fn runtime(&self) -> Result<PathBuf> {
        let link = self.state.as_ref().map(|state| state.join("runtime"));
        if let Some(linked) = link.as_ref().and_then(|link| fs::read_link(link).ok()).filter(|it| is_private(it)) {
            return Ok(linked);
        }
        let user = geteuid();
        let is_users = |base: &&PathBuf| fs::metadata(base).is_ok_and(|base| base.uid() == user.as_raw());
        let folder = match self.runtime_base.as_ref().filter(is_users) {
            Some(base) => base.join("tmuster"),
            None => std::env::temp_dir().join(format!("tmuster-{user}")),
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
            // If the link cannot be made, each caller uses the folder that its own variables name.
            let _ = (link.parent().map(files::create_private_folder), fs::remove_file(&link), symlink(&folder, &link));
        }
        Ok(folder)
    }
}

fn required(folder: &Option<PathBuf>, variable: &str) -> Result<PathBuf> {
    folder.clone().with_context(|| format!("there is no home folder; set HOME or {variable}"))
}

/// Whether this user owns the folder and nobody else can write to it. Under `/tmp`, another user could have created it
/// first.
fn is_private(folder: &Path) -> bool {
    folder.symlink_metadata().is_ok_and(|it| it.is_dir() && it.uid() == geteuid().as_raw() && it.mode() & 0o022 == 0)
}

/// The home of the user who runs this process.
pub fn home() -> Option<PathBuf> {
    dirs::home_dir()
}

/// The program that speaks HTTP, MCP and ACP. It is installed beside tmuster.
pub fn server_binary() -> Result<PathBuf> {
    let path = own_binary()?.canonicalize()?.with_file_name(SERVER_PROGRAM);
    ensure!(path.exists(), "{} is missing; install tmuster again, which includes it", path.display());
    Ok(path)
}

/// The path of tmuster. Its place on `PATH` is preferred, because an upgrade keeps that and may move the real
/// file.
pub fn own_binary() -> Result<PathBuf> {
    let real = std::env::current_exe().and_then(fs::canonicalize).context("cannot find the tmuster binary")?;
    let real = if real.ends_with(SERVER_PROGRAM) { real.with_file_name("tmuster") } else { real };
    let on_path = which::which("tmuster").ok().filter(|path| fs::canonicalize(path).is_ok_and(|path| path == real));
    Ok(on_path.filter(|path| path.is_absolute()).unwrap_or(real))
}

/// Reads a path as a user writes it: `~` is the home folder, and a final `/` is dropped.
pub fn expand(written: &str) -> PathBuf {
    let path = Path::new(written);
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(home()?.join(rest)));
    in_home.as_deref().unwrap_or(path).components().collect()
}
