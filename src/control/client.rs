//! Finds the tmux client that a call comes from, so that no other is moved.

use std::env;

use anyhow::Result;

use crate::model::refusal::declined;
use crate::observe::Look;
use crate::terminal::tmux::Inside;
use crate::terminal::tmux::survey::{Client, Server};

#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub server: &'a Server,
    pub client: &'a Client,
}

/// `named` is the value of `--client`. `None` means that the caller is outside tmux.
pub fn caller<'a>(look: &'a Look, named: Option<&str>) -> Result<Option<Caller<'a>>> {
    let all =
        || look.servers.iter().flat_map(|server| server.clients.iter().map(move |client| Caller { server, client }));
    if let Some(name) = named {
        let found = all().find(|each| each.client.name == name || each.client.name.strip_prefix("/dev/") == Some(name));
        return found
            .map(Some)
            .ok_or_else(|| declined(format!("no tmux client is on {name}; `tmux list-clients` names them")));
    }
    let Some(inside) = Inside::caller() else { return Ok(None) };
    let server = look
        .server(&inside.socket)
        .ok_or_else(|| declined(format!("the tmux server on {} does not answer", inside.socket)))?;
    let pane = env::var("TMUX_PANE").ok();
    // The pane may have moved to another session since `$TMUX` was set, and a popup has no pane.
    let shows_us = |client: &&Client| match &pane {
        Some(pane) => server.panes.iter().any(|each| each.id == *pane && each.session == client.session),
        None => client.session == inside.session,
    };
    let nearest = server
        .clients
        .iter()
        .filter(shows_us)
        .max_by_key(|client| (Some(&client.pane) == pane.as_ref(), client.activity));
    match (nearest, server.clients.as_slice()) {
        (Some(client), _) | (None, [client]) => Ok(Some(Caller { server, client })),
        _ => Err(declined("no tmux client shows this session; name the one to move with --client TTY")),
    }
}
