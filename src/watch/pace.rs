//! When the next look is due: only as often as the agents present need.

use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::senses::Coverage;
use crate::model::status::Status;
use crate::observe::{Look, Observed};

/// For what gives no cue at all, such as a minute passing in the bar.
const AT_REST: Duration = Duration::from_secs(5);
/// Silence and child processes can change the status of an agent at work, and the user's eyes that of one in view.
const ATTENTIVE: Duration = Duration::from_secs(1);
/// For a title or screen that must be asked for.
const POLLING: Duration = Duration::from_millis(600);
const POLLING_FILES: Duration = Duration::from_millis(250);
/// Agents write in bursts, and tmux has to take in what was drawn.
const BURST: Duration = Duration::from_millis(20);
const SHORTEST_GAP: Duration = Duration::from_millis(120);
/// The gap grows to this while a screen keeps changing and its agent does not, as under typing or a blinking title.
const LONGEST_SCREEN_GAP: Duration = Duration::from_millis(800);

pub struct Pace {
    looked: Instant,
    due: Instant,
    screen_gap: Duration,
    statuses: Vec<(u32, Status)>,
    heard_screen: bool,
}

impl Default for Pace {
    fn default() -> Self {
        let now = Instant::now();
        Self { looked: now, due: now, screen_gap: SHORTEST_GAP, statuses: Vec::new(), heard_screen: false }
    }
}

impl Pace {
    /// `appointment` is when something else is due.
    pub fn plan(&mut self, look: &Look, coverage: Coverage, appointment: Option<Timestamp>) {
        let statuses: Vec<(u32, Status)> = look.agents().iter().map(|agent| (agent.pid, agent.status)).collect();
        let in_vain = std::mem::take(&mut self.heard_screen) && statuses == self.statuses;
        self.screen_gap = if in_vain { LONGEST_SCREEN_GAP.min(self.screen_gap * 2) } else { SHORTEST_GAP };
        self.statuses = statuses;

        let needs = look.observed.iter().map(|observed| interval(observed, look, coverage));
        let settling = look
            .unsettled
            .into_iter()
            .chain(appointment)
            .map(|due| due.duration_since(Timestamp::now()).try_into().unwrap_or_default());
        // What changed before its file was watched gave no cue.
        let catching_up = coverage.has_grown.then_some(SHORTEST_GAP);
        let interval = needs.chain(settling).chain(catching_up).fold(AT_REST, Duration::min);
        self.looked = Instant::now();
        self.due = self.looked + interval.max(BURST);
    }

    pub fn hurry(&mut self) {
        self.advance(SHORTEST_GAP);
    }

    pub fn hurry_for_screen(&mut self) {
        self.heard_screen = true;
        self.advance(self.screen_gap);
    }

    fn advance(&mut self, gap: Duration) {
        self.due = self.due.min((self.looked + gap).max(Instant::now() + BURST));
    }

    pub fn due(&self) -> Instant {
        self.due
    }

    pub fn is_due(&self) -> bool {
        self.due <= Instant::now()
    }
}

fn interval(observed: &Observed, look: &Look, coverage: Coverage) -> Duration {
    let agent = &observed.agent;
    let is_on_show =
        || look.pane_of(agent).is_none_or(|(server, pane)| server.clients.iter().any(|client| client.pane == pane.id));
    match agent.status {
        _ if !coverage.files => POLLING_FILES,
        status if !observed.states_its_own() && (status == Status::Running || !coverage.screens) => POLLING,
        Status::Running => ATTENTIVE,
        Status::Done if agent.location.identifier.is_some() && is_on_show() => ATTENTIVE,
        _ => AT_REST,
    }
}
