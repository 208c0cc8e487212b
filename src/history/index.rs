//! Opens the index, and first updates it if any transcript has changed.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::database::{self, Database, Entry};
use super::projects::{Projects, project_of};
use super::sources::{Finder, Found};
use super::update::{self, OnProgress};
use crate::agents::registry::Registry;
use crate::context::Context;
use crate::model::error::ErrorKind;
use crate::store::removed_worktrees::RemovedWorktrees;
use crate::system::files::{self, Lock};

/// How often a caller that waits for another's update shows progress, and checks whether it was cancelled.
const LOCK_POLL: Duration = Duration::from_millis(250);

pub struct Index {
    path: PathBuf,
    pub(super) database: Database,
    /// The most recently active first.
    pub(super) transcripts: Vec<Transcript>,
    pub(super) removed_worktrees: RemovedWorktrees,
}

pub(super) struct Transcript {
    pub found: Found,
    pub entry: Entry,
}

/// Which sessions a query covers.
#[derive(Clone, Default)]
pub struct Filter {
    /// Only the project that this folder is in.
    pub project: Option<PathBuf>,
    /// Empty for all kinds.
    pub kinds: Vec<String>,
    pub since: Option<Timestamp>,
}

impl Index {
    /// Runs a query on the index. If the file turns out to be damaged, it is built again.
    pub fn query<T>(context: &Context, on_progress: OnProgress<'_>, query: impl Fn(Self) -> Result<T>) -> Result<T> {
        let path = database::path(&context.paths.cache()?);
        let run = || Self::open(context, &path, on_progress).and_then(&query);
        let outcome = match run() {
            Err(error) if database::is_damaged(&error) => {
                files::optional(std::fs::remove_file(&path)).with_context(|| files::unwritable(&path))?;
                run()
            }
            outcome => outcome,
        };
        outcome.map_err(|error| explain(error, &path))
    }

    /// Runs reads that must all see the same state of the file.
    pub(super) fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.database
            .in_transaction(work)
            .map_err(|error| if database::is_damaged(&error) { error } else { explain(error, &self.path) })
    }

    fn open(context: &Context, path: &Path, on_progress: OnProgress<'_>) -> Result<Self> {
        let registry = Registry::load(&context.paths);
        let mut finder = Finder::new(context, &registry);
        let load = || Database::open(path).and_then(|database| Ok((database.entries()?, database)));
        let (mut found, loaded) = std::thread::scope(|scope| {
            let loading = scope.spawn(load);
            (finder.in_homes(), loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (entries, database) = loaded?;
        let mut updater = Updater { context, path, entries, database, lock: None, on_progress };
        updater.read_changed(&found)?;
        let folders = updater.entries.values().filter_map(|entry| entry.folder.as_deref());
        let in_projects = finder.in_projects(&folders.chain(context.environment.folder.to_str()).collect());
        updater.read_changed(&in_projects)?;
        found.extend(in_projects);
        updater.remove_all_but(&found)?;

        let Updater { database, mut entries, .. } = updater;
        let with_entry = |found: Found| Some(Transcript { entry: entries.remove(&found.id)?, found });
        let mut transcripts: Vec<Transcript> = found.into_iter().filter_map(with_entry).collect();
        transcripts.sort_by_cached_key(|each| (Reverse(each.entry.last_active), each.found.id));
        let removed_worktrees = context.or_warn(RemovedWorktrees::load(context)).unwrap_or_default();
        Ok(Self { path: path.to_owned(), database, transcripts, removed_worktrees })
    }

    /// The sessions that the user has talked to, without subagents. A session that has several files is given once.
    pub(super) fn sessions(&self) -> impl Iterator<Item = &Transcript> {
        let mut given = HashSet::default();
        self.transcripts.iter().filter(move |Transcript { entry, .. }| {
            entry.parent.is_none() && entry.title.is_some() && !entry.session.is_empty() && given.insert(&entry.session)
        })
    }
}

fn explain(error: anyhow::Error, path: &Path) -> anyhow::Error {
    let Some(cause) = error.downcast_ref::<rusqlite::Error>() else { return error };
    let hint = "check that folder's owner and free space, or delete the file: it is only a cache";
    ErrorKind::Internal.error(format!("cannot use {}: {cause}", path.display()), hint)
}

struct Updater<'a> {
    context: &'a Context,
    path: &'a Path,
    database: Database,
    entries: HashMap<i64, Entry>,
    /// Taken at the first change, so that a query on an unchanged history never waits.
    lock: Option<Lock>,
    on_progress: OnProgress<'a>,
}

impl Updater<'_> {
    fn read_changed(&mut self, found: &[Found]) -> Result<()> {
        if found.iter().any(|found| update::has_changed(found, &self.entries)) {
            self.lock(found)?;
            update::read_changed(self.context, &self.database, &self.entries, found, self.on_progress)?;
            self.entries = self.database.entries()?;
        }
        Ok(())
    }

    fn remove_all_but(&mut self, found: &[Found]) -> Result<()> {
        let kept: HashSet<i64> = found.iter().map(|found| found.id).collect();
        let gone: Vec<i64> = self.entries.keys().filter(|id| !kept.contains(id)).copied().collect();
        if !gone.is_empty() {
            self.lock(found)?;
            self.database.in_transaction(|| gone.into_iter().try_for_each(|id| self.database.remove(id)))?;
        }
        Ok(())
    }

    fn lock(&mut self, found: &[Found]) -> Result<()> {
        let path = self.path.with_extension("lock");
        while self.lock.is_none() {
            self.context.ensure_not_cancelled()?;
            self.lock = files::lock(&path, LOCK_POLL).with_context(|| files::unwritable(&path))?;
            self.entries = self.database.entries()?;
            if self.lock.is_none() {
                (self.on_progress)(
                    found.iter().filter(|it| !update::has_changed(it, &self.entries)).count(),
                    found.len(),
                );
            }
        }
        Ok(())
    }
}

impl Filter {
    /// Returns a test of a transcript's kind and project, and of whether it has been active since the time.
    pub(super) fn to_test<'a>(&self, index: &'a Index) -> impl FnMut(&'a Transcript) -> bool {
        let (wanted, mut projects) = (self.project.as_deref().map(project_of), Projects::new(&index.removed_worktrees));
        move |Transcript { found, entry }| {
            (self.kinds.is_empty() || self.kinds.contains(&found.home.kind))
                && self.since.is_none_or(|since| entry.last_active >= since)
                && wanted.as_ref().is_none_or(|wanted| projects.of(entry) == Some(wanted))
        }
    }
}
