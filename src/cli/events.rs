use anyhow::Result;
use clap::Args;
use jiff::{SignedDuration, Timestamp};

use super::output;
use crate::config::Config;
use crate::control::refresh;
use crate::model::duration;
use crate::model::event::Event;
use crate::store::journal::Reader;
use crate::view;

#[derive(Args)]
pub struct Arguments {
    /// Print each event as a line of JSON
    #[arg(long)]
    json: bool,
    /// Only those of this last stretch of time, such as 10m or 2h
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    since: Option<SignedDuration>,
}

pub struct Printer {
    /// `None` for JSON.
    config: Option<Config>,
}

impl Printer {
    pub fn new(json: bool) -> Self {
        Self { config: (!json).then(Config::load) }
    }

    pub fn print(&self, event: &Event) -> Result<()> {
        match &self.config {
            Some(config) => output::styled(&view::event::line(event, config, output::columns())),
            None => output::raw(&serde_json::to_string(event)?),
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let earliest = arguments.since.map(|since| Timestamp::now().saturating_sub(since)).transpose()?;
    refresh::settled_look();
    let mut journal = Reader::from_start()?;
    let printer = Printer::new(arguments.json);
    let mut printed = false;
    while let Some(event) = journal.read()? {
        if Some(event.at) >= earliest {
            printer.print(&event)?;
            printed = true;
        }
    }
    if !printed && !arguments.json {
        output::warn("no events");
    }
    Ok(())
}
