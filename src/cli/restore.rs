use anyhow::Result;
use clap::Args;

use super::output;
use crate::control::launch::restore;
use crate::control::refresh;
use crate::managed::service;
use crate::model::refusal::declined;
use crate::model::text;
use crate::store::records::Record;

#[derive(Args)]
pub struct Arguments {
    /// Print what would be started, and start nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let _claim = restore::claim()?;
    let look = refresh::settled_look();
    let lost = restore::lost()?;
    let mut launched = Vec::new();
    let mut failures = 0;
    // The roster has only the last death, and a service may have gone down with an earlier one.
    let mut services: Vec<Record> =
        Record::all().into_iter().filter_map(output::or_warn).filter(service::is_down).collect();
    services.retain(|record| !lost.iter().any(|member| member.name == record.name));
    let mut report = |name: &str, outcome: Result<()>| {
        failures += outcome.inspect_err(|error| output::warn(&format!("{name}: {error:#}"))).map_or(1, |()| 0);
    };
    for member in &lost {
        let outcome = restore::plan(member, &look).and_then(|homecoming| {
            homecoming.notes.iter().for_each(|note| output::warn(&format!("{}: {note}", member.name)));
            if arguments.dry_run {
                let heading =
                    text::line(&format!("{} ({}, window {})", member.name, member.address, member.window_name));
                return output::raw(&format!("{heading}\n  {}", homecoming.plan.describe().replace('\n', "\n  ")));
            }
            let pane = restore::launch(homecoming, &launched)?;
            launched.push((member.clone(), pane));
            Ok(())
        });
        report(&member.name, outcome);
    }
    // They have all been starting meanwhile.
    for (member, launched) in &launched {
        let restored = || output::raw(&text::line(&format!("restored {} in {}", member.name, launched.pane.address)));
        let watched = service::keep_watch(&launched.plan.record, &launched.run);
        report(&member.name, restore::await_up(member, launched).and(watched).and_then(|()| restored()));
    }
    for record in &services {
        let address =
            if arguments.dry_run { Ok(Some("a new window".to_owned())) } else { service::revive(&record.name) };
        let said = |address: String| {
            output::raw(&format!(
                "{} {} in {address}",
                if arguments.dry_run { "would restore" } else { "restored" },
                record.name
            ))
        };
        report(&record.name, address.and_then(|address| address.map_or(Ok(()), said)));
    }
    match failures {
        0 if lost.is_empty() && services.is_empty() => output::raw("There is nothing to restore."),
        0 => Ok(()),
        _ => Err(declined(format!("{failures} of {} did not come back", lost.len() + services.len()))),
    }
}
