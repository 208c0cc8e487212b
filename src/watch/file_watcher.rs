//! Tells the watcher when an agent writes to one of its files or draws on its terminal.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Message;
use crate::context::Context;
use crate::model::status::Status;
use crate::scan::Scan;
use crate::store::error_log;

/// Which changes the operating system will report. The rest have to be polled.
#[derive(Clone, Copy)]
pub struct Coverage {
    pub files: bool,
    pub screens: bool,
    /// Whether a file or a terminal is watched that was not before.
    pub has_new_paths: bool,
}

#[derive(Default, PartialEq)]
struct WatchedPaths {
    files: BTreeSet<PathBuf>,
    /// A change to any file in these folders counts.
    folders: BTreeSet<PathBuf>,
    ttys: BTreeSet<PathBuf>,
}

pub struct FileWatcher {
    watcher: notify::Result<RecommendedWatcher>,
    paths: Arc<RwLock<WatchedPaths>>,
    /// Each watched path with its inode. A folder that is replaced has a new inode, and needs a new watch.
    watched: HashMap<PathBuf, u64>,
    can_watch_terminals: bool,
    has_logged_failure: bool,
}

fn settings() -> notify::Config {
    // A scan must not trigger the next one. So reads are left out, and so are changes of owner, which SQLite makes when
    // root opens a database.
    notify::Config::default().with_event_kinds(EventKindMask::CORE - EventKindMask::MODIFY_META)
}

impl FileWatcher {
    pub fn new(messages: Sender<Message>) -> Self {
        let paths: Arc<RwLock<WatchedPaths>> = Arc::default();
        let shared = Arc::clone(&paths);
        let handler = move |event: notify::Result<notify::Event>| {
            let paths = shared.read().unwrap_or_else(PoisonError::into_inner);
            let message = match event {
                Ok(event) if !event.need_rescan() => event.paths.iter().find_map(|path| paths.message(path)),
                _ => Some(Message::FileChanged),
            };
            let _stopping = message.map(|message| messages.send(message));
        };
        let can_watch_terminals = can_watch_terminals().unwrap_or_default();
        let watcher = RecommendedWatcher::new(handler, settings());
        Self { watcher, paths, watched: HashMap::new(), can_watch_terminals, has_logged_failure: false }
    }

    /// Watches what this scan read, the config and `folders`, and nothing else.
    pub fn follow(&mut self, context: &Context, scan: &Scan, folders: impl IntoIterator<Item = PathBuf>) -> Coverage {
        // A running agent draws all the time, so it is polled instead.
        let by_screen =
            scan.observed.iter().filter(|each| !each.has_status_file() && each.agent.status != Status::Running);
        let ttys = by_screen.filter(|_| self.can_watch_terminals).filter_map(|each| each.agent.location.tty.as_ref());
        let config = context.paths.config().into_iter().flat_map(|config| [config.join("agents"), config]);
        let paths = WatchedPaths {
            files: scan.sources.iter().filter_map(|path| resolved(path)).collect(),
            folders: config.chain(folders).flat_map(fs::canonicalize).collect(),
            ttys: ttys.map(PathBuf::from).collect(),
        };
        // A file's folder is watched rather than the file, because files get replaced and some do not exist yet.
        let places = paths.files.iter().filter_map(|file| file.parent());
        let places = places.chain(paths.folders.iter().chain(&paths.ttys).map(PathBuf::as_path));
        let wanted = places.filter_map(|place| Some((place.to_owned(), fs::metadata(place).ok()?.ino()))).collect();

        let mut current = self.paths.write().unwrap_or_else(PoisonError::into_inner);
        let has_new_paths = !(paths.files.is_subset(&current.files) && paths.ttys.is_subset(&current.ttys));
        *current = paths;
        drop(current);
        let outcome = self.watch(wanted);
        if let Some(cause) = outcome.as_ref().err().filter(|_| !self.has_logged_failure) {
            let advice = "raise fs.inotify.max_user_watches or max_user_instances, if one is used up";
            error_log::record(
                context,
                &format!("the watcher cannot follow files ({cause}), so it polls them; {advice}"),
            );
        }
        self.has_logged_failure = outcome.is_err();
        Coverage { files: outcome.is_ok(), screens: self.can_watch_terminals, has_new_paths }
    }

    fn watch(&mut self, wanted: HashMap<PathBuf, u64>) -> Result<(), String> {
        let watcher = self.watcher.as_mut().map_err(|error| error.to_string())?;
        // notify drops the watch of a deleted folder, and a new folder may get the same inode. So check notify's own
        // list too.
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

impl WatchedPaths {
    fn message(&self, path: &Path) -> Option<Message> {
        let is_file = self.files.contains(path) || path.parent().is_some_and(|folder| self.folders.contains(folder));
        is_file.then_some(Message::FileChanged).or_else(|| self.ttys.contains(path).then_some(Message::ScreenChanged))
    }
}

/// The path as file events will give it, with the links in its folder resolved.
fn resolved(file: &Path) -> Option<PathBuf> {
    Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?))
}

/// Whether the system reports output to a terminal as a file event. Linux does. This tests a new pseudo-terminal.
fn can_watch_terminals() -> anyhow::Result<bool> {
    let terminal = nix::pty::openpty(None, None)?;
    let (sender, events) = mpsc::channel();
    let mut watcher = RecommendedWatcher::new(sender, settings())?;
    watcher.watch(&nix::unistd::ttyname(&terminal.slave)?, RecursiveMode::NonRecursive)?;
    nix::unistd::write(&terminal.slave, b".")?;
    Ok(events.recv_timeout(Duration::from_millis(300))?.is_ok())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn what_a_scan_does_to_a_file_is_no_change() {
        let folder = tempfile::tempdir().unwrap();
        let [scanned, written] = ["scanned", "written"].map(|name| folder.path().join(name));
        fs::write(&scanned, "text").unwrap();
        let (sender, events) = mpsc::channel();
        let mut watcher = RecommendedWatcher::new(sender, settings()).unwrap();
        watcher.watch(folder.path(), RecursiveMode::NonRecursive).unwrap();
        fs::read(&scanned).unwrap();
        std::os::unix::fs::chown(&scanned, Some(nix::unistd::geteuid().as_raw()), None).unwrap();
        fs::write(&written, "text").unwrap();
        assert_eq!(events.recv_timeout(Duration::from_secs(30)).unwrap().unwrap().paths, [written]);
    }
}
