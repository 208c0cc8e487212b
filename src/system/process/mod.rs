//! Facts about processes, behind one interface.

#[cfg(any(target_os = "macos", test))]
mod libproc_records;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(any(target_os = "macos", test))]
mod procargs;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;
use nix::errno::Errno;
use nix::fcntl::OFlag;
use nix::sys::signal::{Signal, kill};
use nix::sys::stat::Mode;
use nix::sys::termios::{LocalFlags, tcgetattr};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

use super::files;

#[cfg(target_os = "linux")]
pub use linux::Linux as Native;
#[cfg(target_os = "macos")]
pub use macos::MacOs as Native;

/// Identifies a process by its pid and start time, because pids are reused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProcessId {
    /// The start time in the kernel's own unit. Setting the clock does not change it.
    pub start: u64,
    pub pid: u32,
}

impl ProcessId {
    /// Parses the `PID@START` that `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let (pid, start) = text.split_once('@')?;
        Some(Self { pid: pid.parse().ok()?, start: start.parse().ok()? })
    }
}

/// An id that differs between boots, machines and scopes. A stored `ProcessId` is valid only under the same boot id.
pub fn boot_id(scope: Option<String>) -> String {
    [Some(Native.boot()), scope].into_iter().flatten().collect::<Vec<String>>().join(" ")
}

/// An id that differs between machines and scopes, and stays the same across boots.
pub fn machine_id(scope: Option<String>) -> String {
    let id = files::read("/etc/machine-id".as_ref()).unwrap_or_default();
    // systemd asks that the whole id be kept confidential, and the first characters are enough.
    id.chars().take(8).collect::<String>().trim().to_owned() + &scope.unwrap_or_default()
}

/// Sends a signal. Does nothing if the process has exited, even if its pid has been reused.
pub fn signal(process: ProcessId, signal: Signal) -> anyhow::Result<()> {
    match Native.find(process).map(|_| kill(Pid::from_raw(process.pid as i32), signal)) {
        None | Some(Ok(()) | Err(Errno::ESRCH)) => Ok(()),
        Some(Err(error)) => anyhow::bail!("cannot signal pid {}: {error}", process.pid),
    }
}

/// Much cheaper than `Processes::find`, but also true for a zombie and for a reused pid.
pub fn is_pid_in_use(pid: u32) -> bool {
    kill(Pid::from_raw(pid as i32), None) != Err(Errno::ESRCH)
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
    pub tty: Option<String>,
    /// Whether the process is in the foreground group of its tty.
    pub foreground: bool,
    pub stopped: bool,
    /// Whether the process has not called `exec` since its fork, and so still looks like its parent.
    pub is_fork_without_exec: bool,
    pub started: Timestamp,
}

impl Process {
    /// Whether the process leads its session, and so is the command that its terminal was opened for.
    pub fn leads_terminal(&self) -> bool {
        self.tty.is_some() && self.session == self.id.pid
    }
}

/// Reads facts about processes. Each method returns an empty value if the process has exited or may not be read.
pub trait Processes {
    /// The pids of all processes, of every user.
    fn pids(&self) -> Vec<u32>;
    /// The pids that can be programs.
    fn program_pids(&self) -> Vec<u32> {
        self.pids()
    }
    /// The pid that the system gave out last. `None` if it does not say.
    fn last_pid(&self) -> Option<u32> {
        None
    }
    /// False for a pid that is not in use, or is a thread's.
    fn is_process(&self, pid: u32) -> bool {
        self.name(pid).is_some()
    }
    /// The kernel's short name.
    fn name(&self, pid: u32) -> Option<String>;
    fn names(&self) -> Vec<(u32, String)> {
        self.program_pids().into_iter().filter_map(|pid| Some((pid, self.name(pid)?))).collect()
    }
    fn process(&self, pid: u32) -> Option<Process>;
    /// `None` once the process has exited, even if its pid has been reused.
    fn find(&self, id: ProcessId) -> Option<Process> {
        self.process(id.pid).filter(|process| process.id == id)
    }
    /// `None` if the operating system keeps no list of children.
    fn children(&self, pid: u32) -> Option<Vec<u32>>;
    fn is_mine(&self, pid: u32) -> bool;
    fn arguments(&self, pid: u32) -> Vec<String>;
    fn executable(&self, pid: u32) -> Option<PathBuf>;
    fn folder(&self, pid: u32) -> Option<PathBuf>;
    /// Returns only the named variables, because the rest may be secrets.
    fn environment(&self, pid: u32, names: &[&str]) -> HashMap<String, String>;
    fn open_files(&self, pid: u32) -> Vec<PathBuf>;
    /// Costs far less than `open_files`. `None` if the system has no such short cut.
    fn open_file_count(&self, _pid: u32) -> Option<u64> {
        None
    }
    fn listening_ports(&self, pid: u32) -> Vec<u16>;

