//! Waits for the turn that a prompt began, and finds its reply.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::context::Context;
use crate::model::agent::{Agent, Message, Speaker};
use crate::model::error::{ErrorKind, refused, timeout};
use crate::model::evidence::{Claim, Phase};
use crate::model::prompt::Prompt;
use crate::model::status::{Reason, Status};
use crate::model::text::normalized;
use crate::scan::{Observed, Scan};
use crate::state::{refresh, wait};
use crate::system::deadline::Deadline;

/// An agent can be at rest this long before its files have the end of the turn.
const WRITE_DELAY: Duration = Duration::from_secs(3);
/// A command is over once the agent has been at rest this long. Until then it may still begin a turn.
const COMMAND_REST: Duration = Duration::from_millis(1_500);
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Only this many characters of a prompt are compared, because agents cut, wrap or add to a long one.
const COMPARED_CHARACTERS: usize = 200;

/// A prompt that an agent has begun on.
pub struct Sent {
    pub observed: Observed,
    /// Just before it was sent.
    pub at: Timestamp,
}

/// `on_request` is called each time that the agent waits for the user. The reply is empty for a command that has
/// none, such as `/compact`.
pub fn wait(
    context: &Context,
    sent: &Sent,
    prompt: &Prompt,
    deadline: Deadline<'_>,
    on_request: &dyn Fn(&Agent),
) -> Result<String> {
    let name = &sent.observed.agent.name;
    let began = context.clock.instant();
    let mut at_rest_since = None;
    loop {
        context.ensure_not_cancelled()?;
        let scan = refresh::now(context);
        let Some(observed) = scan.observed.iter().find(|each| each.process == sent.observed.process) else {
            return prompt
                .is_quit()
                .then(String::new)
                .ok_or_else(|| refused(format!("{name} exited before it replied"), ""));
        };
        // If the clock has been set back, the reply carries an earlier time than the prompt did.
        let turn = Turn { observed, prompt, sent_at: sent.at.min(context.now() - context.clock.elapsed(began)) };
        let (reply, is_followed) = turn.find_reply(&scan)?.unwrap_or_default();
        let has_ended = observed.ended && observed.since >= turn.sent_at && scan.recheck_at.is_none();
        let wanted: &[Status] = match (observed.agent.status, reply) {
            // The user, or a queue, may have begun the next turn already.
            (_, Some(reply)) if is_followed => return Ok(reply),
            (Status::Error, _) if has_ended && turn.is_failure_new() => return Err(failure(&observed.agent)),
            (Status::Done | Status::Idle, Some(reply)) if has_ended => return Ok(reply),
            (Status::Waiting, _) => {
                on_request(&observed.agent);
                &[Status::Running, Status::Error, Status::Done, Status::Idle]
            }
            (Status::Running, _) => &[Status::Waiting, Status::Error, Status::Done, Status::Idle],
            // After a command, `unknown` can last: the command's panel hides the part of the screen that shows the status.
            (Status::Unknown, _) if !prompt.is_command() => {
                &[Status::Waiting, Status::Error, Status::Done, Status::Idle]
            }
            (_, reply) => {
                let rest = context.clock.elapsed(*at_rest_since.get_or_insert_with(|| context.clock.instant()));
                if rest > turn.longest_rest() || (deadline.has_passed() && turn.was_interrupted()) {
                    return turn.outcome_at_rest(reply);
                }
                &[]
            }
        };
        if deadline.has_passed() {
            let rest = if wanted.is_empty() { "its files hold no reply yet" } else { "its turn goes on" };
            return Err(timeout(format!("timed out: {name} is {}, and {rest}", observed.agent.describe_status()), ""));
        }
        if wanted.is_empty() {
            context.clock.sleep(deadline.cap(POLL_INTERVAL));
        } else {
            at_rest_since = None;
            let _the_next_scan_decides = wait::until(context, observed, wanted, deadline);
        }
    }
}

