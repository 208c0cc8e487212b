//! The Cline CLI. Its database has each session's status. The first process runs its session itself, and starts a hub
//! that runs the sessions of later processes.

mod database;
mod dialog;
mod driver;
mod messages;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::adapter::Adapter;
use super::conversation::Conversation;
use super::declared;
use super::definition::Definition;
use super::match_session::{self, Match, SessionCandidate};
use super::probe::Probe;
use super::reading::{Candidate, Reading, ScreenNeed};
use crate::model::agent::Message;
use crate::model::evidence::{Claim, Phase, Source};
use crate::model::status::Reason;
use crate::model::text;
use crate::system::files;
use database::Row;

const HOME_VARIABLE: &str = "CLINE_DIR";
const DATA_VARIABLE: &str = "CLINE_DATA_DIR";
/// The pane's title until the session has a prompt.
const FRESH_TITLE: &str = "Cline";
/// What precedes the last prompt in the pane's title.
const TITLE_PREFIX: &str = "> ";

pub const DEFINITION: Definition = Definition {
    name: "cline",
    yields_to_own_kinds: true,
    tested_release: Some("3.0.76"),
    adapter: &Cline,
    past_sessions: Some(&Cline),
    driver: Some(&driver::DRIVER),
    ..declared::DEFINITION
};

struct Cline;

struct Session {
    row: Row,
    conversation: Conversation,
}

impl Adapter for Cline {
    fn variables(&self) -> &'static [&'static str] {
        &[HOME_VARIABLE, DATA_VARIABLE]
    }

    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>> {
        let mut readings = Vec::new();
        for (path, group) in match_session::group_by_store(candidates, |it| Some(database_path(it))) {
            let rows = path.map(|path| database::open_sessions(&path, &group, probe)).unwrap_or_default();
            let sessions: Vec<Session> = rows.into_iter().map(|row| with_conversation(row, probe)).collect();
            for candidate in &group {
                let matched = find(candidate, &group, &sessions, probe);
                readings.push(read(candidate, matched, &sessions));
            }
        }
        readings
    }

    fn conversation(&self, path: &Path, _session: &str) -> Result<Vec<Message>> {
        let mut conversation = Conversation::default();
        conversation.messages = Some(Vec::new());
        messages::read(path, &mut conversation)?;
        Ok(conversation.messages.unwrap_or_default())
    }
}

fn database_path(candidate: &Candidate<'_>) -> PathBuf {
    let flag = |name: &str| Some(candidate.folder.as_ref()?.join(candidate.flag(&[name])?));
    let variable = candidate.environment.contains_key(DATA_VARIABLE).then(|| candidate.home(DATA_VARIABLE, ""));
    let in_home = || flag("--config").unwrap_or_else(|| candidate.home(HOME_VARIABLE, ".cline")).join("data");
    flag("--data-dir").or(variable).unwrap_or_else(in_home).join("db/sessions.db")
}

fn with_conversation(row: Row, probe: &mut Probe<'_>) -> Session {
    let read = || {
        let mut conversation = Conversation::default();
        messages::read(&row.messages, &mut conversation).map(|()| conversation)
    };
    let stamp = (files::modified(&row.messages), row.updated);
    let mut conversation = probe.cached_read(&row.messages, stamp, read).unwrap_or_default();
    if conversation.prompt.is_none() {
        conversation.prompted(messages::users_words(&row.first_prompt), row.updated);
    }
    Session { row, conversation }
}

fn find(candidate: &Candidate<'_>, all: &[&Candidate<'_>], sessions: &[Session], probe: &mut Probe<'_>) -> Match {
    let own_session = |of: &Candidate<'_>| {
        sessions.iter().position(|it| it.row.pid == of.process.id.pid && it.row.updated >= Some(of.process.started))
    };
    let is_fresh = |of: &Candidate<'_>| {
        let is_resumed = |session: &Session| of.flag(&["--id"]) == Some(&session.row.id) && !session.row.has_ended;
        of.title.as_deref() == Some(FRESH_TITLE) && !sessions.iter().any(is_resumed)
    };
    if let Some(index) = own_session(candidate) {
        return Match::Session(index);
    }
    if is_fresh(candidate) {
        return Match::Fresh;
    }
    let may_use_hub = |of: &&Candidate<'_>| of.folder == candidate.folder && own_session(of).is_none() && !is_fresh(of);
    let clients: Vec<&Candidate<'_>> = all.iter().copied().filter(may_use_hub).collect();
    let is_free = |index: &usize| {
        let row = &sessions[*index].row;
        (Some(&row.folder) == candidate.folder.as_ref() || candidate.flag(&["--id"]) == Some(&row.id))
            && all.iter().all(|of| own_session(of) != Some(*index))
    };
    let free: Vec<usize> = (0..sessions.len()).filter(is_free).collect();
    let to_candidate = |index: &usize| {
        let Session { row, conversation } = &sessions[*index];
        SessionCandidate { id: &row.id, opened: row.started, follows: None, left: false, is_fork: false, conversation }
    };
    let matches =
        match_session::assign(&clients, &Vec::from_iter(free.iter().map(to_candidate)), &["--id"], false, probe);
    match clients.iter().zip(matches.matches).find(|(client, _)| client.process.id == candidate.process.id) {
        Some((_, Match::Session(index))) => Match::Session(free[index]),
        other => other.map_or(Match::Unknown, |(_, matched)| matched),
    }
}

fn read<'a>(candidate: &'a Candidate<'a>, matched: Match, sessions: &[Session]) -> Reading<'a> {
    let mut reading = Reading { screen_need: Some(ScreenNeed::Session), ..Reading::from_patterns(candidate) };
    let Match::Session(index) = matched else {
        reading.claims.extend(matched.claim());
        return reading;
    };
    let Session { row, conversation } = &sessions[index];
    reading.claims.extend(conversation.claim());
    let shown_prompt = candidate.title.as_deref().and_then(|title| text::brief(title.strip_prefix(TITLE_PREFIX)?));
    let live = live_claim(row, conversation).filter(|claim| claim.at >= Some(candidate.process.started));
    reading.headless |= !row.is_interactive;
    let details = &mut reading.details;
    conversation.fill(details);
    // A prompt is stored only with the first reply to it.
    if live.as_ref().is_some_and(|live| live.phase == Phase::Working) && !conversation.is_open() {
        (details.prompt, details.prompted_at) = (shown_prompt, row.updated);
    }
    reading.claims.extend(live);
    details.model.get_or_insert_with(|| row.model.clone());
    (details.title, details.version) = (row.title.clone(), row.version.clone());
    details.session_id = Some(row.id.clone());
    details.transcript = Some(row.messages.clone()).filter(|path| path.exists());
    reading
}

fn live_claim(row: &Row, conversation: &Conversation) -> Option<Claim> {
    let call = conversation.current_call();
    let (phase, at) = match (row.status.as_str(), call.map(|call| call.phase)) {
        _ if row.has_ended => return None,
        ("running" | "pending", Some(asking @ Phase::Blocked(_))) => (asking, call?.at),
        ("pending", _) => (Phase::Blocked(Reason::Permission), row.updated),
        ("running", _) => (Phase::Working, row.updated),
        ("idle", _) => (Phase::Resting, row.updated),
        ("failed", _) => (Phase::Failed(Reason::Api), row.updated),
        _ => return None,
    };
    // The status stays `running` at some dialogs, so the screen must be able to overrule it.
    let source = if phase == Phase::Working { Source::Process } else { Source::Live };
    Some(Claim::new(source, phase, format!("the database says {}", row.status)).at(at))
}
