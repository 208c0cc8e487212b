use anyhow::Result;

use super::output;
use super::target::{self, ExactName};
use crate::control::launch::{start, stop};
use crate::control::refresh;
use crate::managed::lifecycle;
use crate::model::agent::Lifecycle;
use crate::model::refusal::declined;
use crate::store::records::Record;

pub fn run(ExactName { name }: &ExactName) -> Result<()> {
    let name = target::proper_name(&refresh::look(), name)?;
    let _claim = Record::claim(&name)?;
    let look = refresh::look();
    let record = Record::managed(&name)?;
    let live = record.as_ref().and_then(|record| start::agent_of(record, &look));
    let signal = match (live.map_or_else(|| target::resolve_exactly(&look, &name), Ok), &record) {
        (Ok(observed), _) => stop::stop(&look, observed)?,
        (Err(_), Some(record)) if matches!(record.lifecycle, Lifecycle::Created | Lifecycle::Stopped) => {
            return Err(declined(format!("{name} is not running")));
        }
        (Err(_), Some(_)) => stop::conclude(&name).map(|()| None)?,
        (Err(error), None) => return Err(error),
    };
    output::raw(&format!("stopped {name}{}", signal.map(|signal| format!(" with {signal}")).unwrap_or_default()))?;
    let ephemeral =
        record.filter(|record| record.manifest.workspace.as_ref().is_some_and(|workspace| workspace.is_ephemeral));
    match ephemeral.map(|record| lifecycle::destroy(&record, false, &refresh::look())) {
        Some(Ok(())) => output::raw("destroyed it, since its workspace is ephemeral")?,
        Some(Err(error)) => output::warn(&format!("its ephemeral workspace stays until `tmuster destroy`: {error:#}")),
        None => {}
    }
    Ok(())
}
