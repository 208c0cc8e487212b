//! The definition of a kind that has no code. Its evidence comes from its manifest's patterns.

use anyhow::Result;

use super::acp_launch::AcpSupport;
use super::adapter::Adapter;
use super::definition::Definition;
use super::probe::Probe;
use super::reading::{Candidate, Reading, agents};
use super::setup::Setup;
use crate::template::Template;

/// Every kind that a user declares has this definition. Built-in kinds take their defaults from it.
pub const DEFINITION: Definition = Definition {
    name: "",
    yields_to_own_kinds: false,
    tested_release: None,
    adapter: &Declared,
    past_sessions: None,
    driver: None,
    hook: None,
    render_template,
    takes_mcp_servers: false,
    always_ask: None,
    prepare_launch: |_| Ok(()),
    acp: AcpSupport::NATIVE,
    private_home: None,
    parent_variables: &[],
};

struct Declared;

impl Adapter for Declared {
    fn read<'a>(&self, candidates: &'a [Candidate<'a>], _: &mut Probe<'_>) -> Vec<Reading<'a>> {
        let read = |candidate: &'a Candidate<'a>| {
            let mut reading = Reading::from_patterns(candidate);
            reading.details.session_id = candidate.reported_session().map(str::to_owned);
            reading
        };
        agents(candidates).map(read).collect()
    }
}

fn render_template(template: &Template, setup: &mut Setup) -> Result<()> {
    setup.refuse_permissions_and_subagents(template)?;
    if template.instructions.is_empty()
        && template.skills.is_empty()
        && template.plugins.is_empty()
        && template.provider.is_none()
    {
        Ok(())
    } else {
        Err(setup.cannot("be given instructions, skills, plugins or a provider, since its flags are not known"))
    }
}
