//! Git worktrees for agents.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::model::refusal::declined;
use crate::system::command::Running;
use crate::system::{files, git, paths};

/// A checkout of a large repository takes its time.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worktree {
    pub path: PathBuf,
    repository: PathBuf,
    branch: String,
    is_new_branch: bool,
}

/// Runs git in a folder, whatever repository the caller's variables name.
pub fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(arguments).env("GIT_TERMINAL_PROMPT", "0");
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].iter().fold(&mut command, |command, name| command.env_remove(name));
    Running::start(&mut command, Stdio::null(), PATIENCE)?.stdout()
}

impl Worktree {
    /// Checks what it can, and makes nothing.
    pub fn plan(folder: &Path, branch: &str, name: &str) -> Result<Self> {
        let repository = git::root(folder)
            .with_context(|| format!("{} is in no git repository; give one with --dir", folder.display()))?
            .to_owned();
        let reference = format!("refs/heads/{branch}");
        let is_valid = !branch.starts_with('-') && git(&repository, &["check-ref-format", &reference]).is_ok();
        ensure!(is_valid, "{branch:?} is no valid name for a branch");
        let path = paths::data()?.join("workspaces").join(name);
        if path.symlink_metadata().is_ok() {
            return Err(declined(format!(
                "{} exists already; give it as --dir, or choose another name",
                path.display()
            )));
        }
        let is_new_branch = git(&repository, &["rev-parse", "--verify", "--quiet", &reference]).is_err();
        Ok(Self { path, repository, branch: branch.to_owned(), is_new_branch })
    }

    pub fn make(&self) -> Result<()> {
        self.path.parent().map(files::create_private_folder).transpose()?;
        let path = self.path.to_string_lossy();
        let place: &[&str] = if self.is_new_branch { &["-b", &self.branch, &path] } else { &[&path, &self.branch] };
        git(&self.repository, &[&["worktree", "add", "--quiet"], place].concat())
            .map(drop)
            .context("cannot make the worktree")
    }

    /// For one in which nothing has happened yet: its new branch goes too.
    pub fn undo(&self) -> Result<()> {
        git(&self.repository, &["worktree", "remove", "--force", &self.path.to_string_lossy()])?;
        if self.is_new_branch {
            git(&self.repository, &["branch", "--delete", &self.branch])?;
        }
        Ok(())
    }
}
