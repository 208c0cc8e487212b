//! Finds the project of a session. A project is a git repository with its worktrees, or else a folder.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;

use super::database::Entry;
use crate::store::removed_worktrees::RemovedWorktrees;
use crate::system::git;

/// Looks at each folder once.
pub struct Projects<'a> {
    removed: &'a RemovedWorktrees,
    by_folder: HashMap<&'a str, FolderProjects<'a>>,
}

struct FolderProjects<'a> {
    /// Each earlier repository, with the time until which the folder belonged to it. Oldest first.
    earlier: Vec<(Timestamp, &'a Path)>,
    latest: PathBuf,
}

impl<'a> Projects<'a> {
    pub fn new(removed: &'a RemovedWorktrees) -> Self {
        Self { removed, by_folder: HashMap::default() }
    }

    pub fn of(&mut self, session: &'a Entry) -> Option<&Path> {
        let folder = session.folder.as_deref()?;
        let FolderProjects { earlier, latest } = self.by_folder.entry(folder).or_insert_with(|| {
            let (folder, earlier) = (Path::new(folder), self.removed.holding(folder.as_ref()));
            let last_removed = earlier.last().filter(|_| !folder.exists());
            let latest = last_removed.map_or_else(|| project_of(folder), |(_, repository)| repository.to_path_buf());
            FolderProjects { earlier, latest }
        });
        Some(
            earlier
                .iter()
                .find(|(until, _)| session.last_active <= *until)
                .map_or(latest, |(_, repository)| repository),
        )
    }
}

pub fn project_of(folder: &Path) -> PathBuf {
    git::repository(folder).unwrap_or_else(|| folder.to_owned())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::context::TestContext;

    #[test]
    fn a_session_counts_for_the_repository_that_had_its_worktree_at_the_time() {
        let context = TestContext::new();
        let mut sessions = Vec::new();
        let mut work_in = |folder: &str| {
            context.clock.sleep(Duration::from_secs(1));
            let (session, folder, last_active) = (String::new(), Some(folder.to_owned()), context.now());
            sessions.push(Entry { stamp: 0, session, parent: None, folder, branch: None, title: None, last_active });
        };
        for repository in ["/gone/shop", "/gone/blog"] {
            work_in("/gone/fix/src");
            RemovedWorktrees::add(&context, "/gone/fix".into(), repository.into()).unwrap();
        }
        work_in("/gone/fix");
        work_in("/gone/fix-2");
        let removed = RemovedWorktrees::load(&context).unwrap();
        let mut projects = Projects::new(&removed);
        let found = Vec::from_iter(sessions.iter().map(|session| projects.of(session).unwrap().display().to_string()));
        assert_eq!(found, ["/gone/shop", "/gone/blog", "/gone/blog", "/gone/fix-2"]);
    }
}
