//! Pi. It overwrites its command line and its title shows no status, so much of the evidence comes from its screen.

mod acp;
mod dialog;
mod driver;
mod past_sessions;
mod session;
mod template;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::adapter::Adapter;
use super::declared;
use super::definition::Definition;
use super::hook::{Hook, HookForm};
use super::match_session::{self, Match, SessionCandidate};
use super::probe::Probe;
use super::reading::{Candidate, Reading, ScreenNeed};
use super::transcript;
use crate::model::agent::Message;
use crate::model::evidence::{Claim, Phase, Source};
use session::SessionFile;

const ROOT_VARIABLE: &str = "PI_CODING_AGENT_DIR";
const SESSIONS_VARIABLE: &str = "PI_CODING_AGENT_SESSION_DIR";
/// This text on the screen is the only sign of `/new` until the next reply is complete.
const NEW_SESSION: &str = "New session started";
const STARTUP_TIME: SignedDuration = SignedDuration::from_secs(4);

pub const DEFINITION: Definition = Definition {
    name: "pi",
    tested_release: Some("1.10.0"),
    adapter: &Pi,
    past_sessions: Some(&Pi),
    driver: Some(&driver::DRIVER),
    render_template: template::render,
    takes_mcp_servers: true,
    acp: acp::SUPPORT,
    hook: Some(Hook {
        folder_variable: ROOT_VARIABLE,
        default_folder: ".pi/agent",
        file: "extensions/tmuster.js",
        form: HookForm::Script(include_str!("hook.js")),
        reports_session: true,
        benefit: "the exact session of each process",
    }),
    ..declared::DEFINITION
};

struct Pi;

struct Session {
    id: String,
    path: PathBuf,
    created: Option<Timestamp>,
    is_fork: bool,
    file: SessionFile,
}

impl Adapter for Pi {
    fn variables(&self) -> &'static [&'static str] {
        &[ROOT_VARIABLE, SESSIONS_VARIABLE]
    }

    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>> {
        let mut readings = Vec::new();
        for (store, group) in match_session::group_by_store(candidates, store) {
            let sessions = store.map(|store| sessions(&store, &group, probe)).unwrap_or_default();
            let session_candidates: Vec<SessionCandidate<'_>> = sessions
                .iter()
                .map(|session| SessionCandidate {
                    id: &session.id,
                    opened: session.created,
                    follows: None,
                    left: false,
                    is_fork: session.is_fork,
                    conversation: &session.file.conversation,
                })
                .collect();
            let matches = match_session::assign(&group, &session_candidates, &[], false, probe).matches;
            readings.extend(
                group.into_iter().zip(matches).map(|(candidate, matched)| read(candidate, matched, &sessions, probe)),
            );
        }
        readings
    }

    fn conversation(&self, path: &Path, _session: &str) -> Result<Vec<Message>> {
        transcript::messages::<SessionFile>(path)
    }
}

fn store(candidate: &Candidate<'_>) -> Option<PathBuf> {
    if candidate.environment.contains_key(SESSIONS_VARIABLE) {
        return Some(candidate.home(SESSIONS_VARIABLE, ""));
    }
    let name = candidate.folder.as_ref()?.to_string_lossy().trim_start_matches('/').replace(['/', '\\', ':'], "-");
    Some(candidate.home(ROOT_VARIABLE, ".pi/agent").join(format!("sessions/--{name}--")))
}

fn sessions(store: &Path, group: &[&Candidate<'_>], probe: &mut Probe<'_>) -> Vec<Session> {
    let mut paths = match_session::recent_transcripts(store, group[0].process.started, probe);
    paths.extend(group.iter().filter_map(|candidate| candidate.report?.transcript.clone()));
    paths.sort();
    paths.dedup();
    let read = |path: PathBuf| {
        let [id, created, folder, parent] =
            transcript::header(&path, &["/id", "/timestamp", "/cwd", "/parentSession"], probe)?.try_into().ok()?;
        // Two project folders can have the same encoded name, so check the folder in the header.
        let may_own = |candidate: &&Candidate<'_>| {
            candidate.folder.as_deref() == folder.as_deref().map(Path::new)
                || candidate.reported_session() == id.as_deref()
        };
        let file = group.iter().any(may_own).then(|| probe.follow(&path))??;
        Some(Session {
            id: id?,
            created: created.and_then(|time| time.parse().ok()),
            path,
            is_fork: parent.is_some(),
            file,
        })
    };
    paths.into_iter().filter_map(read).collect()
}

fn read<'a>(candidate: &'a Candidate<'a>, matched: Match, sessions: &[Session], probe: &mut Probe<'_>) -> Reading<'a> {
    let mut reading = Reading::new(candidate);
    reading.screen_need = Some(ScreenNeed::Session);
    reading.details.session_id = candidate.reported_session().map(str::to_owned);
    let has_left = |session: &&Session| {
        let after_new = candidate.screen.get().and_then(|screen| screen.rsplit_once(NEW_SESSION));
        after_new.is_some_and(|(_, since)| !session.file.conversation.is_on_screen(since))
            && candidate.reported_session().is_none()
    };
    let mut history = matched.claim();
    let session = if let Match::Session(index) = matched { Some(&sessions[index]) } else { None };
    if let Some(Session { id, path, file, .. }) = session.filter(|session| !has_left(session)) {
        let details = &mut reading.details;
        file.conversation.fill(details);
        details.session_name.clone_from(&file.name);
        details.title = file.name.clone().or_else(|| transcript::first_prompt::<SessionFile>(path, probe));
        details.session_id = Some(id.clone());
        details.transcript = Some(path.clone());
        history = file.claim(probe.now).map(|claim| probe.check_running_command(claim, candidate.process)).or(history);
    }
    // After start-up, only `pi -p` leaves its terminal in line mode. It exits when its turn ends, so it must be
    // running.
    if candidate.process.foreground
        && probe.processes.tty_is_raw(candidate.process) == Some(false)
        && candidate.arguments.is_empty()
    {
        if probe.now.duration_since(candidate.process.started) < STARTUP_TIME {
            return reading;
        }
        reading.claims.push(Claim::new(Source::Process, Phase::Working, "it runs one turn with no screen"));
    }
    reading.claims.extend(history);
    reading
}
