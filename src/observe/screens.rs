//! Reads screens where the other evidence leaves doubt: in one batch, and only when they have changed.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::locate::{Place, Terminals};
use crate::agents::patterns;
use crate::agents::probe::Probe;
use crate::agents::reading::Reading;
use crate::model::evidence::Claim;
use crate::terminal::tmux::screen;
use crate::terminal::tmux::survey::Server;

pub type Capture<'a> = dyn Fn(&Server, &[&str]) -> Result<Vec<String>> + 'a;

pub fn capture(server: &Server, panes: &[&str]) -> Result<Vec<String>> {
    screen::capture(server.tmux(), panes)
}

#[derive(Serialize, Deserialize)]
struct Glance {
    at: Timestamp,
    rows: String,
    /// Of the patterns that gave the claim, which the user may edit.
    fingerprint: u64,
    claim: Option<Claim>,
}

fn key(reading: &Reading<'_>) -> String {
    format!("screen {}", reading.shown_by.id)
}

/// Gives each candidate that is in doubt its screen, and what the screen means.
pub fn consult(readings: &[Reading<'_>], terminals: &Terminals, capture: &Capture<'_>, probe: &mut Probe<'_>) {
    let mut changed: Vec<(&Reading<'_>, Place<'_>)> = Vec::new();
    for reading in
        readings.iter().filter(|reading| reading.doubt.is_some() && !reading.headless && reading.shown_by.foreground)
    {
        let Some(place) = terminals.locate(reading.shown_by, probe.table) else { continue };
        // tmux stamps output to the second, so only a glance from a later second is known to be after it.
        let current = |glance: &Glance| {
            (place.pane.activity.as_second() + 1..=probe.now.as_second()).contains(&glance.at.as_second())
                && glance.fingerprint == reading.candidate.kind.manifest.screen.fingerprint()
        };
        match probe.memory.recall(&key(reading)).filter(current) {
            Some(glance) => adopt(reading, glance, probe),
            None => changed.push((reading, place)),
        }
    }
    for server in &terminals.servers {
        let on_server = changed.iter().filter(|(_, place)| place.server.socket == server.socket);
        let (readings, panes): (Vec<&Reading<'_>>, Vec<&str>) =
            on_server.map(|(reading, place)| (*reading, place.pane.id.as_str())).unzip();
        let screens =
            capture(server, &panes).inspect_err(|error| probe.problems.push(format!("cannot read screens: {error:#}")));
        for (index, reading) in readings.into_iter().enumerate() {
            let patterns = &reading.candidate.kind.manifest.screen;
            let fresh = screens.iter().flatten().nth(index).map(|screen| patterns::bottom_rows(screen)).map(|rows| {
                Glance { at: probe.now, fingerprint: patterns.fingerprint(), claim: patterns.read_screen(&rows), rows }
            });
            // One closed pane fails the batch, and must not clear the others' dialogs.
            if let Some(glance) = fresh.or_else(|| probe.memory.recall(&key(reading))) {
                adopt(reading, glance, probe);
            }
        }
    }
}

fn adopt(reading: &Reading<'_>, glance: Glance, probe: &mut Probe<'_>) {
    probe.memory.keep(key(reading), &glance);
    reading.candidate.screen.get_or_init(|| glance.rows);
    glance.claim.map(|claim| reading.candidate.screen_claim.get_or_init(|| claim));
}
