//! Queues, schedules, and rules that prompt. No client is attached unless a test says so.

use std::fs;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::stand_in::WATCHED;
use crate::support::{World, until, until_shown};

impl World {
    fn outcomes(&self, name: &str) -> Vec<String> {
        let agenda: Value = serde_json::from_str(&self.tmuster(&["tasks", name, "--json"])).unwrap();
        agenda[0]["log"]
            .as_array()
            .unwrap()
            .iter()
            .map(|task| format!("{} {}", task["prompt"], task["state"]).replace('"', ""))
            .collect()
    }

    /// The processes that tmuster started in this world to deliver tasks.
    fn couriers(&self) -> Vec<i32> {
        let read = |pid: &i32, file: &str| fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
        let pids =
            fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.filter(|pid| {
            read(pid, "environ").contains(self.home.to_str().unwrap()) && read(pid, "cmdline").contains("\0deliver\0")
        })
        .collect()
    }

    fn kill_couriers(&self) {
        for pid in self.couriers() {
            let _already_gone = kill(Pid::from_raw(pid), Signal::SIGKILL);
        }
    }
}

#[test]
fn tasks_go_one_at_a_time_by_priority_and_can_be_cancelled() {
    let world = World::with_puppet();
    world.start("shop");
    world.tmuster(&["send", "shop", "slow"]);
    for (prompt, priority) in [("low", "-1"), ("fail", "0"), ("run ls", "5"), ("unwanted", "0"), ("plain", "0")] {
        world.tmuster(&["send", "shop", prompt, "--queue", "--priority", priority]);
    }
    world.tmuster(&["tasks", "shop", "--cancel", "4"]);
    world.refuses(&["tasks", "shop", "--cancel", "4"], 1, "no such task");
    world.tmuster(&["interrupt", "shop"]);
    world.tmuster(&["wait", "shop", "--until", "waiting", "--timeout", "30s"]);
    until_shown(|| world.tmuster(&["tasks"]), "running (priority 5)");
    world.tmuster(&["approve", "shop"]);
    let expected = ["low done", "fail failed", "run ls done", "unwanted cancelled", "plain done"];
    until(|| world.outcomes("shop"), |outcomes| *outcomes == expected);
    assert_eq!(world.logged("prompts"), ["slow", "run ls", "fail", "plain", "low"]);
}

#[test]
fn a_task_waits_for_a_draft_and_for_the_users_typing() {
    let world = World::with_puppet();
    world.start_tmux("");
    let pane = world.by_hand("main", "shop", "claude");
    world.tmux(&["select-window", "-t", &pane]);
    let terminal = world.attach("main");
    terminal.press(&["mine"]);
    until_shown(|| world.screen(&pane), "mine");
    world.tmuster(&["send", "shop", "theirs", "--queue"]);
    until_shown(|| world.tmuster(&["tasks"]), "you are typing in its pane");
    world.tmux(&["detach-client", "-t", &terminal.tty]);
    until_shown(|| world.tmuster(&["tasks"]), "has a draft");
    world.tmux(&["send-keys", "-t", &pane, "C-u"]);
    until(|| world.outcomes("shop"), |outcomes| *outcomes == ["theirs done"]);
}

#[test]
fn a_task_that_meets_a_draft_at_the_last_moment_stays_queued() {
    let world = World::with_puppet();
    let pane = world.start("shop");
    let press = |keys: &str| world.tmux(&["send-keys", "-t", &pane, keys]);
    press("first");
    until_shown(|| world.screen(&pane), "first");
    world.tmuster(&["send", "shop", "theirs", "--queue"]);
    until_shown(|| world.tmuster(&["tasks"]), "has a draft");

    // The lock holds the courier between finding the box empty and typing.
    let path = world.path(".local/state/tmuster/queues.lock");
    let lock = fs::File::open(&path).unwrap();
    lock.lock().unwrap();
    press("C-u");
    let awaits_lock = |pid: &i32| {
        let files = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        files.filter_map(|file| fs::read_link(file.path()).ok()).any(|target| target == path)
    };
    until(|| world.couriers(), |couriers| couriers.iter().any(awaits_lock));
    press("second");
    until_shown(|| world.screen(&pane), "second");
    drop(lock);

    until_shown(|| world.tmuster(&["tasks", "shop"]), "second");
    press("C-u");
    assert_eq!(until(|| world.outcomes("shop"), |outcomes| !outcomes.is_empty()), ["theirs done"]);
}

