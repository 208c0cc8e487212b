//! Tests the expected result for each recording, of every kind except Claude Code.

use serde_json::json;

use super::machine::{Recording, recordings};
use super::{check, state};
use crate::system::files;

const REPORTED_KINDS: [&str; 6] = ["copilot", "qwen", "kilo", "kimi", "cline", "vibe"];

#[test]
fn every_situation_of_codex() {
    check(
        "codex",
        &[
            ("after-new", &["idle"]),
            ("api-error", &["error api"]),
            ("approved-tool-running", &["running"]),
            ("background-terminal", &["done"]),
            ("custom-home", &["running"]),
            ("denied", &["idle interrupted"]),
            ("exec", &["running"]),
            ("fresh", &["idle"]),
            ("hooks-review", &["waiting dialog"]),
            ("interrupted", &["idle interrupted"]),
            ("killed-no-daemon", &[]),
            ("killed-tui", &[]),
            ("no-daemon", &["waiting permission"]),
            ("permission-prompt", &["waiting permission"]),
            ("question", &["waiting question"]),
            ("question-async", &["waiting question"]),
            ("question-async-turn-over", &["done"]),
            ("resumed", &["idle"]),
            ("resumed-after-kill", &["idle"]),
            ("streaming", &["running"]),
            ("sub-agent", &["running"]),
            ("sub-agent-permission", &["waiting permission"]),
            ("tool-running", &["running"]),
            ("trust-dialog", &["waiting dialog"]),
            ("turn-finished", &["done"]),
            ("two-sessions", &["running", "waiting permission"]),
        ],
    );
}

#[test]
fn every_situation_of_gemini() {
    check(
        "gemini",
        &[
            ("after-clear", &["done"]),
            ("denied", &["idle interrupted"]),
            ("done", &["done"]),
            ("done-after-tool", &["done"]),
            ("error", &["error api"]),
            ("fresh", &["idle"]),
            ("interrupted", &["idle interrupted"]),
            ("interrupted-tool", &["idle interrupted"]),
            ("killed", &[]),
            ("non-interactive", &["running"]),
            ("permission", &["waiting permission"]),
            ("question", &["waiting question"]),
            ("resumed", &["idle"]),
            ("retrying", &["running"]),
            ("streaming", &["running"]),
            ("tool-quiet", &["running"]),
            ("tool-running", &["running"]),
            ("tool-silent", &["running"]),
            ("trust-dialog", &["waiting dialog"]),
            ("two-sessions", &["waiting permission", "done"]),
            ("two-sessions-headerless", &["waiting permission", "done"]),
        ],
    );
}

#[test]
fn every_situation_of_opencode() {
    check(
        "opencode",
        &[
            ("after-new", &["idle"]),
            ("api-error", &["error api"]),
            ("api-retrying", &["running"]),
            ("approved-tool-running", &["running"]),
            ("custom-home", &["waiting permission"]),
            ("denied", &["idle interrupted"]),
            ("fresh", &["idle"]),
            ("interrupted", &["idle interrupted"]),
            ("permission-prompt", &["waiting permission"]),
            ("question", &["waiting question"]),
            ("queued-prompt", &["running"]),
            ("resumed-after-kill", &["idle"]),
            ("run", &["running"]),
            ("streaming", &["running"]),
            ("sub-agent", &["running"]),
            ("sub-agent-permission", &["waiting permission"]),
            ("tool-running", &["running"]),
            ("turn-finished", &["done"]),
            ("two-sessions", &["running", "waiting permission"]),
        ],
    );
}

#[test]
fn every_situation_of_pi() {
    check(
        "pi",
        &[
            ("after-new", &["done"]),
            ("done", &["done"]),
            ("done-after-tool", &["done"]),
            ("error", &["error api"]),
            ("error-after-retries", &["error api"]),
            ("fresh", &["idle"]),
            ("interrupted", &["idle interrupted"]),
            ("interrupted-tool", &["idle interrupted"]),
            ("killed", &[]),
            ("named", &["done"]),
            ("non-interactive", &["running"]),
            ("permission", &["waiting permission"]),
            ("question", &["waiting question"]),
            ("report-question", &["waiting question"]),
            ("resumed", &["idle"]),
            ("resumed-after-kill", &["idle"]),
            ("retrying", &["running"]),
            ("streaming", &["running"]),
            ("streaming-first-turn", &["running"]),
            ("tool-running", &["running"]),
            ("two-sessions", &["running", "done"]),
            ("v1-done", &["done"]),
            ("v1-error", &["error api"]),
            ("v1-fresh", &["idle"]),
            ("v1-interrupted", &["idle interrupted"]),
            ("v1-retrying", &["running"]),
            ("v1-streaming-first-turn", &["running"]),
            ("v1-tool-running", &["running"]),
        ],
    );
}

