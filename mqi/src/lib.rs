//! A safe client for IBM MQ, over IBM's own client library.
//!
//! | You want to | Use |
//! |---|---|
//! | Handle the messages on a queue, and perhaps reply | [`Service`] |
//! | Send messages, from one thread or many | [`Producer`] |
//! | Send a request and wait for its reply | [`Requester`] |
//! | Send the rows of a database table, each exactly once | [`Relay`] |
//! | Put, get, browse, publish and commit by hand | [`Connection`], [`Queue`], [`Transaction`] |
//!
//! Each starts from [`ConnectOptions`]. If you know the MQI, search for a verb or an option, such as `MQGMO_WAIT`.
//!
//! ```
//! # let stub = mqi_stub::Cluster::developer()?;
//! # let options = stub.connect_options();
//! # options.connect()?.put_one("DEV.QUEUE.1", mqi::Message::from("10 widgets").persistent())?;
//! let mut conn = options.connect()?;
//! let (orders, archive) = (conn.open_input("DEV.QUEUE.1")?, conn.open_output("DEV.QUEUE.2")?);
//! conn.transaction(|tx| {
//!     if let Some(order) = tx.get(&orders, std::time::Duration::from_secs(5))? {
//!         tx.put(&archive, order)?;
//!     }
//!     Ok(())
//! })?;
//! assert_eq!(stub.depth("QM1", "DEV.QUEUE.2"), 1);
//! # Ok::<(), mqi::BoxError>(())
//! ```
//!
//! The examples run on the test double. In them, `stub` is a `mqi_stub::Cluster`, and `options` connects to it. In your
//! program, use [`ConnectOptions::new`] or [`ConnectOptions::from_env`].
//!
//! # Guarantees
//!
//! These are tested on the test double. **The crate has never been run against a real queue manager.**
//!
//! - **No persistent message is lost.** A get takes it under syncpoint, and work that is left open is backed out, never
//!   committed. [`Queue::put`] leaves persistence to the queue unless you mark the message [persistent](Message::persistent).
//! - **No put is repeated without your knowing.** If the connection breaks during a persistent put or a commit, the error is
//!   [`ErrorKind::OutcomeUnknown`]. [`exactly_once`](ConnectOptions::exactly_once) finds out how a commit ended.
//! - **A handler sees each message at least once.** Its get, its puts and its reply commit together. It runs again after a
//!   backout, so what it does outside MQ must be safe to repeat.
//! - **A connection reconnects by itself,** and its queues and subscriptions keep working. If it has to give up, it logs
//!   that, raises [`Event::Ended`], and fails every call.
//! - **A wait ends at its deadline or its [`Cancel`] token,** even in an outage. The exception is a blocking call that is
//!   inside MQ when the network goes silent.
//! - **Nothing is changed silently.** A name that is too long, or text that does not fit a code page, is an error.
//! - **Passwords and tokens never show** in `Debug` output, a log or an error.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `tokio` | the `aio` module: connections, queues, transactions and services for async Rust |
//! | `pool` | a pool of async connections |
//! | `serde` | JSON bodies, and [`ConnectOptions`] from a configuration file |
//! | `jms` | the bodies of JMS map and stream messages |
//! | `metrics` | counts and times for the `metrics` facade, under OpenTelemetry's names |
//! | `tracing` | OpenTelemetry spans, and trace context in messages |
//! | `link` | links IBM's library at build time, rather than loading it |
//! | `bindgen` | generates the bindings from an installed client's headers |
#![deny(unsafe_code)]
#![warn(clippy::missing_errors_doc)]
#![cfg_attr(not(feature = "tokio"), allow(dead_code, unused_imports, reason = "some code serves only `aio`"))]

#[cfg(feature = "tokio")]
pub mod aio;
mod client;
mod consume;
mod engine;
#[cfg(doctest)]
mod misuse;
mod produce;
mod relay;
mod request;
mod types;
mod verbs;

pub use client::{
    Checkpoint, Connection, DuplicateFilter, PutDetails, PutOptions, Queue, RawConnection, SubscribeOptions,
    Subscription, Topic, Transaction, attributes,
};
pub use consume::{
    ConsumerId, ConsumerTransaction, Consumers, Failure, HealthHandle, IntoReply, OrFailure, Responder,
    Running, Service, ServiceHealth, Step, WorkerHealth, WorkerState,
};
pub use engine::{AsyncPuts, Events};
/// IBM's constants and structures, for raw options, PCF and [`Connection::with_raw`].
pub use mqi_sys as sys;
pub use produce::{Producer, ProducerOptions, Receipt};
pub use relay::{Outbox, OutboxRow, Relay};
pub use request::{Correlation, Reply, ReplyQueue, RequestOptions, Requester, SendOptions, admin};
pub use types::*;
