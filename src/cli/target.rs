//! Turns a `NAME` argument into one agent.

use std::io::{IsTerminal, stderr, stdin};

use anyhow::Result;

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
        [only] => *only,
        several if can_pick() => {
            picker::pick(&Scene::unfiltered(several.to_vec(), &look.config, look.now), Frame::Inline)?
        }
        several => return Err(declined(format!("{name:?} matches several agents. Name one of:{}", names(several)))),
    };
    look.find(agent).ok_or_else(|| declined(NO_AGENTS))
}
