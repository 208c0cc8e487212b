//! Runs a program that may take long and start others: a rule, an initializer, a headless agent.

use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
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
    /// Signals to this process end the job and return `Cancelled`.
    End,
    Ignore,
}

/// While it lives, signals that would end this process are only noted.
struct Catching {
    has_caught: Arc<AtomicBool>,
    is_over: Arc<AtomicBool>,
}

impl Catching {
    fn begin() -> Result<Self> {
        // Handlers cannot be taken off again, so they are put on once.
        static FLAGS: OnceLock<[Arc<AtomicBool>; 2]> = OnceLock::new();
        let is_first = FLAGS.get().is_none();
        let [has_caught, is_over] = FLAGS.get_or_init(Default::default).clone();
        for signal in [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|_| is_first) {
            signal_hook::flag::register_conditional_default(signal, Arc::clone(&is_over))?;
            signal_hook::flag::register(signal, Arc::clone(&has_caught))?;
        }
        is_over.store(false, Ordering::Relaxed);
        Ok(Self { has_caught, is_over })
    }
}

impl Drop for Catching {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
    }
}

/// At the limit it is ended with all that it started. If it exits by itself they may stay, and hold nothing up.
pub fn run(command: &mut Command, input: &str, limit: Duration, interrupts: Interrupts) -> Result<Ended> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut stdout = command::temporary()?;
    let mut stderr = command::temporary()?;
    let catching = (interrupts == Interrupts::End).then(Catching::begin).transpose()?;
    command.stdin(command::input(input)?).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).process_group(0);
    let mut child = command.spawn().with_context(|| command::missing(&program))?;
    let began = Instant::now();
    let status = loop {
        let refusal = match child.try_wait()? {
            Some(status) => break status,
            None if catching.as_ref().is_some_and(|catching| catching.has_caught.load(Ordering::Relaxed)) => {
                Refusal::Cancelled
            }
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
