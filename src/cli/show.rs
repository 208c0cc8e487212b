use anyhow::Result;
use clap::Args;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::{output, target};
use crate::control::launch::start;
use crate::control::refresh;
use crate::model::agent::{Agent, Message};
use crate::model::{select, text};
use crate::observe::Observed;
use crate::store::records::Record;
use crate::view::detail;

#[derive(Args)]
pub struct Arguments {
    #[arg(help = target::HELP)]
    name: String,
    /// Print the agent as JSON
    #[arg(long)]
    json: bool,
    /// Add the evidence, and the rule that decided the status
    #[arg(long)]
    why: bool,
    /// Add the latest messages
    #[arg(long)]
    conversation: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    agent: &'a Agent,
    #[serde(skip_serializing_if = "Option::is_none")]
    setup: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<Why>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conversation: Option<Vec<Message>>,
}

#[derive(Serialize)]
struct Why {
    rule: &'static str,
    evidence: Vec<Evidence>,
}

#[derive(Serialize)]
struct Evidence {
    source: String,
    phase: String,
    at: Option<Timestamp>,
    detail: String,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let look = refresh::look();
    let named = Record::managed(&arguments.name)?;
    if let Some(record) = named.filter(|record| start::agent_of(record, &look).is_none())
        && select::exactly(&look.agents(), &arguments.name).is_empty()
    {
        let agent = record.to_agent(look.catalogue.label(&record.kind));
        let sections = [detail::fields(&agent, None, &look.config, look.now), detail::setup(&record)];
        let document = Document { agent: &agent, setup: Some(setup(&record)), why: None, conversation: None };
        return if arguments.json { output::json(&document) } else { output::styled(&sections.join("\n\n")) };
    }
    let observed = target::resolve(&look, &arguments.name)?;
    let record = observed.agent.lifecycle.and_then(|_| output::or_warn(Record::managed(&observed.agent.name))?);
    let kind = look.catalogue.get(&observed.agent.kind);
    let conversation = arguments.conversation.then(|| look.conversation(observed)).transpose()?;
    if arguments.json {
        return output::json(&Document {
            agent: &observed.agent,
            setup: record.as_ref().map(setup),
            why: arguments.why.then(|| why(observed)),
            conversation,
        });
    }
    let resume = match &record {
        // The agent's own command would leave its template out.
        Some(record) => Some(["tmuster", "resume", &record.name].map(str::to_owned).to_vec()),
        None => kind.and_then(|kind| kind.manifest.resume_command(observed.agent.session_id.as_deref())),
    };
    let sections = [
        Some(detail::fields(&observed.agent, resume.as_deref(), &look.config, look.now)),
        record.as_ref().map(detail::setup),
        arguments.why.then(|| detail::why(&observed.claims, observed.rule, look.now)),
        conversation.as_deref().map(detail::conversation),
    ];
    output::styled(&sections.into_iter().flatten().collect::<Vec<String>>().join("\n\n"))
}

fn setup(record: &Record) -> Value {
    json!({"archetype": record.archetype, "template": record.template, "metadata": record.metadata})
}

fn why(observed: &Observed) -> Why {
    let evidence = observed.claims.iter().map(|claim| Evidence {
        source: claim.source.to_string(),
        phase: claim.phase.to_string(),
        at: claim.at,
        detail: text::line(&claim.detail),
    });
    Why { rule: observed.rule, evidence: evidence.collect() }
}
