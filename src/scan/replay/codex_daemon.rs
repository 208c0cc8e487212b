//! Tests how Codex's clients are matched to the threads of their daemon.

use std::io::ErrorKind;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::machine::{Recording, recordings};
use super::state;
use crate::store::scan_cache::ScanCache;
use crate::system::files;

fn listen(recording: &Recording) -> UnixListener {
    let socket = recording.home.path().join(".codex/app-server-control/app-server-control.sock");
    files::create_private_folder(socket.parent().unwrap()).unwrap();
    UnixListener::bind(socket).unwrap()
}

/// Starts a fake Codex daemon. `result_for` gives the result of each request.
pub fn serve(recording: &Recording, result_for: impl Fn(&Value) -> Value + Send + 'static) {
    let listener = listen(recording);
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut websocket = tungstenite::accept(stream.unwrap()).unwrap();
            while let Ok(message) = websocket.read() {
                let request: Value = serde_json::from_slice(&message.into_data()).unwrap();
                let answer = json!({"id": request["id"], "result": result_for(&request)});
                let _client_may_have_left = websocket.send(answer.to_string().into());
            }
        }
    });
}

/// Starts a fake Codex daemon that answers as the recorded one did.
fn serve_recorded_answers(recording: &Recording) {
    let recorded = files::read(&recordings().join("codex/two-sessions/daemon.jsonl")).unwrap();
    let recorded: Vec<Value> = recorded.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    serve(recording, move |request| {
        let is_same = |call: &&Value| call["method"] == request["method"] && call["params"] == request["params"];
        json!(recorded.iter().find(is_same).map(|call| &call["result"]))
    });
}

#[test]
fn with_no_titles_the_codex_daemon_tells_its_clients_apart() {
    let recording = Recording::open("codex", "two-sessions").without_panes();
    assert_eq!(recording.agents().iter().map(state).collect::<Vec<_>>(), ["unknown", "unknown"]);
    serve_recorded_answers(&recording);
    let found: Vec<String> = recording
        .agents()
        .iter()
        .map(|agent| format!("{}: {}", agent.summary.as_ref().unwrap(), state(agent)))
        .collect();
    assert_eq!(found, ["slow 12: running", "run touch two: waiting permission"]);
}

#[test]
fn an_unresponsive_daemon_loses_only_the_session() {
    let recording = Recording::open("codex", "fresh");
    let listener = listen(&recording);
    assert_eq!(state(&recording.agent()), "idle");
    listener.set_nonblocking(true).unwrap();
    let asked = [listener.accept().map(drop), listener.accept().map(drop)]
        .map(|accepted| accepted.map_err(|error| error.kind()));
    assert_eq!(asked, [Ok(()), Err(ErrorKind::WouldBlock)], "the second scan reuses the first one's timeout");
}

#[test]
fn a_clients_port_is_listed_only_once() {
    let mut recording = Recording::open("codex", "two-sessions").without_panes();
    serve_recorded_answers(&recording);
    let mut cache = ScanCache::default();
    let mut sessions =
        |recording: &Recording| Vec::from_iter(recording.scan(&mut cache).into_iter().map(|it| it.session_id));
    let before = sessions(&recording);
    assert!(before.iter().all(Option::is_some));
    recording.truth["listening_ports"] = json!({});
    assert_eq!(sessions(&recording.later(60)), before);
}

/// Replaces the daemon's open files whose paths hold `part`, so that their number stays the same.
fn replace_open_files(recording: &mut Recording, part: &str) {
    let open = recording.processes.iter_mut().flat_map(|each| &mut each.open_files);
    open.filter(|path| path.to_string_lossy().contains(part)).for_each(|path| *path = PathBuf::from("socket:[1]"));
}

#[test]
fn a_rollout_that_opens_as_a_socket_closes_is_seen_at_once() {
    let mut recording = Recording::open("codex", "streaming");
    let (with_rollout, mut cache) = (recording.processes.clone(), ScanCache::default());
    replace_open_files(&mut recording, "rollout-");
    assert_eq!(recording.scan(&mut cache)[0].summary, None);
    recording.processes = with_rollout;
    assert_eq!(state(&recording.scan(&mut cache)[0]), "running");
}

#[test]
fn open_files_are_listed_again_when_the_locks_change() {
    let (mut recording, mut cache) = (Recording::open("codex", "streaming"), ScanCache::default());
    let session = recording.scan(&mut cache).remove(0).session_id.unwrap();
    replace_open_files(&mut recording, &session);
    assert_eq!(recording.scan(&mut cache)[0].session_id.as_ref(), Some(&session));
    std::fs::remove_file(recording.home.path().join(format!(".codex/thread-writer-locks/{session}.lock"))).unwrap();
    assert_eq!(recording.scan(&mut cache)[0].session_id, None);
}
