use anyhow::Result;
use clap::Args;
use jiff::Timestamp;

use super::{output, target};
use crate::config::Config;
use crate::control::{events, refresh};
use crate::model::event::{Event, USER};
use crate::model::text;

const LONGEST_NAME: usize = 100;

#[derive(Args)]
pub struct Arguments {
    /// The event's name, such as user:deployed
    #[arg(value_name = "user:EVENT", value_parser = name)]
    event: String,
    /// Words that go with it
    #[arg(allow_hyphen_values = true)]
    text: Option<String>,
    /// The agent that it is about
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
}

fn name(word: &str) -> Result<String, String> {
    let own = word.strip_prefix(USER).ok_or("only user events can be emitted; start the name with user:")?;
    let is_plain = own.chars().all(|character| character.is_alphanumeric() || "-_.:/".contains(character));
    (is_plain && (1..=LONGEST_NAME).contains(&own.chars().count()))
        .then(|| word.to_owned())
        .ok_or_else(|| format!("after user: give 1 to {LONGEST_NAME} letters, digits or any of -_.:/"))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let agent = arguments.agent.as_ref().map(|name| anyhow::Ok(target::resolve(&refresh::look(), name)?.agent.clone()));
    let event = Event::new(&arguments.event, Timestamp::now()).saying(arguments.text.as_deref().map(text::exact));
    let config = Config::load();
    config.faults.iter().for_each(|fault| output::warn(fault));
    events::emit(Event { agent: agent.transpose()?, ..event }, &config, events::depth())
}

/// The hidden verb that runs rules and raises alerts.
pub fn react() -> Result<()> {
    serde_json::from_reader::<_, events::Reaction>(std::io::stdin().lock())?.carry_out();
    Ok(())
}
