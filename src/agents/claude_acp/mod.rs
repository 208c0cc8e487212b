//! Claude Code behind its ACP adapter, as editors run it. Only its manifest describes it.

use super::declared;
use super::definition::Definition;

pub const DEFINITION: Definition = Definition { name: "claude-acp", ..declared::DEFINITION };
