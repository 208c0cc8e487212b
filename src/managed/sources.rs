//! Fetches sources. Each is a plain copy at one commit, so nothing changes until the user syncs it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{library, tree};
use crate::model::names;
use crate::model::refusal::declined;
use crate::store::sources::{FOLDER, Source};
use crate::system::files::{self, Lock};
use crate::system::{git, paths};

pub fn all() -> Result<Vec<Source>> {
    FOLDER.all().into_iter().collect()
}

pub fn find(name: &str) -> Result<Source> {
    FOLDER.load(name)?.ok_or_else(|| declined(format!("there is no source {name:?}; `tmuster source list` names them")))
}

pub(super) fn claim(name: &str) -> Result<Lock> {
    FOLDER
        .claim("change", name, Duration::from_secs(1))?
        .ok_or_else(|| declined(format!("another tmuster is changing {name}")))
}

pub fn add(location: &str, name: Option<&str>, reference: Option<&str>) -> Result<Source> {
    let folder = paths::expand(location).canonicalize().ok();
    ensure!(folder.is_some() || location.contains(':'), "{location} is neither a folder nor a git URL");
    let has_password = location
        .split_once("://")
        .and_then(|(_, rest)| rest.split('/').next()?.rsplit_once('@'))
        .is_some_and(|(user, _)| user.contains(':'));
    ensure!(!has_password, "the URL holds a password, which would be stored; use a git credential helper");
    let location = folder.map_or_else(|| location.to_owned(), |folder| folder.to_string_lossy().into_owned());
    let last_part = location.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
    let name = name.unwrap_or(last_part.trim_end_matches(".git")).to_owned();
    names::check(&name).context("give the source a name")?;
    let _claim = claim(&name)?;
    if FOLDER.load::<Source>(&name)?.is_some() {
        return Err(declined(format!("there is a source {name} already; sync it, or give another name")));
    }
    let source = Source { name, location, reference: reference.map(str::to_owned), ..Source::default() };
    pin(&source).inspect_err(|_| drop(source.folder().and_then(|folder| tree::remove(&folder))))
}

pub fn sync(name: &str) -> Result<Source> {
    let _claim = claim(name)?;
    pin(&find(name)?)
}

pub fn remove(name: &str) -> Result<()> {
    let _claim = claim(name)?;
    let source = find(name)?;
    FOLDER.delete(name)?;
    tree::remove(&source.folder()?)
}

/// If this fails, the old pin stands.
fn pin(old: &Source) -> Result<Source> {
    let folder = old.folder()?;
    files::create_private_folder(&folder).with_context(|| files::unwritable(&folder))?;
    let staging = tempfile::tempdir_in(&folder)?;
    let copy = staging.path().join("copy");
    let new =
        Source { commit: fetch(old, &copy).with_context(|| format!("cannot fetch {}", old.location))?, ..old.clone() };
    if !new.root()?.exists() {
        std::fs::rename(&copy, new.root()?)?;
    }
    ensure!(
        !library::of_source(&new)?.is_empty(),
        "{} holds no library folders and no SKILL.md; in a git repository, only what is committed counts",
        old.location
    );
    FOLDER.save(&new.name, &new)?;
    files::entries(&folder)
        .filter(|path| !path.ends_with(&new.commit))
        .try_for_each(|path| tree::remove(&path))
        .map(|()| new)
}

/// Returns the pin.
fn fetch(source: &Source, into: &Path) -> Result<String> {
    let local = Path::new(&source.location);
    if local.is_dir() && !local.join(".git").exists() && !local.join("objects").is_dir() {
        ensure!(source.reference.is_none(), "it is no git repository, so it has no refs");
        let contents = tree::read(local, Some(local))?;
        return tree::create(into, &contents).map(|()| tree::hash(&contents)[..40].to_owned());
    }
    git::clone(&source.location, into, &[])?;
    if let Some(reference) = &source.reference {
        let resolve = |name: String| {
            git::run(into, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
        };
        let commit = resolve(format!("origin/{reference}")).or_else(|_| resolve(reference.clone()));
        git::run(
            into,
            &["checkout", "--quiet", commit.ok().with_context(|| format!("it has no ref {reference}"))?.trim()],
        )?;
    }
    let commit = git::run(into, &["rev-parse", "HEAD"]).ok().context("it has no commit")?;
    tree::remove(&into.join(".git")).map(|()| commit.trim().to_owned())
}
