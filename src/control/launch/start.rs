//! What `start` is asked for, checked and turned into a record.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::plan;
use crate::agents::Kind;
use crate::model::refusal::declined;
use crate::observe::{Look, Observed};
use crate::store::records::Record;
use crate::store::setup::Manifest;
use crate::view::detail;

/// The folder as the agent will report it.
pub fn existing_folder(folder: &Path) -> Result<PathBuf> {
    let real = folder.canonicalize().with_context(|| format!("cannot use the folder {}", folder.display()))?;
    ensure!(real.is_dir(), "{} is a file; give a folder", folder.display());
    ensure!(real.to_str().is_some(), "the name of {} is not UTF-8, which agents cannot handle", real.display());
    Ok(real)
}

pub fn ensure_folder_remains(Record { name, folder, manifest, .. }: &Record) -> Result<()> {
    if *manifest != Manifest::default() && manifest.ready == Timestamp::UNIX_EPOCH {
        return Err(declined(format!(
            "the creation of {name} was cut short; clear it up with: tmuster destroy --force {name}"
        )));
    }
    let gone =
        || declined(format!("the folder of {name}, {}, is gone; put it back, or destroy {name}", folder.display()));
    folder.is_dir().then_some(()).ok_or_else(gone)
}

pub fn record(name: &str, kind: &Kind, folder: PathBuf, arguments: Vec<String>) -> Record {
    let variables = plan::home_variables(kind);
    Record { name: name.to_owned(), kind: kind.name.clone(), folder, arguments, variables, ..Record::default() }
}

/// The live agent that this record is of.
pub fn agent_of<'a>(record: &Record, look: &'a Look) -> Option<&'a Observed> {
    let is_its = |each: &&Observed| {
        (each.agent.lifecycle.is_some() && each.agent.name.to_lowercase() == record.name.to_lowercase())
            || record.run.as_ref().is_some_and(|run| run.is_alive() && run.process == each.process)
    };
    look.observed.iter().find(is_its)
}

pub fn ensure_name_is_free(name: &str, stored: Option<&Record>, look: &Look) -> Result<()> {
    if let Some(other) = look.observed.iter().find(|each| each.agent.name.to_lowercase() == name.to_lowercase()) {
        let place = detail::whereabouts(&other.agent);
        return Err(declined(format!(
            "{} is running already, in {place}; stop it, or choose another name",
            other.agent.name
        )));
    }
    match stored.and_then(|record| record.run.as_ref()).filter(|run| run.is_alive()) {
        Some(run) => Err(declined(format!(
            "{name} is starting or running, in pane {}; stop it, or choose another name",
            run.pane
        ))),
        None => Ok(()),
    }
}
