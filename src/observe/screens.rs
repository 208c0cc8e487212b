//! Reads screens where the other evidence leaves doubt: in one batch, and only when they have changed.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::locate::{Place, Terminals};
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
    claim: Option<Claim>,
}

fn key(reading: &Reading<'_>) -> String {
    format!("screen {}", reading.shown_by.id)
}

pub fn consult(readings: &mut [Reading<'_>], terminals: &Terminals, capture: &Capture<'_>, probe: &mut Probe<'_>) {
    let mut changed: Vec<(&mut Reading<'_>, Place<'_>)> = Vec::new();
    for reading in
        readings.iter_mut().filter(|reading| reading.wants_screen && !reading.headless && reading.shown_by.foreground)
    {
        let Some(place) = terminals.locate(reading.shown_by, probe.table) else { continue };
        // tmux stamps output to the second, so only a glance from a later second is known to be after it.
        let current = |glance: &Glance| {
            (place.pane.activity.as_second() + 1..=probe.now.as_second()).contains(&glance.at.as_second())
        };
        match probe.memory.recall(&key(reading)).filter(current) {
            Some(glance) => adopt(reading, glance, probe),
            None => changed.push((reading, place)),
        }
    }
    for server in &terminals.servers {
        let (readings, panes): (Vec<&mut Reading<'_>>, Vec<&str>) = changed
            .extract_if(.., |(_, place)| place.server.socket == server.socket)
            .map(|(reading, place)| (reading, place.pane.id.as_str()))
            .unzip();
        match capture(server, &panes) {
            Ok(screens) => {
                for (reading, screen) in readings.into_iter().zip(screens) {
                    let claim = reading.candidate.kind.manifest.screen.read_screen(&screen);
                    adopt(reading, Glance { at: probe.now, claim }, probe);
                }
            }
            Err(error) => {
                probe.problems.push(format!("cannot read screens: {error:#}"));
                // One closed pane fails the batch, and must not clear the others' dialogs.
                for reading in readings {
                    if let Some(glance) = probe.memory.recall(&key(reading)) {
                        adopt(reading, glance, probe);
                    }
                }
            }
        }
    }
}

fn adopt(reading: &mut Reading<'_>, glance: Glance, probe: &mut Probe<'_>) {
    probe.memory.keep(key(reading), &glance);
    reading.claims.extend(glance.claim);
}
