//! The six statuses and their reasons.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// Declared in order of attention, which is also the sort order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Waiting,
    Error,
    Done,
    Running,
    Idle,
    #[default]
    Unknown,
}

impl Status {
    pub const ALL: [Self; 6] = [Self::Waiting, Self::Error, Self::Done, Self::Running, Self::Idle, Self::Unknown];

    pub fn needs_user(self) -> bool {
        self <= Self::Done
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Error => "error",
            Self::Done => "done",
            Self::Running => "running",
            Self::Idle => "idle",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Permission,
    Question,
    Plan,
    Dialog,
    RateLimit,
    Auth,
    Api,
    Interrupted,
    Suspended,
}

impl Reason {
    pub fn of_http_failure(code: Option<u16>) -> Self {
        match code {
            Some(429) => Self::RateLimit,
            Some(401 | 403) => Self::Auth,
            _ => Self::Api,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Permission => "permission",
            Self::Question => "question",
            Self::Plan => "plan",
            Self::Dialog => "dialog",
            Self::RateLimit => "rate-limit",
            Self::Auth => "auth",
            Self::Api => "api",
            Self::Interrupted => "interrupted",
            Self::Suspended => "suspended",
        })
    }
}
