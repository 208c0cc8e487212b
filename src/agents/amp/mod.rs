//! Amp. It runs only with an account, so only its manifest describes it.

use super::declared;
use super::definition::Definition;

pub const DEFINITION: Definition = Definition { name: "amp", yields_to_own_kinds: true, ..declared::DEFINITION };
