//! Puts `puppet.py` on a world's PATH as `claude`.

use std::fs;
use std::os::unix::fs::symlink;
use std::sync::LazyLock;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::support::{World, stdout, succeed, until};

/// A version manager's shim would need the user's environment.
static PYTHON: LazyLock<String> =
    LazyLock::new(|| succeed(std::process::Command::new("python3").args(["-c", "import sys; print(sys.executable)"])));

impl World {
    /// With no server yet.
    pub fn with_puppet() -> Self {
        let world = Self::new();
        symlink(&*PYTHON, world.path("bin/python3")).unwrap();
        symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tmux/puppet.py"), world.path("bin/claude")).unwrap();
        world
    }

    /// Returns its pane.
    pub fn start(&self, name: &str) -> String {
        self.tmuster(&["start", name]);
        self.agent(name)["pane"].as_str().unwrap().to_owned()
    }

    /// Types `claude …` into a new shell, and returns the pane once the agent is up.
    pub fn by_hand(&self, session: &str, folder: &str, line: &str) -> String {
        let pane = self.window(session, &self.path(folder), &["bash", "--norc"]);
        self.type_line(&pane, line);
        until(
            || self.list(),
            |agents| agents.iter().any(|agent| agent["pane"] == pane.as_str() && agent["sessionId"].is_string()),
        );
        pane
    }

    pub fn agent(&self, name: &str) -> Value {
        serde_json::from_str(&self.tmuster(&["show", name, "--json"])).unwrap()
    }

    /// The lines of one of the puppet's logs.
    pub fn logged(&self, log: &str) -> Vec<Value> {
        self.read(log).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn last_arguments(&self) -> Vec<String> {
        serde_json::from_value(self.logged("launches").pop().unwrap()["arguments"].take()).unwrap()
    }

    /// The exit code, then both outputs.
    pub fn attempt(&self, arguments: &[&str]) -> (i32, String) {
        let output = self.command("tmuster").args(arguments).output().unwrap();
        (output.status.code().unwrap(), stdout(&output) + String::from_utf8_lossy(&output.stderr).trim_end())
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &[&str], code: i32, words: &str) {
        let (actual, said) = self.attempt(arguments);
        assert!(actual == code && said.contains(words), "{arguments:?} gave {actual}: {said}");
    }

    pub fn kill_server(&self) {
        kill(Pid::from_raw(self.tmux(&["display", "-p", "#{pid}"]).parse().unwrap()), Signal::SIGKILL).unwrap();
        until(|| self.processes_with("bin/claude"), |count| *count == 0);
    }

    pub fn git(&self, folder: &str, arguments: &[&str]) -> String {
        fs::create_dir_all(self.path(folder)).unwrap();
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-C", folder];
        succeed(self.command("git").args(identity).args(arguments))
    }

    /// Commits all that the folder holds.
    pub fn commit(&self, folder: &str) {
        self.git(folder, &["init", "-q", "-b", "main"]);
        self.git(folder, &["add", "-A"]);
        self.git(folder, &["commit", "-q", "--allow-empty", "-m", "work"]);
    }
}
