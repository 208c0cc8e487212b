//! The kinds: those built in, as the user's files amend them, and those that the user declares.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::driving::flags::Flags;
use super::manifest::Manifest;
use super::{Adapter, aider, claude, codex, declared, gemini, opencode, pi};
use crate::model::text;
use crate::system::{files, paths};

const BUILT_IN: &[(&str, &str, &dyn Adapter)] = &[
    ("claude", include_str!("kinds/claude.toml"), &claude::Claude),
    ("codex", include_str!("kinds/codex.toml"), &codex::Codex),
    ("gemini", include_str!("kinds/gemini.toml"), &gemini::Gemini),
    ("opencode", include_str!("kinds/opencode.toml"), &opencode::OpenCode),
    ("aider", include_str!("kinds/aider.toml"), &aider::Aider),
    ("pi", include_str!("kinds/pi.toml"), &pi::Pi),
    ("cursor", include_str!("kinds/cursor.toml"), &declared::Declared),
    ("claude-acp", include_str!("kinds/claude-acp.toml"), &declared::Declared),
];

pub struct Kind {
    pub name: String,
    pub manifest: Manifest,
    pub adapter: &'static dyn Adapter,
}

impl Kind {
    /// Those of these arguments that are for every launch. With no driver to tell, all are.
    pub fn lasting(&self, arguments: &[String]) -> Vec<String> {
        self.adapter.driver().map_or_else(|| arguments.to_vec(), |driver| driver.flags.sort(arguments).lasting)
    }

    pub fn flags(&self) -> &'static Flags {
        self.adapter.driver().map_or(&Flags::NONE, |driver| &driver.flags)
    }
}

pub struct Catalogue {
    pub kinds: Vec<Kind>,
    /// One for each file of the user's that was left out.
    pub faults: Vec<String>,
}

impl Catalogue {
    pub fn built_in() -> Self {
        let parse = |(name, manifest, adapter): &(&str, &str, &'static dyn Adapter)| Kind {
            name: (*name).to_owned(),
            manifest: toml::from_str(manifest).expect("every test parses the built-in manifests"),
            adapter: *adapter,
        };
        Self { kinds: BUILT_IN.iter().map(parse).collect(), faults: Vec::new() }
    }

    pub fn load() -> Self {
        let mut catalogue = Self::built_in();
        let mut paths: Vec<PathBuf> =
            paths::config().into_iter().flat_map(|config| files::entries(&config.join("agents"))).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")));
        paths.sort();
        for path in paths {
            let outcome = catalogue.read(&path).with_context(|| path.display().to_string());
            catalogue
                .faults
                .extend(outcome.err().map(|error| format!("{error:#}; the file is ignored until that is mended")));
        }
        catalogue
    }

    pub fn get(&self, name: &str) -> Option<&Kind> {
        self.kinds.iter().find(|kind| kind.name.eq_ignore_ascii_case(name))
    }

    pub fn label<'a>(&'a self, name: &'a str) -> &'a str {
        self.get(name).map_or(name, |kind| &kind.manifest.label)
    }

    pub fn require(&self, name: &str) -> Result<&Kind> {
        let known = || self.kinds.iter().map(|kind| kind.name.as_str()).collect::<Vec<&str>>().join(", ");
        // Its file may be one of those.
        let faults = || self.faults.iter().map(|fault| format!("\n{fault}")).collect::<String>();
        self.get(name).with_context(|| format!("there is no kind {name:?}; the kinds are {}{}", known(), faults()))
    }

    /// Adds a kind that is known only because a program reported under its name.
    pub fn admit(&mut self, name: &str) {
        if self.get(name).is_none() {
            self.kinds.push(Kind {
                name: name.to_owned(),
                manifest: Manifest::labelled(name),
                adapter: &declared::Declared,
            });
        }
    }

    fn read(&mut self, path: &Path) -> Result<()> {
        let name = text::line(&path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase());
        // Editors and macOS leave hidden files beside the real one.
        if name.starts_with('.') {
            return Ok(());
        }
        let built_in = BUILT_IN.iter().find(|(known, ..)| *known == name).map(|(_, manifest, _)| *manifest);
        let mut manifest = Manifest::parse(&files::read_strictly(path)?, built_in)?;
        if manifest.label.is_empty() {
            manifest.label.clone_from(&name);
        }
        manifest.process.default_name(&name);
        match self.kinds.iter_mut().find(|kind| kind.name == name) {
            Some(kind) => kind.manifest = manifest,
            None => self.kinds.push(Kind { name, manifest, adapter: &declared::Declared }),
        }
        Ok(())
    }
}
