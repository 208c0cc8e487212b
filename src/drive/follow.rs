//! Follows a conversation as it goes. An ACP agent's host sends each piece at once. For any other agent, this reads the
//! transcript again when it changes, or asks the agent's machine for it.

use std::io::BufRead;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;

use super::pane::read_request;
use crate::acp_link::socket::{self, Command};
use crate::context::Context;
use crate::hosts::Remote;
use crate::model::agent::{Agent, Message, Via};
use crate::model::error::refused;
use crate::model::request::Request;
use crate::model::update::Update;
use crate::scan::{Observed, Scan};
use crate::state::{refresh, snapshot};
use crate::system::files;

/// After this long, a request is announced even if its text or its options are not known.
const DIALOG_TIMEOUT: Duration = Duration::from_secs(2);
const REMOTE_POLL_INTERVAL: Duration = Duration::from_millis(500);

pub struct Follower {
    name: String,
    source: Source,
}

enum Source {
    Host(UnixStream, Receiver<Update>),
    Transcript(Box<TranscriptFollower>),
    Remote(Box<RemoteFollower>),
}

impl Follower {
    /// Gives what happens from now on, and the request that is pending. An editor gives its ACP capabilities.
    pub fn new(context: &Context, scan: &Scan, observed: &Observed, editor: Option<Value>) -> Result<Self> {
        let source = match observed.agent.via {
            Via::Terminal => Source::Transcript(Box::new(TranscriptFollower::new(scan, observed)?)),
            Via::Acp => {
                let reader = socket::call(context, observed.process, &Command::Follow { editor })?;
                let stream = reader.get_ref().try_clone()?;
                stream.set_read_timeout(None)?;
                let (sender, updates) = mpsc::channel();
                let mut lines =
                    reader.lines().map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok());
                std::thread::spawn(move || lines.try_for_each(|update| sender.send(update)));
                Source::Host(stream, updates)
            }
        };
        Ok(Self { name: observed.agent.name.clone(), source })
    }

    /// Also returns the agent, and its conversation so far.
    pub fn of_remote(context: &Context, remote: &Remote) -> Result<(Agent, Self, Vec<Message>)> {
        let details = remote.show(context, true, false, true)?;
        let messages = details.conversation.unwrap_or_default();
        let reported = Reported { messages: messages.clone(), ..Reported::default() };
        let follower = RemoteFollower { remote: remote.pinned_to(&details.agent), reported, last_call: None };
        let follower = Self { name: details.agent.name.clone(), source: Source::Remote(Box::new(follower)) };
        Ok((details.agent, follower, messages))
    }

    /// Waits up to this long for updates. With no wait, the result is complete up to now. It is an error once the agent
    /// has exited.
    pub fn read(&mut self, context: &Context, wait: Duration) -> Result<Vec<Update>> {
        let updates = match &mut self.source {
            Source::Host(_, updates) => match updates.recv_timeout(wait) {
                Ok(first) => Some(std::iter::once(first).chain(updates.try_iter()).collect()),
                Err(RecvTimeoutError::Timeout) => Some(Vec::new()),
                Err(RecvTimeoutError::Disconnected) => None,
            },
            Source::Transcript(follower) => follower.read(context, wait)?,
            Source::Remote(follower) => Some(follower.read(context, wait)?),
        };
        updates.ok_or_else(|| refused(format!("{} has exited", self.name), ""))
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        if let Source::Host(stream, _) = &self.source {
            let _already_closed = stream.shutdown(Shutdown::Both);
        }
    }
}

struct TranscriptFollower {
    agent: Agent,
    transcript: Option<PathBuf>,
    modified: Option<Timestamp>,
    reported: Reported,
}

impl TranscriptFollower {
    fn new(scan: &Scan, observed: &Observed) -> Result<Self> {
        let (agent, transcript) = (observed.agent.clone(), observed.details.transcript.clone());
        let reported = Reported { messages: scan.conversation(observed)?, ..Reported::default() };
        Ok(Self { agent, transcript, modified: None, reported })
    }

    /// `None` once the agent has exited.
    fn read(&mut self, context: &Context, wait: Duration) -> Result<Option<Vec<Update>>> {
        context.clock.sleep(wait);
        let modified = self.transcript.as_deref().and_then(files::modified);
        // The snapshot is much cheaper than a scan.
        let is_unchanged = || snapshot::recent(context).agents.contains(&self.agent);
        if !wait.is_zero() && modified == self.modified && self.reported.unread_since.is_none() && is_unchanged() {
            return Ok(Some(Vec::new()));
        }
        let scan = refresh::now(context);
        let Some(observed) = scan.find(&self.agent) else { return Ok(None) };
        let messages = scan.conversation(observed)?;
        (self.agent, self.transcript) = (observed.agent.clone(), observed.details.transcript.clone());
        self.modified = modified;
        Ok(Some(self.reported.advance(context, &self.agent, messages, || read_request(&scan, observed))))
    }
}

