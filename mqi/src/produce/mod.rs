//! Sending for many threads or tasks at once, with one commit for all that has gathered.

mod batch;
mod buffer;
mod failures;
mod outlets;
mod producer;
mod remedy;
mod ticket;

pub(crate) use batch::LARGEST_BATCH;
pub(crate) use failures::Submitter;
pub(crate) use outlets::Outlets;
pub use producer::{Producer, ProducerOptions, Receipt};
pub(crate) use ticket::Ticket;
