//! Reads a phase off a title or a screen.

use std::cell::OnceCell;

use regex_lite::Regex;
use serde::Deserialize;

use crate::model::evidence::{Claim, Phase, Source};
use crate::model::status::Reason;

/// Dialogs are drawn at the bottom, and anything higher is the conversation.
const BOTTOM_ROWS: usize = 40;

/// The first that matches decides.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Patterns(Vec<Pattern>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pattern {
    pattern: String,
    status: Meaning,
    reason: Option<Reason>,
    /// Most looks need no pattern at all.
    #[serde(skip)]
    compiled: OnceCell<Result<Regex, regex_lite::Error>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Meaning {
    Waiting,
    Running,
    Idle,
    Paused,
}

impl Pattern {
    /// A space stands for any white space, so that a narrow pane may wrap wherever it likes.
    fn regex(&self) -> &Result<Regex, regex_lite::Error> {
        self.compiled.get_or_init(|| Regex::new(&format!("(?s){}", self.pattern.replace(' ', r"\s+"))))
    }

    fn phase(&self) -> Phase {
        match self.status {
            Meaning::Waiting => Phase::Blocked(self.reason.unwrap_or(Reason::Permission)),
            Meaning::Running => Phase::Working,
            Meaning::Idle => Phase::Resting,
            Meaning::Paused => Phase::Paused,
        }
    }
}

impl Patterns {
    pub fn read_title(&self, title: &str) -> Option<Claim> {
        let (pattern, _) = self.find(title)?;
        Some(Claim::new(Source::Title, pattern.phase(), format!("the title is \"{}\"", title.trim())))
    }

    pub fn read_screen(&self, screen: &str) -> Option<Claim> {
        let bottom = bottom_rows(screen);
        let (pattern, found) = self.find(&bottom)?;
        let first_row = found.trim().lines().next().unwrap_or_default();
        Some(Claim::new(Source::Screen, pattern.phase(), format!("the screen shows \"{first_row}\"")))
    }

    fn find<'a>(&self, text: &'a str) -> Option<(&Pattern, &'a str)> {
        self.0.iter().find_map(|pattern| Some((pattern, pattern.regex().as_ref().ok()?.find(text)?.as_str())))
    }
}

/// The last rows that hold text, without their margins and frames.
fn bottom_rows(screen: &str) -> String {
    let is_frame = |character: char| character.is_whitespace() || ('\u{2500}'..='\u{259f}').contains(&character);
    let rows: Vec<&str> = screen.lines().map(|row| row.trim_matches(is_frame)).filter(|row| !row.is_empty()).collect();
    rows[rows.len().saturating_sub(BOTTOM_ROWS)..].join("\n")
}
