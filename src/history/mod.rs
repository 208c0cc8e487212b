//! Every stored conversation of the built-in kinds: an index of their text and token counts, and the queries on it.

mod database;
mod index;
mod projects;
pub mod search;
pub mod session;
mod sources;
#[cfg(test)]
mod tests;
mod trigrams;
mod update;
pub mod usage;

pub use index::{Filter, Index};
pub use update::OnProgress;
