//! Lists all kinds: the built-in ones with the user's overrides, and those that the user declares.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::manifest::Manifest;
use super::{BUILT_IN, Kind, declared, stand_in};
use crate::model::text;
use crate::system::files;
use crate::system::paths::Paths;

pub struct Registry {
    pub kinds: Vec<Kind>,
    /// An error for each of the user's manifests that could not be loaded.
    pub errors: Vec<String>,
}

impl Registry {
    pub fn built_in() -> Self {
        Self { kinds: BUILT_IN.iter().map(Kind::built_in).collect(), errors: Vec::new() }
    }

    pub fn load(paths: &Paths) -> Self {
        let mut registry = Self::built_in();
        let mut paths: Vec<PathBuf> =
            paths.config().into_iter().flat_map(|config| files::entries(&config.join("agents"))).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")));
        paths.sort();
        for path in paths {
            let outcome = registry.read(&path).with_context(|| path.display().to_string());
            registry
                .errors
                .extend(outcome.err().map(|error| format!("{error:#}; the file is ignored until that is fixed")));
        }
        registry
    }

    pub fn get(&self, name: &str) -> Option<&Kind> {
        self.kinds.iter().find(|kind| kind.name.eq_ignore_ascii_case(name))
    }

    pub fn label<'a>(&'a self, name: &'a str) -> &'a str {
        self.get(name).map_or(name, |kind| &kind.manifest.label)
    }

    pub fn require(&self, name: &str) -> Result<&Kind> {
        let known = || self.kinds.iter().map(|kind| kind.name.as_str()).collect::<Vec<&str>>().join(", ");
        // The kind may be missing because its manifest failed to load.
        let errors = || self.errors.iter().map(|error| format!("\n{error}")).collect::<String>();
        self.get(name).with_context(|| format!("there is no kind {name:?}; the kinds are {}{}", known(), errors()))
    }

    /// Adds a kind that is known only because a program reported under its name.
    pub fn add_reported_kind(&mut self, name: &str) {
        if self.get(name).is_none() {
            let is_stand_in = name == stand_in::DEFINITION.name;
            let definition = if is_stand_in { &stand_in::DEFINITION } else { &declared::DEFINITION };
            self.kinds.push(Kind::new(name.to_owned(), Manifest::labelled(name), definition));
        }
    }

    fn read(&mut self, path: &Path) -> Result<()> {
        let name = text::line(&path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase());
        // Editors and macOS leave hidden files beside the real one.
        if name.starts_with('.') {
            return Ok(());
        }
        let built_in = super::BUILT_IN.iter().find(|kind| kind.definition.name == name);
        let mut manifest = Manifest::parse(&files::read_strictly(path)?, built_in.map(|it| it.manifest_json))?;
        if manifest.label.is_empty() {
            manifest.label.clone_from(&name);
        }
        manifest.process.set_default_name(&name);
        let own = Kind::new(name, manifest, built_in.map_or(&declared::DEFINITION, |it| it.definition));
        match self.kinds.iter_mut().find(|kind| kind.name == own.name) {
            Some(kind) => *kind = own,
            None => self.kinds.push(own),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::LazyCell;

    use super::*;
    use crate::agents::recognition::Invocation;

    #[test]
    fn each_kind_with_a_driver_names_the_release_that_the_live_suite_installs() {
        let installs: Vec<Vec<&str>> =
            include_str!("../../tests/live/install").lines().map(|line| line.split_whitespace().collect()).collect();
        for kind in Registry::built_in().kinds.iter().filter(|kind| kind.driver().is_some()) {
            let install = installs.iter().find(|words| words.first() == Some(&&*format!("{})", kind.name))).unwrap();
            assert_eq!(kind.tested_release(), Some(install[4]), "{}", kind.name);
        }
    }

    #[test]
    fn a_built_in_manifest_is_valid_and_is_parsed_only_if_its_program_runs() {
        let invocation = Invocation::new(vec!["node".into(), "/bin/codex".into()], || None);
        for kind in Registry::built_in().kinds {
            assert!(kind.may_match_name("node"));
            assert_eq!(kind.role(&invocation).is_some(), kind.name == "codex");
            assert_eq!(LazyCell::get(&kind.manifest).is_some(), kind.name == "codex");
            kind.manifest.title.check().and_then(|()| kind.manifest.screen.check()).unwrap();
        }
    }
}
