//! Jumps move the caller's client and no other.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::stand_in::PLUGIN;
use crate::support::client::Terminal;
use crate::support::{World, until, until_shown};

#[track_caller]
fn arrives(terminal: &Terminal<'_>, session: &str, pane: &str) {
    until(|| terminal.place(), |place| *place == format!("{session} {pane}"));
}

fn session(world: &World, name: &str) -> String {
    world.tmux(&["new-session", "-d", "-P", "-F", "#{pane_id}", "-s", name, "sh"])
}

#[test]
fn it_moves_the_client_that_the_command_was_typed_in() {
    let world = World::with_tmux("");
    let other_pane = session(&world, "other");
    let _ = session(&world, "far");
    let shop = world.claude_in("far", "shop").finish("a", "b");
    let mine = world.attach("main");
    let theirs = world.attach("other");
    theirs.press(&["x"]);
    world.type_line("%0", "tmuster open sho");
    arrives(&mine, "far", &shop.pane);
    assert_eq!(theirs.place(), format!("other {other_pane}"));
    assert_eq!(world.states(), ["shop idle"]);
}

#[test]
fn next_works_through_everyone_and_back_retraces() {
    let world = World::with_tmux(PLUGIN);
    // An alert would take the place of the message at the end.
    world.write(".config/tmuster/config.toml", "alerts.waiting = []");
    session(&world, "far");
    world.claude("busy").work();
    let finished = world.claude("finished").finish("a", "b");
    let recent = world.claude("recent").ask("ls", 9);
    let oldest = world.claude_in("far", "oldest").ask("ls", 99);
    let terminal = world.attach("main");
    let marks = || std::fs::read_to_string(world.path(".local/state/tmuster/marks.json")).unwrap_or_default();
    world.list();
    let route = [("far", &oldest), ("main", &recent), ("main", &finished), ("far", &oldest), ("main", &recent)];
    for (session, agent) in route {
        let before = marks();
        terminal.press(&["C-b", "N"]);
        arrives(&terminal, session, &agent.pane);
        until(marks, |after| *after != before);
    }
    for (session, pane) in
        route.iter().rev().skip(1).map(|(session, agent)| (*session, agent.pane.as_str())).chain([("main", "%0")])
    {
        terminal.press(&["C-b", "B"]);
        arrives(&terminal, session, pane);
    }
    terminal.press(&["C-b", "B"]);
    until_shown(|| terminal.bar(), "there is no jump to go back from");
}

#[test]
fn from_elsewhere_next_starts_again_at_the_longest_wait() {
    let world = World::with_tmux("");
    let oldest = world.claude("oldest").ask("ls", 99);
    let _ = world.claude("recent").ask("ls", 9);
    let terminal = world.attach("main");
    for target in ["--next", "--back", "--next"] {
        world.tmuster(&["focus", target, "--client", &terminal.tty]);
    }
    arrives(&terminal, "main", &oldest.pane);
}

#[test]
fn the_terminal_follows_an_agent_to_another_server_and_back() {
    let world = World::with_tmux("");
    let far = |arguments: &[&str]| world.tmux(&[&["-L", "far", "-f", "/dev/null"], arguments].concat());
    far(&["new-session", "-d", "-c", "/usr", "claude", "--norc"]);
    let terminal = world.attach("main");
    until(|| world.list(), |agents| agents.first().is_some_and(|agent| agent["pane"] == "%0"));
    world.tmuster(&["focus", "usr", "--client", &terminal.tty]);
    until(|| far(&["list-clients", "-F", "#{client_name}"]), |client| *client == terminal.tty);
    world.tmuster(&["focus", "--back", "--client", &terminal.tty]);
    arrives(&terminal, "main", "%0");
}

