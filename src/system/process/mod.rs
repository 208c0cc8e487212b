//! Facts about processes, behind one interface.

mod linux;

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;

pub use linux::Linux as Native;

/// Pids get reused, so a process is its pid plus its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProcessId {
    /// In the kernel's own unit, which no change of the clock moves.
    pub start: u64,
    pub pid: u32,
}

impl ProcessId {
    /// The reverse of `Display`.
    pub fn parse(text: &str) -> Option<Self> {
        let (pid, start) = text.split_once('@')?;
        Some(Self { pid: pid.parse().ok()?, start: start.parse().ok()? })
    }
}

impl fmt::Display for ProcessId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}@{}", self.pid, self.start)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Process {
    pub id: ProcessId,
    pub parent: u32,
    pub session: u32,
    /// The kernel's short name for it.
    pub name: String,
    pub tty: Option<String>,
    /// Whether its group gets the keys typed on its tty.
    pub foreground: bool,
    pub stopped: bool,
    pub started: Timestamp,
}

/// Each answer is empty when the process has gone or may not be read.
pub trait Processes {
    /// Every live process, of any user.
    fn sweep(&self) -> Vec<Process>;
    fn is_mine(&self, pid: u32) -> bool;
    fn arguments(&self, pid: u32) -> Vec<String>;
    fn executable(&self, pid: u32) -> Option<PathBuf>;
    fn folder(&self, pid: u32) -> Option<PathBuf>;
    /// Only the variables named: the rest may be secrets.
    fn environment(&self, pid: u32, names: &[&str]) -> HashMap<String, String>;
    /// Its pid as it sees it, if it runs in a sandbox with pids of its own.
    fn inner_pid(&self, pid: u32) -> Option<u32>;
    /// Differs between machines and between boots.
    fn boot(&self) -> String;
}

/// One sweep, by pid.
pub struct Table(HashMap<u32, Process>);

impl Table {
    pub fn sweep(processes: &dyn Processes) -> Self {
        Self(processes.sweep().into_iter().map(|process| (process.id.pid, process)).collect())
    }

    pub fn all(&self) -> impl Iterator<Item = &Process> {
        self.0.values()
    }

    pub fn get(&self, pid: u32) -> Option<&Process> {
        self.0.get(&pid)
    }

    /// The parent first. A sweep is no instant, so a reused pid could make a loop: the depth is bounded.
    pub fn ancestors<'a>(&'a self, process: &Process) -> impl Iterator<Item = &'a Process> + use<'a> {
        std::iter::successors(self.0.get(&process.parent), |process| self.0.get(&process.parent)).take(64)
    }
}
