//! Which processes are agents, and which pane each is in.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::stand_in::start_ticks;
use crate::support::{World, until, until_shown};

/// Runs a command that ends in a shell, and returns once that shell answers.
fn launch(world: &World, project: &str, command: &[&str]) -> String {
    let pane = world.window("main", &world.path(project), command);
    world.type_line(&pane, "echo up-$((6 * 7))");
    until_shown(|| world.screen(&pane), "up-42");
    pane
}

fn places(world: &World) -> Vec<String> {
    let mut places: Vec<String> =
        world.list().iter().map(|agent| format!("{} {}", agent["name"].as_str().unwrap(), agent["pane"])).collect();
    places.sort();
    places
}

#[test]
fn however_it_was_started_an_agent_is_listed_once_on_its_pane() {
    let world = World::with_tmux("");
    let shim = world.write("shims/claude", "#!/bin/sh\nclaude --norc\nexit\n");
    fs::set_permissions(&shim, fs::Permissions::from_mode(0o755)).unwrap();
    let nix = world.install("nix/.claude-unwrapped");
    let native = world.path("share/claude/versions/2.1.358");
    fs::create_dir_all(native.parent().unwrap()).unwrap();
    fs::copy(which::which("bash").unwrap(), &native).unwrap();
    let commands: [(&str, &[&str]); 6] = [
        ("a-native", &[native.to_str().unwrap(), "--norc"]),
        ("b-nix", &[&nix, "--norc"]),
        ("c-script", &["script", "-qc", "claude --norc", "/dev/null"]),
        ("d-sh", &["sh", "-c", "claude --norc; exit"]),
        ("e-shim", &[shim.to_str().unwrap()]),
        ("f-twice", &["claude", "-c", "sh -c 'claude --norc <&0; exit'; exit"]),
    ];
    let expected = commands.map(|(project, command)| format!("{project} \"{}\"", launch(&world, project, command)));
    assert_eq!(places(&world), expected);
}

#[test]
fn look_alikes_and_helpers_are_not_agents() {
    let world = World::with_tmux("");
    world.write("aider/mcp", "while read -r line; do eval \"$line\"; done");
    launch(&world, "aider", &[&world.install("bin/vim"), "--norc", "-s", "claude.md"]);
    launch(&world, "aider", &[&world.install("bin/grep-like"), "--norc", "-s", "codex"]);
    launch(&world, "aider", &[&world.install("bin/claude-usage"), "--norc"]);
    launch(&world, "aider", &["claude", "mcp", "serve"]);
    assert_eq!(places(&world), [""; 0]);
}

#[test]
fn a_session_file_reveals_an_agent_under_any_name() {
    let world = World::with_tmux("");
    let pane = launch(&world, "shop", &[&world.install("bin/my-assistant"), "--norc"]);
    let pid: u32 = world.format(&pane, "#{pane_pid}").parse().unwrap();
    let write = |start: &str| {
        let file = json!({"sessionId": "s", "procStart": start, "status": "busy"});
        world.write(format!(".claude/sessions/{pid}.json"), &file.to_string());
    };
    write("1");
    assert_eq!(world.states(), [""; 0], "the file is a dead process's");
    write(&start_ticks(pid));
    assert_eq!(world.states(), ["shop running"]);
}

#[test]
fn the_agents_own_config_folder_is_used() {
    let world = World::with_tmux("");
    let pane = launch(
        &world,
        "shop",
        &["env", &format!("CLAUDE_CONFIG_DIR={}", world.path("alt").display()), "claude", "--norc"],
    );
    let pid: u32 = world.format(&pane, "#{pane_pid}").parse().unwrap();
    assert_eq!(world.states(), ["shop unknown"]);
    let file =
        json!({"sessionId": "s", "procStart": start_ticks(pid), "status": "waiting", "waitingFor": "input needed"});
    world.write(format!("alt/sessions/{pid}.json"), &file.to_string());
    assert_eq!(world.states(), ["shop waiting question"]);
}

#[test]
fn a_background_agent_gives_no_badge_to_the_pane_that_it_came_from() {
    let world = World::with_tmux("");
    let editor = launch(&world, "shop", &["sh"]);
    // It has a terminal of its own, and inherits the editor's folder and TMUX_PANE. It ends with the pane.
    world.type_line(&editor, "cat | setsid script -qc 'claude --norc' /dev/null >/dev/null");
    until(|| places(&world), |places| places == &["shop null"]);
    world.tmuster(&["status", "--format", "tmux"]);
    assert_eq!(world.format(&editor, "#{@tmuster-badge}#{@tmuster-window}"), "");
    assert_eq!(world.list()[0]["location"]["type"], "unknown");
}

#[test]
fn a_headless_agent_is_listed_unless_another_agent_started_it() {
    let world = World::with_tmux("");
    let parent = world.claude("shop").work();
    world.type_line(&parent.pane, "claude -p -c 'read -r line'");
    launch(&world, "batch", &["claude", "-p", "-s"]);
    until(|| parent.json()["subagents"].clone(), |count| *count == 1);
    assert_eq!(world.states(), ["shop running", "batch unknown"]);
}

#[test]
fn agents_outside_the_scope_are_not_seen() {
    let world = World::with_tmux("");
    let other = World::with_tmux("");
    other.claude("theirs");
    launch(&world, "unscoped", &["env", "TMUSTER_SCOPE=another", "claude", "--norc"]);
    assert_eq!(world.states(), [""; 0]);
}

#[test]
fn a_name_stays_put_when_its_namesake_exits_and_the_cache_is_lost() {
    let world = World::with_tmux("");
    let first = world.claude("shop");
    let second = world.claude("shop");
    let name = format!("shop ({}) idle", &second.session()[..4]);
    assert_eq!(world.states(), ["shop idle", &name]);
    world.tmux(&["kill-pane", "-t", &first.pane]);
    fs::remove_dir_all(world.path("run/tmuster")).unwrap();
    until(|| world.states(), |states| *states == [name.clone()]);
}

#[test]
fn an_agent_stays_listed_while_a_forked_copy_of_it_lives() {
    let world = World::with_tmux("");
    let shop = world.claude("shop");
    world.type_line(&shop.pane, "(echo forked-$((6 * 7)); read -r line); true");
    crate::support::until_shown(|| world.screen(&shop.pane), "forked-42");
    let pids: Vec<_> = world.list().iter().map(|agent| agent["pid"].clone()).collect();
    assert_eq!(pids, [shop.pid]);
}
