//! Sends one agent's tasks, one at a time.
//!
//! This runs as a background process of its own, `tmuster deliver`, so it needs no watcher. Each step is stored before
//! it is taken, so that a later process can go on after a crash and never sends a task twice.

use std::process::Stdio;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::context::Context;
use crate::drive::{self, Control, NotAccepted, NotSubmitted, Sent, reply};
use crate::model::agent::Via;
use crate::model::error::refused;
use crate::model::prompt::Prompt;
use crate::model::task::TaskState;
use crate::scan::{Observed, Scan};
use crate::state::{refresh, snapshot};
use crate::store::queues::{self, Queue, Task};
use crate::store::records::Record;

/// The name of the lock, and of the internal verb.
const JOB: &str = "deliver";
const BUSY_POLL_INTERVAL: Duration = Duration::from_millis(300);
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

/// Starts a delivery process. It exits at once if another is already running.
pub fn start(context: &Context, name: &str) -> Result<()> {
    context.run_in_background(&[JOB, "--", name], Stdio::null())
}

pub fn is_running(context: &Context, name: &str) -> bool {
    queues::FOLDER.is_job_running(context, JOB, name)
}

/// For a queue that has moved to another name. Its delivery process may wait long for a reply, and must not keep a
/// later agent of the old name from getting tasks.
pub fn dismiss(context: &Context, name: &str) {
    queues::FOLDER.revoke_job(context, JOB, name);
}

/// Starts a delivery process if the queue has open tasks and none is running.
pub fn resume(context: &Context, name: &str) -> Result<()> {
    if Queue::load(context, name)?.open().is_empty() || is_running(context, name) {
        Ok(())
    } else {
        start(context, name)
    }
}

/// The live agent that a task is for.
pub fn recipient<'a>(context: &Context, scan: &'a Scan, name: &str, task: &Task) -> Option<&'a Observed> {
    scan.observed.iter().find(|each| match &task.recipient {
        Some((boot_id, process)) => each.process == *process && *boot_id == context.boot_id(),
        None => each.agent.lifecycle.is_some() && each.agent.name == name,
    })
}

/// The task to deal with next. A stopped agent's tasks do not hold up those of a hand-started agent that has its name.
pub fn next_task<'a>(context: &Context, queue: &'a Queue) -> Option<&'a Task> {
    let open = queue.open();
    let is_stopped = || Record::managed(context, &queue.name).ok().flatten().is_some_and(|it| !it.is_alive(context));
    open.iter().find(|task| task.recipient.is_some()).filter(|_| is_stopped()).or(open.first()).copied()
}

/// Returns when the queue is empty, or when its agent is not running.
pub fn run(context: &Context, name: &str) -> Result<()> {
    // The previous delivery process may still be exiting, so wait a moment for its lock.
    let Some(lock) = queues::FOLDER.lock_job(context, JOB, name, Duration::from_secs(1))? else { return Ok(()) };
    while let Some(task) = next_task(context, &Queue::load(context, name)?).cloned() {
        if !lock.is_still_held() {
            return resume(context, name);
        }
        // The snapshot is much cheaper than a scan.
        let agents = || snapshot::current(context, None).agents;
        if task.state == TaskState::Queued
            && agents().iter().any(|agent| agent.name == name && agent.status.is_in_turn())
        {
            context.clock.sleep(BUSY_POLL_INTERVAL);
            continue;
        }
        let delivery = Delivery { context, name, task };
        let scan = refresh::settled(context);
        let Some(observed) = recipient(context, &scan, name, &delivery.task) else {
            // A managed agent's task waits for the agent's next start.
            if delivery.task.state == TaskState::Queued && delivery.task.recipient.is_none() {
                return Ok(());
            }
            delivery.end_without_agent()?;
            continue;
        };
        let connect = || drive::connect(context, &scan, observed, context.deadline(None));
        match delivery.task.state {
            TaskState::Queued => {
                if let Err(obstacle) = connect().and_then(|control| delivery.send(&*control, observed)) {
                    delivery.change(|task| task.note = Some(format!("{obstacle:#}")))?;
                    context.clock.sleep(RETRY_INTERVAL);
                }
            }
            TaskState::Sending => delivery.recover(connect().ok().as_deref(), observed)?,
            _ => delivery.await_reply(observed)?,
        }
    }
    Ok(())
}

/// The first open task of a queue, as it was just read.
struct Delivery<'a> {
    context: &'a Context,
    name: &'a str,
    task: Task,
}

