//! Tests what outlasts or follows a turn: a daemon's turn, background commands, and compaction. The records that these
//! tests add are cut down from ones that the real agents wrote.

use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::machine::{Recorded, Recording};
use super::{codex_daemon, state};
use crate::system::files;

/// Adds records to the recorded agent's transcript, which is somewhere under `folder`.
fn append(recording: &Recording, folder: &str, records: &[Value]) {
    fn files_under(path: &Path) -> Vec<PathBuf> {
        if path.is_dir() {
            files::entries(path).flat_map(|each| files_under(&each)).collect()
        } else {
            vec![path.into()]
        }
    }
    let id = recording.truth["session_id"].as_str().unwrap();
    let names = [format!("{id}.jsonl"), format!("{}.jsonl", &id[..8])];
    let is_transcript = |path: &PathBuf| names.iter().any(|name| path.to_str().unwrap().ends_with(name));
    let path = files_under(&recording.home.path().join(folder)).into_iter().find(is_transcript).unwrap();
    let mut file = std::fs::File::options().append(true).open(path).unwrap();
    records.iter().for_each(|record| writeln!(file, "{record}").unwrap());
}

fn agent_process(recording: &mut Recording) -> &mut Recorded {
    recording.processes.iter_mut().find(|each| each.pane.is_some()).unwrap()
}

/// Opens a recording, and changes it so that the client started just now, in the middle of the turn.
fn with_new_client(agent: &str, situation: &str) -> Recording {
    let mut recording = Recording::open(agent, situation).later(2);
    agent_process(&mut recording).process.started = recording.now - SignedDuration::from_secs(1);
    recording
}

/// Starts a fake Codex daemon that gives every thread this status.
fn serve_status(recording: &Recording, status: &'static str) {
    codex_daemon::serve(recording, move |_| json!({"thread": {"status": {"type": status}}}));
}

#[test]
fn a_new_client_of_a_turn_that_goes_on_has_the_state_of_that_turn() {
    let table = [
        ("codex", "streaming", "running"),
        ("codex", "permission-prompt", "waiting permission"),
        ("codex", "sub-agent", "running"),
        ("opencode", "streaming", "running"),
        ("opencode", "permission-prompt", "waiting permission"),
    ];
    for (agent, situation, expected) in table {
        let recording = with_new_client(agent, situation);
        serve_status(&recording, "active");
        assert_eq!(state(&recording.agent()), expected, "{agent}/{situation}");
    }
}

#[test]
fn the_codex_daemon_decides_whether_an_older_turn_goes_on() {
    // The client runs `codex resume ID`, and the rollout ends in an open turn from before it.
    let table = [
        (Some("active"), "About slow 30 | app", "running"),
        (Some("active"), "app", "running"),
        (Some("active"), "bash", "running"),
        (Some("idle"), "About slow 30 | app", "idle"),
        (Some("idle"), "⠋ About slow 30 | app", "idle"),
        (None, "About slow 30 | app", "idle"),
        (None, "⠋ About slow 30 | app", "running"),
    ];
    for (status, title, expected) in table {
        let mut recording = Recording::open("codex", "resumed-after-kill");
        status.inspect(|status| serve_status(&recording, status));
        agent_process(&mut recording).pane.as_mut().unwrap().0 = title.to_owned();
        assert_eq!(state(&recording.agent()), expected, "the daemon says {status:?}, and the title is {title}");
    }
}

#[track_caller]
fn assert_done_with(recording: &Recording, activity: Option<&str>) {
    let agent = recording.agent();
    assert_eq!((state(&agent).as_str(), agent.activity.as_deref()), ("done", activity));
}

#[test]
fn claude_names_its_background_command() {
    let recording = Recording::open("claude", "background-shell");
    assert_done_with(&recording, Some("Background: sleep 12"));

    // The session file still says that a command is running, so it must be one that the transcript does not show.
    let notice = "<task-notification>\n<task-id>b5sl3vv8k</task-id>\n<status>completed</status>\n</task-notification>";
    append(
        &recording,
        ".claude/projects",
        &[json!({"type": "queue-operation", "operation": "enqueue", "content": notice})],
    );
    assert_done_with(&recording, Some("Background: a shell command"));
}

#[test]
fn codex_names_its_background_command_until_it_ends_or_is_gone() {
    let mut recording = Recording::open("codex", "background-terminal");
    assert!(recording.agent().activity.unwrap().starts_with("Background: sleep "));
    recording.processes.retain(|each| each.process.id.pid < 7000);
    assert_done_with(&recording, None);

    let recording = Recording::open("codex", "background-terminal");
    let end = json!({"type": "item_completed", "item": {"type": "CommandExecution", "process_id": "61363"}});
    append(&recording, ".codex/sessions", &[json!({"type": "event_msg", "payload": end})]);
    assert_done_with(&recording, None);
}

