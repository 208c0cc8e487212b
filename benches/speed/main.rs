//! Times the hot paths with hyperfine, beside floors from the same run. Run it with `scripts/bench`.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/tmux/stand_in.rs"]
mod stand_in;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/mod.rs"]
mod support;

mod others;
mod watcher;

use std::fs;

use serde_json::Value;
use stand_in::StandIn;
use support::{World, succeed, until};

const AGENTS: usize = 20;
const PANES: usize = 50;
const PROCESSES: usize = 500;
const TRANSCRIPT_BYTES: usize = 10 << 20;
/// Floor and subject take turns, so that a busy moment hits both.
const ROUNDS: usize = 10;
const TURN: &str = include_str!(
    "../../tests/recordings/claude/turn-finished/home/.claude/projects/-home-dev-projects-shop/6445d86e-c515-45dc-945a-a4ab55431bdc.jsonl"
);

#[derive(Clone, Copy, PartialEq)]
enum Mood {
    Mixed,
    AtRest,
}

fn main() {
    let parts: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    for (name, part) in [("calls", calls as fn()), ("watcher", watcher::measure)] {
        if parts.is_empty() || parts.iter().any(|wanted| wanted == name) {
            part();
        }
    }
}

fn calls() {
    let world = World::with_tmux(stand_in::PLUGIN);
    populate(&world, Mood::Mixed);
    if let Some(script) = std::env::var_os("BENCH_SCRIPT") {
        // For profiling: runs a script of yours among the benchmark's agents.
        world.command("sh").arg(script).status().unwrap();
        return;
    }
    let tmux = which::which("tmux").unwrap().display().to_string();
    let (status, list) = ("bin/tmuster status --format tmux", "bin/tmuster list --json");
    let panes = format!("{tmux} list-panes -a");
    println!("| Command | Median | Floor | Ratio | Peak memory |\n|---|---|---|---|---|");
    compare(&world, "`status`, fresh snapshot", status, "/bin/true", None);
    compare(&world, "`list --json`", list, &panes, None);
    compare(&world, "`list --json`, no cache", list, &panes, Some("rm -rf run/tmuster"));
    zsh_prompt(&world);
}

/// The time from the first `precmd` hook to the last, in a real zsh on a terminal.
fn zsh_prompt(world: &World) {
    let startup = "zmodload zsh/datetime\nbefore() { began=$EPOCHREALTIME }\nprecmd_functions=(before)\n\
                   eval \"$(tmuster init zsh)\"\nafter() { print $(((EPOCHREALTIME - began) * 1000)) >>prompts }\n\
                   precmd_functions+=(after)\n";
    world.write(".zshrc", startup);
    let terminal = world.terminal(80, &["zsh", "-d"]);
    let times = || {
        fs::read_to_string(world.path("prompts")).unwrap_or_default().lines().flat_map(str::parse).collect::<Vec<f64>>()
    };
    for count in 1..=100 {
        until(times, |times| times.len() >= count);
        terminal.press(&["true", "Enter"]);
    }
    println!("| Added to a zsh prompt | {:.2} ms | | | |", median(times()));
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Returns the stand-ins for Claude Code.
fn populate(world: &World, mood: Mood) -> Vec<StandIn<'_>> {
    others::start(world, TRANSCRIPT_BYTES, mood);
    let claude = |index: usize| {
        let agent = world.claude(&format!("project-{index}")).finish("a", "b");
        fs::write(agent.transcript(), TURN.repeat(TRANSCRIPT_BYTES / TURN.len())).unwrap();
        match index % 4 {
            0 if mood == Mood::Mixed => agent.ask("cargo test", 200),
            1 if mood == Mood::Mixed => agent.work(),
            _ => agent.finish("Tidy the checkout flow", &"It is tidy now. ".repeat(40)),
        }
    };
    let agents = (0..AGENTS - others::COUNT).map(claude).collect();
    (AGENTS + 2..PANES).for_each(|_| drop(world.window("main", &world.home, &["cat"])));
    let running =
        || fs::read_dir("/proc").unwrap().flatten().filter(|entry| entry.path().join("cmdline").exists()).count();
    // They end with their pane.
    let filler = format!("for i in $(seq {}); do sleep 3600 & done; wait", PROCESSES.saturating_sub(running()));
    world.window("main", &world.home, &["sh", "-c", &filler]);
    until(running, |count| *count >= PROCESSES);
    let with_prompts = || world.list().iter().filter(|agent| agent["summary"].is_string()).count();
    until(with_prompts, |count| *count == AGENTS);
    succeed(&mut world.command("sync"));
    agents
}

fn compare(world: &World, name: &str, command: &str, floor: &str, prepare: Option<&str>) {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        let mut hyperfine = world.command("hyperfine");
        hyperfine.args(["-N", "--warmup", "3", "--runs", "30", "--export-json", "times.json", command, floor]);
        succeed(hyperfine.args(prepare.map(|prepare| ["--prepare", prepare]).into_iter().flatten()));
        let report: Value = serde_json::from_str(&fs::read_to_string(world.path("times.json")).unwrap()).unwrap();
        for (times, result) in times.iter_mut().zip(report["results"].as_array().unwrap()) {
            times.extend(result["times"].as_array().unwrap().iter().map(|time| time.as_f64().unwrap() * 1_000.0));
        }
    }
    let [time, floor_time] = times.map(median);
    let measure = format!("{}; env time -f %M {command} 2>&1 >/dev/null", prepare.unwrap_or(command));
    let kilobytes: f64 = succeed(world.command("sh").args(["-c", &measure])).lines().last().unwrap().parse().unwrap();
    let floor = floor.rsplit('/').next().unwrap();
    println!(
        "| {name} | {time:.2} ms | `{floor}`, {floor_time:.2} ms | {:.1} | {:.1} MB |",
        time / floor_time,
        kilobytes / 1_000.0
    );
}
