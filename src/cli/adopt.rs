use anyhow::Result;
use clap::Args;

use super::{output, target};
use crate::control::refresh;
use crate::managed::lifecycle;
use crate::store::records::Record;

#[derive(Args)]
pub struct Arguments {
    #[arg(help = target::HELP)]
    name: String,
    /// Give it this name
    #[arg(long = "as", value_name = "NAME")]
    new_name: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let look = refresh::settled_look();
    let observed = target::resolve(&look, &arguments.name)?;
    let name = arguments.new_name.as_ref().unwrap_or(&observed.agent.name);
    let _claim = Record::claim(name)?;
    lifecycle::adopt(observed, name, &look)?.iter().for_each(|note| output::warn(note));
    output::raw(&format!("adopted {name}"))
}
