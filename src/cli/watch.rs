use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;

use super::events::Printer;
use super::output;
use crate::config::Config;
use crate::store::journal::Reader;
use crate::store::log;
use crate::view::filters;
use crate::watch::{Cue, Mode, Outcome, Watcher};

const PRINTING: Duration = Duration::from_millis(50);
const RESUME: &str = "--resume-without-filters";

#[derive(Args)]
pub struct Arguments {
    /// Print each event as a line of JSON
    #[arg(long)]
    json: bool,
    /// Be the tmux plugin's copy: print nothing, and exit when no server wants one
    #[arg(long, hide = true)]
    background: bool,
    #[arg(long, hide = true)]
    resume_without_filters: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    if arguments.resume_without_filters {
        filters::shun();
    }
    let (program, resumes) = match if arguments.background { in_background(arguments) } else { printing(arguments) }? {
        Outcome::Stopped => return Ok(()),
        Outcome::Upgraded(program) => (program, None),
        Outcome::StuckInFilter(program) => (program, Some(RESUME)),
    };
    let own_arguments = std::env::args_os().skip(1).filter(|word| word != RESUME);
    let error = Command::new(&program).args(own_arguments).args(resumes).exec();
    Err(error).with_context(|| format!("cannot run {}", program.display()))
}

fn in_background(arguments: &Arguments) -> Result<Outcome> {
    log::swallow_panics();
    let watcher = Watcher::new(Mode::Background);
    // It must hold no folder busy, and outlive the job that started it.
    let _already_so = (std::env::set_current_dir("/"), nix::unistd::setsid());
    let outcome = watcher.and_then(|watcher| watcher.run(arguments.resume_without_filters));
    outcome.inspect_err(|error| log::swallow(&format!("watch: {error:#}")))
}

/// The watcher has a thread of its own, so that a slow reader holds no badge up.
fn printing(arguments: &Arguments) -> Result<Outcome> {
    let mut journal = Reader::from_end()?;
    let printer = Printer::new(arguments.json);
    Config::load().faults.iter().for_each(|fault| output::warn(fault));
    let watcher = Watcher::new(Mode::Foreground)?;
    let resumed = arguments.resume_without_filters;
    let handle = watcher.handle();
    let thread = std::thread::spawn(move || watcher.run(resumed));
    let mut print = || loop {
        let has_ended = thread.is_finished();
        while let Some(event) = journal.read()? {
            printer.print(&event)?;
        }
        if has_ended || output::reader_leaves(PRINTING) {
            return anyhow::Ok(());
        }
    };
    let printed = print();
    let _already_stopped = handle.send(Cue::Stop);
    let outcome = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    printed.and(outcome)
}
