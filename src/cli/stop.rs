use anyhow::Result;

use super::output;
use super::target::{self, ExactName};
use crate::control::launch::{start, stop};
use crate::control::refresh;
use crate::model::agent::Lifecycle;
use crate::model::refusal::declined;
use crate::store::records::Record;

pub fn run(ExactName { name }: &ExactName) -> Result<()> {
    let look = refresh::look();
    let stored = Record::load(name)?.filter(|record| !record.is_note);
    let observed = match (
        stored.as_ref().and_then(|record| start::agent_of(record, &look)),
        target::resolve_exactly(&look, name),
        stored,
    ) {
        (Some(observed), ..) | (None, Ok(observed), _) => observed,
        (None, Err(error), None) => return Err(error),
        (None, Err(_), Some(record)) if matches!(record.lifecycle, Lifecycle::Created | Lifecycle::Stopped) => {
            return Err(declined(format!("{} is not running", record.name)));
        }
        (None, Err(_), Some(record)) => {
            stop::conclude(&record.name)?;
            return output::raw(&format!("stopped {}", record.name));
        }
    };
    let name = &observed.agent.name;
    let _claim = Record::claim(name)?;
    let how = stop::stop(&look, observed)?.map(|signal| format!(" with {signal}")).unwrap_or_default();
    output::raw(&format!("stopped {name}{how}"))
}
