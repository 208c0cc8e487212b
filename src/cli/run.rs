use anyhow::Result;
use clap::Args;
use jiff::SignedDuration;

use super::start::Setup;
use super::{output, send};
use crate::control::launch::headless;
use crate::control::refresh;
use crate::model::duration;

#[derive(Args)]
pub struct Arguments {
    /// The prompt, or - to read it from standard input
    #[arg(allow_hyphen_values = true)]
    prompt: String,
    #[command(flatten)]
    setup: Setup,
    /// End the turn after this long, with exit code 124
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    timeout: Option<SignedDuration>,
    /// More arguments for the agent
    #[arg(last = true, value_name = "ARGS")]
    extra: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (prompt, look) = (send::prompt(&arguments.prompt)?, refresh::look());
    let (kind, mut record) = arguments.setup.record("run", &look)?;
    record.arguments.extend_from_slice(&arguments.extra);
    let plan = headless::plan(kind, record)?;
    output::raw(&headless::run(kind, &plan, &prompt, arguments.timeout.map(SignedDuration::unsigned_abs))?)
}
