//! The worktrees that tmuster has removed, so that their sessions still count for their repository.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::versioned::StateFile;
use crate::context::Context;

/// The oldest is forgotten when there are more than this.
const MAX_WORKTREES: usize = 5_000;

#[derive(Default, Serialize, Deserialize)]
pub struct RemovedWorktrees {
    /// Oldest first.
    worktrees: Vec<RemovedWorktree>,
}

#[derive(Serialize, Deserialize)]
struct RemovedWorktree {
    path: PathBuf,
    repository: PathBuf,
    removed: Timestamp,
}

fn file(context: &Context) -> Result<StateFile> {
    StateFile::new(context, "removed-worktrees.json", 1)
}

impl RemovedWorktrees {
    pub fn load(context: &Context) -> Result<Self> {
        file(context)?.read_or_default()
    }

    pub fn add(context: &Context, path: PathBuf, repository: PathBuf) -> Result<()> {
        file(context)?.update(|Self { worktrees }| {
            worktrees.push(RemovedWorktree { path, repository, removed: context.now() });
            worktrees.drain(..worktrees.len().saturating_sub(MAX_WORKTREES));
        })
    }

    /// When each worktree that held this folder was removed, and its repository. One path can have served several.
    pub fn holding(&self, folder: &Path) -> Vec<(Timestamp, &Path)> {
        let is_inside = |path: &Path| {
            // Comparing bytes first is much faster than comparing components.
            folder.as_os_str().as_encoded_bytes().starts_with(path.as_os_str().as_encoded_bytes())
                && folder.starts_with(path)
        };
        self.worktrees.iter().filter(|it| is_inside(&it.path)).map(|it| (it.removed, it.repository.as_path())).collect()
    }
}
