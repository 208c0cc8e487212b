//! What the `@tmuster-*` options of a server should say.

use jiff::Timestamp;

use super::badge::badge;
use super::segment::{self, Format};
use crate::model::agent::Agent;
use crate::terminal::tmux::escape;
use crate::terminal::tmux::options::Published;
use crate::terminal::tmux::survey::Server;

pub fn for_server(server: &Server, agents: &[&Agent], now: Timestamp) -> Published {
    let mut wanted =
        Published { status: escape::option(&segment::render(agents, Format::Plain, now)), ..Published::default() };
    for pane in &server.panes {
        // A suspended agent can share its pane with another.
        let in_pane = agents.iter().filter(|agent| agent.is_in_pane(&server.socket, &pane.id));
        let Some(agent) = in_pane.min_by_key(|agent| agent.status) else { continue };
        let badge = escape::option(&badge(agent.status));
        if wanted.badges.insert(pane.id.clone(), badge.clone()).is_none() {
            wanted.states.insert(pane.id.clone(), agent.status.to_string());
            wanted
                .windows
                .entry(pane.window.clone())
                .and_modify(|badges| *badges += &format!(" {badge}"))
                .or_insert(badge);
        }
    }
    wanted
}
