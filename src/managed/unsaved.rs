//! Finds the work that removing an agent's workspace would lose.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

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
        let mut repositories: Vec<PathBuf> = Vec::new();
        // Ignored folders are searched too, for repositories of their own.
        for entry in WalkDir::new(top).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
            let (is_folder, path) = entry.map(|entry| (entry.file_type().is_dir(), entry.into_path()))?;
            if is_folder && path.join(".git").exists() {
                found.extend(in_repository(&path, manifest.ready)?);
                repositories.push(path);
            } else if !is_folder
                && !repositories.iter().any(|above| path.starts_with(above))
                && has_changed(&path, manifest.ready)
            {
                found.push(path.display().to_string());
            }
        }
    }
    Ok(found)
}

fn in_repository(folder: &Path, ready: Timestamp) -> Result<Vec<String>> {
    let status = git::run(folder, &["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"])?;
    // git can be told to overlook a file's changes.
    let index = git::run(folder, &["ls-files", "-v", "-z"])?;
    let overlooked = index
        .split('\0')
        .filter_map(|entry| entry.strip_prefix("h ").or(entry.strip_prefix("S ")))
        .filter(|path| folder.join(path).exists());
    let paths = status.split('\0').filter_map(|entry| entry.get(3..)).chain(overlooked).map(|path| folder.join(path));
    let mut found: Vec<String> =
        paths.filter(|path| path.is_dir() || has_changed(path, ready)).map(|path| path.display().to_string()).collect();
    let lock = git::run(folder, &["rev-parse", "--git-path", "locked"])?;
    found.extend(folder.join(lock.trim_end()).exists().then(|| format!("{} is a locked worktree", folder.display())));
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
