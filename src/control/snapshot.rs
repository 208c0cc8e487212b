//! Serves the last look while it is fresh enough, and has one caller take the next.

use std::process::Stdio;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use super::refresh::{self, LOCK, PATIENCE, Wish};
use super::watcher;
use crate::store::cache::Cache;
use crate::store::log;
use crate::store::snapshot::Snapshot;
use crate::system::command;

/// Short of a second, so that a bar which ticks every second looks every time.
const FRESH: SignedDuration = SignedDuration::from_millis(900);
/// For a caller that follows changes with no watcher to help.
const RECENT: SignedDuration = SignedDuration::from_millis(250);
/// Just past the watcher's longest rest. One that is later than this hangs.
const WATCHED: SignedDuration = SignedDuration::from_millis(5_500);
/// While another caller refreshes, a snapshot up to this old will do.
const STOPGAP: SignedDuration = SignedDuration::from_secs(5);
/// How long a prompt can wait unnoticed.
const AT_ONCE: Duration = Duration::from_millis(50);

/// The snapshot, refreshed if need be. `subscriber` is a tmux server that wants its options kept fresh.
pub fn current(subscriber: Option<&str>) -> Snapshot {
    within(FRESH, subscriber)
}

pub fn recent() -> Snapshot {
    within(RECENT, None)
}

fn is_current(snapshot: &Snapshot, age: SignedDuration, cache: &Cache) -> bool {
    snapshot.is_younger_than(age)
        || (snapshot.watched && snapshot.is_younger_than(WATCHED) && watcher::is_running(cache))
}

fn within(age: SignedDuration, subscriber: Option<&str>) -> Snapshot {
    let cache = log::or_swallow(Cache::open());
    let now = Timestamp::now();
    let serves =
        |snapshot: &Snapshot| subscriber.is_none_or(|socket| snapshot.subscribers.iter().any(|each| each == socket));
    let stopgap = match cache.as_ref().and_then(|cache| Some((cache, Snapshot::load(cache)?))) {
        Some((cache, snapshot)) if is_current(&snapshot, age, cache) && serves(&snapshot) => return snapshot,
        old => old.map(|(_, snapshot)| snapshot).filter(|snapshot| now.duration_since(snapshot.taken).abs() < STOPGAP),
    };
    let patience = if stopgap.is_some() { Duration::ZERO } else { PATIENCE };
    let lock = cache.as_ref().map(|cache| cache.lock(LOCK, patience));
    if let (Some(Ok(None)), Some(stopgap)) = (&lock, stopgap) {
        return stopgap;
    }
    let look = refresh::take(
        cache.as_ref(),
        matches!(lock, Some(Ok(Some(_)))),
        subscriber.map_or(Wish::Nothing, Wish::Subscribe),
    );
    look.problems.iter().for_each(|problem| log::swallow(problem));
    refresh::snapshot_of(&look)
}

/// Leaves a stale snapshot to another process to refresh, and waits only a moment for that.
pub fn at_once() -> Snapshot {
    let Ok(cache) = Cache::open() else { return current(None) };
    let deadline = Instant::now() + AT_ONCE;
    let is_stale = |snapshot: &Snapshot| !is_current(snapshot, FRESH, &cache);
    let mut snapshot = Snapshot::load(&cache).unwrap_or_default();
    if is_stale(&snapshot) && command::detach(&["status"], Stdio::null()).is_ok() {
        while is_stale(&snapshot) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(3));
            snapshot = Snapshot::load(&cache).unwrap_or(snapshot);
        }
    }
    snapshot
}
