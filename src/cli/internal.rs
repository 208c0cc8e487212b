//! The verbs that only tmuster and its scripts call. They are parsed separately, so that no help, suggestion or
//! completion offers them.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::{Parser, Subcommand};

use super::output;
use crate::model::text;
use crate::ops::completion_names::NameKind;
use crate::ops::{self, Context};

#[derive(Parser)]
pub enum InternalVerb {
    /// Run the rules and show the alerts that standard input lists
    React,
    /// Send the tasks of an agent's queue
    Deliver { name: String },
    /// Follow the hosts for a while, if no watcher does
    FollowHosts,
    /// Restart a service
    #[command(name = "revive")]
    RestartService { name: String },
    /// Replace this process with the command that comes through a FIFO
    #[command(name = "become")]
    ExecAgent { fifo: PathBuf },
    /// Print names, for completion
    Names {
        #[arg(default_value = "agents")]
        of: NameKind,
    },
}

/// `None` if the command line has another verb.
pub fn parse() -> Option<InternalVerb> {
    InternalVerb::has_subcommand(std::env::args_os().nth(1)?.to_str()?).then(InternalVerb::parse)
}

impl InternalVerb {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::React => in_background(context, || {
                ops::internal::react(context, serde_json::from_reader(std::io::stdin().lock())?);
                Ok(())
            }),
            Self::Deliver { name } => in_background(context, || Ok(ops::internal::deliver(context, &name)?)),
            Self::FollowHosts => in_background(context, || Ok(ops::internal::follow_hosts(context)?)),
            Self::RestartService { name } => {
                in_background(context, || Ok(ops::internal::restart_service(context, &name)?))
            }
            Self::ExecAgent { fifo } => {
                let mut command = ops::internal::receive_command(context, &fifo)?;
                let folder = command.get_current_dir().unwrap_or(Path::new(".")).display().to_string();
                Err(command.exec())
                    .with_context(|| format!("cannot run {} in {folder}", command.get_program().display()))
            }
            Self::Names { of } => {
                ops::completion_names::names(context, of)?.iter().try_for_each(|name| output::raw(&text::line(name)))
            }
        }
    }
}

/// Nobody reads a background process's output, so its failure goes to the log.
fn in_background(context: &Context, work: impl FnOnce() -> Result<()>) -> Result<()> {
    output::log_panics(context);
    work().inspect_err(|error| ops::internal::log_error(context, &format!("{error:#}")))
}
