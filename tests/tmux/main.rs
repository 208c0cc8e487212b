//! The built binary against a real, private tmux, with stand-ins for the agents.

#[path = "../support/mod.rs"]
mod support;

mod discovery;
mod faults;
mod focus;
mod hooks;
mod kinds;
mod listing;
mod picker;
mod plugin;
mod stand_in;
