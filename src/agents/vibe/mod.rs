//! Mistral Vibe. Its screen is one process, and a child of that runs the session and holds a lock that names it.

mod dialog;
mod driver;
mod session;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::adapter::Adapter;
use super::conversation::Conversation;
use super::definition::Definition;
use super::match_session::Match;
use super::past_sessions::{Content, PastSessions, Purpose, SessionInfo, Source};
use super::probe::Probe;
use super::reading::{Candidate, Reading, agents};
use super::{declared, transcript};
use crate::model::agent::Message;
use crate::store::homes::Home;
use crate::system::files;
use crate::system::process::Process;
use session::Session;

const HOME_VARIABLE: &str = "VIBE_HOME";
/// A process's start time is coarser than the time in its lock.
const START_TOLERANCE: SignedDuration = SignedDuration::from_secs(2);

pub const DEFINITION: Definition = Definition {
    name: "vibe",
    yields_to_own_kinds: true,
    tested_release: Some("3.0.2"),
    adapter: &Vibe,
    past_sessions: Some(&Vibe),
    driver: Some(&driver::DRIVER),
    ..declared::DEFINITION
};

struct Vibe;

impl Adapter for Vibe {
    fn variables(&self) -> &'static [&'static str] {
        &[HOME_VARIABLE]
    }

    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>> {
        agents(candidates).map(|candidate| read(candidate, probe)).collect()
    }

    fn conversation(&self, path: &Path, _session: &str) -> Result<Vec<Message>> {
        let mut conversation = Conversation::default();
        conversation.messages = Some(Vec::new());
        Ok(Session::read(path, conversation)?.conversation.messages.unwrap_or_default())
    }
}

impl PastSessions for Vibe {
    fn stores(&self, home: &Home, users_home: &Path) -> Vec<PathBuf> {
        vec![home.path(HOME_VARIABLE, ".vibe", users_home).join("logs/session/unified")]
    }

    fn sources(&self, store: &Path) -> Result<Vec<Source>> {
        let mut sources = Source::find(store, &["/meta.json"], 1);
        sources.iter_mut().for_each(|source| source.stamp = session::stamp(&source.path));
        Ok(sources)
    }

    fn read(&self, source: &Source, purpose: Purpose, _bookmark: Option<&str>) -> Result<Content> {
        let mut conversation = Conversation::default();
        conversation.collect_whole_session(purpose == Purpose::Display);
        let Session { mut conversation, info } = Session::read(&source.path, conversation)?;
        Ok(Content::take_from(&mut conversation, info))
    }
}

/// The id of each session that the process or a child has locked, with the time, the last first.
fn locked_sessions(store: &Path, agent: &Process, probe: &Probe<'_>) -> Vec<(Timestamp, String)> {
    let mut family = probe.table.children(agent);
    family.push(agent);
    let read = |path: PathBuf| {
        let lock = transcript::read_json(&path).ok()?;
        let at = transcript::time(&lock["acquired_at"]).filter(|at| *at >= agent.started - START_TOLERANCE)?;
        family.iter().find(|process| lock["process_id"] == process.id.pid)?;
        // Vibe also takes locks for its housekeeping.
        Some((at, transcript::owned(&lock["session_id"]).filter(|id| uuid::Uuid::try_parse(id).is_ok())?))
    };
    let locks = files::entries(&store.join("active")).filter(|path| path.to_string_lossy().ends_with(".lock.json"));
    let mut locked: Vec<(Timestamp, String)> = locks.filter_map(read).collect();
    locked.sort_by(|left, right| right.cmp(left));
    locked
}

fn read<'a>(candidate: &'a Candidate<'a>, probe: &mut Probe<'_>) -> Reading<'a> {
    let mut reading = Reading::from_patterns(candidate);
    let store = candidate.home(HOME_VARIABLE, ".vibe").join("logs/session");
    for (locked_at, id) in locked_sessions(&store, candidate.process, probe) {
        let path = store.join("unified").join(&id).join("meta.json");
        // The files begin at the first prompt.
        let session = probe.cached_read(&path, session::stamp(&path), || Session::read(&path, Conversation::default()));
        let Session { conversation, info: SessionInfo { parent, title, first_prompt, .. } } =
            session.unwrap_or_default();
        if parent.is_some() {
            reading.details.subagents += usize::from(conversation.is_open());
            continue;
        }
        probe.sources.extend(session::journals(&path));
        reading.began = locked_at;
        reading.claims.extend(conversation.claim().or(Match::Fresh.claim()));
        let details = &mut reading.details;
        conversation.fill(details);
        (details.title, details.session_id) = (title.or(first_prompt), Some(id));
        details.transcript = conversation.last.and(Some(path));
        break;
    }
    reading
}
