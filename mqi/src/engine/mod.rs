//! One connection across its links. A link is one MQ connection handle.
//!
//! `docs/architecture.md` shows the states, the locks and the threads.

mod attempt;
mod call;
mod chores;
mod core;
mod delivery;
mod events;
mod line;
mod link;
mod listener;
mod patience;
mod recovery;
mod schedule;
mod session;
mod status;
mod supervisor;
mod unconfirmed;
mod verdict;
mod work;

pub(crate) use call::Turn;
pub(crate) use delivery::Flow;
pub use events::Events;
pub(crate) use events::{BACKLOG, Listener};
pub(crate) use patience::Wait;
pub(crate) use session::{Restorable, Session, Slot};
pub use unconfirmed::AsyncPuts;
pub(crate) use unconfirmed::Unconfirmed;
pub(crate) use verdict::Effect;
pub(crate) use work::{Holder, UnitOfWork, User};

pub(crate) use self::core::{Core, SharedCore};
