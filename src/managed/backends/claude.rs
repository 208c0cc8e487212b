//! Claude Code takes everything by flags. Skills come as a plugin that exists for this agent alone.

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{Setup, servers_json};
use crate::managed::blueprint::{Blueprint, Permissions, Vendor};
use crate::model::refusal::declined;

const TOOLS: [&str; 12] = [
    "Agent",
    "Bash",
    "Edit",
    "Glob",
    "Grep",
    "NotebookEdit",
    "Read",
    "Skill",
    "Task",
    "WebFetch",
    "WebSearch",
    "Write",
];

pub fn render(blueprint: &Blueprint, setup: &mut Setup) -> Result<()> {
    if let Some(instructions) = blueprint.joined_instructions() {
        setup.flag_with_file("--append-system-prompt-file", "instructions.md", &instructions);
    }
    if !blueprint.servers.is_empty() {
        setup.flag_with_file(
            "--mcp-config",
            "mcp.json",
            &format!("{:#}", json!({"mcpServers": servers_json(blueprint)})),
        );
    }
    if !(blueprint.skills.is_empty() && blueprint.subagents.is_empty()) {
        setup.copy_skills(blueprint, "plugin/skills");
        setup.write_subagents(blueprint, "plugin/agents");
        setup.write("plugin/.claude-plugin/plugin.json", &json!({"name": "tmuster"}).to_string());
        setup.flag("--plugin-dir", &setup.path("plugin"));
    }
    let Permissions { allow, ask, deny, .. } = &blueprint.permissions;
    // It would pass over such a rule in silence.
    let is_malformed = |rule: &&String| {
        let (tool, is_closed) =
            rule.split_once('(').map_or((rule.as_str(), true), |(tool, rest)| (tool, rest.ends_with(')')));
        !is_closed
            || tool.contains(' ')
            || !(tool.starts_with(|first: char| first.is_ascii_uppercase()) || tool.starts_with("mcp__"))
    };
    if let Some(rule) = allow.iter().chain(ask).chain(deny).find(is_malformed) {
        return Err(setup.cannot(&format!(
            "{}, which should be like Edit or Bash(git push:*)",
            super::permission::unenforceable(rule)
        )));
    }
    for rule in allow.iter().chain(ask).chain(deny) {
        let tool = rule.split('(').next().unwrap_or_default();
        // Its tools change, so only a near miss is known to be none.
        let is_near = |known: &&&str| strsim::damerau_levenshtein(&known.to_lowercase(), &tool.to_lowercase()) <= 1;
        if let Some(meant) = TOOLS.iter().find(is_near).filter(|_| !TOOLS.contains(&tool)) {
            return Err(declined(format!("the permission {rule:?} names no tool; did you mean {meant}?")));
        }
    }
    if !(allow.is_empty() && ask.is_empty() && deny.is_empty() && blueprint.plugins.is_empty()) {
        let plugins: Map<String, Value> =
            blueprint.plugins.iter().map(|plugin| (plugin.id.clone(), true.into())).collect();
        let settings = json!({"permissions": {"allow": allow, "ask": ask, "deny": deny}, "enabledPlugins": plugins});
        setup.flag_with_file("--settings", "settings.json", &format!("{settings:#}"));
    }
    let Some(provider) = &blueprint.provider else { return Ok(()) };
    provider.ensure_among(&[Vendor::Anthropic, Vendor::Openrouter], setup)?;
    match (provider.url("https://openrouter.ai/api"), provider.key()) {
        (Some(url), key) => {
            setup.set("ANTHROPIC_BASE_URL", url);
            if let Some(key) = key {
                // Or the user's own key would go there too.
                setup.set("ANTHROPIC_API_KEY", "");
                setup.borrow("ANTHROPIC_AUTH_TOKEN", key);
            }
        }
        (None, Some(key)) => setup.borrow(Vendor::Anthropic.variable(), key),
        (None, None) => {}
    }
    Ok(())
}
