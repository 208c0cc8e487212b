//! Gives an answer with the keys that the agent's dialog takes.

use std::time::Duration;

use anyhow::Result;

use super::dialog_keys::{DialogKeys, Page, REACTION_TIMEOUT};
use super::{BETWEEN_KEYS, DRAW_TIMEOUT, PaneControl, request};
use crate::agents::dialog::{ChoiceKeys, Dialog, DialogKind, Role};
use crate::agents::driver::{Denial, text_of};
use crate::drive::control::{Control, MessageLeft};
use crate::drive::guards;
use crate::model::answer::Selection;
use crate::model::evidence::{Claim, Phase, Source};
use crate::model::prompt::Prompt;
use crate::model::request::{Effect, Question, Request};
use crate::model::status::{Reason, Status};
use crate::model::text::{letters, normalized};
use crate::scan::Observed;

/// How long an agent's status may lag behind an answer.
const STATUS_TIMEOUT: Duration = Duration::from_secs(1);
/// A last page may shorten each answer, so only this many of its letters are looked for.
const REVIEWED_LETTERS: usize = 20;

/// The whole request. It is an error if its dialog cannot be read for certain.
pub fn read(pane: &PaneControl, found: &Request) -> Result<Request> {
    pane.ensure_foreground()?;
    let complete = || {
        let observed = pane.observe()?;
        guards::ensure_same_request(&observed.agent, &found.id)?;
        Ok(pane.dialog()?.and_then(|dialog| request::complete(found, &observed, pane.driver, &dialog)))
    };
    pane.context.poll(DRAW_TIMEOUT, complete)?.ok_or_else(|| {
        let what = if found.kind == Reason::Permission { "permission prompt" } else { "dialog" };
        pane.refusal(&format!("shows no {what} that tmuster knows, or has an answer half given"), "use its pane")
    })
}

pub fn choose(pane: &PaneControl, request: &Request, selections: &[Selection]) -> Result<()> {
    let (keys, first) = begin(pane, request)?;
    let questions = request.all_questions();
    if let DialogKind::Collapsed(key) = first.kind {
        keys.press(key)?;
    }
    let is_from_screen = request.shown.is_some();
    let is_page = |question: &Question, dialog: &Dialog| match is_from_screen {
        true => is_same_page(&first, dialog),
        false => request::shows_question(dialog, question),
    };
    for (index, (question, selection)) in questions.iter().zip(selections).enumerate() {
        let page = |dialog: &Dialog| is_page(question, dialog);
        if index > 0 || !page(&first) {
            keys.wait_for(&page, "does not show the next question")?;
        }
        let (dialog, key) = answer_question(&keys, &page, question, selection)?;
        match (dialog.keys, index + 1 == questions.len()) {
            (ChoiceKeys::FirstLetter, _) => type_line(&keys, &key)?,
            (_, true) => keys.press(&key)?,
            (_, false) => keys.step(&dialog, &key)?,
        }
    }
    // The last page repeats the answers to questions. After a permission prompt it only asks for confirmation.
    let words = questions.iter().zip(selections).flat_map(|(question, selection)| selection.words(question));
    let reviewed: Vec<&str> = words.filter(|_| first.kind != DialogKind::Permission).collect();
    finish(&keys, &|dialog| questions.last().is_some_and(|last| is_page(last, dialog)), &reviewed)
}

pub fn deny(pane: &PaneControl, request: &Request, message: Option<&Prompt>) -> Result<MessageLeft> {
    let (keys, first) = begin(pane, request)?;
    if !request::is_permission(request, &first) {
        return Err(pane.refusal("shows no permission prompt that tmuster knows", "use its pane"));
    }
    let page = |dialog: &Dialog| is_same_page(&first, dialog);
    let in_field = message.filter(|_| first.open_field.is_some());
    match (in_field, pane.driver.deny) {
        (Some(message), _) => {
            keys.fill_field(&page, |choice| choice.effect == Some(Effect::Deny), message)?;
            keys.press("Enter")?;
        }
        (None, Denial::Key(key)) => keys.press(key)?,
        (None, Denial::Typed(text)) => type_line(&keys, text)?,
    }
    finish(&keys, &page, &[]).map(|()| MessageLeft(message.is_some() && in_field.is_none()))
}

/// Checks that the screen still gives exactly this request.
fn begin<'a>(pane: &'a PaneControl<'a>, request: &'a Request) -> Result<(DialogKeys<'a>, Dialog)> {
    let keys = DialogKeys::new(pane, request)?;
    let observed = pane.observe()?;
    let found = guards::ensure_same_request(&observed.agent, &request.id)?;
    let is_same = |dialog: &Dialog| request::complete(found, &observed, pane.driver, dialog).as_ref() == Some(request);
    Ok((keys, pane.dialog()?.filter(is_same).ok_or_else(|| guards::request_changed(&pane.name))?))
}

/// A field that grows can push the top of the question out of view.
fn is_same_page(first: &Dialog, dialog: &Dialog) -> bool {
    dialog.kind == first.kind && normalized(&first.question).ends_with(&normalized(&dialog.question))
}

