//! Checks that every field of the files in `tests/stored/` survives being read and written again.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::canvases::StoredCanvas;
use super::error_log::Entry;
use super::homes::Homes;
use super::hooks::HooksFile;
use super::launch_logs::LaunchesFile;
use super::marks::MarksFile;
use super::queues::Queue;
use super::records::Record;
use super::removed_worktrees::RemovedWorktrees;
use super::roster::Roster;
use super::sources::Source;
use super::token::StoredToken;
use crate::model::event::Event;
use crate::model::event_tracker::EventTracker;

/// Whether `new` has every field of `old`, with the same value. A later release may add fields.
fn contains_all(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| contains_all(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| contains_all(new, old))
        }
        _ => new == old,
    }
}

fn assert_round_trips<T: Serialize + DeserializeOwned>(file: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(file);
    let text = std::fs::read_to_string(path).unwrap();
    for old in serde_json::Deserializer::from_str(&text).into_iter::<Value>().map(Result::unwrap) {
        let mut new = serde_json::to_value(T::deserialize(&old).unwrap()).unwrap();
        new["version"] = old["version"].clone();
        assert!(contains_all(&new, &old), "{file} became {new:#}");
    }
}

#[test]
fn version_1_loses_no_field() {
    assert_round_trips::<Record>("1/state/agents/rev.json");
    assert_round_trips::<Queue>("1/state/queues/rev.json");
    assert_round_trips::<Source>("1/state/sources/kit.json");
    assert_round_trips::<Roster>("1/state/roster.json");
    assert_round_trips::<MarksFile>("1/state/marks.json");
    assert_round_trips::<HooksFile>("1/state/hooks.json");
    assert_round_trips::<EventTracker>(&format!("1/state/{}", super::event_tracker::file_name("an-earlier-boot")));
    assert_round_trips::<Event>("1/state/events.jsonl");
    assert_round_trips::<Entry>("1/state/log.jsonl");
    assert_round_trips::<StoredCanvas>("1-protocols/state/canvases/clerk.json");
    assert_round_trips::<StoredToken>("1-protocols/state/token.json");
    assert_round_trips::<Homes>("1-history/state/homes.json");
    assert_round_trips::<LaunchesFile>("1-launches/state/launches/rev.json");
    assert_round_trips::<RemovedWorktrees>("1-worktrees/state/removed-worktrees.json");
}
