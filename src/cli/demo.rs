use anyhow::{Result, ensure};

use super::{output, target};
use crate::control::demo;

pub fn run() -> Result<()> {
    ensure!(target::can_pick(), "the demo needs a terminal; run it in one");
    demo::run()?;
    output::raw("The demo is gone. For your own agents, end your tmux.conf with: run-shell 'tmuster init tmux'")
}