#[test]
fn every_situation_of_aider() {
    check(
        "aider",
        &[
            ("confirm-file", &["waiting question"]),
            ("confirm-output", &["waiting question"]),
            ("denied", &["idle interrupted"]),
            ("done", &["done"]),
            ("done-after-tool", &["done"]),
            ("error", &["error api"]),
            ("error-after-retries", &["error api"]),
            ("fresh", &["idle"]),
            ("interrupted", &["idle interrupted"]),
            ("killed", &[]),
            ("non-interactive", &["running"]),
            ("permission", &["waiting permission"]),
            ("resumed", &["idle"]),
            ("retrying", &["running"]),
            ("streaming", &["running"]),
            ("tool-running", &["running"]),
            ("two-sessions", &["running", "done"]),
        ],
    );
}

/// `doctor --report` wrote these recordings.
#[test]
fn every_situation_of_the_reported_kinds() {
    for agent in REPORTED_KINDS {
        check(
            agent,
            &[
                ("done", &["done"]),
                ("error", &["error api"]),
                ("fresh", &["idle"]),
                ("interrupted", &["idle interrupted"]),
                ("permission", &["waiting permission"]),
                ("question", &["waiting question"]),
                ("streaming", &["running"]),
            ],
        );
    }
}

#[test]
fn the_reported_kinds_are_read_from_their_files_alone_outside_tmux() {
    for agent in REPORTED_KINDS {
        for (situation, expected) in [
            ("done", "done"),
            ("permission", "waiting permission"),
            ("question", "waiting question"),
            ("streaming", "running"),
        ] {
            let recording = Recording::open(agent, situation).without_panes().later(5);
            let listed = recording.agent();
            let expected = (expected, recording.truth["session_id"].as_str());
            assert_eq!((&*state(&listed), listed.session_id.as_deref()), expected, "{agent}/{situation}");
        }
    }
}

#[test]
fn a_session_is_the_agents_own_or_null() {
    for agent in ["codex", "gemini", "opencode", "pi", "aider"] {
        for path in files::entries(&recordings().join(agent)) {
            let situation = path.file_name().unwrap().to_str().unwrap();
            let recording = Recording::open(agent, situation);
            let truth = recording.truth.clone();
            let expected = [
                &truth["session_id"],
                truth["other"].get("session_id").unwrap_or(&truth["other_agents"][0]["session_id"]),
            ];
            for (listed, expected) in recording.agents().iter().zip(expected) {
                let has_turns = listed.status != crate::model::status::Status::Idle && listed.reason.is_none();
                if listed.session_id.is_some()
                    || (has_turns && !situation.ends_with("first-turn") && situation != "non-interactive")
                {
                    assert_eq!(listed.session_id.as_deref(), expected.as_str(), "{agent}/{situation}");
                }
            }
            for (listed, expected) in recording.without_panes().agents().iter().zip(expected) {
                // With no title, nothing tells that OpenCode has left a session for `/new`.
                if listed.session_id.is_some() && (agent, situation) != ("opencode", "after-new") {
                    assert_eq!(listed.session_id.as_deref(), expected.as_str(), "{agent}/{situation}, outside tmux");
                }
            }
        }
    }
}

