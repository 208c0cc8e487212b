//! The Kilo CLI. It is a fork of OpenCode, with the same files and screens under other names.

use super::declared;
use super::definition::Definition;
use super::driver::Driver;
use super::opencode::{self, OpenCode};

const KILO: OpenCode = OpenCode { file_name: "kilo", unnamed_title: "Kilo CLI", title_prefix: "Kilo CLI | " };

pub const DEFINITION: Definition = Definition {
    name: "kilo",
    yields_to_own_kinds: true,
    tested_release: Some("7.7.7"),
    adapter: &KILO,
    past_sessions: Some(&KILO),
    driver: Some(&Driver { install: "npm install -g @kilocode/cli", ..opencode::driver::DRIVER }),
    ..declared::DEFINITION
};
