//! Codex's flags, input box and dialogs.

use crate::agents::driving::flags::Flags;
use crate::agents::driving::{Dialog, Driver, Input, NewSession};
use crate::terminal::tmux::glance::Glance;

pub const DRIVER: Driver = Driver {
    install: "npm install -g @openai/codex",
    flags: Flags {
        switches: &[
            "--approve-for-me",
            "--dangerously-bypass-approvals-and-sandbox",
            "--full-auto",
            "--no-alt-screen",
            "--no-daemon",
            "--oss",
            "--search",
            "--strict-config",
            "--yolo",
        ],
        valued: &[
            "-a",
            "--ask-for-approval",
            "--add-dir",
            "--disable",
            "--enable",
            "--local-provider",
            "-m",
            "--model",
            "-p",
            "--profile",
            "-s",
            "--sandbox",
        ],
        passing: &["--all", "-C", "--cd", "-i", "--image", "--last", "--worktree"],
        ..Flags::NONE
    },
    permission_modes: &[
        (&["default"], &[]),
        (&["plan", "read-only"], &["--sandbox", "read-only"]),
        (&["acceptEdits", "workspace-write"], &["--sandbox", "workspace-write"]),
        (&["danger-full-access"], &["--sandbox", "danger-full-access"]),
        (&["on-request"], &["--ask-for-approval", "on-request"]),
        (&["dontAsk", "never"], &["--ask-for-approval", "never"]),
        (&["bypassPermissions"], &["--dangerously-bypass-approvals-and-sandbox"]),
    ],
    new_session: NewSession::Observed,
    before_prompt: Some("--"),
    headless: &["exec", "--skip-git-repo-check"],
    input,
    permission,
    deny: &["Escape"],
    interrupt: &["Escape"],
    quit: "/quit",
    completes_commands: false,
};

fn input(glance: &Glance) -> Option<Input> {
    let (rows, _) = glance.between_last_rules()?;
    let first = rows.first()?.typed.strip_prefix('›')?;
    (glance.shows_cursor && rows.iter().any(|row| row.has_cursor))
        .then(|| Input::of_rows(std::iter::once(first).chain(rows[1..].iter().map(|row| row.typed.as_str()))))
}

fn permission(glance: &Glance) -> Option<Dialog> {
    let text = glance.text_from_last(|row| {
        ["  Would you like to ", "  Do you want to ", "  Allow "].iter().any(|start| row.text.starts_with(start))
    })?;
    let is_open = !glance.shows_cursor && text.trim_end().ends_with("cancel");
    is_open.then(|| Dialog::numbered(text, &["Yes, proceed (y)", "Yes, just this once (y)", "Allow"]))
}
