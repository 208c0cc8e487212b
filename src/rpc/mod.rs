//! `tmuster rpc`: the operations as JSON-RPC 2.0, with one message a line on standard input and output.

mod messages;
mod methods;

use std::collections::HashMap;
use std::io::{BufRead, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::Scope;

use anyhow::Result;
use serde_json::{Value, json};

use crate::model::error::refused;
use crate::model::rpc::{Call, INVALID_REQUEST, MAX_MESSAGE_BYTES, PARSE_ERROR};
use crate::ops::{self, Context};
use messages::{Failure, Request, notify, write};

const MAX_OPEN_CALLS: usize = 256;

struct Server<'a> {
    context: &'a Context,
    own_agents_only: AtomicBool,
    open_calls: Mutex<HashMap<uuid::Uuid, Cancellable>>,
}

/// What it takes to cancel a call that is under way.
struct Cancellable {
    id: Option<Value>,
    context: Context,
    waits: bool,
}

/// A call that has been accepted, and can be cancelled from now on.
struct OpenCall {
    key: uuid::Uuid,
    id: Option<Value>,
    call: Call,
    context: Context,
}

/// Returns when the input has ended. Waits are then cancelled, and other calls are finished.
pub fn serve(context: &Context) -> Result<()> {
    let server = Server { context, own_agents_only: AtomicBool::new(false), open_calls: Mutex::default() };
    std::thread::scope(|scope| {
        let outcome = server.read_messages(scope);
        server.open_calls().values().filter(|call| call.waits).for_each(|call| call.context.cancel());
        outcome
    })
}

impl Server<'_> {
    fn read_messages<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) -> Result<()> {
        let mut input = std::io::stdin().lock();
        loop {
            let mut line = Vec::new();
            match input.by_ref().take(MAX_MESSAGE_BYTES as u64).read_until(b'\n', &mut line)? {
                0 => return Ok(()),
                MAX_MESSAGE_BYTES if !line.ends_with(b"\n") => {
                    input.skip_until(b'\n')?;
                    let message = format!("a message is limited to {} MiB", MAX_MESSAGE_BYTES >> 20);
                    write(&Failure::new(INVALID_REQUEST, message).without_id());
                }
                _ => self.handle(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim(), scope),
            }
        }
    }

    fn handle<'scope>(&'scope self, line: &str, scope: &'scope Scope<'scope, '_>) {
        match serde_json::from_str(line) {
            _ if line.is_empty() => {}
            Err(error) => write(&Failure::new(PARSE_ERROR, format!("the line is not JSON: {error}")).without_id()),
            Ok(Value::Array(batch)) if !batch.is_empty() => {
                let calls: Vec<_> = batch.into_iter().map(|message| self.accept(message, true)).collect();
                scope.spawn(|| {
                    let responses =
                        calls.into_iter().filter_map(|call| call.map_or_else(|it| it, |call| self.run(call)));
                    Some(responses.collect::<Vec<_>>()).filter(|all| !all.is_empty()).inspect(write);
                });
            }
            Ok(message) => match self.accept(message, false) {
                Ok(call) => drop(scope.spawn(|| self.run(call).iter().for_each(write))),
                Err(response) => response.iter().for_each(write),
            },
        }
    }

    /// Does what has to happen in the order of the messages. The error is the response, if one is due.
    fn accept(&self, message: Value, is_in_batch: bool) -> Result<OpenCall, Option<messages::Response>> {
        let Request { id, call } = Request::read(message)?;
        let refuse = |message: &str| Failure::from(ops::Error::from(refused(message, ""))).respond_to(id.clone());
        let mut open_calls = self.open_calls();
        match &call {
            Call::Initialize { own_agents_only, .. } => self.own_agents_only.store(*own_agents_only, Ordering::Relaxed),
            Call::Cancel { id } => {
                let meant = open_calls.values().filter(|call| call.id.as_ref() == Some(id));
                meant.for_each(|call| call.context.cancel());
            }
            Call::Subscribe { .. } if is_in_batch => return Err(refuse("subscribe cannot be part of a batch")),
            _ if open_calls.len() >= MAX_OPEN_CALLS => return Err(refuse("too many calls are under way")),
            _ => {}
        }
        let warned_id = id.clone();
        let warn = move |message: &str| notify("warning", json!({"id": warned_id, "message": message}));
        let mut context = self.context.for_request().with_warnings_to(warn);
        context.uses_hosts = !self.own_agents_only.load(Ordering::Relaxed);
        let key = uuid::Uuid::new_v4();
        open_calls.insert(key, Cancellable { id: id.clone(), context: context.clone(), waits: call.waits() });
        Ok(OpenCall { key, id, call, context })
    }

    fn run(&self, OpenCall { key, mut id, call, context }: OpenCall) -> Option<messages::Response> {
        let outcome = match call {
            Call::Subscribe { after } => subscribe(&context, after, &mut id),
            call => methods::run(&context, call),
        };
        self.open_calls().remove(&key);
        messages::Response::new(id, outcome.map_err(Failure::from))
    }

    fn open_calls(&self) -> MutexGuard<'_, HashMap<uuid::Uuid, Cancellable>> {
        self.open_calls.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The first update is the response, and takes the id.
fn subscribe(context: &Context, after: Option<u64>, id: &mut Option<Value>) -> ops::Result<Value> {
    let outcome = ops::subscribe::follow(context, after, |update| match update {
        Some(update) if id.is_some() => messages::Response::new(id.take(), Ok(json!(update))).iter().for_each(write),
        Some(update) => notify("update", json!(update)),
        None => notify("heartbeat", json!({})),
    });
    if let Some(error) = outcome.as_ref().err().filter(|_| context.ensure_not_cancelled().is_ok()) {
        context.warn(&format!("the subscription has ended: {error}"));
    }
    outcome.map(|()| Value::Null)
}
