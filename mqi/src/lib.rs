//! A safe client for IBM MQ, over IBM's own client library.
//!
//! Start with [`ConnectOptions`]. A [`Connection`] opens [`Queue`]s and runs [`Transaction`]s, and recovers by
//! itself from outages. [`Requester`], [`Responder`] and [`Consumers`] are built on it.
//!
//! ```no_run
//! use std::time::Duration;
//!
//! let mut conn = mqi::ConnectOptions::new("QM1").hosts("localhost:1414").channel("DEV.APP.SVRCONN").connect()?;
//! let (orders, audit) = (conn.open_input("DEV.QUEUE.1")?, conn.open_output("DEV.QUEUE.2")?);
//! conn.transaction(|tx| {
//!     if let Some(order) = tx.get(&orders, Duration::from_secs(5))? {
//!         tx.put(&audit, order.text()?)?;
//!     }
//!     Ok(())
//! })?;
//! # Ok::<(), mqi::Error>(())
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `tokio` | the `aio` module: connections, queues, transactions and services for async Rust |
//! | `pool` | a pool of async connections |
//! | `serde` | [`ConnectOptions`] from a configuration file |
//! | `tracing` | OpenTelemetry spans, and trace context in messages |
//! | `link` | links IBM's library at build time, rather than loading it |
//! | `bindgen` | generates the bindings from an installed client's headers |
#![deny(unsafe_code)]

pub mod admin;
#[cfg(feature = "tokio")]
pub mod aio;
pub mod attributes;
mod cancel;
pub mod ccdt;
mod connection;
mod consumer;
mod diagnosis;
mod error;
mod events;
mod field;
mod format;
pub mod headers;
mod message;
#[cfg(doctest)]
mod misuse;
mod options;
pub mod pcf;
mod queue;
mod reason;
mod recovery;
mod service;
mod sync;
mod topic;
mod trace;
mod transaction;
mod verbs;

pub use cancel::Cancel;
pub use connection::Connection;
pub use consumer::{ConsumerId, ConsumerTransaction, Consumers};
pub use error::{Attempts, BoxError, Error, ErrorKind, Result};
pub use events::{Event, Health, State};
pub use format::{ByteOrder, Ccsid, Encoding, Format, Layout, ParseFormatError};
pub use headers::CodecError;
pub use message::{
    Context, Expiry, Feedback, Group, Message, MessageId, MessageToken, MessageType, Payload, Persistence,
    Properties, Report, Value, Warning,
};
/// IBM's constants and structures, for raw options, PCF and [`Connection::with_raw`].
pub use mqi_sys as sys;
pub use options::{
    BalanceTimeout, Balancing, Binding, Compression, ConnectOptions, Credentials, Reconnect, Secret, Tls,
};
pub use queue::{Address, AsyncPuts, Bind, Browse, ContextMode, GetOptions, OpenOptions, PutOptions, Queue};
pub use reason::Reason;
pub use recovery::{Backoff, Limit, RetryPolicy};
pub use service::{IntoReply, Reply, ReplyQueue, RequestOptions, Requester, Responder, SendOptions, Step};
pub use topic::{SubscribeOptions, Subscription, Topic, TopicName};
pub use transaction::{DuplicateFilter, Transaction};
pub use verbs::{Library, RawConnection};
