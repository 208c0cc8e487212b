//! `restore`.

use std::fs;
use std::process::Stdio;

use crate::support::{World, until};

fn places(world: &World) -> Vec<String> {
    let place = |agent: &serde_json::Value| {
        let window = world.format(agent["pane"].as_str().unwrap(), "#{session_name} #{window_name} #{window_panes}");
        format!("{} {} {} {window}", agent["name"], agent["projectPath"], agent["sessionId"])
    };
    let mut places: Vec<String> = world.list().iter().map(place).collect();
    places.sort();
    places
}

#[test]
fn those_that_died_with_the_server_come_back_once_and_those_that_quit_do_not() {
    let world = World::with_puppet();
    world.start_tmux("");
    world.tmux(&["new-session", "-d", "-s", "side work", "sh"]);
    let line = "CLAUDE_CONFIG_DIR=~/work claude --model big --api-key sesame --settings '{\"k\":\"sesame\"}' -- 'first prompt'";
    let shop = world.by_hand("side work", "shop", line);
    world.tmux(&["rename-window", "-t", &shop, "my ##1"]);
    world.tmuster(&["start", "pilot", "--prompt", "go on", "--", "--custom"]);
    let quitter = world.by_hand("main", "quitter", "claude -- hello");
    world.type_line(&quitter, "/exit");
    until(|| world.list().len(), |count| *count == 2);
    let before = places(&world);
    world.kill_server();
    assert!(!world.read(".local/state/tmuster/roster.json").contains("sesame"));

    world.start_tmux("");
    assert!(world.list().is_empty());
    let (_, dry) = world.attempt(&["restore", "--dry-run"]);
    assert!(dry.contains("shop: dropped --api-key, --settings") && world.list().is_empty(), "{dry}");
    let restore =
        || world.command("tmuster").arg("restore").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    assert!([restore(), restore()].map(|mut each| each.wait().unwrap().success()) == [true; 2]);
    assert_eq!(places(&world), before);

    let launches = world.logged("launches");
    let flags_of = |folder: &str| {
        let launch = launches
            .iter()
            .rfind(|launch| launch["folder"] == world.path(folder).to_str().unwrap().trim_end_matches('/'))
            .unwrap();
        (launch["arguments"].as_array().unwrap()[2..].to_vec(), launch["environment"]["CLAUDE_CONFIG_DIR"].clone())
    };
    assert_eq!(flags_of("shop"), (vec!["--model".into(), "big".into()], world.path("work").to_str().into()));
    assert_eq!((flags_of(""), launches.len()), ((vec!["--custom".into()], serde_json::Value::Null), 5));

    let pane = world.agent("shop")["pane"].as_str().unwrap().to_owned();
    world.tmuster(&["stop", "shop"]);
    until(|| world.format(&pane, "#{pane_current_command}"), |command| command == "sh");
}

#[test]
fn after_a_reboot_a_vanished_folder_is_reported_and_the_rest_go_on() {
    let world = World::with_puppet();
    world.start_tmux("");
    for folder in ["gone", "shop"] {
        world.by_hand("main", folder, "claude -- hello");
    }
    world.kill_server();
    let roster = world.read(".local/state/tmuster/roster.json");
    world.write(".local/state/tmuster/roster.json", &roster.replace("\"machine\": \"", "\"machine\": \"earlier "));
    for folder in ["gone", "run"] {
        fs::remove_dir_all(world.path(folder)).unwrap();
    }
    fs::create_dir(world.path("run")).unwrap();
    let (code, said) = world.attempt(&["restore"]);
    assert!(code == 1 && said.contains("gone: its folder") && said.contains("restored shop"), "{said}");
    assert_eq!(world.states(), ["shop idle"]);
}

#[test]
fn an_idle_pane_in_the_old_place_is_reused_and_a_busy_one_is_not() {
    let world = World::with_puppet();
    world.start_tmux("");
    for folder in ["api", "shop"] {
        world.by_hand("main", folder, "claude -- hello");
    }
    world.kill_server();
    world.start_tmux("");
    let [busy, idle] = ["api", "shop"].map(|folder| world.window("main", &world.path(folder), &["bash", "--norc"]));
    world.type_line(&busy, "cat");
    until(|| world.format(&busy, "#{pane_current_command}"), |command| command == "cat");
    world.tmuster(&["restore"]);
    assert_eq!(world.agent("shop")["pane"], idle);
    assert_ne!(world.agent("api")["pane"], busy);
    assert_eq!(world.format(&busy, "#{pane_current_command}"), "cat");
}
