//! The checks that come before a merge. None of them changes anything.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context as _, Result};

use crate::context::Context;
use crate::lifecycle::checkout::AgentCheckout;
use crate::lifecycle::{base, unsaved};
use crate::model::agent::{Agent, Lifecycle};
use crate::model::error::{invalid, refused};
use crate::model::listing::listed;
use crate::model::status::Status;
use crate::scan::Scan;
use crate::store::queues::Queue;
use crate::store::records::Record;
use crate::system::git;

/// Each file or folder that git keeps while a command is unfinished, with that command.
const UNFINISHED: [(&str, &str); 5] = [
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase or am"),
];

pub fn ensure_at_rest(agent: &Agent) -> Result<()> {
    let (state, hint) = match agent.status {
        Status::Running => (agent.describe_status(), "wait for it, or interrupt it"),
        Status::Waiting => (agent.describe_status(), "answer it first"),
        Status::Unknown => ("in an unknown state".to_owned(), "it may be working, so stop it first"),
        Status::Absent if agent.lifecycle == Some(Lifecycle::Starting) => ("starting".to_owned(), "stop it first"),
        Status::Absent | Status::Idle | Status::Done | Status::Error => return Ok(()),
    };
    Err(refused(format!("{} is {state}", agent.name), hint))
}

/// Another agent in the same checkout writes to the same branch.
pub fn ensure_nobody_works(scan: &Scan, agent: &Agent, root: &Path) -> Result<()> {
    ensure_at_rest(agent)?;
    let shares_it = |other: &&Agent| other.project_path.as_ref().and_then(|it| git::root(Path::new(it))) == Some(root);
    let mut others = scan.agents().into_iter().filter(|other| other.status.is_in_turn()).filter(shares_it);
    others.try_for_each(ensure_at_rest).with_context(|| format!("{} shares its checkout", agent.name))
}

/// Returns the agent's branch, and the commit that it is at.
pub fn ensure_agent_is_finished(
    context: &Context,
    agent: &Agent,
    checkout: &AgentCheckout,
    keep: bool,
) -> Result<(String, String)> {
    let (name, root) = (&agent.name, &checkout.root);
    if !keep && Queue::load(context, name)?.waiting().next().is_some() {
        let hint = format!("give --keep, or drop them with: tmuster tasks {name} --cancel all");
        return Err(refused(format!("{name} has queued tasks"), hint));
    }
    ensure_no_unfinished_command(root)?;
    let no_branch = || refused(format!("{name} is on no branch"), format!("make one in {}", root.display()));
    let branch = git::current_branch(root).ok_or_else(no_branch)?;
    let is_work = |path: &String| checkout.ready.is_none_or(|ready| unsaved::is_work(&root.join(path), ready));
    let changed: Vec<String> = unsaved::uncommitted(root, true)?.into_iter().filter(is_work).collect();
    if !changed.is_empty() {
        let hint = format!("commit them in {}, or ask the agent to:{}", root.display(), listed(changed));
        return Err(refused(format!("{name} has uncommitted changes"), hint));
    }
    if let Some(record) = Record::managed(context, name)?.filter(|_| !keep && checkout.worktree.is_some()) {
        let work = unsaved::work(&record.resources, context.now())?;
        if !work.is_empty() {
            let hint = format!("push or move it, or give --keep:{}", listed(work));
            return Err(refused(format!("removing the worktree of {name} would lose work"), hint));
        }
    }
    let tip = git::commit(root, "HEAD").ok_or_else(|| refused(format!("{branch} has no commit yet"), ""))?;
    Ok((branch, tip))
}

/// The local branch to merge into. For a base such as `origin/main`, that is `main`.
pub fn choose_target(agent: &Agent, checkout: &AgentCheckout, branch: &str, given: Option<&str>) -> Result<String> {
    let root = &checkout.root;
    let exists =
        |name: &str| git::run(root, &["show-ref", "--verify", "--quiet", &git::branch_reference(name)]).is_ok();
    let target = match given {
        Some(given) if exists(given) => given.to_owned(),
        Some(given) => return Err(invalid(format!("there is no local branch {given:?}"), "`git branch` lists them")),
        None => {
            let base = base::reference(root, checkout.worktree.as_ref(), Some(branch)).unwrap_or_default();
            let of_remote = || Some(base.strip_prefix("refs/remotes/")?.split_once('/')?.1);
            let local = base.strip_prefix("refs/heads/").or_else(of_remote).filter(|name| exists(name));
            let message = format!("{} works on {branch}, and has no local branch as its base", agent.name);
            local.ok_or_else(|| refused(message, "name the branch to merge into with --into"))?.to_owned()
        }
    };
    if target == branch {
        return Err(refused(format!("{} works on {branch} itself", agent.name), "name another branch with --into"));
    }
    Ok(target)
}

