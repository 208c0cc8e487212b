//! Stops a turn, and asks an agent to quit.

use std::time::Duration;

use anyhow::Result;

use super::prompt::Prompt;
use super::{Handle, condition, send};
use crate::model::status::Reason;
use crate::model::text::essence;
use crate::observe::Observed;
use crate::system::patience::poll;

const STOPPING: Duration = Duration::from_secs(8);
const REDRAW: Duration = Duration::from_millis(300);
const LONGEST_ERASURE: usize = 100;

pub fn interrupt(handle: &Handle) -> Result<()> {
    let had_empty_box = send::input(handle)?.is_some_and(|input| input.text.is_empty());
    let before = handle.observe()?;
    if !before.agent.status.is_in_turn() || before.agent.reason == Some(Reason::Dialog) {
        return Err(handle.refusal(&format!("is {}, so it has no turn to stop", condition(&before.agent))));
    }
    handle.press_all(handle.driver.interrupt)?;
    let stopped = poll(STOPPING, || Ok(Some(handle.observe()?).filter(|now| !now.agent.status.is_in_turn())))?;
    let stopped = stopped
        .ok_or_else(|| handle.refusal("goes on in spite of the key; a subagent may be at work, so look at its pane"))?;
    if had_empty_box { erase_returned_prompt(handle, &stopped) } else { Ok(()) }
}

/// Claude Code puts a prompt that got no reply back into its box, where the next `send` would take it for a draft.
fn erase_returned_prompt(handle: &Handle, stopped: &Observed) -> Result<()> {
    std::thread::sleep(REDRAW);
    let prompt = essence(stopped.details.prompt.as_deref().unwrap_or_default());
    for erased in 0..LONGEST_ERASURE {
        let Some(text) = send::input(handle)?.map(|input| input.text).filter(|text| !text.is_empty()) else { break };
        if !(if erased == 0 { prompt == essence(&text) } else { prompt.starts_with(&essence(&text)) }) {
            break;
        }
        handle.press("C-u")?;
        poll(REDRAW, || Ok(send::input(handle)?.filter(|input| input.text != text)))?;
    }
    Ok(())
}

/// Types the agent's own command for that, under the guards of `send`.
pub fn ask_to_quit(handle: &Handle) -> Result<()> {
    let quit = Prompt::new(handle.driver.quit)?;
    send::ensure_ready(handle)?;
    send::type_in(handle, &quit)?;
    send::submit(handle, &quit).map(drop)
}
