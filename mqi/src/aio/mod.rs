//! The API for async Rust, on Tokio. Needs the feature `tokio`.
//!
//! Every MQI call runs on a thread that may block, never on one of the runtime's. Dropping a future loses no
//! message and leaves no unit of work open:
//!
//! | Dropped future | What happens |
//! |---|---|
//! | a get | a message that it took is kept for the next get, and goes back to its queue if none comes soon |
//! | a put, an acknowledgement or a commit | it may still take effect, whole |
//! | any other call of a [`Transaction`] | the whole transaction is backed out |
//! | [`Connection::transaction`] | it is backed out, unless its commit has begun |
//! | [`Producer::send`] | the message is withdrawn, unless its commit has begun |
//! | a request | it may still be sent; its place is freed, and its reply is discarded |
//! | [`Service::serve`] | its handlers are dropped, and their messages backed out |

mod checkpoint;
mod connection;
mod delivery;
mod farewell;
mod fetch;
mod handlers;
mod offload;
#[cfg(feature = "pool")]
mod pool;
mod producer;
mod queue;
mod relay;
mod requester;
mod service;
mod topic;
mod transaction;

pub use checkpoint::Checkpoint;
pub use connection::Connection;
pub use delivery::Delivery;
#[cfg(feature = "pool")]
pub use pool::{Manager, Pool, PoolError, pool};
pub use producer::{Producer, Receipt};
pub use queue::Queue;
pub use relay::{Outbox, Relay};
pub use requester::Requester;
pub use service::{Responder, Service};
pub use topic::{Subscription, Topic};
pub use transaction::Transaction;