#[test]
fn gemini_names_its_background_command_while_it_runs() {
    let mut recording = Recording::open("gemini", "done");
    let output = "<untrusted_context>\nCommand moved to background (PID: 64000). Output hidden.\n</untrusted_context>";
    let call = json!({
        "id": "call", "name": "run_shell_command", "args": {"command": "sleep 50", "is_background": true},
        "status": "success", "result": [{"functionResponse": {"response": {"output": output}}}],
    });
    let records = [
        json!({"id": "1", "timestamp": recording.now, "type": "gemini", "content": "", "toolCalls": [call]}),
        json!({"id": "2", "timestamp": recording.now, "type": "gemini", "content": "Done."}),
    ];
    append(&recording, ".gemini", &records);
    assert_done_with(&recording, None);

    let mut command = Recorded::new(64000, 0, "bash", &["bash"], "/");
    command.process.parent = recording.agent().pid;
    recording.processes.push(command);
    assert_done_with(&recording, Some("Background: sleep 50"));
}

#[test]
fn a_gemini_compression_changes_nothing() {
    let recording = Recording::open("gemini", "done").later(60);
    let before = recording.agent();
    let message =
        |role, text| json!({"id": text, "timestamp": recording.now, "type": role, "content": [{"text": text}]});
    let summary = [message("user", "Mock summary"), message("gemini", "Got it. Thanks for the additional context!")];
    // A compression keeps some of the last messages, or none.
    for kept in [&[][..], &[message("user", "an older prompt"), message("gemini", "an older reply")]] {
        let start = [json!({"$set": {"sessionId": recording.truth["session_id"]}})];
        let end = [json!({"$patch": {"removeIds": ["1"]}}), json!({"$set": {"lastUpdated": recording.now}})];
        append(&recording, ".gemini", &[&start, &summary[..], kept, &end].concat());
        assert_eq!(recording.agent(), before);
    }
}

#[test]
fn geminis_own_warning_about_a_loop_is_no_prompt() {
    let recording = Recording::open("gemini", "done");
    let summary = recording.agent().summary;
    let warning = [json!({"text": "System: Potential loop detected. Details: Repeating content detected"})];
    let records = [
        json!({"id": "1", "timestamp": recording.now, "type": "user", "content": warning}),
        json!({"$set": {"lastUpdated": recording.now}}),
    ];
    append(&recording, ".gemini", &records);
    assert_eq!(recording.agent().summary, summary);
}

#[test]
fn opencode_keeps_the_last_real_turn_through_any_number_of_compactions() {
    let recording = Recording::open("opencode", "turn-finished");
    let before = recording.agent();
    assert!(before.summary.is_some() && before.reply.is_some());
    let database = rusqlite::Connection::open(recording.home.path().join(".local/share/opencode/opencode.db")).unwrap();
    database.execute_batch("PRAGMA foreign_keys = OFF").unwrap();
    let mut time = recording.now.as_millisecond();
    let mut add = |mut message: Value, part: Value| {
        time += 1;
        message["time"] = json!({"created": time, "completed": time});
        let session = before.session_id.as_deref().unwrap();
        let columns = "id, session_id, time_created, time_updated, data";
        let insert = format!("INSERT INTO message ({columns}) VALUES (?1, ?2, ?1, ?1, ?3)");
        database.execute(&insert, (time, session, message.to_string())).unwrap();
        let insert = format!("INSERT INTO part ({columns}, message_id) VALUES (?1, ?2, ?1, ?1, ?3, ?1)");
        database.execute(&insert, (time, session, part.to_string())).unwrap();
    };
    for _ in 0..3 {
        add(json!({"role": "user", "summary": {"diffs": []}}), json!({"type": "compaction", "auto": false}));
        add(json!({"role": "assistant", "summary": true, "finish": "stop"}), json!({"type": "text", "text": "digest"}));
        let after = recording.agent();
        assert_eq!((state(&after).as_str(), &after.summary, &after.reply), ("done", &before.summary, &before.reply));
    }

    // After an automatic compaction, OpenCode tells the model to go on.
    let go_on =
        json!({"type": "text", "text": "Continue", "synthetic": true, "metadata": {"compaction_continue": true}});
    add(json!({"role": "user"}), go_on);
    add(json!({"role": "assistant", "finish": "stop"}), json!({"type": "text", "text": "Finished."}));
    let after = recording.agent();
    assert_eq!((after.summary, after.reply.as_deref()), (before.summary, Some("Finished.")));
}
