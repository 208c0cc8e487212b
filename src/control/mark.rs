//! The user's own say over an agent's call for attention.

use anyhow::Result;
use jiff::Timestamp;

use super::refresh;
use crate::observe::Observed;
use crate::store::marks::Marks;
use crate::system::process;

#[derive(Clone, Copy)]
pub enum Change {
    Seen,
    /// Also ends a snooze.
    Unseen,
    SnoozeUntil(Timestamp),
}

/// Stores the change and shows it on every surface at once.
pub fn apply(observed: &Observed, change: Change) -> Result<()> {
    let now = Timestamp::now();
    Marks::update(&process::machine(), |marks| {
        let mark = marks.entry(observed.process);
        match change {
            Change::Seen => mark.seen = Some(now.max(observed.since)),
            Change::Unseen => (mark.unseen, mark.seen, mark.snoozed_until) = (Some(now), None, None),
            Change::SnoozeUntil(until) => mark.snoozed_until = Some(until),
        }
    })?;
    refresh::look();
    Ok(())
}
