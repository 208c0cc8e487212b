//! `show`: all about one agent, whether it runs or is a stopped managed one, or about a stored session.

use super::{Context, Result, remote, resolve, sessions};
use crate::drive;
use crate::history::session;
use crate::hosts::Remote;
use crate::lifecycle::checks;
use crate::model::agent::Agent;
use crate::model::details::{AgentDetails, EvidenceSummary, SetupSummary, Why};
use crate::model::error::{Error, ErrorKind};
use crate::model::session::SessionDetails;
use crate::model::status::{Reason, Status};
use crate::model::{select, text};
use crate::scan::{Observed, Scan};
use crate::state::refresh;
use crate::store::records::{Record, Session};
use crate::tasks::queue;

#[derive(Default)]
pub struct ShowRequest<'a> {
    pub name: &'a str,
    /// Include the evidence, and the rule that decided the status.
    pub why: bool,
    /// Include the latest messages.
    pub conversation: bool,
}

pub fn show(context: &Context, request: &ShowRequest<'_>) -> Result<AgentDetails> {
    match remote::loosely(context, request.name)? {
        Some(remote) => show_remote(context, &remote, request, false),
        None => {
            let scan = refresh::now(context);
            match show_in(context, &scan, request) {
                Err(error) if error.kind == ErrorKind::NotFound && session::may_be_id(request.name) => {
                    show_session(context, &scan, request)?.ok_or(error)
                }
                outcome => outcome,
            }
        }
    }
}

/// Shows a stored session as an agent with no process, named by the session's id.
fn show_session(context: &Context, scan: &Scan, request: &ShowRequest<'_>) -> Result<Option<AgentDetails>> {
    let Some(SessionDetails { summary, conversation }) = sessions::read(context, request.name, request.conversation)?
    else {
        return Ok(None);
    };
    let agent = Agent {
        name: summary.session_id.clone(),
        product: scan.registry.label(&summary.kind).to_owned(),
        kind: summary.kind,
        status: Status::Absent,
        title: Some(summary.title),
        project_path: summary.project_path,
        branch: summary.branch,
        session_id: Some(summary.session_id),
        since: summary.last_active,
        last_active: Some(summary.last_active),
        ..Agent::default()
    };
    Ok(Some(AgentDetails {
        resume_command: Some(["tmuster", "resume", &agent.name].map(str::to_owned).to_vec()),
        setup: None,
        failed_task: None,
        why: request.why.then(|| Why { rule: "it is a stored session".to_owned(), evidence: Vec::new() }),
        conversation: request.conversation.then_some(conversation),
        agent,
    }))
}

/// Unlike `show`, this takes no part of a name.
pub fn show_exactly(context: &Context, request: &ShowRequest<'_>) -> Result<AgentDetails> {
    match Remote::named(context, request.name) {
        Some(remote) => show_remote(context, &remote, request, true),
        None => show_exactly_in(context, &refresh::now(context), request),
    }
}

pub(super) fn show_exactly_in(context: &Context, scan: &Scan, request: &ShowRequest<'_>) -> Result<AgentDetails> {
    resolve::exactly_or_stopped(context, scan, request.name)?;
    show_in(context, scan, request)
}

/// If the host cannot be reached, this gives what is still known of the agent.
fn show_remote(context: &Context, remote: &Remote, request: &ShowRequest<'_>, exact: bool) -> Result<AgentDetails> {
    let error = match remote.show(context, exact, request.why, request.conversation).map_err(Error::from) {
        Err(error) if error.kind == ErrorKind::Unreachable => error,
        outcome => return outcome,
    };
    let lost = remote.last_known(context).filter(|agent| agent.reason == Some(Reason::Unreachable));
    let agent = lost.ok_or_else(|| error.clone())?;
    context.warn(&error.to_string());
    Ok(of_unreachable(agent, request))
}

pub(super) fn of_unreachable(agent: Agent, request: &ShowRequest<'_>) -> AgentDetails {
    let why = request.why.then(|| Why { rule: "its host does not answer".to_owned(), evidence: Vec::new() });
    AgentDetails { agent, resume_command: None, setup: None, failed_task: None, why, conversation: None }
}

fn show_in(context: &Context, scan: &Scan, request: &ShowRequest<'_>) -> Result<AgentDetails> {
    let stopped =
        Record::managed(context, request.name)?.filter(|record| checks::live_agent(context, scan, record).is_none());
    match stopped.filter(|_| select::exactly(&scan.agents(), request.name).is_empty()) {
        Some(record) => show_stopped(context, scan, &record, request),
        None => show_running(context, scan, resolve::loosely(context, scan, request.name)?, request),
    }
}

fn show_running(
    context: &Context,
    scan: &Scan,
    observed: &Observed,
    request: &ShowRequest<'_>,
) -> Result<AgentDetails> {
    let timeout = observed.time_left(refresh::REQUEST_TEXT_TIMEOUT, context.now());
    let later = refresh::until_request_has_text(context, &observed.agent, timeout);
    let found_later = later.as_ref().and_then(|later| Some((later, later.find(&observed.agent)?)));
    let (scan, observed) = found_later.unwrap_or((scan, observed));
    let agent = &observed.agent;
    let record = agent.lifecycle.and_then(|_| context.or_warn(Record::managed(context, &agent.name))?);
    let resume_command = match &record {
        // The agent's own command would leave its template out.
        Some(record) => Some(["tmuster", "resume", &record.name].map(str::to_owned).to_vec()),
        None => {
            scan.registry.get(&agent.kind).and_then(|kind| kind.manifest.resume_command(agent.session_id.as_deref()))
        }
    };
    let evidence = observed.claims.iter().map(|claim| EvidenceSummary {
        source: claim.source.to_string(),
        phase: claim.phase.to_string(),
        at: claim.at,
        detail: text::line(&claim.detail),
    });
    Ok(AgentDetails {
        agent: Agent {
            request: drive::read_request_once_drawn(context, scan, observed).map(Box::new),
            ..agent.clone()
        },
        resume_command,
        setup: record.as_ref().map(setup),
        failed_task: queue::recent_failure(context, agent),
        why: request.why.then(|| Why { rule: observed.rule.to_owned(), evidence: evidence.collect() }),
        conversation: request.conversation.then(|| scan.conversation(observed)).transpose()?,
    })
}

fn show_stopped(context: &Context, scan: &Scan, record: &Record, request: &ShowRequest<'_>) -> Result<AgentDetails> {
    let agent = record.to_agent(context, scan.registry.label(&record.kind));
    let Session { id, transcript, has_begun, .. } = &record.session;
    if request.conversation && *has_begun && transcript.is_none() {
        context.warn(&format!("its transcript is not known; to see it, use: tmuster resume {}", record.name));
    }
    let read = || scan.read_conversation(&record.kind, transcript.as_deref().filter(|_| *has_begun), id.as_deref());
    Ok(AgentDetails {
        resume_command: None,
        setup: Some(setup(record)),
        failed_task: queue::recent_failure(context, &agent),
        why: request
            .why
            .then_some(Why { rule: "it has no process, so only its record is shown".to_owned(), evidence: Vec::new() }),
        conversation: request.conversation.then(read).transpose()?,
        agent,
    })
}

fn setup(record: &Record) -> SetupSummary {
    SetupSummary {
        archetype: record.archetype,
        template: record.template.clone(),
        metadata: record.metadata.clone(),
        settings: record.resources.settings.clone(),
    }
}
