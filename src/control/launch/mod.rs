//! Starts, stops and brings back agents.

mod arrival;
pub mod handover;
pub mod headless;
pub mod pane;
pub mod plan;
pub mod restore;
pub mod resume;
pub mod session_file;
pub mod start;
pub mod stop;

use std::time::Duration;

/// How long an agent gets to come up.
pub const START_UP: Duration = Duration::from_secs(120);
