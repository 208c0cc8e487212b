//! Pi's flags and input box, and the dialogs of its extensions.

use crate::agents::driving::flags::Flags;
use crate::agents::driving::{Approval, Dialog, Driver, Input, NewSession};
use crate::terminal::tmux::glance::Glance;

pub const DRIVER: Driver = Driver {
    install: "npm install -g @earendil-works/pi-coding-agent",
    flags: Flags {
        switches: &[
            "--no-context-files",
            "--no-extensions",
            "--no-mcp",
            "--no-skills",
            "--no-tools",
            "--offline",
            "--verbose",
        ],
        valued: &[
            "--agent-dir",
            "-e",
            "--exclude-tools",
            "--extension",
            "--model",
            "--models",
            "--provider",
            "--session-dir",
            "--skill",
            "-t",
            "--theme",
            "--thinking",
            "--tools",
        ],
        passing: &["-c", "--continue", "--fork", "-n", "--name", "-r", "--resume", "--session", "--session-id"],
        erased: true,
        ..Flags::NONE
    },
    // It never asks.
    permission_modes: &[(&["default", "bypassPermissions"], &[])],
    new_session: NewSession::FlagIfListed,
    // Older releases have no `--`, and a word that starts with `@` is a file.
    before_prompt: None,
    headless: &["-p"],
    input,
    permission,
    deny: &["Escape"],
    interrupt: &["Escape"],
    quit: "/quit",
    completes_commands: false,
};

/// A menu is drawn in the same place, and so counts as a draft.
fn input(glance: &Glance) -> Option<Input> {
    let (rows, footer) = glance.between_last_rules()?;
    let has_gauge = footer.iter().any(|row| row.text.contains("%/") || row.text.contains("?/"));
    (has_gauge && rows.iter().any(|row| row.has_cursor))
        .then(|| Input::of_rows(rows.iter().map(|row| row.text.as_str())))
}

fn permission(glance: &Glance) -> Option<Dialog> {
    let rows: Vec<&str> = glance.between_last_rules()?.0.iter().map(|row| row.text.trim()).collect();
    let hint = rows.iter().rposition(|row| row.starts_with("↑↓ navigate"))?;
    let answers: Vec<&str> = rows[..hint].iter().rev().filter(|row| !row.is_empty()).take(2).copied().collect();
    let approval = match answers[..] {
        ["No", "→ Yes"] => Approval::Keys(&["Enter"]),
        ["→ No", "Yes"] => Approval::MoveFirst("Up"),
        _ => Approval::Unknown,
    };
    Some(Dialog { text: rows.join("\n"), approval })
}
