//! An agent, as every view and `list --json` show it.

use std::fmt;
use std::path::Path;

use clap::ValueEnum;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agent_id::AgentId;
use super::request::Request;
use super::status::{Reason, Status};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    /// `None` if the agent has no process, and in events that were stored without an id.
    #[schemars(with = "Option<String>")]
    pub id: Option<AgentId>,
    pub name: String,
    /// The `[[host]]` that it runs on. `None` on this machine.
    pub host: Option<String>,
    #[serde(rename = "type")]
    pub product: String,
    pub kind: String,
    #[serde(default)]
    pub via: Via,
    pub status: Status,
    pub reason: Option<Reason>,
    pub summary: Option<String>,
    pub title: Option<String>,
    /// The pending request or the current tool. Only this text may hold line breaks, so that a command stays exact.
    pub activity: Option<String>,
    /// `None` unless the agent is waiting.
    pub request: Option<Box<Request>>,
    pub reply: Option<String>,
    pub project_path: Option<String>,
    /// The main checkout of the agent's git repository, even if the agent works in a linked worktree.
    pub repository: Option<String>,
    pub branch: Option<String>,
    pub session_id: Option<String>,
    /// Zero, and `null` in JSON, if the agent has no process on this machine.
    #[serde(with = "pid")]
    #[schemars(with = "Option<u32>")]
    pub pid: u32,
    #[schemars(with = "String")]
    pub since: Timestamp,
    #[schemars(with = "Option<String>")]
    pub last_active: Option<Timestamp>,
    pub model: Option<String>,
    pub context_tokens: Option<u64>,
    /// How full the context is. `None` unless the agent records the size of its window.
    pub context_percent: Option<u8>,
    /// When the usage limit resets. `None` unless the agent has failed at that limit, and recorded the time.
    #[schemars(with = "Option<String>")]
    pub limit_resets_at: Option<Timestamp>,
    pub subagents: usize,
    pub pane: Option<String>,
    pub location: Location,
    pub lifecycle: Option<Lifecycle>,
    #[serde(default)]
    pub tags: Vec<String>,
    /// How many of its tasks wait to be sent.
    #[serde(default)]
    pub queued: usize,
    #[schemars(with = "Option<String>")]
    pub snoozed_until: Option<Timestamp>,
    /// The agent's tty, then the ttys of the tmux clients that show it. For a remote agent, the local ttys that do.
    pub terminals: Vec<String>,
}

mod pid {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(pid: &u32, serializer: S) -> Result<S::Ok, S::Error> {
        Some(pid).filter(|pid| **pid != 0).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
        Option::deserialize(deserializer).map(Option::unwrap_or_default)
    }
}

impl Agent {
    /// A `NAME` argument that means this agent and no other.
    pub fn exact_name(&self) -> String {
        self.id.as_ref().map_or_else(|| self.name.clone(), AgentId::to_string)
    }

    /// Completes "shop is …", as in "waiting (permission)".
    pub fn describe_status(&self) -> String {
        match self.reason {
            Some(reason @ (Reason::Suspended | Reason::Unreachable)) => reason.to_string(),
            Some(reason) => format!("{} ({reason})", self.status),
            None => self.status.to_string(),
        }
    }

    /// Whether the agent waits at a request whose text is not in its files. The files can be a moment behind the dialog,
    /// and the request gets another id when they catch up.
    pub fn lacks_request_text(&self) -> bool {
        let is_about_a_call = matches!(self.reason, Some(Reason::Permission | Reason::Question));
        is_about_a_call && self.via == Via::Terminal && self.activity.is_none()
    }

    pub fn wants_attention(&self) -> bool {
        self.status.needs_user() && self.snoozed_until.is_none()
    }

    /// Whether both agents have the same kind and tty, as a launcher and the program that it starts do.
    pub fn shares_kind_and_tty(&self, other: &Self) -> bool {
        self.kind == other.kind && self.location.tty.is_some() && self.location.tty == other.location.tty
    }

    /// Whether `folder`, which is in `repository`, is part of the agent's project. A project is a git repository with
    /// its worktrees. Outside git, it is the agent's folder and everything below it.
    pub fn is_in_project(&self, folder: &Path, repository: Option<&Path>) -> bool {
        match (self.repository.as_deref().map(Path::new), repository) {
            _ if self.host.is_some() => false,
            (None, None) => self.project_path.as_ref().is_some_and(|project| folder.starts_with(project)),
            (own, other) => own == other,
        }
    }

    pub fn is_in_pane(&self, server: &str, pane: &str) -> bool {
        self.pane.as_deref() == Some(pane) && self.location.server.as_deref() == Some(server)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    #[serde(rename = "type")]
    pub terminal: TerminalKind,
    pub identifier: Option<String>,
    pub tty: Option<String>,
    pub server: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TerminalKind {
    Tmux,
    Wezterm,
    Iterm2,
    TerminalApp,
    #[default]
    Unknown,
}

/// How tmuster reaches an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    /// The agent's own terminal interface
    #[default]
    Terminal,
    /// The Agent Client Protocol, with tmuster showing the conversation in the pane
    Acp,
}

/// The state of a managed agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Lifecycle {
    #[default]
    Created,
    Starting,
    Running,
    Stopping,
    Stopped,
    Error,
}

impl fmt::Display for Lifecycle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Archetype {
    /// Started and stopped by hand
    #[default]
    Repo,
    /// Restarted after a crash, and when tmux starts
    Service,
    /// A service that may have schedules
    Employee,
}

impl Archetype {
    pub fn restarts(self) -> bool {
        self != Self::Repo
    }

    pub fn allows_schedules(self) -> bool {
        self == Self::Employee
    }
}

/// How an earlier turn ended, when another turn has begun since.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EndedTurn {
    pub at: Timestamp,
    pub failure: Option<Reason>,
    pub prompt: Option<String>,
    pub prompted_at: Option<Timestamp>,
    pub reply: Option<String>,
}

impl EndedTurn {
    /// The agent as a scan would have found it when this turn ended.
    pub fn shown_as(&self, agent: &Agent) -> Agent {
        Agent {
            status: if self.failure.is_some() { Status::Error } else { Status::Done },
            reason: self.failure,
            since: whole_second(self.at),
            summary: self.prompt.clone(),
            reply: self.reply.clone(),
            activity: None,
            request: None,
            ..agent.clone()
        }
    }
}

pub fn whole_second(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}

/// One message of a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    pub role: Speaker,
    pub text: String,
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    User,
    Assistant,
    Tool,
}
