//! `start`, `stop`, `resume` and `run`.

use std::fs;

use crate::support::{World, succeed, until};

#[test]
fn start_makes_a_server_and_passes_every_word_as_it_is() {
    let world = World::with_puppet();
    let folder = "odd #{pid} $(x);";
    fs::create_dir(world.path(folder)).unwrap();
    let prompt = format!("-say '$HOME' `id`; {}", "long ".repeat(5_000));
    let mut start = world.command("tmuster");
    start.args(["start", "Shop", "--dir", folder, "--model", "big", "--permission-mode", "PLAN", "--prompt", &prompt]);
    start.args(["--", "--add-dir", "a b;", "#{x}"]).envs([("MY_KEY", "sesame"), ("CLAUDECODE", "1")]);
    assert_eq!(succeed(&mut start), "started Shop in agents:1.0");

    let agent = world.agent("shop");
    let launch = world.logged("launches").remove(0);
    let session = agent["sessionId"].as_str().unwrap();
    let expected = [
        "--model",
        "big",
        "--permission-mode",
        "plan",
        "--session-id",
        session,
        "--add-dir",
        "a b;",
        "#{x}",
        "--",
        &prompt,
    ];
    assert_eq!(world.last_arguments(), expected);
    assert_eq!(launch["folder"], world.path(folder).to_str().unwrap());
    assert_eq!((&launch["environment"]["MY_KEY"], launch["environment"].get("CLAUDECODE")), (&"sesame".into(), None));
    assert_eq!((&agent["name"], &agent["lifecycle"]), (&"Shop".into(), &"running".into()));
    assert_eq!(world.format(agent["pane"].as_str().unwrap(), "#{window_name} #{remain-on-exit}"), "Shop off");
    assert!(!world.command("grep").args(["-rq", "sesame", ".local", "run/tmuster"]).status().unwrap().success());
    world.refuses(&["start", "SHOP"], 1, "Shop is running already");
    assert!(world.tmuster(&["show", "shop"]).contains("tmuster resume Shop"));

    let pane = world.start("next");
    let environment = world.logged("launches").pop().unwrap()["environment"].take();
    assert_eq!((environment.get("MY_KEY"), &environment["TMUX_PANE"]), (None, &pane.into()));
}

#[test]
fn what_is_wrong_is_said_before_anything_is_made() {
    let world = World::with_puppet();
    world.git("empty", &["init", "-q"]);
    world.refuses(&["start", "fix", "--dir", "empty", "--worktree", "fix"], 2, "has no commit to branch from");
    world.commit("repo");
    let table: [(&[&str], i32, &str); 7] = [
        (&["../x"], 2, "will not do as a name"),
        (&["x", "--kind", "clod"], 2, "there is no kind \"clod\""),
        (&["x", "--dir", "nowhere"], 2, "cannot use the folder nowhere"),
        (&["x", "--permission-mode", "plain"], 2, "did you mean \"plan\""),
        (&["x", "--worktree", "fix"], 2, "is in no git repository"),
        (&["x", "--dir", "repo", "--worktree", "a..b"], 2, "no valid name for a branch"),
        (&["x", "--dir", "repo", "--worktree", "fix", "--kind", "gemini"], 1, "npm install -g @google/gemini-cli"),
    ];
    world.write(".config/tmuster/agents/gemini.toml", "launch = ['no-such-gemini']");
    for (arguments, code, words) in table {
        world.refuses(&[&["start"], arguments].concat(), code, words);
    }
    world.write(".config/tmuster/config.toml", "default_kind = 'clod'");
    let mut dry = world.command("tmuster");
    let output = dry
        .args(["start", "x", "--dry-run", "--dir", "repo", "--worktree", "fix"])
        .env("CLAUDE_CONFIG_DIR", "/private")
        .output()
        .unwrap();
    let said = crate::support::stdout(&output);
    let warned = String::from_utf8_lossy(&output.stderr);
    assert!(
        said.contains("bin/claude --session-id") && said.contains("CLAUDE_CONFIG_DIR") && !said.contains("/private"),
        "{said}"
    );
    assert!(warned.contains("default_kind") && warned.contains("using claude"), "{warned}");
    assert_eq!(world.git("repo", &["branch"]), "* main");
    assert!(!world.path(".local/share").exists() && !world.path(".local/state/tmuster/agents").exists());
    assert!(!world.command("tmux").arg("has-session").output().unwrap().status.success());
}

#[test]
fn one_that_exits_at_once_is_quoted_and_leaves_nothing() {
    let world = World::with_puppet();
    world.commit("repo");
    let start = ["start", "fix", "--dir", "repo", "--worktree", "fix/cart"];
    world.refuses(&[&start[..], &["--", "--crash"]].concat(), 1, "exited as it started:\n  unknown option --crash");
    assert_eq!(world.tmux(&["list-panes", "-a"]).lines().count(), 1);
    assert_eq!(
        (world.git("repo", &["branch"]), world.tmuster(&["list", "--all", "--json"])),
        ("* main".into(), "[]".into())
    );
    world.tmuster(&start);
    assert_eq!(world.agent("fix")["branch"], "fix/cart");
}

