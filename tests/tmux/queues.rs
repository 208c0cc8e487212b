//! Queues, schedules, and rules that prompt. No client is attached unless a test says so.

use std::fs;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::stub_agent::PLUGIN_WITH_WATCHER;
use crate::support::processes;
use crate::support::{TestEnv, succeed, until, until_shown};

impl TestEnv {
    pub fn outcomes(&self, name: &str) -> Vec<String> {
        let tasks: Value = serde_json::from_str(&self.tmuster(&["tasks", name, "--json"])).unwrap();
        tasks[0]["log"]
            .as_array()
            .unwrap()
            .iter()
            .map(|task| format!("{} {}", task["prompt"], task["state"]).replace('"', ""))
            .collect()
    }

    /// The processes that tmuster started in this environment to deliver tasks.
    fn delivery_pids(&self) -> Vec<i32> {
        processes::find(self.home.to_str().unwrap(), " deliver ")
    }

    fn kill_deliveries(&self) {
        for pid in self.delivery_pids() {
            let _already_gone = kill(Pid::from_raw(pid), Signal::SIGKILL);
        }
    }
}

#[test]
fn tasks_go_one_at_a_time_by_priority_and_can_be_cancelled() {
    let env = TestEnv::with_fake_agent();
    env.start("shop");
    env.tmuster(&["send", "shop", "slow"]);
    for (prompt, priority) in [("low", "-1"), ("fail", "0"), ("run ls", "5"), ("unwanted", "0"), ("plain", "0")] {
        env.tmuster(&["send", "shop", prompt, "--queue", "--priority", priority]);
    }
    env.tmuster(&["tasks", "shop", "--cancel", "4"]);
    env.assert_exit(&["tasks", "shop", "--cancel", "4"], 1, "no such task");
    env.tmuster(&["interrupt", "shop"]);
    env.tmuster(&["wait", "shop", "--until", "waiting", "--timeout", "30s"]);
    until_shown(|| env.tmuster(&["tasks"]), "running (priority 5)");
    env.tmuster(&["approve", "shop"]);
    let expected = ["low done", "fail failed", "run ls done", "unwanted cancelled", "plain done"];
    until(|| env.outcomes("shop"), |outcomes| *outcomes == expected);
    assert_eq!(env.read_log("prompts"), ["slow", "run ls", "fail", "plain", "low"]);
}

#[test]
fn a_task_waits_for_a_draft_and_for_the_users_typing() {
    let env = TestEnv::with_fake_agent();
    env.start_tmux("");
    let pane = env.start_by_hand("main", "shop", "claude");
    env.tmux(&["select-window", "-t", &pane]);
    let terminal = env.attach("main");
    terminal.press(&["mine"]);
    until_shown(|| env.screen(&pane), "mine");
    env.tmuster(&["send", "shop", "theirs", "--queue"]);
    until_shown(|| env.tmuster(&["tasks"]), "you are typing in its pane");
    env.tmux(&["detach-client", "-t", &terminal.tty]);
    until_shown(|| env.tmuster(&["tasks"]), "has a draft");
    env.tmux(&["send-keys", "-t", &pane, "C-u"]);
    until(|| env.outcomes("shop"), |outcomes| *outcomes == ["theirs done"]);
}

#[test]
fn a_task_that_meets_a_draft_at_the_last_moment_stays_queued() {
    let env = TestEnv::with_fake_agent();
    let pane = env.start("shop");
    let press = |keys: &str| env.tmux(&["send-keys", "-t", &pane, keys]);
    press("first");
    until_shown(|| env.screen(&pane), "first");
    env.tmuster(&["send", "shop", "theirs", "--queue"]);
    until_shown(|| env.tmuster(&["tasks"]), "has a draft");

    // The lock pauses the delivery process after it finds the input box empty, and before it types.
    let path = env.path(".local/state/tmuster/queues.lock");
    let lock = fs::File::open(&path).unwrap();
    lock.lock().unwrap();
    press("C-u");
    let awaits_lock = |pid: &i32| processes::open_files(pid).contains(&path);
    until(|| env.delivery_pids(), |delivery_pids| delivery_pids.iter().any(awaits_lock));
    press("second");
    until_shown(|| env.screen(&pane), "second");
    drop(lock);

    until_shown(|| env.tmuster(&["tasks", "shop"]), "second");
    press("C-u");
    assert_eq!(until(|| env.outcomes("shop"), |outcomes| !outcomes.is_empty()), ["theirs done"]);
}

#[test]
fn kills_lose_no_task_and_deliver_none_twice() {
    let env = TestEnv::with_fake_agent();
    env.start_tmux(PLUGIN_WITH_WATCHER);
    env.tmuster(&["create", "shop"]);
    let prompts: Vec<String> = (0..8).map(|number| format!("task {number}")).collect();
    prompts.iter().for_each(|prompt| drop(env.tmuster(&["send", "shop", prompt, "--queue"])));
    let pane = env.start("shop");
    let queue = || env.read(".local/state/tmuster/queues/shop.json");
    let mut killed = None;
    for state in ["\"running\"", "\"sending\""] {
        crate::support::poll_every(std::time::Duration::from_millis(2), crate::support::WAIT_TIMEOUT, queue, |queue| {
            queue.contains(state)
        })
        .unwrap();
        env.kill_deliveries();
        let watcher = env.watcher(killed);
        kill(watcher, Signal::SIGKILL).unwrap();
        killed = Some(watcher);
        // Any scan starts a new watcher, which starts a new delivery process.
        let starts = || (env.list(), env.journal().matches("watch:start").count()).1;
        let before = env.journal().matches("watch:start").count();
        until(starts, |count| *count > before);
    }
    // The text of an `in-doubt` task may still be in the input box as a draft.
    env.tmux(&["send-keys", "-t", &pane, "C-u"]);
    let outcomes = until(|| env.outcomes("shop"), |outcomes| outcomes.len() == prompts.len());
    for (prompt, outcome) in prompts.iter().zip(&outcomes) {
        let times = env.read_log("prompts").iter().filter(|sent| *sent == prompt).count();
        assert!(
            (outcome.ends_with("done") && times == 1) || (outcome.ends_with("in-doubt") && times <= 1),
            "{outcomes:?}"
        );
    }
}

