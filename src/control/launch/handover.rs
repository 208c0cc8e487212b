//! Gets a command into a new pane through a FIFO. So no shell or tmux format sees its words, no length limit of
//! tmux's applies, and no variable's value is in an argument or on a disk.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::stat::Mode;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::plan::Plan;
use crate::system::paths;
use crate::system::patience::{poll, within};

const PATIENCE: Duration = Duration::from_secs(20);
/// These describe a terminal, and the pane has its own.
const OF_THE_TERMINAL: [&str; 9] =
    ["TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES", "GPG_TTY", "OLDPWD"];

fn is_of_the_terminal(name: &OsStr) -> bool {
    OF_THE_TERMINAL.iter().any(|other| name == *other)
}

#[derive(Serialize, Deserialize)]
struct Order {
    program: PathBuf,
    arguments: Vec<String>,
    folder: PathBuf,
    environment: Vec<(OsString, Option<OsString>)>,
}

pub struct Handover {
    pub fifo: PathBuf,
    _folder: TempDir,
}

/// The pane's process is waiting for its order.
pub struct Connected(File);

impl Handover {
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir_in(paths::runtime()?).context("cannot write to the runtime folder")?;
        let fifo = folder.path().join("order");
        nix::unistd::mkfifo(&fifo, Mode::S_IRUSR | Mode::S_IWUSR)
            .context("cannot make a FIFO in the runtime folder")?;
        Ok(Self { fifo, _folder: folder })
    }

    pub fn connect(&self) -> Result<Connected> {
        let open = || Ok(File::options().write(true).custom_flags(OFlag::O_NONBLOCK.bits()).open(&self.fifo).ok());
        let pipe = poll(PATIENCE, open)?.context("tmuster did not start in the new pane")?;
        fcntl(&pipe, FcntlArg::F_SETFL(OFlag::empty()))?;
        Ok(Connected(pipe))
    }
}

impl Connected {
    /// The agent gets the caller's environment, as if it had been started from there.
    pub fn send(mut self, plan: &Plan) -> Result<()> {
        let own = std::env::vars_os().filter(|(name, _)| !is_of_the_terminal(name));
        let planned = plan.environment.iter().map(|(name, value)| (name.into(), value.as_ref().map(OsString::from)));
        let environment = own.map(|(name, value)| (name, Some(value))).chain(planned).collect();
        let Plan { program, arguments, record, .. } = plan;
        let order = Order {
            program: program.clone(),
            arguments: arguments.clone(),
            folder: record.folder.clone(),
            environment,
        };
        // Not the bare error, which would pass for a closed standard output.
        self.0
            .write_all(&serde_json::to_vec(&order)?)
            .map_err(|error| anyhow::anyhow!("the new pane was closed: {error}"))
    }
}

/// In the pane: becomes the agent. Returns only on failure.
pub fn receive(fifo: &Path) -> Result<()> {
    let path = fifo.to_owned();
    let bytes = within(PATIENCE, move || std::fs::read(path)).context("no command came")??;
    let order: Order = serde_json::from_slice(&bytes).context("no command came")?;
    let mut command = Command::new(&order.program);
    // The rest is from whoever started the server, perhaps with a key that was meant for another agent.
    command.env_clear().envs(std::env::vars_os().filter(|(name, _)| is_of_the_terminal(name)));
    for (name, value) in &order.environment {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let error = command.args(&order.arguments).current_dir(&order.folder).env("PWD", &order.folder).exec();
    Err(error).with_context(|| format!("cannot run {} in {}", order.program.display(), order.folder.display()))
}
