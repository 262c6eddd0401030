//! The stub as a C program would see it: through the table of verbs, without the safe crate.

mod administration;
mod balancing;
mod command;
mod consumers;
mod messages;
mod raw;
mod reconnection;
mod strictness;
mod topics;
