//! Git. The two facts that a look needs are read without running it.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;

use super::command::Running;
use super::files;

/// A clone or a checkout of a large repository takes its time.
const PATIENCE: Duration = Duration::from_secs(600);

/// In this folder, whatever repository the caller's variables name.
pub fn run(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(arguments).env("GIT_TERMINAL_PROMPT", "0");
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].iter().fold(&mut command, |command, name| command.env_remove(name));
    Running::start(&mut command, Stdio::null(), PATIENCE)?.stdout()
}

pub fn clone(url: &str, into: &Path, options: &[&str]) -> Result<()> {
    run(Path::new("."), &[&["clone", "--quiet"], options, &["--", url, &into.to_string_lossy()]].concat()).map(drop)
}

/// The top of the work tree that holds this folder.
pub fn root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

pub fn branch(folder: &Path) -> Option<String> {
    let root = root(folder)?;
    let head = files::read(&root.join(".git/HEAD")).ok().or_else(|| {
        // In a linked work tree, `.git` is a file that names the real folder.
        let link = files::read(&root.join(".git")).ok()?;
        files::read(&root.join(link.strip_prefix("gitdir:")?.trim()).join("HEAD")).ok()
    })?;
    // A reftable repository keeps a placeholder here.
    head.trim().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid").map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branches_of_main_linked_and_detached_trees() {
        let home = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| files::write(&home.path().join(path), text).unwrap();
        write("shop/.git/HEAD", "ref: refs/heads/main\n");
        write("shop/.git/worktrees/feat/HEAD", "ref: refs/heads/feat/cart\n");
        write("feat/.git", "gitdir: ../shop/.git/worktrees/feat\n");
        write("detached/.git/HEAD", "0123456789abcdef0123456789abcdef01234567\n");
        assert_eq!(branch(&home.path().join("shop/src/deep")).as_deref(), Some("main"));
        assert_eq!(branch(&home.path().join("feat")).as_deref(), Some("feat/cart"));
        assert_eq!(branch(&home.path().join("detached")), None);
    }
}
