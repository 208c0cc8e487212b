//! Finds the conversation that `resume` means.

use std::path::Path;

use anyhow::Result;

use super::plan::Plan;
use super::{session_file, start};
use crate::model::refusal::declined;
use crate::model::{select, text};
use crate::observe::{Look, Observed};
use crate::store::records::Record;

pub enum Way<'a> {
    Live(&'a Observed),
    Launch(Box<Plan>),
}

/// `folder` is that of `--dir`, whose `.claude-session` then goes before any record.
pub fn find<'a>(name: &str, folder: Option<&Path>, look: &'a Look) -> Result<Way<'a>> {
    let stored = Record::load(name)?;
    let from_file = |folder: &Path| session_file::record(folder, name, &look.catalogue);
    let record = match (stored, folder) {
        (Some(record), _) if let Some(live) = start::agent_of(&record, look) => return Ok(Way::Live(live)),
        (Some(record), Some(_)) if !record.is_note => {
            return Err(declined(format!("{name} has a record of its own; leave --dir out, or choose another name")));
        }
        (_, Some(folder)) => {
            from_file(folder)?.ok_or_else(|| declined(format!("{} has no .claude-session", folder.display())))?
        }
        (Some(record), None) if record.session.id.is_some() || record.session.has_begun => record,
        (Some(record), None) => match from_file(&record.folder)?.filter(|file| file.kind == record.kind) {
            Some(file) => Record { session: file.session, ..record },
            None => record,
        },
        (None, None)
            if let [live] = select::exactly(&look.agents(), name)[..]
                && let Some(live) = look.find(live) =>
        {
            return Ok(Way::Live(live));
        }
        (None, None) => from_file(Path::new("."))?.ok_or_else(|| nothing_to_resume(name))?,
    };
    let id = record.session.id.as_ref();
    if let Some(live) = look.observed.iter().find(|each| id.is_some() && each.agent.session_id.as_ref() == id) {
        return Ok(Way::Live(live));
    }
    plan(record, look).map(|plan| Way::Launch(Box::new(plan)))
}

fn plan(record: Record, look: &Look) -> Result<Plan> {
    let name = record.name.clone();
    let kind = look.catalogue.require(&record.kind)?;
    start::ensure_folder_remains(&record)?;
    if record.session.id.is_some() && !record.session.has_begun {
        // It is known to be empty, so a new one is the same.
        return Plan::fresh(kind, record, &[], None);
    }
    Plan::resumed(kind, record)?.ok_or_else(|| {
        declined(format!("no conversation of {name} is known; begin a new one with: tmuster start {name}"))
    })
}

fn nothing_to_resume(name: &str) -> anyhow::Error {
    let stopped = Record::all().into_iter().flatten().filter(|record| !record.is_alive());
    let names = text::indented(stopped.map(|record| record.name));
    let others = if names.is_empty() { String::new() } else { format!(". These can be resumed:{names}") };
    declined(format!("there is no record of {name:?}, and no .claude-session in this folder{others}"))
}
