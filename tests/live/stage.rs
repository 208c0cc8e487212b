//! Works a real agent as a person would, and checks what tmuster makes of it.

use std::cell::Cell;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::profile::Profile;
use crate::sandbox;
use crate::support::{World, poll, state, succeed};

/// Agents start slowly on a busy machine, and OpenCode with a plugin first waits 90 seconds for the network.
const SCREEN_PATIENCE: Duration = Duration::from_secs(180);
const STATUS_PATIENCE: Duration = Duration::from_secs(20);
/// A status counts only if it lasts: agents flash through others on their way.
const HOLD: Duration = Duration::from_millis(700);

pub type Outcome<T = ()> = Result<T, String>;

pub struct Stage {
    pub world: World,
    pub profile: &'static Profile,
    /// The pane of the agent under test.
    pub pane: String,
    /// The longest that a status has trailed the screen, since this was last taken.
    pub lag: Cell<Duration>,
}

impl Stage {
    pub fn new(profile: &'static Profile) -> Self {
        let world = World::new();
        let example = include_str!("../../tmux/example.conf");
        world.start_tmux(&format!("set-environment -g LIVE_AGENTS '{}'\n{example}", sandbox::agents()));
        for project in ["projects/shop", "untrusted"] {
            succeed(world.command("git").args(["init", "-q", "-b", "main", project]));
        }
        // Aider asks about a file only if git knows it.
        world.write("projects/shop/notes.txt", "notes\n");
        succeed(world.command("git").args(["-C", "projects/shop", "add", "notes.txt"]));
        Self { world, profile, pane: String::new(), lag: Cell::default() }
    }

    /// Types the agent's command into a new shell, and returns at once.
    pub fn launch(&self, folder: &str, arguments: &str) -> String {
        let pane = self.world.window("main", &self.world.path(folder), &["bash", "--norc"]);
        self.world.type_line(&pane, &format!("{} {arguments}", self.profile.command));
        pane
    }

    /// Replaces the agent under test with a new one.
    pub fn restart(&mut self, arguments: &str) -> Outcome {
        self.close_all()?;
        self.pane = self.launch("projects/shop", arguments);
        self.sees(self.profile.ready)
    }

    pub fn close_all(&self) -> Outcome {
        self.world.tmux(&["kill-window", "-a", "-t", "main:0"]);
        self.lists(0)
    }

    pub fn lists(&self, count: usize) -> Outcome {
        let listed = poll(STATUS_PATIENCE, || self.world.list(), |agents| agents.len() == count);
        listed.map(drop).map_err(|agents| format!("expected {count} agents, and got {agents:#?}"))
    }

    pub fn press(&self, keys: &[&str]) {
        for key in keys {
            // Agents ignore keys that come with a dialog, and take Escape and a quick second key for one.
            std::thread::sleep(Duration::from_millis(400));
            self.world.tmux(&["send-keys", "-t", &self.pane, key]);
        }
    }

    /// An agent that is still drawing can drop what was typed, so it is typed until it stays.
    pub fn say(&self, prompt: &str) -> Outcome {
        let screen = || self.world.screen(&self.pane);
        for _ in 0..3 {
            let before = screen();
            let shows = |screen: &String| *screen != before && screen.contains(&prompt[..prompt.len().min(40)]);
            self.world.tmux(&["send-keys", "-t", &self.pane, "-l", prompt]);
            if poll(STATUS_PATIENCE, screen, shows).is_ok() && poll(HOLD, screen, |screen| !shows(screen)).is_err() {
                self.world.tmux(&["send-keys", "-t", &self.pane, "Enter"]);
                return Ok(());
            }
            self.press(&["C-u"]);
        }
        Err(format!("{prompt:?} was not typed:\n{}", screen()))
    }

    pub fn sees(&self, words: &str) -> Outcome {
        let seen = poll(SCREEN_PATIENCE, || self.world.screen(&self.pane), |screen| screen.contains(words));
        seen.map(drop).map_err(|screen| format!("the screen never showed {words:?}:\n{}", screen.trim_end()))
    }

    pub fn agent(&self) -> Value {
        self.world.list().into_iter().find(|agent| agent["pane"] == self.pane.as_str()).unwrap_or_default()
    }

    /// Waits for a status, such as `waiting permission`, together with JSON fields that hold these words.
    pub fn is(&self, expected: &str, fields: &[(&str, &str)]) -> Outcome<Value> {
        let began = Instant::now();
        let holds = |agent: &Value, (field, words): &(&str, &str)| agent[field].to_string().contains(words);
        let right = |agent: &Value| {
            state(agent) == expected
                && agent["kind"] == self.profile.kind
                && fields.iter().all(|field| holds(agent, field))
        };
        // Some fields come later than the status, which alone is timed.
        let lag = Cell::new(None);
        let read = || {
            let agent = self.agent();
            lag.set((state(&agent) == expected).then(|| lag.get().unwrap_or(began.elapsed())));
            agent
        };
        while let Ok(agent) = poll(STATUS_PATIENCE.saturating_sub(began.elapsed()), read, right) {
            if poll(HOLD, read, |agent| !right(agent)).is_err() {
                self.lag.set(self.lag.get().max(lag.get().unwrap_or_default()));
                return Ok(agent);
            }
        }
        let why = self.world.command("tmuster").args(["show", &self.pane, "--why"]).output().unwrap();
        let why = String::from_utf8_lossy(&[why.stdout, why.stderr].concat()).into_owned();
        Err(format!(
            "expected {expected} with {fields:?}, and got:\n{why}\n{}",
            self.world.screen(&self.pane).trim_end()
        ))
    }
}
