//! Agents on other hosts, behind a real sshd.

mod failures;
mod panes;
mod untrusted;

use std::fs;

use serde_json::{Value, json};

use crate::picker::acting::press_after;
use crate::stub_agent::{PLUGIN, PLUGIN_WITH_WATCHER};
use crate::support::sshd::CONFIG;
use crate::support::{TestEnv, until, until_shown};

impl TestEnv {
    fn add_config(&self, text: &str) {
        self.write(CONFIG, &format!("{}\n{text}\n", self.read(CONFIG)));
    }

    /// The segment in the bar. Reading it starts no scan.
    fn segment(&self) -> String {
        self.format("main", "#{@tmuster-status}")
    }

    /// How often this event is in the journal.
    fn count_events(&self, event: &str) -> usize {
        self.read(".local/state/tmuster/events.jsonl").matches(&format!(r#""event":"{event}""#)).count()
    }
}

#[test]
fn one_list_has_the_agents_of_all_machines_in_order_of_attention() {
    let (local, remote) = (TestEnv::with_tmux(PLUGIN), TestEnv::with_tmux(PLUGIN));
    let banner = remote.write("banner", "Welcome {\"jsonrpc\"\n");
    let chatty = "echo 'you have mail'; printf 'no line end'; echo oops >&2; eval \"$SSH_ORIGINAL_COMMAND\"";
    let _sshd = local.add_host_with("box", &remote, &format!("Banner {}\nForceCommand {chatty}", banner.display()));
    local.claude("shop").finish("a", "b");
    local.claude("box:odd");
    remote.claude("shop").ask("cargo publish", 5);
    remote.claude("api").work();

    assert_eq!(local.states(), ["box:shop waiting permission", "shop done", "box:api running", "box:odd idle"]);
    let agent = &local.list()[0];
    let own_id = remote.list()[0]["id"].as_str().unwrap().to_owned();
    assert_eq!([&agent["host"], &agent["id"]], [&json!("box"), &json!(format!("box:{own_id}"))]);
    assert_eq!([&agent["pid"], &agent["pane"], &agent["location"]["server"]], [&Value::Null; 3]);

    for (name, meant, host) in [
        ("shop", "shop", Value::Null),
        ("box:odd", "box:odd", Value::Null),
        ("BOX:Shop", "box:shop", json!("box")),
        ("box:pi", "box:api", json!("box")),
        ("api", "box:api", json!("box")),
    ] {
        let agent = local.agent(name);
        assert_eq!((&agent["name"], &agent["host"]), (&json!(meant), &host), "{name}");
    }
    local.assert_exit(&["show", "box:shop"], 0, "on the host box");
    local.assert_exit(&["stop", "api"], 1, "box:api");
    local.assert_exit(&["stop", "box:ap"], 1, "on box: no agent is called exactly");
    local.assert_exit(&["doctor"], local.try_tmuster(&["doctor"]).0, "agents running: 2");
}

#[test]
fn the_verbs_work_on_a_remote_agent_under_the_hosts_guards() {
    let (local, remote) = (TestEnv::new(), TestEnv::with_agents(&[]));
    let _sshd = local.add_host("box", &remote);
    remote.write("shop/notes.txt", "one\n");
    remote.commit("shop");
    remote.git("shop", &["config", "user.name", "test"]);
    remote.git("shop", &["config", "user.email", "test@example.invalid"]);

    local.assert_exit(&["start", "--host", "bocks"], 1, "box");
    local.assert_exit(
        &["start", "fix", "--host", "box", "--dir", "~/shop", "-w", "fix", "--tag", "web"],
        0,
        "started box:fix",
    );
    local.assert_exit(&["send", "box:fix", "it's $(here) `too`", "--wait"], 0, "it's $(here) `too`");
    local.assert_exit(&["send", "@web", "run ls"], 0, "box:fix");
    local.assert_exit(&["wait", "box:fix", "--until", "waiting"], 0, "waiting");
    local.assert_exit(&["send", "box:fix", "no"], 1, "answer it first");
    local.assert_exit(&["send", "box:fix", "no", "--wait"], 1, "on box: fix is waiting");
    local.assert_exit(&["approve", "box:fix", "--request", "other"], 1, "asks something else");
    until(|| local.agent("box:fix"), |agent| agent["request"]["options"].is_array());
    local.assert_exit(&["approve", "box:fix"], 0, "approved for box:fix: Bash: ls");
    assert_eq!(remote.read_log("answers").len(), 1);

    for (prompt, verb, said) in
        [("run rm", &["deny"][..], "denied for box:fix"), ("ask", &["answer", "Blue"], "answered box:fix: Blue")]
    {
        local.tmuster(&["wait", "box:fix", "--until", "done,idle"]);
        local.tmuster(&["send", "box:fix", prompt]);
        until(|| local.agent("box:fix"), |agent| agent["request"]["options"].is_array());
        local.assert_exit(&[&[verb[0], "box:fix"], &verb[1..]].concat(), 0, said);
    }
    local.tmuster(&["wait", "box:fix", "--until", "done,idle"]);
    local.assert_exit(&["send", "box:fix", "slow", "--wait", "--timeout", "2s"], 124, "timed out");
    local.assert_exit(&["send", "box:fix", "later", "--queue"], 0, "queued task 1 for box:fix");
    local.assert_exit(&["tasks", "box:fix"], 0, "later");
    local.assert_exit(&["tasks", "box:fix", "--cancel", "1"], 0, "cancelled 1");
    local.tmuster(&["interrupt", "box:fix"]);
    local.assert_exit(&["send", "box:fix", "streamed", "--stream"], 0, "streamed");

    let worktree = local.tmuster(&["path", "box:fix"]);
    fs::write(format!("{worktree}/notes.txt"), "one\ntwo\r\n").unwrap();
    assert_eq!(local.tmuster(&["diff", "box:fix"]), remote.tmuster(&["diff", "fix"]));
    local.assert_exit(&["diff", "box:fix", "--stat"], 0, "notes.txt | +1 -0");
    local.assert_exit(&["tag", "box:fix", "urgent"], 0, "box:fix: urgent web");
    local.tmuster(&["rename", "box:fix", "cart"]);
    local.assert_exit(&["stop", "box:cart"], 0, "stopped box:cart");
    local.assert_exit(&["list", "--all"], 0, "box:cart");
    local.assert_exit(&["send", "box:cart", "hello"], 1, "box:cart is not running");
    local.assert_exit(&["resume", "box:cart"], 0, "resumed box:cart");
    local.assert_exit(&["destroy", "box:cart"], 1, "on box:");
    remote.commit(&worktree);
    local.assert_exit(&["merge", "box:cart"], 0, "stopped box:cart");
    assert_eq!(remote.read("shop/notes.txt"), "one\ntwo\r\n");
}

#[test]
fn a_remote_request_is_approved_even_before_its_dialog_is_drawn() {
    let (local, remote) = (TestEnv::new(), TestEnv::with_agents(&[]));
    let _sshd = local.add_host("box", &remote);
    remote.start_by_hand("main", "shop", "FAKE_AGENT_LAG=1 claude");
    remote.tmuster(&["send", "shop", "run ls"]);
    remote.tmuster(&["wait", "shop"]);
    local.assert_exit(&["approve", "box:shop"], 0, "Bash: ls");
}

#[test]
fn the_watcher_keeps_one_connection_for_the_bar_events_rules_and_alerts() {
    let (local, remote) = (TestEnv::with_tmux(PLUGIN_WITH_WATCHER), TestEnv::with_tmux(""));
    let shop = remote.claude("shop");
    local.add_config(
        r#"[[on]]
        event = "agent:waiting"
        host = "box"
        run = 'echo "$TMUSTER_HOST $TMUSTER_NAME [$TMUSTER_PROJECT] $TMUSTER_TEXT" >>ran'
        [[on]]
        event = "*"
        host = "local"
        agent = "*"
        run = "touch wrong"
        [[on]]
        event = "user:*"
        run = "touch wrong""#,
    );
    let sshd = local.add_host("box", &remote);
    let terminal = local.attach("main");
    until_shown(|| local.segment(), "1 idle");

    remote.tmuster(&["emit", "user:deploy", "--agent", "shop"]);
    shop.ask("echo #(touch wrong) $(touch wrong)", 0);
    until_shown(|| terminal.bar(), "box:shop needs permission: Bash: echo #(touch wrong)");
    until_shown(|| local.segment(), "1 wait · box:shop");
    assert_eq!(
        until(|| local.read("ran"), |ran| !ran.is_empty()),
        "box box:shop [] Bash: echo #(touch wrong) $(touch wrong)\n"
    );
    assert_eq!(local.states(), ["box:shop waiting permission"]);
    assert_eq!((local.count_events("agent:waiting"), local.count_events("user:deploy")), (1, 0));
    assert!(!local.path("wrong").exists());
    assert_eq!(sshd.logins(), 1);

    local.write(CONFIG, "");
    until(|| (local.segment(), remote.processes_with("rpc")), |now| *now == (String::new(), 0));
}

#[test]
fn a_prompt_without_a_watcher_gets_the_remote_agents_from_the_background() {
    let (local, remote) = (TestEnv::new(), TestEnv::with_tmux(""));
    let sshd = local.add_host("box", &remote);
    let shop = remote.claude("shop");
    until_shown(|| local.tmuster(&["status", "--no-wait"]), "1 idle");
    shop.ask("ls", 0);
    until_shown(|| local.tmuster(&["status"]), "1 wait · box:shop");
    assert_eq!(local.tmuster(&["status", "--here"]), "");
    assert_eq!(sshd.logins(), 1);
}

#[test]
fn hosts_that_list_each_other_and_themselves_show_each_agent_once() {
    let (one, other) = (TestEnv::with_tmux(PLUGIN_WITH_WATCHER), TestEnv::with_tmux(PLUGIN_WITH_WATCHER));
    let _servers = [one.add_host("other", &other), other.add_host("one", &one)];
    one.add_config("[[host]]\nname = 'itself'\ncommand = 'env'");
    let (shop, _api) = (one.claude("shop"), other.claude("api").work());
    // `list` would ask the host by itself, so only the bar shows that the watcher has connected.
    until_shown(|| other.segment(), "1 idle");
    until(|| other.states(), |states| *states == ["api running", "one:shop idle"]);
    shop.ask("ls", 0);
    until(|| other.count_events("agent:waiting"), |count| *count == 1);
    until(|| one.states(), |states| *states == ["shop waiting permission", "other:api running"]);
    assert_eq!(one.count_events("agent:waiting"), 1);
    assert!(one.try_tmuster(&["doctor"]).1.contains("itself: this machine"));
    one.assert_exit(&["show", "other:one:shop"], 1, "on other: no agent matches");
}

#[test]
fn the_picker_the_dashboard_and_mcp_reach_a_remote_agent() {
    let (local, remote) = (TestEnv::with_agents(&[("boss", "employee")]), TestEnv::with_agents(&[("shop", "repo")]));
    let _sshd = local.add_host("box", &remote);

    let mut mcp = local.mcp("--scope employee --agent boss");
    assert!(mcp.call("list_agents", json!({})).to_string().contains("box:shop"));
    let sent = mcp.call("send_prompt", json!({"name": "box:shop", "text": "hello", "wait": true}));
    assert_eq!(sent["reply"], "hello");
    assert!(remote.read("prompts").contains("[from agent boss] hello"));
    assert_eq!(mcp.call("wait_for_agent", json!({"name": "box:shop"}))["name"], "box:shop");
    mcp.assert_refused("start_agent", json!({"name": "box:child"}), "will not do as a name");
    mcp.assert_refused("stop_agent", json!({"name": "box:shop"}), "is on another machine");

    remote.tmuster(&["send", "shop", "run cargo publish"]);
    let picker = local.terminal(120, &["tmuster", "pick"]);
    until(|| picker.screen(), |screen| screen.contains("box:shop") && screen.contains("wait"));
    picker.press(&["b", "o", "x"]);
    press_after(&picker, "2. Yes, always", &["C-y"], "approved for box:shop: Bash: cargo publish");

    remote.tmuster(&["wait", "shop", "--until", "done,idle"]);
    remote.tmuster(&["send", "shop", "run make clean"]);
    let server = local.serve(&["serve"]);
    let page = |path: &str| server.request(&format!("GET {path}"), &[&server.authorization()], "").body;
    until(|| page("/"), |inbox| inbox.contains("make clean") && inbox.contains("Yes"));
    assert!(page("/agents/box:shop").contains("on the host box"));
    let request = server.call("GET /v1/agents/box:shop", Value::Null, 200)["request"]["id"].take();
    server.call("POST /v1/agents/box:shop/approve", json!({"request": request}), 200);
    assert_eq!(remote.read_log("answers").len(), 2);
}
