//! A prompt: what may be in one, how it is typed, and how an input box shows it.

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;

use crate::agents::driving::Driver;
use crate::control::events;
use crate::model::text::essence;

pub const LONGEST_PROMPT: usize = 1 << 20;

/// Text that a paste carries unchanged.
#[derive(Clone)]
pub struct Prompt {
    text: String,
    pub(super) made: Timestamp,
    /// How many rules led to it.
    pub(super) depth: u32,
}

impl Prompt {
    pub fn new(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        ensure!(!text.trim().is_empty(), "the prompt is empty; give some text");
        ensure!(
            text.len() <= LONGEST_PROMPT,
            "the prompt is over 1 MiB; put it in a file, and name that in a shorter one"
        );
        ensure!(
            !text.starts_with('!'),
            "a prompt that starts with ! puts an agent into its shell mode; put a word first"
        );
        if let Some(control) = text.chars().find(|character| character.is_control() && !"\n\t".contains(*character)) {
            bail!("the prompt holds the control character {control:?}, which a terminal takes for a key; remove it");
        }
        Ok(Self { text: text.trim_end_matches('\n').to_owned(), made: Timestamp::now(), depth: events::depth() })
    }

    pub fn of_task(self, made: Timestamp, depth: u32) -> Self {
        Self { made, depth, ..self }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The agent's own commands begin no turn.
    pub fn is_command(&self) -> bool {
        self.text
            .strip_prefix('/')
            .and_then(|rest| rest.split_whitespace().next())
            .is_some_and(|name| !name.contains('/'))
    }

    /// After a backslash Enter breaks the line, and in a word such as `@src` it picks a completion. A space ends both.
    pub(super) fn typed(&self, driver: &Driver) -> String {
        let last_word = self.text.rsplit(char::is_whitespace).next().unwrap_or_default();
        let needs_space = last_word.ends_with('\\') || last_word.contains(['@', '$', '/', '#', ':']);
        let is_bare_command = driver.completes_commands && self.is_command() && last_word == self.text;
        format!("{}{}", self.text, if needs_space && !is_bare_command { " " } else { "" })
    }

    /// A box shows a long paste as a label such as `[Pasted text #1]`, or only its last rows. After a command it may
    /// name the arguments.
    pub(super) fn is_shown_as(&self, shown: &str) -> bool {
        let label = shown
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
            .filter(|label| !label.contains(['[', '\n']));
        let whole = essence(&self.text);
        let part = essence(shown);
        label.is_some_and(|label| label.to_lowercase().starts_with("paste"))
            || (!shown.is_empty() && whole == part)
            || (self.is_command() && part.strip_prefix(&whole).is_some_and(|hint| hint.starts_with(['[', '<'])))
            || (shown.lines().count() > 2 && !part.is_empty() && whole.ends_with(&part))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_prompt_itself_counts_as_shown() {
        let prompt = Prompt::new("one\r\ntwo\tthree\nfour\nfive!\n").unwrap();
        let table = [
            ("one\ntwo    three\nfour\nfive!", true),
            ("two three\nfour\nfive!", true),
            ("[Pasted text #1 +3 lines]", true),
            ("[Pasted text #1 +3 lines]x", false),
            ("[Pasted text #1][Pasted text #2]", false),
            ("one\ntwo three\nfour\nfive!?", false),
            ("xone\ntwo three\nfour\nfive!", false),
            ("five!", false),
            ("", false),
        ];
        for (shown, expected) in table {
            assert_eq!(prompt.is_shown_as(shown), expected, "{shown}");
        }
    }

    #[test]
    fn what_a_terminal_would_act_on_is_refused() {
        for text in ["", " \n", "a\x1b[201~b", "a\rb", "a\x03", "!ls", &"a".repeat(LONGEST_PROMPT + 1)] {
            assert!(Prompt::new(text).is_err(), "{text:.20}");
        }
    }
}
