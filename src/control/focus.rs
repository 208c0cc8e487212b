//! Takes the user to an agent, and back.

use std::io::IsTerminal;

use anyhow::Result;

use super::client::Caller;
use super::mark::{self, Change};
use crate::model::refusal::declined;
use crate::observe::{Look, Observed};
use crate::store::jumps::{self, Origin};
use crate::store::log;
use crate::terminal::tmux::jump;
use crate::terminal::tmux::survey::{Pane, Server};
use crate::view::detail;

/// Outside tmux this attaches, and returns only on failure.
pub fn go_to(look: &Look, observed: &Observed, caller: Option<Caller<'_>>) -> Result<()> {
    let agent = &observed.agent;
    let own_session = caller.filter(|caller| Some(&caller.server.socket) == agent.location.server.as_ref());
    let place = agent.location.server.as_deref().zip(agent.pane.as_deref()).and_then(|(socket, pane)| {
        let server = look.server(socket)?;
        Some((server, jump::approach(server, pane, own_session.map(|caller| caller.client.session.as_str()))?))
    });
    let refusal = |cause: &str| {
        declined(format!("{cause} {} (pid {}): it is in {}", agent.name, agent.pid, detail::whereabouts(agent)))
    };
    let (server, pane) = place.ok_or_else(|| refusal("cannot jump to"))?;
    let Some(caller) = caller else {
        if !std::io::stdin().is_terminal() {
            return Err(refusal("no terminal or --client to take to"));
        }
        swallow(mark::apply(observed, Change::Seen));
        return jump::attach(server, pane);
    };
    travel(caller, server, pane)?;
    let origin = origin(caller);
    if (&origin.socket, &origin.pane) != (&server.socket, &pane.id) {
        swallow(jumps::with_trail(&caller.client.name, |trail| trail.push(origin)));
    }
    swallow(mark::apply(observed, Change::Seen));
    Ok(())
}

/// The most urgent. From an agent's pane the round goes on: to one not yet visited, else the one visited longest ago.
pub fn next<'a>(look: &'a Look, caller: Option<Caller<'_>>) -> Result<&'a Observed> {
    let needy = || look.observed.iter().filter(|each| each.agent.wants_attention());
    let is_here = |each: &Observed| {
        caller.is_some_and(|caller| each.agent.is_in_pane(&caller.server.socket, &caller.client.pane))
    };
    let on_a_round = look.observed.iter().any(is_here);
    let visited = |each: &Observed| each.seen.filter(|seen| on_a_round && *seen >= each.since);
    // One out of reach comes last, where it is at least named.
    let next = needy().min_by_key(|each| (each.agent.pane.is_none(), is_here(each), visited(each)));
    let snoozed = look.observed.iter().filter(|each| each.agent.status.needs_user()).count();
    next.ok_or_else(|| {
        declined(if snoozed > 0 {
            format!("no agent needs you ({snoozed} snoozed)")
        } else {
            "no agent needs you".into()
        })
    })
}

pub fn go_back(look: &Look, caller: Option<Caller<'_>>) -> Result<()> {
    let caller = caller.ok_or_else(|| declined("--back works inside tmux, or with --client TTY"))?;
    let here = origin(caller);
    let still_there = |origin: Origin| {
        let server = look.server(&origin.socket).filter(|server| server.pid == origin.server_pid && origin != here)?;
        Some((server, jump::approach(server, &origin.pane, Some(&origin.session))?))
    };
    let place =
        jumps::with_trail(&caller.client.name, |trail| std::iter::from_fn(|| trail.pop()).find_map(still_there))?;
    let (server, pane) = place.ok_or_else(|| declined("there is no jump to go back from"))?;
    travel(caller, server, pane)
}

fn travel(caller: Caller<'_>, server: &Server, pane: &Pane) -> Result<()> {
    if caller.server.socket == server.socket {
        jump::switch(server, caller.client, pane)
    } else {
        jump::cross(caller.server, caller.client, server, pane)
    }
}

fn origin(Caller { server, client }: Caller<'_>) -> Origin {
    Origin {
        socket: server.socket.clone(),
        server_pid: server.pid,
        session: client.session.clone(),
        pane: client.pane.clone(),
    }
}

/// The jump matters more than its bookkeeping.
fn swallow(outcome: Result<()>) {
    if let Err(error) = outcome {
        log::swallow(&format!("{error:#}"));
    }
}
