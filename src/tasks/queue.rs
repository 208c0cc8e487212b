//! Adds, cancels and lists the tasks of a queue.

use anyhow::{Context as _, Result};
use jiff::SignedDuration;

use super::delivery;
use crate::context::Context;
use crate::events::rule_depth;
use crate::hosts::Remote;
use crate::model::agent::{Agent, Via};
use crate::model::error::{not_found, refused};
use crate::model::prompt::Prompt;
use crate::model::rpc::{Call, TaskParams};
use crate::model::select;
use crate::model::task::{Queued, ScheduleSummary, Sender, TaskList, TaskState, TaskSummary};
use crate::scan::Scan;
use crate::store::queues::{Queue, Task};
use crate::store::records::Record;
use crate::system::deadline::Deadline;

const MAX_TASKS: usize = 1_000;
const MAX_BYTES: usize = 4 << 20;
const FAILURE_SHOWN_FOR: SignedDuration = SignedDuration::from_hours(24);

pub struct NewTask<'a> {
    pub prompt: &'a Prompt,
    pub sender: Sender,
    pub origin: String,
    pub priority: i32,
    /// How many rules in a row led to it.
    pub depth: u32,
    /// How many prompts from one agent to another led to it, including itself.
    pub hops: u32,
    /// Skip it unless the sender's previous task succeeds.
    pub if_ok: bool,
}

impl<'a> NewTask<'a> {
    /// A task from whoever called the verb `origin`.
    pub fn from_caller(context: &Context, prompt: &'a Prompt, origin: &str) -> Self {
        let depth = rule_depth::of_caller(context);
        let sender = if depth > 0 { Sender::Rule } else { Sender::User };
        Self { prompt, sender, origin: origin.to_owned(), priority: 0, depth, hops: 0, if_ok: false }
    }
}

/// Adds a task for a live or a managed agent, and starts its delivery. Returns the agent's exact name and the task.
pub fn enqueue(context: &Context, scan: &Scan, name: &str, new: &NewTask<'_>) -> Result<(String, TaskSummary)> {
    if let Some(remote) = Remote::named(context, name) {
        return enqueue_on_host(context, &remote, new);
    }
    let (name, kind, via, process) = match (&select::exactly(&scan.agents(), name)[..], Record::managed(context, name)?)
    {
        // As for `send`, a running agent wins over a stopped one of the same name.
        ([agent], _) => {
            let process = scan.find(agent).filter(|_| agent.lifecycle.is_none()).map(|observed| observed.process);
            (agent.name.clone(), agent.kind.clone(), agent.via, process)
        }
        (_, Some(record)) => (record.name, record.kind, record.via, None),
        _ => return Err(not_found(format!("no agent is called exactly {name:?}"), "`tmuster list --all` names them")),
    };
    if via == Via::Terminal {
        let driver = scan.registry.get(&kind).and_then(|kind| kind.driver());
        let unknown = || refused(format!("cannot type to {name}: the screens of {kind} are not known"), "");
        driver.ok_or_else(unknown)?.check_prompt(new.prompt)?;
    }
    let recipient = process.map(|process| (context.boot_id(), process));
    let task = Queue::update(context, &name, |queue| {
        // `rename` holds this lock, so the record cannot move between this check and the write.
        if recipient.is_none() && Record::managed(context, &name)?.is_none() {
            return Err(not_found(
                format!("{name} has just been renamed or destroyed"),
                "`tmuster list --all` has the names",
            ));
        }
        let task = add(context, queue, new)?;
        task.recipient = recipient;
        anyhow::Ok(task.summary())
    })??;
    delivery::start(context, &name).context("the task is queued, but its delivery cannot start")?;
    Ok((name, task))
}

/// The host keeps the queue, so the task is delivered even while this machine is away.
fn enqueue_on_host(context: &Context, remote: &Remote, new: &NewTask<'_>) -> Result<(String, TaskSummary)> {
    let &NewTask { prompt, sender, ref origin, priority, depth, hops, if_ok } = new;
    remember_depth(context, remote, prompt, depth);
    let (text, sender, origin) = (prompt.clone(), Some(sender), Some(origin.clone()));
    let queue = |name| Call::Queue(TaskParams { name, text, priority, if_ok, sender, origin, depth, hops });
    remote.call(context, queue).map(|Queued { name, task }| (name, task))
}

