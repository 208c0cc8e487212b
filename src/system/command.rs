//! Runs other programs, with a timeout or in the background.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use bstr::ByteVec;
use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::unistd::ttyname;

use super::files;
use crate::model::error::ErrorKind;
use crate::model::text;

/// A running program. The caller can do other work before it calls `finish`. Dropping this kills the program.
pub struct Running {
    child: Child,
    program: String,
    timeout: Duration,
    deadline: Instant,
}

pub struct Output {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Running {
    pub fn start(command: &mut Command, input: Stdio, timeout: Duration) -> Result<Self> {
        let program = command.get_program().to_string_lossy().into_owned();
        let spawned = command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let child = spawned.with_context(|| cannot_run_message(&program))?;
        Ok(Self { child, program, timeout, deadline: Instant::now() + timeout })
    }

    /// Waits for the output. The deadline applies to reading, because a stopped tmux server holds the pipes open even
    /// after its client dies.
    pub fn finish(mut self) -> Result<Output> {
        let pipes = [self.child.stdout.take().map(OwnedFd::from), self.child.stderr.take().map(OwnedFd::from)];
        let mut texts = [Vec::new(), Vec::new()];
        let mut open: Vec<(File, &mut Vec<u8>)> = pipes.into_iter().flatten().map(File::from).zip(&mut texts).collect();
        let mut chunk = [0; 16 * 1024];
        while !open.is_empty() {
            let left = self.deadline.saturating_duration_since(Instant::now());
            let mut watched: Vec<PollFd<'_>> =
                open.iter().map(|(pipe, _)| PollFd::new(pipe.as_fd(), PollFlags::POLLIN)).collect();
            match poll(&mut watched, PollTimeout::try_from(left).unwrap_or(PollTimeout::MAX)) {
                Ok(0) => {
                    return Err(ErrorKind::Unreachable
                        .error(format!("{} did not answer within {:?}", self.program, self.timeout), ""));
                }
                Ok(_) | Err(Errno::EINTR) => {}
                Err(error) => return Err(error).with_context(|| format!("cannot wait for {}", self.program)),
            }
            let Some(ready) = watched.iter().position(|pipe| pipe.any() == Some(true)) else { continue };
            let (pipe, text) = &mut open[ready];
            match pipe.read(&mut chunk)? {
                0 => drop(open.remove(ready)),
                length => text.extend_from_slice(&chunk[..length]),
            }
        }
        let [stdout, stderr] = texts.map(ByteVec::into_string_lossy);
        Ok(Output { succeeded: self.child.wait()?.success(), stdout, stderr })
    }

    /// Waits for the program's standard output. If the program fails, its standard error becomes the error.
    pub fn stdout(self) -> Result<String> {
        let program = self.program.clone();
        let output = self.finish()?;
        if !output.succeeded {
            return Err(ErrorKind::Internal.error(format!("{program}: {}", text::line(&output.stderr)), ""));
        }
        Ok(output.stdout)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both calls do nothing if the child has already been waited for.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn run(command: &mut Command, timeout: Duration) -> Result<Output> {
    Running::start(command, Stdio::null(), timeout)?.finish()
}

/// Starts a program that may outlive this process. It runs in `/`, so that it keeps no folder busy.
pub fn detach(command: &mut Command, input: Stdio) -> Result<()> {
    command.current_dir("/").process_group(0);
    let mut child = command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    // A long-running caller would otherwise collect zombies.
    std::thread::spawn(move || child.wait());
    Ok(())
}

/// Standard input that holds this text. Unlike a pipe, it never makes the writer wait.
pub fn input(text: &str) -> Result<Stdio> {
    let mut file = temporary_file()?;
    file.write_all(text.as_bytes()).and_then(|()| file.rewind()).context("cannot write a temporary file")?;
    Ok(file.into())
}

/// Standard input for a tmux client, which also draws through it. Input that was opened read-only, as by `<$TTY`, is
/// reopened, or the client would take keys and show nothing.
pub fn writable_terminal() -> Result<Stdio> {
    let input = std::io::stdin();
    if OFlag::from_bits_truncate(fcntl(&input, FcntlArg::F_GETFL)?).contains(OFlag::O_RDWR) {
        return Ok(Stdio::inherit());
    }
    let path = ttyname(&input)?;
    Ok(File::options().read(true).write(true).open(&path).with_context(|| files::unwritable(&path))?.into())
}

pub(super) fn temporary_file() -> Result<File> {
    tempfile::tempfile().context("cannot create a temporary file; check TMPDIR")
}

pub(super) fn cannot_run_message(program: &str) -> String {
    format!("cannot run {program} (is it installed and on PATH?)")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_outputs_arrive_however_long() {
        let script = "head -c 200000 /dev/zero >&2; echo out; exit 3";
        let output = run(Command::new("sh").args(["-c", script]), Duration::from_secs(30)).unwrap();
        assert_eq!((output.succeeded, output.stdout.as_str(), output.stderr.len()), (false, "out\n", 200_000));
    }

    #[test]
    fn a_silent_program_times_out() {
        let error = run(Command::new("sleep").arg("600"), Duration::from_millis(50)).err().unwrap();
        assert_eq!(error.to_string(), "sleep did not answer within 50ms");
    }
}
