//! Waits until a launched agent is ready and types its first prompt, or says why that failed.

use std::time::Duration;

use anyhow::{Error, Result};

use super::launch::{LaunchMode, Launched};
use super::launch_plan::FirstPrompt;
use crate::context::Context;
use crate::drive::{self, NotSubmitted};
use crate::events::rule_depth;
use crate::model::agent::{Lifecycle, Via};
use crate::model::error::{ErrorKind, refused};
use crate::model::evidence::Source;
use crate::model::status::{Reason, Status};
use crate::model::text;
use crate::scan::{Observed, Scan};
use crate::state::refresh;
use crate::store::launch_logs;
use crate::store::records::Record;
use crate::store::roster::Roster;
use crate::tasks::queue::{self, NewTask};
use crate::terminal::tmux::{Tmux, capture, panes};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
/// A kind whose screens are not known counts as ready once it has lived this long.
const UNKNOWN_KIND_DELAY: Duration = Duration::from_secs(2);
/// Codex draws an input box while it is still loading. With no other evidence, the box is believed after this long.
const BOX_ONLY_DELAY: Duration = Duration::from_secs(10);
/// Gemini CLI shows its input box before it loads a conversation or opens its trust dialog, and either loses a prompt.
const SETTLE_DELAY: Duration = Duration::from_millis(1_500);

/// Returns once the agent takes input, or has begun on its first prompt. After most errors it is still running.
pub fn wait(context: &Context, launched: &Launched, timeout: Option<Duration>) -> Result<()> {
    let Launched { plan, pane, instance, .. } = launched;
    let name = &plan.record.name;
    let prompt_deadline = context.deadline(timeout);
    let timeout = timeout.unwrap_or(DEFAULT_TIMEOUT);
    let ready = poll_until_ready(context, launched, timeout)?;
    // A service's pane remains after a failure, which is how a crash is told from quitting.
    panes::remain_on_exit(Tmux(&instance.socket), &pane.id, plan.record.archetype.restarts().then_some("failed"))?;
    set_lifecycle(context, launched, Lifecycle::Running)?;
    let not_ready = |kind: ErrorKind, cause: String| {
        let queued = queue_first_prompt(context, launched)?;
        Err(kind.error(cause + &queued, format!("go there with: tmuster focus {}", pane.id)))
    };
    let Some((scan, observed)) = ready else {
        return not_ready(ErrorKind::Timeout, format!("{name} is not up after {timeout:?}"));
    };
    if observed.agent.reason == Some(Reason::Dialog) {
        return not_ready(
            ErrorKind::Refused,
            format!("{name} waits at a start-up dialog, which tmuster never answers by itself"),
        );
    }
    let FirstPrompt::ToType(prompt) = &plan.first_prompt else { return Ok(()) };
    let control = drive::connect(context, &scan, &observed, prompt_deadline).and_then(|control| {
        drive::ensure_ready(&*control)?;
        Ok(control)
    });
    match control.map(|control| drive::send_to_ready(context, &*control, prompt, rule_depth::of_caller(context))) {
        Ok(Ok(_)) => Ok(()),
        Ok(Err(error)) if !error.is::<NotSubmitted>() => Err(error.context("it is up, but its first prompt failed")),
        Ok(Err(obstacle)) | Err(obstacle) => {
            let obstacle = crate::model::error::Error::from(obstacle);
            not_ready(obstacle.kind, obstacle.message)
        }
    }
}

/// `None` if the time ran out.
fn poll_until_ready(context: &Context, launched: &Launched, timeout: Duration) -> Result<Option<(Scan, Observed)>> {
    let plan = &launched.plan;
    let types_prompt = matches!(plan.first_prompt, FirstPrompt::ToType(_));
    let mut first_ready = None;
    context.poll(timeout, || {
        let scan = refresh::now(context);
        let is_it = |each: &&Observed| is_in_pane(launched, &scan, each) && is_ready(context, launched, &scan, each);
        let Some(observed) = scan.observed.iter().find(is_it).cloned() else {
            return if launched.instance.is_alive(context) {
                Ok(None)
            } else {
                Err(clean_up_after_exit(context, launched))
            };
        };
        let driver = scan.registry.get(&plan.record.kind).and_then(|kind| kind.driver());
        let needs_to_settle = plan.record.via == Via::Terminal
            && (plan.record.session.has_begun
                || plan.forked_from.is_some()
                || (types_prompt && driver.is_some_and(|driver| driver.has_late_dialog)));
        let ready_for = context.clock.elapsed(*first_ready.get_or_insert_with(|| context.clock.instant()));
        Ok((!needs_to_settle || ready_for >= SETTLE_DELAY).then_some((scan, observed)))
    })
}

