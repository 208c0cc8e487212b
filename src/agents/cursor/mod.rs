//! Cursor's command-line agent. It runs only with an account, so it is recognised but not read.

mod template;

use super::declared;
use super::definition::Definition;

pub const DEFINITION: Definition =
    Definition { name: "cursor", render_template: template::render, takes_mcp_servers: true, ..declared::DEFINITION };
