//! Reads processes from `/proc`. Listing their names costs three system calls for each.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::Read;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use jiff::{SignedDuration, Timestamp};
use nix::dir::{Dir, Entry};
use nix::fcntl::{OFlag, open, openat, readlinkat};
use nix::sys::stat::{Mode, major, minor};
use nix::time::{ClockId, clock_gettime};
use nix::unistd::{geteuid, read};

use super::{Process, ProcessId, Processes};
use crate::system::files;

/// `/proc` counts in hundredths of a second, whatever the kernel's own tick.
const TICK_MS: i64 = 10;
const FORKED_WITH_NO_EXEC: i64 = 0x40;
const KERNEL_THREADS_PARENT: u32 = 2;
// The states of a TCP socket.
const CONNECTED: &str = "01";
const LISTENING: &str = "0A";
const READ: OFlag = OFlag::O_RDONLY.union(OFlag::O_CLOEXEC);

pub struct Linux;

impl Processes for Linux {
    fn pids(&self) -> Vec<u32> {
        let Ok(mut listing) = Dir::open("/proc", READ, Mode::empty()) else { return Vec::new() };
        listing.iter().flatten().filter_map(|entry| entry.file_name().to_str().ok()?.parse().ok()).collect()
    }

    fn last_pid(&self) -> Option<u32> {
        fs::read_to_string("/proc/sys/kernel/ns_last_pid").ok()?.trim().parse().ok()
    }

    fn is_process(&self, pid: u32) -> bool {
        start_of(pid, "status", &mut [0; 256]).is_some_and(|status| status.contains(&format!("\nTgid:\t{pid}\n")))
    }

    fn name(&self, pid: u32) -> Option<String> {
        Some(start_of(pid, "comm", &mut [0; 64])?.trim_end().to_owned())
    }

    /// Leaves out kernel threads, which are most of the pids on a machine with many cores.
    fn program_pids(&self) -> Vec<u32> {
        // In a container, pid 2 can be any process.
        let parent = Some(KERNEL_THREADS_PARENT).filter(|pid| self.name(*pid).is_some_and(|name| name == "kthreadd"));
        let kernel: HashSet<u32> = parent.and_then(|pid| self.children(pid)).into_iter().flatten().collect();
        self.pids().into_iter().filter(|pid| !kernel.contains(pid)).collect()
    }

    fn process(&self, pid: u32) -> Option<Process> {
        let uptime = std::time::Duration::from(clock_gettime(ClockId::CLOCK_BOOTTIME).ok()?);
        // Rounded to a tick. Otherwise the boot time would differ on each reading, and stored start times would be
        // rewritten.
        let booted = (Timestamp::now() - uptime).as_millisecond() / TICK_MS * TICK_MS;
        parse_stat(pid, &start_of(pid, "stat", &mut [0; 1024])?, Timestamp::from_millisecond(booted).ok()?)
    }

    fn children(&self, pid: u32) -> Option<Vec<u32>> {
        let threads = files::entries(Path::new(&format!("/proc/{pid}/task")));
        let lists: Vec<String> =
            threads.filter_map(|thread| fs::read_to_string(thread.join("children")).ok()).collect();
        (!lists.is_empty())
            .then(|| lists.iter().flat_map(|list| list.split_whitespace()).flat_map(str::parse).collect())
    }

    fn is_mine(&self, pid: u32) -> bool {
        fs::metadata(format!("/proc/{pid}")).is_ok_and(|folder| folder.uid() == geteuid().as_raw())
    }

    fn arguments(&self, pid: u32) -> Vec<String> {
        // A process that renames itself pads the rest with NULs.
        text(pid, "cmdline").trim_end_matches('\0').split('\0').map(str::to_owned).collect()
    }

    fn executable(&self, pid: u32) -> Option<PathBuf> {
        link(pid, "exe")
    }

    fn folder(&self, pid: u32) -> Option<PathBuf> {
        link(pid, "cwd")
    }

    fn environment(&self, pid: u32, names: &[&str]) -> HashMap<String, String> {
        super::variables(text(pid, "environ").split('\0'), names)
    }

    fn open_files(&self, pid: u32) -> Vec<PathBuf> {
        let Ok(mut folder) = Dir::open(format!("/proc/{pid}/fd").as_str(), READ, Mode::empty()) else {
            return Vec::new();
        };
        let entries: Vec<Entry> = folder.iter().flatten().collect();
        entries.iter().flat_map(|entry| readlinkat(&folder, entry.file_name())).map(PathBuf::from).collect()
    }

    /// Before Linux 6.2, the folder's size is zero.
    fn open_file_count(&self, pid: u32) -> Option<u64> {
        Some(fs::metadata(format!("/proc/{pid}/fd")).ok()?.len()).filter(|count| *count > 0)
    }

