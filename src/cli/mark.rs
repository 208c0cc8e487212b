use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use jiff::{SignedDuration, Timestamp};

use super::{output, target};
use crate::control::mark::{self, Change};
use crate::control::refresh;
use crate::model::duration;
use crate::model::status::Status;

#[derive(Args)]
pub struct Arguments {
    #[arg(help = target::HELP)]
    name: String,
    #[arg(ignore_case = true)]
    mark: Mark,
    /// How long to snooze, such as 90s, 10m or 1h30m
    #[arg(value_parser = duration::parse)]
    duration: Option<SignedDuration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    /// Turn done into idle, as if you had looked
    Seen,
    /// Make a finished turn done again, and end a snooze
    Unseen,
    /// Leave it out of focus --next and the bar's longest waiter for DURATION
    Snooze,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let change = match (arguments.mark, arguments.duration) {
        (Mark::Seen, None) => Change::Seen,
        (Mark::Unseen, None) => Change::Unseen,
        (Mark::Snooze, Some(duration)) => Change::SnoozeUntil(Timestamp::now().saturating_add(duration)?),
        (Mark::Snooze, None) => bail!("snooze needs a duration, as in: tmuster mark NAME snooze 10m"),
        (_, Some(_)) => bail!("only snooze takes a duration; leave it out"),
    };
    let look = refresh::look();
    let observed = target::resolve(&look, &arguments.name)?;
    if let (Change::Seen, status @ (Status::Waiting | Status::Error)) = (change, observed.agent.status) {
        output::warn(&format!(
            "{} keeps the status {status} until it goes on; to set it aside, snooze it",
            observed.agent.name
        ));
    }
    mark::apply(observed, change)
}
