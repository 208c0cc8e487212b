//! Turns writes to the agents' files and terminals into cues.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Cue;
use crate::managed::keeper;
use crate::model::status::Status;
use crate::observe::Look;
use crate::store::log;
use crate::system::paths;

/// What will give a cue. The rest has to be polled.
#[derive(Clone, Copy)]
pub struct Coverage {
    pub files: bool,
    pub screens: bool,
    pub has_grown: bool,
}

#[derive(Default, PartialEq)]
struct Interest {
    files: BTreeSet<PathBuf>,
    /// Any change in these counts.
    folders: BTreeSet<PathBuf>,
    ttys: BTreeSet<PathBuf>,
}

pub struct Senses {
    watcher: notify::Result<RecommendedWatcher>,
    interest: Arc<RwLock<Interest>>,
    /// With its inode, since a watch ends with the folder that it was put on.
    watched: HashMap<PathBuf, u64>,
    hears_terminals: bool,
    has_complained: bool,
}

fn settings() -> notify::Config {
    // Reads are left out, or each look would cue the next.
    notify::Config::default().with_event_kinds(EventKindMask::CORE)
}

impl Senses {
    pub fn new(cues: Sender<Cue>) -> Self {
        let interest: Arc<RwLock<Interest>> = Arc::default();
        let shared = Arc::clone(&interest);
        let handler = move |event: notify::Result<notify::Event>| {
            let interest = shared.read().unwrap_or_else(PoisonError::into_inner);
            let cue = match event {
                Ok(event) if !event.need_rescan() => event.paths.iter().find_map(|path| interest.cue(path)),
                _ => Some(Cue::File),
            };
            let _stopping = cue.map(|cue| cues.send(cue));
        };
        let hears_terminals = hears_terminals().unwrap_or_default();
        let watcher = RecommendedWatcher::new(handler, settings());
        Self { watcher, interest, watched: HashMap::new(), hears_terminals, has_complained: false }
    }

    /// Listens to what this look depended on, and to nothing else.
    pub fn aim(&mut self, look: &Look) -> Coverage {
        // One at work draws all the time, and is polled instead.
        let by_screen =
            look.observed.iter().filter(|each| !each.states_its_own() && each.agent.status != Status::Running);
        let ttys = by_screen.filter(|_| self.hears_terminals).filter_map(|each| each.agent.location.tty.as_ref());
        let config = paths::config().into_iter().flat_map(|config| [config.join("agents"), config]);
        let interest = Interest {
            files: look.sources.iter().filter_map(|path| resolved(path)).collect(),
            folders: config.chain(keeper::folders()).flat_map(fs::canonicalize).collect(),
            ttys: ttys.map(PathBuf::from).collect(),
        };
        // Folders, because files get replaced, and some are yet to be made.
        let places = interest.files.iter().filter_map(|file| file.parent());
        let places = places.chain(interest.folders.iter().chain(&interest.ttys).map(PathBuf::as_path));
        let wanted = places.filter_map(|place| Some((place.to_owned(), fs::metadata(place).ok()?.ino()))).collect();

        let mut current = self.interest.write().unwrap_or_else(PoisonError::into_inner);
        let has_grown = !(interest.files.is_subset(&current.files) && interest.ttys.is_subset(&current.ttys));
        *current = interest;
        drop(current);
        let outcome = self.watch(wanted);
        if let Some(cause) = outcome.as_ref().err().filter(|_| !self.has_complained) {
            let advice = "raise fs.inotify.max_user_watches or max_user_instances, if one is used up";
            log::swallow(&format!("the watcher cannot follow files ({cause}), so it polls them; {advice}"));
        }
        self.has_complained = outcome.is_err();
        Coverage { files: outcome.is_ok(), screens: self.hears_terminals, has_grown }
    }

    fn watch(&mut self, wanted: HashMap<PathBuf, u64>) -> Result<(), String> {
        let watcher = self.watcher.as_mut().map_err(|error| error.to_string())?;
        // notify drops the watch of a deleted folder, whose inode a new one may get.
        let live: BTreeSet<PathBuf> = watcher.watched_paths().into_iter().flatten().map(|each| each.path).collect();
        for (place, _) in
            self.watched.extract_if(|place, inode| wanted.get(place) != Some(inode) || !live.contains(place))
        {
            let _already_gone = watcher.unwatch(&place);
        }
        for (place, inode) in wanted {
            if let Entry::Vacant(new) = self.watched.entry(place) {
                match watcher.watch(new.key(), RecursiveMode::NonRecursive) {
                    Ok(()) => {
                        new.insert(inode);
                    }
                    Err(error) if matches!(error.kind, notify::ErrorKind::PathNotFound) => {}
                    Err(error) => return Err(error.set_paths(Vec::new()).to_string()),
                }
            }
        }
        Ok(())
    }
}

impl Interest {
    fn cue(&self, path: &Path) -> Option<Cue> {
        let is_file = self.files.contains(path) || path.parent().is_some_and(|folder| self.folders.contains(folder));
        is_file.then_some(Cue::File).or_else(|| self.ttys.contains(path).then_some(Cue::Screen))
    }
}

/// As events will spell it.
fn resolved(file: &Path) -> Option<PathBuf> {
    Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?))
}

/// Whether this system tells of output to a terminal, tried on one of our own. Linux does.
fn hears_terminals() -> anyhow::Result<bool> {
    let terminal = nix::pty::openpty(None, None)?;
    let (sender, events) = mpsc::channel();
    let mut watcher = RecommendedWatcher::new(sender, settings())?;
    watcher.watch(&nix::unistd::ttyname(&terminal.slave)?, RecursiveMode::NonRecursive)?;
    nix::unistd::write(&terminal.slave, b".")?;
    Ok(events.recv_timeout(Duration::from_millis(300))?.is_ok())
}
