//! Aider. It has no session ids and sets no title, and all runs in a repository write to one history file.

mod dialog;
mod driver;
mod history;
mod past_sessions;
mod template;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::adapter::Adapter;
use super::declared;
use super::definition::Definition;
use super::probe::Probe;
use super::reading::{Candidate, Reading, ScreenNeed};
use super::{match_session, transcript};
use crate::model::agent::{Message, Speaker};
use crate::model::evidence::{Claim, Phase, Source};
use crate::system::{files, git};
use history::History;

const HISTORY_VARIABLE: &str = "AIDER_CHAT_HISTORY_FILE";
/// Aider's start-up looks the same as a running turn, and is over within this time.
const STARTUP_TIME: SignedDuration = SignedDuration::from_secs(30);

pub const DEFINITION: Definition = Definition {
    name: "aider",
    tested_release: Some("0.86.2"),
    adapter: &Aider,
    past_sessions: Some(&Aider),
    driver: Some(&driver::DRIVER),
    render_template: template::render,
    ..declared::DEFINITION
};

struct Aider;

impl Adapter for Aider {
    fn variables(&self) -> &'static [&'static str] {
        &[HISTORY_VARIABLE, "TZ"]
    }

    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>> {
        let mut readings = Vec::new();
        for (path, group) in match_session::group_by_store(candidates, history_path) {
            for candidate in &group {
                let own = path
                    .as_deref()
                    .and_then(|path| Some((path, own_history(candidate, path, group.len() > 1, probe)?)));
                readings.push(read(candidate, own, probe));
            }
        }
        readings
    }

    fn outcome(&self, path: &Path) -> Result<Result<String, String>> {
        let reply =
            transcript::messages::<History>(path)?.into_iter().rfind(|message| message.role == Speaker::Assistant);
        let reply = reply.map(|reply| reply.text).ok_or_else(|| "it gave no reply".to_owned());
        Ok(reply.and_then(|reply| if reply.starts_with(history::ERROR) { Err(reply) } else { Ok(reply) }))
    }

    fn conversation(&self, path: &Path, _session: &str) -> Result<Vec<Message>> {
        transcript::messages::<History>(path)
    }
}

fn history_path(candidate: &Candidate<'_>) -> Option<PathBuf> {
    let folder = candidate.folder.as_deref()?;
    let chosen =
        candidate.flag(&["--chat-history-file"]).or(candidate.environment.get(HISTORY_VARIABLE).map(String::as_str));
    Some(chosen.map_or_else(|| default_history_path(folder), |path| folder.join(path)))
}

fn default_history_path(folder: &Path) -> PathBuf {
    git::root(folder).unwrap_or(folder).join(".aider.chat.history.md")
}

/// The history, if its last run is certain to be this process's.
fn own_history(candidate: &Candidate<'_>, path: &Path, shared: bool, probe: &mut Probe<'_>) -> Option<History> {
    let history: History = probe.follow(path)?;
    // If another process shared the file, the last prompt written then may be that process's.
    let key = format!("shared history {}", candidate.process.id);
    let prompt = history.conversation.prompt.clone();
    if shared || probe.cache.get(&key) == Some(prompt.clone()) {
        probe.cache.insert(key, &prompt);
        return None;
    }
    let zone =
        candidate.environment.get("TZ").and_then(|name| TimeZone::get(name).or_else(|_| TimeZone::posix(name)).ok());
    let began = zone.unwrap_or_else(TimeZone::system).to_timestamp(history.run_began?).ok()?;
    // The history's start time is rounded down to the second.
    match_session::by_start(&[candidate.process.started], &[Some(began + SignedDuration::from_secs(1))])[0]
        .map(|_| history)
}

fn read<'a>(candidate: &'a Candidate<'a>, own: Option<(&Path, History)>, probe: &mut Probe<'_>) -> Reading<'a> {
    let mut reading = Reading::new(candidate);
    // Aider stops at a question even with `--message`, so it is headless only if it has no terminal.
    reading.headless = candidate.process.tty.is_none();
    reading.screen_need = Some(ScreenNeed::Session);
    let mut prompted = None;
    if let Some((path, history)) = own {
        // The history's lines have no times, so use the file's modification time.
        let written: Option<Timestamp> = files::modified(path);
        let details = &mut reading.details;
        history.conversation.fill(details);
        details.title = history.first_prompt;
        details.version = history.version;
        details.transcript = Some(path.to_owned());
        details.last_active = written;
        prompted = Some(history.conversation.prompt.is_some());
        let at = probe.value_at_last_change(format!("aider step {}", candidate.process.id), history.steps, written);
        reading
            .claims
            .extend(history.conversation.claim().map(|claim| claim.at(at)).or(match_session::Match::Fresh.claim()));
    }
    if candidate.screen_claim.get().is_none() {
        reading.claims.extend(terminal_claim(candidate, prompted, probe));
    }
    reading
}

/// Infers a claim from the terminal's mode, which is raw at the input box, at a question, and while a command runs.
fn terminal_claim(candidate: &Candidate<'_>, prompted: Option<bool>, probe: &mut Probe<'_>) -> Option<Claim> {
    let process = candidate.process;
    let raw = probe.processes.tty_is_raw(process).filter(|_| process.foreground)?;
    let key = format!("aider took input {}", process.id);
    let took_input = probe.cached_once(key, || raw.then_some(())).is_some();
    if raw && probe.running_command(process, process.started).is_none() {
        let waits = Claim::new(Source::Process, Phase::Paused, "its terminal waits for a key");
        return claim_without_draft(candidate).or(Some(waits));
    }
    let shows_a_prompt = candidate.screen.get().is_some_and(|screen| screen.lines().any(|row| row.starts_with("> ")));
    let is_up =
        prompted.unwrap_or(took_input || shows_a_prompt || probe.now.duration_since(process.started) > STARTUP_TIME);
    let plain_input = candidate.arguments.iter().any(|word| word == "--no-fancy-input");
    (is_up && !plain_input).then(|| Claim::new(Source::Process, Phase::Working, "its terminal takes no input"))
}

/// The claim that the screen would give without the draft. Call it only if the terminal is raw, because otherwise the
/// text may be a prompt that was just submitted.
fn claim_without_draft(candidate: &Candidate<'_>) -> Option<Claim> {
    let rows: Vec<&str> = candidate.screen.get()?.lines().collect();
    let is_typed = |row: &&&str| row.split_once('>').is_some_and(|(mode, _)| driver::is_mode(mode));
    let above =
        &rows[..rows.len() - Some(rows.iter().rev().take_while(is_typed).count()).filter(|count| *count > 0)?];
    candidate.kind.manifest.screen.read_screen(&format!("{}\n>", above.join("\n")))
}
