//! Prompts, answers, interrupts and stops agents.
//!
//! Each function here checks its guards and then acts through a `Control`. One `Control` types into a tmux pane, and
//! repeats the guards just before each key. One sends commands to an ACP agent's host, and one to the
//! tmuster of another machine. Those repeat the guards too.

mod acp;
pub mod answer;
mod control;
#[cfg(test)]
pub mod fake;
pub mod follow;
pub mod guards;
mod pane;
mod prompt;
mod remote;
pub mod reply;
#[cfg(test)]
mod tests;

use anyhow::Result;

use crate::context::Context;
use crate::model::agent::Via;
use crate::scan::{Observed, Scan};
use crate::system::deadline::Deadline;
pub use control::{Control, NotAccepted, NotSubmitted};
pub use pane::{read_request, read_request_once_drawn};
pub use prompt::{ensure_ready, retry, send, send_to_ready};
pub use remote::RemoteControl;
pub use reply::Sent;

/// Takes exclusive control of an agent, until the result is dropped. The deadline bounds the wait for that, and `send`.
pub fn connect<'a>(
    context: &'a Context,
    scan: &Scan,
    observed: &Observed,
    deadline: Deadline<'a>,
) -> Result<Box<dyn Control + 'a>> {
    Ok(match observed.agent.via {
        Via::Terminal => Box::new(pane::PaneControl::new(context, scan, observed, deadline)?),
        Via::Acp => Box::new(acp::AcpControl::new(context, observed)),
    })
}

pub fn interrupt(control: &dyn Control) -> Result<()> {
    guards::ensure_in_turn(&control.observe()?.agent)?;
    control.interrupt()
}

/// Asks the agent to quit, under the same guards as a prompt.
pub fn ask_to_quit(control: &dyn Control) -> Result<()> {
    ensure_ready(control)?;
    control.stop()
}
