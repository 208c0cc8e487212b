use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use super::output;
use crate::control::refresh;
use crate::terminal::tmux::{self, Tmux, plugin};

const LINE: &str = "run-shell 'tmuster init tmux'";

#[derive(Args)]
pub struct Arguments {
    #[arg(ignore_case = true)]
    host: Host,
}

#[derive(Clone, Copy, ValueEnum)]
enum Host {
    /// Load the plugin into the running server; in tmux.conf: run-shell 'tmuster init tmux'
    Tmux,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    match arguments.host {
        Host::Tmux => load_into_tmux(),
    }
}

fn load_into_tmux() -> Result<()> {
    let socket = tmux::own_socket();
    ensure!(Path::new(&socket).exists(), "no tmux server is running; end your tmux.conf with: {LINE}");
    let complaints = plugin::load(Tmux(&socket)).context("cannot load the tmux plugin")?;
    refresh::look();
    // tmux shows whatever `run-shell` prints to standard output over the user's pane, and hides standard error.
    for complaint in complaints {
        output::raw(&format!("tmuster: {complaint}"))?;
    }
    if std::io::stdout().is_terminal() {
        output::raw(&format!(
            "Loaded into the running tmux server. To keep it, end your tmux.conf with:\n  {LINE}\nIf you have a theme, `tmuster doctor` says how to place the badges."
        ))?;
    }
    Ok(())
}
