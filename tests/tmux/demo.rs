//! The demo runs through the real pipeline, and leaves nothing.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use crate::support::client::{TERMINALS, Terminal};
use crate::support::{World, until, until_shown};

/// Returns once all four stand-ins have reached their parts, with the demo's folder.
fn start(world: &World) -> (Terminal<'_>, PathBuf) {
    let terminal = world.terminal(160, &["sh", "-c", "tmuster demo <$(tty); echo ended $?; read -r line"]);
    until_shown(|| terminal.bar(), "🟡 1 wait 🔴 1 error 🔵 1 done 🟢 1 run · shop");
    terminal.press(&["C-a", ":"]);
    until(|| terminal.bar(), |bar| bar == ":");
    terminal.press(&["display-message -d 0 'home=#{HOME}='", "Enter"]);
    let bar = until_shown(|| terminal.bar(), "home=/");
    let folder = PathBuf::from(bar.split('=').nth(1).unwrap());
    assert!(folder.metadata().unwrap().mode() & 0o77 == 0 && folder != world.home);
    terminal.press(&["x"]);
    (terminal, folder)
}

#[test]
fn a_newcomer_can_answer_a_stand_in_and_leave() {
    let world = World::with_tmux("");
    world.claude("mine").ask("ls", 1);
    let (terminal, folder) = start(&world);
    terminal.press(&["C-a", "N"]);
    until(|| terminal.screen(), |screen| screen.contains("STAND-IN") && screen.contains("npm test"));
    terminal.press(&["Enter"]);
    until(|| terminal.bar(), |bar| bar.contains("1 idle") && !bar.contains("wait"));
    assert!(!world.path(".local").exists() && !world.path("run/tmuster").exists());
    assert_eq!(world.states(), ["mine waiting permission"]);
    terminal.press(&["C-a", "d"]);
    until_shown(|| terminal.screen(), "ended 0");
    assert!(!folder.exists());
}

#[test]
fn closing_the_terminal_cleans_up_too() {
    let world = World::new();
    let (_terminal, folder) = start(&world);
    world.tmux(&["-S", TERMINALS, "kill-server"]);
    until(|| folder.exists(), |exists| !exists);
}
