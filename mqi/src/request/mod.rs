//! Asking and waiting for the answer: requesters, and commands to the queue manager.

pub mod admin;
mod model;
mod options;
mod requester;

pub use options::{Correlation, ReplyQueue, RequestOptions, SendOptions};
pub(crate) use requester::no_reply_in;
pub use requester::{Reply, Requester};
