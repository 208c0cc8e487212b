//! Claude Code's flags, input box and dialogs.

use crate::agents::driving::flags::Flags;
use crate::agents::driving::{Dialog, Driver, Input, NewSession};
use crate::terminal::tmux::glance::Glance;

pub const DRIVER: Driver = Driver {
    install: "npm install -g @anthropic-ai/claude-code",
    flags: Flags {
        switches: &[
            "--allow-dangerously-skip-permissions",
            "--bare",
            "--chrome",
            "--dangerously-skip-permissions",
            "--ide",
            "--disable-slash-commands",
            "--no-chrome",
            "--restricted",
            "--safe-mode",
            "--strict-mcp-config",
            "--verbose",
        ],
        valued: &[
            "--agent",
            "--autocompact",
            "--effort",
            "--fallback-model",
            "--model",
            "-n",
            "--name",
            "--permission-mode",
            "--plugin-dir",
            "--setting-sources",
            "--append-system-prompt-file",
            "--system-prompt-file",
        ],
        lists: &[
            "--add-dir",
            "--allowedTools",
            "--allowed-tools",
            "--disallowedTools",
            "--disallowed-tools",
            "--tools",
        ],
        paths: &["--agents", "--mcp-config", "--settings"],
        passing: &[
            "-c",
            "--continue",
            "--fork-session",
            "--from-pr",
            "-r",
            "--resume",
            "--session-id",
            "--teleport",
            "--tmux",
            "-w",
            "--worktree",
        ],
        erased: true,
        ..Flags::NONE
    },
    permission_modes: &[
        (&["default", "manual"], &["--permission-mode", "default"]),
        (&["acceptEdits"], &["--permission-mode", "acceptEdits"]),
        (&["plan"], &["--permission-mode", "plan"]),
        (&["auto"], &["--permission-mode", "auto"]),
        (&["dontAsk"], &["--permission-mode", "dontAsk"]),
        (&["bypassPermissions"], &["--permission-mode", "bypassPermissions"]),
    ],
    new_session: NewSession::Flag,
    before_prompt: Some("--"),
    headless: &["-p"],
    input,
    permission,
    deny: &["Escape"],
    interrupt: &["Escape"],
    quit: "/exit",
    completes_commands: false,
};

fn input(glance: &Glance) -> Option<Input> {
    let (rows, below) = glance.between_last_rules()?;
    let first = rows.first()?.typed.strip_prefix('❯')?;
    // The list of sessions has a box too, and what is typed there starts another agent.
    let is_elsewhere = below
        .iter()
        .any(|row| ["enter to ", "esc to cancel"].iter().any(|hint| row.text.to_lowercase().contains(hint)));
    (!is_elsewhere)
        .then(|| Input::of_rows(std::iter::once(first).chain(rows[1..].iter().map(|row| row.typed.as_str()))))
}

fn permission(glance: &Glance) -> Option<Dialog> {
    let text = glance.text_from_last(|row| row.is_rule())?;
    let is_open = text.contains("Do you want to")
        && text.lines().rev().take(3).collect::<String>().to_lowercase().contains("cancel");
    is_open.then(|| Dialog::numbered(text, &["Yes"]))
}
