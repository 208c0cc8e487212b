use anyhow::{Result, ensure};
use clap::Args;
use jiff::Timestamp;

use super::focus::{ClientArgument, telling};
use super::{output, target};
use crate::control::{client, focus, refresh};
use crate::model::refusal::declined;
use crate::view::picker::{self, Frame};
use crate::view::scene::Scene;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    client: ClientArgument,
    /// Print the agent's name instead of going to it
    #[arg(long)]
    print: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let client = arguments.client.client.as_deref();
    let look = refresh::look();
    telling(&look, client, || {
        let scene = target::scene(&look);
        if scene.agents.is_empty() {
            return Err(declined(target::NO_AGENTS));
        }
        ensure!(
            target::can_pick(),
            "the picker needs a terminal; in a script, use `tmuster list --json` and `tmuster focus NAME`"
        );
        let frame = if client.is_some() { Frame::Whole } else { Frame::Inline };
        let config = &look.config;
        let follow = || {
            let snapshot = refresh::recent();
            picker::rows(&Scene::new(snapshot.agents.iter().collect(), config, Timestamp::now()))
        };
        let chosen = picker::pick(picker::rows(&scene), frame, follow)?;
        let look = refresh::look_everywhere();
        let alive = target::still_running(&look, &chosen)?;
        if arguments.print {
            return output::raw(&alive.agent.name);
        }
        focus::go_to(&look, alive, client::caller(&look, client)?)
    })
}
