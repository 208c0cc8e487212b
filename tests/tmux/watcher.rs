//! The watcher: that it starts, keeps up, survives and leaves. No client is attached, and nothing else looks.

use std::fs;
use std::process::{Child, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::stand_in::{StandIn, WATCHED};
use crate::support::{PATIENCE, World, poll, succeed, until, until_shown};

/// A `watch` that the test started, ended with it.
pub struct Watch(Child);

impl Drop for Watch {
    fn drop(&mut self) {
        let _already_gone = (self.0.kill(), self.0.wait());
    }
}

impl World {
    pub fn watch(&self, output: &str, arguments: &[&str]) -> Watch {
        let output = fs::File::create(self.path(output)).unwrap();
        Watch(self.command("tmuster").arg("watch").args(arguments).stdout(output).spawn().unwrap())
    }

    #[track_caller]
    fn shows(&self, agent: &StandIn<'_>, state: &str) {
        until(|| self.format(&agent.pane, "#{@tmuster-state}"), |shown| shown == state);
    }
}

fn is_alive(pid: Pid) -> bool {
    fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|words| !words.is_empty())
}

#[test]
fn the_plugin_starts_one_which_follows_agents_and_leaves_with_the_server() {
    let world = World::with_tmux(&WATCHED.repeat(2));
    let watcher = world.watcher(None);
    let shop = world.claude("shop");
    world.shows(&shop, "idle");
    let shop = shop.ask("ls", 0);
    world.shows(&shop, "waiting");
    world.tmux(&["respawn-pane", "-k", "-t", &shop.pane, "cat"]);
    world.shows(&shop, "");
    until(|| world.processes_with("\0--background"), |count| *count == 1);

    world.tmux(&["kill-server"]);
    until(|| is_alive(watcher), |alive| !alive);
    assert!(world.read(".local/state/tmuster/events.jsonl").lines().last().unwrap().contains("watch:stop"));
    world.start_tmux(WATCHED);
    world.watcher(Some(watcher));
}

#[test]
fn switched_off_it_leaves_and_is_not_started_again() {
    let world = World::with_tmux(WATCHED);
    let watcher = world.watcher(None);
    world.tmux(&["set", "-g", "@tmuster-watch", "Off"]);
    until(|| is_alive(watcher), |alive| !alive);
    assert!(world.tmuster(&["doctor"]).contains("none is wanted"));
    until(|| world.processes_with("--background"), |count| *count == 0);
}

#[test]
fn a_killed_one_is_covered_for_and_started_again() {
    let world = World::with_tmux(WATCHED);
    let shop = world.claude("shop");
    let first = world.watcher(None);
    world.shows(&shop, "idle");
    let terminal = world.attach("main");
    let shell = fs::read_to_string(format!("/proc/{first}/stat")).unwrap().split(' ').nth(3).unwrap().parse().unwrap();
    for pid in [Pid::from_raw(shell), first] {
        kill(pid, Signal::SIGKILL).unwrap();
    }
    shop.ask("ls", 0);
    until_shown(|| terminal.bar(), "wait");
    world.watcher(Some(first));
}

#[test]
fn a_killed_one_comes_back_with_no_client_and_no_call() {
    let world = World::with_tmux(WATCHED);
    let first = world.watcher(None);
    kill(first, Signal::SIGKILL).unwrap();
    world.watcher(Some(first));
    world.tmux(&["kill-server"]);
    until(|| world.processes_with("--background"), |count| *count == 0);
}

#[test]
fn a_suspended_one_is_covered_for_and_goes_on() {
    let world = World::with_tmux(WATCHED);
    let shop = world.claude("shop");
    let watcher = world.watcher(None);
    world.shows(&shop, "idle");
    kill(watcher, Signal::SIGSTOP).unwrap();
    let shop = shop.ask("ls", 0);
    let covered = poll(PATIENCE, || world.tmuster(&["status"]), |line| line.contains("wait"));
    kill(watcher, Signal::SIGCONT).unwrap();
    covered.unwrap();
    world.shows(&shop.work(), "running");
}

#[test]
fn it_outlives_its_runtime_folder_a_hung_server_and_a_new_config() {
    let world = World::with_tmux(WATCHED);
    let shop = world.claude("shop").ask("ls", 0);
    let watcher = world.watcher(None);
    until_shown(|| world.read(".local/state/tmuster/events.jsonl"), "agent:waiting");
    until(|| fs::remove_dir_all(world.path("run/tmuster")), Result::is_ok).unwrap();
    until(|| world.path("run/tmuster/watch.lock").exists(), |exists| *exists);

    let server = Pid::from_raw(world.format("main", "#{pid}").parse().unwrap());
    kill(server, Signal::SIGSTOP).unwrap();
    let shop = shop.finish("go on", "finished meanwhile");
    let read = || world.read(".local/state/tmuster/events.jsonl");
    let journal = poll(PATIENCE, read, |journal| journal.contains("agent:done"));
    kill(server, Signal::SIGCONT).unwrap();
    assert_eq!(journal.unwrap().matches("agent:waiting").count(), 1);
    world.shows(&shop, "done");

    world.write(".config/tmuster/config.toml", "[labels]\ndone = 'over'");
    until_shown(|| world.format(&shop.pane, "#{@tmuster-badge}"), "over");
    assert!(is_alive(watcher) && world.watcher(None) == watcher);
}

