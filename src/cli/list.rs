use anyhow::Result;
use clap::Args;

use super::output;
use crate::model::status::Status;
use crate::ops::list::ListRequest;
use crate::ops::{self, Context};
use crate::view::table;

const FIRST_STEPS: &str = "Start one, such as `claude`, and it shows here. If one is running, try `tmuster doctor`.";

#[derive(Args, Debug, Default, PartialEq)]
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
    /// Only agents with one of these tags
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    tag: Vec<String>,
    /// Include managed agents that are not running
    #[arg(long)]
    all: bool,
    /// Do not apply filters.lua
    #[arg(long)]
    no_filter: bool,
}

/// Reads the command lines that scripts use most, so that those calls need not start clap.
pub fn parse_usual(words: &[&str]) -> Option<Arguments> {
    matches!(words, [] | ["list"] | ["list", "--json"])
        .then(|| Arguments { json: words.len() == 2, ..Arguments::default() })
}

pub fn run(context: &Context, Arguments { json, status, kind, tag, all, no_filter }: Arguments) -> Result<()> {
    let list = ops::list::list(context, &ListRequest { statuses: status, kinds: kind, tags: tag, all, no_filter })?;
    if json {
        return output::json(&list.agents);
    }
    let restore_hint = ops::list::restore_hint(context, &list);
    match (list.agents.is_empty(), list.running) {
        (true, 0) => {
            return output::raw(&format!("No agents are running.\n{}", restore_hint.as_deref().unwrap_or(FIRST_STEPS)));
        }
        (true, total) => output::raw(&format!("No agent matches. `tmuster list --no-filter` shows all {total}."))?,
        (false, _) => output::styled(&table::render(&list, output::columns()))?,
    }
    restore_hint.iter().for_each(|hint| output::warn(hint));
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use crate::cli::{Cli, Verb};

    #[test]
    fn a_usual_command_line_reads_as_clap_reads_it() {
        for words in [&[][..], &["list"], &["list", "--json"]] {
            let cli = Cli::parse_from([&["tmuster"], words].concat());
            let Verb::List(expected) = cli.verb.unwrap_or(Verb::List(cli.list)) else { panic!() };
            assert_eq!(super::parse_usual(words), Some(expected));
        }
        assert_eq!(super::parse_usual(&["list", "--all"]), None);
    }
}
