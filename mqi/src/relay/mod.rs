//! Brings the rows of a database's outbox table to MQ, each exactly once.
//!
//! The checkpoint lists the rows of the last batch, and commits with it. Before the next batch is fetched, those rows
//! are marked as sent. So a row that has reached MQ is always either marked or in the checkpoint, and a relay that
//! fetched from an older checkpoint cannot commit.

mod batch;
mod hold;
mod keys;
mod run;
mod stop;

use std::fmt::{self, Display};
use std::str::FromStr;
use std::sync::mpsc;
use std::time::Duration;

use self::stop::Stop;
use crate::consume::{HealthHandle, Running};
use crate::types::{BoxError, Cancel, ConnectOptions, Destination, Error, Message, Result, spawn};

/// A row of an outbox.
#[derive(Clone, Debug)]
pub struct OutboxRow<Id> {
    /// Names the row. It must never be used for another, even after this one is deleted.
    pub id: Id,
    /// A queue or a topic.
    pub destination: Destination,
    /// It is persistent unless it says otherwise.
    pub message: Message,
}

impl<Id> OutboxRow<Id> {
    /// A row with these parts.
    pub fn new(id: Id, destination: impl Into<Destination>, message: impl Into<Message>) -> Self {
        Self { id, destination: destination.into(), message: message.into() }
    }
}

/// A table of messages to send, for a [`Relay`].
pub trait Outbox {
    /// The key of a row, such as `i64` or a UUID. Its text must parse back to it, and have under 1,024 bytes.
    type Id: Display + FromStr;

    /// Up to `limit` rows that are not marked as sent, oldest first. It must see every mark that has been made.
    ///
    /// # Errors
    /// Any that the database gives. The relay makes the call again.
    fn fetch_unsent(&mut self, limit: usize) -> Result<Vec<OutboxRow<Self::Id>>, BoxError>;

    /// Marks or deletes these rows, and commits. Some may be marked or gone already.
    ///
    /// # Errors
    /// Any that the database gives. The relay makes the call again.
    fn mark_sent(&mut self, ids: &[Self::Id]) -> Result<(), BoxError>;

    /// Hears that a row was refused, and that no relay has sent it. It is tried again later, unless you take it out of
    /// the unsent ones. Take out only a row that can never be sent, since another relay may have fetched it.
    ///
    /// # Errors
    /// Any that the database gives. The relay logs it, and goes on.
    fn refused(&mut self, id: &Self::Id, error: &Error) -> Result<(), BoxError> {
        let _ = (id, error);
        Ok(())
    }
}

/// Sends the rows of an [`Outbox`] to MQ in batches, in order and exactly once, however often the program crashes.
///
/// Any number of relays with the same name can run at once. `docs/databases.md` has the whole pattern.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// struct Table(Vec<(u32, &'static str)>);
///
/// impl mqi::Outbox for Table {
///     type Id = u32;
///
///     fn fetch_unsent(&mut self, limit: usize) -> Result<Vec<mqi::OutboxRow<u32>>, mqi::BoxError> {
///         Ok(self.0.iter().take(limit).map(|&(id, text)| mqi::OutboxRow::new(id, "DEV.QUEUE.1", text)).collect())
///     }
///
///     fn mark_sent(&mut self, ids: &[u32]) -> Result<(), mqi::BoxError> {
///         self.0.retain(|(id, _)| !ids.contains(id));
///         Ok(())
///     }
/// }
///
/// let running = mqi::Relay::new(&options, "DEV.QUEUE.3", "orders").spawn(Table(vec![(1, "10 widgets")]))?;
/// stub.wait_until(|_| stub.depth("QM1", "DEV.QUEUE.1") == 1);
/// running.stop()?;
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[must_use]
pub struct Relay {
    options: ConnectOptions,
    queue: String,
    name: String,
    batch: usize,
    poll_interval: Duration,
    pub(crate) stop: Stop,
    health: HealthHandle,
}

impl Relay {
    /// A relay that keeps the [`Checkpoint`](crate::Checkpoint) `name` on `queue`. Give each outbox its own name.
    ///
    /// It makes its own connection when it is run, and that stays with its queue manager.
    pub fn new(options: &ConnectOptions, queue: impl Into<String>, name: impl Into<String>) -> Self {
        let stop = Stop::new(options.cancel.child());
        Self {
            options: options.for_relay().cancel_with(&stop.abort),
            queue: queue.into(),
            name: name.into(),
            batch: 500,
            poll_interval: Duration::from_millis(100),
            health: HealthHandle::new(stop.shutdown.clone()),
            stop,
        }
    }

    /// Sets the most rows in one commit. The default is 500.
    pub fn batch(self, rows: usize) -> Self {
        Self { batch: rows, ..self }
    }

    /// Sets how long to wait after finding nothing to send. The default is 100 ms.
    pub fn poll_interval(self, interval: Duration) -> Self {
        Self { poll_interval: interval, ..self }
    }

    /// Sets how long it has after a cancel to mark the rows that it has sent. The default is 20 s.
    pub fn grace(mut self, grace: Duration) -> Self {
        self.stop.grace = grace;
        self
    }

    /// A token that makes [`run`](Self::run) mark what it has sent, and return.
    pub fn canceller(&self) -> Cancel {
        self.health.shutdown.clone()
    }

    /// A handle for readiness probes and metrics. Its `set_aside` counts the rows that wait after a refusal.
    pub fn health(&self) -> HealthHandle {
        self.health.clone()
    }

    /// Relays rows until it is cancelled, or the connection or the checkpoint fails for good.
    ///
    /// It cannot return while a call of `outbox` hangs, or while a silent network holds a call to MQ. A program that
    /// must exit on time uses [`spawn`](Self::spawn).
    ///
    /// # Errors
    /// After a cancel, [`TimedOut`](crate::ErrorKind::TimedOut) if the grace ended with sent rows unmarked, or if the
    /// checkpoint has never been read. Nothing is lost or doubled by that, as long as the next run has the same checkpoint.
    pub fn run(self, outbox: impl Outbox) -> Result<()> {
        let _watching = self.stop.watch(drop)?;
        run::relay(&self, outbox)
    }

    /// Runs on a thread of its own, which is left behind if it outlasts the [`grace`](Self::grace).
    ///
    /// # Errors
    /// If no thread can be started.
    pub fn spawn(self, outbox: impl Outbox + Send + 'static) -> Result<Running> {
        let (sender, outcome) = mpsc::channel();
        let (running, late) = (Running::new(outcome, self.canceller()), sender.clone());
        let watching = self.stop.watch(move |outcome| _ = late.send(outcome))?;
        spawn("mqi-relay", move || {
            let _watching = watching;
            sender.send(run::relay(&self, outbox))
        })?;
        Ok(running)
    }

    fn report(&self, story: String) {
        let last = self.health.board().last_error.replace(story.clone());
        if last.as_ref() != Some(&story) {
            log::warn!("the relay {}: {story}", self.name);
        }
    }
}

impl fmt::Debug for Relay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Relay").field("queue", &self.queue).field("name", &self.name).finish_non_exhaustive()
    }
}
