//! Finds the threads that a process holds open, and the one that a client shows.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::thread_files::{self, ThreadFiles};
use super::{Title, daemon, home};
use crate::agents::probe::Probe;
use crate::agents::reading::Candidate;
use crate::agents::recognition::Role;
use crate::agents::transcript::{self, string};
use crate::model::text::abbreviates;
use crate::system::files;
use crate::system::tail::LineParser;

const MAX_NAMES: usize = 64;

pub struct Thread {
    pub id: String,
    /// The thread's transcript, which does not exist until the first prompt.
    pub rollout: Option<PathBuf>,
    pub name: Option<String>,
    /// For a subagent, the thread that the user talks to.
    pub root: Option<String>,
    pub version: Option<String>,
    loaded: Option<Timestamp>,
}

/// The threads that one process holds open.
#[derive(Default)]
pub struct Pool {
    pub threads: Vec<Thread>,
    /// The socket of that process, if it is the daemon and not the client itself.
    pub daemon: Option<PathBuf>,
    /// The pid of that process, which is the parent of the threads' commands.
    pub holder: u32,
}

/// The pools by their holder's pid, so that a daemon is read once for all of its clients.
#[derive(Default)]
pub struct Pools(HashMap<u32, Pool>);

impl Pools {
    pub fn of(&mut self, client: &Candidate<'_>, all: &[Candidate<'_>], probe: &mut Probe<'_>) -> &Pool {
        let home = home(client);
        let serves = |each: &&Candidate<'_>| {
            each.role == Role::Helper
                && each.arguments.iter().any(|word| word == "--listen")
                && super::home(each) == home
        };
        let daemon = all.iter().rfind(serves);
        let open_threads = |holder: &Candidate<'_>, probe: &mut Probe<'_>| {
            let files = match daemon {
                Some(_) => thread_files::cached(holder.process.id, &home, probe),
                None => thread_files::read(holder.process.id, probe),
            };
            read_threads(files, &home, probe)
        };
        let own = open_threads(client, probe);
        match daemon.filter(|_| own.is_empty() && client.role != Role::Headless) {
            Some(daemon) => self.0.entry(daemon.process.id.pid).or_insert_with(|| Pool {
                threads: open_threads(daemon, probe),
                daemon: Some(home.join("app-server-control/app-server-control.sock")),
                holder: daemon.process.id.pid,
            }),
            None => self.0.entry(client.process.id.pid).or_insert(Pool {
                threads: own,
                daemon: None,
                holder: client.process.id.pid,
            }),
        }
    }
}

impl Pool {
    pub fn subagents_of<'a>(&'a self, parent: &'a Thread) -> impl Iterator<Item = &'a Thread> {
        self.threads.iter().filter(|thread| thread.root.as_ref() == Some(&parent.id))
    }

    pub fn thread_of(
        &self,
        client: &Candidate<'_>,
        title: Option<&Title>,
        all_titles: &[Option<Title>],
        probe: &mut Probe<'_>,
    ) -> Option<&Thread> {
        let name = title.and_then(|title| title.name.as_deref());
        let is_named =
            |thread: &&Thread| name.zip(thread.name.as_deref()).is_some_and(|(shown, name)| abbreviates(shown, name));
        let mut threads: Vec<&Thread> = self.threads.iter().filter(|thread| thread.root.is_none()).collect();
        if let Some(socket) = &self.daemon {
            let clients_with_name = all_titles.iter().flatten().filter(|other| other.name.as_deref() == name).count();
            if let ([only], 1) =
                (&threads.iter().copied().filter(is_named).collect::<Vec<&Thread>>()[..], clients_with_name)
            {
                return Some(only);
            }
            let ids: Vec<String> = threads.iter().map(|thread| thread.id.clone()).collect();
            let own = daemon::threads_of(socket, client.process, &ids, probe);
            threads.retain(|thread| own.contains(&thread.id));
        }
        // A thread that the client has left stays loaded for a minute, so several threads can remain here.
        let unprompted_if_unnamed = |thread: &&Thread| title.is_some() && name.is_none() && thread.name.is_none();
        threads
            .into_iter()
            .max_by_key(|thread| (is_named(thread), unprompted_if_unnamed(thread), thread.loaded, &thread.id))
    }
}

/// The threads, in order of their ids.
fn read_threads(files: BTreeMap<String, ThreadFiles>, home: &Path, probe: &mut Probe<'_>) -> Vec<Thread> {
    let names: Names =
        (!files.is_empty()).then(|| probe.follow(&home.join("session_index.jsonl"))).flatten().unwrap_or_default();
    let read = |(id, ThreadFiles { lock, rollout }): (String, ThreadFiles)| {
        let fields = ["/payload/parent_thread_id", "/payload/session_id", "/payload/cli_version"];
        let header = rollout.as_ref().and_then(|path| transcript::header(path, &fields, probe)?.try_into().ok());
        let [parent, root, version]: [Option<String>; 3] = header.unwrap_or_default();
        Thread {
            name: names.0.iter().rfind(|(named, _)| *named == id).map(|(_, name)| name.clone()),
            id,
            rollout,
            root: parent.map(|parent| root.unwrap_or(parent)),
            version,
            loaded: lock.and_then(|path| files::modified(&path)),
        }
    };
    files.into_iter().map(read).collect()
}

/// The latest thread names in `session_index.jsonl`, as (id, name), oldest first.
#[derive(Default, Serialize, Deserialize)]
struct Names(Vec<(String, String)>);

impl LineParser for Names {
    fn add_line(&mut self, line: &str) {
        let entry: Value = serde_json::from_str(line).unwrap_or_default();
        self.0.extend(entry["thread_name"].as_str().map(|name| (string(&entry["id"]).to_owned(), name.to_owned())));
        self.0.drain(..self.0.len().saturating_sub(MAX_NAMES));
    }

    fn is_complete(&self) -> bool {
        self.0.len() == MAX_NAMES
    }
}
