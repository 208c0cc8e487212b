use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, output};

#[derive(Args)]
pub struct Arguments {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tmuster", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

pub fn run(arguments: &Arguments) -> Result<()> {
    output::raw(script(arguments.shell).trim_end())
}
