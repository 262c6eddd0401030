//! Connections, queues, topics and transactions: the blocking API, on which the later layers are built.

pub mod attributes;
mod buffer;
mod callbacks;
mod checkpoint;
mod connection;
mod duplicates;
mod get;
mod ledger;
mod lender;
mod look;
#[cfg(feature = "metrics")]
mod meter;
mod object;
mod put;
mod put_options;
mod queue;
mod raw;
mod slot;
mod topic;
mod transaction;
mod watch;

pub(crate) use callbacks::Callback;
pub use checkpoint::Checkpoint;
pub use connection::Connection;
pub use duplicates::DuplicateFilter;
pub(crate) use lender::Lender;
pub use put::PutDetails;
pub(crate) use put_options::OwnedPutOptions;
pub use put_options::PutOptions;
pub use queue::Queue;
pub use raw::RawConnection;
pub use topic::{SubscribeOptions, Subscription, Topic};
pub(crate) use transaction::Trail;
pub use transaction::Transaction;
#[cfg(feature = "tokio")]
pub(crate) use transaction::addressed;
pub(crate) use watch::Watch;

pub(crate) use crate::engine::{BACKLOG, Holder, Listener, UnitOfWork, User};
pub(crate) use crate::engine::{Flow, Wait};
