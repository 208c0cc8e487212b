//! The keys of a template or a preset. A later value replaces an earlier one, and lists add up.

use std::path::{Path, PathBuf};

use jiff::SignedDuration;
use toml_edit::{Item as Value, TableLike};

use super::{Blueprint, Gathering, Provider, Step, Subagent};
use crate::config::reader::{Outcome, Reader, choice, integer, not_among, span_of_time, string, strings, tables};
use crate::config::rules::Rule;
use crate::config::settings;
use crate::control::drive::send::Prompt;
use crate::control::launch::start::check_name;
use crate::managed::library::{Item, Shelf, parts};
use crate::managed::{schedule, tree};
use crate::store::setup::{Schedule, Timing};
use crate::system::paths;

const KEYS: &[&str] = &[
    "extends",
    "kind",
    "archetype",
    "model",
    "args",
    "env",
    "provider",
    "instructions",
    "prompts",
    "skills",
    "mcp",
    "workflows",
    "plugins",
    "subagents",
    "permissions",
    "workspace",
    "dir",
    "init",
    "schedule",
    "metadata",
];
const REFERENCES: [(&str, Shelf); 5] = [
    ("prompts", Shelf::Prompt),
    ("skills", Shelf::Skill),
    ("mcp", Shelf::Mcp),
    ("workflows", Shelf::Workflow),
    ("plugins", Shelf::Plugin),
];

pub fn read(gathering: &mut Gathering<'_>, item: &Item, reader: &mut Reader<'_>) {
    // What it extends comes first, wherever the key stands.
    reader.document(|reader, name, value| match name {
        "extends" => refer(gathering, item, reader, value, &[Shelf::Preset, Shelf::Template]),
        _ => Ok(()),
    });
    if reader.is_unreadable() {
        return;
    }
    reader.document(|reader, name, value| match REFERENCES.iter().find(|(key, _)| *key == name) {
        Some((_, shelf)) => refer(gathering, item, reader, value, &[*shelf]),
        None => key(&mut gathering.blueprint, item, reader, name, value),
    });
}

fn refer(
    gathering: &mut Gathering<'_>,
    by: &Item,
    reader: &mut Reader<'_>,
    value: &Value,
    shelves: &[Shelf],
) -> Outcome {
    let library = gathering.library;
    for (index, name) in strings(value)?.iter().enumerate() {
        let found = shelves
            .iter()
            .map(|shelf| library.referred_to(*shelf, name, by))
            .reduce(|first, next| first.or_else(|error| next.or(Err(error))));
        let outcome = found
            .transpose()
            .map_err(|error| error.to_string())
            .and_then(|item| item.map_or(Ok(()), |item| gathering.take(item)));
        if let Err(cause) = outcome {
            reader.fault(value.as_array().and_then(|list| list.get(index)?.span()).or(value.span()), &cause);
        }
    }
    Ok(())
}

fn key(blueprint: &mut Blueprint, item: &Item, reader: &mut Reader<'_>, name: &str, value: &Value) -> Outcome {
    let owned = || string(value).map(str::to_owned);
    match name {
        "extends" => {}
        "kind" => blueprint.kind = Some(owned()?),
        "archetype" => blueprint.archetype = Some(choice(string(value)?, "archetype")?),
        "model" => blueprint.model = Some(owned()?),
        "args" => blueprint.arguments.extend(strings(value)?),
        "env" => parts::string_map(reader, value, &mut blueprint.variables)?,
        "metadata" => parts::string_map(reader, value, &mut blueprint.metadata)?,
        "instructions" => blueprint.instructions.push(string(value)?.trim().to_owned()),
        "workspace" => blueprint.workspace = Some(choice(string(value)?, "workspace")?),
        "dir" => blueprint.folder = Some(paths::expand(string(value)?)),
        "provider" => blueprint.provider = Some(provider(reader, value)?),
        "permissions" => reader.section(value, |name, value| {
            let permissions = &mut blueprint.permissions;
            match name {
                "allow" => permissions.allow.extend(strings(value)?),
                "ask" => permissions.ask.extend(strings(value)?),
                "deny" => permissions.deny.extend(strings(value)?),
                "mode" => permissions.mode = Some(string(value)?.to_owned()),
                unknown => return Err(not_among(unknown, "key", &["allow", "ask", "deny", "mode"])),
            }
            Ok(())
        })?,
        "subagents" => {
            let table = value.as_table_like().ok_or("give each its own section, such as [subagents.tester]")?;
            reader.each(table, |reader, name, value| {
                subagent(reader, name, value).map(|it| drop(blueprint.subagents.insert(name.to_owned(), it)))
            });
        }
        "init" => each_table(reader, value, &["clone", "branch", "copy", "to", "run", "timeout"], |table, _| {
            step(table, item).map(|step| blueprint.steps.push(step))
        })?,
        "schedule" => {
            each_table(reader, value, &["every", "cron", "on", "agent", "prompt", "priority"], |table, place| {
                schedule(blueprint, table, place)
            })?
        }
        _ => parts::other_key(name, value, KEYS)?,
    }
    Ok(())
}

