//! The command line. Each verb has a file that parses its arguments, calls `ops` and prints the result.

// One for each verb, or pair of verbs.
mod acp;
mod adopt;
mod answer;
mod canvas;
mod chat;
mod completions;
mod demo;
mod destroy;
mod diff;
mod doctor;
mod emit;
mod events;
mod focus;
mod hooks;
mod init;
mod interrupt;
mod library;
mod list;
mod logs;
mod man;
mod mark;
mod mcp;
mod merge;
mod path;
mod pick;
mod rename;
mod report;
mod restore;
mod resume;
mod retry;
mod rpc;
mod run;
mod send;
mod serve;
mod sessions;
mod setup;
mod show;
mod source;
mod start;
mod status;
mod stop;
mod tag;
mod tasks;
mod usage;
mod wait;
mod watch;

// What the verbs share.
mod group;
mod help;
mod history;
mod input;
mod internal;
mod output;
mod picker_backend;
mod server_program;
mod target;
mod timeout;

#[cfg(test)]
mod generated_tests;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::model::error::ErrorKind;
use crate::ops::{self, Context};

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
    /// Print a one-line summary for a status bar or a prompt
    Status(status::Arguments),
    /// Show the details of one agent or past session
    Show(show::Arguments),
    /// Open the inbox: search the agents, answer them, or go to one
    #[command(after_help = pick::KEYS)]
    Pick(pick::Arguments),
    /// Go to an agent's pane
    #[command(visible_alias = "open")]
    Focus(focus::Arguments),
    /// Mark an agent as seen or unseen, or snooze it
    Mark(mark::Arguments),
    /// Keep the badges up to date, and print events as they happen
    Watch(watch::Arguments),
    /// Print past events, oldest first
    Events(events::Arguments),
    /// Wait until an agent has a status, and print it
    Wait(wait::Arguments),
    /// Add an event of your own, which can trigger rules
    Emit(emit::Arguments),
    /// Send a prompt to an agent that is between turns, or queue it
    Send(send::Arguments),
    /// Talk to an agent in this terminal, and answer its requests here
    Chat(target::ExactName),
    /// Say yes to an agent's permission prompt, this once
    Approve(answer::ApproveArguments),
    /// Say no to an agent's permission prompt
    Deny(answer::DenyArguments),
    /// Answer an agent's question, plan or dialog
    Answer(answer::AnswerArguments),
    /// Continue an agent's turn that failed
    Retry(target::ExactName),
    /// Interrupt an agent's current turn
    Interrupt(interrupt::Arguments),
    /// Start an agent in a new tmux window
    Start(start::Arguments),
    /// End agents, each with its own quit command if possible
    Stop(stop::Arguments),
    /// Return to a stopped agent's conversation, or to a past session
    Resume(resume::Arguments),
    /// Bring back the agents that died with tmux or the machine
    Restore(restore::Arguments),
    /// Run one turn without a terminal, and print the reply
    Run(run::Arguments),
    /// Search all past conversations, and resume one
    #[command(after_help = sessions::KEYS)]
    Sessions(sessions::Arguments),
    /// Total the tokens that the agents have used
    Usage(usage::Arguments),
    /// Print the folder that an agent works in
    Path(path::Arguments),
    /// Show all that an agent has changed, committed or not
    Diff(diff::Arguments),
    /// Merge an agent's branch, then stop it and remove its worktree
    Merge(merge::Arguments),
    /// Give an agent another name
    Rename(rename::Arguments),
    /// Add tags to an agent, or remove them
    Tag(tag::Arguments),
    /// Set up an agent without starting it
    Create(start::Arguments),
    /// Manage an agent that you started by hand
    Adopt(adopt::Arguments),
    /// Stop a managed agent, and remove what tmuster created for it
    Destroy(destroy::Arguments),
    /// Show queues, schedules and outcomes, or cancel a task
    Tasks(tasks::Arguments),
    /// Show a managed agent's launches, exits and last words
    Logs(logs::Arguments),
    /// Manage templates and their parts
    Library(library::Arguments),
    /// Use library items from a git repository or a folder
    Source(source::Arguments),
    /// Serve the MCP tools that let an agent see and prompt the others
    Mcp(mcp::Arguments),
    /// Present an agent to an editor, over the Agent Client Protocol
    #[command(visible_alias = "proxy")]
    Acp(target::ExactName),
    /// Serve the dashboard and the HTTP API
    #[command(visible_aliases = ["dashboard", "api"])]
    Serve(serve::Arguments),
    /// Serve JSON-RPC on standard input and output, for other machines and editor plugins
    Rpc,
    /// Set or print the HTML page of a service or an employee
    Canvas(canvas::Arguments),
    /// Add tmuster to your tmux, shell and wezterm configs, asking first
    Setup(setup::Arguments),
    /// Load the tmux plugin, or print the script for a shell or wezterm
    Init(init::Arguments),
    /// Add or remove an optional hook in an agent's settings
    Hooks(hooks::Arguments),
    /// Report an agent's status from a program or a hook; never prints or fails
    Report(report::Arguments),
    /// Check the set-up, and say what to do about each problem
    Doctor(doctor::Arguments),
    /// Try tmuster on simulated agents, in a temporary tmux server
    Demo(demo::Arguments),
    /// Print a shell's completion script
    Completions(completions::Arguments),
    /// Write the man pages into a folder
    Man(man::Arguments),
}

