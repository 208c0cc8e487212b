//! What tmuster keeps between calls.

pub mod cache;
pub mod hooks;
pub mod journal;
pub mod jumps;
pub mod ledger;
pub mod log;
pub mod marks;
pub mod memory;
pub mod records;
pub mod reports;
pub mod roster;
pub mod snapshot;
mod versioned;