impl Delivery<'_> {
    /// An error means that nothing was sent, and that the task is still queued.
    fn send(&self, control: &dyn Control, observed: &Observed) -> Result<()> {
        if control.is_user_typing() {
            return Err(refused("you are typing in its pane", ""));
        }
        // A prompt that can never be sent must not hold up the tasks behind it.
        let prompt = match self.prompt().and_then(|prompt| control.check_prompt(&prompt).map(|()| prompt)) {
            Ok(prompt) => prompt,
            Err(error) => return self.end(TaskState::Failed, &format!("{error:#}")),
        };
        drive::ensure_ready(control)?;
        if !self.mark_as_sending(observed)? {
            return Ok(());
        }
        // Writing the queue took time, so check again.
        if let Err(obstacle) = drive::ensure_ready(control) {
            self.change(|task| *task = self.task.clone())?;
            return Err(obstacle);
        }
        match drive::send_to_ready(self.context, control, &prompt, self.task.depth) {
            Ok(_) => self.change(|task| task.state = TaskState::Running),
            Err(error) if error.is::<NotSubmitted>() && observed.agent.via == Via::Acp => {
                self.change(|task| *task = self.task.clone()).and(Err(error))
            }
            Err(error) if error.is::<NotAccepted>() => self.end(TaskState::Failed, &format!("{error:#}")),
            Err(error) => self.end(TaskState::InDoubt, &format!("{error:#}")),
        }
    }

    /// Returns false if the task was cancelled or overtaken meanwhile.
    fn mark_as_sending(&self, observed: &Observed) -> Result<bool> {
        Queue::update(self.context, self.name, |queue| {
            let is_first = next_task(self.context, queue).is_some_and(|first| self.is_about(first));
            let Some(task) = queue.task(self.task.id).filter(|_| is_first) else { return false };
            task.state = TaskState::Sending;
            task.began = Some(self.context.now());
            task.note = None;
            task.recipient = Some((self.context.boot_id(), observed.process));
            true
        })
    }

    /// The previous delivery process died while it was sending this task.
    fn recover(&self, control: Option<&dyn Control>, observed: &Observed) -> Result<()> {
        let withdraw =
            |control: &dyn Control| self.prompt().and_then(|prompt| control.withdraw(&prompt)).unwrap_or(false);
        if !control.filter(|control| !control.is_user_typing()).is_some_and(withdraw) {
            return self.end(TaskState::InDoubt, "its delivery was cut short");
        }
        self.change(|task| {
            (task.state, task.began) = (TaskState::Queued, None);
            task.recipient.take_if(|_| observed.agent.lifecycle.is_some());
        })
    }

    fn await_reply(&self, observed: &Observed) -> Result<()> {
        let sent = Sent { observed: observed.clone(), at: self.task.began.unwrap_or(Timestamp::UNIX_EPOCH) };
        let no_limit = self.context.deadline(None);
        match self.prompt().and_then(|prompt| reply::wait(self.context, &sent, &prompt, no_limit, &|_| ())) {
            Ok(reply) => self.end(TaskState::Done, &reply),
            Err(error) => self.end(TaskState::Failed, &format!("{error:#}")),
        }
    }

    fn end_without_agent(&self) -> Result<()> {
        match self.task.state {
            TaskState::Sending => self.end(TaskState::InDoubt, "its delivery was cut short"),
            TaskState::Running if self.prompt().is_ok_and(|prompt| prompt.is_quit()) => self.end(TaskState::Done, ""),
            _ => self.end(TaskState::Failed, "the agent exited"),
        }
    }

    fn prompt(&self) -> Result<Prompt> {
        Prompt::new(&self.task.prompt)
    }

    fn end(&self, state: TaskState, note: &str) -> Result<()> {
        self.change(|task| task.end(state, note, self.context.now()))
    }

    /// Does nothing if the task has ended meanwhile.
    fn change(&self, change: impl FnOnce(&mut Task)) -> Result<()> {
        let apply = |queue: &mut Queue| {
            queue.task(self.task.id).filter(|task| task.state.is_open() && self.is_about(task)).map(change)
        };
        Queue::update(self.context, self.name, apply).map(drop)
    }

    /// After a rename, the queue of this name may be another agent's, whose tasks have the same numbers.
    fn is_about(&self, task: &Task) -> bool {
        (task.id, task.queued) == (self.task.id, self.task.queued)
    }
}

#[cfg(test)]
mod tests {
    use std::panic::AssertUnwindSafe;

    use anyhow::anyhow;

    use super::*;
    use crate::context::TestContext;
    use crate::drive::fake::{FakeControl, agent};
    use crate::model::status::Status;

