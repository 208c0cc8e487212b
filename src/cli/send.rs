use std::io::Read;

use anyhow::{Context, Result};
use clap::Args;
use jiff::SignedDuration;

use super::{output, target};
use crate::control::drive::send::{self, LONGEST_PROMPT, Prompt};
use crate::control::drive::{Handle, reply};
use crate::control::refresh;
use crate::model::duration;
use crate::view::table;

#[derive(Args)]
pub struct Arguments {
    #[arg(help = target::EXACT_HELP)]
    name: String,
    /// The prompt, or - to read it from standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// Wait for the turn to end, and print the reply
    #[arg(long)]
    wait: bool,
    /// Stop waiting after this long, with exit code 124; the turn goes on
    #[arg(long, value_name = "DURATION", value_parser = duration::parse, requires = "wait")]
    timeout: Option<SignedDuration>,
}

/// `-` stands for standard input.
pub fn prompt(argument: &str) -> Result<Prompt> {
    if argument != "-" {
        return Prompt::new(argument);
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(2 * LONGEST_PROMPT as u64).read_to_end(&mut bytes).context("cannot read standard input")?;
    Prompt::new(
        &String::from_utf8(bytes)
            .context("standard input is not UTF-8 text, or is over 1 MiB; convert or shorten it")?,
    )
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let prompt = prompt(&arguments.text)?;
    let look = refresh::look();
    let begun = send::send(&Handle::take(&look, target::resolve_exactly(&look, &arguments.name)?)?, &prompt)?;
    if !arguments.wait || (prompt.is_command() && !begun.agent.status.is_in_turn()) {
        return Ok(());
    }
    let reply = reply::of(&begun, &prompt, arguments.timeout.map(SignedDuration::unsigned_abs), |asking| {
        output::warn(&format!("{} waits for you: {}", asking.agent.name, table::working_on(&asking.agent)));
    });
    output::raw(&reply?)
}