/// For a branch with no commit that the target lacks. If it was merged earlier, only the clean-up is left to do. If it
/// never had a commit, the agent is not finished.
pub fn ensure_branch_had_work(checkout: &AgentCheckout, name: &str, branch: &str, tip: &str) -> Result<()> {
    let worktree = checkout.worktree.as_ref().filter(|worktree| worktree.branch == branch);
    let has_moved = match worktree.and_then(|worktree| worktree.start_commit.as_ref()) {
        Some(start) => start != tip,
        None => git::commit(&checkout.root, &format!("{}@{{1}}", git::branch_reference(branch))).is_some(),
    };
    let hint = worktree.map(|_| format!("to remove it, use: tmuster destroy {name}")).unwrap_or_default();
    if has_moved {
        Ok(())
    } else {
        Err(refused(format!("{name} has made no commit, so there is nothing to merge"), hint))
    }
}

/// `folder` has the branch `target` checked out. Untracked files there are fine, unless `tip` would replace one.
pub fn ensure_target_is_clean(folder: &Path, target: &str, tip: &str) -> Result<()> {
    ensure_no_unfinished_command(folder)?;
    let changed = unsaved::uncommitted(folder, false)?;
    if !changed.is_empty() {
        let message = format!("{target} has uncommitted changes in {}", folder.display());
        return Err(refused(message, format!("commit or stash them:{}", listed(changed))));
    }
    let in_the_way = untracked_in_the_way(folder, tip)?;
    if !in_the_way.is_empty() {
        let message = format!("the merge would overwrite files in {} that git does not track", folder.display());
        return Err(refused(message, format!("move them, or take them off the branch:{}", listed(in_the_way))));
    }
    Ok(())
}

/// git protects an untracked file, but silently overwrites an ignored one such as `.env`.
fn untracked_in_the_way(folder: &Path, tip: &str) -> Result<Vec<String>> {
    let Some(fork) = git::line(folder, &["merge-base", "HEAD", tip]) else { return Ok(Vec::new()) };
    let written = git::run(folder, &["diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", &fork, tip])?;
    let tracked = git::run(folder, &["ls-files", "-z"])?;
    let tracked: BTreeSet<&str> = git::fields(&tracked).collect();
    // What stands at a new path, or a file that stands where one of its folders must go.
    let obstacle = |path| {
        let mut places =
            Path::new(path).ancestors().filter_map(|it| Some((it.to_str()?, folder.join(it).symlink_metadata().ok()?)));
        places.next().filter(|(place, kind)| *place == path || !kind.is_dir()).map(|(place, _)| place)
    };
    let obstacles: BTreeSet<&str> =
        git::fields(&written).filter_map(obstacle).filter(|it| !tracked.contains(it)).collect();
    if obstacles.is_empty() {
        return Ok(Vec::new());
    }
    let list = ["--literal-pathspecs", "ls-files", "-z", "--others", "--directory", "--no-empty-directory", "--"];
    let untracked = git::run(folder, &list.into_iter().chain(obstacles).collect::<Vec<&str>>())?;
    Ok(git::fields(&untracked).map(str::to_owned).collect())
}

fn ensure_no_unfinished_command(folder: &Path) -> Result<()> {
    let git_folder = git::run(folder, &["rev-parse", "--absolute-git-dir"])?;
    let git_folder = Path::new(git_folder.trim_end_matches('\n'));
    match UNFINISHED.iter().find(|(file, _)| git_folder.join(file).exists()) {
        Some((_, command)) => {
            Err(refused(format!("a git {command} is unfinished in {}", folder.display()), "finish or abort it first"))
        }
        None => Ok(()),
    }
}