#[test]
fn details() {
    #[rustfmt::skip]
    let table = [
        ("codex", "permission-prompt", json!({"activity": "Shell: touch x && sleep 10", "summary": "run touch x && sleep 10", "model": "gpt-6.3-astra"})),
        ("codex", "question-async", json!({"activity": "Question: Which colour should the button be?"})),
        ("codex", "sub-agent-permission", json!({"subagents": 1, "title": "About agent run touch z"})),
        ("codex", "sub-agent", json!({"subagents": 1, "reply": "Done.", "contextTokens": 1200})),
        ("codex", "after-new", json!({"summary": null})),
        ("gemini", "question", json!({"activity": "Question: Which database should I use?", "model": "gemini-3.8-flash"})),
        ("gemini", "after-clear", json!({"summary": "say after clear", "title": "say after clear", "contextTokens": 1200})),
        ("gemini", "two-sessions-headerless", json!({"activity": "Shell: touch first.txt"})),
        ("opencode", "sub-agent-permission", json!({"activity": "Bash: touch z", "subagents": 1, "summary": "agent run touch z"})),
        ("opencode", "api-error", json!({"reply": "400 Mock error 400", "title": "About fail 400", "model": "mock-1"})),
        ("opencode", "after-new", json!({"summary": null, "sessionId": null})),
        ("pi", "permission", json!({"activity": "Bash: rm -rf build", "model": "mock-model", "contextTokens": 1200})),
        ("pi", "named", json!({"title": "Fix the feed"})),
        ("aider", "permission", json!({"activity": "Shell: touch made.txt && sleep 8 && echo ok", "title": "slow 10", "contextTokens": 2600})),
        ("aider", "done", json!({"model": "openai/gpt-4o", "summary": "slow 10", "sessionId": null})),
        ("aider", "two-sessions", json!({"summary": null, "reply": null})),
    ];
    for (agent, situation, fields) in table {
        let listed = serde_json::to_value(Recording::open(agent, situation).agent()).unwrap();
        for (field, expected) in fields.as_object().unwrap() {
            assert_eq!(&listed[field], expected, "{agent}/{situation}: {field}");
        }
    }
}

#[test]
fn outside_tmux_the_status_comes_from_files_and_processes() {
    let table = [
        ("codex", "no-daemon", 5, "waiting permission"),
        ("gemini", "permission", 5, "waiting permission"),
        ("gemini", "tool-silent", 0, "running"),
        ("gemini", "question", 0, "waiting question"),
        ("gemini", "after-clear", 0, "done"),
        ("opencode", "permission-prompt", 0, "waiting permission"),
        ("opencode", "sub-agent-permission", 0, "waiting permission"),
        ("opencode", "approved-tool-running", 0, "running"),
        ("opencode", "api-error", 0, "error api"),
        ("pi", "permission", 5, "waiting permission"),
        ("pi", "tool-running", 5, "running"),
        ("pi", "retrying", 0, "running"),
        ("pi", "error-after-retries", 0, "error api"),
        ("pi", "after-new", 0, "done"),
        ("aider", "permission", 0, "waiting permission"),
        ("aider", "confirm-file", 0, "waiting question"),
        ("aider", "tool-running", 0, "running"),
        ("aider", "done-after-tool", 0, "done"),
    ];
    for (agent, situation, seconds, expected) in table {
        assert_eq!(
            state(&Recording::open(agent, situation).without_panes().later(seconds).agent()),
            expected,
            "{agent}/{situation}"
        );
    }
}

#[test]
fn a_reply_that_quotes_a_dialog_is_not_waiting() {
    let table = [
        ("codex", "fresh", &["permission-prompt", "question", "trust-dialog"][..], "idle"),
        ("gemini", "fresh", &["permission", "question", "trust-dialog"], "idle"),
        ("opencode", "streaming", &["permission-prompt", "question"], "running"),
        ("pi", "done", &["permission", "question"], "done"),
        ("aider", "done", &["permission", "confirm-file"], "done"),
    ];
    for (agent, situation, dialogs, expected) in table {
        for dialog in dialogs {
            let quote = files::read(&recordings().join(format!("{agent}/{dialog}/screen.txt"))).unwrap();
            // Pi's footer is no part of its dialog.
            let quote = quote.split("\n~/projects/blog").next().unwrap().to_owned() + "\nThat is how it looks.\n";
            let mut recording = Recording::open(agent, situation);
            let (_, screen) = recording.processes.iter_mut().find_map(|each| each.pane.as_mut()).unwrap();
            let rows = crate::agents::patterns::bottom_rows(screen);
            let last_rows: Vec<&str> = rows.lines().rev().take(5).collect();
            *screen = quote + &last_rows.into_iter().rev().collect::<Vec<&str>>().join("\n");
            assert_eq!(state(&recording.agent()), expected, "{agent}/{dialog}");
        }
    }
}

