//! `approve` and `deny`.

use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::{output, target};
use crate::control::drive::Handle;
use crate::control::drive::answer::{self, Answer, Request};
use crate::control::refresh;
use crate::model::status::Reason;
use crate::observe::Look;
use crate::system::patience::poll;

const WRITING: Duration = Duration::from_millis(1_500);

#[derive(Args)]
pub struct Arguments {
    #[arg(help = target::EXACT_HELP)]
    name: String,
    /// Answer only if this is the request: the agent's `activity`, or a rule's $TMUSTER_TEXT
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    request: Option<String>,
}

pub fn run(arguments: &Arguments, answer: Answer) -> Result<()> {
    // An agent can show its dialog before its files name the call, and that must not pass for another request.
    let is_told = |look: &Look| {
        target::resolve_exactly(look, &arguments.name)
            .map_or(true, |each| each.agent.reason != Some(Reason::Permission) || each.agent.activity.is_some())
    };
    let look = poll(WRITING, || Ok(Some(refresh::look()).filter(is_told)))?.unwrap_or_else(refresh::look);
    let observed = target::resolve_exactly(&look, &arguments.name)?;
    let mut request = Request::of(&observed.agent);
    request.activity = arguments.request.clone().or(request.activity);
    output::raw(&answer::answer(&Handle::take(&look, observed)?, &request, answer)?)
}
