//! Plans the way to a pane through the layers: a terminal's tab, outer tmux panes, then the pane itself.

use anyhow::Result;

use super::client::Caller;
use crate::model::agent::{Host, Location};
use crate::observe::Look;
use crate::system::process::{Native, Processes};
use crate::terminal::NESTING;
use crate::terminal::tmux::jump;
use crate::terminal::tmux::survey::{Client, Pane, Server};
use crate::terminal::wezterm::Wezterm;
use crate::terminal::{self, macos};

pub enum Step<'a> {
    Switch(Caller<'a>, &'a Pane),
    /// Hands a client's terminal over to another server.
    Cross(Caller<'a>, &'a Server, &'a Pane),
    /// A wezterm pane, by its id.
    Activate(Wezterm, String),
    /// A tab of a macOS terminal, by its tty.
    Raise(Host, String),
}

impl Step<'_> {
    pub fn take(&self) -> Result<()> {
        match self {
            Self::Switch(caller, pane) => jump::switch(caller.server, caller.client, pane),
            Self::Cross(caller, server, pane) => jump::cross(caller.server, caller.client, server, pane),
            Self::Activate(wezterm, pane) => wezterm.activate(pane),
            Self::Raise(host, tty) => macos::raise(*host, tty),
        }
    }
}

/// For an agent outside tmux.
pub fn to_tab(location: &Location) -> Option<Step<'static>> {
    match location.host {
        Host::Wezterm => Some(Step::Activate(Wezterm(location.server.clone()), location.identifier.clone()?)),
        Host::Iterm2 | Host::TerminalApp => Some(Step::Raise(location.host, location.tty.clone()?)),
        Host::Tmux | Host::Unknown => None,
    }
}

/// Outermost step first. `None` if only a new client can get there. `session` is the one to prefer.
pub fn to_pane<'a>(
    look: &'a Look,
    server: &'a Server,
    pane: &str,
    session: Option<&str>,
    caller: Option<Caller<'a>>,
) -> Option<Vec<Step<'a>>> {
    let callers: Vec<Caller<'a>> =
        std::iter::successors(caller, |inner| around(look, inner.client)).take(NESTING).collect();
    through_clients(look, server, pane, session, &callers, NESTING)
        .or_else(|| Some(vec![Step::Cross(caller?, server, jump::approach(server, pane, session)?)]))
}

/// `callers` are the user's client and those of the servers that it is nested in.
fn through_clients<'a>(
    look: &'a Look,
    server: &'a Server,
    pane: &str,
    session: Option<&str>,
    callers: &[Caller<'a>],
    depth: usize,
) -> Option<Vec<Step<'a>>> {
    let switch = |client: &'a Client| {
        Some(Step::Switch(Caller { server, client }, jump::approach(server, pane, session.or(Some(&client.session)))?))
    };
    if let Some(caller) = callers.iter().find(|caller| caller.server.socket == server.socket) {
        return Some(vec![switch(caller.client)?]);
    }
    let has_it = |client: &Client| server.panes.iter().any(|each| each.id == pane && each.session == client.session);
    let mut clients: Vec<&Client> = server.clients.iter().filter(|_| depth > 0).collect();
    clients.sort_by_key(|client| std::cmp::Reverse((has_it(client), client.activity)));
    clients.into_iter().find_map(|client| {
        let mut steps = match holder(look, client) {
            Some((outer, pane)) => through_clients(look, outer, &pane.id, None, callers, depth - 1)?,
            // Another tab keeps the session that it shows.
            None => vec![has_it(client).then(|| tab_of(client))??],
        };
        steps.push(switch(client)?);
        Some(steps)
    })
}

/// The pane that a nested client runs in.
fn holder<'a>(look: &'a Look, client: &Client) -> Option<(&'a Server, &'a Pane)> {
    look.servers.iter().find_map(|server| Some((server, server.panes.iter().find(|pane| pane.tty == client.name)?)))
}

fn around<'a>(look: &'a Look, inner: &Client) -> Option<Caller<'a>> {
    let (server, pane) = holder(look, inner)?;
    let client = server.clients.iter().filter(|client| client.pane == pane.id).max_by_key(|client| client.activity)?;
    Some(Caller { server, client })
}

/// By the client's own environment: that of the panes dates from wherever the server was started.
fn tab_of(client: &Client) -> Option<Step<'static>> {
    let environment = Native.environment(client.pid, &terminal::VARIABLES);
    let in_wezterm =
        terminal::wezterm_of(&environment).and_then(|wezterm| wezterm.survey().ok()).and_then(|instance| {
            Some(Step::Activate(instance.wezterm.clone(), instance.pane_on(&client.name)?.pane_id.to_string()))
        });
    in_wezterm.or_else(|| Some(Step::Raise(terminal::macos_host_of(&environment)?, client.name.clone())))
}
