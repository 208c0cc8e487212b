//! What an agent is and how its status is decided. Pure: no I/O and no clock.

pub mod agent;
pub mod duration;
pub mod event;
pub mod evidence;
pub mod fold;
pub mod ledger;
pub mod names;
pub mod refusal;
pub mod select;
pub mod status;
pub mod text;
