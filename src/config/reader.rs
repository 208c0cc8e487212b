//! Reads the keys one by one, so that each fault has its line and a suggestion.

use clap::ValueEnum;
use toml_edit::{Document, Item, Key, TableLike};

use super::{Colour, Config, colour};
use crate::model::status::Status;
use crate::model::{duration, text};

const VERSION: i64 = 1;
const KEYS: [&str; 9] =
    ["version", "icons", "idle_after", "labels", "colours", "colors", "segment", "default_kind", "on"];

/// What is wrong with one key.
type Outcome = Result<(), String>;

struct Reader<'a> {
    text: &'a str,
    config: Config,
}

/// Each fault starts with its line number.
pub fn read(text: &str) -> Config {
    let mut reader = Reader { text, config: Config::default() };
    match Document::parse(text) {
        Ok(document) => reader.each(document.as_table(), Reader::top),
        Err(error) => {
            reader.fault(error.span().map(|span| span.start), &format!("{}; the defaults apply", error.message()))
        }
    }
    reader.config
}

impl Reader<'_> {
    fn fault(&mut self, offset: Option<usize>, cause: &str) {
        let line = self.text[..offset.unwrap_or_default()].matches('\n').count() + 1;
        self.config.faults.push(format!("{line}: {}", text::line(cause)));
    }

    fn each(&mut self, table: &dyn TableLike, take: impl Fn(&mut Self, &str, &Item) -> Outcome) {
        for (name, item) in table.iter() {
            if let Err(cause) = take(self, name, item) {
                self.fault(table.key(name).and_then(Key::span).map(|span| span.start), &format!("{name}: {cause}"));
            }
        }
    }

    fn section(&mut self, item: &Item, take: impl Fn(&mut Self, &str, &Item) -> Outcome) -> Outcome {
        self.each(
            item.as_table_like().ok_or("this is a section; put its name in [brackets], with its keys below")?,
            take,
        );
        Ok(())
    }

    fn top(&mut self, name: &str, item: &Item) -> Outcome {
        match name {
            "version" if item.as_integer().is_none_or(|version| version > VERSION) => {
                return Err(format!("this tmuster reads version {VERSION}; upgrade it"));
            }
            "icons" => self.config.icons = choice(string(item)?, "value")?,
            "idle_after" => self.config.idle_after = duration::parse(item.as_str().unwrap_or_default())?,
            "labels" => self.section(item, Self::label)?,
            "colours" | "colors" => self.section(item, Self::colour)?,
            "segment" => self.section(item, Self::segment)?,
            known if KEYS.contains(&known) => {}
            unknown => return Err(not_among(unknown, "key", &KEYS)),
        }
        Ok(())
    }

    fn label(&mut self, name: &str, item: &Item) -> Outcome {
        self.config.labels.insert(choice(name, "status")?, text::line(string(item)?));
        Ok(())
    }

    fn colour(&mut self, name: &str, item: &Item) -> Outcome {
        let word =
            item.as_integer().map_or_else(|| string(item).map(str::to_owned), |number| Ok(number.to_string()))?;
        let colour = Colour::parse(&word)
            .ok_or_else(|| not_among(&word, "colour", &colour::NAMES) + " (0 to 255, #rrggbb and none work too)")?;
        self.config.colours.insert(choice(name, "status")?, colour);
        Ok(())
    }

    fn segment(&mut self, name: &str, item: &Item) -> Outcome {
        let (segment, switch) = (&mut self.config.segment, item.as_bool().ok_or("write true or false, with no quotes"));
        match name {
            "labels" => segment.labels = switch?,
            "waiter" => segment.waiter = switch?,
            "statuses" => {
                let words = item.as_array().ok_or("write a list, such as [\"waiting\", \"error\"]")?;
                segment.statuses = words
                    .iter()
                    .map(|word| choice::<Status>(word.as_str().unwrap_or_default(), "status"))
                    .collect::<Result<_, _>>()?;
            }
            unknown => return Err(not_among(unknown, "key", &["statuses", "labels", "waiter"])),
        }
        Ok(())
    }
}

fn string(item: &Item) -> Result<&str, String> {
    item.as_str().ok_or_else(|| "write the value in quotes".to_owned())
}

fn choice<T: ValueEnum>(word: &str, what: &str) -> Result<T, String> {
    T::from_str(word.trim(), true).map_err(|_| {
        let values: Vec<_> = T::value_variants().iter().filter_map(ValueEnum::to_possible_value).collect();
        not_among(word, what, &values.iter().map(|value| value.get_name()).collect::<Vec<&str>>())
    })
}

fn not_among(word: &str, what: &str, known: &[&str]) -> String {
    let likeness = |other: &&&str| (strsim::jaro_winkler(&word.to_lowercase(), other) * 100.0) as u32;
    match known.iter().max_by_key(likeness).filter(|nearest| likeness(nearest) >= 80) {
        Some(nearest) => format!("unknown {what} \"{word}\"; did you mean \"{nearest}\"?"),
        None => format!("unknown {what} \"{word}\"; use one of {}", known.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Icons;

    #[test]
    fn a_fault_has_its_line_and_a_suggestion_and_costs_only_its_key() {
        let table = [
            ("icon = 'ascii'", "1: icon: unknown key \"icon\"; did you mean \"icons\"?"),
            ("\nicons = 'simbols'", "2: icons: unknown value \"simbols\"; did you mean \"symbols\"?"),
            ("idle_after = 300", "1: idle_after: give a number and a unit"),
            ("[colours]\nwating = 'red'", "2: wating: unknown status \"wating\"; did you mean \"waiting\"?"),
            ("[colors]\ndone = 'yelow'", "2: done: unknown colour \"yelow\"; did you mean \"yellow\"?"),
            ("[segment]\n\nzzz = 1", "3: zzz: unknown key \"zzz\"; use one of statuses, labels, waiter"),
            ("segment = 'short'", "1: segment: this is a section"),
            ("version = 2", "1: version: this tmuster reads version 1"),
        ];
        for (text, expected) in table {
            let config = read(&format!("{text}\n[labels]\ndone = 'ok'"));
            assert!(config.faults.len() == 1 && config.faults[0].starts_with(expected), "{:?}", config.faults);
            assert_eq!(config.labels[&Status::Done], "ok");
        }
        assert!(read("\nicons = ascii").faults[0].starts_with("2: "));
    }

    #[test]
    fn values_read_in_any_letter_case() {
        let config = read(
            "icons = 'ASCII'\r\nidle_after = '90S'\r\n[colours]\r\nDone = 'Red'\r\nidle = '#0A0b0C'\r\nerror = 208\r\n",
        );
        assert_eq!((config.icons, config.idle_after.as_secs(), config.faults.len()), (Icons::Ascii, 90, 0));
        assert_eq!(
            Vec::from_iter(config.colours.into_values()),
            [Colour::Indexed(208), Colour::Indexed(1), Colour::Rgb(10, 11, 12)]
        );
    }
}
