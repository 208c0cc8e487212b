//! `approve` and `deny`.

use anyhow::Result;
use clap::Args;

use super::{output, target};
use crate::control::drive::Handle;
use crate::control::drive::answer::{self, Answer, Request};
use crate::control::refresh;

#[derive(Args)]
pub struct Arguments {
    #[arg(help = target::EXACT_HELP)]
    name: String,
    /// Answer only if this is the request: the agent's `activity`, or a rule's $TMUSTER_TEXT
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    request: Option<String>,
}

pub fn run(arguments: &Arguments, answer: Answer) -> Result<()> {
    let look = refresh::look();
    let observed = target::resolve_exactly(&look, &arguments.name)?;
    let mut request = Request::of(&observed.agent);
    request.activity = arguments.request.clone().or(request.activity);
    output::raw(&answer::answer(&Handle::take(&look, observed)?, &request, answer)?)
}
