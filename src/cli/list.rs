use anyhow::Result;
use clap::Args;

use super::{output, target};
use crate::control::launch::start;
use crate::control::refresh;
use crate::model::agent::Agent;
use crate::model::status::Status;
use crate::store::records::Record;
use crate::view::scene::Scene;
use crate::view::table;

#[derive(Args)]
pub struct Arguments {
    /// Print an array of agents as JSON
    #[arg(long)]
    json: bool,
    /// Only agents with one of these statuses
    #[arg(long, value_name = "STATUS", value_delimiter = ',', ignore_case = true)]
    status: Vec<Status>,
    /// Only agents of these kinds, such as claude
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    kind: Vec<String>,
    /// Also the managed agents that have no process
    #[arg(long)]
    all: bool,
    /// Leave out filters.lua
    #[arg(long)]
    no_filter: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let look = refresh::look();
    let records = if arguments.all { Record::all() } else { Vec::new() };
    let dormant = records
        .into_iter()
        .filter_map(output::or_warn)
        .filter(|record| !record.is_note && start::agent_of(record, &look).is_none());
    let dormant: Vec<Agent> = dormant.map(|record| record.to_agent(look.catalogue.label(&record.kind))).collect();
    let mut scene = if arguments.no_filter {
        Scene::unfiltered(look.agents(), &look.config, look.now)
    } else {
        target::scene(&look)
    };
    look.faults.iter().chain(&scene.fault).for_each(|fault| output::warn(fault));
    for kind in
        arguments.kind.iter().filter(|kind| !look.agents().iter().any(|agent| agent.kind.eq_ignore_ascii_case(kind)))
    {
        look.catalogue.require(kind)?;
    }
    let agents = &mut scene.agents;
    agents.extend(&dormant);
    agents.retain(|agent| arguments.status.is_empty() || arguments.status.contains(&agent.status));
    agents.retain(|agent| {
        arguments.kind.is_empty() || arguments.kind.iter().any(|kind| kind.eq_ignore_ascii_case(&agent.kind))
    });
    match (arguments.json, agents.is_empty(), look.observed.len()) {
        (true, ..) => output::json(agents),
        (_, false, _) => output::styled(&table::render(&scene, output::columns())),
        (_, true, 0) => output::raw(
            "No agents are running.\nStart one, such as `claude`, and it shows here. If one is running, try `tmuster doctor`.",
        ),
        (_, true, total) => output::raw(&format!("No agent matches. `tmuster list --no-filter` shows all {total}.")),
    }
}
