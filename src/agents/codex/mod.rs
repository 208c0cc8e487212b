//! Codex. The process in the pane is usually a client of one daemon, which holds the threads of all of them.

mod acp;
mod daemon;
mod dialog;
mod driver;
mod home;
mod past_sessions;
mod rollout;
mod template;
mod thread_files;
mod threads;
mod token_counter;
mod user_settings;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::adapter::Adapter;
use super::definition::{AlwaysAsk, Definition};
use super::hook::{Hook, HookForm};
use super::probe::Probe;
use super::reading::{Candidate, DaemonTurn, Details, Reading, ScreenNeed, agents};
use super::transcript;
use crate::model::agent::Message;
use crate::model::evidence::{Claim, Phase, Source};
use crate::model::status::Reason;
use crate::model::text;
use crate::system::git;
use rollout::Rollout;
use threads::{Pool, Pools, Thread};

/// Codex sets this for a thread's commands. Their parent is the daemon, so nothing else links them to the agent.
pub const THREAD_VARIABLE: &str = "CODEX_THREAD_ID";

pub const DEFINITION: Definition = Definition {
    name: "codex",
    yields_to_own_kinds: false,
    tested_release: Some("0.177.3"),
    adapter: &Codex,
    past_sessions: Some(&Codex),
    driver: Some(&driver::DRIVER),
    render_template: template::render,
    takes_mcp_servers: true,
    acp: acp::SUPPORT,
    always_ask: Some(AlwaysAsk {
        rules: &[],
        mode: Some("read-only"),
        arguments: &["--ask-for-approval", "on-request"],
    }),
    hook: Some(Hook {
        folder_variable: "CODEX_HOME",
        default_folder: ".codex",
        file: "config.toml",
        // Codex's other hooks would open a review dialog.
        form: HookForm::TomlNotify,
        reports_session: false,
        benefit: "a badge as soon as a turn ends",
    }),
    prepare_launch: user_settings::prepare,
    private_home: Some(&home::LAYOUT),
    parent_variables: &[THREAD_VARIABLE],
};

struct Codex;

impl Adapter for Codex {
    fn variables(&self) -> &'static [&'static str] {
        &["CODEX_HOME"]
    }

    fn read<'a>(&self, candidates: &'a [Candidate<'a>], probe: &mut Probe<'_>) -> Vec<Reading<'a>> {
        let mut pools = Pools::default();
        let titles: Vec<Option<Title>> = agents(candidates).map(Title::of).collect();
        let read = |(client, title): (&'a Candidate<'a>, &Option<Title>)| {
            read(client, title.as_ref(), &titles, pools.of(client, candidates, probe), probe)
        };
        agents(candidates).zip(&titles).map(read).collect()
    }

    fn end_daemon_turns(&self, details: &Details) -> Result<()> {
        details.daemon_turns.iter().try_for_each(daemon::interrupt)
    }

    fn conversation(&self, path: &Path, _session: &str) -> Result<Vec<Message>> {
        transcript::messages::<Rollout>(path)
    }
}

fn home(candidate: &Candidate<'_>) -> PathBuf {
    candidate.home("CODEX_HOME", ".codex")
}

fn folder(candidate: &Candidate<'_>) -> Option<PathBuf> {
    Some(candidate.folder.as_ref()?.join(candidate.flag(&["-C", "--cd"]).unwrap_or_default()).components().collect())
}

/// A title is `[ACTIVITY ][NAME | ]PROJECT`.
struct Title {
    claim: Claim,
    /// The thread's name, which may be cut short.
    name: Option<String>,
}