#[test]
fn kills_lose_no_task_and_deliver_none_twice() {
    let world = World::with_puppet();
    world.start_tmux(WATCHED);
    world.tmuster(&["create", "shop"]);
    let prompts: Vec<String> = (0..8).map(|number| format!("task {number}")).collect();
    prompts.iter().for_each(|prompt| drop(world.tmuster(&["send", "shop", prompt, "--queue"])));
    let pane = world.start("shop");
    let queue = || world.read(".local/state/tmuster/queues/shop.json");
    let mut killed = None;
    for state in ["\"running\"", "\"sending\""] {
        crate::support::poll_every(std::time::Duration::from_millis(2), crate::support::PATIENCE, queue, |queue| {
            queue.contains(state)
        })
        .unwrap();
        world.kill_couriers();
        let watcher = world.watcher(killed);
        kill(watcher, Signal::SIGKILL).unwrap();
        killed = Some(watcher);
        // Any look starts another watcher, and that another courier.
        let starts = || (world.list(), world.journal().matches("watch:start").count()).1;
        let before = world.journal().matches("watch:start").count();
        until(starts, |count| *count > before);
    }
    // What was in doubt may stand in the box, as a draft.
    world.tmux(&["send-keys", "-t", &pane, "C-u"]);
    let outcomes = until(|| world.outcomes("shop"), |outcomes| outcomes.len() == prompts.len());
    for (prompt, outcome) in prompts.iter().zip(&outcomes) {
        let times = world.logged("prompts").iter().filter(|sent| *sent == prompt).count();
        assert!(
            (outcome.ends_with("done") && times == 1) || (outcome.ends_with("in-doubt") && times <= 1),
            "{outcomes:?}"
        );
    }
}

#[test]
fn schedules_fire_by_time_and_by_event_with_no_client_or_plugin() {
    let world = World::with_puppet();
    let template = "archetype = 'employee'\n[[schedule]]\nevery = '2s'\nprompt = 'tick'\n[[schedule]]\ncron = '0 9 1 1 *'\nprompt = 'new year'\n\
                    [[schedule]]\non = 'user:deployed'\nprompt = 'check {text}'";
    world.shelve("templates/clerk.toml", template);
    world.tmuster(&["start", "clerk", "--template", "clerk"]);
    until(|| world.logged("prompts").len(), |count| *count >= 2);
    world.tmuster(&["emit", "user:deployed", "v2"]);
    until_shown(|| world.read("prompts"), "check v2");
    let tasks = world.tmuster(&["tasks"]);
    assert!(tasks.contains(" Jan 01 09:00:00") && tasks.contains("on user:deployed"), "{tasks}");
    assert!(world.journal().contains("heartbeat:tick"));
}

#[test]
fn a_rule_can_prompt_another_agent_and_such_a_loop_stops() {
    let world = World::with_puppet();
    world.start_tmux(WATCHED);
    world.shelve("workflows/relay.toml", "[[on]]\nevent = 'agent:done'\nto = 'pong'\nprompt = '{name}: {text}'");
    world.shelve("templates/relay.toml", "workflows = ['relay']");
    world.write(
        ".config/tmuster/config.toml",
        "[[on]]\nevent = 'agent:done'\nagent = 'pong'\nto = 'ping'\nprompt = 'back'",
    );
    world.tmuster(&["start", "ping", "--template", "relay"]);
    world.start("pong");
    world.tmuster(&["send", "ping", "serve"]);
    until_shown(|| world.read(".local/state/tmuster/log.jsonl"), "4 rules in a row");
    assert_eq!(world.logged("prompts"), ["serve", "ping: serve", "back", "ping: back", "back"]);
}
