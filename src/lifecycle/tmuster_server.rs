//! Adds tmuster's own MCP server to a new agent's template.

use anyhow::{Context as _, Result};

use crate::agents::Kind;
use crate::context::Context;
use crate::model::agent::Archetype;
use crate::model::scope::Scope;
use crate::system::environment::SCOPE_VARIABLE;
use crate::system::paths;
use crate::template::item_formats::Server;
use crate::template::{TMUSTER_SERVER, Template};

/// These say where tmuster's files and the tmux servers are. Codex passes almost no variables to an MCP server.
const VARIABLES: [&str; 6] =
    ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR", "TMUX_TMPDIR", SCOPE_VARIABLE];

/// Does nothing for an agent that is not to get the server, or whose template has a server of that name.
pub fn add(context: &Context, template: &mut Template, kind: &Kind, archetype: Archetype, key: &str) -> Result<()> {
    if !template.has_tmuster_server.unwrap_or(archetype.restarts() && kind.takes_mcp_servers()) {
        return Ok(());
    }
    context.or_warn(paths::server_binary().context("the agent will lack tmuster's tools"));
    let variable = |name: &&str| Some(((*name).to_owned(), context.environment.get(name)?.to_owned()));
    let server = Server {
        command: Some(paths::own_binary()?.to_string_lossy().into_owned()),
        arguments: ["mcp", "--scope", &Scope::from(archetype).to_string(), "--agent", key].map(str::to_owned).into(),
        variables: VARIABLES.iter().filter_map(variable).collect(),
        ..Server::default()
    };
    template.servers.entry(TMUSTER_SERVER.to_owned()).or_insert(server);
    Ok(())
}
