//! The stub as a C program would see it: through the table of verbs, without the safe crate.

mod administration;
mod balancing;
mod command;
mod consumers;
mod exports;
mod messages;
mod mqsc;
mod raw;
mod reconnection;
mod security;
mod strictness;
mod topics;
