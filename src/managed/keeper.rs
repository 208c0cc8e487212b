//! The watcher's part in managed agents. It only notices what is due: other processes do whatever takes time.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::{courier, schedule, service};
use crate::control::events;
use crate::control::launch::{restore, start};
use crate::model::event;
use crate::observe::Look;
use crate::store::log;
use crate::store::queues::{self, Queue};
use crate::store::records::{self, Record};
use crate::system::command;

/// A job that fails at once is not started on every look.
const PAUSE: Duration = Duration::from_secs(2);
const SOON: SignedDuration = SignedDuration::from_millis(500);

#[derive(Default)]
pub struct Keeper {
    started: HashMap<(&'static str, String), Instant>,
}

/// A change in these may make something due.
pub fn folders() -> Vec<PathBuf> {
    [records::FOLDER, queues::FOLDER].iter().flat_map(|folder| folder.path()).collect()
}

impl Keeper {
    /// Returns when it is next needed.
    pub fn tend(&mut self, look: &Look) -> Option<Timestamp> {
        self.started.retain(|_, at| at.elapsed() < PAUSE);
        let mut outcomes: Vec<Result<Option<Timestamp>>> =
            Record::all().into_iter().map(|record| self.tend_record(&record?, look)).collect();
        outcomes.extend(queues::FOLDER.all().into_iter().map(|queue| self.tend_queue(&queue?, look)));
        outcomes.into_iter().filter_map(log::or_swallow).flatten().min()
    }

    fn tend_record(&mut self, record: &Record, look: &Look) -> Result<Option<Timestamp>> {
        // Its server is not started for it: that is for the user, or for `restore`.
        let Some(server) = record.run.as_ref().and_then(|run| look.server(&run.socket)).filter(|_| record.is_wanted())
        else {
            return Ok(None);
        };
        if service::is_down(record) {
            // A server has no session while it reads its configuration.
            if !server.panes.is_empty()
                && !restore::is_at_work()
                && !records::FOLDER.is_claimed(service::JOB, &record.name)
            {
                self.start(service::JOB, &record.name)?;
            }
            return Ok(Some(look.now + SOON));
        }
        if record.schedules.is_empty() {
            return Ok(None);
        }
        let (ticked, due) = Queue::update(&record.name, |queue| {
            let ticked = schedule::advance(queue, &record.schedules, Timestamp::now(), &TimeZone::system());
            (ticked, queue.due.iter().flatten().min().copied())
        })?;
        let agent = start::agent_of(record, look)
            .map_or_else(|| record.to_agent(look.catalogue.label(&record.kind)), |each| each.agent.clone());
        ticked.into_iter().for_each(|origin| events::tell(event::TICK, &agent, Some(origin)));
        Ok(due)
    }

    fn tend_queue(&mut self, queue: &Queue, look: &Look) -> Result<Option<Timestamp>> {
        let can_go_on =
            |task: &&queues::Task| task.addressee.is_some() || courier::addressee(&queue.name, task, look).is_some();
        if !queue.open().first().is_some_and(can_go_on) || queues::FOLDER.is_claimed(courier::JOB, &queue.name) {
            return Ok(None);
        }
        self.start(courier::JOB, &queue.name).map(|()| Some(look.now + SOON))
    }

    /// `job` is also the hidden verb that does it.
    fn start(&mut self, job: &'static str, name: &str) -> Result<()> {
        if self.started.contains_key(&(job, name.to_owned())) {
            return Ok(());
        }
        self.started.insert((job, name.to_owned()), Instant::now());
        command::detach(&[job, "--", name], Stdio::null())
    }
}
