//! Kimi Code. It erases its command line and its files name no pid, so its screen and title identify the session.

mod dialog;
mod driver;
mod wire;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::adapter::Adapter;
use super::definition::Definition;
use super::match_session::{self, Match};
use super::past_sessions::{self, Content, InOtherFolder, PastSessions, Purpose, Source};
use super::probe::Probe;
use super::reading::{Candidate, Reading, ScreenNeed};
use super::{declared, transcript};
use crate::model::agent::Message;
use crate::model::text::{self, letters};
use crate::store::homes::Home;
use crate::system::files;
use wire::Wire;

const HOME_VARIABLE: &str = "KIMI_CODE_HOME";
const MAIN_TRANSCRIPT: &str = "agents/main/wire.jsonl";
/// The screen says this from the start, and keeps it above the first prompt.
const NO_SESSION: &str = "No session yet";
const PROMPT_MARK: char = '✨';
/// The pane's title may be only the start of the session's, if it has at least this many letters.
const SHORTENED_TITLE_LETTERS: usize = 16;
/// Resuming a session may write nothing, so this many sessions that are older than the processes are considered too.
const MAX_OLDER_SESSIONS: usize = 4;

pub const DEFINITION: Definition = Definition {
    name: "kimi",
    yields_to_own_kinds: true,
    tested_release: Some("2.1.0"),
    adapter: &Kimi,
    past_sessions: Some(&Kimi),
    driver: Some(&driver::DRIVER),
    ..declared::DEFINITION
};

struct Kimi;

struct Session {
    id: String,
    title: Option<String>,
    path: PathBuf,
    wire: Wire,
}

impl Adapter for Kimi {
    fn variables(&self) -> &'static [&'static str] {
        &[HOME_VARIABLE]
    }

    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>> {
        let mut readings = Vec::new();
        for (store, group) in match_session::group_by_store(candidates, store) {
            let sessions = store.map(|store| sessions(&store, &group, probe)).unwrap_or_default();
            readings.extend(group.iter().map(|candidate| read(candidate, &group, &sessions, probe)));
        }
        readings
    }

    fn conversation(&self, path: &Path, _session: &str) -> Result<Vec<Message>> {
        transcript::messages::<Wire>(path)
    }
}

impl PastSessions for Kimi {
    fn stores(&self, home: &Home, users_home: &Path) -> Vec<PathBuf> {
        vec![home.path(HOME_VARIABLE, ".kimi-code", users_home).join("sessions")]
    }

    fn sources(&self, store: &Path) -> Result<Vec<Source>> {
        Ok(Source::find(store, &["/wire.jsonl"], 4))
    }

    fn in_other_folder(&self) -> InOtherFolder {
        InOtherFolder::Never
    }

    fn read(&self, source: &Source, purpose: Purpose, bookmark: Option<&str>) -> Result<Content> {
        past_sessions::read_lines::<Wire>(source, purpose, bookmark)
    }
}

/// The folder of a project's sessions. Its name ends with the start of a hash of the project's path.
fn store(candidate: &Candidate<'_>) -> Option<PathBuf> {
    let hash = text::hash(candidate.folder.as_ref()?.as_os_str().as_encoded_bytes());
    let mut stores = files::entries(&candidate.home(HOME_VARIABLE, ".kimi-code").join("sessions"));
    stores.find(|store| store.to_string_lossy().ends_with(&hash[..12]))
}

