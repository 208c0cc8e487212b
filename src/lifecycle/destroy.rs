//! Removes a managed agent: with all that tmuster created for it, or only its record.

use anyhow::{Context as _, Result};

use super::{base, checks, stop, unsaved, worktree};
use crate::agents;
use crate::context::Context;
use crate::events;
use crate::model::error::refused;
use crate::model::event;
use crate::model::listing::listed;
use crate::scan::Scan;
use crate::state::refresh;
use crate::store::marks::Marks;
use crate::store::queues::{self, Queue};
use crate::store::records::Record;
use crate::store::removed_worktrees::RemovedWorktrees;
use crate::store::resources::{Workspace, Worktree};
use crate::store::roster::Roster;
use crate::store::{canvases, launch_logs};
use crate::system::{file_tree, git};
use crate::terminal::tmux::{Tmux, panes};

/// Stops the agent and removes it. Without `force`, it refuses if that would lose work.
pub fn destroy(context: &Context, scan: &Scan, record: &Record, force: bool) -> Result<()> {
    let check = || if force { Ok(()) } else { ensure_no_work_is_lost(context, record) };
    check()?;
    match checks::live_agent(context, scan, record) {
        Some(observed) => stop::stop(context, scan, observed).map(drop)?,
        None => {
            // On a full disk the record cannot be changed, but it can still be deleted.
            let outcome = stop::finish(context, &record.name);
            if record.is_alive(context) {
                outcome?;
            }
        }
    }
    // The agent may have written more before it stopped.
    check()?;
    if let Some(Workspace { path, worktree: Some(worktree), .. }) = &record.resources.workspace {
        // Agents record their folder with its links resolved.
        let [path, repository] = [path, &worktree.repository].map(|it| it.canonicalize().unwrap_or(it.clone()));
        context.or_warn(RemovedWorktrees::add(context, path, repository));
    }
    remove_resources(record)?;
    forget(context, scan, record)
}

/// For the workspace of `run`, or an ephemeral one. A new branch stays only if it has gained a commit.
pub fn destroy_temporary(context: &Context, scan: &Scan, record: &Record) -> Result<()> {
    destroy(context, scan, record, false)?;
    record.resources.worktree().into_iter().for_each(worktree::delete_unused_branch);
    describe_kept_branches(record).iter().for_each(|note| context.warn(note));
    Ok(())
}

/// A note for the worktree's own branch. While the worktree exists, also one for any other branch that it has checked out.
pub fn describe_kept_branches(record: &Record) -> Vec<String> {
    let Some(Workspace { path, worktree: Some(worktree), .. }) = &record.resources.workspace else { return Vec::new() };
    let switched_to = path.join(".git").exists().then(|| git::current_branch(path)).flatten();
    let branches = std::iter::once(worktree.branch.clone()).chain(switched_to.filter(|it| *it != worktree.branch));
    branches.filter_map(|branch| describe_kept_branch(worktree, &branch)).collect()
}

/// Names a worktree's branch, with the commits that its base lacks. `None` if the branch is gone.
fn describe_kept_branch(worktree: &Worktree, branch: &str) -> Option<String> {
    let (repository, tip) = (&worktree.repository, git::branch_reference(branch));
    git::commit(repository, &tip)?;
    let base = base::reference(repository, Some(worktree), Some(branch)).or_else(|| worktree.start_commit.clone());
    let log =
        |base: &str| git::run(repository, &["log", "--no-show-signature", "--format=%h %s", &tip, "--not", base, "--"]);
    let unmerged = base.as_deref().and_then(|base| Some((git::short_name(base), log(base).ok()?)));
    let detail = unmerged.map(|(base, commits)| match commits.lines().count() {
        0 => format!(", which has no commit that {base} lacks"),
        1 => format!(", with 1 commit that {base} lacks:{}", listed(commits.lines())),
        count => format!(", with {count} commits that {base} lacks:{}", listed(commits.lines())),
    });
    Some(format!("kept the branch {branch}{}", detail.unwrap_or_default()))
}

/// Stops managing the agent, which runs on as if it had been started by hand. Returns notes on what is left.
pub fn release(context: &Context, scan: &Scan, record: &Record) -> Result<Vec<String>> {
    let live = checks::live_agent(context, scan, record).map(|observed| observed.process);
    let instance = record.instance.as_ref().filter(|instance| instance.is_alive(context));
    Marks::update(context, |marks| {
        for process in live.into_iter().chain(instance.map(|instance| instance.process)) {
            marks.entry(process).lifecycle = None;
        }
    })?;
    if let Some(instance) = instance {
        panes::remain_on_exit(Tmux(&instance.socket), &instance.pane, None)?;
    }
    let open_tasks = Queue::load(context, &record.name)?.open().len();
    forget(context, scan, record)?;
    let kept = record.resources.workspace.iter().map(|workspace| &workspace.path).chain(&record.resources.settings);
    let dropped = (open_tasks > 0).then(|| format!("dropped its open tasks: {open_tasks}"));
    Ok(kept.map(|path| format!("{} is yours now", path.display())).chain(dropped).collect())
}

/// For an agent that has done no work. Its record and its new branch are removed too.
pub fn undo_creation(context: &Context, record: &Record) -> Result<()> {
    remove_resources(record)?;
    record.resources.worktree().into_iter().for_each(worktree::delete_unused_branch);
    launch_logs::FOLDER.delete(context, record.key())?;
    Record::delete(context, &record.name)
}

fn ensure_no_work_is_lost(context: &Context, record: &Record) -> Result<()> {
    let work = unsaved::work(&record.resources, context.now());
    let work = work.context("cannot tell whether work would be lost; --force goes ahead")?;
    if work.is_empty() {
        return Ok(());
    }
    let lines = listed(&work);
    let hint = format!("commit or move it, or give --force to lose it or --keep to leave all files:{lines}");
    Err(refused(format!("{} has work that is saved nowhere else", record.name), hint))
}

/// A worktree's branch stays, with its commits.
fn remove_resources(Record { kind, resources, .. }: &Record) -> Result<()> {
    if let Some(settings) = &resources.settings {
        agents::save_user_data(kind, settings)?;
    }
    if let Some(Workspace { path, worktree, .. }) = &resources.workspace {
        worktree.iter().for_each(|worktree| worktree::remove(&worktree.repository, path));
        file_tree::remove(path)?;
    }
    // A folder in the place of a copied file is not ours.
    let files = resources.files.iter().filter(|path| !path.is_dir());
    files.chain(&resources.clones).chain(&resources.settings).try_for_each(|path| file_tree::remove(path))?;
    for folder in resources.folders.iter().rev() {
        let _holds_something_else = std::fs::remove_dir(folder);
    }
    Ok(())
}

fn forget(context: &Context, scan: &Scan, record: &Record) -> Result<()> {
    queues::FOLDER.delete(context, &record.name)?;
    canvases::FOLDER.delete(context, record.key())?;
    launch_logs::FOLDER.delete(context, record.key())?;
    Record::delete(context, &record.name)?;
    Roster::remove_dead(context, &record.name)?;
    refresh::now(context);
    events::emit_about(context, event::DESTROYED, &record.to_agent(context, scan.registry.label(&record.kind)), None);
    Ok(())
}