impl Title {
    /// `None` unless Codex set the pane's title.
    fn of(candidate: &Candidate<'_>) -> Option<Self> {
        let title = candidate.title.as_deref()?.trim();
        let activity = candidate.title_claim();
        let rest = match &activity {
            Some(_) if title.starts_with('[') => title.split_once(" | ").map_or("", |(_, rest)| rest),
            Some(_) => title.split_once(' ').map_or("", |(_, rest)| rest),
            None => title,
        };
        let (name, project) =
            rest.rsplit_once(" | ").map_or((None, rest), |(name, project)| (Some(name.to_owned()), project));
        let folder = folder(candidate)?;
        let is_called =
            |folder: &Path| folder.file_name().is_some_and(|name| text::abbreviates(project, &name.to_string_lossy()));
        let resting = || Claim::new(Source::Title, Phase::Resting, format!("the title is \"{title}\""));
        let claim =
            activity.or_else(|| (is_called(&folder) || git::root(&folder).is_some_and(is_called)).then(resting))?;
        Some(Self { claim, name })
    }
}

fn read<'a>(
    candidate: &'a Candidate<'a>,
    title: Option<&Title>,
    all_titles: &[Option<Title>],
    pool: &Pool,
    probe: &mut Probe<'_>,
) -> Reading<'a> {
    let mut reading = Reading::new(candidate);
    reading.details.folder = folder(candidate);
    let thread = pool
        .thread_of(candidate, title, all_titles, probe)
        .or_else(|| running_thread_in_arguments(candidate, pool, probe));
    let unnamed = title.is_some_and(|title| title.name.is_none() && title.claim.phase == Phase::Resting);
    let mut present = title.map(|title| title.claim.clone());

    let mut history =
        (thread.is_some() || unnamed).then(|| Claim::new(Source::Transcript, Phase::Fresh, "it has had no prompt"));
    if let Some(thread) = thread {
        // Without the daemon's answer, the title of a client that has just resumed is the only evidence.
        let looks_busy = present.as_ref().is_some_and(|claim| claim.phase != Phase::Resting);
        let joined_turn = turn_older_than_client(reading.began, pool, thread, looks_busy, probe);
        let subagent_turns = pool
            .subagents_of(thread)
            .filter_map(|each| turn_older_than_client(reading.began, pool, each, false, probe));
        reading.began = subagent_turns.chain(joined_turn).min().unwrap_or(reading.began);

        let rollout = read_thread(&mut reading, thread, probe);
        reading.details.background = rollout.conversation.background.describe(|command| {
            probe.table.get(pool.holder).is_some_and(|holder| command.has_process(holder, probe.table))
        });
        reading.details.daemon_turns.extend(turn_in_daemon(pool, thread, &rollout));
        let subagents = read_subagents(&mut reading, pool, thread, probe);
        history = rollout.conversation.claim().or(history);
        let open =
            rollout.conversation.is_open() && history.as_ref().is_some_and(|claim| claim.at >= Some(reading.began));
        // The title's spinner also turns during start-up and while a server starts, so it counts only if a turn is
        // open.
        present = present.filter(|claim| claim.phase != Phase::Working || open);
        if present.is_none() && reading.details.activity.is_some() && !reading.headless {
            let ids: Vec<&str> = std::iter::once(thread.id.as_str()).chain(subagents).collect();
            present = pool.daemon.as_ref().and_then(|socket| daemon::blocked(socket, &ids, probe));
        }
        // A client looks idle until it has caught up with the daemon.
        if joined_turn.is_some() && present.as_ref().is_none_or(|claim| claim.phase == Phase::Resting) {
            present = Some(Claim::new(
                Source::Process,
                Phase::Working,
                "the daemon is running a turn that began before this client",
            ));
        }
        if let Some(Claim { phase: Phase::Blocked(reason), .. }) = &mut present
            && let Some(question) = rollout.question()
        {
            *reason = Reason::Question;
            reading.details.activity = Some(question.line.clone());
            reading.details.calls = vec![question.clone()];
        }
        reading.details.plan.clone_from(&rollout.plan);
        // `CallingBriefly` could be taken for a permission prompt. That cannot be checked for the daemon's commands,
        // which are not children of this process, and `exec` never asks.
        history = history.map(|claim| match claim.phase {
            Phase::CallingBriefly if pool.daemon.is_some() || reading.headless => {
                Claim { phase: Phase::Calling, ..claim }
            }
            _ => probe.check_running_command(claim, candidate.process),
        });
    }
    let starting = history.as_ref().is_none_or(|claim| claim.at < Some(reading.began));
    // The title does not show the dialogs that follow a turn, such as the approval of a plan.
    let may_hide_dialog = present.as_ref().is_none_or(|claim| claim.phase == Phase::Resting);
    reading.screen_need = (starting || may_hide_dialog).then_some(ScreenNeed::Status);
    reading.claims.extend(present.into_iter().chain(history));
    reading
}

