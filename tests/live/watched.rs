//! A turn with a permission in it, of which only the watcher learns.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::stage::{Outcome, Stage};
use crate::support::{PATIENCE, poll, poll_every};

/// Short of the watcher's timer, so that only a cue can meet it.
const LIMIT: Duration = Duration::from_secs(3);

pub fn watched(stage: &mut Stage) -> Outcome {
    stage.restart("")?;
    let pid = stage.is("idle", &[])?["pid"].clone();
    let journal = || fs::read_to_string(stage.world.path(".local/state/tmuster/events.jsonl")).unwrap();
    let before = journal().len();
    stage.say(&format!("run {} w && sleep 2", stage.profile.risky))?;

    let mut shown = None;
    let mut published = None;
    when(|| {
        let both = stage.world.tmux(&[
            "display",
            "-pt",
            &stage.pane,
            "#{@tmuster-state}",
            ";",
            "capture-pane",
            "-pt",
            &stage.pane,
        ]);
        shown = shown.or(both.contains(stage.profile.permission).then(SystemTime::now));
        published = published.or(both.starts_with("waiting").then(SystemTime::now));
        shown.and(published).is_some()
    })?;
    let shown = shown.unwrap();
    let published = published.unwrap();
    let own_file = fs::metadata(stage.world.path(format!(".claude/sessions/{pid}.json")));
    let lag = published.duration_since(own_file.map_or(shown, |file| file.modified().unwrap())).unwrap_or_default();
    stage.lag.set(lag);
    if lag > LIMIT {
        return Err(format!("the option came {lag:?} late"));
    }

    stage.press(stage.profile.approve);
    when_option_is(stage, "running")?;
    let expected = ["running", "waiting", "running", "done"];
    when_option_is(stage, "done")?;
    let statuses = || {
        let events = journal()[before..].lines().flat_map(serde_json::from_str).collect::<Vec<Value>>();
        let names = events.iter().filter_map(|event| event["event"].as_str()?.strip_prefix("agent:"));
        names.filter(|name| *name != "activity").map(str::to_owned).collect::<Vec<String>>()
    };
    // The request can come before the start of the turn has lasted.
    let told = poll(PATIENCE, statuses, |told| *told == expected || *told == expected[1..]);
    told.map(drop).map_err(|told| format!("expected the events {expected:?}, and got {told:?}"))
}

fn when(holds: impl FnMut() -> bool) -> Outcome<SystemTime> {
    let held = poll_every(Duration::from_millis(5), PATIENCE, holds, |holds| *holds);
    held.map(|_| SystemTime::now()).map_err(|_| "it never got there".to_owned())
}

fn when_option_is(stage: &Stage, state: &str) -> Outcome<SystemTime> {
    when(|| stage.world.format(&stage.pane, "#{@tmuster-state}") == state)
        .map_err(|_| format!("the option never said {state}:\n{}", stage.world.screen(&stage.pane)))
}
