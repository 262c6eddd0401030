use std::fmt::Display;
use std::pin::pin;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{Either, select};

use super::handlers::Host;
use super::offload::{offload, wait_for};
use crate::consume::HealthHandle;
use crate::relay::{self, OutboxRow};
use crate::types::{BoxError, Cancel, Check, ConnectOptions, Error, Result};

/// An [`Outbox`](crate::Outbox) with async calls. They run on the relay's own thread, with your runtime's timers and
/// sockets.
#[allow(async_fn_in_trait, reason = "the futures stay on one thread, and so need not be Send")]
pub trait Outbox {
    /// See [the blocking one](crate::Outbox::Id).
    type Id: Display + FromStr;

    /// See [the blocking one](crate::Outbox::fetch_unsent).
    async fn fetch_unsent(&mut self, limit: usize) -> Result<Vec<OutboxRow<Self::Id>>, BoxError>;

    /// See [the blocking one](crate::Outbox::mark_sent).
    async fn mark_sent(&mut self, ids: &[Self::Id]) -> Result<(), BoxError>;

    /// See [the blocking one](crate::Outbox::refused).
    async fn refused(&mut self, id: &Self::Id, error: &Error) -> Result<(), BoxError> {
        let _ = (id, error);
        Ok(())
    }
}

/// A [`Relay`](crate::Relay) for an async [`Outbox`].
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), mqi::BoxError> {
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// struct Table(Vec<(u32, &'static str)>);
///
/// impl mqi::aio::Outbox for Table {
///     type Id = u32;
///
///     async fn fetch_unsent(&mut self, limit: usize) -> Result<Vec<mqi::OutboxRow<u32>>, mqi::BoxError> {
///         Ok(self.0.iter().take(limit).map(|&(id, text)| mqi::OutboxRow::new(id, "DEV.QUEUE.1", text)).collect())
///     }
///
///     async fn mark_sent(&mut self, ids: &[u32]) -> Result<(), mqi::BoxError> {
///         self.0.retain(|(id, _)| !ids.contains(id));
///         Ok(())
///     }
/// }
///
/// let relay = mqi::aio::Relay::new(&options, "DEV.QUEUE.3", "orders");
/// let stop = relay.canceller();
/// let running = tokio::spawn(relay.run(Table(vec![(1, "10 widgets")])));
/// stub.wait_until(|_| stub.depth("QM1", "DEV.QUEUE.1") == 1);
/// stop.cancel();
/// running.await??;
/// # Ok(()) }
/// ```
#[derive(Debug)]
#[must_use]
pub struct Relay(relay::Relay);

impl Relay {
    /// See [`crate::Relay::new`].
    pub fn new(options: &ConnectOptions, queue: impl Into<String>, name: impl Into<String>) -> Self {
        Self(relay::Relay::new(options, queue, name))
    }

    /// See [`crate::Relay::batch`].
    pub fn batch(self, rows: usize) -> Self {
        Self(self.0.batch(rows))
    }

    /// See [`crate::Relay::poll_interval`].
    pub fn poll_interval(self, interval: Duration) -> Self {
        Self(self.0.poll_interval(interval))
    }

    /// See [`crate::Relay::grace`].
    pub fn grace(self, grace: Duration) -> Self {
        Self(self.0.grace(grace))
    }

    /// A token that makes [`run`](Self::run) mark what it has sent, and return.
    pub fn canceller(&self) -> Cancel {
        self.0.canceller()
    }

    /// See [`crate::Relay::health`].
    pub fn health(&self) -> HealthHandle {
        self.0.health()
    }

    /// Relays rows until it is cancelled, or the connection or the checkpoint fails for good.
    ///
    /// A cancel drops a call of `outbox` at once, unless sent rows are unmarked. Dropping this future always does.
    ///
    /// # Errors
    /// See [the blocking one](crate::Relay::run).
    pub async fn run(self, outbox: impl Outbox + Send + 'static) -> Result<()> {
        let stop = self.0.stop.clone();
        let (host, _evict) = Host::new(stop.shutdown.clone(), stop.abort.clone());
        let hosted = Hosted { outbox, host, abort: stop.abort.clone() };
        let overrun = async {
            wait_for([stop.shutdown.signal()], |_| Check::until(stop.shutdown.is_cancelled(), None)).await;
            tokio::time::sleep(stop.grace).await;
        };
        match select(pin!(offload(move || self.0.run(hosted))), pin!(overrun)).await {
            Either::Left((outcome, _)) => outcome,
            Either::Right(_) => stop.outcome(),
        }
    }
}

struct Hosted<O> {
    outbox: O,
    host: Arc<Host>,
    abort: Cancel,
}

impl<O> Hosted<O> {
    fn call<T>(&mut self, call: impl AsyncFnOnce(&mut O) -> Result<T, BoxError>) -> Result<T, BoxError> {
        let mut outcome = Err(Error::cancelled().into());
        if !self.abort.is_cancelled() {
            self.host.block_on(&self.abort, async { outcome = call(&mut self.outbox).await });
        }
        outcome
    }
}

impl<O: Outbox> relay::Outbox for Hosted<O> {
    type Id = O::Id;

    fn fetch_unsent(&mut self, limit: usize) -> Result<Vec<OutboxRow<O::Id>>, BoxError> {
        self.call(async |outbox| outbox.fetch_unsent(limit).await)
    }

    fn mark_sent(&mut self, ids: &[O::Id]) -> Result<(), BoxError> {
        self.call(async |outbox| outbox.mark_sent(ids).await)
    }

    fn refused(&mut self, id: &O::Id, error: &Error) -> Result<(), BoxError> {
        self.call(async |outbox| outbox.refused(id, error).await)
    }
}
