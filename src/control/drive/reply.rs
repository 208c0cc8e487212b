//! Waits for the turn that a prompt began, and finds its reply.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::condition;
use super::prompt::Prompt;
use crate::control::{refresh, wait};
use crate::model::agent::{Message, Speaker};
use crate::model::refusal::{Refusal, declined};
use crate::model::status::Status;
use crate::model::text::essence;
use crate::observe::{Look, Observed};

/// An agent can be at rest this long before its files have the end of the turn. Laying out a long prompt can
/// freeze its screen too, so each byte adds a millisecond.
const WRITING: Duration = Duration::from_secs(3);
/// Agents cut, wrap or add to a long prompt.
const TELLING: usize = 200;

/// `begun` is the agent as `send` left it. `on_request` hears of each time that it needs the user.
pub fn of(
    begun: &Observed,
    prompt: &Prompt,
    limit: Option<Duration>,
    on_request: impl Fn(&Observed),
) -> Result<String> {
    let began = Instant::now();
    let name = &begun.agent.name;
    let mut at_rest_since = None;
    let patience = WRITING + Duration::from_millis(prompt.text().len() as u64);
    loop {
        let look = refresh::look();
        let now = look.observed.iter().find(|each| each.process == begun.process);
        let now = now.ok_or_else(|| declined(format!("{name} exited before it replied")))?;
        let (reply, is_followed) = exchange(&look, now, prompt)?.unwrap_or_default();
        let has_ended = now.ended && now.since >= prompt.made && look.unsettled.is_none();
        let wanted: &[Status] = match (now.agent.status, reply) {
            // The user, or a queue, may have begun the next turn already.
            (_, Some(reply)) if is_followed => return Ok(reply),
            (Status::Error, _) if has_ended => return Err(failure(now)),
            (Status::Done | Status::Idle, Some(reply)) if has_ended => return Ok(reply),
            (Status::Waiting, _) => {
                on_request(now);
                &[Status::Running, Status::Error, Status::Done, Status::Idle]
            }
            (Status::Running | Status::Unknown, _) => &[Status::Waiting, Status::Error, Status::Done, Status::Idle],
            (_, reply) if at_rest_since.get_or_insert_with(Instant::now).elapsed() > patience => {
                let cause = match now.agent.reason {
                    None => "has finished, and its files hold no reply to this prompt".to_owned(),
                    Some(_) => format!("is {}, and gave no reply", condition(&now.agent)),
                };
                return reply
                    .filter(|_| now.ended)
                    .ok_or_else(|| declined(format!("{name} {cause}; look at its pane")));
            }
            _ => {
                std::thread::sleep(Duration::from_millis(50));
                continue;
            }
        };
        at_rest_since = None;
        // If it has exited, the next look says so.
        if let Err(error) = wait::until(now, wanted, limit.map(|limit| limit.saturating_sub(began.elapsed())))
            && let Some(Refusal::TimedOut(_)) = error.downcast_ref()
        {
            return Err(Refusal::TimedOut(format!(
                "timed out: {name} is {}, and its turn goes on",
                condition(&now.agent)
            ))
            .into());
        }
    }
}

fn failure(Observed { agent, .. }: &Observed) -> anyhow::Error {
    let error = agent.reply.as_deref().unwrap_or("it gave no cause");
    Refusal::Failed(format!("the turn of {} failed: {error}", agent.name)).into()
}

/// The last reply after the prompt's latest use, and whether another prompt has followed.
fn exchange(look: &Look, observed: &Observed, prompt: &Prompt) -> Result<Option<(Option<String>, bool)>> {
    let messages = look.conversation(observed)?;
    let start: String = essence(prompt.text()).chars().take(TELLING).collect();
    let is_it = |message: &Message| message.role == Speaker::User && essence(&message.text).contains(&start);
    // A file that trails the turn may still end with an earlier use of the same prompt.
    let is_stale = |message: &Message| message.at.is_some_and(|at| at < prompt.made);
    let Some(asked) = messages.iter().rposition(is_it).filter(|index| !is_stale(&messages[*index])) else {
        return Ok(None);
    };
    let after = &messages[asked + 1..];
    let next = after.iter().position(|message| message.role == Speaker::User);
    let reply = after[..next.unwrap_or(after.len())].iter().rfind(|message| message.role == Speaker::Assistant);
    Ok(Some((reply.map(|reply| reply.text.clone()), next.is_some())))
}
