//! Finds the commands that run a kind over ACP.

use std::time::Duration;

use anyhow::Result;

use crate::agents::Kind;
use crate::agents::launch::AcpLaunch;
use crate::context::Context;
use crate::model::error::refused;
use crate::system::paths;

const DEFAULT_TIMEOUT_SECONDS: u64 = 45;

/// Returns the agent's own command, and what else the launch needs. It is an error if a program is missing.
pub fn plan(context: &Context, kind: &Kind, session: Option<String>) -> Result<(Vec<String>, AcpLaunch)> {
    let (launch, acp) = (&kind.manifest.launch, &kind.manifest.acp);
    if !kind.speaks_acp() {
        let hint = "use --via terminal, or add `[acp] command` to its manifest";
        return Err(refused(format!("{} has no ACP command", kind.manifest.label), hint));
    }
    paths::server_binary()?;
    let mut command = acp.command.clone();
    if let Some(name) = command.first_mut() {
        let path = context.environment.which(paths::expand(name)).ok_or_else(|| {
            let hint = acp.install.as_ref().map_or("install it".to_owned(), |line| format!("install it with: {line}"));
            refused(format!("{name}, which runs {} over ACP, is not on PATH", kind.manifest.label), hint)
        })?;
        *name = path.to_string_lossy().into_owned();
    }
    let (agent, adapter) = if kind.has_acp_adapter() {
        (launch.clone(), command)
    } else if command.is_empty() {
        let (program, flags) = launch.split_at(launch.iter().take_while(|word| !word.starts_with('-')).count());
        ([program, &acp.args, flags].concat(), Vec::new())
    } else {
        (command, Vec::new())
    };
    let timeout = Duration::from_secs(acp.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS));
    Ok((agent, AcpLaunch { adapter, session, timeout }))
}