#[test]
fn schedules_fire_by_time_and_by_event_with_no_client_or_plugin() {
    let env = TestEnv::with_fake_agent();
    let template = "archetype = 'employee'\n[[schedule]]\nevery = '2s'\nprompt = 'tick'\n[[schedule]]\ncron = '0 9 1 1 *'\nprompt = 'new year'\n\
                    [[schedule]]\non = 'user:deployed'\nprompt = 'check {text}'";
    env.write_library("templates/clerk.toml", template);
    env.tmuster(&["start", "clerk", "--template", "clerk"]);
    until(|| env.read_log("prompts").len(), |count| *count >= 2);
    env.tmuster(&["emit", "user:deployed", "v2"]);
    until_shown(|| env.read("prompts"), "check v2");
    let tasks = env.tmuster(&["tasks"]);
    assert!(tasks.contains(" Jan 01 09:00:00") && tasks.contains("on user:deployed"), "{tasks}");
    assert!(env.journal().contains("heartbeat:tick"));
}

#[test]
fn a_rule_can_prompt_another_agent_and_such_a_loop_stops() {
    let env = TestEnv::with_fake_agent();
    env.start_tmux(PLUGIN_WITH_WATCHER);
    env.write_library("workflows/relay.toml", "[[on]]\nevent = 'agent:done'\nto = 'pong'\nprompt = '{name}: {text}'");
    env.write_library("templates/relay.toml", "workflows = ['relay']");
    env.write(
        ".config/tmuster/config.toml",
        "[[on]]\nevent = 'agent:done'\nagent = 'pong'\nto = 'ping'\nprompt = 'back'",
    );
    env.tmuster(&["start", "ping", "--template", "relay"]);
    env.start("pong");
    env.tmuster(&["send", "ping", "serve"]);
    until_shown(|| env.read(".local/state/tmuster/log.jsonl"), "4 rules in a row");
    assert_eq!(env.read_log("prompts"), ["serve", "ping: serve", "back", "ping: back", "back"]);
}

#[test]
fn a_task_with_if_ok_runs_only_after_a_success() {
    let env = TestEnv::with_fake_agent();
    env.tmuster(&["create", "shop"]);
    env.tmuster(&["send", "shop", "build", "--queue"]);
    let queued = env.tmuster(&["send", "shop", "fail", "--queue", "--if-ok"]);
    assert_eq!(queued, "queued task 2 for shop, to run only if task 1 succeeds");
    env.tmuster(&["send", "shop", "deploy", "--queue", "--if-ok"]);
    env.tmuster(&["send", "shop", "announce", "--queue", "--if-ok"]);
    env.tmuster(&["send", "shop", "regardless", "--queue"]);
    env.start("shop");
    let expected = ["build done", "fail failed", "deploy skipped", "announce skipped", "regardless done"];
    until(|| env.outcomes("shop"), |outcomes| *outcomes == expected);
    assert_eq!(env.read_log("prompts"), ["build", "fail", "regardless"]);
    assert_eq!(env.agent("shop")["failedTask"]["sender"], "user");
    env.assert_exit(&["send", "shop", "now", "--if-ok"], 2, "--queue");
}

#[test]
fn an_answered_task_is_done_after_the_clock_was_set_back() {
    let env = TestEnv::with_fake_agent();
    succeed(env.command("tmuster").args(["start", "shop"]).env("FAKE_AGENT_CLOCK_BACK", "1"));
    env.tmuster(&["send", "shop", "one", "--queue"]);
    until(|| env.outcomes("shop"), |outcomes| *outcomes == ["one done"]);
    assert_eq!(env.agent("shop")["status"], "done");
}

#[test]
fn a_hand_started_agent_gets_its_own_tasks_and_not_those_of_a_stopped_agent_of_its_name() {
    let env = TestEnv::with_fake_agent();
    env.start_tmux("");
    env.start("shop");
    env.tmuster(&["stop", "shop"]);
    env.tmuster(&["send", "shop", "managed", "--queue"]);
    env.start_by_hand("main", "shop", "claude");
    env.tmuster(&["send", "shop", "by hand", "--queue"]);
    until(|| env.outcomes("shop"), |outcomes| *outcomes == ["by hand done"]);
    let session = env.agent("shop")["sessionId"].as_str().unwrap().to_owned();
    env.assert_exit(&["stop", "shop"], 0, &format!("tmuster resume {session}"));
    env.tmuster(&["start", "shop"]);
    until(|| env.read_log("prompts"), |prompts| *prompts == ["by hand", "managed"]);
}
