use anyhow::Result;
use clap::{ArgGroup, Args};

use super::target;
use crate::control::{client, focus, refresh};
use crate::model::refusal::Refusal;
use crate::model::text;
use crate::observe::Look;
use crate::terminal::tmux::jump;

#[derive(Args)]
#[command(group = ArgGroup::new("where").required(true))]
pub struct Arguments {
    #[arg(group = "where", help = target::HELP)]
    name: Option<String>,
    /// Go to the next agent that needs you, longest wait first
    #[arg(long, group = "where")]
    next: bool,
    /// Go back to where you were before the last jump
    #[arg(long, group = "where")]
    back: bool,
    #[command(flatten)]
    client: ClientArgument,
}

#[derive(Args)]
pub struct ClientArgument {
    /// The tmux client to move, if not the one that this runs in
    #[arg(long, value_name = "TTY")]
    pub client: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let client = arguments.client.client.as_deref();
    let look = refresh::look_everywhere();
    telling(&look, client, || {
        let named = arguments.name.as_ref().map(|name| target::resolve(&look, name)).transpose()?;
        let caller = client::caller(&look, client)?;
        match named {
            Some(observed) => focus::go_to(&look, observed, caller),
            None if arguments.back => focus::go_back(&look, caller),
            None => focus::go_to(&look, focus::next(&look, &target::scene(&look), caller)?, caller),
        }
    })
}

/// A key binding has no terminal to print to, so a failure also goes to the named client's status bar.
pub fn telling(look: &Look, client: Option<&str>, action: impl FnOnce() -> Result<()>) -> Result<()> {
    action().inspect_err(|error| {
        let caller = client.and_then(|client| client::caller(look, Some(client)).ok().flatten());
        if let Some(caller) = caller.filter(|_| !matches!(error.downcast_ref(), Some(Refusal::Cancelled))) {
            let _printed_anyway = jump::tell(caller.server, caller.client, &text::line(&format!("tmuster: {error:#}")));
        }
    })
}
