//! The files that tmuster keeps between calls, one module for each. Each stored format has a version.

// In the state folder.
pub mod canvases;
pub mod error_log;
pub mod event_tracker;
pub mod homes;
pub mod hooks;
pub mod journal;
pub mod launch_logs;
pub mod marks;
pub mod queues;
pub mod records;
pub mod removed_worktrees;
pub mod resources;
pub mod roster;
pub mod sources;
pub mod token;

// In the runtime folder, where any file may vanish.
pub mod cache;
pub mod claimed_terminals;
pub mod hosts;
pub mod jumps;
pub mod reports;
pub mod scan_cache;
pub mod snapshot;

// How the state folder's files are read, written and locked.
pub mod per_name_files;
mod versioned;

#[cfg(test)]
mod released_tests;

use jiff::SignedDuration;

/// Machines can share a home folder. What is stored about another boot's processes is deleted after this long unused.
const OTHER_BOOT_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);
