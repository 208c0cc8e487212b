//! Starts a managed agent in a new tmux window.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::creation_plan::CreationPlan;
use super::launch_plan::{FirstPrompt, LaunchPlan};
use super::{checks, create, destroy, launch, unsaved, wait_ready, worktree};
use crate::context::Context;
use crate::events;
use crate::model::agent::{Archetype, Lifecycle, Via};
use crate::model::error::refused;
use crate::model::event;
use crate::model::prompt::Prompt;
use crate::scan::Scan;
use crate::store::launch_logs;
use crate::store::queues::Queue;
use crate::store::records::Record;
use crate::system::git;
use crate::tasks::delivery;
use crate::terminal::tmux;

/// Whether `start` may replace this record with a new agent's. It may not if the user set up more than a plain `start` does.
pub fn is_replaceable(record: &Record) -> bool {
    record.resources.is_empty()
        && record.template.is_none()
        && record.archetype == Archetype::Repo
        && record.lifecycle != Lifecycle::Created
}

/// A service goes on with its conversation. Any other agent begins a new one.
pub fn plan(
    context: &Context,
    scan: &Scan,
    record: Record,
    extra: &[String],
    prompt: Option<Prompt>,
) -> Result<LaunchPlan> {
    let kind = scan.registry.require(&record.kind)?;
    if record.archetype.restarts()
        && kind.persistent_arguments(extra) == extra
        && let Some(mut plan) = LaunchPlan::resumed(
            context,
            kind,
            Record { arguments: [&record.arguments, extra].concat(), ..record.clone() },
        )?
    {
        kind.driver().zip(prompt.as_ref()).map(|(driver, prompt)| driver.check_prompt(prompt)).transpose()?;
        plan.first_prompt = prompt.map_or(FirstPrompt::None, FirstPrompt::ToType);
        return Ok(plan);
    }
    LaunchPlan::fresh(context, kind, record, extra, prompt)
}

/// Returns its pane's address.
pub fn start(context: &Context, scan: &Scan, mut plan: LaunchPlan, timeout: Option<Duration>) -> Result<String> {
    checks::ensure_can_start(&plan.record)?;
    plan.record.crashes = 0;
    let launched = launch::in_new_window(context, scan, plan, &tmux::own_socket(&context.environment))?;
    let outcome = wait_ready::wait(context, &launched, timeout);
    if launched.instance.is_alive(context) {
        launched.request_watcher(context)?;
        let name = &launched.plan.record.name;
        if !Queue::load(context, name)?.open().is_empty() {
            delivery::start(context, name)?;
        }
    }
    outcome.map(|()| launched.pane.address)
}

/// Starts an agent whose record the plan changes. If it exits at once, as with a mistyped model, `old` is put back.
pub fn update_and_start(
    context: &Context,
    scan: &Scan,
    plan: LaunchPlan,
    old: &Record,
    timeout: Option<Duration>,
) -> Result<String> {
    let outcome = start(context, scan, plan, timeout);
    if outcome.is_err() && !Record::load(context, &old.name)?.is_some_and(|record| record.is_alive(context)) {
        old.save(context)?;
    }
    outcome
}

/// Creates the agent and starts it. If it exits and has done no work, nothing is left and `replaced` is put back.
pub fn create_and_start(
    context: &Context,
    scan: &Scan,
    creation: &CreationPlan<'_>,
    mut plan: LaunchPlan,
    replaced: Option<Record>,
    timeout: Option<Duration>,
) -> Result<String> {
    let created = create::create(context, creation)?;
    let Record { name, folder, resources, .. } = &created;
    (plan.record.resources, plan.record.folder) = (resources.clone(), folder.clone());
    let outcome = start(context, scan, plan, timeout);
    if outcome.is_ok() || Record::load(context, name)?.is_some_and(|record| record.is_alive(context)) {
        replaced.and_then(|old| context.or_warn(launch_logs::FOLDER.delete(context, old.key())));
        return outcome;
    }
    let has_work = !unsaved::work(resources, context.now()).is_ok_and(|work| work.is_empty())
        || resources.worktree().is_some_and(worktree::has_new_commits);
    if has_work {
        let hint = format!("`tmuster destroy {name}` removes that");
        return outcome.map_err(|error| refused(format!("{error:#}\nits work is kept in {}", folder.display()), hint));
    }
    destroy::undo_creation(context, &created)?;
    events::emit_about(context, event::DESTROYED, &created.to_agent(context, &creation.kind.manifest.label), None);
    replaced.map(|record| record.save(context)).transpose()?;
    outcome
}

/// The project of a stopped agent, if the caller is not in that project.
pub fn other_project<'a>(context: &Context, record: &'a Record) -> Option<&'a Path> {
    let project = match &record.resources.workspace {
        Some(workspace) => &workspace.worktree.as_ref()?.repository,
        None => &record.folder,
    };
    let here = &context.environment.folder;
    let is_here = record.to_agent(context, "").is_in_project(here, git::repository(here).as_deref());
    (!is_here && !record.is_alive(context)).then_some(project)
}

/// A new record with an old name would get the tasks that were written for the old folder.
pub fn ensure_tasks_stay_in_their_folder(context: &Context, old: &Record, new: &Record) -> Result<()> {
    let name = &old.name;
    if old.folder == new.folder || Queue::load(context, name)?.open().is_empty() {
        return Ok(());
    }
    let hint = format!("choose another name, or drop them with: tmuster tasks {name} --cancel all");
    Err(refused(format!("{name} has queued tasks for {}", old.folder.display()), hint))
}

/// Says how to return to a record's conversation, for when `start` replaces it with a new one.
pub fn resume_hint(context: &Context, scan: &Scan, old: &Record) -> Option<String> {
    let kind = scan.registry.get(&old.kind)?;
    let resumed = LaunchPlan::resumed(context, kind, Record { via: Via::Terminal, ..old.clone() }).ok()??;
    // A template's other variables may hold secrets.
    let variables = old.variables.iter().filter(|(name, _)| kind.adapter().variables().contains(&name.as_str()));
    let mut words: Vec<String> = variables.map(|(name, value)| format!("{name}={value}")).collect();
    if !words.is_empty() {
        words.insert(0, "env".to_owned());
    }
    words.push(resumed.program.file_name()?.to_str()?.to_owned());
    words.extend(resumed.arguments);
    let command = shlex::try_join(words.iter().map(String::as_str)).ok()?;
    let id = old.session.id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
    let folder = shlex::try_quote(old.folder.to_str()?).ok()?;
    Some(format!("this is a new conversation. To return to the previous one{id}:\n  cd {folder} && {command}"))
}
