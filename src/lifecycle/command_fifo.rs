//! Passes an agent's command into a new pane through a FIFO.
//!
//! The pane runs `tmuster become FIFO`, which reads the command and replaces itself with it. So no shell or tmux format
//! sees the arguments, tmux's length limit does not apply, and no variable's value is on a command line or a disk.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result};
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::stat::Mode;
use tempfile::TempDir;

use super::launch_plan::{self, LaunchPlan};
use crate::agents;
use crate::agents::launch::Launch;
use crate::context::Context;
use crate::model::error::ErrorKind;
use crate::system::deadline::run_with_timeout;
use crate::system::paths;

/// Passes the `Launch` to the host of an ACP agent.
pub const ACP_LAUNCH_VARIABLE: &str = "TMUSTER_ACP_LAUNCH";
const TIMEOUT: Duration = Duration::from_secs(20);
/// These describe a terminal. The agent gets the pane's values, not the caller's.
const TERMINAL_VARIABLES: [&str; 9] =
    ["TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES", "GPG_TTY", "OLDPWD"];

fn is_terminal_variable(name: &OsStr) -> bool {
    TERMINAL_VARIABLES.iter().any(|other| name == *other)
}

pub struct Fifo {
    pub path: PathBuf,
    _folder: TempDir,
}

/// The pane's process is waiting for its command.
pub struct Connection(File);

impl Fifo {
    pub fn new(context: &Context) -> Result<Self> {
        let folder = tempfile::tempdir_in(context.paths.runtime()?).context("cannot write to the runtime folder")?;
        let path = folder.path().join("command");
        nix::unistd::mkfifo(&path, Mode::S_IRUSR | Mode::S_IWUSR)
            .map_err(std::io::Error::from)
            .context("cannot make a FIFO in the runtime folder")?;
        Ok(Self { path, _folder: folder })
    }

    /// Waits until the pane's process opens the FIFO.
    pub fn connect(&self, context: &Context) -> Result<Connection> {
        let open = || Ok(File::options().write(true).custom_flags(OFlag::O_NONBLOCK.bits()).open(&self.path).ok());
        let pipe = context.poll(TIMEOUT, open)?;
        let pipe = pipe.ok_or_else(|| ErrorKind::Unreachable.error("tmuster did not start in the new pane", ""))?;
        fcntl(&pipe, FcntlArg::F_SETFL(OFlag::empty()))?;
        Ok(Connection(pipe))
    }
}

impl Connection {
    /// The agent gets the caller's environment, as if it had been started from the caller's shell.
    pub fn send(mut self, context: &Context, plan: &LaunchPlan) -> Result<()> {
        let variables = context.environment.variables.clone().into_iter();
        let launch = plan.to_launch(variables.filter(|(name, _)| !is_terminal_variable(name)));
        self.0.write_all(&serde_json::to_vec(&launch)?).context("the new pane was closed")
    }
}

/// Runs in the pane, and returns the agent's command.
pub fn receive(context: &Context, fifo: &Path) -> Result<Command> {
    let path = fifo.to_owned();
    let bytes = run_with_timeout(TIMEOUT, move || std::fs::read(path))
        .context("the new pane did not receive the agent's command")??;
    let mut launch: Launch =
        serde_json::from_slice(&bytes).context("the new pane did not receive the agent's command")?;
    // The pane's other variables come from whoever started the server, and may hold a key meant for another agent.
    let variables = context.environment.variables.clone().into_iter();
    let from_pane = variables.filter(|(name, _)| launch.keeps_pane_environment || is_terminal_variable(name));
    launch.inherited = from_pane.chain(launch.inherited.clone()).collect();
    if launch.acp.is_some() { host_command(launch) } else { agents::prepare_launch(&mut launch) }
}

/// The host gets the caller's environment, so that it finds the same files of tmuster's as the caller does.
fn host_command(mut launch: Launch) -> Result<Command> {
    let mut command = Command::new(paths::server_binary()?);
    command.arg("acp-host").current_dir(&launch.folder).env_clear().envs(std::mem::take(&mut launch.inherited));
    launch_plan::variables_to_remove().iter().for_each(|name| _ = command.env_remove(name));
    command.env(ACP_LAUNCH_VARIABLE, serde_json::to_string(&launch)?);
    Ok(command)
}
