//! What changes something: the stored state, tmux's options, or where a client is.

pub mod client;
pub mod demo;
pub mod drive;
pub mod events;
pub mod focus;
pub mod hooks;
pub mod launch;
pub mod mark;
pub mod queue;
pub mod refresh;
pub mod report;
pub mod roster;
mod route;
pub mod snapshot;
pub mod wait;
pub mod watcher;
