//! The `Control` that types into a pane of tmux or wezterm. It holds the agent's lock, and checks again just before each key.

mod answer;
mod dialog_keys;
mod foreground;
mod input_box;
mod interrupt;
mod request;
mod send;
mod unsent;

use std::time::Duration;

use anyhow::{Error, Result};
use jiff::SignedDuration;

use super::control::{Control, MessageLeft};
use crate::agents::dialog::Dialog;
use crate::agents::driver::{Driver, Input, text_of};
use crate::agents::patterns;
use crate::agents::registry::Registry;
use crate::context::Context;
use crate::model::agent::Agent;
use crate::model::answer::Selection;
use crate::model::error::{refused, timeout};
use crate::model::prompt::Prompt;
use crate::model::request::Request;
use crate::scan::{Observed, Scan};
use crate::state::refresh;
use crate::store::cache::Cache;
use crate::system::deadline::Deadline;
use crate::system::files::Lock;
use crate::system::process::{Native, ProcessId, Processes};
use crate::terminal::pane::PaneAccess;
use crate::terminal::screen::Screen;
use crate::view::detail;

const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
/// An agent can read two keys that come faster than this as one, such as Escape and a letter as an Alt key.
const BETWEEN_KEYS: Duration = Duration::from_millis(150);
/// An agent can say that it waits a moment before it has drawn the dialog.
const DRAW_TIMEOUT: Duration = Duration::from_secs(2);
/// A key in the agent's pane this recently may be the start of the user's own prompt.
const RECENT_TYPING: SignedDuration = SignedDuration::from_secs(10);

pub struct PaneControl<'a> {
    context: &'a Context,
    name: String,
    driver: &'static Driver,
    kind: String,
    process: ProcessId,
    shown_by: ProcessId,
    /// The socket of the tmux server or the wezterm.
    server: Option<String>,
    tty: String,
    /// The lock's file in the cache. It is named after the terminal, not the process, so that the files do not pile up.
    lock_name: String,
    keyboard: Box<dyn PaneAccess>,
    is_user_typing: bool,
    deadline: Deadline<'a>,
    _lock: Lock,
}

impl Control for PaneControl<'_> {
    fn observe(&self) -> Result<Observed> {
        let observed = refresh::now(self.context).observed.into_iter().find(|each| each.process == self.process);
        let observed = observed.ok_or_else(|| self.refusal("has exited", ""))?;
        if observed.agent.location.server == self.server && observed.agent.location.tty.as_ref() == Some(&self.tty) {
            Ok(observed)
        } else {
            Err(self.refusal("is no longer in its pane", "try again"))
        }
    }

    fn is_user_typing(&self) -> bool {
        self.is_user_typing
    }

    fn check_prompt(&self, prompt: &Prompt) -> Result<()> {
        self.driver.check_prompt(prompt)
    }

    fn ensure_ready(&self) -> Result<()> {
        send::ensure_ready(self)
    }

    fn send(&self, prompt: &Prompt, on_submitted: &dyn Fn(&Agent)) -> Result<Observed> {
        send::send(self, prompt, on_submitted)
    }

    fn withdraw(&self, prompt: &Prompt) -> Result<bool> {
        unsent::withdraw(self, prompt)
    }

    fn complete_request(&self, found: &Request) -> Result<Request> {
        answer::read(self, found)
    }

    fn choose(&self, request: &Request, selections: &[Selection]) -> Result<()> {
        answer::choose(self, request, selections)
    }

    fn deny(&self, request: &Request, message: Option<&Prompt>) -> Result<MessageLeft> {
        answer::deny(self, request, message)
    }

    fn interrupt(&self) -> Result<()> {
        interrupt::interrupt(self)
    }

    fn stop(&self) -> Result<()> {
        send::type_and_submit(self, &Prompt::new(self.driver.quit)?).map(|_| unsent::forget(self))
    }
}

/// The request with all that can be known about it. This takes no lock and presses no key.
pub fn read_request(scan: &Scan, observed: &Observed) -> Option<Request> {
    let found = observed.agent.request.as_deref()?;
    if let Some(whole) = &observed.details.request {
        return Some((**whole).clone());
    }
    let from_screen = || {
        let driver = scan.registry.get(&observed.agent.kind)?.driver()?;
        let dialog = (driver.dialog)(&scan.place_of(&observed.agent)?.access().screen().ok()?)?;
        request::complete(found, observed, driver, &dialog)
    };
    Some(from_screen().unwrap_or_else(|| request::without_dialog(found, observed)))
}

