//! Finds the work that removing an agent's workspace would lose.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use walkdir::WalkDir;

use super::submodules;
use crate::store::resources::Resources;
use crate::system::git;

const ALL_UNPUSHED: &[&str] = &["--all", "--not", "--remotes", "--glob", submodules::CLONED_REFS];

/// Returns a line for each file or commit that would be lost.
pub fn work(resources: &Resources, now: Timestamp) -> Result<Vec<String>> {
    // While the clock is set back, a file's time proves nothing, so every file counts as changed.
    let ready = if now < resources.ready { Timestamp::MIN } else { resources.ready };
    let mut found = Vec::new();
    let roots =
        resources.workspace.iter().map(|workspace| &workspace.path).chain(&resources.clones).chain(&resources.files);
    for root in roots.filter(|root| root.exists()) {
        let mut repositories: Vec<PathBuf> = Vec::new();
        // Ignored folders are searched too, because they may hold other repositories.
        for entry in WalkDir::new(root).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
            let (is_folder, path) = entry.map(|entry| (entry.file_type().is_dir(), entry.into_path()))?;
            if is_folder && path.join(".git").exists() {
                found.extend(in_repository(&path, ready)?);
                repositories.push(path);
            } else if !is_folder
                && !repositories.iter().any(|above| path.starts_with(above))
                && has_changed(&path, ready)
            {
                found.push(path.display().to_string());
            }
        }
    }
    // A submodule is reached both as a folder and through its parent.
    let mut listed = HashSet::new();
    found.retain(|line| listed.insert(line.clone()));
    Ok(found)
}

/// The paths that `git status` lists, whatever the user has set it to hide. The index is not written.
pub fn uncommitted(folder: &Path, with_untracked: bool) -> Result<Vec<String>> {
    let options = if with_untracked {
        ["--untracked-files=all", "--ignore-submodules=none"]
    } else {
        ["--untracked-files=no", "--ignore-submodules=untracked"]
    };
    let verb = ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames"];
    let status = git::run(folder, &[&verb[..], &options].concat())?;
    Ok(git::fields(&status).filter_map(|entry| entry.get(3..)).map(str::to_owned).collect())
}

fn in_repository(folder: &Path, ready: Timestamp) -> Result<Vec<String>> {
    let status = uncommitted(folder, true)?;
    // `git status` leaves out files that are marked assume-unchanged or skip-worktree.
    let index = git::run(folder, &["ls-files", "-v", "-z"])?;
    let hidden_from_status = index
        .split('\0')
        .filter_map(|entry| entry.strip_prefix("h ").or(entry.strip_prefix("S ")))
        .filter(|path| folder.join(path).exists());
    let paths = status.iter().map(String::as_str).chain(hidden_from_status).map(|path| folder.join(path));
    let mut found: Vec<String> =
        paths.filter(|path| is_work(path, ready)).map(|path| path.display().to_string()).collect();
    let lock = git::run(folder, &["rev-parse", "--git-path", "locked"])?;
    found.extend(folder.join(lock.trim_end()).exists().then(|| format!("{} is a locked worktree", folder.display())));
    // A linked worktree's branches survive its removal, but a clone's do not.
    let only_here =
        if folder.join(".git").is_dir() { ALL_UNPUSHED } else { &["HEAD", "--not", "--branches", "--remotes"] };
    let git_folder = PathBuf::from(git::run(folder, &["rev-parse", "--absolute-git-dir"])?.trim_end_matches('\n'));
    found.extend(commits(&git_folder, only_here, folder)?);
    found.extend(in_submodules(&git_folder, folder)?);
    Ok(found)
}

/// Lists the unpushed commits of submodules. They are stored in the parent's git folder, even after `git submodule
/// deinit`.
fn in_submodules(git_folder: &Path, folder: &Path) -> Result<Vec<String>> {
    let modules = git_folder.join("modules");
    let mut found = Vec::new();
    let mut entries = WalkDir::new(&modules).into_iter();
    while let Some(entry) = entries.next().filter(|_| modules.exists()) {
        let path = entry?.into_path();
        if path.join("HEAD").is_file() && path.join("objects").is_dir() {
            entries.skip_current_dir();
            let submodule = folder.join(path.strip_prefix(&modules)?);
            found.extend(commits(&path, ALL_UNPUSHED, &submodule)?);
            found.extend(in_submodules(&path, &submodule)?);
        }
    }
    Ok(found)
}

/// Lists up to five of the commits that `revisions` selects. `place` is the folder to name in each line.
fn commits(git_folder: &Path, revisions: &[&str], place: &Path) -> Result<Vec<String>> {
    // Override the worktree, because the one that git's config names may be gone.
    let log = ["--git-dir=.", "--work-tree=.", "log", "--oneline", "--no-show-signature", "--max-count=5"];
    let commits = git::run(git_folder, &[&log[..], revisions, &["--"]].concat())?;
    Ok(commits.lines().map(|commit| format!("commit {commit}, which is only in {}", place.display())).collect())
}

/// Whether a path that git lists is someone's work. git lists a folder only if it is a submodule or another repository.
pub fn is_work(path: &Path, ready: Timestamp) -> bool {
    (path.is_dir() && !path.is_symlink()) || has_changed(path, ready)
}

/// Whether the file changed after `ready`. This uses the ctime, which a move or a copy cannot preserve. A deleted file
/// counts as changed.
pub fn has_changed(path: &Path, ready: Timestamp) -> bool {
    let changed =
        path.symlink_metadata().ok().and_then(|file| Timestamp::new(file.ctime(), file.ctime_nsec() as i32).ok());
    changed.is_none_or(|changed| changed > ready)
}
