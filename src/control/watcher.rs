//! What the verbs know of the watcher: whether one runs, and how to have one started.

use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use tmux_interface::RunShell;

use crate::observe::Look;
use crate::store::cache::Cache;
use crate::system::files::Lock;
use crate::system::paths;
use crate::terminal::tmux::{Tmux, options};

const LOCK: &str = "watch.lock";
const LAST_START: &str = "watch-started.json";
/// A watcher that dies at once is not started on every tick of the bar.
const RESTART_PAUSE: SignedDuration = SignedDuration::from_secs(2);
/// With no client attached nothing else would look, so the shell stays to replace one that gets SIGKILL.
const START: &str = concat!(
    r#"/bin/sh -c 'cd /; while "$0" watch --background; [ $? = 137 ]; do sleep 1; done' "#,
    "#{q:@tmuster-watcher} </dev/null >/dev/null 2>&1 &"
);

pub fn is_running(cache: &Cache) -> bool {
    cache.is_locked(LOCK)
}

/// The right to publish. `None` if another watcher has it.
pub fn claim(patience: Duration) -> Result<Option<Lock>> {
    Cache::open()?.lock(LOCK, patience)
}

/// Once a watcher has got through a look, the next need not wait.
pub fn note_health() {
    Cache::open().iter().for_each(|cache| cache.remove(LAST_START));
}

/// For a server that may not have the plugin. The next look starts it.
pub fn ask_for(tmux: Tmux<'_>) -> Result<()> {
    tmux.run(&[options::set_global("@tmuster-watcher", &paths::own_binary()?.to_string_lossy())])?;
    super::refresh::look_everywhere();
    Ok(())
}

/// tmux starts it, so that it gets the server's environment and not that of whoever happened to look.
pub fn revive(look: &Look, cache: &Cache) -> Result<()> {
    let Some(server) = look.servers.iter().find(|server| server.watcher.is_some()) else { return Ok(()) };
    let is_recent =
        |(pid, at): (u32, Timestamp)| pid == server.pid && look.now.duration_since(at).abs() < RESTART_PAUSE;
    if is_running(cache) || cache.load(LAST_START).is_some_and(is_recent) {
        return Ok(());
    }
    cache.save(LAST_START, &(server.pid, look.now))?;
    server.tmux().run(&[RunShell::new().background().shell_command(START).build()]).map(drop)
}
