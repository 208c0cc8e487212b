//! Runs the commands of `[[on]]` rules, and queues their prompts.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::chain;
use crate::config::rules::Rule;
use crate::control::drive::prompt::Prompt;
use crate::control::{queue, refresh};
use crate::model::agent::Agent;
use crate::model::event::Event;
use crate::model::text;
use crate::store::cache::Cache;
use crate::store::log;
use crate::store::queues::Task;
use crate::system::files::Lock;
use crate::system::job::{self, Interrupts};
use crate::system::paths;

pub const VARIABLES: [&str; 10] = [
    chain::VARIABLE,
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

/// One rule, and the events to run it for in turn, each with how many rules that makes.
#[derive(Serialize, Deserialize)]
pub struct Job {
    rule: Rule,
    events: Vec<(Event, u32)>,
}

pub fn jobs(rules: &[Rule], events: &[Event], depth: u32) -> Vec<Job> {
    let job = |rule: &Rule| {
        let deepened = |event: &Event| (event.clone(), depth.max(chain::depth_of(event)) + 1);
        let events: Vec<(Event, u32)> = events.iter().filter(|event| rule.matches(event)).map(deepened).collect();
        (!events.is_empty()).then(|| Job { rule: rule.clone(), events })
    };
    rules.iter().filter(|rule| !rule.run.is_empty() || rule.prompt.is_some()).filter_map(job).collect()
}

impl Job {
    pub fn run(&self) {
        for (event, depth) in &self.events {
            let outcomes = if *depth > DEEPEST {
                vec![Err(anyhow!("{DEEPEST} rules in a row led to that, so it was not run; break the loop"))]
            } else {
                vec![self.prompt_for(event, *depth), self.run_for(event, *depth)]
            };
            for error in outcomes.into_iter().filter_map(Result::err) {
                log::swallow(&format!("the rule at {} failed on {}: {error:#}", self.rule.origin, event.event));
            }
        }
    }

    fn prompt_for(&self, event: &Event, depth: u32) -> Result<()> {
        let Rule { prompt: Some(prompt), to, owner, origin, priority, .. } = &self.rule else { return Ok(()) };
        let subject = event.agent.as_ref().map(|agent| &agent.name);
        let addressee = to.as_ref().or(owner.as_ref()).or(subject).context("the event has no agent; set `to`")?;
        let name = subject.map_or("", String::as_str);
        let filled = prompt.split("{text}").map(|part| part.replace("{name}", name)).collect::<Vec<String>>();
        let filled = Prompt::new(&filled.join(event.text.as_deref().unwrap_or_default()))?;
        // An agent's words must not become a command of another's.
        ensure!(!filled.is_command() || prompt.starts_with('/'), "its text would be taken for a command");
        let task = Task { origin: format!("rule at {origin}"), priority: *priority, depth, ..Task::default() };
        queue::enqueue(addressee, &filled, task, &refresh::look()).map(drop)
    }

    fn slot(&self) -> Result<Lock> {
        let cache = Cache::open()?;
        let name = text::digest(&self.rule.origin);
        let take = |slot: usize| cache.lock(&format!("rules/{name}.{slot}"), Duration::ZERO).transpose();
        (0..RUNS_AT_ONCE).find_map(take).with_context(|| format!("{RUNS_AT_ONCE} runs of it are still under way"))?
    }

    fn run_for(&self, event: &Event, depth: u32) -> Result<()> {
        let Some((program, arguments)) = self.rule.run.split_first() else { return Ok(()) };
        let _slot = self.slot()?;
        let mut command = Command::new(paths::expand(program));
        // Any process may have observed the event, and its pane and folder mean nothing here.
        command.args(arguments).current_dir(paths::home().unwrap_or_else(|| "/".into())).env_remove("TMUX_PANE");
        command.envs(VARIABLES.into_iter().zip(values(event, depth)));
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
