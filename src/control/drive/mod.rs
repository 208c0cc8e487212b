//! Types to agents. Each act holds the agent's lock, and looks again just before each key.

pub mod answer;
pub mod interrupt;
pub mod prompt;
pub mod reply;
pub mod send;

use std::time::Duration;

use anyhow::{Error, Result};

use super::refresh;
use crate::agents::driving::{Driver, Words};
use crate::model::agent::Agent;
use crate::model::refusal::declined;
use crate::model::status::Reason;
use crate::observe::{Look, Observed};
use crate::store::cache::Cache;
use crate::system::files::Lock;
use crate::system::process::{Native, ProcessId, Processes};
use crate::terminal::tmux::Tmux;
use crate::terminal::tmux::glance::Glance;
use crate::terminal::tmux::keyboard::Keyboard;
use crate::view::detail;

const LOCK_PATIENCE: Duration = Duration::from_secs(10);
/// Two keys closer than this can be read as one, as Escape with the next is.
const BETWEEN_KEYS: Duration = Duration::from_millis(150);

/// The sole right to type to one agent.
pub struct Handle {
    pub name: String,
    pub driver: &'static Driver,
    process: ProcessId,
    shown_by: ProcessId,
    socket: String,
    pane: String,
    keyboard: Keyboard,
    _lock: Lock,
}

impl Handle {
    pub fn take(look: &Look, observed: &Observed) -> Result<Self> {
        let agent = &observed.agent;
        let refuse = |cause: &str| declined(format!("cannot type to {}: {cause}", agent.name));
        let driver = look.catalogue.get(&agent.kind).and_then(|kind| kind.adapter.driver());
        let driver =
            driver.ok_or_else(|| refuse(&format!("the screens of {} are not known; use its pane", agent.product)))?;
        if observed.headless {
            return Err(refuse("it is headless, and takes no keys"));
        }
        let (server, pane) = look.pane_of(agent).ok_or_else(|| {
            refuse(&format!("that takes a tmux server which answers, and it is in {}", detail::whereabouts(agent)))
        })?;
        // By its terminal, so that the lock files do not pile up.
        let lock = Cache::open()?.lock(&format!("keyboards/{}", pane.tty.replace('/', "-")), LOCK_PATIENCE)?;
        Ok(Self {
            name: agent.name.clone(),
            driver,
            process: observed.process,
            shown_by: observed.shown_by,
            socket: server.socket.clone(),
            pane: pane.id.clone(),
            keyboard: Keyboard::new(&server.socket, pane),
            _lock: lock.ok_or_else(|| refuse("another tmuster is typing to it; try again"))?,
        })
    }

    /// The agent as it is now, if it is still in its pane.
    pub fn observe(&self) -> Result<Observed> {
        let observed = refresh::look().observed.into_iter().find(|each| each.process == self.process);
        let observed = observed.ok_or_else(|| self.refusal("has exited"))?;
        if observed.agent.is_in_pane(&self.socket, &self.pane) {
            Ok(observed)
        } else {
            Err(self.refusal("is no longer in its pane; try again"))
        }
    }

    pub fn glance(&self) -> Result<Glance> {
        let has_exited = || Native.find(self.process).is_none();
        Glance::take(Tmux(&self.socket), &self.pane)
            .map_err(|error| if has_exited() { self.refusal("has exited") } else { error })
    }

    pub fn press(&self, key: &str) -> Result<()> {
        self.ensure_foreground()?;
        self.keyboard.press(key)
    }

    pub fn ensure_keys_arrive(&self) -> Result<()> {
        self.ensure_foreground()?;
        self.keyboard.check()
    }

    fn press_all(&self, keys: Words) -> Result<()> {
        keys.iter().enumerate().try_for_each(|(index, key)| {
            std::thread::sleep(if index == 0 { Duration::ZERO } else { BETWEEN_KEYS });
            self.press(key)
        })
    }

    fn paste(&self, text: &str) -> Result<()> {
        self.ensure_foreground()?;
        self.keyboard.paste(text)
    }

    /// Otherwise the keys would go to a shell.
    fn ensure_foreground(&self) -> Result<()> {
        let process = Native.find(self.shown_by).ok_or_else(|| self.refusal("has exited"))?;
        if process.stopped || !process.foreground {
            Err(self.refusal("is suspended or in the background; bring it back with `fg`"))
        } else {
            Ok(())
        }
    }

    fn refusal(&self, cause: &str) -> Error {
        declined(format!("{} {cause}", self.name))
    }
}

/// As in "shop is …".
pub fn condition(agent: &Agent) -> String {
    match agent.reason {
        Some(Reason::Suspended) => "suspended".to_owned(),
        Some(reason) => format!("{} ({reason})", agent.status),
        None => agent.status.to_string(),
    }
}
