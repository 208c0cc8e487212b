//! The messages of `tmuster rpc`. The server reads them, and the client for remote hosts writes them.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::agent::{Agent, Archetype, Via};
use super::agent_id::AgentId;
use super::answer::Selection;
use super::changes::MergeMethod;
use super::event::Event;
use super::prompt::Prompt;
use super::request::Request;
use super::status::Status;
use super::task::Sender;
use super::usage::Grouping;

/// A longer line is refused, in both directions.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;
/// A subscriber gets an `update` or a `heartbeat` at least this often.
pub const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(3);
/// One update carries at most this many events.
pub const MAX_EVENTS: usize = 1_000;

// JSON-RPC's error codes.
pub const PARSE_ERROR: i64 = -32_700;
pub const INVALID_REQUEST: i64 = -32_600;
pub const UNKNOWN_METHOD: i64 = -32_601;
pub const INVALID_PARAMS: i64 = -32_602;
pub const OPERATION_FAILED: i64 = -32_000;

/// A method with its parameters. docs/rpc.md describes each.
///
/// A parameter that is added later must be optional. The client leaves out each one that is null, false or an empty
/// list, so that an older server refuses only a call that needs the new parameter.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Call {
    Initialize {
        /// The client's name and version, for messages.
        client: Option<String>,
        /// Leave out the agents of the server's own hosts.
        #[serde(default)]
        own_agents_only: bool,
    },
    Ping {},
    Cancel {
        id: serde_json::Value,
    },
    Snapshot {},
    Subscribe {
        after: Option<u64>,
    },
    /// From now on the client decides whether the user looks at these terminals.
    ClaimTerminals {
        #[serde(default)]
        ttys: Vec<String>,
    },

    List {
        #[serde(default)]
        all: bool,
        #[serde(default)]
        no_filter: bool,
    },
    Show {
        name: String,
        #[serde(default)]
        exact: bool,
        #[serde(default)]
        why: bool,
        #[serde(default)]
        conversation: bool,
    },
    Screen {
        name: String,
    },
    Diff {
        name: String,
        #[serde(default)]
        stat: bool,
    },
    Path {
        name: String,
    },
    Wait {
        name: String,
        until: Vec<Status>,
        timeout: Option<Seconds>,
    },
    Events {
        after: Option<u64>,
    },
    Emit {
        event: String,
        text: Option<String>,
        agent: Option<String>,
    },
    Doctor {},
    Sessions {
        query: Option<String>,
        #[serde(default)]
        kinds: Vec<String>,
        since: Option<String>,
        limit: Option<usize>,
    },
    Usage {
        by: Option<Grouping>,
        #[serde(default)]
        kinds: Vec<String>,
        since: Option<String>,
    },

    Send {
        name: String,
        text: Prompt,
        #[serde(default)]
        wait: bool,
        timeout: Option<Seconds>,
        #[serde(default)]
        depth: u32,
    },
    RunTurn {
        name: String,
        text: Prompt,
    },
    Approve {
        name: String,
        request: String,
        #[serde(default)]
        always: bool,
    },
    Deny {
        name: String,
        request: String,
        message: Option<Prompt>,
    },
    Answer {
        name: String,
        request: String,
        answers: Vec<Selection>,
        /// The whole request as `show` gave it. If its options have changed since, nothing is answered.
        shown: Option<Box<Request>>,
    },
    Interrupt {
        name: String,
    },
    Retry {
        name: String,
    },
    Focus {
        name: String,
        client: Option<String>,
    },
    MarkSeen {
        name: String,
    },
    MarkUnseen {
        name: String,
    },
    Snooze {
        name: String,
        duration: Seconds,
    },

    Queue(TaskParams),
    Tasks {
        name: Option<String>,
    },
    Logs {
        name: String,
    },
    WaitForTask {
        name: String,
        id: u64,
        timeout: Option<Seconds>,
    },
    CancelTask {
        name: String,
        id: String,
    },
    Unschedule {
        name: String,
        id: String,
    },

    Start(LaunchParams),
    Create(LaunchParams),
    Run(LaunchParams),
    Stop {
        name: String,
    },
    Resume {
        name: String,
        dir: Option<PathBuf>,
        #[serde(default)]
        fork: bool,
        via: Option<Via>,
        #[serde(default)]
        dry_run: bool,
    },
    ResumeOrStart {
        name: String,
    },
    Adopt {
        name: String,
        new_name: Option<String>,
    },
    Destroy {
        name: String,
        #[serde(default)]
        force: bool,
        #[serde(default)]
        keep: bool,
    },
    Rename {
        name: String,
        new_name: String,
    },
    Tag {
        name: String,
        #[serde(default)]
        tags: Vec<String>,
        #[serde(default)]
        remove: bool,
    },
    Merge {
        name: String,
        into: Option<String>,
        method: Option<MergeMethod>,
        message: Option<String>,
        #[serde(default)]
        keep: bool,
    },

    GetCanvas {
        name: String,
    },
    SetCanvas {
        name: String,
        html: String,
        title: Option<String>,
    },
    ClearCanvas {
        name: String,
    },
}

