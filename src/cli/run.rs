use anyhow::Result;
use clap::Args;
use jiff::SignedDuration;

use super::start::{self, Setup};
use super::{output, send};
use crate::control::launch::headless;
use crate::control::refresh;
use crate::managed::lifecycle;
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
    let prompt = send::prompt(&arguments.prompt)?;
    let look = refresh::look();
    let name = format!("run-{}", &uuid::Uuid::new_v4().to_string()[..8]);
    let mut design = start::design(&name, &arguments.setup.request(None), &look)?;
    design.record.arguments.extend_from_slice(&arguments.extra);
    let plan = headless::plan(design.kind, design.record.clone())?;
    let made = design.makes_something().then(|| lifecycle::create(&design)).transpose()?;
    let reply = headless::run(design.kind, &plan, &prompt, arguments.timeout.map(SignedDuration::unsigned_abs));
    if let Some(Err(error)) = made.map(|record| lifecycle::destroy(&record, false, &look)) {
        output::warn(&format!("its workspace stays until `tmuster destroy {name}`: {error:#}"));
    }
    output::raw(&reply?)
}
