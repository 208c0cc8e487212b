//! `doctor`: checks the set-up, and gives the next step for each problem.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result};
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Context, resolve};
use crate::agents::Kind;
use crate::bug_report;
use crate::config::hosts::Host;
use crate::hosts::ask;
use crate::lifecycle::restore::{self, LostAgents};
use crate::model::error::invalid;
use crate::model::status::Status;
use crate::model::text;
use crate::scan::{Observed, Scan};
use crate::state::{refresh, watcher_process};
use crate::store::cache::Cache;
use crate::store::error_log;
use crate::system::environment::SCOPE_VARIABLE;
use crate::system::{command, file_tree, files, paths};
use crate::terminal::tmux::server::Server;
use crate::terminal::tmux::{self, plugin};
use crate::view::agent_list::AgentList;
use crate::view::{detail, filters, time};

const OLDEST_TMUX: (u32, u32) = (3, 3);
const MAX_LOG_ENTRIES: usize = 10;
/// An older error from the log is only a note.
const FAULT_LIFETIME: SignedDuration = SignedDuration::from_hours(1);
const VERSION_TIMEOUT: Duration = Duration::from_secs(5);
const HOW_TO_LOAD: &str = "\
run `tmuster setup tmux` to add run-shell 'tmuster init tmux' to your tmux.conf, and then `tmuster init tmux`.
If the line is there already, `tmux source-file` on that file shows why it fails.
127 means that tmuster is not on the server's PATH: write the binary's full path";

#[derive(Serialize, JsonSchema)]
pub struct Section {
    pub title: String,
    pub findings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub summary: String,
    /// The next step. `None` if all is well.
    pub hint: Option<String>,
    /// False if all is well, or if the hint is only advice.
    pub is_fault: bool,
}

impl Section {
    fn new(title: &str) -> Self {
        Self { title: text::line(title), findings: Vec::new() }
    }

    fn ok(&mut self, summary: &str) {
        self.findings.push(Finding { summary: text::line(summary), hint: None, is_fault: false });
    }

    /// For something that may surprise the user, although the set-up is right.
    fn note(&mut self, summary: &str, hint: &str) {
        self.findings.push(Finding { summary: text::line(summary), hint: Some(text::clean(hint)), is_fault: false });
    }

    fn problem(&mut self, summary: &str, hint: &str) {
        self.findings.push(Finding { summary: text::line(summary), hint: Some(text::clean(hint)), is_fault: true });
    }
}

pub fn doctor(context: &Context) -> Vec<Section> {
    let hosts = hosts(context);
    let scan = refresh::now(context);
    let mut sections = vec![installation(context), tmux_version(&scan)];
    sections.extend(scan.servers.iter().map(|server| tmux_server(context, server)));
    sections.extend([watcher(context, &scan), configuration(context, &scan), agents(context, &scan)]);
    sections.extend(hosts.into_iter().chain([errors(context, &scan)]));
    sections
}

/// Writes a folder for a bug report about one agent into the current folder, and returns its path.
pub fn write_report(context: &Context, name: &str) -> Result<PathBuf> {
    let scan = refresh::now(context);
    let observed = resolve::loosely(context, &scan, name)?;
    if let Some(host) = &observed.agent.host {
        return Err(invalid(format!("{} runs on {host}", observed.agent.name), "run this command there"));
    }
    let folder =
        PathBuf::from(format!("tmuster-report-{}-{}", observed.agent.kind, scan.now.strftime("%Y%m%d-%H%M%S")));
    file_tree::create(&folder, &bug_report::collect(context, &scan, observed)?)?;
    Ok(folder)
}

fn hosts(context: &Context) -> Option<Section> {
    let hosts = Some(context.config().hosts).filter(|hosts| context.uses_hosts && !hosts.is_empty())?;
    let mut section = Section::new("Hosts");
    for (Host { name, .. }, outcome) in hosts.iter().zip(ask::test_all(context, &hosts)) {
        match outcome {
            Ok(answer) if answer.is_this_machine => section.ok(&format!("{name}: this machine, so it is skipped")),
            Ok(answer) => section.ok(&format!("{name}: tmuster {}, agents running: {}", answer.version, answer.agents)),
            Err(error) => section.problem(&error.message, &error.hint.unwrap_or_default()),
        }
    }
    Some(section)
}

