//! Sending for many threads or tasks at once, with one commit for all that has gathered.

mod batch;
mod buffer;
mod destination;
mod outlets;
mod producer;
mod remedy;
mod ticket;

pub use destination::Destination;
pub use producer::{Producer, ProducerOptions, Receipt};
pub(crate) use ticket::Ticket;
