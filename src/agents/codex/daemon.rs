//! Queries the Codex daemon for what its files do not say. The protocol is JSON-RPC over a WebSocket.

use std::collections::BTreeMap;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use serde_json::{Value, json};
use tungstenite::Message;

use crate::agents::probe::Probe;
use crate::agents::reading::DaemonTurn;
use crate::agents::transcript::{items, string};
use crate::model::evidence::{Claim, Phase, Source};
use crate::model::status::Reason;
use crate::system::deadline::run_with_timeout;
use crate::system::process::Process;

const STARTUP_TIME: jiff::SignedDuration = jiff::SignedDuration::from_secs(10);
const TIMEOUT: Duration = Duration::from_millis(400);

/// The threads that this client has shown. A thread's `codex_tui` server has the port that its client listens on.
pub fn threads_of(socket: &Path, client: &Process, threads: &[String], probe: &mut Probe<'_>) -> Vec<String> {
    // A client opens its port a moment after its thread, so the answers about a new one are kept for a second at most.
    let is_new = probe.now.duration_since(client.started) < STARTUP_TIME;
    let stamp = (threads.to_vec(), is_new.then(|| probe.now.as_second()));
    let ports: BTreeMap<String, u16> =
        probe.cached(format!("codex ports {}", socket.display()), stamp.clone(), |probe| {
            // Without `serverName` this call would start the user's MCP servers again.
            let servers =
                threads.iter().map(|id| ("mcpServerStatus/list", json!({"threadId": id, "serverName": "codex_tui"})));
            let facts = threads.iter().map(|id| ("thread/read", json!({"threadId": id})));
            let answers = ask(socket, servers.chain(facts).collect(), probe);
            let port = |answer: &Value| string(&answer["data"][0]["httpOrigin"]).rsplit(':').next()?.parse().ok();
            let is_the_users =
                |facts: &Value| facts["thread"]["ephemeral"] != true && facts["thread"]["parentThreadId"].is_null();
            let known = threads
                .iter()
                .zip(&answers)
                .zip(answers.iter().skip(threads.len()))
                .filter(|(_, facts)| is_the_users(facts));
            known.filter_map(|((id, servers), _)| Some((id.clone(), port(servers)?))).collect()
        });
    // Listing a process's ports takes milliseconds on Linux. A client has one port for life, so it is remembered.
    let key = format!("codex port {}", client.id);
    let has_thread = |port: &u16| ports.values().any(|used| used == port);
    let own = probe.cache.get(&key).filter(has_thread).or_else(|| {
        let list = |probe: &mut Probe<'_>| probe.processes.listening_ports(client.id.pid);
        probe.cached(format!("ports {}", client.id), stamp, list).into_iter().find(has_thread)
    });
    own.inspect(|port| probe.cache.insert(key, port));
    ports.into_iter().filter(|(_, port)| own == Some(*port)).map(|(id, _)| id).collect()
}

/// A claim if one of these threads is waiting for the user. That changes no file, so the answer is never cached.
pub fn blocked(socket: &Path, threads: &[&str], probe: &mut Probe<'_>) -> Option<Claim> {
    let answers = ask(socket, threads.iter().map(|id| ("thread/read", json!({"threadId": id}))).collect(), probe);
    answers.iter().flat_map(|answer| items(&answer["thread"]["status"]["activeFlags"])).find_map(|flag| {
        let reason = match string(flag) {
            "waitingOnApproval" => Reason::Permission,
            "waitingOnUserInput" => Reason::Question,
            _ => return None,
        };
        Some(Claim::new(Source::Live, Phase::Blocked(reason), format!("the daemon says {}", string(flag))))
    })
}

/// Whether the daemon is running a turn of this thread. `None` if it does not answer.
/// The answer is kept until `last_step` changes, because a turn cannot start or end without a step in the rollout.
pub fn is_running(socket: &Path, thread: &str, last_step: Option<Timestamp>, probe: &mut Probe<'_>) -> Option<bool> {
    probe.cached(format!("codex running {thread}"), last_step, |probe| {
        let answer = ask(socket, vec![("thread/read", json!({"threadId": thread}))], probe).pop()?;
        Some(answer["thread"]["status"]["type"].as_str()? == "active")
    })
}

pub fn interrupt(DaemonTurn { socket, thread, turn }: &DaemonTurn) -> Result<()> {
    let request = ("turn/interrupt", json!({"threadId": thread, "turnId": turn}));
    exchange(&socket.canonicalize()?, vec![request], Duration::from_secs(5)).map(drop)
}

/// Returns one result for each request, with null for one that failed. The list is empty if the daemon does not answer.
fn ask(socket: &Path, requests: Vec<(&'static str, Value)>, probe: &mut Probe<'_>) -> Vec<Value> {
    // A socket's path has a length limit, which the link may exceed. Its target does not.
    let Some(socket) = socket.canonicalize().ok().filter(|_| !requests.is_empty()) else { return Vec::new() };
    let failure = format!("the Codex daemon on {}", socket.display());
    let answers =
        run_with_timeout(TIMEOUT, move || exchange(&socket, requests, TIMEOUT)).context("no answer in time").flatten();
    answers.inspect_err(|error| probe.problems.push(format!("{failure}: {error:#}"))).unwrap_or_default()
}

fn exchange(socket: &Path, requests: Vec<(&str, Value)>, timeout: Duration) -> Result<Vec<Value>> {
    let stream = UnixStream::connect(socket)?;
    stream.set_read_timeout(Some(timeout))?;
    let (mut websocket, _) = tungstenite::client("ws://localhost/", stream).map_err(|error| anyhow!("{error}"))?;
    let mut send_batch = |messages: Vec<Value>| -> Result<Vec<Value>> {
        let ids: Vec<&Value> = messages.iter().filter_map(|message| message.get("id")).collect();
        messages.iter().try_for_each(|message| websocket.send(Message::text(message.to_string())))?;
        let mut results = vec![None; ids.len()];
        while results.contains(&None) {
            let mut answer: Value = serde_json::from_slice(&websocket.read()?.into_data()).unwrap_or_default();
            if let Some(index) = ids.iter().position(|id| **id == answer["id"] && answer.get("method").is_none()) {
                results[index] = Some(answer["result"].take());
            }
        }
        Ok(results.into_iter().flatten().collect())
    };
    let client = json!({"clientInfo": {"name": "tmuster", "version": env!("CARGO_PKG_VERSION")}});
    send_batch(vec![json!({"id": 0, "method": "initialize", "params": client})])?;
    let requests = requests
        .into_iter()
        .zip(1..)
        .map(|((method, params), id): (_, u32)| json!({"id": id, "method": method, "params": params}));
    send_batch(std::iter::once(json!({"method": "initialized"})).chain(requests).collect())
}
