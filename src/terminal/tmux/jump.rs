//! Moves one client to a pane.

use std::os::unix::process::CommandExt;

use anyhow::Result;
use tmux_interface::{AttachSession, DetachClient, DisplayMessage, SelectPane, SelectWindow, SwitchClient};

use super::escape;
use super::survey::{Client, Pane, Server};

/// The pane in the session through which reaching it disturbs least, since a window can be in several.
pub fn approach<'a>(server: &'a Server, pane: &str, preferred_session: Option<&str>) -> Option<&'a Pane> {
    server.panes.iter().filter(|each| each.id == pane).min_by_key(|each| {
        let moves_others =
            !each.in_current_window && server.clients.iter().any(|client| client.session == each.session);
        (Some(each.session.as_str()) != preferred_session, moves_others)
    })
}

fn target(pane: &Pane) -> String {
    format!("{}:{}.{}", pane.session, pane.window, pane.id)
}

pub fn switch(server: &Server, client: &Client, pane: &Pane) -> Result<()> {
    let target = target(pane);
    // Within a session, `switch-client` would announce a change of session to control clients.
    let commands = if client.session == pane.session {
        vec![
            SelectPane::new().keep_zoomed().target_pane(&target).build(),
            SelectWindow::new().target_window(&target).build(),
        ]
    } else {
        vec![SwitchClient::new().keep_zoomed().target_client(&client.name).target_session(&target).build()]
    };
    server.tmux().run(&commands).map(drop)
}

/// Hands the client's terminal over to another server.
pub fn cross(from: &Server, client: &Client, to: &Server, pane: &Pane) -> Result<()> {
    let attach = shlex::try_join(["exec", "tmux", "-S", &to.socket, "attach-session", "-t", &target(pane)])?;
    from.tmux().run(&[DetachClient::new().shell_command(attach).target_client(&client.name).build()]).map(drop)
}

/// Replaces this process with a client. Returns only on failure.
pub fn attach(server: &Server, pane: &Pane) -> anyhow::Error {
    let target = target(pane);
    let commands = [
        SelectPane::new().keep_zoomed().target_pane(&target).build(),
        AttachSession::new().target_session(&target).build(),
    ];
    anyhow::Error::from(server.tmux().command(&[], &commands).exec()).context("cannot run tmux attach-session")
}

/// Shows a line in the client's status bar.
pub fn tell(server: &Server, client: &Client, line: &str) -> Result<()> {
    let message = DisplayMessage::new().target_client(&client.name).delay(3_000).message(escape::message(line));
    server.tmux().run(&[message.build()]).map(drop)
}
