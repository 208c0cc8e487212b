//! OpenCode. All sessions share one database and all processes one log; the title names the session on screen.

mod acp;
mod database;
mod dialog;
pub mod driver;
mod log;
mod past_sessions;
mod permission_rules;
mod template;
mod turn;
mod user_settings;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::adapter::Adapter;
use super::declared;
use super::definition::{AlwaysAsk, Definition};
use super::hook::{Hook, HookForm};
use super::match_session;
use super::probe::Probe;
use super::reading::{Candidate, Reading, ScreenNeed, agents};
use crate::model::agent::Message;
use crate::model::evidence::{Claim, Phase, Source};
use crate::model::status::Reason;
use crate::model::text::abbreviates;
use crate::system::files;
use database::{Database, Session};
use log::Log;
use turn::Turn;

const OPENCODE: OpenCode = OpenCode { file_name: "opencode", unnamed_title: "OpenCode", title_prefix: "OC | " };
/// The log can record a permission request this long before the database records the tool call.
const REQUEST_LEAD_TIME: SignedDuration = SignedDuration::from_millis(500);

pub const DEFINITION: Definition = Definition {
    name: "opencode",
    tested_release: Some("1.19.5"),
    adapter: &OPENCODE,
    past_sessions: Some(&OPENCODE),
    driver: Some(&driver::DRIVER),
    render_template: template::render,
    takes_mcp_servers: true,
    acp: acp::SUPPORT,
    always_ask: Some(AlwaysAsk { rules: &["Bash", "Edit", "WebFetch"], mode: None, arguments: &[] }),
    hook: Some(Hook {
        folder_variable: "XDG_CONFIG_HOME",
        default_folder: ".config",
        file: "opencode/plugins/tmuster.js",
        form: HookForm::Script(include_str!("hook.js")),
        reports_session: true,
        benefit: "the exact session of each process. With any plugin, OpenCode's next start fetches a package from npm",
    }),
    prepare_launch: user_settings::prepare,
    parent_variables: &["OPENCODE", "OPENCODE_PID"],
    ..declared::DEFINITION
};

/// Reads OpenCode, or a fork of it.
pub struct OpenCode {
    /// The name of its data folder, and the start of its database's name.
    pub file_name: &'static str,
    /// The pane's title while the session has none.
    pub unnamed_title: &'static str,
    /// What precedes the session's title in the pane's title.
    pub title_prefix: &'static str,
}

/// The result of looking up one process in the database.
#[derive(Default, Serialize, Deserialize)]
struct SessionLookup {
    session: Option<(Session, Turn)>,
    /// Whether the process may have a session that could not be identified.
    is_ambiguous: bool,
}

impl Adapter for OpenCode {
    fn variables(&self) -> &'static [&'static str] {
        &["XDG_DATA_HOME"]
    }

    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>> {
        agents(candidates).map(|candidate| self.read_agent(candidate, candidates, probe)).collect()
    }

    fn conversation(&self, path: &Path, session: &str) -> Result<Vec<Message>> {
        turn::messages(&Database::open(path)?, session)
    }
}

impl OpenCode {
    /// Other release channels and newer releases add a word or a number to the name `opencode.db`.
    fn is_database(&self, path: &Path) -> bool {
        let name = path.file_name().and_then(|name| name.to_str());
        name.is_some_and(|name| name.starts_with(self.file_name) && name.ends_with(".db"))
    }

    fn data_folder(&self, candidate: &Candidate<'_>) -> PathBuf {
        candidate.home("XDG_DATA_HOME", ".local/share").join(self.file_name)
    }

    /// The database that the process has open.
    fn database_path(&self, candidate: &Candidate<'_>, probe: &mut Probe<'_>) -> PathBuf {
        let processes = probe.processes;
        let open = || processes.open_files(candidate.process.id.pid).into_iter().find(|path| self.is_database(path));
        probe
            .cached_once(format!("database {}", candidate.process.id), open)
            .unwrap_or_else(|| self.data_folder(candidate).join(format!("{}.db", self.file_name)))
    }

    fn read_agent<'a>(
        &self,
        candidate: &'a Candidate<'a>,
        all: &[Candidate<'_>],
        probe: &mut Probe<'_>,
    ) -> Reading<'a> {
        let mut reading = Reading::new(candidate);
        let path = self.database_path(candidate, probe);
        let log_path = self.data_folder(candidate).join("log/opencode.log");
        let written = [&path, &path.with_extension("db-wal"), &log_path].map(|path| files::modified(path));
        probe.sources.insert(path.with_extension("db-wal"));
        let stated = candidate.reported_session().map(str::to_owned);
        let on_screen = self.session_on_screen(candidate, all, &path, probe);
        let stamp = (written, candidate.title.clone(), stated, on_screen.clone());
        let log: Log = probe.follow(&log_path).unwrap_or_default();
        let found: SessionLookup = probe.cached(format!("opencode {}", candidate.process.id), stamp, |probe| {
            let found = if path.exists() {
                Database::open(&path)
                    .and_then(|database| self.find(candidate, all, &log, &database, on_screen.as_deref()))
            } else {
                Ok(SessionLookup::default())
            };
            found.unwrap_or_else(|error| {
                probe.problems.push(format!("cannot read {}: {error:#}", path.display()));
                SessionLookup { session: None, is_ambiguous: true }
            })
        });

