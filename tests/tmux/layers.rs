//! Agents in nested tmux, in wezterm and in the macOS terminals. Scripts stand in for `wezterm` and `osascript`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::stand_in::PLUGIN;
use crate::support::{World, until};

const WEZTERM: &str = r#"#!/bin/sh
[ "$1 $2 $WEZTERM_UNIX_SOCKET" = "cli --no-auto-start gui-sock" ] || exit 1
shift 2
case "$*" in
  "list --format json" | "list-clients --format json") cat "$HOME/$1.json" ;;
  "get-text --pane-id "*) cat "$HOME/screen-$3" ;;
  "activate-pane --pane-id "*) echo "$3" >>"$HOME/activated" ;;
  *) exit 2 ;;
esac
"#;

fn program(world: &World, name: &str, script: &str) {
    fs::set_permissions(world.write(format!("bin/{name}"), script), fs::Permissions::from_mode(0o755)).unwrap();
}

fn wezterm_lists(world: &World, panes: &[(u64, &str, &str)], focused: u64) {
    let panes =
        panes.iter().map(|(id, tty, title)| json!({"pane_id": id, "tab_id": id, "tty_name": tty, "title": title}));
    world.write("list.json", &Value::from_iter(panes).to_string());
    world.write(
        "list-clients.json",
        &json!([{"idle_time": {"secs": 1, "nanos": 0}, "focused_pane_id": focused}]).to_string(),
    );
    program(world, "wezterm", WEZTERM);
}

#[test]
fn a_jump_goes_through_the_outer_pane_to_a_nested_server_and_back() {
    let world = World::with_tmux(PLUGIN);
    let inner = |arguments: &[&str]| world.tmux(&[&["-L", "inner", "-f", "tmux.conf"], arguments].concat());
    inner(&["new-session", "-d", "sh", ";", "new-window", "-d", "-c", "/usr", "claude", "--norc"]);
    let holder = world.window("main", &world.home, &["env", "-u", "TMUX", "tmux", "-L", "inner", "attach-session"]);
    until(|| inner(&["list-clients"]), |clients| !clients.is_empty());
    let outer_agent = world.claude("shop");
    let terminal = world.attach("main");
    until(|| world.list().len(), |count| *count == 2);
    until(|| inner(&["display-message", "-p", "-t", "%1", "#{@tmuster-state}"]), |state| state == "unknown");

    world.tmuster(&["focus", "usr", "--client", &terminal.tty]);
    assert_eq!(
        (terminal.place(), inner(&["list-clients", "-F", "#{pane_id}"])),
        (format!("main {holder}"), "%1".into())
    );
    world.tmuster(&["focus", "--back", "--client", &terminal.tty]);
    assert_eq!(terminal.place(), "main %0");

    // From inside, the outer client moves: the inner one must not attach to the server that holds it.
    world.tmuster(&["focus", "usr", "--client", &terminal.tty]);
    inner(&["send-keys", "-t", "%0", "tmuster focus shop", "Enter"]);
    until(|| terminal.place(), |place| *place == format!("main {}", outer_agent.pane));
    assert_eq!(inner(&["list-clients"]).lines().count(), 1);
}

#[test]
fn an_agent_in_wezterm_is_located_read_and_focused_by_its_tty() {
    let world = World::with_tmux("");
    let stale = ["env", "-C", "/usr", "WEZTERM_UNIX_SOCKET=gui-sock", "WEZTERM_PANE=1", "claude", "--norc"];
    let tab = world.terminal(80, &stale);
    let shows = |title: &str, screen: &str, focused: u64, expected: &str| {
        world.write("screen-7", screen);
        wezterm_lists(&world, &[(1, "/dev/pts/999", "x"), (7, &tab.tty, title)], focused);
        until(|| world.states(), |states| *states == [expected]);
    };
    shows("zsh", "Trust this folder?\nenter to confirm · esc to cancel\n", 1, "usr waiting dialog");
    assert_eq!(
        world.list()[0]["location"],
        json!({"type": "wezterm", "identifier": "7", "tty": tab.tty, "server": "gui-sock"})
    );
    shows("◐ Claude Code", "", 1, "usr running");
    shows("✳ Claude Code", "", 1, "usr done");
    shows("✳ Claude Code", "", 7, "usr idle");
    world.tmuster(&["focus", "usr"]);
    assert_eq!(fs::read_to_string(world.path("activated")).unwrap(), "7\n");

    program(&world, "wezterm", "#!/bin/sh\nexec sleep 600");
    assert_eq!(world.list()[0]["location"]["type"], "unknown");
}

#[test]
fn a_jump_goes_through_the_wezterm_tab_that_has_the_client() {
    let world = World::with_tmux("set-environment -g WEZTERM_PANE 1");
    let shop = world.claude("shop");
    let tab = world.terminal(80, &["env", "WEZTERM_UNIX_SOCKET=gui-sock", "tmux", "attach-session"]);
    until(|| tab.place(), |place| !place.is_empty());
    wezterm_lists(&world, &[(1, "/dev/pts/999", "zsh"), (2, &tab.tty, "tmux")], 1);
    world.tmuster(&["focus", "shop"]);
    assert_eq!(
        (fs::read_to_string(world.path("activated")).unwrap(), tab.place()),
        ("2\n".into(), format!("main {}", shop.pane))
    );
}

#[test]
fn the_macos_terminals_get_the_tty_as_an_argument() {
    for (variable, host, application) in
        [("iTerm.app", "iterm2", "iTerm2"), ("Apple_Terminal", "terminal-app", "Terminal")]
    {
        let world = World::with_tmux("");
        program(
            &world,
            "osascript",
            "#!/bin/sh\nprintf %s \"$2\" >\"$HOME/script\"; printf %s \"$3\" >\"$HOME/argument\"",
        );
        let tab = world.terminal(80, &["env", "-C", "/usr", &format!("TERM_PROGRAM={variable}"), "claude", "--norc"]);
        until(|| world.list(), |agents| agents.first().is_some_and(|agent| agent["location"]["type"] == host));
        world.tmuster(&["focus", "usr"]);
        let [script, argument] = ["script", "argument"].map(|name| fs::read_to_string(world.path(name)).unwrap());
        assert!(
            script.contains(&format!("tell application \"{application}\""))
                && !script.contains(&tab.tty)
                && argument == tab.tty
        );

        program(&world, "osascript", "#!/bin/sh\necho absent");
        let output = world.command("tmuster").args(["focus", "usr"]).output().unwrap();
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains(&format!("{application} tab on"))
        );
    }
}
