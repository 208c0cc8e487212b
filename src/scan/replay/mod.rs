//! Replays the recordings of real agents through the real scan, adapters and status rules.

mod between_turns;
mod claude;
mod codex_daemon;
mod dialogs;
mod generated_input;
mod machine;
mod others;
mod process_names;
mod situations;

use std::collections::BTreeSet;
use std::fs;

use crate::model::agent::Agent;
use machine::{Recording, recordings};

impl Recording {
    /// Whether `doctor --report` wrote it.
    fn is_report(&self) -> bool {
        self.truth.get("report_version").is_some()
    }

    fn open(agent: &str, situation: &str) -> Self {
        let mut recording = Self::with_files(agent, situation);
        let screen =
            |name: &str| fs::read_to_string(recordings().join(agent).join(situation).join(name)).unwrap_or_default();
        if agent.starts_with("claude") && !recording.is_report() {
            claude::populate(&mut recording, &screen("screen.txt"));
        } else {
            others::populate(
                &mut recording,
                [screen("screen.txt"), screen("screen-2.txt") + &screen("screen-other.txt")],
            );
        }
        recording
    }
}

/// Status and reason, as the tables spell them.
fn state(agent: &Agent) -> String {
    agent.reason.map_or(agent.status.to_string(), |reason| format!("{} {reason}", agent.status))
}

/// Checks every recording of an agent. Each row has a situation and the expected states of its agents, oldest first.
fn check(agent: &str, table: &[(&str, &[&str])]) {
    let recorded: BTreeSet<String> = fs::read_dir(recordings().join(agent))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    assert_eq!(
        recorded,
        table.iter().map(|(situation, _)| (*situation).to_owned()).collect(),
        "every recording needs a row"
    );
    let wrong: Vec<String> = table
        .iter()
        .filter_map(|(situation, expected)| {
            let states: Vec<String> = Recording::open(agent, situation).agents().iter().map(state).collect();
            (states != *expected).then(|| format!("{situation}: {states:?}, not {expected:?}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
