use anyhow::Result;
use clap::Args;

use super::{output, target};
use crate::control::refresh;
use crate::managed::lifecycle;
use crate::model::refusal::declined;
use crate::store::records::Record;

#[derive(Args)]
pub struct Arguments {
    #[arg(help = target::EXACT_HELP)]
    name: String,
    /// Only forget it: the agent runs on, and all files stay
    #[arg(long)]
    keep: bool,
    /// Go ahead even if work is lost
    #[arg(long, conflicts_with = "keep")]
    force: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let name = target::proper_name(&refresh::look(), &arguments.name)?;
    let _claim = Record::claim(&name)?;
    let record = Record::managed(&name)?
        .ok_or_else(|| declined(format!("{name} is not managed; to end it, use: tmuster stop")))?;
    if !arguments.keep {
        lifecycle::destroy(&record, arguments.force, &refresh::look())?;
        return output::raw(&format!("destroyed {name}"));
    }
    let notes = lifecycle::release(&record, &refresh::look())?;
    output::raw(&[vec![format!("{name} is no longer managed")], notes].concat().join("\n"))
}
