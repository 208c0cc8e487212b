//! All that tmuster knows about each kind of agent.
//!
//! A built-in kind is one folder, whose `mod.rs` has a `DEFINITION`, and one `mod` line here.

// The kinds.
mod aider;
mod amp;
mod claude;
mod claude_acp;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod droid;
mod gemini;
mod kilo;
mod kimi;
mod opencode;
mod pi;
mod qwen;
mod stand_in;
mod vibe;

// The parts of a kind's definition.
mod adapter;
mod declared;
mod definition;
pub mod dialog;
#[cfg(test)]
mod dialog_tests;
pub mod driver;
#[cfg(test)]
mod driver_tests;
pub mod flags;
pub mod hook;
mod kind;
mod manifest;
pub mod patterns;
pub mod recognition;
pub mod registry;

// Shared by the adapters.
mod background_commands;
pub mod call;
pub mod call_content;
pub mod conversation;
mod match_session;
pub mod past_sessions;
pub mod probe;
pub mod reading;
pub mod sqlite;
pub mod tool;
mod transcript;

// For agents that run over the Agent Client Protocol.
pub mod acp_launch;
pub mod acp_transcript;

// Shared by the code that turns a template into a kind's settings.
pub mod launch;
mod private_home;
pub mod setup;

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result};

use acp_launch::AcpSupport;
pub use codex::THREAD_VARIABLE as PARENT_SESSION_VARIABLE;
use definition::Definition;
use hook::Hook;
pub use kind::Kind;
use launch::Launch;
use private_home::PrivateHome;

/// A built-in kind, with a copy of its manifest's `names` and `paths`. They let a scan skip the manifests of the kinds
/// that are not running.
struct BuiltIn {
    definition: &'static Definition,
    names: &'static [&'static str],
    paths: &'static [&'static str],
    /// The whole manifest. JSON is parsed much faster than TOML.
    manifest_json: &'static str,
}

/// `build.rs` lists each folder here that has a `manifest.toml`.
const BUILT_IN: &[BuiltIn] = &include!(concat!(env!("OUT_DIR"), "/built_in_kinds.rs"));

fn definitions() -> impl Iterator<Item = &'static Definition> {
    BUILT_IN.iter().map(|kind| kind.definition)
}

fn built_in(kind: &str) -> Option<&'static Definition> {
    definitions().find(|definition| definition.name == kind)
}

/// Each kind that has a hook, by name.
pub fn hooks() -> impl Iterator<Item = (&'static str, &'static Hook)> {
    definitions().filter_map(|definition| Some((definition.name, definition.hook.as_ref()?)))
}

/// The variables by which an agent tells its children that they run under it. A new agent must not inherit them.
pub fn parent_variables() -> impl Iterator<Item = &'static str> {
    definitions().flat_map(|definition| definition.parent_variables).copied()
}

/// Combines what the template stored with the user's current settings, and returns the command to run.
pub fn prepare_launch(launch: &mut Launch) -> Result<Command> {
    let prepare = built_in(&launch.kind).unwrap_or(&declared::DEFINITION).prepare_launch;
    prepare(launch)
        .with_context(|| format!("cannot combine the template with your own settings for {}", launch.kind))?;
    Ok(launch.command(&launch.arguments))
}

pub fn acp_support(kind: &str) -> &'static AcpSupport {
    &built_in(kind).unwrap_or(&declared::DEFINITION).acp
}

/// Moves the user's data out of any private home in an agent's settings folder. Call it before removing that folder.
pub fn save_user_data(kind: &str, settings: &Path) -> Result<()> {
    let Some(layout) = built_in(kind).and_then(|definition| definition.private_home) else { return Ok(()) };
    PrivateHome::open(layout, settings)?.map_or(Ok(()), |home| home.save_user_data())
}