fn is_in_pane(launched: &Launched, scan: &Scan, observed: &Observed) -> bool {
    scan.pane_of(&observed.agent)
        .is_some_and(|(server, pane)| server.pid == launched.instance.server.pid && pane.id == launched.pane.id)
        && observed.agent.kind == launched.plan.record.kind
}

fn is_ready(context: &Context, launched: &Launched, scan: &Scan, observed: &Observed) -> bool {
    if launched.plan.record.via == Via::Acp {
        return observed.agent.via == Via::Acp && observed.agent.status != Status::Unknown;
    }
    let age = context.clock.elapsed(launched.began);
    let Some(driver) = scan.registry.get(&observed.agent.kind).and_then(|kind| kind.driver()) else {
        return observed.agent.status != Status::Unknown || age > UNKNOWN_KIND_DELAY;
    };
    let shows_input_box = || {
        let screen = capture::screen(Tmux(&launched.instance.socket), &launched.pane.id);
        screen.is_ok_and(|screen| (driver.input)(&screen).is_some())
    };
    // OpenCode takes a prompt before it has made the fork, and begins another session with it.
    let (session, parent) = (&observed.agent.session_id, &launched.plan.forked_from);
    let is_before_fork = parent.is_some() && (session.is_none() || session == parent);
    let has_turn = observed.details.prompt.is_some() && (observed.ended || observed.agent.status == Status::Running);
    match (observed.agent.status, &launched.plan.first_prompt) {
        (Status::Unknown, _) => false,
        (Status::Waiting, _) => true,
        _ if is_before_fork && age < BOX_ONLY_DELAY => false,
        (_, FirstPrompt::InArguments) | (Status::Running, FirstPrompt::None) => has_turn,
        (Status::Running, FirstPrompt::ToType(_)) => false,
        _ => {
            (observed.claims.iter().any(|claim| claim.source != Source::Screen) || age > BOX_ONLY_DELAY)
                && shows_input_box()
        }
    }
}

/// For a prompt that cannot be typed yet. Returns the words that say so, to add to an error.
fn queue_first_prompt(context: &Context, Launched { plan, .. }: &Launched) -> Result<String> {
    let FirstPrompt::ToType(prompt) = &plan.first_prompt else { return Ok(String::new()) };
    let task = NewTask::from_caller(context, prompt, "start");
    let (_, task) = queue::enqueue(context, &refresh::now(context), &plan.record.name, &task)?;
    Ok(format!(", so the prompt is queued as task {} and will be sent when the agent is ready", task.id))
}

fn set_lifecycle(context: &Context, launched: &Launched, lifecycle: Lifecycle) -> Result<()> {
    match launched.mode {
        LaunchMode::Managed => Record::set_lifecycle(context, &launched.plan.record.name, lifecycle),
        LaunchMode::Unmanaged { .. } => Ok(()),
    }
}

/// The agent exited as it started. Closes its pane, and returns an error that quotes its last output.
fn clean_up_after_exit(context: &Context, launched: &Launched) -> Error {
    let Launched { plan, pane, instance, .. } = launched;
    let tmux = Tmux(&instance.socket);
    // tmux may not have read all of the output until it marks the pane as dead.
    let status = context.poll(Duration::from_millis(500), || panes::exit_status(tmux, &pane.id, pane.pid));
    let output = panes::last_output(tmux, &pane.id).unwrap_or_default();
    if launched.mode == LaunchMode::Managed {
        let status = status.ok().flatten().map(|status| format!(", with {status}")).unwrap_or_default();
        launch_logs::record_exit(context, &plan.record, &format!("exited as it started{status}"), Some(&output));
    }
    let output = text::last_lines(&output);
    // A failure here is ignored: the exit matters more to the user.
    let _ = (
        panes::close_if_dead(tmux, &pane.id, pane.pid),
        Roster::remove(context, instance.process),
        // A service that is being restarted may have tries left.
        set_lifecycle(context, launched, if plan.is_restart { Lifecycle::Starting } else { Lifecycle::Error }),
    );
    refused(format!("{} exited as it started:{output}", plan.record.name), "")
}
