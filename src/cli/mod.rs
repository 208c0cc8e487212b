//! The command line: a file for each verb, which parses, calls and prints.

mod adopt;
mod answer;
mod completions;
mod demo;
mod destroy;
mod doctor;
mod emit;
mod events;
mod focus;
mod help;
mod hooks;
mod init;
mod interrupt;
mod library;
mod list;
mod man;
mod mark;
mod output;
mod pick;
mod report;
mod restore;
mod resume;
mod run;
mod send;
mod show;
mod source;
mod start;
mod status;
mod stop;
mod target;
mod tasks;
mod wait;
mod watch;

#[cfg(test)]
mod generated;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::control::drive::answer::Answer;
use crate::control::launch::handover;
use crate::managed::{courier, service};
use crate::model::refusal::Refusal;
use crate::store::log;

/// See which coding agent needs you, and jump to it
#[derive(Parser)]
#[command(name = "tmuster", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    verb: Option<Verb>,
    #[command(flatten)]
    list: list::Arguments,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Verb {
    /// List the agents, most urgent first (the default)
    List(list::Arguments),
    /// Print one line for a bar or a prompt
    Status(status::Arguments),
    /// Show all about one agent
    Show(show::Arguments),
    /// Choose an agent from a searchable list, and go to it
    Pick(pick::Arguments),
    /// Go to an agent's pane
    #[command(visible_alias = "open")]
    Focus(focus::Arguments),
    /// Mark an agent as seen or unseen, or snooze it
    Mark(mark::Arguments),
    /// Keep the badges fresh, and print events as they happen
    Watch(watch::Arguments),
    /// Print the events so far, oldest first
    Events(events::Arguments),
    /// Wait until an agent has a status, and print it
    Wait(wait::Arguments),
    /// Add an event of your own, for rules and watchers
    Emit(emit::Arguments),
    /// Run the rules and raise the alerts that standard input asks for
    #[command(hide = true)]
    React,
    /// Submit a prompt to an agent that is at rest
    Send(send::Arguments),
    /// Say yes, this once, to an agent's permission prompt
    Approve(answer::Arguments),
    /// Say no to an agent's permission prompt
    Deny(answer::Arguments),
    /// Stop an agent's turn
    Interrupt(target::ExactName),
    /// Start an agent in a new tmux window
    Start(start::Arguments),
    /// End an agent, by asking first
    Stop(target::ExactName),
    /// Return to a stopped agent's conversation
    Resume(resume::Arguments),
    /// Bring back the agents that died with tmux or the machine
    Restore(restore::Arguments),
    /// Run one turn with no screen, and print the reply
    Run(run::Arguments),
    /// Set up an agent, without starting it
    Create(start::Arguments),
    /// Manage an agent that is already running
    Adopt(adopt::Arguments),
    /// Stop a managed agent, and remove what tmuster made for it
    Destroy(destroy::Arguments),
    /// Show queues, schedules and outcomes, or cancel a task
    Tasks(tasks::Arguments),
    /// Keep templates and their parts
    Library(library::Arguments),
    /// Use the items of a git repository or a folder
    Source(source::Arguments),
    /// Work through an agent's queue
    #[command(hide = true)]
    Deliver { name: String },
    /// Bring a service back
    #[command(hide = true)]
    Revive { name: String },
    /// Become the program that comes through a FIFO
    #[command(hide = true)]
    Become { fifo: std::path::PathBuf },
    /// Set up a host
    Init(init::Arguments),
    /// Add or remove an optional hook in an agent's settings
    Hooks(hooks::Arguments),
    /// State an agent's status, from a program or a hook; it never prints or fails
    Report(report::Arguments),
    /// Check the set-up, and say what to do about each fault
    Doctor,
    /// Try it on scripted stand-ins, in a throwaway tmux server
    Demo,
    /// Print the agents' names, for completion
    #[command(hide = true)]
    Names,
    /// Print a shell's completion script
    Completions(completions::Arguments),
    /// Write the man pages into a folder
    Man(man::Arguments),
}

/// Runs the command line of this process.
pub fn run() -> ExitCode {
    if help::is_asked_for() {
        return ExitCode::from(exit_code(help::run()));
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // Claude Code takes a hook's exit code 2 as an order to stop.
        Err(error) if error.use_stderr() && std::env::args_os().nth(1).is_some_and(|verb| verb == "report") => {
            log::swallow(&format!("report: {error}"));
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    let outcome = match cli.verb.unwrap_or(Verb::List(cli.list)) {
        Verb::List(arguments) => list::run(&arguments),
        Verb::Status(arguments) => status::run(&arguments),
        Verb::Show(arguments) => show::run(&arguments),
        Verb::Pick(arguments) => pick::run(&arguments),
        Verb::Focus(arguments) => focus::run(&arguments),
        Verb::Mark(arguments) => mark::run(&arguments),
        Verb::Watch(arguments) => watch::run(&arguments),
        Verb::Events(arguments) => events::run(&arguments),
        Verb::Wait(arguments) => wait::run(&arguments),
        Verb::Emit(arguments) => emit::run(&arguments),
        Verb::React => unattended(emit::react),
        Verb::Send(arguments) => send::run(&arguments),
        Verb::Approve(arguments) => answer::run(&arguments, Answer::Approve),
        Verb::Deny(arguments) => answer::run(&arguments, Answer::Deny),
        Verb::Interrupt(arguments) => interrupt::run(&arguments),
        Verb::Start(arguments) => start::start(&arguments),
        Verb::Create(arguments) => start::create(&arguments),
        Verb::Adopt(arguments) => adopt::run(&arguments),
        Verb::Destroy(arguments) => destroy::run(&arguments),
        Verb::Tasks(arguments) => tasks::run(&arguments),
        Verb::Library(arguments) => library::run(&arguments),
        Verb::Source(arguments) => source::run(&arguments),
        Verb::Deliver { name } => unattended(|| courier::deliver(&name)),
        Verb::Revive { name } => unattended(|| service::revive(&name).map(drop)),
        Verb::Stop(arguments) => stop::run(&arguments),
        Verb::Resume(arguments) => resume::run(&arguments),
        Verb::Restore(arguments) => restore::run(&arguments),
        Verb::Run(arguments) => run::run(&arguments),
        Verb::Become { fifo } => handover::receive(&fifo),
        Verb::Init(arguments) => init::run(&arguments),
        Verb::Hooks(arguments) => hooks::run(&arguments),
        Verb::Report(arguments) => report::run(&arguments),
        Verb::Demo => demo::run(),
        Verb::Names => completions::print_names(),
        Verb::Man(arguments) => man::run(&arguments),
        Verb::Doctor => doctor::run(),
        Verb::Completions(arguments) => completions::run(&arguments),
    };
    ExitCode::from(exit_code(outcome))
}

/// Nobody reads such a verb's output, so its failure goes to the log.
fn unattended(work: impl FnOnce() -> Result<()>) -> Result<()> {
    log::swallow_panics();
    work().inspect_err(|error| log::swallow(&format!("{error:#}")))
}

fn exit_code(outcome: Result<()>) -> u8 {
    let Err(error) = outcome else { return 0 };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return 0;
    }
    let code = match error.downcast_ref() {
        Some(Refusal::Cancelled) => return 130,
        Some(Refusal::Declined(_)) => 1,
        Some(Refusal::Failed(_)) => 3,
        Some(Refusal::TimedOut(_)) => 124,
        None => 2,
    };
    output::warn(&format!("{error:#}"));
    code
}
