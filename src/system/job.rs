//! Runs a program that may take long and start others: a rule, an initializer, a headless agent.

use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::command;
use crate::model::refusal::Refusal;
use crate::model::text;

const POLL: Duration = Duration::from_millis(10);
const GRACE: Duration = Duration::from_secs(1);
const LONGEST_OUTPUT: u64 = 64 << 20;

pub struct Ended {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Its process group is its own, so Ctrl-C does not reach it by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interrupts {
    /// Signals to this process end the job and return `Cancelled`. From then on they no longer end this process.
    End,
    Ignore,
}

/// At the limit it is ended with all that it started. If it exits by itself they may stay, and hold nothing up.
pub fn run(command: &mut Command, input: &str, limit: Duration, interrupts: Interrupts) -> Result<Ended> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (mut stdout, mut stderr, cancelled) =
        (command::temporary()?, command::temporary()?, Arc::new(AtomicBool::new(false)));
    for signal in [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|_| interrupts == Interrupts::End) {
        signal_hook::flag::register(signal, Arc::clone(&cancelled))?;
    }
    command.stdin(command::input(input)?).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).process_group(0);
    let mut child = command.spawn().with_context(|| command::missing(&program))?;
    let began = Instant::now();
    let status = loop {
        let refusal = match child.try_wait()? {
            Some(status) => break status,
            None if cancelled.load(Ordering::Relaxed) => Refusal::Cancelled,
            None if began.elapsed() >= limit => {
                Refusal::TimedOut(format!("{program} was still running after {limit:?}, and was ended"))
            }
            None => {
                std::thread::sleep(POLL);
                continue;
            }
        };
        end(&mut child)?;
        return Err(refusal.into());
    };
    Ok(Ended { status, stdout: read(&mut stdout)?, stderr: read(&mut stderr)? })
}

/// For its effect alone: a failure is an error, with the start of its complaint.
pub fn succeed(command: &mut Command, input: &str, limit: Duration, interrupts: Interrupts) -> Result<()> {
    let ended = run(command, input, limit, interrupts)?;
    let complaint = text::brief(&ended.stderr)
        .or_else(|| text::brief(&ended.stdout))
        .map(|words| format!(": {words}"))
        .unwrap_or_default();
    ensure!(ended.status.success(), "{} ended with {}{complaint}", command.get_program().display(), ended.status);
    Ok(())
}

/// The child is waited for last, so that its pid still names its group.
fn end(child: &mut Child) -> Result<()> {
    let group = Pid::from_raw(child.id().try_into()?);
    killpg(group, Signal::SIGTERM)?;
    std::thread::sleep(GRACE);
    let _all_have_gone = killpg(group, Signal::SIGKILL);
    Ok(child.wait().map(drop)?)
}

fn read(file: &mut File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.take(LONGEST_OUTPUT).read_to_end(&mut bytes))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
