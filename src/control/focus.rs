//! Takes the user to an agent, and back.

use std::io::IsTerminal;

use anyhow::Result;

use super::client::Caller;
use super::mark::{self, Change};
use super::route::{self, Step};
use crate::model::agent::Host;
use crate::model::refusal::declined;
use crate::observe::{Look, Observed};
use crate::store::jumps::{self, Origin};
use crate::store::log;
use crate::terminal::tmux::jump;
use crate::view::detail;
use crate::view::scene::Scene;

/// With no client that leads there, this attaches, and returns only on failure.
pub fn go_to(look: &Look, observed: &Observed, caller: Option<Caller<'_>>) -> Result<()> {
    let agent = &observed.agent;
    let refusal = |cause: &str| {
        declined(format!("{cause} {} (pid {}): it is in {}", agent.name, agent.pid, detail::whereabouts(agent)))
    };
    let place = agent.location.server.as_deref().and_then(|socket| look.server(socket)).zip(agent.pane.as_deref());
    let steps = match place {
        Some((server, pane)) => route::to_pane(look, server, pane, None, caller),
        None => route::to_tab(&agent.location).map(|step| vec![step]),
    };
    let Some(steps) = steps else {
        let place = place.and_then(|(server, pane)| Some((server, jump::approach(server, pane, None)?)));
        let (server, pane) = place.ok_or_else(|| refusal("cannot jump to"))?;
        if !std::io::stdin().is_terminal() {
            return Err(refusal("no terminal or --client to take to"));
        }
        log::or_swallow(mark::apply(observed, Change::Seen));
        return jump::attach(server, pane);
    };
    steps.iter().try_for_each(Step::take).map_err(|error| refusal(&format!("{error:#}; cannot jump to")))?;
    if let Some(caller) = caller.filter(|caller| !agent.is_in_pane(&caller.server.socket, &caller.client.pane)) {
        // The way back is asked for in the client where the user is now.
        let arrival = if let Some(Step::Switch(moved, _)) = steps.first() { moved.client } else { caller.client };
        log::or_swallow(jumps::with_trail(&arrival.name, |trail| trail.push(origin(caller))));
    }
    log::or_swallow(mark::apply(observed, Change::Seen));
    Ok(())
}

/// The first of the scene that needs the user. From an agent's pane the round goes on: to one not yet visited, else
/// the one visited longest ago.
pub fn next<'a>(look: &'a Look, scene: &Scene<'_>, caller: Option<Caller<'_>>) -> Result<&'a Observed> {
    let shown = || scene.agents.iter().filter_map(|agent| look.find(agent));
    let is_here = |each: &Observed| {
        caller
            .is_some_and(|caller| each.agent.terminals.contains(&caller.client.name) && is_shown_in(look, each, caller))
    };
    let on_a_round = caller.is_none() || look.observed.iter().any(is_here);
    let visited = |each: &Observed| each.seen.filter(|seen| on_a_round && *seen >= each.since);
    // One out of reach comes last, where it is at least named.
    let order = |each: &&Observed| (each.agent.location.host == Host::Unknown, is_here(each), visited(each));
    let snoozed = shown().filter(|each| each.agent.status.needs_user()).count();
    let passed_over = [(snoozed, "snoozed"), (scene.hidden, "hidden by filters.lua")];
    let notes = passed_over.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!(" ({count} {why})"));
    let nobody = format!("no agent needs you{}", notes.collect::<String>());
    shown().filter(|each| each.agent.wants_attention()).min_by_key(order).ok_or_else(|| declined(nobody))
}

/// Whether the caller's active pane is the agent's, or holds a nested client whose active pane is.
fn is_shown_in(look: &Look, observed: &Observed, caller: Caller<'_>) -> bool {
    let nested = |outer: &Caller<'_>| {
        let tty = &outer.server.panes.iter().find(|pane| pane.id == outer.client.pane)?.tty;
        look.servers.iter().find_map(|server| {
            Some(Caller { server, client: server.clients.iter().find(|client| client.name == *tty)? })
        })
    };
    let mut layers = std::iter::successors(Some(caller), nested).take(observed.agent.terminals.len());
    layers.any(|layer| observed.agent.is_in_pane(&layer.server.socket, &layer.client.pane))
}

pub fn go_back(look: &Look, caller: Option<Caller<'_>>) -> Result<()> {
    let caller = caller.ok_or_else(|| declined("--back works inside tmux, or with --client TTY"))?;
    let here = origin(caller);
    let way_to = |origin: Origin| {
        let server = look.server(&origin.socket).filter(|server| server.pid == origin.server_pid && origin != here)?;
        route::to_pane(look, server, &origin.pane, Some(&origin.session), Some(caller))
    };
    let steps = jumps::with_trail(&caller.client.name, |trail| std::iter::from_fn(|| trail.pop()).find_map(way_to))?;
    steps.ok_or_else(|| declined("there is no jump to go back from"))?.iter().try_for_each(Step::take)
}

fn origin(Caller { server, client }: Caller<'_>) -> Origin {
    Origin {
        socket: server.socket.clone(),
        server_pid: server.pid,
        session: client.session.clone(),
        pane: client.pane.clone(),
    }
}