/// The thread of `codex resume ID`, for the moments before the client has a title. An idle thread does not count,
/// because the client may have left it since.
fn running_thread_in_arguments<'a>(
    client: &Candidate<'_>,
    pool: &'a Pool,
    probe: &mut Probe<'_>,
) -> Option<&'a Thread> {
    let is_resume = client.arguments.iter().any(|word| word == "resume");
    let thread = pool.threads.iter().find(|thread| is_resume && client.arguments.contains(&thread.id))?;
    turn_older_than_client(client.process.started, pool, thread, false, probe).and(Some(thread))
}

/// The start of a turn that is older than the client, if the daemon is still running it.
/// The rollout alone cannot tell, because a turn whose process was killed stays open there.
fn turn_older_than_client(
    client_started: Timestamp,
    pool: &Pool,
    thread: &Thread,
    if_no_answer: bool,
    probe: &mut Probe<'_>,
) -> Option<Timestamp> {
    let socket = pool.daemon.as_ref()?;
    let Rollout { conversation, turn_started, .. } = probe.follow(thread.rollout.as_ref()?)?;
    let started = turn_started.or(conversation.prompted_at).or(conversation.last_active)?;
    let is_running = conversation.is_open()
        && started < client_started
        && daemon::is_running(socket, &thread.id, conversation.last_active, probe).unwrap_or(if_no_answer);
    is_running.then_some(started)
}

fn turn_in_daemon(pool: &Pool, thread: &Thread, rollout: &Rollout) -> Option<DaemonTurn> {
    let turn = rollout.turn.clone().filter(|_| rollout.conversation.is_open())?;
    Some(DaemonTurn { socket: pool.daemon.clone()?, thread: thread.id.clone(), turn })
}

fn read_thread(reading: &mut Reading<'_>, thread: &Thread, probe: &mut Probe<'_>) -> Rollout {
    let details = &mut reading.details;
    let rollout: Rollout = thread.rollout.as_ref().and_then(|path| probe.follow(path)).unwrap_or_default();
    rollout.conversation.fill(details);
    details.session_id = Some(thread.id.clone());
    details.title =
        thread.name.clone().or_else(|| transcript::first_prompt::<Rollout>(thread.rollout.as_ref()?, probe));
    details.folder =
        rollout.folder.clone().filter(|_| details.last_active >= Some(reading.began)).or(details.folder.take());
    details.version.clone_from(&thread.version);
    details.transcript.clone_from(&thread.rollout);
    rollout
}

/// Reads the running subagents, and returns their ids. They can outlast their parent's turn, and then the title has no
/// spinner.
fn read_subagents<'a>(
    reading: &mut Reading<'_>,
    pool: &'a Pool,
    parent: &'a Thread,
    probe: &mut Probe<'_>,
) -> Vec<&'a str> {
    let mut working = Vec::new();
    for thread in pool.subagents_of(parent) {
        let rollout: Rollout = thread.rollout.as_ref().and_then(|path| probe.follow(path)).unwrap_or_default();
        let conversation = &rollout.conversation;
        if rollout.conversation.is_open() && conversation.last_active >= Some(reading.began) {
            let details = &mut reading.details;
            details.activity = conversation.current_call().map(|call| call.line.clone()).or(details.activity.take());
            details.calls.extend_from_slice(&conversation.calls);
            details.last_active = details.last_active.max(conversation.last_active);
            reading.claims.push(Claim::new(
                Source::Process,
                Phase::Delegating,
                format!("thread {} has an open turn", thread.id),
            ));
            reading.details.daemon_turns.extend(turn_in_daemon(pool, thread, &rollout));
            working.push(thread.id.as_str());
        }
    }
    reading.details.subagents = working.len();
    working
}