    /// The local ports of its TCP connections.
    fn connected_ports(&self, _pid: u32) -> Vec<u16> {
        Vec::new()
    }
    /// Whether the process's tty is in raw mode, and so passes on each key instead of whole lines.
    fn tty_is_raw(&self, process: &Process) -> Option<bool> {
        let flags = OFlag::O_RDONLY | OFlag::O_CLOEXEC | OFlag::O_NOCTTY | OFlag::O_NONBLOCK;
        let tty = nix::fcntl::open(process.tty.as_deref()?, flags, Mode::empty()).ok()?;
        Some(!tcgetattr(tty).ok()?.local_flags.contains(LocalFlags::ICANON))
    }
    /// The pid as the process itself sees it, if it runs in its own pid namespace.
    fn inner_pid(&self, pid: u32) -> Option<u32>;
    /// An id that differs between machines and between boots.
    fn boot(&self) -> String;
}

/// Picks the named, non-empty variables out of `NAME=value` pairs.
fn variables<'a>(pairs: impl Iterator<Item = &'a str>, names: &[&str]) -> HashMap<String, String> {
    let wanted =
        pairs.filter_map(|pair| pair.split_once('=')).filter(|(name, value)| names.contains(name) && !value.is_empty());
    wanted.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// The process list of one scan. It reads every name at once, and a process's other facts only on demand.
pub struct Table<'a> {
    processes: &'a dyn Processes,
    /// In order of pid.
    entries: Vec<Entry>,
}

struct Entry {
    pid: u32,
    name: String,
    /// Boxed, because most are never read.
    facts: OnceCell<Option<Box<Process>>>,
}

impl<'a> Table<'a> {
    pub fn list(processes: &'a dyn Processes) -> Self {
        Self::with_names(processes, processes.names())
    }

    pub fn with_names(processes: &'a dyn Processes, names: Vec<(u32, String)>) -> Self {
        let mut entries: Vec<_> =
            names.into_iter().map(|(pid, name)| Entry { pid, name, facts: OnceCell::new() }).collect();
        entries.sort_unstable_by_key(|entry| entry.pid);
        Self { processes, entries }
    }

    pub fn names(&self) -> impl Iterator<Item = (u32, &str)> {
        self.entries.iter().map(|entry| (entry.pid, entry.name.as_str()))
    }

    pub fn get(&self, pid: u32) -> Option<&Process> {
        let index = self.entries.binary_search_by_key(&pid, |entry| entry.pid).ok()?;
        self.entries[index].facts.get_or_init(|| self.processes.process(pid).map(Box::new)).as_deref()
    }

    /// The ancestors, parent first. The depth is limited, because a pid that is reused during a scan could form a loop.
    pub fn ancestors(&self, process: &Process) -> impl Iterator<Item = &Process> + use<'_> {
        std::iter::successors(self.get(process.parent), |process| self.get(process.parent)).take(64)
    }

    pub fn ancestors_of_self(&self) -> impl Iterator<Item = &Process> {
        self.get(std::process::id()).into_iter().flat_map(|own| self.ancestors(own))
    }

    pub fn children(&self, process: &Process) -> Vec<&Process> {
        let pid = process.id.pid;
        let candidates = self.processes.children(pid).unwrap_or_else(|| self.names().map(|(pid, _)| pid).collect());
        candidates.into_iter().filter_map(|child| self.get(child)).filter(|child| child.parent == pid).collect()
    }
}
