//! Handling messages: responders and consumers, and what becomes of a message that fails.

mod consumers;
mod delivery;
mod intake;
mod quarantine;
mod responder;
mod worker;

pub use consumers::{ConsumerId, Consumers};
pub use delivery::ConsumerTransaction;
pub(crate) use quarantine::Quarantine;
pub use responder::{IntoReply, Responder, Step};
