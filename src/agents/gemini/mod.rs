//! Gemini CLI. Its title shows its status. None of its files names a pid, so `match_session` finds its session.

mod acp;
mod chat;
mod dialog;
mod driver;
mod home;
mod input_log;
mod past_sessions;
mod policy;
mod template;
mod user_settings;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;

use super::adapter::Adapter;
use super::call_content::CallContent;
use super::definition::{AlwaysAsk, Definition};
use super::hook::{Hook, HookForm};
use super::match_session::{self, Match, SessionCandidate};
use super::probe::Probe;
use super::reading::{Candidate, Reading, ScreenNeed};
use super::transcript;
use crate::model::agent::Message;
use crate::model::evidence::{Claim, Phase};
use crate::system::files;
use chat::Chat;
use input_log::Entry;

const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";

pub const DEFINITION: Definition = Definition {
    name: "gemini",
    yields_to_own_kinds: false,
    tested_release: Some("0.72.0"),
    adapter: &Gemini,
    past_sessions: Some(&Gemini),
    driver: Some(&driver::DRIVER),
    render_template: template::render,
    takes_mcp_servers: true,
    acp: acp::SUPPORT,
    always_ask: Some(AlwaysAsk { rules: &["Bash", "Edit", "WebFetch"], mode: Some("default"), arguments: &[] }),
    hook: Some(Hook {
        folder_variable: HOME_VARIABLE,
        default_folder: "",
        file: ".gemini/settings.json",
        form: HookForm::JsonEvents(&["SessionStart", "BeforeAgent", "Notification", "AfterAgent"]),
        reports_session: true,
        benefit: "the exact session of each process",
    }),
    prepare_launch: user_settings::prepare,
    private_home: Some(&home::LAYOUT),
    parent_variables: &["GEMINI_CLI", "GEMINI_CLI_NO_RELAUNCH"],
};

struct Gemini;

struct Session {
    /// The session's id. This is only the id's prefix if the file has lost its header and `logs.json` lacks the id.
    id: String,
    path: PathBuf,
    created: Option<Timestamp>,
    chat: Chat,
}

impl Adapter for Gemini {
    fn variables(&self) -> &'static [&'static str] {
        &[HOME_VARIABLE]
    }

    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>> {
        let mut readings = Vec::new();
        for (project, group) in match_session::group_by_store(candidates, |candidate| project(candidate, probe)) {
            let oldest = group[0].process.started;
            let (sessions, typed) = project.map(|project| sessions(&project, oldest, probe)).unwrap_or_default();
            let session_candidates: Vec<SessionCandidate<'_>> =
                sessions.iter().map(|session| session_candidate(session, &sessions, &typed)).collect();
            let found =
                match_session::assign(&group, &session_candidates, &["--session-id", "--resume", "-r"], true, probe);
            for (candidate, matched) in group.into_iter().zip(found.matches) {
                let mut reading = read(candidate, matched, &sessions, probe);
                reading.screen_need = found.needs_screens.then_some(ScreenNeed::Session).or(reading.screen_need);
                readings.push(reading);
            }
        }
        readings
    }

    fn conversation(&self, path: &Path, _session: &str) -> Result<Vec<Message>> {
        transcript::messages::<Chat>(path)
    }
}

/// Gemini's data folder for the agent's project. Two projects can have the same base name, so `projects.json` is
/// consulted.
fn project(candidate: &Candidate<'_>, probe: &mut Probe<'_>) -> Option<PathBuf> {
    let root = candidate.home(HOME_VARIABLE, "").join(".gemini");
    let folder = candidate.folder.as_ref()?.to_str()?;
    let slug: String = probe.cached_once(format!("gemini project {} {folder}", candidate.process.id), || {
        let index: Value = serde_json::from_str(&files::read(&root.join("projects.json")).ok()?).ok()?;
        Some(index["projects"][folder].as_str()?.to_owned())
    })?;
    Some(root.join("tmp").join(slug))
}

fn sessions(project: &Path, oldest: Timestamp, probe: &mut Probe<'_>) -> (Vec<Session>, Vec<Entry>) {
    let typed = input_log::since(project, oldest, probe);
    let mut sessions = Vec::new();
    for path in match_session::recent_transcripts(&project.join("chats"), oldest, probe) {
        let header = transcript::header(&path, &["/sessionId", "/startTime"], probe).unwrap_or_default();
        // Another Gemini CLI that starts up deletes any transcript with no prompt yet. The file is then recreated with
        // no header.
        let short_id = path.file_stem().and_then(|stem| stem.to_str()?.rsplit('-').next()).unwrap_or_default();
        let logged = typed.iter().map(|entry| entry.first_session.as_str()).find(|id| id.starts_with(short_id));
        let id = header.first().cloned().flatten().unwrap_or_else(|| logged.unwrap_or(short_id).to_owned());
        let created = header.get(1).and_then(|time| time.as_ref()?.parse().ok());
        sessions.extend(probe.follow(&path).map(|chat| Session { id, path, created, chat }));
    }
    (sessions, typed)
}

