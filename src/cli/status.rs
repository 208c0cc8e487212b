use std::path::Path;

use anyhow::Result;
use clap::Args;
use jiff::Timestamp;

use super::output;
use crate::control::refresh;
use crate::model::agent::Agent;
use crate::store::log;
use crate::system::git;
use crate::terminal::tmux;
use crate::view::segment::{self, Format};

#[derive(Args)]
pub struct Arguments {
    /// Where the line goes; tmux also keeps the @tmuster-* options fresh
    #[arg(long, default_value = "plain", ignore_case = true)]
    format: Format,
    /// Only the agents of this project
    #[arg(long)]
    here: bool,
}

/// Prints no error, whatever happens: `doctor` shows what was swallowed.
pub fn run(arguments: &Arguments) -> Result<()> {
    log::swallow_panics();
    let snapshot = refresh::snapshot((arguments.format == Format::Tmux).then(tmux::own_socket).as_deref());
    let mut agents: Vec<&Agent> = snapshot.agents.iter().collect();
    if arguments.here {
        let here = std::env::current_dir().unwrap_or_default();
        agents.retain(|agent| {
            agent.project_path.as_ref().is_some_and(|project| is_same_project(&here, Path::new(project)))
        });
    }
    let line = segment::render(&agents, arguments.format, Timestamp::now());
    if !line.is_empty() {
        let _closed = output::raw(&line);
    }
    Ok(())
}

/// A project is a git work tree; outside any, it is the agent's folder and all below it.
fn is_same_project(here: &Path, agent_folder: &Path) -> bool {
    match (git::root(here), git::root(agent_folder)) {
        (None, None) => here.starts_with(agent_folder),
        (ours, theirs) => ours == theirs,
    }
}