fn installation(context: &Context) -> Section {
    let mut section = Section::new(concat!("tmuster ", env!("CARGO_PKG_VERSION")));
    let writable =
        |folder: PathBuf| files::probe_writable(&folder).with_context(|| files::unwritable(&folder)).map(|()| folder);
    let places = [
        ("binary", paths::own_binary()),
        ("config", context.paths.config()),
        ("data", context.paths.data().and_then(writable)),
        ("state", context.paths.state().and_then(writable)),
        ("runtime", context.paths.runtime().and_then(writable)),
        ("server", paths::server_binary()),
    ];
    for (name, place) in places {
        match place {
            Ok(path) => section.ok(&format!("{name}: {}", path.display())),
            Err(error) => section.problem(&format!("{name}: not usable"), &format!("{error:#}")),
        }
    }
    if context.environment.which("tmuster").is_none() {
        section.problem("tmuster is not on PATH", "add its folder to PATH, or write its full path in tmux.conf");
    }
    if let Some(scope) = context.environment.scope() {
        section.note(&format!("{SCOPE_VARIABLE} is {scope}, which hides all other agents"), "unset it to see them");
    }
    section
}

fn tmux_version(scan: &Scan) -> Section {
    let mut section = Section::new("tmux");
    match tmux::version() {
        Ok(version) if parse_release(&version).is_some_and(|release| release < OLDEST_TMUX) => {
            section.problem(&format!("{version} is too old for the plugin"), "install tmux 3.3 or newer");
        }
        Ok(version) => section.ok(&version),
        Err(error) => {
            section.problem(&format!("{error:#}"), "install tmux 3.3 or newer; `list` works without it");
            return section;
        }
    }
    if scan.servers.is_empty() {
        section.note("no server answers", "start tmux; badges and jumps need it");
    }
    section
}

/// The numbers in `tmux 3.3a` or `tmux next-3.7`.
fn parse_release(version: &str) -> Option<(u32, u32)> {
    let mut numbers =
        version.split(|character: char| !character.is_ascii_digit()).filter_map(|number| number.parse().ok());
    numbers.next().zip(numbers.next())
}

fn tmux_server(context: &Context, server: &Server) -> Section {
    let mut section = Section::new(&format!("tmux server {}", server.socket));
    match plugin::inspect(server.tmux(), &context.paths) {
        Ok(Some(parts)) => {
            section.ok("the plugin is loaded");
            for part in parts {
                match part.advice {
                    Some(advice) => section.problem(&part.summary, &advice),
                    None => section.ok(&part.summary),
                }
            }
        }
        Ok(None) => section.problem("the plugin is not loaded", HOW_TO_LOAD),
        Err(error) => section.problem(&format!("{error:#}"), "check it with `tmux list-sessions`"),
    }
    section
}

fn watcher(context: &Context, scan: &Scan) -> Section {
    let mut section = Section::new("Watcher");
    if Cache::open(context).is_ok_and(|cache| watcher_process::is_running(&cache)) {
        section.ok("it is running");
    } else if scan.servers.iter().any(|server| server.watcher.is_some()) {
        section.note("it was not running, and is being started", "if this stays, run `tmuster watch` to see why");
    } else {
        section.ok("none is wanted; events, alerts and rules come only when another command scans");
    }
    section.ok(&format!("rules in force: {}", scan.config.rules.len()));
    section
}

fn configuration(context: &Context, scan: &Scan) -> Section {
    let mut section = Section::new("Configuration");
    let is_installed =
        |kind: &&Kind| kind.manifest.launch.first().is_some_and(|it| context.environment.which(it).is_some());
    let (installed, absent): (Vec<&Kind>, Vec<&Kind>) = scan.registry.kinds.iter().partition(is_installed);
    for (kinds, label) in [(installed, "kinds on PATH"), (absent, "other kinds")] {
        if !kinds.is_empty() {
            section.ok(&format!("{label}: {}", kinds.iter().map(|kind| &*kind.name).collect::<Vec<&str>>().join(", ")));
        }
    }
    for error in &scan.config_errors {
        section.problem(error, "fix that; tmuster-config(5) and tmuster-agents(5) describe the files");
    }
    let list = filters::apply(AgentList::of_scan(scan));
    if let Some(error) = &list.filter_error {
        section.problem(error, "fix that line, and run `tmuster list` to check");
    }
    if list.hidden > 0 {
        section.ok(&format!("filters.lua hides {} of the agents below", list.hidden));
    }
    context.paths.config().iter().for_each(|folder| misnamed_files(&mut section, folder));
    section
}

