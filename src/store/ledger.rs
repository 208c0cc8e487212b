//! Keeps the ledger in the state folder, so that a lost cache repeats no event.

use anyhow::Result;
use jiff::Timestamp;

use super::{FOREIGN_LIFETIME, versioned};
use crate::model::ledger::Ledger;
use crate::model::text;
use crate::system::{files, paths};

const FOLDER: &str = "announced";
const VERSION: u32 = 1;

pub(super) fn file(machine: &str) -> String {
    format!("{FOLDER}/{}.json", &text::digest(machine)[..16])
}

pub fn load(machine: &str) -> Result<Ledger> {
    versioned::read(&file(machine), VERSION)
}

/// The caller holds the journal.
pub fn save(machine: &str, ledger: &Ledger) -> Result<()> {
    let expired = Timestamp::now() - FOREIGN_LIFETIME;
    for path in files::entries(&paths::state()?.join(FOLDER)).filter(|path| files::modified(path) < Some(expired)) {
        let _already_gone = std::fs::remove_file(path);
    }
    versioned::write(&file(machine), VERSION, ledger)
}
