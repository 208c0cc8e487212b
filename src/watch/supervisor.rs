//! The watcher's work for managed agents: it notices a service that is down, a schedule that is due and a queue
//! with no delivery process. Background processes do whatever takes time.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::context::Context;
use crate::events;
use crate::lifecycle::{checks, restore, service};
use crate::model::event;
use crate::scan::Scan;
use crate::store::error_log;
use crate::store::queues::{self, Queue, Task};
use crate::store::records::{self, Record};
use crate::tasks::{delivery, schedule};

/// A job that fails at once is started again at most this often.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);
/// After starting a job, check this soon that it runs.
const RECHECK_DELAY: SignedDuration = SignedDuration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    Restart,
    Deliver,
}

#[derive(Default)]
pub struct Supervisor {
    /// When each job was last started for each agent.
    started: HashMap<(Job, String), Instant>,
}

/// A change in one of these folders may give the supervisor work.
pub fn folders(context: &Context) -> Vec<PathBuf> {
    [records::FOLDER, queues::FOLDER].iter().flat_map(|folder| folder.path(context)).collect()
}

impl Supervisor {
    /// Returns when to check next.
    pub fn check(&mut self, context: &Context, scan: &Scan) -> Option<Timestamp> {
        self.started.retain(|_, at| context.clock.elapsed(*at) < RETRY_INTERVAL);
        let mut outcomes: Vec<Result<Option<Timestamp>>> =
            Record::all(context).into_iter().map(|record| self.check_record(context, scan, &record?)).collect();
        outcomes.extend(queues::FOLDER.all(context).into_iter().map(|queue| self.check_queue(context, scan, &queue?)));
        outcomes.into_iter().filter_map(|outcome| error_log::or_record(context, outcome)).flatten().min()
    }

    fn check_record(&mut self, context: &Context, scan: &Scan, record: &Record) -> Result<Option<Timestamp>> {
        // The watcher never starts a tmux server. That is for the user, or for `restore`.
        let server = record.instance.as_ref().and_then(|instance| scan.server(&instance.socket));
        let Some(server) = server.filter(|_| record.should_run()) else { return Ok(None) };
        if service::is_down(context, record) {
            // A server has no pane while it is still reading its configuration.
            if !server.panes.is_empty()
                && !restore::is_running(context)
                && !service::is_restarting(context, &record.name)
            {
                self.start(context, Job::Restart, &record.name)?;
            }
            return Ok(Some(scan.now + RECHECK_DELAY));
        }
        if record.schedules.is_empty() {
            return Ok(None);
        }
        let ticks = schedule::tick(context, record)?;
        for schedule in ticks.due {
            events::emit_about(context, event::TICK, &checks::as_agent(context, scan, record), Some(schedule));
        }
        Ok(ticks.next)
    }

    fn check_queue(&mut self, context: &Context, scan: &Scan, queue: &Queue) -> Result<Option<Timestamp>> {
        // A task for one process needs delivery even if that process has exited, so that it is marked as failed.
        let needs_delivery =
            |task: &Task| task.recipient.is_some() || delivery::recipient(context, scan, &queue.name, task).is_some();
        if !delivery::next_task(context, queue).is_some_and(needs_delivery)
            || delivery::is_running(context, &queue.name)
        {
            return Ok(None);
        }
        self.start(context, Job::Deliver, &queue.name).map(|()| Some(scan.now + RECHECK_DELAY))
    }

    fn start(&mut self, context: &Context, job: Job, name: &str) -> Result<()> {
        if self.started.contains_key(&(job, name.to_owned())) {
            return Ok(());
        }
        self.started.insert((job, name.to_owned()), context.clock.instant());
        match job {
            Job::Restart => service::restart_in_background(context, name),
            Job::Deliver => delivery::start(context, name),
        }
    }
}
