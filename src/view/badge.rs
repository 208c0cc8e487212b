//! How a status looks. The word is always there, so colour is never the only difference.

use anstyle::{AnsiColor, Style};

use crate::model::status::Status;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

pub fn icon(status: Status) -> &'static str {
    match status {
        Status::Waiting => "🟡",
        Status::Error => "🔴",
        Status::Done => "🔵",
        Status::Running => "🟢",
        Status::Idle => "⚪",
        Status::Unknown => "❓",
    }
}

pub fn label(status: Status) -> &'static str {
    match status {
        Status::Waiting => "wait",
        Status::Error => "error",
        Status::Done => "done",
        Status::Running => "run",
        Status::Idle => "idle",
        Status::Unknown => "???",
    }
}

pub fn badge(status: Status) -> String {
    format!("{} {}", icon(status), label(status))
}

pub fn colour(status: Status) -> Option<AnsiColor> {
    match status {
        Status::Waiting => Some(AnsiColor::Yellow),
        Status::Error => Some(AnsiColor::Red),
        Status::Done => Some(AnsiColor::Blue),
        Status::Running => Some(AnsiColor::Green),
        Status::Idle | Status::Unknown => None,
    }
}

pub fn style(status: Status) -> Style {
    colour(status).map_or(DIM, AnsiColor::on_default)
}

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}