    fn stored<'a>(context: &'a Context, prompt: &str, state: TaskState) -> Delivery<'a> {
        let task = Task { prompt: prompt.to_owned(), state, ..Task::default() };
        let task = Queue::update(context, "shop", |queue| queue.add(task, context.now()).clone()).unwrap();
        Delivery { context, name: "shop", task }
    }

    fn state(delivery: &Delivery<'_>) -> TaskState {
        Queue::load(delivery.context, "shop").unwrap().task(delivery.task.id).unwrap().state
    }

    fn showing(statuses: &[Status]) -> FakeControl {
        FakeControl::showing(statuses.iter().map(|status| agent(*status, None)))
    }

    #[test]
    fn a_task_is_sent_only_to_a_ready_agent_and_its_state_says_what_happened() {
        let idle = || showing(&[Status::Idle]);
        let failing = |error| FakeControl { send_error: Some(error), ..idle() };
        let table = [
            ("ready", "go", idle(), TaskState::Running, 1),
            ("busy", "go", showing(&[Status::Running]), TaskState::Queued, 0),
            ("busy at the last moment", "go", showing(&[Status::Idle, Status::Running]), TaskState::Queued, 0),
            ("user types", "go", FakeControl { is_user_typing: true, ..idle() }, TaskState::Queued, 0),
            ("draft", "go", FakeControl { has_draft: true, ..idle() }, TaskState::Queued, 0),
            ("shell command", "/run ls", idle(), TaskState::Failed, 0),
            ("stored before it was forbidden", " !ls", idle(), TaskState::Failed, 0),
            ("turned down", "go", failing(|| anyhow!("no").context(NotAccepted("no"))), TaskState::Failed, 1),
            ("cut short", "go", failing(|| anyhow!("tmux hangs")), TaskState::InDoubt, 1),
        ];
        for (case, prompt, control, expected, sends) in table {
            let context = TestContext::new();
            let delivery = stored(&context, prompt, TaskState::Queued);
            let is_held = delivery.send(&control, &Observed::default()).is_err();
            assert_eq!((state(&delivery), control.actions.take().len()), (expected, sends), "{case}");
            assert_eq!(is_held, expected == TaskState::Queued, "{case}");
        }
    }

    #[test]
    fn a_task_that_was_cancelled_meanwhile_is_not_sent() {
        let context = TestContext::new();
        let delivery = stored(&context, "go", TaskState::Queued);
        delivery.end(TaskState::Cancelled, "").unwrap();
        let control = showing(&[Status::Idle]);
        delivery.send(&control, &Observed::default()).unwrap();
        assert_eq!((state(&delivery), control.actions.take()), (TaskState::Cancelled, vec![]));
    }

    #[test]
    fn after_a_crash_a_task_is_queued_again_only_if_it_was_certainly_not_submitted() {
        let table =
            [(true, false, TaskState::Queued), (false, false, TaskState::InDoubt), (true, true, TaskState::InDoubt)];
        for (can_withdraw, is_user_typing, expected) in table {
            let context = TestContext::new();
            let delivery = stored(&context, "go", TaskState::Sending);
            let control = FakeControl { can_withdraw, is_user_typing, ..showing(&[Status::Idle]) };
            delivery.recover(Some(&control), &Observed::default()).unwrap();
            assert_eq!(state(&delivery), expected);
        }
    }

    /// A crash is a panic in `send`, or a step that is simply not followed by the next.
    #[test]
    fn in_any_order_of_crashes_no_task_is_lost_or_submitted_twice() {
        let crash: fn() -> anyhow::Error = || std::panic::resume_unwind(Box::new("crash"));
        for seed in 0..20 {
            let (context, mut random) = (TestContext::new(), fastrand::Rng::with_seed(seed));
            (0..6).for_each(|number| drop(stored(&context, &number.to_string(), TaskState::Queued)));
            let (mut submitted, mut is_in_input_box) = (Vec::new(), false);
            while let Some(task) = Queue::load(&context, "shop").unwrap().open().first().copied().cloned() {
                let delivery = Delivery { context: &context, name: "shop", task };
                let mut control = showing(&[Status::Idle, random.choice([Status::Idle, Status::Running]).unwrap()]);
                match (delivery.task.state, random.u8(..8)) {
                    (TaskState::Queued, 0) => drop(delivery.mark_as_sending(&Observed::default()).unwrap()),
                    (TaskState::Queued, step) => {
                        control.send_error = (step < 5).then_some(crash);
                        let send = AssertUnwindSafe(|| delivery.send(&control, &Observed::default()));
                        let has_crashed = std::panic::catch_unwind(send).is_err();
                        is_in_input_box = has_crashed && step < 3;
                        submitted.extend(control.actions.take().into_iter().filter(|_| !is_in_input_box));
                    }
                    (_, 0) => {
                        is_in_input_box = false;
                        delivery.end_without_agent().unwrap();
                    }
                    (TaskState::Sending, _) => {
                        control.can_withdraw = std::mem::take(&mut is_in_input_box);
                        delivery.recover(Some(&control), &Observed::default()).unwrap();
                    }
                    _ => delivery.end(TaskState::Done, "").unwrap(),
                }
            }
            let tasks = Queue::load(&context, "shop").unwrap().tasks;
            assert!(tasks.len() == 6 && submitted.is_sorted(), "seed {seed}: {submitted:?}");
            for task in tasks {
                let times = submitted.iter().filter(|sent| **sent == format!("send {}", task.prompt)).count();
                assert!(times == 1 || (times == 0 && task.state == TaskState::InDoubt), "seed {seed}: {task:?}");
            }
        }
    }

    #[test]
    fn an_exit_fails_a_task_unless_the_task_asked_for_it() {
        let table = [
            ("go", TaskState::Queued, TaskState::Failed),
            ("go", TaskState::Sending, TaskState::InDoubt),
            ("go", TaskState::Running, TaskState::Failed),
            ("/exit", TaskState::Running, TaskState::Done),
        ];
        let context = TestContext::new();
        for (prompt, before, expected) in table {
            let delivery = stored(&context, prompt, before);
            delivery.end_without_agent().unwrap();
            assert_eq!(state(&delivery), expected, "{prompt} {before}");
        }
    }
}
