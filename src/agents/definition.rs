//! The parts that make up a built-in kind.

use anyhow::Result;

use super::acp_launch::AcpSupport;
use super::adapter::Adapter;
use super::driver::Driver;
use super::flags::Words;
use super::hook::Hook;
use super::launch::Launch;
use super::past_sessions::PastSessions;
use super::private_home::Layout;
use super::setup::Setup;
use crate::template::Template;

/// A kind sets the fields that it needs, and takes the rest from `declared::DEFINITION`.
pub struct Definition {
    pub name: &'static str,
    /// Whether a user's own kind for the same program comes first. Set it for each new kind, so that a manifest that
    /// someone wrote for that program keeps working.
    pub yields_to_own_kinds: bool,
    /// The newest release that the live suite has run. A test compares it with `tests/live/install`.
    pub tested_release: Option<&'static str>,
    pub adapter: &'static dyn Adapter,
    pub past_sessions: Option<&'static dyn PastSessions>,
    /// Without a driver, tmuster never types to the agent.
    pub driver: Option<&'static Driver>,
    pub hook: Option<Hook>,
    /// Turns a template into flags, variables and files. Fails if the template asks for something that the kind cannot
    /// do.
    pub render_template: fn(&Template, &mut Setup) -> Result<()>,
    pub takes_mcp_servers: bool,
    /// `None` if the kind cannot be made to ask.
    pub always_ask: Option<AlwaysAsk>,
    /// Combines the rendered template with the user's own settings, before each launch.
    pub prepare_launch: fn(&mut Launch) -> Result<()>,
    pub acp: AcpSupport,
    pub private_home: Option<&'static Layout>,
    /// The variables that the agent sets for the commands that it runs.
    pub parent_variables: &'static [&'static str],
}

/// The settings that make an agent ask before every command and edit, whatever the user's own settings allow.
#[derive(Clone, Copy)]
pub struct AlwaysAsk {
    /// Rules to add to a template's `ask`.
    pub rules: Words,
    /// One of the driver's permission modes.
    pub mode: Option<&'static str>,
    pub arguments: Words,
}
