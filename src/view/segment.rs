//! The one line for bars and prompts: counts by status, then the longest waiter.

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::Serialize;

use super::scene::Scene;
use super::{badge, table, time, width};
use crate::config::Icons;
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
#[serde(rename_all = "camelCase")]
struct Badged<'a> {
    #[serde(flatten)]
    agent: &'a Agent,
    badge: String,
    working_on: String,
}

pub fn render(scene: &Scene<'_>, format: Format) -> String {
    let config = scene.config;
    match format {
        Format::Plain => plain(scene),
        Format::Ansi => line(scene, str::to_owned, |status, text| badge::paint(badge::style(config, status), &text)),
        Format::Tmux => for_tmux(scene, escape::job_output),
        Format::Zsh => line(
            scene,
            |text| text.replace('%', "%%"),
            |status, text| match badge::colour(config, status).spelt("") {
                Some(colour) => format!("%F{{{colour}}}{text}%f"),
                None => text,
            },
        ),
        Format::Json => {
            let badged = |agent| Badged { agent, badge: scene.badge(agent), working_on: table::working_on(agent) };
            let agents = scene.agents.iter().copied().map(badged).collect();
            serde_json::to_string(&Document { text: plain(scene), counts: counts(scene).into(), agents })
                .unwrap_or_default()
        }
    }
}

pub fn plain(scene: &Scene<'_>) -> String {
    line(scene, str::to_owned, |_, text| text)
}

pub fn for_tmux(scene: &Scene<'_>, escape: fn(&str) -> String) -> String {
    line(scene, escape, |status, text| badge::paint_for_tmux(scene.config, status, text))
}

fn line(scene: &Scene<'_>, escape: fn(&str) -> String, paint: impl Fn(Status, String) -> String) -> String {
    let painted =
        || pieces(scene).iter().map(|(status, text)| paint(*status, escape(text))).collect::<Vec<String>>().join(" ");
    scene.line.as_deref().map_or_else(painted, escape)
}

fn counts(scene: &Scene<'_>) -> [(Status, usize); 6] {
    Status::ALL.map(|status| (status, scene.agents.iter().filter(|agent| agent.status == status).count()))
}

fn pieces(scene: &Scene<'_>) -> Vec<(Status, String)> {
    let config = scene.config;
    let wanted = &scene.config.segment;
    let present = counts(scene).into_iter().filter(|(status, count)| *count > 0 && wanted.statuses.contains(status));
    let count = |(status, count): (Status, usize)| {
        let label = if wanted.labels { badge::label(config, status) } else { "" };
        (status, format!("{} {count} {label}", badge::icon(config, status)).trim_end().to_owned())
    };
    let mut pieces: Vec<(Status, String)> = present.map(count).collect();
    if let Some(agent) = longest_waiter(&scene.agents).filter(|_| wanted.waiter) {
        let lead = match config.icons {
            _ if pieces.is_empty() => badge::icon(config, agent.status),
            Icons::Ascii => "|",
            _ => "·",
        };
        let name = width::truncate(&agent.name, NAME_CELLS);
        let age = time::steady_age(agent.since, scene.now);
        pieces.push((agent.status, format!("{lead} {name} {age}")));
    }
    pieces
}

pub fn longest_waiter<'a>(agents: &[&'a Agent]) -> Option<&'a Agent> {
    let waiters = agents.iter().filter(|agent| agent.status == Status::Waiting && agent.wants_attention());
    waiters.min_by_key(|agent| agent.since).copied()
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::config::Config;

    #[test]
    fn every_format_says_the_same() {
        let now = Timestamp::from_second(200).unwrap();
        let config = Config::default();
        let agent = |name: &str, status| Agent { name: name.into(), status, ..Agent::default() };
        let snoozed = Agent { snoozed_until: Some(Timestamp::MAX), ..agent("later", Status::Waiting) };
        let agents = [snoozed, agent("#S 5%", Status::Waiting), agent("api", Status::Idle)];
        let line = |format| render(&Scene::unfiltered(agents.iter().collect(), &config, now), format);
        assert_eq!(line(Format::Plain), "🟡 2 wait ⚪ 1 idle · #S 5% 3m");
        assert_eq!(line(Format::Tmux), "🟡 2 wait ⚪ 1 idle · ####S 5% 3m");
        assert_eq!(line(Format::Zsh), "%F{yellow}🟡 2 wait%f ⚪ 1 idle %F{yellow}· #S 5%% 3m%f");
        assert!(line(Format::Ansi).starts_with("\x1b[33m🟡 2 wait\x1b[0m "));
        let json: serde_json::Value = serde_json::from_str(&line(Format::Json)).unwrap();
        assert_eq!(json["text"], line(Format::Plain));
        assert_eq!((&json["counts"]["waiting"], &json["counts"]["error"]), (&2.into(), &0.into()));
        assert_eq!(json["agents"][2]["badge"], "⚪ idle");
        assert_eq!(render(&Scene::unfiltered(Vec::new(), &config, now), Format::Tmux), "");
    }
}