fn session_candidate<'a>(session: &'a Session, all: &[Session], typed: &'a [Entry]) -> SessionCandidate<'a> {
    let opened = session.chat.resumed.or(session.created);
    let conversation = &session.chat.conversation;
    let only = |is_wanted: &dyn Fn(&Entry) -> bool| match typed
        .iter()
        .filter(|entry| is_wanted(entry))
        .collect::<Vec<&Entry>>()[..]
    {
        [entry] => Some(entry.first_session.as_str()),
        _ => None,
    };
    let opened_it = |entry: &Entry| {
        entry.is_clear()
            && entry.precedes(session.created)
            && all.iter().filter(|each| entry.precedes(each.created)).count() == 1
    };
    // The first session of the process that has this one. That is unknown after a resume, which may be by another
    // process.
    let first = match conversation.prompt {
        _ if session.chat.resumed > conversation.prompted_at => None,
        Some(_) => only(&|entry| entry.is_last_prompt_of(conversation)),
        None => only(&opened_it),
    };
    let is_own_clear = |entry: &&Entry| entry.is_clear() && entry.first_session == first.unwrap_or(&session.id);
    let left = typed.iter().filter(is_own_clear).any(|clear| Some(clear.at) > opened.max(conversation.prompted_at));
    SessionCandidate {
        id: &session.id,
        opened,
        follows: first.filter(|first| !left && *first != session.id),
        left,
        is_fork: false,
        conversation,
    }
}

fn read<'a>(candidate: &'a Candidate<'a>, matched: Match, sessions: &[Session], probe: &mut Probe<'_>) -> Reading<'a> {
    let mut reading = Reading::new(candidate);
    let mut history = matched.claim();
    if let Match::Session(index) = matched {
        let Session { id, path, chat, .. } = &sessions[index];
        chat.conversation.fill(&mut reading.details);
        for call in &mut reading.details.calls {
            if let (Some(CallContent::PlanFile(file)), Some(project)) = (&mut call.content, path.ancestors().nth(2)) {
                *file = project.join(id).join("plans").join(file.file_name().unwrap_or_default());
            }
        }
        reading.details.title = chat.summary.clone().or_else(|| transcript::first_prompt::<Chat>(path, probe));
        reading.details.session_id = id.contains('-').then(|| id.clone());
        reading.details.transcript = Some(path.clone());
        // Gemini records the pid of a background command but not its end, so check the process table.
        reading.details.background = chat.conversation.background.describe(|command| {
            let process = command.id.parse().ok().and_then(|pid| probe.table.get(pid));
            process.is_some_and(|process| process.parent == candidate.process.id.pid)
        });
        history =
            chat.conversation.claim().map(|claim| probe.check_running_command(claim, candidate.process)).or(history);
    }
    let mut title = candidate.title_claim();
    if let Some(claim @ Claim { phase: Phase::Blocked(_), .. }) = &mut title {
        match &history {
            Some(Claim { phase: asked @ Phase::Blocked(_), .. }) => claim.phase = *asked,
            // The title also shows "waiting" when a command has been silent for 30 seconds. The screen shows whether
            // there is a real dialog.
            _ if probe
                .running_command(candidate.process, reading.details.prompted_at.unwrap_or(reading.began))
                .is_some() =>
            {
                claim.phase = Phase::Working;
                claim.detail += ", but a command is running";
                reading.screen_need = Some(ScreenNeed::Status);
            }
            _ => {}
        }
    }
    let starting = history.as_ref().is_none_or(|claim| claim.at < Some(reading.began));
    // The title shows "waiting" only for a tool's dialog. It says "Ready" or "Working" during all other dialogs.
    let may_hide_dialog = title.as_ref().is_none_or(|claim| !matches!(claim.phase, Phase::Blocked(_)));
    reading.screen_need = reading.screen_need.or((starting || may_hide_dialog).then_some(ScreenNeed::Status));
    reading.claims.extend(title.into_iter().chain(history));
    reading
}
