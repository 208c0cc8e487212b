//! Simulates a machine from a recording: its files in a temporary home, its processes, and a pane for each agent.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::agents::probe::Probe;
use crate::agents::registry::Registry;
use crate::model::agent::Agent;
use crate::scan::locate::{Place, Terminals};
use crate::scan::{candidates, observe};
use crate::store::marks::Marks;
use crate::store::scan_cache::ScanCache;
use crate::system::files;
use crate::system::process::{Process, ProcessId, Processes, Table};
use crate::terminal::tmux::server::{Pane, Server};

/// When the recorded machine booted, in Unix seconds. Process start times count clock ticks from then.
const BOOTED: i64 = 1_798_193_310;

pub fn recordings() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings")
}

#[derive(Clone, Default)]
pub struct Recorded {
    pub process: Process,
    pub name: String,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub environment: HashMap<String, String>,
    /// Title and screen, if it has a pane.
    pub pane: Option<(String, String)>,
    pub open_files: Vec<PathBuf>,
    pub raw: Option<bool>,
}

pub struct Recording {
    pub home: tempfile::TempDir,
    pub truth: Value,
    pub now: Timestamp,
    pub processes: Vec<Recorded>,
}

impl Recorded {
    /// A foreground process on a terminal of its own.
    pub fn new(pid: u32, ticks: u64, name: &str, arguments: &[&str], folder: &str) -> Self {
        let process = Process {
            id: ProcessId { pid, start: ticks },
            parent: 1,
            session: pid,
            tty: Some(format!("/dev/pts/{pid}")),
            foreground: true,
            stopped: false,
            is_fork_without_exec: false,
            started: Timestamp::from_second(BOOTED).unwrap() + SignedDuration::from_millis(ticks as i64 * 10),
        };
        let arguments = arguments.iter().map(|word| (*word).to_owned()).collect();
        Self { process, name: name.to_owned(), arguments, folder: folder.into(), ..Self::default() }
    }
}

impl Recording {
    /// The recording's files, with no process yet.
    pub fn with_files(agent: &str, situation: &str) -> Self {
        let source = recordings().join(agent).join(situation);
        let truth: Value = serde_json::from_str(&fs::read_to_string(source.join("truth.json")).unwrap()).unwrap();
        let now = truth["captured_at"].as_str().unwrap().parse().unwrap();
        let recording = Self { home: tempfile::tempdir().unwrap(), truth, now, processes: Vec::new() };
        copy(&source.join("home"), recording.home.path(), now);
        recording
    }

    /// The agents, oldest first. This scans twice, to check that the scan cache does not change the result.
    pub fn agents(&self) -> Vec<Agent> {
        let mut cache = ScanCache::default();
        let agents = self.scan(&mut cache);
        assert_eq!(agents, self.scan(&mut cache));
        agents
    }

    pub fn agent(&self) -> Agent {
        let pid = self.truth["pid"].as_u64().unwrap() as u32;
        self.agents().into_iter().min_by_key(|agent| agent.pid != pid).expect("the recorded agent is listed")
    }

    pub fn without_panes(mut self) -> Self {
        self.processes.iter_mut().for_each(|each| each.pane = None);
        self
    }

    pub fn later(mut self, seconds: i64) -> Self {
        self.now += SignedDuration::from_secs(seconds);
        self
    }

    pub fn scan(&self, cache: &mut ScanCache) -> Vec<Agent> {
        let kinds = Registry::built_in().kinds;
        let table = Table::list(self);
        let shown = || self.processes.iter().filter_map(|each| Some((&each.process, each.pane.as_ref()?)));
        let panes = shown().map(|(process, (title, _))| Pane {
            id: format!("%{}", process.id.pid),
            pid: process.session,
            tty: process.tty.clone().unwrap(),
            title: title.clone(),
            activity: self.now,
            ..Pane::default()
        });
        let terminals =
            Terminals { servers: vec![Server { panes: panes.collect(), ..Server::default() }], ..Terminals::default() };
        let screen =
            |pane: &&str| shown().find(|(process, _)| *pane == format!("%{}", process.id.pid)).unwrap().1.1.clone();
        let capture = |_: Place<'_>, panes: &[&str]| Ok(panes.iter().map(screen).collect());

        let mut probe = Probe::new(self, &table, cache, self.now);
        let hints = candidates::Hints { reports: &HashMap::new(), listed_pids: Vec::new(), scope: None };
        let mut candidates = candidates::find(&kinds, &hints, self, &table);
        let mut observed = observe(
            &mut candidates,
            &terminals,
            &capture,
            SignedDuration::from_mins(5),
            &mut Marks::default(),
            &mut probe,
        );
        observed.sort_by_key(|each| each.process);
        observed.into_iter().map(|each| each.agent).collect()
    }

    fn find(&self, pid: u32) -> &Recorded {
        self.processes.iter().find(|each| each.process.id.pid == pid).unwrap()
    }
}

impl Processes for Recording {
    fn pids(&self) -> Vec<u32> {
        self.processes.iter().map(|each| each.process.id.pid).collect()
    }

    fn name(&self, pid: u32) -> Option<String> {
        self.processes.iter().find(|each| each.process.id.pid == pid).map(|each| each.name.clone())
    }

    fn process(&self, pid: u32) -> Option<Process> {
        Some(self.find(pid).process.clone())
    }

    fn children(&self, _: u32) -> Option<Vec<u32>> {
        None
    }

    fn is_mine(&self, _: u32) -> bool {
        true
    }

    fn arguments(&self, pid: u32) -> Vec<String> {
        self.find(pid).arguments.clone()
    }

    fn executable(&self, _: u32) -> Option<PathBuf> {
        None
    }

    fn folder(&self, pid: u32) -> Option<PathBuf> {
        Some(self.find(pid).folder.clone())
    }

    fn environment(&self, pid: u32, names: &[&str]) -> HashMap<String, String> {
        let mut environment = self.find(pid).environment.clone();
        environment.insert("HOME".into(), self.home.path().to_str().unwrap().into());
        environment.retain(|name, _| names.contains(&name.as_str()));
        environment
    }

    fn open_files(&self, pid: u32) -> Vec<PathBuf> {
        self.find(pid).open_files.clone()
    }

    fn open_file_count(&self, pid: u32) -> Option<u64> {
        Some(self.find(pid).open_files.len() as u64)
    }

    fn listening_ports(&self, pid: u32) -> Vec<u16> {
        Vec::from_iter(self.truth["listening_ports"][pid.to_string()].as_u64().map(|port| port as u16))
    }

    fn tty_is_raw(&self, process: &Process) -> Option<bool> {
        self.find(process.id.pid).raw
    }

    fn inner_pid(&self, _: u32) -> Option<u32> {
        None
    }

    fn boot(&self) -> String {
        String::new()
    }
}

/// Git keeps no modification times, so every file gets that of the recording.
fn copy(from: &Path, to: &Path, modified: Timestamp) {
    for path in files::entries(from) {
        let target = to.join(path.file_name().unwrap());
        if path.is_dir() {
            fs::create_dir(&target).unwrap();
            copy(&path, &target, modified);
        } else {
            fs::write(&target, fs::read(&path).unwrap()).unwrap();
            fs::File::open(&target).unwrap().set_modified(modified.try_into().unwrap()).unwrap();
        }
    }
}
