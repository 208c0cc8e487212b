//! GitHub Copilot CLI. Each process holds a file open in its session's folder, and that folder has a log of events.

mod dialog;
mod driver;
mod events;
mod past_sessions;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::SignedDuration;

use super::adapter::Adapter;
use super::definition::Definition;
use super::match_session::Match;
use super::probe::Probe;
use super::reading::{Candidate, Reading, agents};
use super::{declared, transcript};
use crate::model::agent::Message;
use crate::system::files;
use events::Events;

const HOME_VARIABLE: &str = "COPILOT_HOME";
const EVENTS_FILE: &str = "events.jsonl";
/// What follows the session's name in the pane's title.
const TITLE_SUFFIX: &str = " - GitHub Copilot";
const LONGEST_LOAD: SignedDuration = SignedDuration::from_secs(20);

pub const DEFINITION: Definition = Definition {
    name: "copilot",
    yields_to_own_kinds: true,
    tested_release: Some("1.0.102"),
    adapter: &Copilot,
    past_sessions: Some(&Copilot),
    driver: Some(&driver::DRIVER),
    ..declared::DEFINITION
};

struct Copilot;

impl Adapter for Copilot {
    fn variables(&self) -> &'static [&'static str] {
        &[HOME_VARIABLE]
    }

    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>> {
        agents(candidates).map(|candidate| read(candidate, probe)).collect()
    }

    fn conversation(&self, path: &Path, _session: &str) -> Result<Vec<Message>> {
        transcript::messages::<Events>(path)
    }
}

/// The log of the session that the process used last. It keeps `session-state/ID/inuse.PID.hold` open for each.
fn events_file(candidate: &Candidate<'_>, probe: &Probe<'_>) -> Option<PathBuf> {
    let open = probe.processes.open_files(candidate.process.id.pid).into_iter();
    let is_in_session = |path: &Path| path.ancestors().nth(2).is_some_and(|store| store.ends_with("session-state"));
    let held = open.filter(|path| path.extension().is_some_and(|extension| extension == "hold") && is_in_session(path));
    let last = held.max_by_key(|path| files::modified(path).max(files::modified(&path.with_file_name(EVENTS_FILE))));
    // A resumed session is held only from its next prompt.
    let resumed = || {
        let id = candidate.flag(&["-r", "--resume", "--session-id"])?;
        Some(candidate.home(HOME_VARIABLE, ".copilot").join("session-state").join(id)).filter(|folder| folder.is_dir())
    };
    last.map(|held| held.with_file_name(EVENTS_FILE)).or_else(|| Some(resumed()?.join(EVENTS_FILE)))
}

fn read<'a>(candidate: &'a Candidate<'a>, probe: &mut Probe<'_>) -> Reading<'a> {
    let mut reading = Reading::from_patterns(candidate);
    let Some(path) = events_file(candidate, probe) else {
        reading.claims.extend(Match::Fresh.claim());
        return reading;
    };
    // The log begins at the first prompt.
    let events: Events = probe.follow(&path).unwrap_or_default();
    // The input box appears before a resumed session has loaded, and a prompt would then begin another session.
    let is_loading = events.conversation.last_active.is_some_and(|at| at < candidate.process.started)
        && candidate.title.as_deref().is_some_and(|title| !title.ends_with(TITLE_SUFFIX))
        && probe.now.duration_since(candidate.process.started) < LONGEST_LOAD;
    reading.claims.extend(events.conversation.claim().or(Match::Fresh.claim()).filter(|_| !is_loading));
    let details = &mut reading.details;
    events.conversation.fill(details);
    details.session_id = session_id(&path);
    details.subagents = events.subagents;
    let workspace = past_sessions::workspace(&path);
    details.session_name = workspace.name.clone().filter(|_| workspace.is_named_by_user);
    details.title = workspace.name;
    details.version = transcript::header(&path, &["/data/copilotVersion"], probe).and_then(|mut it| it.pop()?);
    details.transcript = events.conversation.last.and(Some(path));
    reading
}

fn session_id(events: &Path) -> Option<String> {
    Some(events.parent()?.file_name()?.to_str()?.to_owned())
}
