//! Submits a prompt.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::prompt::Prompt;
use super::{Handle, condition};
use crate::agents::driving::Input;
use crate::control::events;
use crate::model::refusal::Refusal;
use crate::model::status::{Reason, Status};
use crate::model::{event, text};
use crate::observe::Observed;
use crate::system::patience::poll;
use crate::system::process::{Native, Processes};
use crate::view::width;

/// An agent can be at rest a moment before it has drawn its box.
const DRAWING: Duration = Duration::from_millis(600);
const ECHO: Duration = Duration::from_secs(8);
/// Gemini CLI and old Claude Code take an Enter right behind a paste for a part of it.
const AFTER_PASTE: Duration = Duration::from_millis(100);
const ENTER_AGAIN: Duration = Duration::from_secs(2);
const BEGINNING: Duration = Duration::from_secs(30);

/// Returns the agent once its turn has begun.
pub fn send(handle: &Handle, prompt: &Prompt) -> Result<Observed> {
    ensure_ready(handle)?;
    send_to_ready(handle, prompt)
}

/// Only right after `ensure_ready`. After an error the prompt may have been typed.
pub fn send_to_ready(handle: &Handle, prompt: &Prompt) -> Result<Observed> {
    type_in(handle, prompt)?;
    let before = submit(handle, prompt)?;
    let _only_a_count = events::note_prompt(&before.agent, prompt.text(), prompt.depth);
    events::tell(event::SENT, &before.agent, text::brief(prompt.text()));
    let is_first = before.details.prompted_at < Some(before.started);
    let mut pressed = Instant::now();
    let begun = poll(BEGINNING, || {
        if prompt.is_command() && Native.find(handle.process).is_none() {
            return Ok(Some(before.clone()));
        }
        let (input, now) = match input(handle).and_then(|input| Ok((input, handle.observe()?))) {
            // It may have been the command to quit.
            Err(_) if prompt.is_command() => return Ok(None),
            outcome => outcome?,
        };
        let is_in_box = input.is_some_and(|input| prompt.is_shown_as(&input.text));
        let has_begun = now.agent.status.is_in_turn()
            || (now.ended && now.since > prompt.made)
            || now.details.prompted_at > Some(prompt.made);
        if has_begun || (prompt.is_command() && !is_in_box) {
            return Ok(Some(now));
        }
        // An agent that is still starting can drop the key. Any other is only slow, and would get it twice.
        if is_in_box
            && is_first
            && !prompt.is_command()
            && pressed.elapsed() > ENTER_AGAIN
            && submit(handle, prompt).is_ok()
        {
            pressed = Instant::now();
        }
        Ok(None)
    })?;
    let cause = format!("{} was given the prompt, and began no turn in {BEGINNING:?}; look at its pane", handle.name);
    let begun = begun.ok_or(Refusal::TimedOut(cause))?;
    events::tell(event::RECEIVED, &begun.agent, text::brief(prompt.text()));
    Ok(begun)
}

/// Leaves the prompt in the input box. Only right after `ensure_ready`.
pub(super) fn type_in(handle: &Handle, prompt: &Prompt) -> Result<()> {
    handle.paste(&prompt.typed(handle.driver))?;
    poll(ECHO, || Ok(input(handle)?.filter(|input| prompt.is_shown_as(&input.text))))?;
    std::thread::sleep(AFTER_PASTE);
    Ok(())
}

/// At rest, and showing an empty input box.
pub fn ensure_ready(handle: &Handle) -> Result<()> {
    at_rest(handle, handle.observe()?)?;
    match poll(DRAWING, || input(handle))? {
        None => Err(handle.refusal("does not show its input box; close the menu or view that is open")),
        Some(Input { text, .. }) if !text.is_empty() => {
            let start = width::truncate(&text::line(&text), 40);
            Err(handle
                .refusal(&format!("has a draft or a menu in its input box ({start:?}); send or clear that first")))
        }
        Some(_) => Ok(()),
    }
}

/// Presses Enter if the box holds the prompt and nothing else. Returns the agent as it was just before.
pub(super) fn submit(handle: &Handle, prompt: &Prompt) -> Result<Observed> {
    let unsent = "the prompt was typed and not submitted";
    // An agent that is still loading can seem to work for a moment, and the paste can hide all that told its status.
    let is_settled = |now: &Observed| !matches!(now.agent.status, Status::Unknown | Status::Running);
    // The look that ends the wait also decides, as the next might catch another such moment.
    let before = poll(ECHO, || Ok(Some(handle.observe()?).filter(is_settled)))
        .and_then(|settled| at_rest(handle, settled.map_or_else(|| handle.observe(), Ok)?))
        .map_err(|error| error.context(unsent))?;
    let input = input(handle)?.filter(|input| prompt.is_shown_as(&input.text));
    let input = input
        .ok_or_else(|| handle.refusal("shows something else in its input box; look at its pane").context(unsent))?;
    handle.press(input.submit).map_err(|error| error.context(unsent))?;
    Ok(before)
}

fn at_rest(handle: &Handle, observed: Observed) -> Result<Observed> {
    let advice = match (observed.agent.status, observed.agent.reason) {
        (_, Some(Reason::Suspended)) => "bring it back with `fg`",
        (Status::Idle | Status::Done | Status::Error, _) => return Ok(observed),
        (Status::Running, _) => "wait for it, interrupt it, or queue the prompt",
        (Status::Waiting, _) => "answer it first",
        (Status::Unknown | Status::Absent, _) => "it may not take a prompt now",
    };
    Err(handle.refusal(&format!("is {}; {advice}", condition(&observed.agent))))
}

/// A terminal in line mode would submit each line of a paste.
pub(super) fn input(handle: &Handle) -> Result<Option<Input>> {
    let is_raw = Native.find(handle.shown_by).and_then(|process| Native.tty_is_raw(&process)) != Some(false);
    Ok((handle.driver.input)(&handle.glance()?).filter(|_| is_raw))
}
