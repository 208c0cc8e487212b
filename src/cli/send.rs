use std::io::Read;

use anyhow::{Context, Result};
use clap::Args;
use jiff::SignedDuration;

use super::{output, target};
use crate::control::drive::prompt::{LONGEST_PROMPT, Prompt};
use crate::control::drive::{Handle, reply, send};
use crate::control::{events, queue, refresh};
use crate::model::duration;
use crate::store::queues::Task;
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
    /// Add it to the agent's queue, to be sent when the agent is at rest
    #[arg(long, conflicts_with = "wait")]
    queue: bool,
    /// Higher goes first in the queue
    #[arg(long, value_name = "NUMBER", default_value_t = 0, allow_negative_numbers = true, requires = "queue")]
    priority: i32,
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
    if arguments.queue {
        let task =
            Task { origin: "send".to_owned(), priority: arguments.priority, depth: events::depth(), ..Task::default() };
        let (name, id) = queue::enqueue(&arguments.name, &prompt, task, &look)?;
        return output::raw(&format!("queued task {id} for {name}"));
    }
    let begun = send::send(&Handle::take(&look, target::resolve_exactly(&look, &arguments.name)?)?, &prompt)?;
    if !arguments.wait || (prompt.is_command() && !begun.agent.status.is_in_turn()) {
        return Ok(());
    }
    let reply = reply::of(&begun, &prompt, arguments.timeout.map(SignedDuration::unsigned_abs), |asking| {
        output::warn(&format!("{} waits for you: {}", asking.agent.name, table::working_on(&asking.agent)));
    });
    output::raw(&reply?)
}
