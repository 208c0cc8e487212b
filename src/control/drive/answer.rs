//! Answers a permission prompt: this one, once.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::{Handle, condition};
use crate::agents::driving::{Approval, Dialog};
use crate::model::agent::Agent;
use crate::model::status::{Reason, Status};
use crate::model::text;
use crate::model::text::essence;
use crate::system::patience::poll;
use crate::terminal::tmux::glance::Glance;

/// An agent can say that it waits a moment before it has drawn the dialog.
const DRAWING: Duration = Duration::from_secs(2);
/// Agents ignore a key that comes with the dialog, as one meant for something else.
const STEADY: Duration = Duration::from_millis(300);
const TAKING: Duration = Duration::from_secs(5);
const MOVES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Approve,
    Deny,
}

/// What the user was shown, or the caller saw.
pub struct Request {
    pub activity: Option<String>,
    pub since: Timestamp,
    pub screen: Option<Glance>,
}

impl Request {
    pub fn of(agent: &Agent) -> Self {
        Self { activity: agent.activity.clone(), since: agent.since, screen: None }
    }

    fn is_that_of(&self, agent: &Agent) -> bool {
        agent.status == Status::Waiting && (self.since, &self.activity) == (agent.since, &agent.activity)
    }
}

/// Returns what was answered, in words.
pub fn answer(handle: &Handle, request: &Request, answer: Answer) -> Result<String> {
    let changed = || handle.refusal("asks something else now, so nothing was answered; look again");
    let ensure_same_request = || {
        let agent = handle.observe()?.agent;
        if agent.reason != Some(Reason::Permission) {
            return Err(handle.refusal(&format!("is {}, and not at a permission prompt", condition(&agent))));
        }
        request.is_that_of(&agent).then_some(()).ok_or_else(changed)
    };
    ensure_same_request()?;
    let read = || Ok((handle.driver.permission)(&handle.glance()?));
    let first = poll(DRAWING, read)?.ok_or_else(|| {
        handle.refusal("shows no permission prompt that tmuster knows, or has an answer half typed; use its pane")
    })?;
    let is_same = |dialog: &Dialog| essence(&dialog.text) == essence(&first.text);
    if request
        .screen
        .as_ref()
        .is_some_and(|shown| !(handle.driver.permission)(shown).is_some_and(|dialog| is_same(&dialog)))
    {
        return Err(changed());
    }
    for _ in 0..MOVES {
        std::thread::sleep(STEADY);
        ensure_same_request()?;
        match (answer, read()?.filter(is_same).ok_or_else(changed)?.approval) {
            (Answer::Deny, _) => handle.press_all(handle.driver.deny)?,
            (Answer::Approve, Approval::Keys(keys)) => handle.press_all(keys)?,
            (Answer::Approve, Approval::MoveFirst(key)) => {
                handle.press(key)?;
                continue;
            }
            (Answer::Approve, Approval::Unknown) => break,
        }
        // The key is never pressed again: the next request may look the same.
        let has_gone_on = || Ok(handle.observe().map_or(true, |now| !request.is_that_of(&now.agent)).then_some(()));
        if poll(TAKING, has_gone_on)?.is_none() && read()?.is_some_and(|dialog| is_same(&dialog)) {
            return Err(handle.refusal("still shows the prompt after the key; look at its pane"));
        }
        let verb = if answer == Answer::Approve { "approved" } else { "denied" };
        return Ok(format!("{verb} for {}: {}", handle.name, describe(request, &first)));
    }
    Err(handle.refusal("offers no answer that is known to mean yes, this once; use its pane"))
}

/// With several calls pending, the agent's files may name another than the dialog does.
fn describe(request: &Request, dialog: &Dialog) -> String {
    let is_shown = |activity: &&String| {
        let subject = activity.split_once(": ").map_or(activity.as_str(), |(_, subject)| subject);
        essence(&dialog.text).contains(&essence(subject))
    };
    let own_words = || text::line(&dialog.text.replace(|mark: char| ('\u{2500}'..='\u{259f}').contains(&mark), " "));
    request.activity.as_ref().filter(is_shown).cloned().unwrap_or_else(own_words)
}
