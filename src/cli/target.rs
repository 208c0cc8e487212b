//! Turns a `NAME` argument into one agent.

use std::io::{IsTerminal, stderr, stdin};

use anyhow::Result;

use crate::model::agent::Agent;
use crate::model::refusal::declined;
use crate::model::select;
use crate::observe::{Look, Observed};
use crate::view::picker::{self, Frame};

pub const HELP: &str = "An agent's name or a unique part of it, a pane id, a pid or a session id";
pub const NO_AGENTS: &str = "no agent is running";

pub fn can_pick() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

pub fn resolve<'a>(look: &'a Look, name: &str) -> Result<&'a Observed> {
    let agents = look.agents();
    let names = |agents: &[&Agent]| agents.iter().map(|agent| format!("\n  {}", agent.name)).collect::<String>();
    let agent = match select::matching(&agents, name).as_slice() {
        [] if agents.is_empty() => return Err(declined(format!("no agent matches {name:?}: {NO_AGENTS}"))),
        [] => return Err(declined(format!("no agent matches {name:?}. These are running:{}", names(&agents)))),
        [only] => *only,
        several if can_pick() => several[picker::pick(several, Frame::Inline, look.now)?],
        several => return Err(declined(format!("{name:?} matches several agents. Name one of:{}", names(several)))),
    };
    look.observed.iter().find(|each| each.agent.pid == agent.pid).ok_or_else(|| declined(NO_AGENTS))
}