/// Finds files such as `config.toml.txt`, which Notepad makes.
fn misnamed_files(section: &mut Section, folder: &Path) {
    for (name, start) in [("config.toml", "config"), ("filters.lua", "filter")] {
        let is_meant = |path: &PathBuf| {
            let other = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            other.starts_with(start) && other != "filters.d.lua"
        };
        if let Some(path) = files::entries(folder).find(is_meant).filter(|_| !folder.join(name).exists()) {
            section.problem(&format!("{} is not read", path.display()), &format!("to use it, name it {name}"));
        }
    }
}

fn agents(context: &Context, scan: &Scan) -> Section {
    let mut section = Section::new("Agents");
    if let Some(lost) = LostAgents::find(context, |_| true) {
        section.note(&lost.summary(), restore::HINT);
    } else if scan.on_any_host().next().is_none() {
        section.note("none is running", "start one; only your own processes on this machine are listed");
    }
    for Observed { agent, details, .. } in &scan.observed {
        let version = details.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
        let summary =
            format!("{}: {}{version}, {}, in {}", agent.name, agent.product, agent.status, detail::location(agent));
        if agent.status == Status::Unknown {
            section.note(&summary, &format!("nothing tells its state; see `tmuster show {} --why`", agent.pid));
        } else {
            section.ok(&summary);
        }
        if !details.unknown.is_empty() {
            let counts: Vec<String> =
                details.unknown.iter().map(|(record, count)| format!("{record} ({count})")).collect();
            section.note(
                &format!("{}: skipped unknown records: {}", agent.name, counts.join(", ")),
                "harmless while its status is right; if it is not, upgrade tmuster",
            );
        }
    }
    scan.registry.kinds.iter().for_each(|kind| untested_release(&mut section, context, scan, kind));
    section
}

/// Names a running kind's release if that is newer than any tested. The program is asked only if no file has it.
fn untested_release(section: &mut Section, context: &Context, scan: &Scan, kind: &Kind) {
    let running = || scan.observed.iter().filter(|each| each.agent.kind == kind.name);
    let Some(tested) = kind.tested_release().filter(|_| running().next().is_some()) else { return };
    let ask_program = || {
        let [program] = &kind.manifest.launch[..] else { return None };
        let output = command::run(Command::new(context.environment.which(program)?).arg("--version"), VERSION_TIMEOUT);
        release_numbers(output.ok()?.stdout.lines().next()?)
    };
    let from_files = running().filter_map(|each| release_numbers(each.details.version.as_ref()?)).max();
    if let Some(release) = from_files.or_else(ask_program).filter(|release| Some(*release) > release_numbers(tested)) {
        let release = release.map(|number| number.to_string()).join(".");
        section.note(
            &format!("{} {release} is newer than any tested release ({tested})", kind.manifest.label),
            "harmless while its status is right; if it is not, upgrade tmuster",
        );
    }
}

/// The numbers of the first word that has the form `1.2.3`.
fn release_numbers(text: &str) -> Option<[u32; 3]> {
    let numbers = |word: &str| word.split('.').take(3).flat_map(str::parse).collect::<Vec<u32>>().try_into().ok();
    text.split(|character: char| !character.is_ascii_digit() && character != '.').find_map(numbers)
}

/// The errors that the bar, the watcher and rules had nowhere to print.
fn errors(context: &Context, scan: &Scan) -> Section {
    let mut section = Section::new("Background errors");
    for problem in &scan.problems {
        section.problem(problem, "this is happening now, and some details are missing; fix what it names");
    }
    let mut earlier = error_log::entries(context);
    earlier.retain(|entry| !scan.problems.iter().any(|problem| text::line(problem) == entry.message));
    let hint = format!(
        "this is from the log; to forget it, delete {}",
        error_log::path(context).unwrap_or_default().display()
    );
    for entry in earlier.iter().rev().take(MAX_LOG_ENTRIES) {
        let add = if scan.now.duration_since(entry.at) < FAULT_LIFETIME { Section::problem } else { Section::note };
        add(&mut section, &format!("{}: {}", time::ago(entry.at, scan.now), entry.message), &hint);
    }
    if section.findings.is_empty() {
        section.ok("none");
    }
    section
}
