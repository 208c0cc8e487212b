//! Runs git, and reads a folder's branch and repository from git's files, which is much faster.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;

use super::command::{self, Output, Running};
use super::files;

/// Long enough to clone or check out a large repository.
const TIMEOUT: Duration = Duration::from_secs(600);
/// A scan must not wait longer than this for a branch's name.
const BRANCH_TIMEOUT: Duration = Duration::from_millis(500);

/// Runs git in this folder, ignoring any repository that the caller's variables name.
pub fn run(folder: &Path, arguments: &[&str]) -> Result<String> {
    run_within(folder, arguments, TIMEOUT)
}

fn run_within(folder: &Path, arguments: &[&str], timeout: Duration) -> Result<String> {
    Running::start(&mut command(folder, arguments), Stdio::null(), timeout)?.stdout()
}

/// The command that `run` would run.
pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(arguments).env("GIT_TERMINAL_PROMPT", "0");
    for name in ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(name);
    }
    command
}

/// Starts a `command`, with this text as its standard input.
pub fn start(command: &mut Command, input: &str) -> Result<Running> {
    Running::start(command, if input.is_empty() { Stdio::null() } else { command::input(input)? }, TIMEOUT)
}

/// Like `run`, for a command whose failure is an answer.
pub fn output(folder: &Path, arguments: &[&str]) -> Result<Output> {
    start(&mut command(folder, arguments), "")?.finish()
}

/// The one line that a query prints. `None` if it fails or prints nothing.
pub fn line(folder: &Path, arguments: &[&str]) -> Option<String> {
    Some(run(folder, arguments).ok()?.trim_end_matches('\n').to_owned()).filter(|line| !line.is_empty())
}

/// Splits the output of a command that was given `-z`.
pub fn fields(output: &str) -> impl Iterator<Item = &str> {
    output.split_terminator('\0')
}

/// The id of the commit that a revision names, if it names one.
pub fn commit(folder: &Path, revision: &str) -> Option<String> {
    line(folder, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
}

/// The full name of a local branch. Unlike the short one, it cannot be taken for a tag.
pub fn branch_reference(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

/// `None` if `HEAD` is detached.
pub fn current_branch(folder: &Path) -> Option<String> {
    line(folder, &["branch", "--show-current"])
}

/// A branch, a tag or a commit id, as git shows it to users.
pub fn short_name(revision: &str) -> &str {
    let short = ["refs/heads/", "refs/remotes/", "refs/tags/"].iter().find_map(|prefix| revision.strip_prefix(prefix));
    let is_id = revision.chars().all(|character| character.is_ascii_hexdigit());
    short.or_else(|| revision.get(..7).filter(|_| is_id)).unwrap_or(revision)
}

pub fn clone(url: &str, into: &Path, options: &[&str]) -> Result<()> {
    run(Path::new("."), &[&["clone", "--quiet"], options, &["--", url, &into.to_string_lossy()]].concat()).map(drop)
}

/// The root of the worktree that holds this folder.
pub fn root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// A worktree, and the folder in which git keeps its `HEAD`.
pub struct Checkout<'a> {
    root: &'a Path,
    git_folder: PathBuf,
    /// Whether `.git` is a file that names the real folder, as in a linked worktree or a submodule.
    is_linked: bool,
}

pub enum Head {
    Branch(String),
    Detached,
    /// The repository stores its refs in reftables, which only git can read. This text changes whenever they do.
    Reftable(String),
}

impl<'a> Checkout<'a> {
    pub fn containing(folder: &'a Path) -> Option<Self> {
        let with_git = |root: &'a Path| Some((root, root.join(".git").metadata().ok()?.is_file()));
        let (root, is_linked) = folder.ancestors().find_map(with_git)?;
        let link = is_linked.then(|| files::read(&root.join(".git")).ok()).flatten().unwrap_or_default();
        Some(Self { root, git_folder: root.join(link.strip_prefix("gitdir:").map_or(".git", str::trim)), is_linked })
    }

    pub fn head(&self) -> Head {
        let read = |file: &str| files::read(&self.git_folder.join(file)).unwrap_or_default();
        match read("HEAD").trim().strip_prefix("ref: refs/heads/") {
            Some(".invalid") => Head::Reftable(read("reftable/tables.list")),
            Some(branch) => Head::Branch(branch.to_owned()),
            None => Head::Detached,
        }
    }

    pub fn ask_git_for_branch(&self) -> Option<String> {
        let branch = run_within(self.root, &["branch", "--show-current"], BRANCH_TIMEOUT).ok()?;
        Some(branch.trim().to_owned()).filter(|branch| !branch.is_empty())
    }

    /// For a linked worktree, its main checkout, or the bare repository if there is none. Otherwise this checkout's
    /// root.
    pub fn repository(&self) -> PathBuf {
        let main_checkout = || {
            let relative = files::read(&self.git_folder.join("commondir")).ok()?;
            let shared = self.git_folder.join(relative.trim()).canonicalize().ok()?;
            if shared.ends_with(".git") || shared.ends_with(".bare") {
                return shared.parent().map(Path::to_owned);
            }
            // A submodule's git folder is inside its parent's, and its config names its checkout.
            let config = files::read(&shared.join("config")).ok()?;
            let checkout = config.lines().find_map(|line| line.trim().strip_prefix("worktree = "));
            shared.join(checkout.unwrap_or(".")).canonicalize().ok()
        };
        self.is_linked.then(main_checkout).flatten().unwrap_or_else(|| self.root.to_owned())
    }
}

/// The main checkout of the repository that holds this folder.
pub fn repository(folder: &Path) -> Option<PathBuf> {
    Checkout::containing(folder).map(|checkout| checkout.repository())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn branch(folder: &Path) -> Option<String> {
        if let Head::Branch(name) = Checkout::containing(folder)?.head() { Some(name) } else { None }
    }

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

    #[test]
    fn a_linked_tree_belongs_to_its_main_checkout() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let write = |path: &str, text: &str| files::write(&home.join(path), text).unwrap();
        write("shop/.git/modules/lib/config", "[core]\n\tworktree = ../../../lib\n");
        write("shop/lib/.git", "gitdir: ../.git/modules/lib\n");
        write("blog.git/config", "[core]\n\tbare = true\n");
        let table = [
            ("shop/.git", "shop"),
            ("shop/.git/modules/lib", "shop/lib"),
            ("blog.git", "blog.git"),
            ("site/.bare", "site"),
        ];
        for (git_folder, expected) in table {
            write(&format!("{git_folder}/worktrees/feat/commondir"), "../..\n");
            write("feat/.git", &format!("gitdir: ../{git_folder}/worktrees/feat\n"));
            assert_eq!(repository(&home.join("feat/src")), Some(home.join(expected)));
        }
        assert_eq!(repository(&home.join("shop/lib")), Some(home.join("shop/lib")));
    }
}
