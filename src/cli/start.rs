use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use jiff::SignedDuration;

use super::{output, send};
use crate::agents::Kind;
use crate::control::launch::plan::{self, Plan};
use crate::control::launch::worktree::Worktree;
use crate::control::launch::{START_UP, pane, start};
use crate::control::refresh;
use crate::model::duration;
use crate::observe::Look;
use crate::store::records::Record;
use crate::terminal::tmux;

#[derive(Args)]
pub struct Arguments {
    /// A name for the agent and its window
    name: String,
    #[command(flatten)]
    setup: Setup,
    /// Work in a new git worktree of this branch, which is made if need be
    #[arg(long, value_name = "BRANCH")]
    worktree: Option<String>,
    /// A first prompt, or - to read it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Stop waiting for it after this long, with exit code 124 [default: 2m]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    timeout: Option<SignedDuration>,
    /// Print the command, the folder and the variables' names, and start nothing
    #[arg(long)]
    dry_run: bool,
    /// More arguments for the agent
    #[arg(last = true, value_name = "ARGS")]
    extra: Vec<String>,
}

#[derive(Args, Default, PartialEq)]
pub struct Setup {
    /// claude, codex, gemini, opencode, aider, pi or one of your own [default: default_kind, else claude]
    #[arg(long)]
    kind: Option<String>,
    /// The folder to work in [default: this one]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// The model, as the agent names it
    #[arg(long)]
    model: Option<String>,
    /// default, acceptEdits, plan, bypassPermissions, or one of the agent's own
    #[arg(long, value_name = "MODE")]
    permission_mode: Option<String>,
}

impl Setup {
    pub fn record<'a>(&self, name: &str, look: &'a Look) -> Result<(&'a Kind, Record)> {
        look.faults.iter().for_each(|fault| output::warn(fault));
        let kind = match &self.kind {
            Some(kind) => look.catalogue.require(kind)?,
            None => look.catalogue.require(&look.config.default_kind).or_else(|error| {
                output::warn(&format!("default_kind: {error}; using claude"));
                look.catalogue.require("claude")
            })?,
        };
        let folder = start::existing_folder(self.dir.as_deref().unwrap_or(Path::new(".")))?;
        let arguments = plan::settings(kind, self.model.as_deref(), self.permission_mode.as_deref())?;
        Ok((kind, start::record(name, kind, folder, arguments)))
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let name = &arguments.name;
    start::check_name(name)?;
    let prompt = arguments.prompt.as_deref().map(send::prompt).transpose()?;
    let _claim = (!arguments.dry_run).then(|| Record::claim(name)).transpose()?;
    let (look, stored) = (refresh::look(), Record::load(name)?);
    start::ensure_name_is_free(name, stored.as_ref(), &look)?;
    let (kind, mut record) = arguments.setup.record(name, &look)?;
    let worktree =
        arguments.worktree.as_ref().map(|branch| Worktree::plan(&record.folder, branch, name)).transpose()?;
    record.folder = worktree.as_ref().map_or(record.folder, |worktree| worktree.path.clone());
    let plan = Plan::fresh(kind, record, &arguments.extra, prompt)?;
    if arguments.dry_run {
        return output::raw(&plan.describe());
    }
    worktree.as_ref().map(Worktree::make).transpose()?;
    let limit = arguments.timeout.map_or(START_UP, SignedDuration::unsigned_abs);
    let launched = pane::launch_nearby(plan, &look, &tmux::own_socket());
    let outcome = launched.and_then(|launched| launched.await_up(limit).map(|_| launched.pane.address));
    if outcome.is_err() && !Record::load(name)?.and_then(|record| record.run).is_some_and(|run| run.is_alive()) {
        worktree.as_ref().map(Worktree::undo).transpose()?;
        stored.map_or_else(|| Record::delete(name), |record| record.save())?;
    }
    output::raw(&format!("started {name} in {}", outcome?))
}
