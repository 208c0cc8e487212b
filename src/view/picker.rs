//! The fuzzy picker.

use std::borrow::Cow;
use std::sync::Arc;

use ansi_to_tui::IntoText;
use anyhow::{Result, anyhow};
use jiff::Timestamp;
use ratatui::text::Line;
use skim::item::MatchedItem;
use skim::matcher::Matcher;
use skim::prelude::{SkimOptions, SkimOptionsBuilder};
use skim::{CaseMatching, DisplayContext, ItemPreview, PreviewContext, RankCriteria, Skim, SkimItem};

use super::scene::Scene;
use super::{badge, preview, table, time, width};
use crate::config::Config;
use crate::model::agent::{Agent, Host};
use crate::model::refusal::Refusal;
use crate::terminal::tmux::{Tmux, screen};
use crate::terminal::wezterm::Wezterm;

const NAME_CELLS: usize = 22;
const BRANCH_CELLS: usize = 14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Frame {
    /// All of a popup.
    Whole,
    /// Below the shell's prompt.
    Inline,
}

#[derive(Clone)]
struct Row {
    index: usize,
    agent: Agent,
    config: Arc<Config>,
    /// Shown but not searched, so that `wait` in a query does not match every badge.
    prefix: String,
    text: String,
}

impl SkimItem for Row {
    fn text(&self) -> Cow<'_, str> {
        Cow::Borrowed(&self.text)
    }

    fn display(&self, context: DisplayContext) -> Line<'_> {
        let mut line = self.prefix.into_text().ok().and_then(|text| text.lines.into_iter().next()).unwrap_or_default();
        line.extend(context.to_line(self.text()));
        line
    }

    fn preview(&self, context: PreviewContext<'_>) -> ItemPreview {
        let location = &self.agent.location;
        let screen = match (location.host, &location.server, self.agent.pane.as_ref().or(location.identifier.as_ref()))
        {
            (Host::Tmux, Some(socket), Some(pane)) => screen::capture_in_colour(Tmux(socket), pane).ok(),
            (Host::Wezterm, socket, Some(pane)) => {
                Wezterm(socket.clone()).capture(&[pane]).ok().map(|screens| screens.concat())
            }
            _ => None,
        };
        let preview = preview::render(
            &self.agent,
            screen.as_deref(),
            &self.config,
            context.width,
            context.height,
            Timestamp::now(),
        );
        ItemPreview::AnsiText(styled(preview))
    }
}

fn styled(text: String) -> String {
    if anstyle_query::no_color() { anstream::adapter::strip_str(&text).to_string() } else { text }
}

pub fn pick<'a>(scene: &Scene<'a>, frame: Frame) -> Result<&'a Agent> {
    let rows = rows(scene);
    let output = Skim::run_items(options(frame, rows.len())?, rows.clone())
        .map_err(|error| anyhow!("the picker failed: {error}"))?;
    let chosen =
        (!output.is_abort).then(|| settle(&rows, &output.query, output.selected_items.first(), frame)).transpose()?;
    Ok(scene.agents[chosen.flatten().ok_or(Refusal::Cancelled)?])
}

fn rows(scene: &Scene<'_>) -> Vec<Row> {
    let (agents, now, config) = (&scene.agents, scene.now, Arc::new(scene.config.clone()));
    let widest = |cell: fn(&Agent) -> &str, most: usize| {
        agents.iter().map(|agent| width::cells(cell(agent))).max().unwrap_or_default().min(most)
    };
    let name_cells = widest(|agent| &agent.name, NAME_CELLS);
    let branch_cells = widest(|agent| agent.branch.as_deref().unwrap_or_default(), BRANCH_CELLS);
    let badge_cells = agents.iter().map(|agent| width::cells(&scene.badge(agent))).max().unwrap_or_default();
    let row = |(index, agent): (usize, &&Agent)| {
        let badge = badge::paint(scene.style(agent), &width::fit(&scene.badge(agent), badge_cells));
        let age = badge::paint(badge::DIM, &format!("{:>3}", time::age(agent.since, now)));
        let branch = agent.branch.as_deref().unwrap_or_default();
        let cells = [
            width::fit(&agent.name, name_cells),
            width::fit(branch, branch_cells),
            width::truncate(&table::working_on(agent), 500),
        ];
        let mut text = cells.join("  ");
        // What the cells leave out follows them, so that it can be searched.
        for words in [agent.summary.as_deref().unwrap_or_default(), &agent.name, branch] {
            if !text.contains(words) {
                text += &format!(" · {words}");
            }
        }
        Row {
            index,
            agent: (*agent).clone(),
            config: Arc::clone(&config),
            prefix: styled(format!("{badge} {age}  ")),
            text,
        }
    };
    agents.iter().enumerate().map(row).collect()
}

fn options(frame: Frame, rows: usize) -> Result<SkimOptions> {
    let preview_share = if rows <= 6 { "down:70%" } else { "down:55%" };
    let mut options = SkimOptionsBuilder::default();
    options
        .height(if frame == Frame::Whole { "100%" } else { "75%" })
        .reverse(true)
        .cycle(true)
        .no_hscroll(true)
        .inline_info(true)
        .case(CaseMatching::Ignore)
        .tiebreak(vec![RankCriteria::Score, RankCriteria::Begin, RankCriteria::Index])
        .prompt("agent> ")
        .header("Enter: choose   Esc: cancel   type a name, a branch or a prompt")
        .preview("")
        .preview_window(preview_share);
    Ok(options.build()?)
}

/// An Enter right behind the last key accepts a match of the query before. Then the best match of the whole query counts.
fn settle(rows: &[Row], query: &str, accepted: Option<&MatchedItem>, frame: Frame) -> Result<Option<usize>> {
    let options = options(frame, rows.len())?;
    let engine = Matcher::create_engine_factory(&options).create_engine_with_case(query, options.case);
    let current = accepted.filter(|accepted| {
        engine.match_item(&*accepted.item).is_some_and(|result| Some(result.matched_range) == accepted.matched_range)
    });
    let best = || {
        let matches = rows.iter().filter_map(|row| Some((engine.match_item(row)?.rank, row.index)));
        matches.min_by_key(|(rank, index)| (std::cmp::Reverse(rank.score), rank.begin, *index)).map(|(_, index)| index)
    };
    Ok(current.and_then(|accepted| accepted.downcast_item::<Row>()).map(|row| row.index).or_else(best))
}
