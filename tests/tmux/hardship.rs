//! Hostile files, folders, clocks and crowds.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::stand_in::{PLUGIN, WATCHED};
use crate::support::{World, stdout, succeed, until, until_shown};

const NOBODY: u32 = 65_534;

#[test]
fn a_transcript_with_a_giant_line_bad_bytes_or_a_fifo_costs_only_detail() {
    let world = World::with_tmux("");
    let shop = world.claude("shop").finish("before", "b");
    world.list();
    let mut transcript = File::options().write(true).open(shop.transcript()).unwrap();
    transcript.seek(SeekFrom::End(400 << 20)).unwrap();
    transcript.write_all(b"\n\xff\xfe{\xc3\n").unwrap();
    let shop = shop.finish("after", "b");
    let began = Instant::now();
    assert_eq!(world.list()[0]["summary"], "after");
    assert!(began.elapsed() < Duration::from_secs(2));

    fs::remove_file(shop.transcript()).unwrap();
    nix::unistd::mkfifo(&shop.transcript(), nix::sys::stat::Mode::S_IRWXU).unwrap();
    shop.work();
    assert_eq!(world.states(), ["shop running"]);
    assert!(world.tmuster(&["doctor"]).contains("not a regular file"));
}

#[test]
fn a_locked_or_corrupt_database_costs_only_detail() {
    let world = World::with_tmux("");
    let path = world.write(".local/share/opencode/opencode.db", "");
    world.write("script", "printf '\\033]2;OC | Work\\007'; read -r line");
    let pane = world.window("main", &world.path("api"), &[&world.install("bin/opencode"), "../script"]);
    until(|| world.format(&pane, "#{pane_title}"), |title| title == "OC | Work");
    let holder = rusqlite::Connection::open(&path).unwrap();
    holder.execute_batch("CREATE TABLE session (id); BEGIN EXCLUSIVE").unwrap();
    assert!(world.tmuster(&["doctor"]).contains("database is locked"));
    assert_eq!(world.states(), ["api idle"]);
    drop(holder);
    fs::write(&path, "no database".repeat(1_000)).unwrap();
    assert!(world.tmuster(&["doctor"]).contains("not a database"));
    assert_eq!(world.states(), ["api idle"]);
}

#[test]
fn a_full_or_read_only_state_folder_costs_the_bar_nothing_and_start_says_so() {
    for spoil in ["cat /dev/zero >.local/state/filler 2>/dev/null", "mount -o remount,ro .local/state"] {
        let world = World::with_puppet();
        fs::create_dir_all(world.path(".local/state")).unwrap();
        // The mount is the new namespace's own.
        let script = format!(
            "mount -t tmpfs -o size=64k none .local/state; {spoil}; tmux new -d claude; \
             until tmuster status | grep -q idle; do sleep 0.05; done; tmuster status --format tmux; \
             tmuster start shop; echo \"exit $? with $(tmux list-panes -a | wc -l) pane\"; tmux kill-server"
        );
        let mut unshare = world.command("timeout");
        let output = unshare
            .args(["30", "unshare", "--user", "--map-current-user", "--keep-caps", "--mount", "sh", "-c", &script])
            .output()
            .unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert_eq!(stdout(&output), "⚪ 1 idle\nexit 2 with 1 pane", "{complaint}");
        assert!(complaint.lines().count() == 1 && complaint.contains("owner, mode and free space"), "{complaint}");
    }
}

#[test]
fn a_hundred_callers_at_once_agree_and_announce_once() {
    let world = World::with_tmux(PLUGIN);
    world.claude("shop").ask("ls", 0);
    let call = |index: usize| {
        let arguments: &[&str] = if index.is_multiple_of(2) { &["status"] } else { &["list", "--json"] };
        world.command("tmuster").args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    until_shown(|| world.tmuster(&["status"]), "1 wait");
    for output in (0..100).map(call).collect::<Vec<_>>().into_iter().map(|caller| caller.wait_with_output().unwrap()) {
        assert!(output.status.success() && output.stderr.is_empty() && stdout(&output).contains("wait"), "{output:?}");
    }
    assert_eq!(until_shown(|| world.tmuster(&["events"]), "agent:waiting").matches("agent:waiting").count(), 1);
}

#[test]
fn a_reused_pid_is_not_taken_for_the_agent_and_gets_no_signal() {
    let world = World::with_puppet();
    world.start("shop");
    let old = world.agent("shop")["pid"].to_string();
    let record = ".local/state/tmuster/agents/shop.json";
    let alive = world.read(record);
    world.tmuster(&["stop", "shop"]);
    let pane = world.window("agents", &world.home, &["cat"]);
    let heir = world.format(&pane, "#{pane_pid}");
    until(|| world.format(&pane, "#{pane_current_command}"), |command| command == "cat");
    world.write(record, &alive.replace(&format!("\"pid\": {old}"), &format!("\"pid\": {heir}")));
    fs::rename(world.path(format!(".claude/sessions/{old}.json")), world.path(format!(".claude/sessions/{heir}.json")))
        .unwrap();
    assert_eq!(world.lifecycles(), ["shop stopped null"]);
    world.tmuster(&["destroy", "shop"]);
    assert_eq!(world.format(&pane, "#{pane_pid} #{pane_dead}"), format!("{heir} 0"));
}

#[test]
fn what_was_stored_before_the_clock_was_set_back_holds_nothing_up() {
    let world = World::with_tmux("");
    let shop = world.claude("shop").work();
    until_shown(|| world.tmuster(&["events"]), "agent:running");
    let year = jiff::Timestamp::now().strftime("\"%Y-").to_string();
    let ledger = fs::read_dir(world.path(".local/state/tmuster/announced")).unwrap().next().unwrap().unwrap().path();
    for path in [ledger, world.path("run/tmuster/snapshot.json"), world.path("run/tmuster/memory.json")] {
        fs::write(&path, fs::read_to_string(&path).unwrap().replace(&year, "\"2999-")).unwrap();
    }
    let shop = shop.ask("ls", 0);
    assert!(world.tmuster(&["status"]).starts_with("🟡 1 wait"));
    until_shown(|| world.tmuster(&["events"]), "agent:waiting");
    shop.finish("a", "b");
    until_shown(|| world.tmuster(&["events"]), "agent:done");
}

#[test]
fn a_kill_at_any_point_of_a_write_loses_no_record_queue_or_roster() {
    let world = World::with_puppet();
    world.start("live");
    world.tmuster(&["create", "later", "--prompt", "first"]);
    let mut random = fastrand::Rng::with_seed(1);
    let mut acknowledged = vec!["first".to_owned()];
    for round in 0..120 {
        let word = format!("w{round}");
        world.tmux(&["rename-window", "-t", "agents:1", &word]);
        let verb: &[&str] = if round % 3 == 0 { &["create", &word] } else { &["send", "later", &word, "--queue"] };
        let mut writer = world.command("tmuster").args(verb).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_micros(random.u64(..80_000)));
        writer.kill().unwrap();
        acknowledged.extend(writer.wait().unwrap().success().then_some(word));
    }
    let (code, all) = world.attempt(&["list", "--all", "--json"]);
    let all = serde_json::from_str::<Value>(&all).unwrap().to_string() + &world.tmuster(&["tasks", "--json"]);
    assert!(code == 0 && acknowledged.iter().all(|word| all.contains(&format!("\"{word}\""))), "{all}");
    world.kill_server();
    assert!(world.tmuster(&["restore"]).starts_with("restored live"));
}