/// The host's events come back without the count of rules that led to them, so it is kept here.
pub fn remember_depth(context: &Context, remote: &Remote, prompt: &Prompt, depth: u32) {
    let remember = |agent| rule_depth::remember_prompt(context, &agent, prompt.text(), depth);
    let _a_loop_is_noticed_later = remote.last_known(context).map(remember);
}

fn add<'a>(context: &Context, queue: &'a mut Queue, new: &NewTask<'_>) -> Result<&'a mut Task> {
    let prompt = new.prompt.text();
    // A rule that fires often must not pile up copies of its prompt behind a slow agent.
    let is_copy = |other: &Task| {
        new.depth > 0 && other.state == TaskState::Queued && other.origin == new.origin && other.prompt == prompt
    };
    if let Some(index) = queue.tasks.iter().position(is_copy) {
        return Ok(&mut queue.tasks[index]);
    }
    let open = queue.open();
    if open.len() >= MAX_TASKS || open.iter().map(|task| task.prompt.len()).sum::<usize>() + prompt.len() > MAX_BYTES {
        let message = format!("the queue is full, at {MAX_TASKS} tasks or 4 MiB");
        return Err(refused(message, "cancel some with `tmuster tasks NAME --cancel ID`"));
    }
    let previous = queue.tasks.iter().rfind(|task| task.sender.unwrap_or(Sender::User) == new.sender);
    let task = Task {
        prompt: prompt.to_owned(),
        priority: new.priority,
        sender: Some(new.sender),
        origin: new.origin.clone(),
        depth: new.depth,
        hops: new.hops,
        after: previous.filter(|_| new.if_ok).map(|task| task.id),
        ..Task::default()
    };
    Ok(queue.add(task, context.now()))
}

/// Cancels one waiting task, or all of them if `id` is `None`. Returns how many that was.
pub fn cancel(context: &Context, name: &str, id: Option<u64>) -> Result<usize> {
    Queue::update(context, name, |queue| {
        let is_meant = |task: &&mut Task| task.state == TaskState::Queued && id.is_none_or(|id| id == task.id);
        queue.tasks.iter_mut().filter(is_meant).map(|task| task.end(TaskState::Cancelled, "", context.now())).count()
    })
}

/// Waits until a task has ended. `None` at the deadline.
pub fn wait_for_end(context: &Context, name: &str, id: u64, deadline: Deadline<'_>) -> Result<Option<TaskSummary>> {
    deadline.poll(|| {
        context.ensure_not_cancelled()?;
        let mut queue = Queue::load(context, name)?;
        let task = queue.task(id).ok_or_else(|| not_found(format!("{name} has been renamed or destroyed"), ""))?;
        Ok((!task.state.is_open()).then(|| task.summary()))
    })
}

pub fn list(context: &Context, name: &str) -> Result<TaskList> {
    let queue = Queue::load(context, name)?;
    let record = Record::managed(context, name)?.unwrap_or_default();
    let timed = record.schedules.iter().enumerate().map(|(index, schedule)| ScheduleSummary {
        id: schedule.id.clone(),
        when: schedule.timing.to_string(),
        next: queue.due.get(index).copied().flatten().filter(|due| record.should_run() && *due > context.now()),
        prompt: schedule.prompt.clone(),
    });
    let on_events = record.rules.iter().filter_map(|rule| {
        Some(ScheduleSummary {
            id: None,
            when: format!("on {}", rule.events.join(", ")),
            next: None,
            prompt: rule.prompt.clone()?,
        })
    });
    Ok(TaskList {
        name: name.to_owned(),
        schedules: timed.chain(on_events).collect(),
        queue: queue.open().into_iter().map(Task::summary).collect(),
        log: queue.tasks.iter().filter(|task| !task.state.is_open()).map(Task::summary).collect(),
    })
}

