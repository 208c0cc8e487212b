//! Gemini CLI's flags, input box and dialogs.

use crate::agents::driving::flags::Flags;
use crate::agents::driving::{Dialog, Driver, Input, NewSession};
use crate::terminal::tmux::glance::Glance;

const PLACEHOLDER: &str = "  Type your message";

pub const DRIVER: Driver = Driver {
    install: "npm install -g @google/gemini-cli",
    flags: Flags {
        switches: &["-d", "--debug", "-s", "--sandbox", "--screen-reader", "--skip-trust", "-y", "--yolo"],
        valued: &["--approval-mode", "-m", "--model"],
        lists: &[
            "--admin-policy",
            "--allowed-mcp-server-names",
            "--allowed-tools",
            "-e",
            "--extensions",
            "--include-directories",
            "--policy",
        ],
        passing: &[
            "-i",
            "--prompt-interactive",
            "-r",
            "--resume",
            "--session-file",
            "--session-id",
            "-w",
            "--worktree",
        ],
        ..Flags::NONE
    },
    permission_modes: &[
        (&["default"], &["--approval-mode", "default"]),
        (&["acceptEdits", "auto_edit"], &["--approval-mode", "auto_edit"]),
        (&["plan"], &["--approval-mode", "plan"]),
        (&["bypassPermissions", "yolo"], &["--approval-mode", "yolo"]),
    ],
    new_session: NewSession::Flag,
    before_prompt: Some("--prompt-interactive="),
    headless: &["--prompt="],
    input,
    permission,
    deny: &["Escape"],
    interrupt: &["Escape"],
    quit: "/quit",
    completes_commands: false,
};

/// Earlier prompts look the same as the box, and have more than a footer below them. The cursor is of no help: in a
/// pane with no focus it is parked.
fn input(glance: &Glance) -> Option<Input> {
    let rows: Vec<&str> = glance.rows.iter().map(|row| row.text.as_str()).collect();
    let start = rows.iter().rposition(|row| row.starts_with(" > ") || row.starts_with(" * "))?;
    let length = rows[start + 1..].iter().take_while(|row| row.is_empty() || row.starts_with("   ")).count();
    let (more, below) = rows[start + 1..].split_at(length);
    let is_footer = |row: &&str| row.is_empty() || row.starts_with([' ', '▀', '─']);
    let text = [&[&rows[start][3..]], more].concat().join("\n");
    let text = if text.starts_with(PLACEHOLDER) { "" } else { text.trim_end() };
    below.iter().all(is_footer).then(|| Input::of_rows(text.lines()))
}

fn permission(glance: &Glance) -> Option<Dialog> {
    let text = glance.text_from_last(|row| row.text.starts_with('╭'))?;
    (text.ends_with('╯') && text.contains("suggest")).then(|| Dialog::numbered(text, &["Allow once"]))
}