#[test]
fn a_filter_that_never_ends_costs_only_itself() {
    let world = World::with_tmux(WATCHED);
    let shop = world.claude("shop");
    let watcher = world.watcher(None);
    world.write(".config/tmuster/filters.lua", "string.rep('a', 60):match(string.rep('a*', 30) .. 'b')");
    until(|| world.processes_with("--resume-without-filters"), |count| *count == 1);
    let shop = shop.ask("ls", 0);
    world.shows(&shop, "waiting");
    world.write(".config/tmuster/filters.lua", "return { badge = function() return 'mended' end }");
    until_shown(|| world.format(&shop.pane, "#{@tmuster-badge}"), "mended");
    assert_eq!(world.watcher(None), watcher);
}

#[test]
fn it_gives_way_to_an_upgraded_binary() {
    let world = World::new();
    let install = |name: &str| {
        // Another thread's child could hold a file that this process wrote, and it would not run.
        succeed(world.command("cp").args([env!("CARGO_BIN_EXE_tmuster"), "next"]));
        fs::rename(world.path("next"), world.path(name)).unwrap();
    };
    install("bin/tmuster");
    world.start_tmux(WATCHED);
    let watcher = world.watcher(None);
    let running = || fs::read_link(format!("/proc/{watcher}/exe")).unwrap_or_default();
    install("bin/tmuster");
    until(running, |path| *path == world.path("bin/tmuster"));

    install("elsewhere");
    succeed(world.command(world.path("elsewhere")).args(["init", "tmux"]));
    until(running, |path| *path == world.path("elsewhere"));
}

#[test]
fn a_second_one_prints_and_takes_over() {
    let world = World::with_tmux("");
    let first = world.watch("first", &["--json"]);
    until_shown(|| world.read("first"), "watch:start");
    let _second = world.watch("second", &[]);
    until(|| world.tmuster(&["emit", "user:ping"]) + &world.read("second"), |text| text.contains("user:ping"));
    let shop = world.claude("shop").ask("cargo publish", 0);
    world.shows(&shop, "waiting");
    let text = until_shown(|| world.read("second"), "agent:waiting   shop  (permission) Bash: cargo publish");
    assert!(!text.contains("watch:start"), "{text}");

    kill(Pid::from_raw(first.0.id() as i32), Signal::SIGTERM).unwrap();
    until_shown(|| world.read("first"), "watch:stop");
    until_shown(|| world.read("second"), "watch:start");
    world.shows(&shop.work(), "running");
    assert_eq!(world.read("first").matches("agent:waiting").count(), 1);
}

#[test]
fn it_ends_quietly_when_its_reader_does() {
    let world = World::with_tmux("");
    let output = world.command("sh").args(["-c", "tmuster watch | head -1"]).stderr(Stdio::piped()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("watch:start") && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn with_no_inotify_watches_left_it_polls() {
    let world = World::new();
    world.install("bin/claude");
    world.write("tmux.conf", WATCHED);
    // The limit is the new namespace's own, so the machine's stays as it is.
    let script = "echo 0 >/proc/sys/user/max_inotify_watches && tmux -f tmux.conf new-session -d -s main";
    succeed(world.command("unshare").args(["--user", "--map-current-user", "--keep-caps", "sh", "-c", script]));
    let shop = world.claude("shop");
    until_shown(|| world.read(".local/state/tmuster/log.jsonl"), "so it polls them");
    world.shows(&shop.ask("ls", 0), "waiting");
}

#[test]
fn it_hears_an_agent_that_has_only_a_title() {
    let world = World::with_tmux(WATCHED);
    let patterns = "[[title]]\npattern = '^ask'\nstatus = 'waiting'\n[[title]]\npattern = '^rest'\nstatus = 'idle'";
    world.write(".config/tmuster/agents/robot.toml", patterns);
    world.write("script", "while read -r title; do printf '\\033]2;%s\\007' \"$title\"; done");
    let pane = world.window("main", &world.home, &[&world.install("bin/robot"), "script"]);
    for (title, state) in [("rest", "idle"), ("ask", "waiting")] {
        world.type_line(&pane, title);
        until(|| world.format(&pane, "#{@tmuster-state}"), |shown| shown == state);
    }
}
