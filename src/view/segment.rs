//! The one line for bars and prompts: counts by status, then the longest waiter.

use std::collections::BTreeMap;

use anstyle::AnsiColor;
use clap::ValueEnum;
use jiff::Timestamp;
use serde::Serialize;

use super::{badge, time, width};
use crate::model::agent::Agent;
use crate::model::status::Status;
use crate::terminal::tmux::escape;

const NAME_CELLS: usize = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Plain,
    Ansi,
    Tmux,
    Zsh,
    Json,
}

#[derive(Serialize)]
struct Document<'a> {
    text: String,
    counts: BTreeMap<Status, usize>,
    agents: Vec<Badged<'a>>,
}

#[derive(Serialize)]
struct Badged<'a> {
    #[serde(flatten)]
    agent: &'a Agent,
    badge: String,
}

/// Takes the agents in order of attention.
pub fn render(agents: &[&Agent], format: Format, now: Timestamp) -> String {
    let line = |paint: fn(Status, &str) -> String| {
        pieces(agents, now).iter().map(|(status, text)| paint(*status, text)).collect::<Vec<String>>().join(" ")
    };
    match format {
        Format::Plain => line(|_, text| text.to_owned()),
        Format::Ansi => line(|status, text| badge::paint(badge::style(status), text)),
        // The icons carry the colour: no text colour is readable on every bar.
        Format::Tmux => line(|_, text| escape::job_output(text)),
        Format::Zsh => line(zsh),
        Format::Json => {
            let document = Document {
                text: render(agents, Format::Plain, now),
                counts: counts(agents).into(),
                agents: agents.iter().map(|agent| Badged { agent, badge: badge::badge(agent.status) }).collect(),
            };
            serde_json::to_string(&document).unwrap_or_default()
        }
    }
}

fn counts(agents: &[&Agent]) -> [(Status, usize); 6] {
    Status::ALL.map(|status| (status, agents.iter().filter(|agent| agent.status == status).count()))
}

fn pieces(agents: &[&Agent], now: Timestamp) -> Vec<(Status, String)> {
    let present = counts(agents).into_iter().filter(|(_, count)| *count > 0);
    let counts =
        present.map(|(status, count)| (status, format!("{} {count} {}", badge::icon(status), badge::label(status))));
    let waiter = longest_waiter(agents).map(|agent| {
        (agent.status, format!("· {} {}", width::truncate(&agent.name, NAME_CELLS), time::steady_age(agent.since, now)))
    });
    counts.chain(waiter).collect()
}

pub fn longest_waiter<'a>(agents: &[&'a Agent]) -> Option<&'a Agent> {
    let waiters = agents.iter().filter(|agent| agent.status == Status::Waiting && agent.wants_attention());
    waiters.min_by_key(|agent| agent.since).copied()
}

fn zsh(status: Status, text: &str) -> String {
    let text = text.replace('%', "%%");
    let name = |colour: AnsiColor| format!("{colour:?}").to_lowercase();
    badge::colour(status).map_or_else(|| text.clone(), |colour| format!("%F{{{}}}{text}%f", name(colour)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_says_the_same() {
        let now = Timestamp::from_second(200).unwrap();
        let agent = |name: &str, status| Agent { name: name.into(), status, ..Agent::default() };
        let snoozed = Agent { snoozed_until: Some(Timestamp::MAX), ..agent("later", Status::Waiting) };
        let agents = [&snoozed, &agent("#S 5%", Status::Waiting), &agent("api", Status::Idle)];
        let line = |format| render(&agents, format, now);
        assert_eq!(line(Format::Plain), "🟡 2 wait ⚪ 1 idle · #S 5% 3m");
        assert_eq!(line(Format::Tmux), "🟡 2 wait ⚪ 1 idle · ####S 5% 3m");
        assert_eq!(line(Format::Zsh), "%F{yellow}🟡 2 wait%f ⚪ 1 idle %F{yellow}· #S 5%% 3m%f");
        assert!(line(Format::Ansi).starts_with("\x1b[33m🟡 2 wait\x1b[0m "));
        let json: serde_json::Value = serde_json::from_str(&line(Format::Json)).unwrap();
        assert_eq!(json["text"], line(Format::Plain));
        assert_eq!((&json["counts"]["waiting"], &json["counts"]["error"]), (&2.into(), &0.into()));
        assert_eq!(json["agents"][2]["badge"], "⚪ idle");
        assert_eq!(render(&[], Format::Tmux, now), "");
    }
}
