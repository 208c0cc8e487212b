//! How a kind of agent is launched, typed to and answered. A driver only knows; `control` acts.

pub mod flags;

#[cfg(test)]
mod screens_tests;

use crate::terminal::tmux::glance::Glance;
use flags::Flags;

pub type Words = &'static [&'static str];

pub struct Driver {
    /// The command that installs it.
    pub install: &'static str,
    pub flags: Flags,
    /// Each mode with its arguments. Claude Code's names work wherever the kind has the like.
    pub permission_modes: &'static [(Words, Words)],
    pub new_session: NewSession,
    /// What goes before a first prompt: a word, or a flag's start if it ends in `=`. `None` if it has to be typed.
    pub before_prompt: Option<&'static str>,
    /// For one turn with no screen, whose prompt is on standard input.
    pub headless: Words,
    /// What its input box holds. `None` unless that box has the keyboard.
    pub input: fn(&Glance) -> Option<Input>,
    /// `None` unless a permission prompt has the keyboard.
    pub permission: fn(&Glance) -> Option<Dialog>,
    pub deny: Words,
    pub interrupt: Words,
    pub quit: &'static str,
    /// Whether a command with no arguments runs only as a completion, and is a prompt if a space follows it.
    pub completes_commands: bool,
}

/// How to give a new conversation an id of our choice.
#[derive(Clone, Copy, PartialEq)]
pub enum NewSession {
    Flag,
    /// Older releases lack the flag, and `--help` tells.
    FlagIfListed,
    /// It has no ids, and a history file of its own does instead.
    HistoryFile,
    Observed,
}

#[derive(Debug, PartialEq)]
pub struct Input {
    /// Empty if the box is.
    pub text: String,
    pub submit: &'static str,
}

impl Input {
    /// Several rows are a draft even if all are blank.
    pub fn of_rows<'a>(rows: impl IntoIterator<Item = &'a str>) -> Self {
        Self { text: rows.into_iter().map(str::trim).collect::<Vec<&str>>().join("\n"), submit: "Enter" }
    }
}

#[derive(Debug, PartialEq)]
pub struct Dialog {
    pub text: String,
    pub approval: Approval,
}

#[derive(Debug, PartialEq)]
pub enum Approval {
    /// These keys say yes, this once.
    Keys(Words),
    /// This key moves the highlight towards that answer.
    MoveFirst(&'static str),
    /// No answer on offer is known to mean that.
    Unknown,
}

impl Dialog {
    /// A numbered list, in which a digit answers wherever the highlight is. `once` has the labels that are a plain yes.
    pub fn numbered(text: String, once: Words) -> Self {
        let option = |row: &str| {
            let (digit, label) = row.trim_start_matches(|mark: char| !mark.is_alphanumeric()).split_once(". ")?;
            // A description may follow in a column of its own.
            let label = label.split("  ").next()?.trim_end_matches([' ', '│']);
            (digit == "1").then(|| once.contains(&label))
        };
        // The last list is the dialog's own: a command can hold one too.
        let is_plain_yes = text.lines().rev().find_map(option) == Some(true);
        Self { approval: if is_plain_yes { Approval::Keys(&["1"]) } else { Approval::Unknown }, text }
    }
}