        let Some((session, turn)) = found.session else {
            reading.screen_need = Some(ScreenNeed::Session);
            if self.shown_title(candidate).is_some() {
                reading.claims.push(Claim::new(Source::Title, Phase::Resting, "the agent has set the title"));
            }
            reading.claims.extend((!found.is_ambiguous).then(|| match_session::Match::Fresh.claim()).flatten());
            return reading;
        };
        let mut history = turn.conversation.claim();
        // A tool that waits for permission is already `running`, and the log has the request but not its answer.
        if let Some(claim) =
            history.as_mut().filter(|_| turn.conversation.current_call().is_some_and(|call| !call.started))
            && claim.phase == Phase::Calling
            && log.run_of(&session.id).is_some_and(|run| run.asked >= claim.at.map(|called| called - REQUEST_LEAD_TIME))
        {
            claim.phase = Phase::Blocked(Reason::Permission);
        }
        reading.screen_need = turn.conversation.is_open().then_some(ScreenNeed::Status);
        reading.claims.extend(history);
        let details = &mut reading.details;
        turn.conversation.fill(details);
        details.title = Some(session.title).filter(|title| !database::is_placeholder(title)).or(turn.first_prompt);
        details.session_id = Some(session.id);
        details.slug = session.slug;
        details.version = session.version;
        details.folder = session.folder.or(details.folder.take());
        details.subagents = turn.subagents;
        details.transcript = Some(path);
        reading
    }

    /// The session's title, as the pane's title shows it. It is empty while the session has none, and `None` unless
    /// OpenCode set the pane's title.
    fn shown_title<'a>(&self, candidate: &'a Candidate<'_>) -> Option<&'a str> {
        let title = candidate.title.as_deref()?;
        title.strip_prefix(self.title_prefix).or((title == self.unnamed_title).then_some(""))
    }

    /// A session that has no title yet, and whose running turn is on this screen alone. Kilo gives a title only after a
    /// turn. The result is remembered, because the prompt scrolls away.
    fn session_on_screen(
        &self,
        candidate: &Candidate<'_>,
        all: &[Candidate<'_>],
        path: &Path,
        probe: &mut Probe<'_>,
    ) -> Option<String> {
        if self.shown_title(candidate) != Some("") {
            return None;
        }
        probe.cached_once(format!("shown session {}", candidate.process.id), || {
            candidate.screen_claim.get()?;
            let database = Database::open(path).ok()?;
            let mut recent = database.sessions_since(candidate.folder.as_deref(), candidate.process.started).ok()?;
            recent.retain(|session| {
                let Turn { conversation, .. } = turn::read(&database, &session.id).unwrap_or_default();
                let shows = |of: &&Candidate<'_>| {
                    of.screen.get().is_some_and(|it| conversation.is_on_screen(&without_side_bar(it)))
                };
                database::is_placeholder(&session.title)
                    && conversation.is_open()
                    && agents(all).filter(shows).map(|of| of.process.id).eq([candidate.process.id])
            });
            recent.pop().filter(|_| recent.is_empty()).map(|session| session.id)
        })
    }

    fn find(
        &self,
        candidate: &Candidate<'_>,
        all: &[Candidate<'_>],
        log: &Log,
        database: &Database,
        on_screen: Option<&str>,
    ) -> Result<SessionLookup> {
        let started = candidate.process.started;
        let siblings: Vec<&Candidate<'_>> = agents(all)
            .filter(|other| other.folder == candidate.folder && self.data_folder(other) == self.data_folder(candidate))
            .collect();
        let starts: Vec<Timestamp> = siblings.iter().map(|sibling| sibling.process.started).collect();
        let openings: Vec<Option<Timestamp>> =
            log.runs.iter().map(|run| run.began.filter(|_| run.folder == candidate.folder)).collect();
        let own = siblings
            .iter()
            .zip(match_session::by_start(&starts, &openings))
            .find(|(sibling, _)| sibling.process.id == candidate.process.id);
        let run = own.and_then(|(_, run)| Some(&log.runs[run?]));

        // The sessions that the log has for this process, newest first.
        let logged = run.into_iter().flat_map(|run| run.sessions.iter().rev().map(String::as_str));
        let ids = candidate
            .reported_session()
            .into_iter()
            .chain(logged)
            .chain(on_screen)
            .chain(candidate.flag(&["-s", "--session"]));
        let mut known: Vec<Session> = ids.filter_map(|id| database.session(id).transpose()).collect::<Result<_>>()?;
        let recent = || database.sessions_since(candidate.folder.as_deref(), started);
        let session = match self.shown_title(candidate) {
            // A session has no title until a separate model request names it. After `/new` the title is the same, but there
            // is no session at all.
            Some("") => known.into_iter().next().filter(|session| database::is_placeholder(&session.title)),
            Some(shown) => {
                known.retain(|session| abbreviates(shown, &session.title));
                let only = |mut titled: Vec<Session>| titled.pop().filter(|_| titled.is_empty());
                known.into_iter().next().map_or_else(
                    || database.sessions_titled(shown, candidate.folder.as_deref()).map(only),
                    |session| Ok(Some(session)),
                )?
            }
            // With no title to check, `--session` may be out of date. Trust it only if the run is known, a hook reported,
            // or no other process shares the folder.
            None => known
                .into_iter()
                .next()
                .filter(|_| run.is_some() || candidate.reported_session().is_some() || siblings.len() == 1),
        };
        Ok(match session {
            Some(session) => SessionLookup {
                session: Some((session.clone(), turn::read(database, &session.id)?)),
                is_ambiguous: false,
            },
            None => SessionLookup {
                session: None,
                is_ambiguous: self.shown_title(candidate).map_or_else(
                    || Ok(run.is_none() && !recent()?.is_empty()),
                    |shown| anyhow::Ok(!shown.is_empty()),
                )?,
            },
        })
    }
}

/// In a wide pane, a side bar follows the conversation's text after a gap.
fn without_side_bar(screen: &str) -> String {
    screen.lines().filter_map(|row| row.split("   ").next()).collect::<Vec<&str>>().join("\n")
}