#[test]
fn in_a_group_the_sibling_session_stays_where_it_is() {
    let world = World::with_tmux("");
    let shop = world.claude("shop");
    world.tmux(&["new-session", "-d", "-s", "twin", "-t", "main"]);
    session(&world, "far");
    let on_main = world.attach("main");
    let on_twin = world.attach("twin");
    world.tmuster(&["focus", "shop", "--client", &on_twin.tty]);
    assert_eq!((on_main.place(), on_twin.place()), ("main %0".into(), format!("twin {}", shop.pane)));

    let outsider = world.attach("far");
    world.tmuster(&["focus", "shop", "--client", &outsider.tty]);
    assert_eq!((on_main.place(), outsider.place()), ("main %0".into(), format!("twin {}", shop.pane)));
}

#[test]
fn a_zoom_moves_to_the_hidden_pane_and_comes_back() {
    let world = World::with_tmux("");
    let shop = world.claude("shop");
    world.tmux(&["join-pane", "-d", "-s", &shop.pane, "-t", "%0", ";", "resize-pane", "-Z", "-t", "%0"]);
    let terminal = world.attach("main");
    for (target, pane) in [("shop", shop.pane.as_str()), ("--back", "%0")] {
        world.tmuster(&["focus", target, "--client", &terminal.tty]);
        assert_eq!(world.format(pane, "#{pane_active} #{window_zoomed_flag}"), "1 1");
    }
}

#[test]
fn a_jump_within_the_session_announces_no_change_of_session() {
    let world = World::with_tmux("");
    let shop = world.claude("shop");
    let terminal = world.attach("main");
    let mut command = world.command("tmux");
    let mut control = command
        .args(["-C", "attach-session", "-t", "main"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    until(|| world.tmux(&["list-clients"]).lines().count(), |clients| *clients == 2);
    world.tmuster(&["focus", "shop", "--client", &terminal.tty]);
    arrives(&terminal, "main", &shop.pane);
    control.stdin.as_mut().unwrap().write_all(b"display-message -p marker\n\n").unwrap();
    let heard: Vec<String> = BufReader::new(control.stdout.take().unwrap()).lines().map(Result::unwrap).collect();
    control.wait().unwrap();
    assert!(heard.iter().any(|line| line.starts_with("%session-window-changed")), "{heard:?}");
    assert!(!heard.iter().any(|line| line.starts_with("%client-session-changed")), "{heard:?}");
}

#[test]
fn from_outside_tmux_it_attaches_and_moves_nobody() {
    let world = World::with_tmux("");
    session(&world, "far");
    let shop = world.claude_in("far", "shop");
    let bystander = world.attach("main");
    let in_a_script = world.command("tmuster").args(["focus", "shop"]).output().unwrap();
    assert_eq!(in_a_script.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&in_a_script.stderr).contains("tmux pane far:1.0"));
    arrives(&world.terminal(100, &["tmuster", "focus", "shop"]), "far", &shop.pane);
    assert_eq!(bystander.place(), "main %0");
}

#[test]
fn an_agent_outside_tmux_is_named_and_its_name_stays_text() {
    let world = World::with_tmux("");
    let folder = world.path("#(touch ran) #[bold]#S %Y");
    std::fs::create_dir(&folder).unwrap();
    let plain = world.terminal(80, &["env", "-C", folder.to_str().unwrap(), "claude", "--norc"]);
    let terminal = world.attach("main");
    until(|| world.list().len(), |count| *count == 1);
    let output = world.command("tmuster").args(["focus", "touch", "--client", &terminal.tty]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let bar = until_shown(|| terminal.bar(), "cannot jump to #(touch ran) #[bold]#S %Y (pid");
    assert!(bar.contains(&plain.tty) && !world.path("ran").exists(), "{bar}");
}

#[test]
fn a_terminal_that_was_opened_for_reading_still_shows_the_agent() {
    let world = World::with_tmux("");
    world.claude("shop").ask("ls", 1);
    let terminal = world.terminal(80, &["sh", "-c", "tmuster focus shop <$(tty)"]);
    until_shown(|| terminal.bar(), "[main]");
}