/// Does all but the last step. Returns the dialog, and the key that ends the question.
fn answer_question(
    keys: &DialogKeys<'_>,
    page: Page<'_>,
    question: &Question,
    selection: &Selection,
) -> Result<(Dialog, String)> {
    let dialog = keys.read(page)?;
    if dialog.answers().any(|choice| choice.is_checked.is_some()) {
        return check_boxes(keys, page, question, selection);
    }
    match (&selection.numbers[..], &selection.text) {
        ([], Some(text)) => {
            keys.fill_field(page, |choice| choice.role == Role::Text, text)?;
            Ok((keys.read(page)?, "Enter".to_owned()))
        }
        ([number], None) if dialog.keys == ChoiceKeys::FirstLetter => {
            let letter = question.option(*number).map(|option| letters(&option.label).chars().take(1).collect());
            Ok((dialog, letter.unwrap_or_default()))
        }
        ([number], None) => keys.reach_option(page, *number),
        _ => Err(keys.pane.refusal("takes only one answer to this question", "choose one")),
    }
}

/// Sets every check box, since the user may have ticked some already.
fn check_boxes(
    keys: &DialogKeys<'_>,
    page: Page<'_>,
    question: &Question,
    selection: &Selection,
) -> Result<(Dialog, String)> {
    let first = keys.read(page)?;
    if selection.text.is_some() && !first.is_partial && first.choices.iter().all(|choice| choice.role != Role::Text) {
        return Err(keys.pane.refusal("takes text for this question only from its own keyboard", "use its pane"));
    }
    for option in question.options() {
        let (dialog, key) = keys.reach_option(page, option.number)?;
        let wanted = Some(selection.numbers.contains(&option.number));
        let is_set = |dialog: &Dialog| dialog.answers().any(|it| it.number == option.number && it.is_checked == wanted);
        if !is_set(&dialog) {
            keys.press(dialog.toggle.unwrap_or(&key))?;
            keys.wait_for(&is_set, "did not tick an option")?;
        }
    }
    let next_page = keys.read(page)?.next_page;
    if let Some(text) = &selection.text {
        keys.fill_field(page, |choice| choice.role == Role::Text, text)?;
        if next_page.is_some() {
            keys.step(&keys.read(page)?, "Enter")?;
        }
    }
    let dialog = match next_page {
        Some(_) => keys.read(page)?,
        None => keys.highlight(page, |choice| choice.role == Role::Submit)?,
    };
    let has_text = dialog.choices.iter().any(|choice| choice.role == Role::Text && choice.is_checked == Some(true));
    if has_text != selection.text.is_some() {
        return Err(keys.pane.refusal("has other text in its answer than was given", "finish the answer in its pane"));
    }
    Ok((dialog, next_page.unwrap_or("Enter").to_owned()))
}

/// Waits until the agent has taken the answer, and confirms a last page if that repeats all of `reviewed`. No key is
/// ever pressed again, because the next request may look the same.
fn finish(keys: &DialogKeys<'_>, page: Page<'_>, reviewed: &[&str]) -> Result<()> {
    let pane = keys.pane;
    let mut is_confirmed = false;
    let outcome = pane.context.poll(REACTION_TIMEOUT, || {
        if !pane.observe().is_ok_and(|now| guards::ensure_continues(&now.agent, keys.request).is_ok()) {
            return Ok(Some(()));
        }
        let Ok(Some(dialog)) = pane.dialog() else { return Ok(None) };
        if dialog.kind != DialogKind::Review {
            return Ok((!page(&dialog)).then_some(()));
        }
        if !std::mem::replace(&mut is_confirmed, true) {
            pane.context.clock.sleep(BETWEEN_KEYS);
            let shown = letters(&keys.read(&|dialog| dialog.kind == DialogKind::Review)?.question);
            let start = |words: &&str| letters(words).chars().take(REVIEWED_LETTERS).collect::<String>();
            if !reviewed.iter().all(|words| shown.contains(&start(words))) {
                return Err(pane.refusal("does not show every answer, so none was submitted", "look at its pane"));
            }
            keys.press("Enter")?;
        }
        Ok(None)
    })?;
    // The patterns may see a further step of the dialog that its reader does not know.
    let is_dialog = |claim: &Claim| claim.source == Source::Screen && matches!(claim.phase, Phase::Blocked(_));
    if outcome.is_none() && (pane.dialog()?.is_some() || pane.observe()?.claims.iter().any(is_dialog)) {
        return Err(pane.refusal("still shows the prompt after the key", "look at its pane"));
    }
    // Claude Code starts the call before its status changes. Until then, `wait` would report the answered request.
    let lags = |now: Observed| now.agent.status == Status::Waiting && now.details.calls.iter().all(|call| call.started);
    pane.context.poll(STATUS_TIMEOUT, || Ok((!pane.observe().is_ok_and(lags)).then_some(()))).map(drop)
}

/// Enter alone can mean yes, so it is pressed only once the answer shows. The answer is pasted, because with vim keys
/// a letter can be a command.
fn type_line(keys: &DialogKeys<'_>, answer: &str) -> Result<()> {
    let pane = keys.pane;
    let up_to_cursor = || {
        let screen = pane.screen()?;
        anyhow::Ok(normalized(&text_of(&screen.rows[..screen.cursor_row().map_or(0, |row| row + 1)])))
    };
    // Only the end of the question is compared: a line that wraps scrolls the screen.
    let before = up_to_cursor()?;
    let expected = format!("{}{answer}", &before[before.floor_char_boundary(before.len().saturating_sub(20))..]);
    keys.paste(answer)?;
    pane.context
        .poll(REACTION_TIMEOUT, || Ok(up_to_cursor()?.ends_with(&expected).then_some(())))?
        .ok_or_else(|| pane.refusal("does not show the typed answer, so Enter was not pressed", "look at its pane"))?;
    pane.context.clock.sleep(BETWEEN_KEYS);
    keys.press("Enter")
}
