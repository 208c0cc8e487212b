//! The agents that can be given little but words.

use anyhow::Result;

use super::{Setup, permission};
use crate::managed::blueprint::{Blueprint, Vendor};
use crate::managed::library::SKILL_FILE;

pub fn aider(blueprint: &Blueprint, setup: &mut Setup) -> Result<()> {
    ensure_only_words(blueprint, setup)?;
    if !blueprint.plugins.is_empty() {
        return Err(setup.cannot("load plugins"));
    }
    if let Some(instructions) = blueprint.joined_instructions() {
        setup.flag_with_file("--read", "instructions.md", &instructions);
    }
    // It opens no file by itself.
    setup
        .copy_skills(blueprint, "skills")
        .iter()
        .for_each(|folder| setup.flag("--read", &format!("{folder}/{SKILL_FILE}")));
    match &blueprint.provider {
        Some(provider) if let Some(url) = &provider.base_url => {
            setup.set("OPENAI_API_BASE", url);
            provider.key().into_iter().for_each(|key| setup.borrow(Vendor::Openai.variable(), key));
        }
        Some(provider) => setup.use_vendors_variable(provider),
        None => {}
    }
    Ok(())
}

pub fn pi(blueprint: &Blueprint, setup: &mut Setup) -> Result<()> {
    ensure_only_words(blueprint, setup)?;
    if let Some(instructions) = blueprint.joined_instructions() {
        setup.flag_with_file("--append-system-prompt", "instructions.md", &instructions);
    }
    setup.copy_skills(blueprint, "skills").iter().for_each(|folder| setup.flag("--skill", folder));
    blueprint.plugins.iter().for_each(|plugin| setup.flag("--extension", &plugin.id));
    match &blueprint.provider {
        Some(provider) if provider.base_url.is_some() => return Err(setup.cannot("be given a base URL at launch")),
        Some(provider) => setup.use_vendors_variable(provider),
        None => {}
    }
    Ok(())
}

pub fn declared(blueprint: &Blueprint, setup: &mut Setup) -> Result<()> {
    ensure_only_words(blueprint, setup)?;
    if blueprint.instructions.is_empty()
        && blueprint.skills.is_empty()
        && blueprint.plugins.is_empty()
        && blueprint.provider.is_none()
    {
        Ok(())
    } else {
        Err(setup.cannot("be given instructions, skills, plugins or a provider, since its flags are not known"))
    }
}

fn ensure_only_words(blueprint: &Blueprint, setup: &Setup) -> Result<()> {
    if let Some((.., rule)) = permission::each(&blueprint.permissions).next() {
        return Err(setup.cannot(&permission::unenforceable(rule)));
    }
    if blueprint.servers.is_empty() && blueprint.subagents.is_empty() {
        Ok(())
    } else {
        Err(setup.cannot("be given MCP servers or subagents at launch"))
    }
}