#[test]
fn two_started_together_keep_their_own_state_and_take_no_session_on_a_guess() {
    let mut recording = Recording::open("pi", "two-sessions");
    let together = recording.processes[0].process.started;
    recording.processes.iter_mut().filter(|each| each.name == "pi").for_each(|each| each.process.started = together);
    let sessions = |recording: &Recording| {
        recording.agents().into_iter().map(|agent| (state(&agent), agent.session_id)).collect::<Vec<_>>()
    };
    let ids =
        [&recording.truth, &recording.truth["other"]].map(|truth| truth["session_id"].as_str().map(str::to_owned));
    assert_eq!(sessions(&recording), [("running".into(), ids[0].clone()), ("done".into(), ids[1].clone())]);
    assert_eq!(sessions(&recording.without_panes()), [("unknown".into(), None), ("unknown".into(), None)]);
}

#[test]
fn an_aider_that_shares_its_history_is_running_as_soon_as_it_has_a_prompt() {
    assert_eq!(state(&Recording::open("aider", "two-sessions").later(-15).agent()), "running");
}

#[test]
fn gemini_does_not_return_to_a_cleared_session_when_another_start_deletes_the_new_one() {
    let recording = Recording::open("gemini", "after-clear");
    std::fs::remove_file(recording.home.path().join(".gemini/tmp/shop/chats/session-2026-12-25T10-25-57695018.jsonl"))
        .unwrap();
    let agent = recording.agent();
    assert_eq!((state(&agent).as_str(), agent.session_id, agent.summary), ("idle", None, None));
}

#[test]
fn a_cleared_session_still_on_screen_is_not_taken_for_an_old_one_with_its_prompt() {
    let mut recording = Recording::open("gemini", "after-clear");
    let chats = recording.home.path().join(".gemini/tmp/shop/chats");
    std::fs::remove_file(chats.join("session-2026-12-25T10-25-57695018.jsonl")).unwrap();
    let cleared = files::read(&chats.join("session-2026-12-25T10-17-0404d136.jsonl")).unwrap();
    let old = cleared.replace("0404d136", "01d01d01").replace("T10:", "T09:");
    std::fs::write(chats.join("session-2026-12-25T09-17-01d01d01.jsonl"), old).unwrap();
    for (_, screen) in recording.processes.iter_mut().filter_map(|each| each.pane.as_mut()) {
        *screen = screen.replace("say after clear", "run sleep 30 && touch b");
    }
    let agent = recording.agent();
    assert_eq!((state(&agent).as_str(), agent.session_id, agent.summary), ("idle", None, None));
}

#[test]
fn a_gemini_session_that_lost_its_header_after_a_clear_is_found_by_its_prompt() {
    let recording = Recording::open("gemini", "after-clear").without_panes();
    let path = recording.home.path().join(".gemini/tmp/shop/chats/session-2026-12-25T10-25-57695018.jsonl");
    std::fs::write(&path, files::read(&path).unwrap().split_once('\n').unwrap().1).unwrap();
    let agent = recording.agent();
    assert_eq!(
        (state(&agent).as_str(), agent.session_id, agent.summary.as_deref()),
        ("done", None, Some("say after clear"))
    );
}

#[test]
fn a_pi_that_is_starting_is_not_running() {
    let mut recording = Recording::open("pi", "non-interactive");
    recording.now = recording.processes[0].process.started + jiff::SignedDuration::from_secs(2);
    assert_eq!(state(&recording.agent()), "unknown");
}

#[test]
fn a_changed_busy_or_broken_database_loses_detail_and_not_the_agent() {
    let open = || {
        let recording = Recording::open("opencode", "permission-prompt");
        let path = recording.home.path().join(".local/share/opencode/opencode.db");
        (recording, path)
    };
    let outcome = |recording: &Recording| (state(&recording.agent()), recording.agent().summary.is_some());

    let (mut recording, path) = open();
    let numbered = path.with_file_name("opencode-2.db");
    std::fs::rename(&path, &numbered).unwrap();
    recording.processes[0].open_files = vec![numbered.clone()];
    let writer = rusqlite::Connection::open(numbered).unwrap();
    writer.execute_batch("ALTER TABLE session DROP COLUMN slug; BEGIN IMMEDIATE; DELETE FROM part;").unwrap();
    assert_eq!(outcome(&recording), ("waiting permission".into(), true));
    writer.execute_batch("ALTER TABLE message RENAME TO messages; COMMIT").unwrap();
    assert_eq!(outcome(&recording), ("waiting permission".into(), false));

    let (recording, path) = open();
    std::fs::write(path, "not a database").unwrap();
    assert_eq!(outcome(&recording), ("waiting permission".into(), false));
}
