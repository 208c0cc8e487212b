//! The machine that is measured.

use std::fs;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::others;
use crate::stand_in::StandIn;
use crate::support::{World, succeed, until, until_shown};

const TURN: &str = include_str!(
    "../../tests/recordings/claude/turn-finished/home/.claude/projects/-home-dev-projects-shop/6445d86e-c515-45dc-945a-a4ab55431bdc.jsonl"
);
/// Of a longer transcript, all between its first turn and this much is a hole in the file. No look reads that far back.
const WRITTEN: usize = 10 << 20;

#[derive(Clone, Copy)]
pub struct Size {
    pub agents: usize,
    pub panes: usize,
    pub processes: usize,
    pub transcript_bytes: usize,
    pub old_sessions: usize,
    pub is_at_rest: bool,
}

pub const USUAL: Size =
    Size { agents: 20, panes: 50, processes: 500, transcript_bytes: 10 << 20, old_sessions: 0, is_at_rest: false };

/// The header once, and the rest over and over.
pub fn write_transcript(path: &Path, header: &str, rest: &str, size: Size) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = fs::File::create(path).unwrap();
    file.write_all([header, rest].concat().as_bytes()).unwrap();
    if size.transcript_bytes > WRITTEN {
        file.seek(SeekFrom::Current((size.transcript_bytes - WRITTEN) as i64)).unwrap();
        file.write_all(b"\n").unwrap();
    }
    file.write_all(rest.repeat(WRITTEN / rest.len()).as_bytes()).unwrap();
}

/// One agent's share of them, beside its transcript.
pub fn write_old_sessions(transcript: &Path, size: Size) {
    let last_year = SystemTime::now() - Duration::from_secs(365 * 24 * 3_600);
    for old in 0..size.old_sessions / size.agents {
        let name = format!("{old}-{}", transcript.file_name().unwrap().display());
        let mut file = fs::File::create(transcript.with_file_name(name)).unwrap();
        file.write_all(b"{}\n").and_then(|()| file.set_modified(last_year)).unwrap();
    }
}

/// Returns the stand-ins for Claude Code.
pub fn populate(world: &World, size: Size) -> Vec<StandIn<'_>> {
    others::start(world, size);
    let claude = |index: usize| {
        let agent = world.claude(&format!("project-{index}")).finish("a", "b");
        write_transcript(&agent.transcript(), "", TURN, size);
        write_old_sessions(&agent.transcript(), size);
        match index % 4 {
            0 if !size.is_at_rest => agent.ask("cargo test", 200),
            1 if !size.is_at_rest => agent.work(),
            _ => agent.finish("Tidy the checkout flow", &"It is tidy now. ".repeat(40)),
        }
    };
    let agents = (0..size.agents - others::COUNT).map(claude).collect();
    (size.agents + 2..size.panes).for_each(|_| drop(world.window("main", &world.home, &["cat"])));
    let running =
        || fs::read_dir("/proc").unwrap().flatten().filter(|entry| entry.path().join("cmdline").exists()).count();
    // They end with their pane. Those of an earlier stage may still be ending, so the count is taken again.
    while let Some(missing @ 1..) = size.processes.checked_sub(running()) {
        let filler = format!("for i in $(seq {missing}); do sleep 3600 & done; echo filled; wait");
        let pane = world.window("main", &world.home, &["sh", "-c", &filler]);
        until_shown(|| world.screen(&pane), "filled");
    }
    let with_prompts = || world.list().iter().filter(|agent| agent["summary"].is_string()).count();
    until(with_prompts, |count| *count == size.agents);
    world.tmuster(&["events"]);
    succeed(&mut world.command("sync"));
    agents
}