/// Like `read_request`, but a new request gets time to appear on the screen.
pub fn read_request_once_drawn(context: &Context, scan: &Scan, observed: &Observed) -> Option<Request> {
    let is_readable =
        scan.place_of(&observed.agent).is_some() && observed.has_status_file() && observed.details.request.is_none();
    let deadline = context.deadline(Some(observed.time_left(DRAW_TIMEOUT, context.now())));
    let read = || {
        let request = read_request(scan, observed);
        let is_final = request.as_ref().is_none_or(|it| it.question.options.is_some()) || deadline.has_passed();
        Ok((is_final || !is_readable).then_some(request))
    };
    context.deadline(None).poll(read).ok()??
}

impl<'a> PaneControl<'a> {
    /// The deadline bounds the wait for the lock, and each later wait of `send`.
    pub fn new(context: &'a Context, scan: &Scan, observed: &Observed, deadline: Deadline<'a>) -> Result<Self> {
        let agent = &observed.agent;
        let refuse = |cause: &str, hint: &str| refused(format!("cannot type to {}: {cause}", agent.name), hint);
        let driver = scan.registry.get(&agent.kind).and_then(|kind| kind.driver());
        let driver =
            driver.ok_or_else(|| refuse(&format!("the screens of {} are not known", agent.product), "use its pane"))?;
        if observed.headless {
            return Err(refuse("it is headless, and takes no keys", ""));
        }
        let (place, tty) = scan.place_of(agent).zip(agent.location.tty.clone()).ok_or_else(|| {
            refuse(
                &format!(
                    "that takes a tmux server or a wezterm which answers, and it is in {}",
                    detail::location(agent)
                ),
                "",
            )
        })?;
        let lock_name = format!("keyboards/{}", tty.replace('/', "-"));
        let lock = Cache::open(context)?.lock(&lock_name, deadline.cap(LOCK_TIMEOUT))?;
        if lock.is_none() && deadline.has_passed() {
            return Err(timeout(
                format!("timed out: another tmuster is typing to {}, so nothing was sent", agent.name),
                "",
            ));
        }
        Ok(Self {
            context,
            name: agent.name.clone(),
            driver,
            kind: agent.kind.clone(),
            process: observed.process,
            shown_by: observed.shown_by,
            server: agent.location.server.clone(),
            tty,
            lock_name,
            keyboard: place.access(),
            is_user_typing: place.idle_time(scan.now).is_some_and(|idle| idle < RECENT_TYPING),
            deadline,
            _lock: lock.ok_or_else(|| refuse("another tmuster is typing to it", "try again"))?,
        })
    }

    fn screen(&self) -> Result<Screen> {
        let has_exited = || Native.find(self.process).is_none();
        self.keyboard.screen().map_err(|error| if has_exited() { self.refusal("has exited", "") } else { error })
    }

    fn dialog(&self) -> Result<Option<Dialog>> {
        Ok((self.driver.dialog)(&self.screen()?))
    }

    fn press(&self, key: &str) -> Result<()> {
        self.ensure_foreground()?;
        self.keyboard.press(key)
    }

    fn paste(&self, text: &str) -> Result<()> {
        self.ensure_foreground()?;
        self.keyboard.paste(text)
    }

    fn ensure_foreground(&self) -> Result<()> {
        foreground::obstacle(self.shown_by, &self.tty).map_or(Ok(()), |(cause, hint)| Err(self.refusal(&cause, hint)))
    }

    /// `None` unless the input box has the keyboard. A terminal in line mode would submit each line of a paste.
    fn input(&self) -> Result<Option<Input>> {
        let is_raw = Native.find(self.shown_by).and_then(|process| Native.tty_is_raw(&process)) != Some(false);
        Ok((self.driver.input)(&self.screen()?).filter(|_| is_raw))
    }

    /// Whether the screen matches one of the patterns in the kind's manifest.
    fn shows_known_screen(&self) -> Result<bool> {
        let rows = patterns::bottom_rows(&text_of(&self.screen()?.rows));
        Ok(Registry::load(&self.context.paths)
            .get(&self.kind)
            .is_some_and(|kind| kind.manifest.screen.read_screen(&rows).is_some()))
    }

    /// Polls for this long, or until the deadline.
    fn poll_within_deadline<T>(&self, wait: Duration, attempt: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
        self.context.poll(self.deadline.cap(wait), attempt)
    }

    /// `cause` completes a sentence that starts with the agent's name.
    fn refusal(&self, cause: &str, hint: &str) -> Error {
        refused(format!("{} {cause}", self.name), hint)
    }
}
