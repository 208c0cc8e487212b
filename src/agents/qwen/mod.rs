//! Qwen Code. Each process names its session in `sessions/PID.json`. It began as a fork of Gemini CLI, but has files
//! and screens of its own.

mod chat;
mod dialog;
mod driver;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::adapter::Adapter;
use super::conversation::Conversation;
use super::definition::Definition;
use super::match_session::Match;
use super::past_sessions::{self, Content, InOtherFolder, PastSessions, Purpose, Source};
use super::probe::Probe;
use super::reading::{Candidate, Reading, agents};
use super::{declared, transcript};
use crate::model::agent::Message;
use crate::model::evidence::{self, Claim, Phase};
use crate::store::homes::Home;
use crate::system::files;
use chat::Chat;

const HOME_VARIABLE: &str = "QWEN_HOME";
/// It moves the transcripts, and nothing else that tmuster reads.
const RUNTIME_VARIABLE: &str = "QWEN_RUNTIME_DIR";
/// A process's start time is coarser than the time in its file.
const START_TOLERANCE: SignedDuration = SignedDuration::from_secs(2);
/// How far the transcript can be behind the title.
const WRITE_DELAY: SignedDuration = SignedDuration::from_secs(3);

pub const DEFINITION: Definition = Definition {
    name: "qwen",
    yields_to_own_kinds: true,
    tested_release: Some("0.24.4"),
    adapter: &Qwen,
    past_sessions: Some(&Qwen),
    driver: Some(&driver::DRIVER),
    parent_variables: &["QWEN_CODE_SESSION_ID", "QWEN_CODE_PROJECT_DIR"],
    ..declared::DEFINITION
};

struct Qwen;

/// The part of `sessions/PID.json` that holds no secret.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProcessFile {
    session_id: String,
    cwd: String,
    /// In milliseconds since the Unix epoch.
    started_at: i64,
    qwen_version: Option<String>,
}

impl Adapter for Qwen {
    fn variables(&self) -> &'static [&'static str] {
        &[HOME_VARIABLE, RUNTIME_VARIABLE]
    }

    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>> {
        agents(candidates).map(|candidate| read(candidate, probe)).collect()
    }

    fn conversation(&self, path: &Path, _session: &str) -> Result<Vec<Message>> {
        transcript::messages::<Chat>(path)
    }
}

impl PastSessions for Qwen {
    fn stores(&self, home: &Home, users_home: &Path) -> Vec<PathBuf> {
        let variable = if home.variables.contains_key(RUNTIME_VARIABLE) { RUNTIME_VARIABLE } else { HOME_VARIABLE };
        vec![home.path(variable, ".qwen", users_home).join("projects")]
    }

    fn sources(&self, store: &Path) -> Result<Vec<Source>> {
        let mut sources = Source::find(store, &[".jsonl"], 2);
        sources.retain(|source| source.path.parent().is_some_and(|folder| folder.ends_with("chats")));
        Ok(sources)
    }

    fn in_other_folder(&self) -> InOtherFolder {
        InOtherFolder::Never
    }

    fn read(&self, source: &Source, purpose: Purpose, bookmark: Option<&str>) -> Result<Content> {
        past_sessions::read_lines::<Chat>(source, purpose, bookmark)
    }
}

fn read<'a>(candidate: &'a Candidate<'a>, probe: &mut Probe<'_>) -> Reading<'a> {
    let mut reading = Reading::from_patterns(candidate);
    let process = candidate.process;
    let pid = probe.processes.inner_pid(process.id.pid).unwrap_or(process.id.pid);
    let own_file = candidate.home(HOME_VARIABLE, ".qwen").join(format!("sessions/{pid}.json"));
    // Qwen Code removes the file as it quits, and the cached copy then keeps the session known.
    let read_own = || Ok(serde_json::from_str::<ProcessFile>(&files::read(&own_file)?)?);
    let own = probe.cached_read(&own_file, files::modified(&own_file), read_own);
    // An older file is that of a dead process with the same pid.
    let is_current = |own: &ProcessFile| own.started_at >= (process.started - START_TOLERANCE).as_millisecond();
    let Some(ProcessFile { session_id: id, cwd: folder, qwen_version, .. }) = own.filter(is_current) else {
        return reading;
    };
    let variable = if candidate.environment.contains_key(RUNTIME_VARIABLE) { RUNTIME_VARIABLE } else { HOME_VARIABLE };
    let path = candidate.home(variable, ".qwen").join(format!("projects/{}/chats/{id}.jsonl", encode(&folder)));
    let chat: Chat = probe.follow(&path).unwrap_or_default();
    let history = chat.conversation.claim().map(|claim| probe.check_running_command(claim, process));
    if is_transcript_behind(candidate, &chat.conversation, probe) {
        reading.claims = vec![Claim::new(evidence::Source::Process, Phase::Working, "its transcript is still behind")];
        reading.screen_need = None;
    }
    reading.claims.extend(history.or(Match::Fresh.claim()));
    let details = &mut reading.details;
    chat.conversation.fill(details);
    details.session_id = Some(id);
    details.title = chat.title.or_else(|| transcript::first_prompt::<Chat>(&path, probe));
    details.version = qwen_version;
    details.transcript = chat.conversation.last.and(Some(path));
    reading
}

/// Whether the title has just changed, and the transcript does not yet say why. The title says "at rest" for a moment
/// between two steps and before a reply is written, and "waiting" before the call is written.
fn is_transcript_behind(candidate: &Candidate<'_>, conversation: &Conversation, probe: &mut Probe<'_>) -> bool {
    let Some(Claim { phase, .. }) = candidate.title_claim() else { return false };
    let key = format!("title {}", candidate.process.id);
    // If no scan saw an earlier title, the change may be long ago.
    let now = probe.cache.get::<(Phase, Timestamp)>(&key).map_or(Timestamp::UNIX_EPOCH, |_| probe.now);
    let changed = Some(probe.value_at_last_change(key, phase, now)).max(conversation.last_active);
    let is_recent = changed > Some(probe.now - WRITE_DELAY);
    let has_call = conversation.current_call().is_some();
    match phase {
        Phase::Resting if conversation.last_active < Some(candidate.process.started) => false,
        Phase::Resting => conversation.is_open() && is_recent,
        Phase::Paused => is_recent && !has_call,
        _ => false,
    }
}

/// The name of a project's folder. Qwen Code replaces each UTF-16 unit that is not an ASCII letter or digit.
fn encode(folder: &str) -> String {
    let keep = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    folder.encode_utf16().map(keep).collect()
}
