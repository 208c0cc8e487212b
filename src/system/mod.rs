//! The one door to the operating system.

pub mod command;
pub mod files;
pub mod git;
pub mod job;
pub mod paths;
pub mod patience;
pub mod process;
pub mod tail;
