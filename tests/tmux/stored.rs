//! A home as each release left it, from `tests/stored/`. Those files are never edited: a new format gets a new folder.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{World, succeed};

fn home_of(version: &str) -> World {
    let world = World::with_puppet();
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(version);
    let home = world.home.to_str().unwrap();
    let machine: String = fs::read_to_string("/etc/machine-id").unwrap_or_default().trim().chars().take(8).collect();
    for (part, place) in [("config", ".config"), ("data", ".local/share"), ("state", ".local/state")] {
        let entries = walkdir::WalkDir::new(stored.join(part)).into_iter().map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let text = fs::read_to_string(file.path()).unwrap();
            world.write(
                Path::new(place).join("tmuster").join(file.path().strip_prefix(stored.join(part)).unwrap()),
                &text.replace("/home/dev", home).replace("this-host", &format!("{machine}{home}")),
            );
        }
    }
    fs::copy(stored.join("export.json"), world.path("export.json")).unwrap();
    world
}

#[test]
fn the_config_library_and_sources_of_version_1_open() {
    let world = home_of("1");
    assert_eq!(world.attempt(&["list", "--json"]), (0, "[]".to_owned()));
    assert_eq!(world.tmuster(&["library", "validate"]), "10 checked, and no fault found");
    assert_eq!(world.tmuster(&["source", "trust", "kit"]), "Nothing there needs more trust.");
    fs::remove_dir_all(world.path(".config/tmuster/library")).unwrap();
    let (code, added) = world.attempt(&["library", "add", "export.json"]);
    assert!(code == 0 && added.lines().count() == 7 && added.lines().all(|line| line.starts_with("added ")), "{added}");
}

#[test]
fn the_records_queues_roster_and_journal_of_version_1_open() {
    let world = home_of("1");
    assert_eq!(world.agent("rev")["setup"]["metadata"]["team"], "checkout");
    let tasks: Value = serde_json::from_str(&world.tmuster(&["tasks", "rev", "--json"])).unwrap();
    assert_eq!(tasks[0]["schedules"].as_array().unwrap().len(), 3);
    assert_eq!(
        (&tasks[0]["queue"][0]["prompt"], &tasks[0]["log"][0]["note"]),
        (&"Check the cart".into(), &"hello".into())
    );
    assert_eq!(world.tmuster(&["events", "--json"]).lines().count(), 5);
    assert!(world.tmuster(&["doctor"]).contains("failed on user:fail"));

    for folder in ["blog", ".local/share/tmuster/workspaces/rev"] {
        fs::create_dir_all(world.path(folder)).unwrap();
    }
    let plans = succeed(world.command("tmuster").args(["restore", "--dry-run"]).env("SHOP_TOKEN", "dummy"));
    assert!(plans.contains("--resume a54346fe-9e17-44b8-af23-cf0667a50681 --append-system-prompt-file"), "{plans}");
    assert!(plans.contains("--resume d927277e-3a92-4a7c-a4b8-381715a60def --model opus\n"), "{plans}");
}
