//! The programs that hold agents' terminals.

pub mod tmux;
