//! Finds the work that removing an agent's workspace would lose.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use walkdir::WalkDir;

use crate::store::setup::Manifest;
use crate::system::git;

/// A line for each thing.
pub fn work(manifest: &Manifest) -> Result<Vec<String>> {
    let mut found = Vec::new();
    let tops =
        manifest.workspace.iter().map(|workspace| &workspace.path).chain(&manifest.clones).chain(&manifest.files);
    for top in tops.filter(|top| top.exists()) {
        let mut entries = WalkDir::new(top).into_iter();
        while let Some(entry) = entries.next().transpose()? {
            if entry.file_type().is_dir() && entry.path().join(".git").exists() {
                found.extend(in_repository(entry.path(), manifest.ready)?);
                entries.skip_current_dir();
            } else if !entry.file_type().is_dir() && has_changed(entry.path(), manifest.ready) {
                found.push(entry.path().display().to_string());
            }
        }
    }
    Ok(found)
}

fn in_repository(folder: &Path, ready: Timestamp) -> Result<Vec<String>> {
    let status = git::run(folder, &["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"])?;
    let paths = status.split('\0').filter_map(|entry| entry.get(3..)).map(|path| folder.join(path));
    let mut found: Vec<String> =
        paths.filter(|path| path.is_dir() || has_changed(path, ready)).map(|path| path.display().to_string()).collect();
    // A worktree's branches outlive it, and a clone's do not.
    let only_here: &[&str] = if folder.join(".git").is_dir() {
        &["--all", "--not", "--remotes"]
    } else {
        &["HEAD", "--not", "--branches", "--remotes"]
    };
    let commits = git::run(folder, &[&["log", "--oneline", "--max-count=5"], only_here].concat())?;
    found.extend(commits.lines().map(|commit| format!("commit {commit}, which is only in {}", folder.display())));
    Ok(found)
}

/// By the time of its last change of any sort, which a move or a copy cannot keep. A deletion counts.
fn has_changed(path: &Path, ready: Timestamp) -> bool {
    let changed =
        path.symlink_metadata().ok().and_then(|file| Timestamp::new(file.ctime(), file.ctime_nsec() as i32).ok());
    changed.is_none_or(|changed| changed > ready)
}
