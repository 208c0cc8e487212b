//! Turns a `NAME` argument into one agent.

use std::io::{IsTerminal, stderr, stdin};

use anyhow::Result;
use clap::Args;
use jiff::Timestamp;

use crate::control::snapshot;
use crate::model::agent::Agent;
use crate::model::refusal::declined;
use crate::model::{select, text};
use crate::observe::{Look, Observed};
use crate::store::records::Record;
use crate::view::picker::{self, Frame};
use crate::view::scene::Scene;

pub const HELP: &str = "An agent's name or a unique part of it, a pane id, a pid or a session id";
pub const EXACT_HELP: &str = "An agent's whole name, a pane id, a pid or a session id";
pub const NO_AGENTS: &str = "no agent is running";

#[derive(Args)]
pub struct ExactName {
    #[arg(help = EXACT_HELP)]
    pub name: String,
}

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
    let agent = match select::matching(&agents, name).as_slice() {
        [] if let Some(record) = Record::managed(name)? => return Err(not_running(&record)),
        [] if agents.is_empty() => return Err(declined(format!("no agent matches {name:?}: {NO_AGENTS}"))),
        [] => return Err(declined(format!("no agent matches {name:?}. These are running:{}", names(&agents)))),
        [only] => (*only).clone(),
        several if can_pick() => {
            let config = &look.config;
            let rows = |agents: Vec<&Agent>| picker::rows(&Scene::unfiltered(agents, config, Timestamp::now()));
            let follow = || {
                rows(
                    snapshot::recent()
                        .agents
                        .iter()
                        .filter(|agent| several.iter().any(|each| each.pid == agent.pid))
                        .collect(),
                )
            };
            picker::pick(rows(several.to_vec()), Frame::Inline, follow, None)?
        }
        several => return Err(declined(format!("{name:?} matches several agents. Name one of:{}", names(several)))),
    };
    still_running(look, &agent)
}

/// For the verbs that act on an agent: a part of a name is not enough.
pub fn resolve_exactly<'a>(look: &'a Look, name: &str) -> Result<&'a Observed> {
    let agents = look.agents();
    match select::exactly(&agents, name)[..] {
        [only] => still_running(look, only),
        [] if let Some(record) = Record::managed(name)? => Err(not_running(&record)),
        [] if agents.is_empty() => Err(declined(format!("no agent is called {name:?}: {NO_AGENTS}"))),
        [] => Err(declined(format!("no agent is called exactly {name:?}. These are running:{}", names(&agents)))),
        ref several => Err(declined(format!("{name:?} matches several agents. Name one of:{}", names(several)))),
    }
}

/// The name, as it is spelt, of the managed agent or the live one that is meant.
pub fn proper_name(look: &Look, name: &str) -> Result<String> {
    Record::managed(name)?.map_or_else(|| Ok(resolve_exactly(look, name)?.agent.name.clone()), |record| Ok(record.name))
}

fn not_running(Record { name, session, .. }: &Record) -> anyhow::Error {
    declined(format!(
        "{name} is not running; use: tmuster {} {name}",
        if session.has_begun { "resume" } else { "start" }
    ))
}

fn names(agents: &[&Agent]) -> String {
    text::indented(agents.iter().map(|agent| &agent.name))
}

pub fn still_running<'a>(look: &'a Look, agent: &Agent) -> Result<&'a Observed> {
    look.find(agent).ok_or_else(|| declined(format!("{} has exited", agent.name)))
}
