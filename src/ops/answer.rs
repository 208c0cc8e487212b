//! `approve`, `deny` and `answer`: answer one request, once.

use std::time::Duration;

use super::{Context, Result, resolve};
pub use crate::drive::answer::{Answered, Expected};
use crate::drive::{self, Control, RemoteControl};
use crate::hosts::Remote;
use crate::model::agent::Agent;
use crate::model::answer::Answer;
use crate::state::refresh::{self, REQUEST_TEXT_TIMEOUT};

pub struct AnswerRequest<'a> {
    pub name: &'a str,
    pub answer: Answer,
    /// `None` means the request that is pending when the call begins.
    pub expected: Option<Expected>,
}

pub fn answer(context: &Context, AnswerRequest { name, answer, expected }: AnswerRequest<'_>) -> Result<Answered> {
    // The request is fixed before the wait for the agent's lock, during which another caller may answer it.
    let pending =
        |agent: &Agent| Expected::IdOrText(agent.request.as_ref().map(|it| it.id.clone()).unwrap_or_default());
    if let Some(remote) = Remote::named(context, name) {
        let control = RemoteControl::new(context, &remote)?;
        let expected = expected.unwrap_or(pending(&control.observe()?.agent));
        return Ok(drive::answer::answer(context, &control, &expected, &answer)?);
    }
    let scan = refresh::now(context);
    let timeout = if matches!(expected, Some(Expected::Shown(_))) { Duration::ZERO } else { REQUEST_TEXT_TIMEOUT };
    let agent = &resolve::exactly(context, &scan, name)?.agent;
    let scan = refresh::until_request_has_text(context, agent, timeout).unwrap_or(scan);
    let observed = resolve::exactly(context, &scan, name)?;
    let expected = expected.unwrap_or_else(|| pending(&observed.agent));
    let control = drive::connect(context, &scan, observed, context.deadline(None))?;
    Ok(drive::answer::answer(context, &*control, &expected, &answer)?)
}
