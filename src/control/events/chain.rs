//! Counts the rules that led to an event, through `emit` and through the turns that their prompts begin.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::model::agent::Agent;
use crate::model::event::Event;
use crate::model::text;
use crate::store::cache::Cache;
use crate::system::process::{Native, Processes};

pub const VARIABLE: &str = "TMUSTER_DEPTH";
const FILE: &str = "chains.json";

/// By pid: the depth of its last prompt from a rule, and the start of that.
type Chains = BTreeMap<u32, (u32, String)>;

/// How many rules led to this process.
pub fn depth() -> u32 {
    std::env::var(VARIABLE).ok().and_then(|depth| depth.parse().ok()).unwrap_or_default()
}

fn start(prompt: &str) -> String {
    text::essence(prompt).chars().take(100).collect()
}

pub fn note_prompt(agent: &Agent, prompt: &str, depth: u32) -> Result<()> {
    let cache = Cache::open()?;
    if depth == 0 && cache.modified(FILE).is_none() {
        return Ok(());
    }
    cache.update(FILE, |chains: &mut Chains| {
        chains.insert(agent.pid, (depth, start(prompt)));
        chains.retain(|pid, (depth, _)| *depth > 0 && Native.process(*pid).is_some());
    })
}

/// It holds until the agent has another prompt.
pub fn depth_of(event: &Event) -> u32 {
    let chained = |agent: &Agent| {
        let (depth, prompt) = Cache::open().ok()?.load::<Chains>(FILE)?.remove(&agent.pid)?;
        let is_its = |words: &Option<String>| words.as_deref().is_some_and(|words| start(words) == prompt);
        (agent.summary.is_none() || is_its(&agent.summary) || is_its(&event.text)).then_some(depth)
    };
    event.agent.as_ref().and_then(chained).unwrap_or_default()
}
