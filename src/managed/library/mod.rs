//! The items that templates are made of: the user's own files, those of sources, and two built-in templates.

pub mod exchange;
pub mod parts;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::tree::{self, File};
use crate::config::reader::not_among;
use crate::model::refusal::declined;
use crate::store::sources::{self, Source};
use crate::system::{files, paths};

pub const SKILL_FILE: &str = "SKILL.md";
const SKILL_DEPTH: usize = 6;
const BUILT_IN: [(&str, &str); 2] = [
    ("fixer", include_str!("../../../templates/fixer.toml")),
    ("reviewer", include_str!("../../../templates/reviewer.toml")),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Shelf {
    #[value(alias = "templates")]
    Template,
    #[value(alias = "presets")]
    Preset,
    #[value(alias = "prompts")]
    Prompt,
    #[value(alias = "skills")]
    Skill,
    Mcp,
    #[value(alias = "workflows")]
    Workflow,
    #[value(alias = "plugins")]
    Plugin,
}

impl fmt::Display for Shelf {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Shelf {
    fn folder(self) -> String {
        if self == Self::Mcp { self.to_string() } else { format!("{self}s") }
    }

    /// A skill is a folder, and has none.
    pub fn extension(self) -> Option<&'static str> {
        match self {
            Self::Skill => None,
            Self::Prompt => Some("md"),
            _ => Some("toml"),
        }
    }

    /// Where the user's own item of this name belongs.
    pub fn own_path(self, name: &str) -> Result<PathBuf> {
        let file = self.extension().map_or_else(|| name.to_owned(), |extension| format!("{name}.{extension}"));
        Ok(paths::config()?.join("library").join(self.folder()).join(file))
    }
}

#[derive(Clone, Debug)]
pub enum Origin {
    Own,
    BuiltIn(&'static str),
    Source(Source),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub shelf: Shelf,
    /// Without its source's.
    pub name: String,
    pub path: PathBuf,
    pub origin: Origin,
}

impl Item {
    pub fn source(&self) -> Option<&Source> {
        if let Origin::Source(source) = &self.origin { Some(source) } else { None }
    }

    pub fn full_name(&self) -> String {
        self.source().map_or_else(|| self.name.clone(), |source| format!("{}/{}", source.name, self.name))
    }

    /// What its links and paths must stay within.
    pub fn fence(&self) -> Result<Option<PathBuf>> {
        self.source().map(Source::root).transpose()
    }

    pub fn main_file(&self) -> PathBuf {
        if self.shelf == Shelf::Skill {
            skill_file(&self.path).unwrap_or_else(|| self.path.join(SKILL_FILE))
        } else {
            self.path.clone()
        }
    }

    pub fn text(&self) -> Result<String> {
        if let Origin::BuiltIn(text) = self.origin {
            return Ok(text.to_owned());
        }
        let path = self.main_file();
        tree::ensure_inside(&path, self.fence()?.as_deref())?;
        Ok(files::read_strictly(&path).with_context(|| files::unreadable(&path))?.replace("\r\n", "\n"))
    }

    pub(super) fn files(&self) -> Result<Vec<File>> {
        match self.origin {
            Origin::BuiltIn(text) => Ok(vec![File::text("", text)]),
            _ => tree::read(&self.path, self.fence()?.as_deref()),
        }
    }
}

pub struct Library {
    /// The user's own come first, and so take the place of a built-in one.
    pub items: Vec<Item>,
}

impl Library {
    pub fn load() -> Result<Self> {
        let mut items = shelved(&paths::config()?.join("library"), &Origin::Own);
        let built_in = |(name, text): (&str, &'static str)| Item {
            shelf: Shelf::Template,
            name: name.to_owned(),
            path: format!("(built in)/{name}.toml").into(),
            origin: Origin::BuiltIn(text),
        };
        items.extend(BUILT_IN.map(built_in));
        for source in sources::FOLDER.all::<Source>() {
            items.extend(of_source(&source?)?);
        }
        items.sort_by_key(|item| (item.shelf, item.source().is_some(), item.full_name().to_lowercase()));
        items.dedup_by_key(|item| (item.shelf, item.full_name().to_lowercase()));
        Ok(Self { items })
    }

    pub fn find(&self, shelf: Shelf, name: &str) -> Result<&Item> {
        let on_shelf = || self.items.iter().filter(|item| item.shelf == shelf);
        on_shelf().find(|item| item.full_name().to_lowercase() == name.to_lowercase()).ok_or_else(|| {
            let names: Vec<String> = on_shelf().map(Item::full_name).collect();
            declined(if names.is_empty() {
                format!("unknown {shelf} \"{name}\"; the library has none, so add it with `tmuster library add`")
            } else {
                not_among(name, &shelf.to_string(), &names.iter().map(String::as_str).collect::<Vec<&str>>())
            })
        })
    }

    /// Within a source, a bare name is of that source.
    pub fn referred_to(&self, shelf: Shelf, name: &str, by: &Item) -> Result<&Item> {
        match by.source().filter(|_| !name.contains('/')) {
            Some(source) => self.find(shelf, &format!("{}/{name}", source.name)),
            None => self.find(shelf, name),
        }
    }
}

pub fn skill_file(folder: &Path) -> Option<PathBuf> {
    files::entries(folder).find(|path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_FILE)))
}

fn shelved(root: &Path, origin: &Origin) -> Vec<Item> {
    let item = |shelf: Shelf, path: PathBuf| {
        let name = match shelf.extension() {
            Some(extension) => {
                path.file_stem().filter(|_| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)))
            }
            None => path.file_name().filter(|_| path.is_dir()),
        };
        // Editors and macOS leave hidden files beside the real one.
        let name = name?.to_str().filter(|name| !name.starts_with('.'))?.to_owned();
        Some(Item { shelf, name, path, origin: origin.clone() })
    };
    let on_shelf = |shelf: &Shelf| {
        files::entries(&root.join(shelf.folder())).filter_map(|path| item(*shelf, path)).collect::<Vec<Item>>()
    };
    Shelf::value_variants().iter().flat_map(on_shelf).collect()
}

/// A source has a library's folders, at its top or in `library/`. Its skills may be anywhere.
pub fn of_source(source: &Source) -> Result<Vec<Item>> {
    let root = source.root()?;
    let origin = Origin::Source(source.clone());
    let mut items = [shelved(&root.join("library"), &origin), shelved(&root, &origin)].concat();
    items.retain(|item| item.shelf != Shelf::Skill);
    let entries = WalkDir::new(&root).max_depth(SKILL_DEPTH).sort_by_file_name().into_iter().flatten();
    let skills = entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(SKILL_FILE)).filter_map(|entry| {
        let path = entry.path().parent()?.to_owned();
        let name = if path == root { source.name.clone() } else { path.file_name()?.to_str()?.to_owned() };
        Some(Item { shelf: Shelf::Skill, name, path, origin: origin.clone() })
    });
    Ok(items.into_iter().chain(skills).collect())
}
