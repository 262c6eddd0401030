//! The stub as a C program would see it: through the table of verbs, without the safe crate.

mod balancing;
mod command;
mod raw;
mod reconnection;
mod strictness;
