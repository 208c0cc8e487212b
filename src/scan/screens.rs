//! Captures the screens that readings need, in one batch for each server, and only if they have changed.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::locate::{Place, Terminals};
use crate::agents::patterns;
use crate::agents::probe::Probe;
use crate::agents::reading::Reading;
use crate::model::evidence::Claim;
use crate::terminal::tmux::capture;

/// Captures panes by their ids. All are on one tmux server or wezterm instance, and the `Place` is any one of them.
pub type Capture<'a> = dyn Fn(Place<'_>, &[&str]) -> Result<Vec<String>> + 'a;

pub fn capture(place: Place<'_>, panes: &[&str]) -> Result<Vec<String>> {
    match place {
        Place::Tmux(server, _) => capture::capture(server.tmux(), panes),
        Place::Wezterm(instance, _) => instance.wezterm.capture(panes),
    }
}

#[derive(Serialize, Deserialize)]
struct CapturedScreen {
    at: Timestamp,
    rows: String,
    /// A hash of the patterns that gave the claim, since the user may edit them.
    fingerprint: u64,
    claim: Option<Claim>,
}

fn key(reading: &Reading<'_>) -> String {
    format!("screen {}", reading.shown_by.id)
}

/// Sets `screen` and `screen_claim` for each candidate whose reading needs them.
pub fn read_needed(readings: &[Reading<'_>], terminals: &Terminals, capture: &Capture<'_>, probe: &mut Probe<'_>) {
    let mut changed: BTreeMap<Option<String>, Vec<(&Reading<'_>, Place<'_>, String)>> = BTreeMap::new();
    for reading in readings
        .iter()
        .filter(|reading| reading.screen_need.is_some() && !reading.headless && reading.shown_by.foreground)
    {
        let Some(place) = terminals.locate(reading.shown_by, probe.table) else { continue };
        // wezterm does not say when a pane last changed.
        let (pane, activity) = match place {
            Place::Tmux(_, pane) => (pane.id.clone(), pane.activity),
            Place::Wezterm(_, pane) => (pane.pane_id.to_string(), probe.now),
        };
        // tmux gives a pane's activity time in whole seconds, so only a capture from a later second is known to be
        // newer.
        let current = |captured: &CapturedScreen| {
            (activity.as_second() + 1..=probe.now.as_second()).contains(&captured.at.as_second())
                && captured.fingerprint == reading.candidate.kind.manifest.screen.fingerprint()
        };
        match probe.cache.get(&key(reading)).filter(current) {
            Some(captured) => {
                probe.cache.keep(&key(reading));
                set_screen(reading, captured);
            }
            None => changed.entry(place.describe().1.server).or_default().push((reading, place, pane)),
        }
    }
    for on_server in changed.into_values() {
        let (readings, panes): (Vec<&Reading<'_>>, Vec<&str>) =
            on_server.iter().map(|(reading, _, pane)| (*reading, pane.as_str())).unzip();
        let screens = capture(on_server[0].1, &panes)
            .inspect_err(|error| probe.problems.push(format!("cannot read screens: {error:#}")));
        for (index, reading) in readings.into_iter().enumerate() {
            let patterns = &reading.candidate.kind.manifest.screen;
            let fresh = screens.iter().flatten().nth(index).map(|screen| patterns::bottom_rows(screen)).map(|rows| {
                CapturedScreen {
                    at: probe.now,
                    fingerprint: patterns.fingerprint(),
                    claim: patterns.read_screen(&rows),
                    rows,
                }
            });
            // One closed pane fails the whole batch. Use the cached screens then, so that the other agents' dialogs are
            // not lost.
            if let Some(captured) = fresh.or_else(|| probe.cache.get(&key(reading))) {
                probe.cache.insert(key(reading), &captured);
                set_screen(reading, captured);
            }
        }
    }
}

fn set_screen(reading: &Reading<'_>, captured: CapturedScreen) {
    reading.candidate.screen.get_or_init(|| captured.rows);
    captured.claim.map(|claim| reading.candidate.screen_claim.get_or_init(|| claim));
}
