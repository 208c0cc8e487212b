//! Standard output, where a closed pipe is an error to return and not a panic.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

use crate::model::text;

/// Drops the styles in a pipe and under `NO_COLOR`.
pub fn styled(text: &str) -> Result<()> {
    Ok(anstream::stdout().write_all(format!("{text}\n").as_bytes())?)
}

pub fn raw(text: &str) -> Result<()> {
    Ok(io::stdout().write_all(format!("{text}\n").as_bytes())?)
}

pub fn warn(message: &str) {
    let _closed = writeln!(io::stderr(), "tmuster: {}", text::block(message));
}

pub fn json(value: &impl Serialize) -> Result<()> {
    raw(&serde_json::to_string_pretty(value)?)
}

pub fn columns() -> Option<usize> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into())
}