struct RemoteFollower {
    remote: Remote,
    reported: Reported,
    last_call: Option<Instant>,
}

impl RemoteFollower {
    fn read(&mut self, context: &Context, wait: Duration) -> Result<Vec<Update>> {
        context.clock.sleep(wait);
        if !wait.is_zero() && self.last_call.is_some_and(|at| context.clock.elapsed(at) < REMOTE_POLL_INTERVAL) {
            return Ok(Vec::new());
        }
        let details = self.remote.show(context, true, false, true)?;
        self.last_call = Some(context.clock.instant());
        let (agent, messages) = (&details.agent, details.conversation.unwrap_or_default());
        Ok(self.reported.advance(context, agent, messages, || agent.request.as_deref().cloned()))
    }
}

/// What has been given out as updates so far.
#[derive(Default)]
struct Reported {
    messages: Vec<Message>,
    /// The id of the request that was announced.
    asked: Option<String>,
    /// Since when a request has been waiting to be announced.
    unread_since: Option<Instant>,
}

impl Reported {
    fn advance(
        &mut self,
        context: &Context,
        agent: &Agent,
        messages: Vec<Message>,
        whole_request: impl FnOnce() -> Option<Request>,
    ) -> Vec<Update> {
        let mut updates = new_messages(&self.messages, &messages);
        self.messages = messages;
        let pending = agent.request.as_ref().map(|request| &request.id);
        updates.extend(self.asked.take_if(|id| Some(&*id) != pending).map(Update::Answered));
        let request = self.asked.is_none().then(whole_request).flatten();
        self.unread_since = request.as_ref().map(|_| self.unread_since.unwrap_or_else(|| context.clock.instant()));
        let is_overdue = self.unread_since.is_some_and(|since| context.clock.elapsed(since) > DIALOG_TIMEOUT);
        let is_whole = |request: &Request| request.question.options.is_some() && !agent.lacks_request_text();
        if let Some(request) = request.filter(|request| is_whole(request) || is_overdue) {
            (self.asked, self.unread_since) = (Some(request.id.clone()), None);
            updates.push(Update::Asked { request: Box::new(request), tool_call: None });
        }
        updates
    }
}

/// Only a transcript's end is read, so old messages can drop out of the list. Its last message can also grow.
fn new_messages(before: &[Message], now: &[Message]) -> Vec<Update> {
    let continues = |index: &usize| {
        let mut pairs = before.iter().rev().zip(now[..=*index].iter().rev());
        pairs.next().is_some_and(|(old, new)| old.role == new.role && new.text.starts_with(&old.text))
            && pairs.take(3).all(|(old, new)| (old.role, &old.text) == (new.role, &new.text))
    };
    let last = (0..before.len().min(now.len())).rev().find(continues);
    let grown = last.zip(before.last()).map(|(index, old)| (old.role, &now[index].text[old.text.len()..]));
    let grown = grown.filter(|(_, more)| !more.is_empty());
    let grown = grown.map(|(role, more)| Update::Text { role, text: more.to_owned(), is_new: false });
    // If nothing matches, the agent has a new conversation or has rewritten this one.
    let newest = before.iter().filter_map(|message| message.at).max().filter(|_| last.is_none());
    let added =
        now[last.map_or(0, |index| index + 1)..].iter().filter(|message| newest.is_none() || message.at > newest);
    grown.into_iter().chain(added.map(|message| Update::message(message.role, &message.text))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::agent::Speaker;

    #[test]
    fn each_message_is_given_once_however_the_list_moves() {
        let table = [
            ("", "a b", "a b"),
            ("a b", "a b", ""),
            ("a b", "a b a b", "a b"),
            ("a b", "a bc d", "+c d"),
            ("a b c", "b c d", "d"),
            ("a b", "x", "x"),
            ("a b", "", ""),
        ];
        let messages = |texts: &str| {
            Vec::from_iter(texts.split_whitespace().map(|text| Message {
                role: Speaker::Assistant,
                text: text.into(),
                at: None,
            }))
        };
        let word = |update| match update {
            Update::Text { text, is_new, .. } => format!("{}{text}", if is_new { "" } else { "+" }),
            other => panic!("{other:?}"),
        };
        for (before, now, expected) in table {
            let words: Vec<String> = new_messages(&messages(before), &messages(now)).into_iter().map(word).collect();
            assert_eq!(words.join(" "), expected, "{before} then {now}");
        }
    }
}
