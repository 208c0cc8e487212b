//! The failures that have an exit code of their own.

use std::fmt;

#[derive(Debug)]
pub enum Refusal {
    /// Nothing matched, or the request cannot be met as things stand.
    Declined(String),
    /// The agent's turn failed.
    Failed(String),
    TimedOut(String),
    /// The user backed out.
    Cancelled,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Declined(cause) | Self::Failed(cause) | Self::TimedOut(cause) => formatter.write_str(cause),
            Self::Cancelled => formatter.write_str("cancelled"),
        }
    }
}

impl std::error::Error for Refusal {}

pub fn declined(cause: impl Into<String>) -> anyhow::Error {
    Refusal::Declined(cause.into()).into()
}
