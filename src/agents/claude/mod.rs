//! Claude Code. Current releases keep their status in a file for each process. For older ones, `legacy` infers it.

mod acp;
mod dialog;
mod driver;
mod legacy;
mod past_sessions;
mod project;
mod prompt;
mod session;
mod subagents;
mod template;
mod transcript;
mod user_settings;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::adapter::Adapter;
use super::background_commands;
use super::declared;
use super::definition::{AlwaysAsk, Definition};
use super::hook::{Hook, HookForm};
use super::probe::Probe;
use super::reading::{Candidate, Reading, ScreenNeed};
use super::recognition::Role;
use crate::model::agent::Message;
use crate::model::evidence::{Claim, Phase, Source};
use crate::model::status::Reason;
use crate::system::environment::Environment;
use crate::system::paths;
use session::Session;
use transcript::MainTranscript;

const ROOT_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

pub const DEFINITION: Definition = Definition {
    name: "claude",
    tested_release: Some("2.1.358"),
    adapter: &Claude,
    past_sessions: Some(&Claude),
    driver: Some(&driver::DRIVER),
    render_template: template::render,
    takes_mcp_servers: true,
    acp: acp::SUPPORT,
    always_ask: Some(AlwaysAsk {
        rules: &["Bash", "Edit", "Write", "NotebookEdit", "WebFetch"],
        mode: Some("default"),
        arguments: &[],
    }),
    hook: Some(Hook {
        folder_variable: ROOT_VARIABLE,
        default_folder: ".claude",
        file: "settings.json",
        form: HookForm::JsonEvents(&["UserPromptSubmit", "PermissionRequest", "Notification", "Stop"]),
        reports_session: false,
        benefit: "badges that change without waiting for tmux's next tick",
    }),
    prepare_launch: user_settings::prepare,
    parent_variables: &["CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PID"],
    ..declared::DEFINITION
};

struct Claude;

/// A candidate with its session file, if it has one.
type WithSession<'a> = (&'a Candidate<'a>, Option<Session>);

impl Adapter for Claude {
    fn variables(&self) -> &'static [&'static str] {
        &[ROOT_VARIABLE]
    }

    fn listed_pids(&self, environment: &Environment) -> Vec<u32> {
        let roots =
            [environment.path(ROOT_VARIABLE).map(Path::to_owned), paths::home().map(|home| home.join(".claude"))];
        roots.iter().flatten().flat_map(|root| session::pids(root)).collect()
    }

    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>> {
        let with_sessions: Vec<WithSession<'a>> =
            candidates.iter().map(|candidate| (candidate, Session::of(candidate, probe))).collect();
        let readings = with_sessions.iter().filter_map(|(candidate, session)| match session {
            Some(session) => read_session(candidate, session, &with_sessions, probe),
            None => (candidate.role != Role::Helper).then(|| legacy::read(candidate, None, probe)),
        });
        readings.collect()
    }

    fn conversation(&self, path: &Path, _session: &str) -> Result<Vec<Message>> {
        super::transcript::messages::<MainTranscript>(path)
    }
}

fn root(candidate: &Candidate<'_>) -> PathBuf {
    candidate.home(ROOT_VARIABLE, ".claude")
}

fn read_session<'a>(
    candidate: &'a Candidate<'a>,
    session: &Session,
    all: &[WithSession<'a>],
    probe: &mut Probe<'_>,
) -> Option<Reading<'a>> {
    let mut sessions = all.iter().filter_map(|(candidate, session)| Some((*candidate, session.as_ref()?)));
    let mut reading = Reading::new(candidate);
    if let Some(job) = &session.parked_job_id {
        // The session was parked, so this file no longer changes. A background worker continues it, and this pane shows
        // that worker.
        match sessions.find(|(_, other)| other.job_id.as_ref() == Some(job)) {
            Some((worker, session)) => {
                reading.worker = worker.process;
                read_live(&mut reading, session, probe);
            }
            None => {
                reading.claims.push(Claim::new(Source::Live, Phase::Resting, "it is parked, and its worker has ended"))
            }
        }
        return Some(reading);
    }
    if let Some(job) = &session.job_id {
        if session.spare || sessions.any(|(_, other)| other.parked_job_id.as_ref() == Some(job)) {
            return None;
        }
        let attaches = |other: &&WithSession<'a>| other.0.flag(&["attach"]).is_some_and(|id| session.is_named(id));
        reading.shown_by = all.iter().rfind(attaches).map_or(candidate.process, |(viewer, _)| viewer.process);
    }
    if session.status.is_none() {
        return Some(legacy::read(candidate, Some(session), probe));
    }
    read_live(&mut reading, session, probe);
    Some(reading)
}

fn read_live(reading: &mut Reading<'_>, session: &Session, probe: &mut Probe<'_>) {
    session.fill(reading);
    let mut live = session.claim();
    let busy = live.as_ref().is_none_or(|claim| claim.phase != Phase::Resting);
    let transcript = read_transcript(reading, &session.session_id, busy, probe);
    let history = transcript.as_ref().and_then(|transcript| transcript.conversation.claim());
    if session.status.as_deref() == Some("shell") && reading.details.background.is_none() {
        // The command may have started before the part of the transcript that was read.
        let recorded = transcript.as_ref().and_then(|transcript| {
            transcript.conversation.background.describe(|command| command.was_called_since(reading.worker.started))
        });
        reading.details.background = recorded.or_else(|| Some(background_commands::line("a shell command")));
    }
    match (&mut live, &history) {
        // The session file reports a plan approval as a permission prompt, so the transcript corrects it.
        (
            Some(live @ Claim { phase: Phase::Blocked(_), .. }),
            Some(Claim { phase: Phase::Blocked(Reason::Plan), .. }),
        ) => {
            live.phase = Phase::Blocked(Reason::Plan);
        }
        (Some(Claim { phase: Phase::Resting, at, .. }), None)
            if transcript.is_none() && session.prompted_at.is_some() =>
        {
            let detail = "there was a prompt, and no transcript tells how it ended";
            reading.claims.push(Claim::new(Source::Transcript, Phase::Finished, detail).at(*at));
        }
        // An unknown status, probably from a newer release. The transcript and the screen decide instead.
        (None, _) => reading.screen_need = Some(ScreenNeed::Status),
        _ => {}
    }
    reading.claims.extend(live.into_iter().chain(history));
}

/// Fills in the details from the session's transcript and from those of its subagents.
fn read_transcript(
    reading: &mut Reading<'_>,
    session: &str,
    busy: bool,
    probe: &mut Probe<'_>,
) -> Option<MainTranscript> {
    let details = &mut reading.details;
    details.session_id = Some(session.to_owned());
    let path = project::find_transcript(
        &root(reading.candidate),
        details.folder.as_deref(),
        session,
        details.last_active,
        probe,
    )?;
    let transcript: MainTranscript = probe.follow(&path)?;
    transcript.fill(details);
    details.background =
        transcript.conversation.background.describe(|command| command.has_process(reading.worker, probe.table));
    if details.title.is_none() {
        details.title =
            super::transcript::first_prompt::<MainTranscript>(&path, probe).or_else(|| details.prompt.clone());
    }
    if busy {
        subagents::fill(details, &path, &transcript, reading.began, probe);
    }
    details.transcript = Some(path);
    Some(transcript)
}
