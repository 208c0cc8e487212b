//! Updates the roster, and the session in each record, after a scan.

use anyhow::Result;
use jiff::SignedDuration;

use crate::context::Context;
use crate::model::agent::Via;
use crate::model::evidence::Phase;
use crate::scan::{Observed, Scan};
use crate::store::records::{Instance, Record, Session};
use crate::store::roster::{Roster, RosterEntry};

/// In a shutdown, agents can die just before their server. So an agent that has exited stays on the roster this long.
const SHUTDOWN_GRACE: SignedDuration = SignedDuration::from_secs(5);

pub fn update(context: &Context, scan: &Scan) -> Result<()> {
    // Most scans change nothing, and need no lock.
    let before = Roster::load(context)?;
    let mut after = before.clone();
    apply_scan(context, &mut after, scan);
    if after == before {
        return Ok(());
    }
    Roster::update(context, |roster| apply_scan(context, roster, scan))?;
    for entry in after.agents.iter().filter(|entry| !before.agents.contains(entry) && entry.instance.is_alive(context))
    {
        if entry.has_record { update_record(context, entry) } else { update_resume_record(context, entry) }?;
    }
    Ok(())
}

fn update_record(context: &Context, entry: &RosterEntry) -> Result<()> {
    Record::update(context, &entry.name, |record| {
        if record.instance.as_ref().is_some_and(|instance| instance.shares_pane_with(&entry.instance)) {
            record.session = entry.session.clone();
            record.folder = entry.folder.clone();
        }
    })
}

/// If `stop` ended an earlier hand-started agent of this name, this points its record at the newer conversation.
fn update_resume_record(context: &Context, entry: &RosterEntry) -> Result<()> {
    if !entry.session.has_begun || !Record::load(context, &entry.name)?.is_some_and(|record| record.is_resume_only) {
        return Ok(());
    }
    Record::update(context, &entry.name, |record| {
        if record.is_resume_only {
            *record = Record { changed: record.changed, ..entry.to_resume_record() };
        }
    })
}

fn apply_scan(context: &Context, roster: &mut Roster, scan: &Scan) {
    let (machine_id, boot_id) = (context.machine_id(), context.boot_id());
    let is_listed = |entry: &RosterEntry| scan.observed.iter().any(|each| entry.has_process(&boot_id, each.process));
    for observed in &scan.observed {
        let Some(new) = to_entry(observed, scan, &machine_id, &boot_id) else { continue };
        // The entry may still name a launcher, such as `npx`, whose child is now listed in its place.
        let is_its_launcher = |entry: &RosterEntry| {
            entry.instance.shares_pane_with(&new.instance)
                && entry.kind == new.kind
                && !is_listed(entry)
                && entry.instance.is_alive(context)
        };
        match roster
            .agents
            .iter_mut()
            .find(|entry| entry.has_process(&boot_id, observed.process) || is_its_launcher(entry))
        {
            Some(known) => *known = merge(known, new, observed),
            None => roster.agents.push(new),
        }
    }
    for entry in roster.agents.iter_mut().filter(|entry| entry.machine_id == machine_id) {
        if entry.server_died_at.is_none() && !is_listed(entry) && !entry.instance.is_alive(context) {
            let time =
                if entry.instance.has_server(context) { &mut entry.exited_at } else { &mut entry.server_died_at };
            time.get_or_insert(scan.now);
        }
    }
    if roster.agents.iter().all(|entry| entry.exited_at.or(entry.server_died_at).is_none()) {
        return;
    }
    let all = roster.agents.clone();
    roster.agents.retain(|entry| entry.machine_id != machine_id || !is_obsolete(entry, &all, scan));
}

