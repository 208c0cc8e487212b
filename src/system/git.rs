//! The two facts needed from git, read without running it.

use std::path::Path;

use super::files;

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
