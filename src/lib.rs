//! See which coding agent needs you, and jump to it.
//!
//! The interface is the `tmuster` command and its JSON. This library offers only the entry point.

// Each module uses only those before it.
mod model;

mod system;

mod config;
mod store;

mod terminal;

mod agents;

mod observe;

mod view;

mod control;

mod managed;

mod watch;

mod cli;

pub use cli::run;
