//! Gemini CLI. Its title tells the state; no file names a pid.

mod chat;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::Adapter;
use super::probe::Probe;
use super::reading::{Candidate, Doubt, Reading};
use super::tie::{self, Prospect, Tie};
use super::transcript::{self, items, string};
use crate::model::agent::Message;
use crate::model::evidence::{Claim, Phase};
use crate::system::files;
use chat::Chat;

const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";
/// A new session opens within this long of the `/clear` that asked for it.
const CLEAR_DELAY: SignedDuration = SignedDuration::from_secs(5);

pub struct Gemini;

struct Session {
    id: String,
    path: PathBuf,
    created: Option<Timestamp>,
    chat: Chat,
}

/// A session, and when `/clear` left it.
type Clear = (String, Timestamp);

impl Adapter for Gemini {
    fn variables(&self) -> &'static [&'static str] {
        &[HOME_VARIABLE]
    }

    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>> {
        let mut readings = Vec::new();
        for (project, group) in tie::by_store(candidates, |candidate| project(candidate, probe)) {
            let oldest = group[0].process.started;
            let (sessions, clears) = project.map(|project| sessions(&project, oldest, probe)).unwrap_or_default();
            let prospects: Vec<Prospect<'_>> =
                sessions.iter().map(|session| prospect(session, &sessions, &clears)).collect();
            let found = tie::assign(&group, &prospects, &["--session-id", "--resume", "-r"], true, probe);
            for (candidate, tie) in group.into_iter().zip(found.ties) {
                let mut reading = read(candidate, tie, &sessions, probe);
                reading.doubt = found.in_doubt.then_some(Doubt::Session).or(reading.doubt);
                readings.push(reading);
            }
        }
        readings
    }

    fn conversation(&self, path: &Path, _session: &str) -> Result<Vec<Message>> {
        transcript::messages::<Chat>(path)
    }
}

/// Two projects can have one base name, so the folder is looked up.
fn project(candidate: &Candidate<'_>, probe: &mut Probe<'_>) -> Option<PathBuf> {
    let (root, folder) = (candidate.home(HOME_VARIABLE, "").join(".gemini"), candidate.folder.as_ref()?.to_str()?);
    let slug: String = probe.constant(format!("gemini project {} {folder}", candidate.process.id), || {
        let index: Value = serde_json::from_str(&files::read(&root.join("projects.json")).ok()?).ok()?;
        Some(index["projects"][folder].as_str()?.to_owned())
    })?;
    Some(root.join("tmp").join(slug))
}

fn sessions(project: &Path, oldest: Timestamp, probe: &mut Probe<'_>) -> (Vec<Session>, Vec<Clear>) {
    let log = project.join("logs.json");
    let (ids, clears): (Vec<String>, Vec<Clear>) =
        probe.remembered(format!("typed {}", log.display()), files::modified(&log), |_| {
            let typed: Value =
                files::read(&log).ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
            let dated = |entry: &Value| {
                Some((
                    string(&entry["sessionId"]).to_owned(),
                    transcript::time(&entry["timestamp"]).filter(|at| *at >= oldest)?,
                ))
            };
            let mut ids: Vec<String> = items(&typed).filter_map(dated).map(|(id, _)| id).collect();
            ids.sort();
            ids.dedup();
            (
                ids,
                items(&typed)
                    .filter(|entry| matches!(string(&entry["message"]).trim(), "/clear" | "/new"))
                    .filter_map(dated)
                    .collect(),
            )
        });
    let mut sessions = Vec::new();
    for path in tie::recent_transcripts(&project.join("chats"), oldest, probe) {
        let header = transcript::header(&path, &["/sessionId", "/startTime"], probe).unwrap_or_default();
        // Another start deletes a transcript that has no prompt yet, and it comes back with no header.
        let short_id = path.file_stem().and_then(|stem| stem.to_str()?.rsplit('-').next()).unwrap_or_default();
        let id = header.first().cloned().flatten().or_else(|| ids.iter().find(|id| id.starts_with(short_id)).cloned());
        let created = header.get(1).and_then(|time| time.as_ref()?.parse().ok());
        sessions.extend(id.zip(probe.follow(&path)).map(|(id, chat)| Session { id, path, created, chat }));
    }
    (sessions, clears)
}

fn prospect<'a>(session: &'a Session, all: &[Session], clears: &'a [Clear]) -> Prospect<'a> {
    let opened_by = |session: &Session, (_, at): &Clear| {
        session.created.is_some_and(|created| (*at..*at + CLEAR_DELAY).contains(&created))
    };
    let follows = match clears.iter().filter(|clear| opened_by(session, clear)).collect::<Vec<&Clear>>()[..] {
        [clear] if all.iter().filter(|other| opened_by(other, clear)).count() == 1 => Some(clear.0.as_str()),
        _ => None,
    };
    let follows = follows.filter(|_| session.chat.resumed.is_none());
    Prospect {
        id: &session.id,
        opened: session.chat.resumed.or(session.created),
        follows,
        conversation: &session.chat.conversation,
    }
}

fn read<'a>(candidate: &'a Candidate<'a>, tie: Tie, sessions: &[Session], probe: &mut Probe<'_>) -> Reading<'a> {
    let mut reading = Reading::new(candidate);
    let mut history = tie.claim();
    if let Tie::Session(index) = tie {
        let Session { id, path, chat, .. } = &sessions[index];
        chat.conversation.fill(&mut reading.details);
        reading.details.title = chat.summary.clone().or_else(|| transcript::first_prompt::<Chat>(path, probe));
        (reading.details.session_id, reading.details.transcript) = (Some(id.clone()), Some(path.clone()));
        history = chat.conversation.claim().map(|claim| probe.unless_running(claim, candidate.process)).or(history);
    }
    let mut title = candidate.title_claim();
    if let Some(claim @ Claim { phase: Phase::Blocked(_), .. }) = &mut title {
        match &history {
            Some(Claim { phase: asked @ Phase::Blocked(_), .. }) => claim.phase = *asked,
            // The title also calls for action when a command has been silent for 30 seconds. A real dialog is on the screen.
            _ if probe
                .command_of(candidate.process, reading.details.prompted_at.unwrap_or(reading.began))
                .is_some() =>
            {
                claim.phase = Phase::Working;
                claim.detail += ", but a command is running";
                reading.doubt = Some(Doubt::Status);
            }
            _ => {}
        }
    }
    let starting = history.as_ref().is_none_or(|claim| claim.at < Some(reading.began));
    reading.doubt = reading.doubt.or((starting || title.is_none()).then_some(Doubt::Status));
    reading.claims.extend(title.into_iter().chain(history));
    reading
}
