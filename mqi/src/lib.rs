//! A safe client for IBM MQ, over IBM's own client library.
//!
//! Start with [`ConnectOptions`]. A [`Connection`] opens [`Queue`]s and runs [`Transaction`]s, and recovers by
//! itself from outages. [`Producer`], [`Requester`], [`Service`] and [`Consumers`] are built on it.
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
//! | `serde` | JSON bodies, and [`ConnectOptions`] from a configuration file |
//! | `jms` | the bodies of JMS map and stream messages |
//! | `tracing` | OpenTelemetry spans, and trace context in messages |
//! | `link` | links IBM's library at build time, rather than loading it |
//! | `bindgen` | generates the bindings from an installed client's headers |
#![deny(unsafe_code)]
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
