//! The keys of a template or a preset. A later value replaces an earlier one, and lists add up.

use toml_edit::Item as Value;

use super::sections::{each_table, provider, schedule, step, subagent};
use super::{Blueprint, Gathering};
use crate::config::reader::{Outcome, Reader, choice, not_among, string, strings};
use crate::managed::library::{Item, Shelf, parts};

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
