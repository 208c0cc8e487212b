//! `config.toml`. A faulty key is reported and costs only itself.

mod colour;
mod reader;

use std::collections::BTreeMap;
use std::io::ErrorKind;

use clap::ValueEnum;
use jiff::SignedDuration;

use crate::model::status::Status;
use crate::system::{files, paths};
pub use colour::Colour;

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Icons {
    #[default]
    Emoji,
    Symbols,
    Ascii,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub icons: Icons,
    pub idle_after: SignedDuration,
    /// Only those that the user set.
    pub labels: BTreeMap<Status, String>,
    pub colours: BTreeMap<Status, Colour>,
    pub segment: Segment,
    pub faults: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    pub statuses: Vec<Status>,
    pub labels: bool,
    pub waiter: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            icons: Icons::default(),
            idle_after: SignedDuration::from_mins(5),
            labels: BTreeMap::new(),
            colours: BTreeMap::new(),
            segment: Segment { statuses: Status::ALL.into(), labels: true, waiter: true },
            faults: Vec::new(),
        }
    }
}

impl Config {
    pub fn load() -> Self {
        let Ok(path) = paths::config().map(|folder| folder.join("config.toml")) else { return Self::default() };
        let mut config = match files::read(&path) {
            Ok(text) => reader::read(&text),
            Err(error) if error.kind() == ErrorKind::NotFound => Self::default(),
            Err(error) => {
                Self { faults: vec![format!(" cannot be read ({error}); the defaults apply")], ..Self::default() }
            }
        };
        config.faults.iter_mut().for_each(|fault| *fault = format!("{}:{fault}", path.display()));
        config
    }
}
