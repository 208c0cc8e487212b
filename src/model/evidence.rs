//! What adapters report. They never decide a status: the fold does.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::status::{Reason, Status};

/// Declared from the most trusted to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The status that the agent itself keeps current.
    Live,
    Screen,
    Title,
    Process,
    Transcript,
    /// What a program or its hook told `tmuster report`.
    Report,
    /// What earlier looks saw.
    Memory,
}

impl Source {
    /// These record changes and can miss one. The rest show the present.
    pub fn is_history(self) -> bool {
        self >= Self::Transcript
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Suspended,
    Blocked(Reason),
    Working,
    /// A subagent works, whatever the agent itself does.
    Delegating,
    /// Takes input. The history says how the last turn ended.
    Resting,
    /// Not working, and this source cannot tell rest from a dialog.
    Paused,
    /// A tool call has no result, and may rightly take any time.
    Calling,
    /// A tool call has no result, and would show life within seconds if it were allowed to run.
    CallingBriefly,
    /// Text with no stop reason: the end of the turn, or the middle of a reply.
    Replied,
    Finished,
    Failed(Reason),
    Interrupted,
    /// No turn yet.
    Fresh,
}

impl Phase {
    /// The phase that a user's pattern or a program's report means by a status. `None` for `unknown`.
    pub fn stated(status: Status, reason: Option<Reason>) -> Option<Self> {
        let reason = reason.filter(|reason| reason.status() == status);
        Some(match status {
            Status::Waiting => Self::Blocked(reason.unwrap_or(Reason::Permission)),
            Status::Error => Self::Failed(reason.unwrap_or(Reason::Api)),
            Status::Done => Self::Finished,
            Status::Running => Self::Working,
            Status::Idle if reason == Some(Reason::Interrupted) => Self::Interrupted,
            Status::Idle => Self::Resting,
            Status::Unknown | Status::Absent => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub source: Source,
    pub phase: Phase,
    /// When the phase began, if the source says.
    pub at: Option<Timestamp>,
    /// What was seen, for `show --why`.
    pub detail: String,
}

impl Claim {
    /// Whether the agent itself keeps this in a file, with the time of each change.
    pub fn is_stated(&self) -> bool {
        self.source == Source::Live && self.at.is_some()
    }

    pub fn new(source: Source, phase: Phase, detail: impl Into<String>) -> Self {
        Self { source, phase, at: None, detail: detail.into() }
    }

    pub fn at(self, at: impl Into<Option<Timestamp>>) -> Self {
        Self { at: at.into(), ..self }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&match self {
            Self::Blocked(reason) => format!("blocked ({reason})"),
            Self::Failed(reason) => format!("failed ({reason})"),
            Self::CallingBriefly => "calling".to_owned(),
            other => format!("{other:?}").to_lowercase(),
        })
    }
}
