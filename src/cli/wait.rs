use anyhow::Result;
use clap::Args;
use jiff::SignedDuration;

use super::{output, target};
use crate::control::{refresh, wait};
use crate::model::duration;
use crate::model::status::Status;

#[derive(Args)]
pub struct Arguments {
    #[arg(help = target::HELP)]
    name: String,
    /// The statuses to wait for
    #[arg(
        long,
        value_name = "STATUS",
        value_delimiter = ',',
        ignore_case = true,
        default_value = "waiting,error,done,idle"
    )]
    until: Vec<Status>,
    /// Give up after this long, such as 90s or 10m, with exit code 124
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    timeout: Option<SignedDuration>,
    /// Print the agent as JSON, in place of its status
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let look = refresh::look();
    let observed = target::resolve(&look, &arguments.name)?;
    let agent = if look.unsettled.is_none() && arguments.until.contains(&observed.agent.status) {
        observed.agent.clone()
    } else {
        let limit = arguments.timeout.map(SignedDuration::unsigned_abs);
        wait::until(observed, &arguments.until, limit)?
    };
    if arguments.json { output::json(&agent) } else { output::raw(agent.status.as_str()) }
}