/// The agent's latest task that failed or is in doubt, if that was within the last day.
pub fn recent_failure(context: &Context, agent: &Agent) -> Option<TaskSummary> {
    agent.host.is_none().then_some(())?;
    // Another hand-started agent may have had this name.
    let is_its = |task: &Task| {
        agent.lifecycle.is_some() || task.recipient.as_ref().is_some_and(|(_, process)| process.pid == agent.pid)
    };
    let has_failed = |task: &&Task| matches!(task.state, TaskState::Failed | TaskState::InDoubt) && is_its(task);
    let queue = Queue::load(context, &agent.name).ok()?;
    let latest = queue.tasks.iter().filter(has_failed).max_by_key(|task| task.ended)?;
    (context.now().duration_since(latest.ended?) < FAILURE_SHOWN_FOR).then(|| latest.summary())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::TestContext;

    fn push(context: &Context, text: &str, change: impl FnOnce(&mut NewTask<'_>)) -> Result<u64> {
        let prompt = Prompt::new(text).unwrap();
        let mut new = NewTask::from_caller(context, &prompt, "send");
        change(&mut new);
        Queue::update(context, "shop", |queue| add(context, queue, &new).map(|task| task.id)).unwrap()
    }

    fn end(context: &Context, id: u64, state: TaskState) {
        Queue::update(context, "shop", |queue| queue.task(id).unwrap().end(state, "", context.now())).unwrap();
    }

    fn waiting(context: &Context) -> Vec<String> {
        list(context, "shop").unwrap().queue.into_iter().map(|task| task.prompt).collect()
    }

    #[test]
    fn higher_priority_goes_first_but_never_before_the_task_that_it_waits_for() {
        let context = TestContext::new();
        for (text, priority, if_ok) in
            [("low", -1, false), ("build", 0, false), ("deploy", 9, true), ("urgent", 5, false)]
        {
            push(&context, text, |new| (new.priority, new.if_ok) = (priority, if_ok)).unwrap();
        }
        assert_eq!(waiting(&context), ["urgent", "build", "low", "deploy"]);
        end(&context, 2, TaskState::Done);
        assert_eq!(waiting(&context), ["deploy", "urgent", "low"]);
    }

    #[test]
    fn if_ok_tasks_run_only_after_a_success_of_the_same_sender() {
        let table: [(TaskState, &[&str]); 4] = [
            (TaskState::Done, &["tick", "deploy", "announce"]),
            (TaskState::Failed, &["tick"]),
            (TaskState::InDoubt, &["tick"]),
            (TaskState::Cancelled, &["tick"]),
        ];
        for ((outcome, expected), ends_early) in table.into_iter().flat_map(|row| [(row, true), (row, false)]) {
            let context = TestContext::new();
            push(&context, "build", |_| ()).unwrap();
            push(&context, "tick", |new| new.sender = Sender::Schedule).unwrap();
            ends_early.then(|| end(&context, 1, outcome));
            push(&context, "deploy", |new| new.if_ok = true).unwrap();
            push(&context, "announce", |new| new.if_ok = true).unwrap();
            (!ends_early).then(|| end(&context, 1, outcome));
            assert_eq!(waiting(&context), expected, "{outcome}");
        }
    }

    #[test]
    fn only_a_rules_repeats_are_merged_and_a_full_queue_refuses() {
        let context = TestContext::new();
        let ids =
            [0, 0, 1, 1].map(|depth| push(&context, "go", |new| (new.depth, new.origin) = (depth, depth.to_string())));
        assert_eq!(ids.map(Result::unwrap), [1, 2, 3, 3]);
        Queue::update(&context, "shop", |queue| queue.tasks.resize(MAX_TASKS, queue.tasks[0].clone())).unwrap();
        assert!(push(&context, "more", |_| ()).unwrap_err().to_string().contains("the queue is full"));
        assert_eq!(cancel(&context, "shop", None).unwrap(), MAX_TASKS);
    }
}