impl Call {
    /// Whether the call waits for an agent, and so may never end.
    pub fn waits(&self) -> bool {
        matches!(
            self,
            Self::Subscribe { .. }
                | Self::Wait { .. }
                | Self::WaitForTask { .. }
                | Self::Send { wait: true, .. }
                | Self::RunTurn { .. }
        )
    }

    /// Whether the call may change something. If its answer is lost, nobody knows whether it did.
    pub fn has_effects(&self) -> bool {
        !matches!(
            self,
            Self::Initialize { .. }
                | Self::Ping {}
                | Self::Snapshot {}
                | Self::Subscribe { .. }
                | Self::List { .. }
                | Self::Show { .. }
                | Self::Screen { .. }
                | Self::Diff { .. }
                | Self::Path { .. }
                | Self::Wait { .. }
                | Self::Events { .. }
                | Self::Doctor {}
                | Self::Sessions { .. }
                | Self::Usage { .. }
                | Self::Tasks { .. }
                | Self::Logs { .. }
                | Self::WaitForTask { .. }
                | Self::GetCanvas { .. }
        )
    }
}

/// A duration, as a number of seconds.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = std::time::TryFromFloatSecsError;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        Duration::try_from_secs_f64(seconds).map(Self)
    }
}

impl From<Seconds> for f64 {
    fn from(Seconds(duration): Seconds) -> Self {
        duration.as_secs_f64()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TaskParams {
    pub name: String,
    pub text: Prompt,
    #[serde(default)]
    pub priority: i32,
    #[serde(default)]
    pub if_ok: bool,
    pub sender: Option<Sender>,
    pub origin: Option<String>,
    /// How many rules in a row led to the task.
    #[serde(default)]
    pub depth: u32,
    /// How many prompts from one agent to another led to it.
    #[serde(default)]
    pub hops: u32,
}

/// The options of `tmuster start`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct LaunchParams {
    pub name: Option<String>,
    pub host: Option<String>,
    pub prompt: Option<Prompt>,
    pub template: Option<String>,
    pub kind: Option<String>,
    pub via: Option<Via>,
    pub archetype: Option<Archetype>,
    pub dir: Option<PathBuf>,
    pub worktree: Option<String>,
    pub base: Option<String>,
    pub worktree_dir: Option<String>,
    pub tags: Vec<String>,
    pub model: Option<String>,
    pub permission_mode: Option<String>,
    pub args: Vec<String>,
    pub timeout: Option<Seconds>,
    pub dry_run: bool,
}

/// The result of `initialize`.
#[derive(Default, Serialize, Deserialize)]
pub struct ServerInfo {
    pub version: String,
    /// Two processes that see the same agents have the same identity.
    pub identity: String,
    pub now: Timestamp,
}

/// The result of `snapshot`, and the parameters of `update`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StateUpdate {
    #[serde(deserialize_with = "readable_items")]
    pub agents: Vec<Agent>,
    /// The managed agents that have no process.
    #[serde(deserialize_with = "readable_items")]
    pub stopped: Vec<Agent>,
    pub terminals: Vec<AttachedTerminal>,
    /// The events since the last update.
    #[serde(deserialize_with = "readable_items")]
    pub events: Vec<Event>,
    /// What to pass as `after`, to go on from this update.
    pub last_event: u64,
}

/// A terminal that a tmux client runs in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachedTerminal {
    pub tty: String,
    /// When its first process started.
    pub opened: Timestamp,
    /// The TCP port that its ssh connection comes from.
    pub ssh_port: Option<u16>,
    /// The agents of its session.
    pub agents: Vec<AgentId>,
    /// The agents of its active pane.
    pub active: Vec<AgentId>,
}

/// Skips an item that only a newer release can read, so that the others are not lost with it.
fn readable_items<'de, D: serde::Deserializer<'de>, T: serde::de::DeserializeOwned>(
    list: D,
) -> Result<Vec<T>, D::Error> {
    Ok(Vec::deserialize(list)?.into_iter().flat_map(serde_json::from_value).collect())
}