impl Verb {
    fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::List(arguments) => list::run(context, arguments),
            Self::Status(arguments) => status::run(context, &arguments),
            Self::Show(arguments) => show::run(context, &arguments),
            Self::Pick(arguments) => pick::run(context, &arguments),
            Self::Focus(arguments) => focus::run(context, &arguments),
            Self::Mark(arguments) => mark::run(context, &arguments),
            Self::Watch(arguments) => watch::run(context, &arguments),
            Self::Events(arguments) => events::run(context, &arguments),
            Self::Wait(arguments) => wait::run(context, &arguments),
            Self::Emit(arguments) => emit::run(context, &arguments),
            Self::Send(arguments) => send::run(context, &arguments),
            Self::Chat(arguments) => chat::run(context, &arguments),
            Self::Approve(arguments) => answer::approve(context, arguments),
            Self::Deny(arguments) => answer::deny(context, arguments),
            Self::Answer(arguments) => answer::answer(context, arguments),
            Self::Retry(arguments) => retry::run(context, &arguments),
            Self::Interrupt(arguments) => interrupt::run(context, &arguments),
            Self::Start(arguments) => start::start(context, &arguments),
            Self::Stop(arguments) => stop::run(context, &arguments),
            Self::Resume(arguments) => resume::run(context, &arguments),
            Self::Restore(arguments) => restore::run(context, &arguments),
            Self::Run(arguments) => run::run(context, &arguments),
            Self::Sessions(arguments) => sessions::run(context, &arguments),
            Self::Usage(arguments) => usage::run(context, &arguments),
            Self::Path(arguments) => path::run(context, &arguments),
            Self::Diff(arguments) => diff::run(context, &arguments),
            Self::Merge(arguments) => merge::run(context, &arguments),
            Self::Rename(arguments) => rename::run(context, &arguments),
            Self::Tag(arguments) => tag::run(context, &arguments),
            Self::Create(arguments) => start::create(context, &arguments),
            Self::Adopt(arguments) => adopt::run(context, &arguments),
            Self::Destroy(arguments) => destroy::run(context, &arguments),
            Self::Tasks(arguments) => tasks::run(context, &arguments),
            Self::Logs(arguments) => logs::run(context, &arguments),
            Self::Library(arguments) => library::run(context, &arguments),
            Self::Source(arguments) => source::run(context, &arguments),
            Self::Mcp(_) => server_program::exec("mcp"),
            Self::Acp(_) => server_program::exec("acp"),
            Self::Serve(_) => server_program::exec("serve"),
            Self::Rpc => rpc::run(context),
            Self::Canvas(arguments) => canvas::run(context, arguments),
            Self::Setup(arguments) => setup::run(context, &arguments),
            Self::Init(arguments) => init::run(context, &arguments),
            Self::Hooks(arguments) => hooks::run(context, &arguments),
            Self::Report(arguments) => report::run(context, &arguments),
            Self::Doctor(arguments) => doctor::run(context, &arguments),
            Self::Demo(arguments) => demo::run(context, &arguments),
            Self::Completions(arguments) => completions::run(&arguments),
            Self::Man(arguments) => man::run(context, &arguments),
        }
    }
}

/// Runs the command line of this process.
pub fn run() -> ExitCode {
    exit_code(parse_and_run(&Context::of_this_process(output::warn)))
}

/// Runs the command line of `tmuster-serve`.
pub fn run_server() -> ExitCode {
    exit_code(server_program::run(&Context::of_this_process(output::warn)))
}

fn exit_code(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let kind = ErrorKind::of(&error);
    if kind != ErrorKind::Cancelled {
        output::warn(&format!("{error:#}"));
    }
    ExitCode::from(kind.codes().exit)
}

fn parse_and_run(context: &Context) -> Result<()> {
    let words = Vec::from_iter(std::env::args_os().skip(1));
    let words = Vec::from_iter(words.iter().map(|word| word.to_str().unwrap_or_default()));
    if let Some(arguments) = status::parse_usual(&words) {
        return status::run(context, &arguments);
    }
    if let Some(arguments) = list::parse_usual(&words) {
        return list::run(context, arguments);
    }
    if help::is_asked_for() {
        return help::run();
    }
    if let Some(verb) = internal::parse() {
        return verb.run(context);
    }
    match Cli::try_parse() {
        Ok(cli) => cli.verb.unwrap_or(Verb::List(cli.list)).run(context),
        // A usage error exits with 2, and Claude Code takes that from a hook as an order to stop.
        Err(error) if error.use_stderr() && std::env::args_os().nth(1).is_some_and(|verb| verb == "report") => {
            ops::internal::log_error(context, &format!("report: {error}"));
            Ok(())
        }
        Err(error) => error.exit(),
    }
}