/// The reply to a prompt whose turn has ended.
pub fn find(scan: &Scan, observed: &Observed, prompt: &Prompt, sent_at: Timestamp) -> Result<Option<String>> {
    Ok(Turn { observed, prompt, sent_at }.find_reply(scan)?.and_then(|(reply, _)| reply))
}

/// The prompt's turn, as one scan shows it.
struct Turn<'a> {
    observed: &'a Observed,
    prompt: &'a Prompt,
    sent_at: Timestamp,
}

impl Turn<'_> {
    /// How long the agent may seem at rest before it is certain that no reply is coming.
    fn longest_rest(&self) -> Duration {
        if self.prompt.is_command() {
            COMMAND_REST
        } else if self.observed.has_status_file() || self.was_interrupted() {
            WRITE_DELAY
        } else {
            // Laying out a long prompt can freeze the screen that shows the status, so each byte adds a millisecond.
            WRITE_DELAY + Duration::from_millis(self.prompt.text().len() as u64)
        }
    }

    /// Whether the agent's files say that this turn was interrupted. A frozen screen can only suggest that.
    fn was_interrupted(&self) -> bool {
        let is_new_interruption = |claim: &Claim| claim.phase == Phase::Interrupted && claim.at > Some(self.sent_at);
        self.observed.agent.reason == Some(Reason::Interrupted) && self.observed.claims.iter().any(is_new_interruption)
    }

    /// After a command, the status is still that of the turn before it, though its time may be new.
    fn is_failure_new(&self) -> bool {
        let is_old_failure =
            |claim: &Claim| matches!(claim.phase, Phase::Failed(_)) && claim.at.is_some_and(|at| at < self.sent_at);
        !(self.prompt.is_command() && self.observed.claims.iter().any(is_old_failure))
    }

    /// The outcome when the agent stays at rest, and shows no turn that ended with a reply to the prompt.
    fn outcome_at_rest(&self, reply: Option<String>) -> Result<String> {
        if self.prompt.is_command() && !self.was_interrupted() {
            return Ok(reply.unwrap_or_default());
        }
        let agent = &self.observed.agent;
        let cause = match agent.reason {
            None => "has finished, and its files hold no reply to this prompt".to_owned(),
            Some(_) => format!("is {}, and did not finish a reply", agent.describe_status()),
        };
        reply
            .filter(|_| self.observed.ended)
            .ok_or_else(|| refused(format!("{} {cause}", agent.name), "look at its pane"))
    }

    /// The last reply after the prompt's latest use, and whether another prompt has followed.
    fn find_reply(&self, scan: &Scan) -> Result<Option<(Option<String>, bool)>> {
        let messages = scan.conversation(self.observed)?;
        let start: String = normalized(self.prompt.text()).chars().take(COMPARED_CHARACTERS).collect();
        let is_prompt = |message: &Message| message.role == Speaker::User && normalized(&message.text).contains(&start);
        // A file that is written late may still end with an earlier use of the same prompt.
        let is_stale = |message: &Message| message.at.is_some_and(|at| at < self.sent_at);
        let Some(asked) = messages.iter().rposition(is_prompt).filter(|index| !is_stale(&messages[*index])) else {
            // A custom command is stored as the prompt that it stands for, or not at all.
            let is_new_reply =
                |message: &&Message| message.role == Speaker::Assistant && message.at > Some(self.sent_at);
            let reply = messages.iter().rfind(is_new_reply).filter(|_| self.prompt.is_command());
            return Ok(reply.map(|reply| (Some(reply.text.clone()), false)));
        };
        let after = &messages[asked + 1..];
        let next = after.iter().position(|message| message.role == Speaker::User);
        let reply = after[..next.unwrap_or(after.len())].iter().rfind(|message| message.role == Speaker::Assistant);
        Ok(Some((reply.map(|reply| reply.text.clone()), next.is_some())))
    }
}

fn failure(agent: &Agent) -> anyhow::Error {
    let cause = agent.reply.as_deref().unwrap_or("it gave no cause");
    ErrorKind::TurnFailed.error(format!("the turn of {} failed: {cause}", agent.name), "")
}
