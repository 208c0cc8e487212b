//! The one long-running loop. It only chooses when to look: each look publishes and announces as any other does.

mod lookout;
mod pace;
mod senses;
mod succession;

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::config::Config;
use crate::control::{events, refresh, watcher};
use crate::managed::keeper::Keeper;
use crate::model::event::{self, Event};
use crate::observe::Look;
use crate::store::log;
use crate::system::files::Lock;
use crate::view::filters;
use lookout::Lookout;
use pace::Pace;
use senses::Senses;
use succession::Binary;

/// How often processes, the lock and the binary are checked.
const ROUND: Duration = Duration::from_millis(500);
/// The watcher of a server that has just gone may still be leaving.
const HANDOVER: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Serves every tmux server, waits for its turn to publish, and goes on until it is stopped.
    Foreground,
    /// The plugin's copy: it leaves to another watcher, and when no server wants it.
    Background,
}

pub enum Cue {
    /// A file that the last look read has changed.
    File,
    /// An agent has drawn on its terminal.
    Screen,
    Stop,
}

pub enum Outcome {
    Stopped,
    /// This binary is to take over.
    Upgraded(PathBuf),
    /// A Lua filter is still running on a thread, and only a new process is rid of it.
    StuckInFilter(PathBuf),
}

pub struct Watcher {
    mode: Mode,
    binary: Binary,
    sender: Sender<Cue>,
    cues: Receiver<Cue>,
}

impl Watcher {
    pub fn new(mode: Mode) -> Result<Self> {
        let (sender, cues) = mpsc::channel();
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM])?;
        let stop = sender.clone();
        std::thread::spawn(move || signals.forever().try_for_each(|_| stop.send(Cue::Stop)));
        Ok(Self { mode, binary: Binary::own()?, sender, cues })
    }

    pub fn handle(&self) -> Sender<Cue> {
        self.sender.clone()
    }

    /// `resumed` means that this process goes on for one that announced its start.
    pub fn run(self, resumed: bool) -> Result<Outcome> {
        let patience = if self.mode == Mode::Background { HANDOVER } else { Duration::from_millis(50) };
        let mut announced = resumed;
        loop {
            if let Some(lock) = watcher::claim(patience)? {
                if !std::mem::take(&mut announced) {
                    announce(event::WATCH_START);
                }
                let outcome = self.publish(lock);
                if !matches!(outcome, Some(Outcome::StuckInFilter(_))) {
                    announce(event::WATCH_STOP);
                }
                if let Some(outcome) = outcome {
                    return Ok(outcome);
                }
            }
            if self.mode == Mode::Background || matches!(self.cues.recv_timeout(ROUND), Ok(Cue::Stop)) {
                return Ok(Outcome::Stopped);
            }
            if let Some(successor) = self.binary.successor(&[]) {
                return Ok(Outcome::Upgraded(successor));
            }
        }
    }

    /// `None` if another watcher took the lock while its file was gone.
    fn publish(&self, mut lock: Lock) -> Option<Outcome> {
        let mut senses = Senses::new(self.handle());
        let mut lookout = Lookout::new();
        let mut round = Instant::now();
        let mut pace = Pace::default();
        let mut keeper = Keeper::default();
        loop {
            let look = refresh::look_as_watcher(self.mode == Mode::Foreground);
            look.problems.iter().for_each(|problem| log::swallow(problem));
            if filters::is_stuck() {
                return Some(Outcome::StuckInFilter(self.binary.path.clone()));
            }
            if self.mode == Mode::Background && !is_wanted(&look) {
                return Some(Outcome::Stopped);
            }
            watcher::note_health();
            let coverage = senses.aim(&look);
            pace.plan(&look, coverage, keeper.tend(&look));
            lookout.note(&look);
            while !pace.is_due() {
                match self.cues.recv_timeout(pace.due().min(round).saturating_duration_since(Instant::now())) {
                    Ok(Cue::File) => pace.hurry(),
                    Ok(Cue::Screen) => pace.hurry_for_screen(),
                    Ok(Cue::Stop) | Err(RecvTimeoutError::Disconnected) => return Some(Outcome::Stopped),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                if Instant::now() < round {
                    continue;
                }
                round = Instant::now() + ROUND;
                if !lock.still_holds() {
                    lock = watcher::claim(Duration::from_millis(50)).ok()??;
                    pace.hurry();
                }
                let servers = if self.mode == Mode::Background { &look.servers[..] } else { &[] };
                if let Some(successor) = self.binary.successor(servers) {
                    return Some(Outcome::Upgraded(successor));
                }
                if lookout.sees_change(&look) {
                    pace.hurry();
                }
            }
        }
    }
}

/// A server that hangs may want it still.
fn is_wanted(look: &Look) -> bool {
    !look.silent.is_empty() || look.servers.iter().any(|server| server.watcher.is_some())
}

fn announce(name: &str) {
    let event = Event::new(name, Timestamp::now()).saying(Some(format!("pid {}", std::process::id())));
    log::or_swallow(events::emit(event, &Config::load(), 0));
}