/// The sessions that may be in use, newest first.
fn sessions(store: &Path, group: &[&Candidate<'_>], probe: &mut Probe<'_>) -> Vec<Session> {
    let modified = |folder: PathBuf| (files::modified(&folder.join(MAIN_TRANSCRIPT)), folder);
    let mut all: Vec<(Option<Timestamp>, PathBuf)> = files::entries(store).map(modified).collect();
    all.sort_by(|left, right| right.cmp(left));
    all.truncate(all.partition_point(|(at, _)| *at >= Some(group[0].process.started)) + MAX_OLDER_SESSIONS);
    let mut folders: Vec<PathBuf> = all.into_iter().map(|(_, folder)| folder).collect();
    for named in group.iter().filter_map(|candidate| Some(store.join(named_session(candidate)?))) {
        folders.extend((!folders.contains(&named)).then_some(named));
    }
    let read = |folder: PathBuf| {
        let path = folder.join(MAIN_TRANSCRIPT);
        let title = transcript::owned(&wire::state(&path)["title"]);
        Some(Session { id: folder.file_name()?.to_str()?.to_owned(), title, wire: probe.follow(&path)?, path })
    };
    folders.into_iter().filter_map(read).collect()
}

/// The id in the banner that is drawn when a session is resumed, or started with `/new`.
fn named_session<'a>(candidate: &'a Candidate<'_>) -> Option<&'a str> {
    let in_banner = |row: &'a str| Some(row.strip_prefix("Session:")?.trim());
    let is_id = |id: &&str| id.strip_prefix("session_").is_some_and(|uuid| uuid::Uuid::try_parse(uuid).is_ok());
    candidate.reported_session().or_else(|| candidate.screen.get()?.lines().rev().filter_map(in_banner).find(is_id))
}

fn has_title_of(candidate: &Candidate<'_>, session: &Session) -> bool {
    candidate.title.as_deref().map(letters).zip(session.title.as_deref().map(letters)).is_some_and(|(shown, title)| {
        shown == title || (shown.chars().count() >= SHORTENED_TITLE_LETTERS && title.starts_with(&shown))
    })
}

fn find(candidate: &Candidate<'_>, group: &[&Candidate<'_>], sessions: &[Session]) -> Match {
    if let Some(id) = named_session(candidate) {
        return sessions.iter().position(|session| session.id == id).map_or(Match::Fresh, Match::Session);
    }
    let after_notice = candidate.screen.get().and_then(|screen| screen.rsplit_once(NO_SESSION));
    let is_recent = |session: &Session| session.wire.conversation.last_active >= Some(candidate.process.started);
    if after_notice.is_some_and(|(_, since)| !since.contains(PROMPT_MARK)) {
        return Match::Fresh;
    }
    let is_on_screen = |of: &Candidate<'_>, session: &Session| {
        of.screen.get().is_some_and(|screen| session.wire.conversation.is_on_screen(screen))
    };
    let is_anothers = |session: &Session, is_shown_by: &dyn Fn(&Candidate<'_>, &Session) -> bool| {
        group.iter().any(|other| other.process.id != candidate.process.id && is_shown_by(other, session))
    };
    let only = |is_own: &dyn Fn(&Session) -> bool| {
        let mut own = (0..sessions.len()).filter(|index| is_own(&sessions[*index]));
        own.next().filter(|_| own.next().is_none())
    };
    let by_title = |session: &Session| has_title_of(candidate, session) && !is_anothers(session, &has_title_of);
    let found = only(&|session| is_recent(session) && by_title(session))
        .or_else(|| only(&|it| is_recent(it) && is_on_screen(candidate, it) && !is_anothers(it, &is_on_screen)))
        .or_else(|| only(&by_title).filter(|_| after_notice.is_none()))
        .or_else(|| only(&is_recent).filter(|_| group.len() == 1 && candidate.title.is_none()));
    match found {
        Some(index) => Match::Session(index),
        None if sessions.iter().any(is_recent) => Match::Unknown,
        None => Match::Fresh,
    }
}

fn read<'a>(
    candidate: &'a Candidate<'a>,
    group: &[&Candidate<'_>],
    sessions: &[Session],
    probe: &mut Probe<'_>,
) -> Reading<'a> {
    let mut reading = Reading { screen_need: Some(ScreenNeed::Session), ..Reading::from_patterns(candidate) };
    let matched = find(candidate, group, sessions);
    let mut history = matched.claim();
    if let Match::Session(index) = matched {
        let Session { id, title, path, wire } = &sessions[index];
        let details = &mut reading.details;
        wire.conversation.fill(details);
        details.title = transcript::first_prompt::<Wire>(path, probe).map(|first| title.clone().unwrap_or(first));
        (details.session_id, details.transcript) = (Some(id.clone()), Some(path.clone()));
        history = wire.conversation.claim().or(history);
    }
    reading.claims.extend(history);
    reading
}
