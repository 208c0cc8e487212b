//! Runs `tmuster demo`: a temporary tmux server with scripted fake agents, in a home folder of its own.

use std::ffi::OsStr;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use nix::sys::signal::{SigSet, Signal};

use crate::context::Context;
use crate::system::environment::SCOPE_VARIABLE;
use crate::system::process::{Native, Processes};
use crate::system::{command, files, paths};

const CONFIG: &str = concat!(include_str!("../tmux/example.conf"), include_str!("../tmux/demo.conf"));
const FAKE_AGENT_SCRIPT: &str = include_str!("../tmux/stand-in.sh");
const TIMEOUT: Duration = Duration::from_secs(3);
const NO_TMUX: &str = "the demo needs tmux 3.3 or newer; install it";

/// With `listen`, the dashboard is shown instead of a tmux client.
pub fn run(context: &Context, listen: Option<&str>) -> Result<()> {
    // Use `/tmp`, because TMPDIR can be too long for a socket's path.
    let folder = tempfile::Builder::new()
        .prefix("tmuster-demo.")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in("/tmp")
        .context("cannot create a folder in /tmp")?;
    let home = folder.path();
    files::write(&home.join("tmux.conf"), CONFIG)?;
    files::write(&home.join("stand-in.sh"), FAKE_AGENT_SCRIPT)?;
    files::create_private_folder(&home.join("bin"))?;
    std::os::unix::fs::symlink(paths::own_binary()?, home.join("bin/tmuster"))?;

    // These signals are blocked and waited for, so that the clean-up still runs if the terminal is closed.
    let signals = SigSet::from_iter([Signal::SIGCHLD, Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM]);
    let mut client = match listen {
        None => in_demo(context, home, "tmux")
            .args(["-u", "-f", "tmux.conf", "attach-session"])
            .stdin(command::writable_terminal()?)
            .spawn()
            .context(NO_TMUX)?,
        Some(address) => {
            let server = paths::server_binary()?;
            let started =
                command::run(in_demo(context, home, "tmux").args(["-u", "-f", "tmux.conf", "start-server"]), TIMEOUT);
            started.context(NO_TMUX)?;
            in_demo(context, home, server).args(["serve", "--listen", address]).spawn()?
        }
    };
    signals.thread_block()?;
    while client.try_wait()?.is_none() && signals.wait()? == Signal::SIGCHLD {}

    let _already_gone = command::run(in_demo(context, home, "tmux").arg("kill-server"), TIMEOUT);
    if listen.is_some() {
        client.kill()?;
    }
    client.wait()?;
    wait_for_remaining_processes(home);
    folder.close().context("cannot remove the demo's folder")
}

/// A command that sees only the demo's files, tmux server and agents.
fn in_demo(context: &Context, home: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    let path = format!("{}/bin:{}", home.display(), context.environment.get("PATH").unwrap_or_default());
    let terminal = context.environment.variables.iter().filter(|(name, _)| {
        ["TERM", "TERMINFO", "TERMINFO_DIRS", "COLORTERM", "LANG", "LC_ALL"].iter().any(|kept| *name == kept)
    });
    command.current_dir(home).env_clear().envs(terminal).envs([("PATH", path.as_str()), ("SHELL", "/bin/sh")]);
    command.envs(["HOME", "XDG_RUNTIME_DIR", "TMUX_TMPDIR", "TMPDIR", SCOPE_VARIABLE].map(|name| (name, home)));
    command
}

/// Waits for the demo's processes to exit. A scan that is still running would recreate the folders after they are
/// removed.
fn wait_for_remaining_processes(home: &Path) {
    let is_ours = |pid: u32| Native.environment(pid, &[SCOPE_VARIABLE]).values().any(|scope| Path::new(scope) == home);
    let deadline = Instant::now() + TIMEOUT;
    while Instant::now() < deadline && Native.names().into_iter().any(|(pid, _)| is_ours(pid)) {
        std::thread::sleep(Duration::from_millis(20));
    }
}
