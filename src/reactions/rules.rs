//! Runs the command of an `[[on]]` rule, and queues its prompt.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, ensure};

use crate::config::rules::Rule;
use crate::context::Context;
use crate::events::reaction::{MatchedRule, RULE_VARIABLES};
use crate::model::agent::Agent;
use crate::model::event::Event;
use crate::model::prompt::Prompt;
use crate::model::task::Sender;
use crate::model::text;
use crate::state::refresh;
use crate::store::cache::Cache;
use crate::store::error_log;
use crate::system::files::Lock;
use crate::system::job::{self, Interrupts};
use crate::system::paths;
use crate::tasks::queue::{self, NewTask};

/// Rules that trigger each other stop after this many in a row.
const MAX_DEPTH: u32 = 4;
/// A command that hangs must not fill the machine with copies of itself.
const MAX_PARALLEL_RUNS: usize = 64;

/// Runs the rule for each of its events in turn. Each failure goes to the log.
pub fn run(context: &Context, MatchedRule { rule, events }: &MatchedRule) {
    for (event, depth) in events {
        let outcomes = if *depth > MAX_DEPTH {
            vec![Err(anyhow!("{MAX_DEPTH} rules in a row led to that, so it was not run; break the loop"))]
        } else {
            vec![queue_prompt(context, rule, event, *depth), run_command(context, rule, event, *depth)]
        };
        for error in outcomes.into_iter().filter_map(Result::err) {
            error_log::record(context, &format!("the rule at {} failed on {}: {error:#}", rule.origin, event.event));
        }
    }
}

fn queue_prompt(context: &Context, rule: &Rule, event: &Event, depth: u32) -> Result<()> {
    let Rule { prompt: Some(pattern), to, owner, origin, priority, .. } = rule else { return Ok(()) };
    let subject = event.agent.as_ref().map(|agent| &agent.name);
    let recipient = to.as_ref().or(owner.as_ref()).or(subject).context("the event has no agent; set `to`")?;
    // Splitting first keeps a `{name}` within the event's text from being replaced.
    let name = subject.map_or("", String::as_str);
    let parts: Vec<String> = pattern.split("{text}").map(|part| part.replace("{name}", name)).collect();
    let prompt = Prompt::new(&parts.join(event.text.as_deref().unwrap_or_default()))?;
    // One agent's reply must not become a slash command for another.
    ensure!(!prompt.is_command() || pattern.starts_with('/'), "its text would be taken for a command");
    let origin = format!("rule at {origin}");
    let task =
        NewTask { prompt: &prompt, sender: Sender::Rule, origin, priority: *priority, depth, hops: 0, if_ok: false };
    let scan = refresh::now(context);
    let is_namesake = |agent: &&Agent| agent.lifecycle.is_none() && agent.name.eq_ignore_ascii_case(recipient);
    let is_for_owner = to.is_none() && owner.is_some();
    ensure!(!is_for_owner || !scan.agents().iter().any(is_namesake), "a hand-started agent has the name {recipient}");
    queue::enqueue(context, &scan, recipient, &task).map(drop)
}

fn run_command(context: &Context, rule: &Rule, event: &Event, depth: u32) -> Result<()> {
    let Some((program, arguments)) = rule.run.split_first() else { return Ok(()) };
    let _slot = lock_free_slot(context, rule)?;
    let mut command = Command::new(paths::expand(program));
    // Any tmuster process may have found the event, so its pane and folder mean nothing to the rule.
    command.args(arguments).current_dir(paths::home().unwrap_or_else(|| "/".into())).env_remove("TMUX_PANE");
    command.envs(RULE_VARIABLES.into_iter().zip(variable_values(event, depth)));
    let input = serde_json::to_string(event)? + "\n";
    job::run_checked(&mut command, &input, rule.timeout.unsigned_abs(), Interrupts::Ignore)
}

fn lock_free_slot(context: &Context, rule: &Rule) -> Result<Lock> {
    let cache = Cache::open(context)?;
    let name = text::hash(&rule.origin);
    let lock = |slot: usize| cache.lock(&format!("rules/{name}.{slot}"), Duration::ZERO).transpose();
    (0..MAX_PARALLEL_RUNS)
        .find_map(lock)
        .with_context(|| format!("{MAX_PARALLEL_RUNS} runs of it are still under way"))?
}

/// In the order of `RULE_VARIABLES`. All are set, so that none is inherited from an earlier rule.
fn variable_values(event: &Event, depth: u32) -> [String; RULE_VARIABLES.len()] {
    let field = |read: fn(&Agent) -> Option<String>| event.agent.as_ref().and_then(read).unwrap_or_default();
    [
        depth.to_string(),
        event.event.clone(),
        event.text.clone().unwrap_or_default(),
        field(|agent| Some(agent.name.clone())),
        field(|agent| Some(agent.kind.clone())),
        field(|agent| Some(agent.status.to_string())),
        field(|agent| Some(agent.reason?.to_string())),
        // A remote folder must not be taken for the local one of the same path.
        field(|agent| agent.project_path.clone().filter(|_| agent.host.is_none())),
        field(|agent| agent.pane.clone()),
        field(|agent| agent.session_id.clone()),
        field(|agent| agent.host.clone()),
    ]
}