/// Whether `restore` has no more use for the entry.
fn is_obsolete(entry: &RosterEntry, all: &[RosterEntry], scan: &Scan) -> bool {
    let Some(server_died_at) = entry.server_died_at else {
        return entry.exited_at.is_some_and(|exited_at| scan.now.duration_since(exited_at) > SHUTDOWN_GRACE);
    };
    let on_its_socket = || {
        all.iter()
            .filter(|other| other.machine_id == entry.machine_id && other.instance.socket == entry.instance.socket)
    };
    let on_its_server = || on_its_socket().filter(|other| other.instance.server == entry.instance.server);
    // If several agents all exited just before their server, that was a shutdown. Otherwise the user quit this one.
    let was_quit = entry.exited_at.is_some()
        && (on_its_server().count() == 1 || on_its_server().any(|other| other.exited_at.is_none()));
    let died_with_later_server = |other: &RosterEntry| {
        other.instance.server != entry.instance.server
            && other.exited_at.is_none()
            && other.server_died_at > Some(server_died_at)
    };
    // It counts as running again only in a pane, because a launcher can outlive its server for a moment.
    let runs_again = |other: &Observed| {
        let is_same = if entry.has_record {
            other.agent.lifecycle.is_some() && other.agent.name == entry.name
        } else {
            entry.session.id.is_some() && other.agent.session_id == entry.session.id
        };
        is_same && scan.pane_of(&other.agent).is_some()
    };
    was_quit || on_its_socket().any(died_with_later_server) || scan.observed.iter().any(runs_again)
}

/// `None` for an agent that cannot be restored: it has no pane of its own, or its kind has no launch command.
fn to_entry(observed: &Observed, scan: &Scan, machine_id: &str, boot_id: &str) -> Option<RosterEntry> {
    let agent = &observed.agent;
    let (server, pane) = scan.pane_of(agent).filter(|_| !observed.headless)?;
    let kind =
        scan.registry.get(&agent.kind).filter(|kind| !kind.manifest.launch.is_empty() || agent.via == Via::Acp)?;
    let classified = kind.flags().classify(&observed.arguments);
    let is_erased = kind.flags().erases_command_line && observed.arguments.is_empty() && !observed.has_status_file();
    let instance = Instance {
        boot_id: boot_id.to_owned(),
        process: observed.process,
        socket: server.socket.clone(),
        server: server.process?,
        pane: pane.id.clone(),
    };
    let session = Session {
        id: agent.session_id.clone(),
        has_begun: observed.ended || observed.details.prompt.is_some(),
        was_seen: agent.session_id.is_some(),
        transcript: observed.details.transcript.clone(),
    };
    Some(RosterEntry {
        machine_id: machine_id.to_owned(),
        instance,
        name: agent.name.clone(),
        is_renamed: false,
        tags: agent.tags.clone(),
        has_record: agent.lifecycle.is_some(),
        kind: agent.kind.clone(),
        folder: observed.details.folder.clone()?,
        session,
        arguments: (!is_erased).then_some(classified.safe),
        dropped: classified.unknown,
        variables: observed.variables.clone(),
        address: pane.address.clone(),
        window_name: pane.window_name.clone(),
        in_shell: pane.pid != agent.pid,
        exited_at: None,
        server_died_at: None,
    })
}

/// Keeps from the old entry what this scan could not see.
fn merge(old: &RosterEntry, mut new: RosterEntry, observed: &Observed) -> RosterEntry {
    new.is_renamed = old.is_renamed;
    if new.arguments.is_none() {
        new.arguments = old.arguments.clone();
        new.dropped = old.dropped.clone();
    }
    // A resumed agent can look fresh until its next prompt. But if a scan already saw it in this session,
    // fresh means that it has begun a new one.
    let has_left_session = old.session.was_seen && observed.claims.iter().any(|claim| claim.phase == Phase::Fresh);
    let is_same_session = if new.session.id.is_none() { !has_left_session } else { new.session.id == old.session.id };
    if is_same_session {
        new.session = Session {
            id: old.session.id.clone(),
            has_begun: old.session.has_begun || new.session.has_begun,
            was_seen: old.session.was_seen || new.session.was_seen,
            transcript: new.session.transcript.or_else(|| old.session.transcript.clone()),
        };
    }
    new
}
