//! Times the hot paths with hyperfine, beside floors from the same run. Run it with `scripts/bench`.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/tmux/stand_in.rs"]
mod stand_in;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/mod.rs"]
mod support;

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/tmux/puppet.rs"]
mod puppet;

mod others;
mod stage;
mod timing;
mod watcher;

use std::fs;
use std::time::{Duration, Instant};

use stage::{Size, populate};
use support::{PATIENCE, World, poll_every, until};
use timing::{Race, median};

const LIST: &str = "bin/tmuster list --json";
const PEERS: [&str; 3] = ["claude agents --json", "ai-devkit agent list --json", "abtop --json"];

fn main() {
    let parts: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    // `scale` is last, since its thousands of processes take a while to end.
    for (name, part) in [("calls", calls as fn()), ("acts", acts), ("watcher", watcher::measure), ("scale", scale)] {
        if parts.is_empty() || parts.iter().any(|wanted| wanted == name) {
            part();
        }
    }
}

fn list_panes() -> String {
    format!("{} list-panes -a", which::which("tmux").unwrap().display())
}

fn calls() {
    let world = World::with_tmux(stand_in::PLUGIN);
    populate(&world, stage::USUAL);
    if let Some(script) = std::env::var_os("BENCH_SCRIPT") {
        // For profiling: runs a script of yours among the benchmark's agents.
        world.command("sh").arg(script).status().unwrap();
        return;
    }
    println!("| Command | Median | Floor | Ratio | Peak memory |\n|---|---|---|---|---|");
    let rows = [
        ("`status`, fresh snapshot", "bin/tmuster status --format tmux", "/bin/true".to_owned(), None),
        ("`list --json`", LIST, list_panes(), None),
        ("`list --json`, no cache", LIST, list_panes(), Some("rm -rf run/tmuster")),
    ];
    for (name, command, floor, prepare) in rows {
        let [time, floor_time] = Race { prepare, ..timing::USUAL }.run(&world, [command, &floor]);
        let floor = floor.rsplit('/').next().unwrap();
        let memory = timing::peak_megabytes(&world, command, prepare);
        println!(
            "| {name} | {time:.2} ms | `{floor}`, {floor_time:.2} ms | {:.1} | {memory:.1} MB |",
            time / floor_time
        );
    }
    zsh_prompt(&world);
    picker(&world);
    peers(&world);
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

/// From sending the key to finding rows on the terminal, with the tmux calls that do both.
fn picker(world: &World) {
    let terminal = world.attach("main");
    let shows_rows = |wanted: bool| {
        poll_every(
            Duration::from_millis(1),
            PATIENCE,
            || terminal.screen().contains("Bash: cargo test"),
            |shows| *shows == wanted,
        )
        .unwrap()
    };
    let open = |_| {
        let began = Instant::now();
        terminal.press(&["C-b", "A"]);
        shows_rows(true);
        let time = began.elapsed().as_secs_f64() * 1_000.0;
        terminal.press(&["Escape"]);
        shows_rows(false);
        std::thread::sleep(Duration::from_millis(100));
        time
    };
    println!("| Picker, key press to rows | {:.0} ms | | | |", median((0..21).map(open).collect()));
    world.tmux(&["detach-client", "-t", &terminal.tty]);
}

/// With no network, since they are other people's programs.
fn peers(world: &World) {
    println!("\n| Peer | Median | Times `list --json` |\n|---|---|---|");
    let sandbox = &["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
    for peer in PEERS {
        let (program, arguments) = peer.split_once(' ').unwrap();
        let Ok(path) = which::which(program) else {
            println!("| `{peer}` | not installed | |");
            continue;
        };
        let [time, own] = Race { rounds: 1, runs: 8, sandbox, ..timing::USUAL }
            .run(world, [&format!("{} {arguments}", path.display()), LIST]);
        println!("| `{peer}` | {time:.0} ms | {:.0} |", time / own);
    }
}

/// The stand-in answers at once, so the time is tmuster's own.
fn acts() {
    let world = World::with_puppet();
    let names = |count: usize| (0..count).map(|index| format!("item{index}")).collect::<Vec<String>>();
    let shelve = |path: String, text: &str| drop(world.write(format!(".config/tmuster/library/{path}"), text));
    names(20).iter().for_each(|name| shelve(format!("prompts/{name}.md"), &"Take care. ".repeat(200)));
    names(20).iter().for_each(|name| shelve(format!("skills/{name}/SKILL.md"), "---\ndescription: d\n---\nSteps"));
    names(10).iter().for_each(|name| shelve(format!("mcp/{name}.toml"), "command = 'server'"));
    shelve("templates/big.toml".into(), &format!("prompts = {0:?}\nskills = {0:?}\nmcp = {1:?}", names(20), names(10)));
    world.start("shop");
    let prepare = Some("sh -c 'bin/tmuster destroy big; true'");
    let commands = ["bin/tmuster create big --template big", "bin/tmuster send shop hello"];
    let [create, send] = Race { rounds: 1, runs: 20, prepare, ..timing::USUAL }.run(&world, commands);
    println!("\n| Act | Median |\n|---|---|\n| `create`, 50 components | {create:.0} ms |\n| `send` | {send:.0} ms |");
}

fn scale() {
    let usual = stage::USUAL;
    let sizes = [
        ("As above", usual),
        ("100 MB transcripts", Size { transcript_bytes: 100 << 20, ..usual }),
        ("10,000 old sessions", Size { old_sessions: 10_000, ..usual }),
        ("200 agents", Size { agents: 200, ..usual }),
        ("500 panes", Size { panes: 500, ..usual }),
        ("5,000 processes", Size { processes: 5_000, ..usual }),
    ];
    println!("\n| With | `list --json` | Growth | No cache | Growth |\n|---|---|---|---|---|");
    let mut first = None;
    for (name, size) in sizes {
        let world = World::with_tmux(stand_in::PLUGIN);
        populate(&world, size);
        // Stages are minutes apart, and the machine's speed drifts. The floor drifts with it.
        let race = |prepare| {
            let [time, floor] = Race { runs: 10, prepare, ..timing::USUAL }.run(&world, [LIST, "/bin/true"]);
            (time, time / floor)
        };
        let (warm, warm_ratio) = race(None);
        let (cold, cold_ratio) = race(Some("rm -rf run/tmuster"));
        let (usual_warm, usual_cold) = *first.get_or_insert((warm_ratio, cold_ratio));
        println!(
            "| {name} | {warm:.1} ms | {:.1} | {cold:.1} ms | {:.1} |",
            warm_ratio / usual_warm,
            cold_ratio / usual_cold
        );
    }
}