#[test]
fn a_look_that_finds_no_change_writes_no_state() {
    let world = World::with_tmux("");
    world.window("main", &world.path("shop"), &["claude", "-c", "read -r line"]);
    until_shown(|| world.tmuster(&["events"]), "agent:started");
    let stamps = || {
        world.list();
        let files = walkdir::WalkDir::new(world.path(".local/state")).into_iter().flatten();
        files.filter_map(|file| file.metadata().ok()?.modified().ok()).max()
    };
    until(|| [stamps(), stamps(), stamps()], |[first, .., last]| first == last);
}

#[test]
fn it_needs_no_home_and_no_runtime_folder() {
    let world = World::with_tmux("");
    world.claude("shop").work();
    let mut bare = world.command("tmuster");
    // Without HOME, the account's real home would be written to.
    bare.env_remove("HOME").env_remove("XDG_RUNTIME_DIR").env_remove("LANG");
    bare.envs(["XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, world.path("xdg"))));
    assert_eq!(succeed(bare.arg("status")), "🟢 1 run");
}

#[test]
fn a_shell_and_a_server_with_different_runtime_folders_share_one() {
    let world = World::with_tmux(WATCHED);
    let shop = world.claude("shop");
    let watcher = world.watcher(None);
    fs::create_dir(world.path("other")).unwrap();
    let elsewhere = |arguments: &[&str]| {
        succeed(world.command("tmuster").args(arguments).env("XDG_RUNTIME_DIR", world.path("other")))
    };
    until_shown(|| world.tmuster(&["status"]), "idle");
    elsewhere(&["report", "error", "--session", &shop.session()]);
    until(|| world.states(), |states| *states == ["shop error api"]);
    assert!(elsewhere(&["doctor"]).contains("it is running") && world.watcher(None) == watcher);
}

#[test]
fn nothing_that_it_writes_is_open_to_others() {
    let world = World::with_puppet();
    world.write(".config/tmuster/config.toml", "[[on]]\nevent = '*'\nrun = 'false'");
    world.write("kit/prompts/p.md", "text");
    world.commit("kit");
    let script = "umask 0; tmuster source add kit && tmuster start rev --template reviewer --worktree b --dir kit && tmuster send rev hi --queue";
    succeed(world.command("sh").args(["-c", script]));
    for top in ["run/tmuster", ".local/state/tmuster", ".local/share/tmuster"] {
        // What git checks out has git's modes, behind these folders.
        for entry in walkdir::WalkDir::new(world.path(top))
            .max_depth(2)
            .into_iter()
            .flatten()
            .filter(|entry| !entry.path_is_symlink())
        {
            assert!(entry.metadata().ok().is_none_or(|it| it.permissions().mode() & 0o077 == 0), "{entry:?}");
        }
    }
}

#[test]
#[ignore = "needs root, to be another user; tests/run includes it when it can"]
fn another_users_agents_are_not_listed_and_their_folder_is_not_used() {
    let world = World::with_tmux("");
    world.claude("mine").work();
    let mut theirs = world.command("/bin/bash");
    theirs
        .arg0("claude")
        .args(["-p", "-c", "printf claude >/proc/$$/comm; read -r line"])
        .uid(NOBODY)
        .current_dir("/")
        .stdin(Stdio::piped());
    let mut theirs = theirs.spawn().unwrap();
    until(|| fs::read_to_string(format!("/proc/{}/comm", theirs.id())).unwrap(), |name| name == "claude\n");
    let _none_yet = fs::remove_dir_all(world.path("run/tmuster"));
    fs::create_dir(world.path("run/tmuster")).unwrap();
    chown(world.path("run/tmuster"), Some(NOBODY), None).unwrap();
    assert_eq!(world.states(), ["mine running"]);
    assert!(world.tmuster(&["doctor"]).contains("is not a private folder of yours"));
    assert_eq!(fs::read_dir(world.path("run/tmuster")).unwrap().count(), 0);
    drop(theirs.stdin.take());
    theirs.wait().unwrap();
}
