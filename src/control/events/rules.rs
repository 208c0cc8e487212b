//! Runs the commands of `[[on]]` rules.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::config::rules::Rule;
use crate::model::agent::Agent;
use crate::model::event::Event;
use crate::store::cache::Cache;
use crate::store::log;
use crate::system::files::Lock;
use crate::system::job::{self, Interrupts};
use crate::system::paths;

const DEPTH_VARIABLE: &str = "TMUSTER_DEPTH";
pub const VARIABLES: [&str; 10] = [
    DEPTH_VARIABLE,
    "TMUSTER_EVENT",
    "TMUSTER_TEXT",
    "TMUSTER_NAME",
    "TMUSTER_KIND",
    "TMUSTER_STATUS",
    "TMUSTER_REASON",
    "TMUSTER_PROJECT",
    "TMUSTER_PANE",
    "TMUSTER_SESSION",
];
/// An event that so many rules led to sets off no more.
const DEEPEST: u32 = 4;
/// A command that hangs must not fill the machine with copies of itself.
const RUNS_AT_ONCE: usize = 64;

/// How many rules led to this process.
pub fn depth() -> u32 {
    std::env::var(DEPTH_VARIABLE).ok().and_then(|depth| depth.parse().ok()).unwrap_or_default()
}

/// One rule, and the events to run it for in turn.
#[derive(Serialize, Deserialize)]
pub struct Job {
    rule: Rule,
    events: Vec<Event>,
    depth: u32,
}

pub fn within_depth<'a>(rules: &'a [Rule], events: &[Event], depth: u32) -> &'a [Rule] {
    if depth < DEEPEST {
        return rules;
    }
    for Rule { origin, .. } in rules.iter().filter(|rule| events.iter().any(|event| rule.matches(event))) {
        log::swallow(&format!(
            "the rule at {origin} was not run: {DEEPEST} rules in a row led to its event; break the loop"
        ));
    }
    &[]
}

pub fn jobs(rules: &[Rule], events: &[Event], depth: u32) -> Vec<Job> {
    let job = |rule: &Rule| {
        let events: Vec<Event> = events.iter().filter(|event| rule.matches(event)).cloned().collect();
        (!events.is_empty()).then(|| Job { rule: rule.clone(), events, depth: depth + 1 })
    };
    rules.iter().filter(|rule| !rule.run.is_empty()).filter_map(job).collect()
}

impl Job {
    pub fn run(&self) {
        for event in &self.events {
            if let Err(error) = self.slot().and_then(|_slot| self.run_for(event)) {
                log::swallow(&format!("the rule at {} failed on {}: {error:#}", self.rule.origin, event.event));
            }
        }
    }

    fn slot(&self) -> Result<Lock> {
        let (cache, mut hasher) = (Cache::open()?, DefaultHasher::new());
        self.rule.origin.hash(&mut hasher);
        let take = |slot: usize| cache.lock(&format!("rules/{:x}.{slot}", hasher.finish()), Duration::ZERO).transpose();
        (0..RUNS_AT_ONCE).find_map(take).with_context(|| format!("{RUNS_AT_ONCE} runs of it are still under way"))?
    }

    fn run_for(&self, event: &Event) -> Result<()> {
        let (program, arguments) = self.rule.run.split_first().context("it has no command")?;
        let mut command = Command::new(paths::expand(program));
        // Any process may have observed the event, and its pane and folder mean nothing here.
        command.args(arguments).current_dir(paths::home().unwrap_or_else(|| "/".into())).env_remove("TMUX_PANE");
        command.envs(VARIABLES.into_iter().zip(values(event, self.depth)));
        let input = serde_json::to_string(event)? + "\n";
        job::succeed(&mut command, &input, self.rule.timeout.unsigned_abs(), Interrupts::Ignore)
    }
}

/// In the order of `VARIABLES`. All are set, so that none is inherited from an earlier rule.
fn values(event: &Event, depth: u32) -> [String; VARIABLES.len()] {
    let field = |read: fn(&Agent) -> Option<String>| event.agent.as_ref().and_then(read).unwrap_or_default();
    [
        depth.to_string(),
        event.event.clone(),
        event.text.clone().unwrap_or_default(),
        field(|agent| Some(agent.name.clone())),
        field(|agent| Some(agent.kind.clone())),
        field(|agent| Some(agent.status.to_string())),
        field(|agent| Some(agent.reason?.to_string())),
        field(|agent| agent.project_path.clone()),
        field(|agent| agent.pane.clone()),
        field(|agent| agent.session_id.clone()),
    ]
}
