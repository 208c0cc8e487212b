//! Turns a `NAME` argument into one agent.

use std::io::{IsTerminal, stderr, stdin};

use anyhow::Result;
use jiff::Timestamp;

use crate::control::refresh;
use crate::model::agent::Agent;
use crate::model::refusal::declined;
use crate::model::select;
use crate::observe::{Look, Observed};
use crate::view::picker::{self, Frame};
use crate::view::scene::Scene;

pub const HELP: &str = "An agent's name or a unique part of it, a pane id, a pid or a session id";
pub const NO_AGENTS: &str = "no agent is running";

pub fn can_pick() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

/// The agents that the user's filters let through.
pub fn scene(look: &Look) -> Scene<'_> {
    Scene::new(look.agents(), &look.config, look.now)
}

/// A name reaches an agent that a filter hides, too.
pub fn resolve<'a>(look: &'a Look, name: &str) -> Result<&'a Observed> {
    let agents = look.agents();
    let names = |agents: &[&Agent]| agents.iter().map(|agent| format!("\n  {}", agent.name)).collect::<String>();
    let agent = match select::matching(&agents, name).as_slice() {
        [] if agents.is_empty() => return Err(declined(format!("no agent matches {name:?}: {NO_AGENTS}"))),
        [] => return Err(declined(format!("no agent matches {name:?}. These are running:{}", names(&agents)))),
        [only] => (*only).clone(),
        several if can_pick() => {
            let config = &look.config;
            let rows = |agents: Vec<&Agent>| picker::rows(&Scene::unfiltered(agents, config, Timestamp::now()));
            let follow = || {
                rows(
                    refresh::recent()
                        .agents
                        .iter()
                        .filter(|agent| several.iter().any(|each| each.pid == agent.pid))
                        .collect(),
                )
            };
            picker::pick(rows(several.to_vec()), Frame::Inline, follow)?
        }
        several => return Err(declined(format!("{name:?} matches several agents. Name one of:{}", names(several)))),
    };
    still_running(look, &agent)
}

pub fn still_running<'a>(look: &'a Look, agent: &Agent) -> Result<&'a Observed> {
    look.find(agent).ok_or_else(|| declined(format!("{} has exited", agent.name)))
}
