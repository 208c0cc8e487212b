//! Lets an agent start others, and stop those that it started.

use std::path::PathBuf;

use super::caller::Caller;
use super::{messages, rate_limit};
use crate::hosts::Remote;
use crate::lifecycle::destroy;
use crate::lifecycle::parent::Parent;
use crate::model::agent::Agent;
use crate::model::error::{Error, refused};
use crate::ops::start::{AgentOptions, StartRequest};
use crate::ops::stop::Stopped;
use crate::ops::{self, Context, Result, resolve};
use crate::scan::Scan;
use crate::state::refresh;
use crate::store::records::{self, Record};
use crate::tasks::queue;

const MAX_RUNNING_CHILDREN: usize = 8;
const STARTS_PER_HOUR: usize = 30;

pub struct ChildRequest<'a> {
    pub name: &'a str,
    pub prompt: Option<&'a str>,
    /// The folder is relative to the caller's. Without a kind or a template, the child has the caller's kind.
    pub options: AgentOptions,
}

pub fn start(
    context: &Context,
    caller: &Caller,
    ChildRequest { name, prompt, options }: ChildRequest<'_>,
) -> Result<Agent> {
    let prompt = prompt.map(|text| messages::marked_prompt(caller, text)).transpose()?;
    let task = prompt.as_ref().map(|prompt| messages::new_task(context, caller, prompt)).transpose()?;
    // One start at a time, or several calls at once could pass the limit together.
    let _lock = Record::lock_name(context, &format!("children of {}", caller.key), 5 * records::LOCK_TIMEOUT)?;
    let scan = refresh::now(context);
    let is_own = |record: &Record| record.started_by.as_ref() == Some(&caller.key);
    let children: Vec<Record> = Record::all(context).into_iter().flatten().filter(is_own).collect();
    if children.iter().filter(|child| child.is_alive(context)).count() >= MAX_RUNNING_CHILDREN {
        let message = format!("you have {MAX_RUNNING_CHILDREN} agents running, which is the limit");
        return Err(refused(message, "stop one first").into());
    }
    rate_limit::count(context, caller, "starts", STARTS_PER_HOUR)?;
    let parent = parent(context, &scan, caller)?;
    let child_context = &in_place_of(context, &scan, caller, &parent);
    let own_kind = caller.agent.as_ref().map(|agent| agent.kind.clone()).filter(|_| options.template.is_none());
    let options = AgentOptions {
        kind: options.kind.or(own_kind),
        folder: options.folder.or(Some(parent.folder.clone())),
        parent: Some(parent),
        ..options
    };
    if let Some(earlier) = children.iter().find(|child| child.name.eq_ignore_ascii_case(name)) {
        remove_if_stopped(context, &scan, &earlier.name)?;
    }
    let outcome = ops::start::start(child_context, &StartRequest { name: Some(name), options, ..Default::default() });
    // An agent that waits at a start-up dialog is running, and gets its prompt once the user has answered.
    let is_new = |record: &Record| is_own(record) && children.iter().all(|child| child.uid != record.uid);
    let is_running = Record::managed(context, name)?.is_some_and(|record| is_new(&record) && record.is_alive(context));
    let scan = refresh::now(context);
    if let Some(task) = task.filter(|_| is_running) {
        queue::enqueue(context, &scan, name, &task)?;
    }
    match outcome {
        Err(error) if !is_running => return Err(error),
        Err(Error { message, .. }) => context.warn(&format!("{message}; only the user can answer a dialog")),
        Ok(_) => {}
    }
    Ok(resolve::exactly_or_stopped(context, &scan, name)?)
}

pub fn stop(context: &Context, caller: &Caller, name: &str) -> Result<Stopped> {
    if Remote::named(context, name).is_some() {
        return Err(refused(format!("{name} is on another machine, so you cannot stop it"), "ask the user").into());
    }
    let name = resolve::exact_name(context, &refresh::now(context), name)?;
    if Record::managed(context, &name)?.is_none_or(|record| record.started_by.as_ref() != Some(&caller.key)) {
        return Err(refused(format!("you did not start {name}, so you cannot stop it"), "ask the user").into());
    }
    ops::stop::stop(context, &name)
}

fn parent(context: &Context, scan: &Scan, caller: &Caller) -> anyhow::Result<Parent> {
    let agent = caller.agent.as_ref();
    let folder = agent.and_then(|agent| agent.project_path.as_ref()).map(PathBuf::from);
    let folder = folder.unwrap_or_else(|| context.environment.folder.clone());
    match (agent.and_then(|agent| scan.registry.get(&agent.kind)), &caller.record, &caller.observed) {
        (Some(kind), Some(record), _) => Parent::managed(record, kind),
        (Some(kind), None, Some(live)) => Ok(Parent::hand_started(caller.key.clone(), folder, kind, &live.arguments)),
        _ => Ok(Parent::unknown(caller.key.clone(), folder)),
    }
}

/// The context as if the user ran `start` beside the caller: in its folder and tmux session, with its settings' home.
fn in_place_of(context: &Context, scan: &Scan, caller: &Caller, parent: &Parent) -> Context {
    let mut context = context.clone();
    context.environment.folder.clone_from(&parent.folder);
    let variables = &mut context.environment.variables;
    let Some(agent) = &caller.agent else { return context };
    if let (Some(socket), Some(pane)) = (&agent.location.server, &agent.pane) {
        variables.extend([("TMUX".into(), format!("{socket},0,0").into()), ("TMUX_PANE".into(), pane.into())]);
    }
    // The caller's own value can name its private home.
    let stored = caller.record.as_ref().and_then(|record| Some(&record.permissions.as_ref()?.home_variables));
    let home = stored.or(caller.observed.as_ref().map(|observed| &observed.variables));
    for name in scan.registry.get(&agent.kind).map(|kind| kind.adapter().variables()).unwrap_or_default() {
        match home.and_then(|home| home.get(*name)) {
            Some(value) => variables.insert(name.into(), value.into()),
            None => variables.remove(std::ffi::OsStr::new(name)),
        };
    }
    context
}

/// Frees the name of an earlier child, unless that child runs or has a workspace.
fn remove_if_stopped(context: &Context, scan: &Scan, name: &str) -> anyhow::Result<()> {
    let _lock = Record::lock_name(context, name, records::LOCK_TIMEOUT)?;
    let is_unused = |record: &Record| !record.is_alive(context) && record.resources.workspace.is_none();
    Record::managed(context, name)?
        .filter(is_unused)
        .map_or(Ok(()), |record| destroy::destroy(context, scan, &record, false))
}
