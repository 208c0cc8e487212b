//! Finds the pane in which a process is shown.

use crate::system::process::{Process, Table};
use crate::terminal::tmux::survey::{Pane, Server, Survey};

#[derive(Default)]
pub struct Terminals {
    pub servers: Vec<Server>,
    /// The sockets whose servers did not answer.
    pub silent: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub server: &'a Server,
    pub pane: &'a Pane,
}

impl Terminals {
    pub fn finish(surveys: Vec<Survey>, problems: &mut Vec<String>) -> Self {
        let mut terminals = Self::default();
        for survey in surveys {
            let socket = survey.socket().to_owned();
            match survey.finish() {
                Ok(server) => terminals.servers.extend(server),
                Err(error) => {
                    problems.push(format!("{error:#}"));
                    terminals.silent.push(socket);
                }
            }
        }
        terminals
    }

    /// By its terminal, never by `TMUX_PANE`, which is inherited by things that are not in the pane.
    pub fn locate(&self, process: &Process, table: &Table) -> Option<Place<'_>> {
        // `script` and the like relay a terminal of their own, for as long as they are in the foreground.
        let relays = || table.ancestors(process).take_while(|ancestor| ancestor.tty.is_some());
        process.tty.as_ref()?;
        self.pane_of(process).or_else(|| {
            let (relay, place) = relays().find_map(|ancestor| Some((ancestor, self.pane_of(ancestor)?)))?;
            relay.foreground.then_some(place)
        })
    }

    /// A container has a `/dev/pts/0` too, so the session must be the pane's as well.
    fn pane_of(&self, process: &Process) -> Option<Place<'_>> {
        self.servers.iter().find_map(|server| {
            let holds = |pane: &&Pane| pane.pid == process.session && Some(&pane.tty) == process.tty.as_ref();
            Some(Place { server, pane: server.panes.iter().find(holds)? })
        })
    }
}