    fn listening_ports(&self, pid: u32) -> Vec<u16> {
        tcp_ports(pid, "net/tcp", LISTENING)
    }

    fn connected_ports(&self, pid: u32) -> Vec<u16> {
        [tcp_ports(pid, "net/tcp", CONNECTED), tcp_ports(pid, "net/tcp6", CONNECTED)].concat()
    }

    fn inner_pid(&self, pid: u32) -> Option<u32> {
        let status = text(pid, "status");
        let pids = status.lines().find_map(|line| line.strip_prefix("NSpid:"))?;
        pids.split_whitespace().skip(1).last()?.parse().ok()
    }

    fn boot(&self) -> String {
        fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim().to_owned()
    }
}

/// The local ports of the process's sockets that are in this state.
fn tcp_ports(pid: u32, table: &str, wanted: &str) -> Vec<u16> {
    let open = Linux.open_files(pid);
    let port = |row: &str| match row.split_whitespace().collect::<Vec<&str>>()[..] {
        [_, address, _, state, _, _, _, _, _, inode, ..]
            if state == wanted && open.contains(&format!("socket:[{inode}]").into()) =>
        {
            u16::from_str_radix(address.rsplit(':').next()?, 16).ok()
        }
        _ => None,
    };
    text(pid, table).lines().filter_map(port).collect()
}

/// Reads as much of a file as fits into the buffer, with one system call.
fn start_of<'a>(pid: u32, file: &str, buffer: &'a mut [u8]) -> Option<Cow<'a, str>> {
    // Keeping `/proc` open saves the kernel from resolving the whole path for each process.
    static PROC: LazyLock<nix::Result<OwnedFd>> = LazyLock::new(|| open("/proc", READ, Mode::empty()));
    let file = openat(PROC.as_ref().ok()?, format!("{pid}/{file}").as_str(), READ, Mode::empty()).ok()?;
    let length = read(file, buffer).ok()?;
    Some(buffer[..length].to_str_lossy())
}

fn text(pid: u32, file: &str) -> String {
    // These files report no size, so `fs::read` would start with reads of a few bytes.
    let mut bytes = Vec::with_capacity(8 * 1024);
    let _gone =
        fs::File::open(format!("/proc/{pid}/{file}")).and_then(|file| file.take(u64::MAX).read_to_end(&mut bytes));
    bytes.to_str_lossy().into_owned()
}

fn link(pid: u32, name: &str) -> Option<PathBuf> {
    let target = fs::read_link(format!("/proc/{pid}/{name}")).ok()?;
    Some(target.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from).unwrap_or(target))
}

fn parse_stat(pid: u32, stat: &str, booted: Timestamp) -> Option<Process> {
    // The name may itself hold spaces and parentheses.
    let mut fields = stat.rsplit_once(')')?.1.split_ascii_whitespace();
    let state = fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    let mut number = |skipped: usize| fields.nth(skipped)?.parse::<i64>().ok();
    let parent = number(0)?;
    let group = number(0)?;
    let session = number(0)?;
    let tty = number(0)?;
    let foreground = number(0)?;
    let flags = number(0)?;
    let start = number(12)?;
    Some(Process {
        id: ProcessId { pid, start: start.try_into().ok()? },
        parent: parent.try_into().ok()?,
        session: session.try_into().ok()?,
        tty: tty_path(u64::from(tty as u32)),
        foreground: foreground == group,
        stopped: state == "T",
        is_fork_without_exec: flags & FORKED_WITH_NO_EXEC != 0,
        started: booted.checked_add(SignedDuration::from_millis(start.checked_mul(TICK_MS)?)).ok()?,
    })
}

fn tty_path(device: u64) -> Option<String> {
    match (major(device), minor(device)) {
        (0, _) => None,
        (136, number) => Some(format!("/dev/pts/{number}")),
        (4, number @ ..64) => Some(format!("/dev/tty{number}")),
        (major, minor) => Some(format!("/dev/char/{major}:{minor}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STAT: &str = "112 (a) (b c) T 9 112 9 1083436 112 4194304 1 0 0 0 5 2 0 0 20 0 11 0 48579 1 2 3";

    #[test]
    fn a_name_may_hold_parentheses() {
        let process = parse_stat(112, STAT, Timestamp::UNIX_EPOCH).unwrap();
        assert_eq!((process.parent, process.id.start), (9, 48579));
        assert_eq!(process.tty.as_deref(), Some("/dev/pts/300"));
        assert_eq!(process.started.as_millisecond(), 485_790);
        assert!(process.stopped && process.foreground);
    }

    #[test]
    fn a_zombie_is_not_alive() {
        assert!(parse_stat(112, &STAT.replace(" T ", " Z "), Timestamp::UNIX_EPOCH).is_none());
    }
}
