use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, Subcommand};
use serde_json::json;

use super::output;
use crate::config::reader::choice;
use crate::control::refresh;
use crate::managed::library::{Item, Library, Origin, Shelf, exchange, parts};
use crate::managed::trust::Petition;
use crate::managed::{blueprint, design};
use crate::model::refusal::declined;
use crate::model::text;
use crate::view::columns;

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List the items
    List {
        #[arg(ignore_case = true)]
        kind: Option<Shelf>,
        /// Print an array as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print an item
    Show(Named),
    /// Import a file, a skill's folder or an export
    #[command(allow_missing_positional = true)]
    Add {
        /// Needed for a TOML file
        kind: Option<String>,
        path: PathBuf,
        /// The item's name [default: the file's]
        #[arg(long)]
        name: Option<String>,
        /// Replace an item of the same name
        #[arg(long)]
        force: bool,
    },
    /// Open an item, or a new one, in $VISUAL or $EDITOR, and then check it
    Edit(Named),
    /// Delete an item of your own
    Remove(Named),
    /// Print an item, with all that it refers to, as one file for `library add`
    Export(Named),
    /// Check items for typos, missing references and cycles
    Validate {
        #[arg(ignore_case = true)]
        kind: Option<Shelf>,
        name: Option<String>,
    },
}

#[derive(Args)]
struct Named {
    #[arg(ignore_case = true)]
    kind: Shelf,
    name: String,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let library = Library::load()?;
    let on = |kind: &Option<Shelf>| {
        library.items.iter().filter(|item| kind.is_none_or(|kind| kind == item.shelf)).collect::<Vec<&Item>>()
    };
    match &arguments.action {
        Action::List { kind, json } => list(&on(kind), *json),
        Action::Show(Named { kind, name }) => {
            output::raw(text::passage(&library.find(*kind, name)?.text()?).trim_end())
        }
        Action::Export(Named { kind, name }) => output::raw(&exchange::export(&library, library.find(*kind, name)?)?),
        Action::Remove(Named { kind, name }) => {
            exchange::remove(library.find(*kind, name)?).and_then(|()| output::raw(&format!("removed {kind} {name}")))
        }
        Action::Validate { kind: Some(kind), name: Some(name) } => validate(&library, &[library.find(*kind, name)?]),
        Action::Validate { kind, .. } => validate(&library, &on(kind)),
        Action::Add { kind, path, name, force } => {
            let kind = kind.as_deref().map(|kind| choice(kind, "kind")).transpose().map_err(|cause| anyhow!(cause))?;
            let arrivals = exchange::unpack(kind, path, name.as_deref())?;
            exchange::add(&library, &arrivals, *force)?;
            let library = Library::load()?;
            let added: Vec<&Item> = arrivals.iter().flat_map(|each| library.find(each.shelf, &each.name)).collect();
            faults(&library, &added).iter().for_each(|fault| output::warn(fault));
            added.iter().try_for_each(|item| output::raw(&format!("added {} {}", item.shelf, item.name)))
        }
        Action::Edit(Named { kind, name }) => {
            let editor =
                ["VISUAL", "EDITOR"].iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()));
            let words = shlex::split(editor.as_deref().unwrap_or("vi")).unwrap_or_default();
            let (program, options) = words.split_first().context("$VISUAL or $EDITOR is no command")?;
            exchange::edit(&library, *kind, name, |path| {
                let status = Command::new(program).args(options).arg(path).status();
                ensure!(
                    status.with_context(|| format!("cannot run {program}; set EDITOR"))?.success(),
                    "{program} failed"
                );
                Ok(())
            })?;
            let library = Library::load()?;
            validate(&library, &[library.find(*kind, name)?])
        }
    }
}

fn list(items: &[&Item], as_json: bool) -> Result<()> {
    let rows = items.iter().map(|item| {
        let origin = match &item.origin {
            Origin::Own => "own",
            Origin::BuiltIn(_) => "built-in",
            Origin::Source(_) if matches!(Petition::of(item), Ok(None)) => "source",
            Origin::Source(_) => "untrusted",
        };
        (item, origin, parts::label(item))
    });
    if as_json {
        let rows = rows.map(|(item, origin, label)| {
            let path = (origin != "built-in").then(|| item.path.to_string_lossy());
            json!({"kind": item.shelf, "name": item.full_name(), "version": label.version, "description": label.description, "origin": origin, "path": path})
        });
        return output::json(&Vec::from_iter(rows));
    }
    let rows = rows.map(|(item, origin, label)| {
        vec![
            item.shelf.to_string(),
            item.full_name(),
            label.version.unwrap_or_default(),
            origin.to_owned(),
            label.description.unwrap_or_default(),
        ]
    });
    let headings = ["KIND", "NAME", "VERSION", "ORIGIN", "DESCRIPTION"].map(str::to_owned).to_vec();
    output::raw(&columns::render(
        &std::iter::once(headings).chain(rows).collect::<Vec<Vec<String>>>(),
        output::columns(),
    ))
}

fn faults(library: &Library, items: &[&Item]) -> Vec<String> {
    let look = refresh::look();
    let mut faults = Vec::new();
    for item in items {
        let blueprint = blueprint::read(library, item);
        let as_a_whole = (item.shelf == Shelf::Template && blueprint.faults.is_empty())
            .then(|| design::check(&blueprint, &look).err())
            .flatten();
        for fault in
            blueprint.faults.into_iter().chain(as_a_whole.map(|error| blueprint::locate(item, &format!("{error:#}"))))
        {
            faults.extend((!faults.contains(&fault)).then_some(fault));
        }
    }
    faults
}

fn validate(library: &Library, items: &[&Item]) -> Result<()> {
    match &faults(library, items)[..] {
        [] => output::raw(&format!("{} checked, and no fault found", items.len())),
        faults => Err(declined(faults.join("\n"))),
    }
}
