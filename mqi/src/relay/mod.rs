//! Brings the rows of a database's outbox table to MQ, each exactly once.
//!
//! The checkpoint lists the rows of the last batch, and commits with it. Before the next batch is fetched, those rows
//! are marked as sent. So a row that has reached MQ is always either marked or in the checkpoint, and a relay that
//! fetched from an older checkpoint cannot commit.

mod hold;
mod run;

use std::fmt::{self, Display};
use std::str::FromStr;
use std::sync::mpsc;
use std::time::Duration;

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

/// A table of messages to send, for a [`Relay`]. A call that fails is made again, for as long as it takes.
pub trait Outbox {
    /// The key of a row, such as `i64` or a UUID. Its text must parse back to it.
    type Id: Display + FromStr;

    /// Up to `limit` rows that are not marked as sent, oldest first. It must see every mark that has been made.
    fn fetch_unsent(&mut self, limit: usize) -> Result<Vec<OutboxRow<Self::Id>>, BoxError>;

    /// Marks or deletes these rows, and commits. Some may be marked or gone already.
    fn mark_sent(&mut self, ids: &[Self::Id]) -> Result<(), BoxError>;

    /// Hears that MQ has refused a row. It is tried again later, unless you take it out of the unsent ones.
    fn refused(&mut self, id: &Self::Id, error: &Error) -> Result<(), BoxError> {
        let _ = (id, error);
        Ok(())
    }
}

/// Sends the rows of an [`Outbox`] to MQ in batches, in order and exactly once, however often the program crashes.
///
/// Any number of relays with the same name can run at once. `docs/databases.md` has the whole pattern.
///
/// ```no_run
/// # fn relay(outbox: impl mqi::Outbox) -> mqi::Result<()> {
/// mqi::Relay::new(&mqi::ConnectOptions::new("QM1"), "APP.CHECKPOINTS", "orders").run(outbox)
/// # }
/// ```
#[must_use]
pub struct Relay {
    options: ConnectOptions,
    queue: String,
    name: String,
    batch: usize,
    poll_interval: Duration,
    pub(crate) grace: Duration,
    health: HealthHandle,
}

impl Relay {
    /// A relay that keeps the [`Checkpoint`](crate::Checkpoint) `name` on `queue`. Give each outbox its own name.
    ///
    /// It makes its own connection when it is run, and that stays with its queue manager.
    pub fn new(options: &ConnectOptions, queue: impl Into<String>, name: impl Into<String>) -> Self {
        let shutdown = options.cancel.child();
        Self {
            options: options.for_relay().cancel_with(&shutdown),
            queue: queue.into(),
            name: name.into(),
            batch: 500,
            poll_interval: Duration::from_millis(100),
            grace: Duration::from_secs(20),
            health: HealthHandle::new(shutdown),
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

    /// Sets how long the batch in hand has to finish after a cancel. The default is 20 s.
    pub fn grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// A token that makes [`run`](Self::run) finish the batch in hand and return `Ok`.
    pub fn canceller(&self) -> Cancel {
        self.health.shutdown.clone()
    }

    /// A handle for readiness probes and metrics. Its `set_aside` counts the rows that wait after a refusal.
    pub fn health(&self) -> HealthHandle {
        self.health.clone()
    }

    /// Relays rows until it is cancelled, or the connection or the checkpoint fails for good.
    ///
    /// It returns only when a call of `outbox` has. Where one can hang, use [`spawn`](Self::spawn).
    pub fn run(self, outbox: impl Outbox) -> Result<()> {
        run::relay(&self, outbox)
    }

    /// Runs on a thread of its own, which is left behind if it outlasts the [`grace`](Self::grace).
    pub fn spawn(self, outbox: impl Outbox + Send + 'static) -> Result<Running> {
        let ((sender, outcome), shutdown, grace) = (mpsc::channel(), self.canceller(), self.grace);
        let (late, stopping, ended) = (sender.clone(), shutdown.clone(), Cancel::new());
        let has_ended = ended.clone();
        spawn("mqi-relay-grace", move || {
            stopping.wait(Duration::MAX);
            has_ended.wait(grace) || late.send(Ok(())).is_ok()
        })?;
        let running = Running::new(outcome, shutdown);
        spawn("mqi-relay", move || {
            _ = sender.send(self.run(outbox));
            ended.cancel();
        })?;
        Ok(running)
    }
}

impl fmt::Debug for Relay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Relay").field("queue", &self.queue).field("name", &self.name).finish_non_exhaustive()
    }
}
