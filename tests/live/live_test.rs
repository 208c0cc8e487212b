//! Operates a real agent as a person would, and checks the status that tmuster gives it.

use std::cell::Cell;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::profile::Profile;
use crate::sandbox;
use crate::support::{TestEnv, poll, state, succeed};

/// Agents start slowly on a busy machine, and OpenCode with a plugin first waits 90 seconds for the network.
const SCREEN_TIMEOUT: Duration = Duration::from_secs(180);
const STATUS_TIMEOUT: Duration = Duration::from_secs(20);
/// How long a status must last to count, because agents pass briefly through other statuses.
const STABLE_TIME: Duration = Duration::from_millis(700);

pub type Outcome<T = ()> = Result<T, String>;

pub struct LiveTest {
    pub env: TestEnv,
    pub profile: &'static Profile,
    /// The pane of the agent under test.
    pub pane: String,
    /// The folder that `tmuster` runs in.
    pub folder: &'static str,
    /// The longest delay between the screen and the status, since this was last reset.
    pub lag: Cell<Duration>,
}

impl LiveTest {
    pub fn new(profile: &'static Profile) -> Self {
        let env = TestEnv::new();
        let example = include_str!("../../tmux/example.conf");
        env.start_tmux(&format!("set-environment -g LIVE_AGENTS '{}'\n{example}", sandbox::agents()));
        for project in ["projects/shop", "untrusted"] {
            succeed(env.command("git").args(["init", "-q", "-b", "main", project]));
        }
        // Vibe asks for trust only in a folder that has instructions.
        if profile.kind == "vibe" {
            env.write("untrusted/AGENTS.md", "Be brief.\n");
        }
        // Aider asks about a file only if git knows it.
        env.write("projects/shop/notes.txt", "notes\n");
        succeed(env.command("git").args(["-C", "projects/shop", "add", "notes.txt"]));
        Self { env, profile, pane: String::new(), folder: "projects/shop", lag: Cell::default() }
    }

    /// Types the agent's command into a new shell, and returns at once.
    pub fn launch(&self, folder: &str, arguments: &str) -> String {
        let pane = self.env.window("main", &self.env.path(folder), &["bash", "--norc"]);
        self.env.type_line(&pane, &format!("{} {arguments}", self.profile.command));
        pane
    }

    /// Replaces the agent under test with a new one.
    pub fn restart(&mut self, arguments: &str) -> Outcome {
        self.close_all()?;
        self.pane = self.launch("projects/shop", arguments);
        self.wait_for_screen(self.profile.ready)
    }

    pub fn close_all(&self) -> Outcome {
        self.env.tmux(&["kill-window", "-a", "-t", "main:0"]);
        self.wait_for_count(0)
    }

    /// Waits until tmuster lists this many agents.
    pub fn wait_for_count(&self, count: usize) -> Outcome {
        let listed = poll(STATUS_TIMEOUT, || self.env.list(), |agents| agents.len() == count);
        listed.map(drop).map_err(|agents| format!("expected {count} agents, and got {agents:#?}"))
    }

    pub fn press(&self, keys: &[&str]) {
        for key in keys {
            // Agents ignore a key that arrives just as a dialog opens, and read Escape and a quick second key as one
            // key.
            std::thread::sleep(Duration::from_millis(400));
            self.env.tmux(&["send-keys", "-t", &self.pane, key]);
        }
    }

    /// Types and submits a prompt. An agent that is still drawing can drop typed text, so this retypes it until it
    /// stays.
    pub fn submit_prompt(&self, prompt: &str) -> Outcome {
        let screen = || self.env.screen(&self.pane);
        for _ in 0..3 {
            let before = screen();
            let shows = |screen: &String| *screen != before && screen.contains(&prompt[..prompt.len().min(40)]);
            self.env.tmux(&["send-keys", "-t", &self.pane, "-l", prompt]);
            if poll(STATUS_TIMEOUT, screen, shows).is_ok()
                && poll(STABLE_TIME, screen, |screen| !shows(screen)).is_err()
            {
                self.env.tmux(&["send-keys", "-t", &self.pane, "Enter"]);
                return Ok(());
            }
            self.press(&["C-u"]);
        }
        Err(format!("{prompt:?} was not typed:\n{}", screen()))
    }

    pub fn wait_for_screen(&self, words: &str) -> Outcome {
        let seen = poll(SCREEN_TIMEOUT, || self.env.screen(&self.pane), |screen| screen.contains(words));
        seen.map(drop).map_err(|screen| format!("the screen never showed {words:?}:\n{}", screen.trim_end()))
    }

    /// For a `slow` turn. If Aider is interrupted just as its spinner or its reply starts, it keeps drawing over its box.
    pub fn wait_until_safe_to_interrupt(&self) -> Outcome {
        if self.profile.kind == "aider" { self.wait_for_screen("tick 2") } else { Ok(()) }
    }

    pub fn agent(&self) -> Value {
        self.env.list().into_iter().find(|agent| agent["pane"] == self.pane.as_str()).unwrap_or_default()
    }

    /// Waits for a status, such as `waiting permission`, together with JSON fields that hold these words.
    pub fn wait_for_status(&self, expected: &str, fields: &[(&str, &str)]) -> Outcome<Value> {
        let began = Instant::now();
        let holds = |agent: &Value, (field, words): &(&str, &str)| agent[field].to_string().contains(words);
        let is_expected = |agent: &Value| {
            state(agent) == expected
                && agent["kind"] == self.profile.kind
                && fields.iter().all(|field| holds(agent, field))
        };
        // Only the status is timed, because some fields arrive later.
        let lag = Cell::new(None);
        let read = || {
            let agent = self.agent();
            lag.set((state(&agent) == expected).then(|| lag.get().unwrap_or(began.elapsed())));
            agent
        };
        while let Ok(agent) = poll(STATUS_TIMEOUT.saturating_sub(began.elapsed()), read, is_expected) {
            if poll(STABLE_TIME, read, |agent| !is_expected(agent)).is_err() {
                self.lag.set(self.lag.get().max(lag.get().unwrap_or_default()));
                return Ok(agent);
            }
        }
        let why = self.env.command("tmuster").args(["show", &self.pane, "--why"]).output().unwrap();
        let why = String::from_utf8_lossy(&[why.stdout, why.stderr].concat()).into_owned();
        Err(format!("expected {expected} with {fields:?}, and got:\n{why}\n{}", self.env.screen(&self.pane).trim_end()))
    }
}
