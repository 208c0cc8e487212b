//! The command line of `tmuster-serve`, which holds the code for HTTP, MCP and ACP. For those verbs, `tmuster` only checks
//! the arguments and runs it. That keeps `tmuster` small.

use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context as _, Result};
use clap::Parser;

use super::{acp, mcp, serve, target};
use crate::ops::{self, Context};

/// The part of tmuster that speaks HTTP, MCP and ACP. Use it through `tmuster`
#[derive(Parser)]
#[command(name = "tmuster-serve", version)]
enum ServerVerb {
    /// What `tmuster serve` runs
    Serve(serve::Arguments),
    /// What `tmuster mcp` runs
    Mcp(mcp::Arguments),
    /// What `tmuster acp` runs
    Acp(target::ExactName),
    /// What the pane of an ACP agent runs: it holds the connection, and shows the conversation
    AcpHost,
}

/// Replaces this process with `tmuster-serve`, and passes on the arguments after the verb.
pub fn exec(verb: &str) -> Result<()> {
    let program = ops::serve::program()?;
    Err(Command::new(&program).arg(verb).args(std::env::args_os().skip(2)).exec())
        .with_context(|| format!("cannot run {}", program.display()))
}

pub fn run(context: &Context) -> Result<()> {
    match ServerVerb::parse() {
        ServerVerb::Serve(arguments) => serve::run(context, arguments),
        ServerVerb::Mcp(arguments) => mcp::run(context, arguments),
        ServerVerb::Acp(arguments) => acp::run(context, &arguments),
        ServerVerb::AcpHost => Ok(ops::internal::host_acp_agent(context)?),
    }
}
