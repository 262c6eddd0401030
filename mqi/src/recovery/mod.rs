//! The layer between the public types and the verbs, which outlives any one MQ connection handle.
//!
//! A call locks the [`Session`] and runs. If the link turns out to be lost, the call reports that and waits,
//! holding no lock, while a supervisor thread builds a new link and restores every object on it.

mod attempt;
mod calls;
mod chores;
mod core;
mod listener;
mod objects;
mod policy;
mod schedule;
mod session;
mod supervisor;
mod turn;

pub(crate) use calls::{Call, Effect};
pub(crate) use chores::Chore;
pub(crate) use objects::{Consumer, Object, Slot, Source};
pub use policy::{Backoff, Limit, RetryPolicy};
pub(crate) use schedule::Schedule;
pub(crate) use session::{Flow, Session, Work};

pub(crate) use self::core::{Core, SharedCore};
