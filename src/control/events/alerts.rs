//! Gathers alerts for a moment, drops those that the user does not need, and delivers the rest as one.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Error, Result};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::config::rules::{Alerts, Channel, Rule};
use crate::control::refresh;
use crate::model::agent::{Agent, Host};
use crate::model::event::Event;
use crate::observe::Look;
use crate::store::cache::Cache;
use crate::terminal::tmux::jump;
use crate::terminal::{desktop, signal};
use crate::view;
use crate::view::scene::Scene;

const SPOOL: &str = "alerts.json";
const GATHER: Duration = Duration::from_millis(400);
/// One that a killed process left in the spool is no news by then.
const LIFETIME: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Serialize, Deserialize)]
pub struct Alert {
    event: Event,
    channels: BTreeSet<Channel>,
}

pub fn raised(alerts: &Alerts, rules: &[Rule], events: &[Event]) -> Vec<Alert> {
    let alert = |event: &Event| {
        let by_rules = rules.iter().filter(|rule| rule.matches(event)).map(|rule| &rule.alert);
        let channels = alerts.channels.get(&event.event).into_iter().chain(by_rules).flatten().copied().collect();
        Alert { event: event.clone(), channels }
    };
    events.iter().map(alert).filter(|alert| !alert.channels.is_empty()).collect()
}

/// Returns what failed.
pub fn raise(own: Vec<Alert>) -> Vec<Error> {
    if own.is_empty() {
        return Vec::new();
    }
    let alerts = gather(&own).unwrap_or(own);
    if alerts.is_empty() {
        return Vec::new();
    }
    let look = refresh::look_everywhere();
    let shown = Scene::new(look.agents(), &look.config, look.now).agents;
    let mut by_channel: BTreeMap<Channel, Vec<&Event>> = BTreeMap::new();
    for Alert { event, channels } in alerts.iter().filter(|alert| is_needed(&alert.event, &look, &shown)) {
        channels.iter().for_each(|channel| by_channel.entry(*channel).or_default().push(event));
    }
    by_channel
        .into_iter()
        .flat_map(|(channel, events)| deliver(channel, &events, &look))
        .filter_map(Result::err)
        .collect()
}

/// The first process to wake takes everyone's.
fn gather(own: &[Alert]) -> Result<Vec<Alert>> {
    let cache = Cache::open()?;
    cache.update(SPOOL, |spool: &mut Vec<Alert>| spool.extend_from_slice(own))?;
    std::thread::sleep(GATHER);
    let mut alerts: Vec<Alert> = cache.update(SPOOL, std::mem::take)?;
    alerts.retain(|alert| Timestamp::now().duration_since(alert.event.at) < LIFETIME);
    Ok(alerts)
}

fn is_needed(event: &Event, look: &Look, shown: &[&Agent]) -> bool {
    let Some(then) = &event.agent else { return true };
    let Some(now) = look.find(then) else {
        return then.snoozed_until.is_none() && event.status().is_none_or(|status| !status.is_in_turn());
    };
    !now.in_view
        && now.agent.snoozed_until.is_none()
        && shown.contains(&&now.agent)
        && event.status().is_none_or(|status| status == now.agent.status)
}

fn deliver(channel: Channel, events: &[&Event], look: &Look) -> Vec<Result<()>> {
    let line = view::event::alert(events, &look.config);
    let clients = look
        .servers
        .iter()
        .filter(|server| server.subscribed)
        .flat_map(|server| server.clients.iter().map(move |client| (server, client)))
        .filter(|(_, client)| client.has_terminal());
    let agents = events.iter().filter_map(|event| Some(&look.find(event.agent.as_ref()?)?.agent));
    let outside_tmux = agents.filter(|agent| agent.location.host != Host::Tmux).flat_map(|agent| &agent.location.tty);
    let ttys: BTreeSet<&String> = clients.clone().map(|(_, client)| &client.name).chain(outside_tmux).collect();
    let on_terminals = |sequence: String| ttys.iter().map(|tty| signal::write(tty, &sequence)).collect();
    match channel {
        Channel::Tmux => clients.map(|(server, client)| jump::tell(server, client, &line)).collect(),
        Channel::Bell => on_terminals(signal::BELL.to_owned()),
        Channel::Osc9 => on_terminals(signal::osc_9(&line)),
        Channel::Osc777 => on_terminals(signal::osc_777(&line)),
        Channel::Desktop => vec![desktop::notify(&line)],
        Channel::Sound => vec![desktop::play(look.config.alerts.sound_file.as_deref())],
    }
}