#[test]
fn resume_returns_to_the_conversation_after_a_clear_with_its_flags() {
    let world = World::with_puppet();
    succeed(
        world
            .command("tmuster")
            .args(["start", "shop", "--prompt", "first one", "--", "--custom", "x"])
            .env("CLAUDE_CONFIG_DIR", world.path("work")),
    );
    world.tmuster(&["send", "shop", "/clear"]);
    world.tmuster(&["send", "shop", "slow"]);
    let session = world.agent("shop")["sessionId"].as_str().unwrap().to_owned();
    assert!(world.tmuster(&["resume", "shop"]).starts_with("shop is running"));
    assert_eq!(world.tmuster(&["stop", "shop"]), "stopped shop");
    world.refuses(&["stop", "shop"], 1, "shop is not running");

    world.tmuster(&["resume", "shop"]);
    assert_eq!(world.last_arguments(), ["--resume", &session, "--custom", "x"]);
    assert_eq!(world.agent("shop")["summary"], "slow");
    world.refuses(&["resume", "shoq"], 1, "there is no record of \"shoq\"");
}

#[test]
fn stop_escalates_and_a_hand_started_agent_can_be_resumed() {
    let world = World::with_puppet();
    world.start_tmux("");
    let pane = world.by_hand("main", "shop", "PUPPET_DEAF=1 claude --model big");
    world.tmuster(&["send", "shop", "hello"]);
    let session = world.agent("shop")["sessionId"].as_str().unwrap().to_owned();
    world.tmux(&["send-keys", "-t", &pane, "a draft"]);
    crate::support::until_shown(|| world.screen(&pane), "a draft");
    world.refuses(&["stop", "sho"], 1, "no agent is called exactly");
    assert_eq!(world.tmuster(&["stop", "shop"]), "stopped shop with SIGKILL");
    assert_eq!(world.logged("prompts"), ["hello"]);
    assert_eq!(world.format(&pane, "#{pane_current_command}"), "bash");
    world.tmuster(&["resume", "shop"]);
    assert_eq!(world.last_arguments(), ["--resume", &session, "--model", "big"]);
}

#[test]
fn a_session_file_is_read_and_never_written() {
    let world = World::with_puppet();
    let resume = ["resume", "old", "--dir", "shop", "--dry-run"];
    let table = [
        ("{\"sessionId\": ", 2, "is corrupt"),
        ("{\"sessionId\": \"--continue\"}", 2, "is no session id"),
        ("{\"sessionId\": \"latest\"}", 2, "is no session id"),
        ("{\"sessionId\": \"12345678\", \"agent\": \"nobody\"}", 2, "there is no kind \"nobody\""),
        ("{\"sessionId\": \"12345678\", \"agentName\": \"claude-code\"}", 0, "claude --resume 12345678"),
        ("\u{feff}{\r\n\"sessionId\": \"12345678\", \"other\": 1}\r\n", 0, "claude --resume 12345678"),
    ];
    for (text, code, words) in table {
        world.write("shop/.claude-session", text);
        world.refuses(&resume, code, words);
    }
    succeed(world.command("tmuster").args(["resume", "old"]).current_dir(world.path("shop")));
    world.tmuster(&["send", "old", "/clear"]);
    assert_eq!(world.read("shop/.claude-session"), table[5].0);
}

#[test]
fn with_no_known_conversation_resume_fails() {
    let world = World::with_puppet();
    world.write(
        ".local/state/tmuster/agents/shop.json",
        r#"{"version": 1, "name": "shop", "kind": "codex", "folder": "/"}"#,
    );
    world.refuses(&["resume", "shop"], 1, "no conversation of shop is known");
    world.write(".local/state/tmuster/agents/shop.json", r#"{"version": 2}"#);
    world.refuses(&["start", "shop"], 2, "written by a newer tmuster");
    world.write(".local/state/tmuster/agents/shop.json", "{");
    world.refuses(&["resume", "shop"], 2, "shop.json is damaged");
}

#[test]
fn run_prints_the_reply_or_exits_3() {
    let world = World::with_puppet();
    assert_eq!(world.tmuster(&["run", "--model", "big", "-a\n\tb"]), "-a\n\tb");
    assert_eq!(world.last_arguments(), ["-p", "--model", "big"]);
    world.refuses(&["run", "fail"], 3, "the turn of Claude Code failed");
    world.refuses(&["run", "slow", "--timeout", "1s"], 124, "still running after 1s");
    until(|| world.processes_with("bin/claude"), |count| *count == 0);
}
