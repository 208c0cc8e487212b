//! Gets items into the user's library and out of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use data_encoding::BASE64;
use serde::{Deserialize, Serialize};

use super::{Item, Library, Origin, SKILL_FILE, Shelf, skill_file};
use crate::managed::tree::{self, File};
use crate::managed::{blueprint, trust};
use crate::model::names;
use crate::model::refusal::declined;
use crate::system::files;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Export {
    format: u32,
    items: Vec<Packed>,
}

#[derive(Serialize, Deserialize)]
struct Packed {
    kind: Shelf,
    name: String,
    files: Vec<PackedFile>,
}

#[derive(Serialize, Deserialize)]
struct PackedFile {
    path: PathBuf,
    content: Content,
    executable: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Bytes { base64: String },
}

/// An item on its way into the library.
pub struct Arrival {
    pub shelf: Shelf,
    pub name: String,
    files: Vec<File>,
}

/// With all that it refers to.
pub fn export(library: &Library, item: &Item) -> Result<String> {
    let pack_file = |File { path, bytes, is_executable }: File| {
        let content = String::from_utf8(bytes)
            .map_or_else(|error| Content::Bytes { base64: BASE64.encode(error.as_bytes()) }, Content::Text);
        PackedFile { path, content, executable: is_executable }
    };
    let pack = |item: &Item| {
        Ok(Packed {
            kind: item.shelf,
            name: item.name.clone(),
            files: item.files()?.into_iter().map(pack_file).collect(),
        })
    };
    let items = blueprint::read(library, item).whole()?.items;
    // Once added they are the user's own, and nobody would ask.
    trust::ensure_trusted(&items)?;
    let items = items.iter().map(pack).collect::<Result<_>>()?;
    let export = serde_json::to_string_pretty(&Export { format: FORMAT, items })?;
    ensure!(
        (export.len() as u64) < files::WHOLE_FILE_LIMIT,
        "the export would be over {} MiB, which `library add` refuses; copy the large skill's folder and add that",
        files::WHOLE_FILE_LIMIT >> 20
    );
    Ok(export)
}

/// Without a `shelf`, the path must tell: an export, a skill or a prompt.
pub fn unpack(shelf: Option<Shelf>, path: &Path, name: Option<&str>) -> Result<Vec<Arrival>> {
    let path = &path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
    let has = |extension: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let skill = path.parent().filter(|_| path.file_name().is_some_and(|file| file.eq_ignore_ascii_case(SKILL_FILE)));
    let skill = skill.or(path.is_dir().then_some(path));
    let text = skill
        .map_or_else(|| files::read_strictly(path).with_context(|| files::unreadable(path)), |_| Ok(String::new()))?;
    if has("json") || (!has("md") && text.trim_start().starts_with('{')) {
        ensure!(name.is_none(), "the items of an export keep their names; leave --name out");
        return unpack_export(&text)
            .with_context(|| format!("{} is no export that this tmuster can add", path.display()));
    }
    let (shelf, files) = match (shelf, skill) {
        (None | Some(Shelf::Skill), Some(folder)) if skill_file(folder).is_some() => {
            (Shelf::Skill, tree::read(folder, None)?)
        }
        (Some(Shelf::Skill), _) | (_, Some(_)) => {
            bail!("{} is no skill, which is a folder with a {SKILL_FILE}", path.display())
        }
        (None, None) if has("md") => (Shelf::Prompt, tree::read(path, None)?),
        (None, None) => bail!("say what {0} is, as in: tmuster library add template {0}", path.display()),
        (Some(shelf), None) => (shelf, tree::read(path, None)?),
    };
    let own_name = skill.map_or(path.file_stem(), Path::file_name).unwrap_or_default().to_string_lossy();
    Ok(vec![Arrival { shelf, name: name.unwrap_or(&own_name).to_owned(), files }])
}

fn unpack_export(text: &str) -> Result<Vec<Arrival>> {
    let export: Export = serde_json::from_str(text)?;
    ensure!(export.format <= FORMAT, "it has format {}; upgrade", export.format);
    let arrival = |Packed { kind, name, files }: Packed| {
        let is_single = matches!(&files[..], [only] if only.path.as_os_str().is_empty());
        ensure!(
            is_single != (kind == Shelf::Skill) && files.iter().all(|file| tree::is_below(&file.path)),
            "{name} has a file out of place"
        );
        let unpack = |PackedFile { path, content, executable }: PackedFile| {
            let bytes = match content {
                Content::Text(text) => text.into_bytes(),
                Content::Bytes { base64 } => BASE64.decode(base64.as_bytes())?,
            };
            Ok(File { path, bytes, is_executable: executable })
        };
        Ok(Arrival { shelf: kind, name, files: files.into_iter().map(unpack).collect::<Result<_>>()? })
    };
    export.items.into_iter().map(arrival).collect()
}

/// All are checked before any is written. One that is there already, the same, is no obstacle.
pub fn add(library: &Library, arrivals: &[Arrival], replaces: bool) -> Result<()> {
    let own = |arrival: &Arrival| {
        library.find(arrival.shelf, &arrival.name).ok().filter(|item| matches!(item.origin, Origin::Own))
    };
    for arrival in arrivals {
        names::check(&arrival.name)?;
        if let Some(item) = own(arrival).filter(|item| !replaces && item.files().ok().as_ref() != Some(&arrival.files))
        {
            return Err(declined(format!(
                "{} exists and differs; give another --name, or --force",
                item.path.display()
            )));
        }
    }
    for arrival in arrivals.iter().filter(|arrival| replaces || own(arrival).is_none()) {
        let path = own(arrival).map_or_else(|| arrival.shelf.own_path(&arrival.name), |item| Ok(item.path.clone()))?;
        let staged = path.with_file_name(format!(".{}.new", arrival.name));
        tree::remove(&staged)?;
        arrival.files.iter().try_for_each(|file| file.create(&staged))?;
        if arrival.shelf == Shelf::Skill {
            tree::remove(&path)?;
        }
        std::fs::rename(&staged, &path).with_context(|| files::unwritable(&path))?;
    }
    Ok(())
}

pub fn remove(item: &Item) -> Result<()> {
    match &item.origin {
        Origin::Own => tree::remove(&item.path),
        Origin::BuiltIn(_) => {
            Err(declined(format!("{} is built in; one of your own with that name takes its place", item.name)))
        }
        Origin::Source(source) => {
            Err(declined(format!("it belongs to a source; use: tmuster source remove {}", source.name)))
        }
    }
}

/// Gives `editor` the item's file. One that is new or built in is made first, and kept only if it gets changed.
pub fn edit(library: &Library, shelf: Shelf, name: &str, editor: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let start = match library.find(shelf, name) {
        Ok(item @ Item { origin: Origin::Own, .. }) => return editor(&item.main_file()),
        Ok(Item { origin: Origin::Source(_), .. }) => {
            return Err(declined("an item of a source is pinned; export it and add that, to have your own"));
        }
        Ok(item) => item.text()?,
        Err(_) if shelf == Shelf::Skill => format!("---\nname: {name}\ndescription: When to use it\n---\n"),
        Err(_) => String::new(),
    };
    names::check(name)?;
    let file = File::text(if shelf == Shelf::Skill { SKILL_FILE } else { "" }, &start);
    let top = shelf.own_path(name)?;
    file.create(&top)?;
    let edited = editor(&file.under(&top));
    if tree::read(&top, None)? != [file] {
        return edited;
    }
    tree::remove(&top)?;
    edited.and(Err(declined("nothing was changed, so nothing was added")))
}