/// `take` gets each table that has only these keys, and where it stands.
fn each_table(
    reader: &mut Reader<'_>,
    value: &Value,
    keys: &[&str],
    mut take: impl FnMut(&dyn TableLike, String) -> Outcome,
) -> Outcome {
    for (table, span) in tables(value)? {
        let faults = reader.faults.len();
        reader.each(table, |_, name, _| if keys.contains(&name) { Ok(()) } else { Err(not_among(name, "key", keys)) });
        if let Some(Err(cause)) = (reader.faults.len() == faults).then(|| take(table, reader.place(span.clone()))) {
            reader.fault(span, &cause);
        }
    }
    Ok(())
}

fn optional<'a, T>(table: &'a dyn TableLike, key: &str, read: impl Fn(&'a Value) -> Outcome<T>) -> Outcome<Option<T>> {
    table.get(key).map(read).transpose().map_err(|cause| format!("{key}: {cause}"))
}

fn provider(reader: &mut Reader<'_>, value: &Value) -> Outcome<Provider> {
    let mut provider = Provider::default();
    let mut take = |name: &str, value: &Value| {
        let word = string(value)?;
        let is_variable = word.len() < 64
            && !word.is_empty()
            && word.chars().all(|each| each.is_ascii_uppercase() || each.is_ascii_digit() || each == '_');
        match name {
            "name" | "base_url" if word.contains("://") => provider.base_url = Some(word.to_owned()),
            "base_url" => return Err("give a whole URL, with its scheme".to_owned()),
            "name" => provider.vendor = Some(choice(word, "provider")?),
            "key_variable" if is_variable => provider.key_variable = Some(word.to_owned()),
            "key_variable" | "key" | "api_key" => {
                return Err("set key_variable to the NAME of the variable that holds the key".to_owned());
            }
            unknown => return Err(not_among(unknown, "key", &["name", "base_url", "key_variable"])),
        }
        Ok(())
    };
    if value.is_str() { take("name", value) } else { reader.section(value, take) }.map(|()| provider)
}

fn subagent(reader: &mut Reader<'_>, name: &str, value: &Value) -> Outcome<Subagent> {
    check_name(name).map_err(|error| error.to_string())?;
    let mut subagent = Subagent::default();
    reader.section(value, |name, value| {
        match name {
            "description" => subagent.description = string(value)?.to_owned(),
            "instructions" => subagent.instructions = string(value)?.to_owned(),
            "model" => subagent.model = Some(string(value)?.to_owned()),
            unknown => return Err(not_among(unknown, "key", &["description", "instructions", "model"])),
        }
        Ok(())
    })?;
    let is_whole = !subagent.description.is_empty() && !subagent.instructions.is_empty();
    is_whole.then_some(subagent).ok_or_else(|| "a subagent needs `description` and `instructions`".to_owned())
}

fn step(table: &dyn TableLike, item: &Item) -> Outcome<Step> {
    let to = optional(table, "to", string)?.map(PathBuf::from);
    if !to.as_deref().is_none_or(tree::is_below) {
        return Err("to: give a path within the workspace".to_owned());
    }
    match (
        optional(table, "clone", string)?,
        optional(table, "copy", string)?,
        optional(table, "run", settings::command)?,
    ) {
        (Some(url), None, None) => {
            let url =
                if url.starts_with('~') { paths::expand(url).to_string_lossy().into_owned() } else { url.to_owned() };
            Ok(Step::Clone {
                url,
                branch: optional(table, "branch", string)?.map(str::to_owned),
                to: to.unwrap_or_default(),
            })
        }
        (None, Some(from), None) => {
            let from = item.path.parent().unwrap_or(Path::new(".")).join(paths::expand(from));
            let files = item
                .fence()
                .and_then(|fence| tree::read(&from, fence.as_deref()))
                .map_err(|error| format!("copy: {error:#}"))?;
            Ok(Step::Copy { files, to: to.unwrap_or_else(|| from.file_name().unwrap_or_default().into()) })
        }
        (None, None, Some(command)) if !command.is_empty() => Ok(Step::Run {
            command,
            timeout: optional(table, "timeout", span_of_time)?.unwrap_or(SignedDuration::from_mins(10)),
        }),
        _ => Err("a step needs just one of `clone`, `copy` and `run`".to_owned()),
    }
}

fn schedule(blueprint: &mut Blueprint, table: &dyn TableLike, place: String) -> Outcome {
    let prompt = optional(table, "prompt", string)?.ok_or("a schedule needs a `prompt`")?;
    let prompt = Prompt::new(prompt).map_err(|error| error.to_string())?.text().to_owned();
    let priority = optional(table, "priority", integer)?.unwrap_or_default();
    blueprint.needs_employee = true;
    let timing = match (
        optional(table, "every", span_of_time)?,
        optional(table, "cron", string)?,
        optional(table, "on", settings::event_globs)?,
    ) {
        (Some(interval), None, None) if interval.as_secs() < 1 => {
            return Err("every: give at least a second".to_owned());
        }
        (Some(interval), None, None) => Timing::Every(interval),
        (None, Some(pattern), None) => schedule::check_cron(pattern).map(|()| Timing::Cron(pattern.to_owned()))?,
        (None, None, Some(events)) => {
            let agents = optional(table, "agent", strings)?.unwrap_or_default();
            blueprint.rules.push(Rule { events, agents, prompt: Some(prompt), priority, ..Rule::new(place) });
            return Ok(());
        }
        _ => return Err("a schedule needs just one of `every`, `cron` and `on`".to_owned()),
    };
    blueprint.schedules.push(Schedule { timing, prompt, priority });
    Ok(())
}
