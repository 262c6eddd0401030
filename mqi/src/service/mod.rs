//! Request and reply.

mod intake;
mod quarantine;
mod request_options;
mod requester;
mod responder;
mod worker;

pub(crate) use quarantine::Quarantine;
pub use request_options::{ReplyQueue, RequestOptions, SendOptions};
#[cfg(feature = "tokio")]
pub(crate) use requester::no_reply_in;
pub use requester::{Reply, Requester};
pub use responder::{IntoReply, Responder, Step};
