use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::batch::Batcher;
use super::buffer::{Buffer, Load};
use super::ticket::Shared;
use crate::client::Connection;
use crate::produce::{Submitter, Ticket};
use crate::types::{
    Check, ConnectOptions, Destination, Health, Message, MessageId, Persistence, Result, Signal, spawn,
    wait_for,
};

/// How long a dropped producer goes on sending.
const LONGEST_DROP: Duration = Duration::from_secs(4);

/// Sends messages for any number of threads, on a connection of its own. Its clones share it.
///
/// Whatever gathers during one commit goes into the next, so a lone message takes one round trip, and a thousand
/// take little more. Messages are persistent unless they say otherwise, and each sender's keep their order.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let producer = mqi::Producer::connect(&options)?;
/// producer.send("DEV.QUEUE.1", "10 widgets")?;
///
/// for number in 0..1000 {
///     producer.submit("DEV.QUEUE.2", format!("line {number}"))?;
/// }
/// producer.close()?;
/// assert_eq!(stub.depth("QM1", "DEV.QUEUE.2"), 1000);
/// # Ok::<(), mqi::BoxError>(())
/// ```
///
/// When the last clone and [`Receipt`] are dropped, it goes on sending for up to 4 s, and logs what has failed.
#[derive(Clone)]
pub struct Producer(Arc<CloseOnDrop>, Submitter);

struct CloseOnDrop(Arc<Shared>);

/// How much a [`Producer`] holds.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ProducerOptions {
    buffer: Load,
}

impl Default for ProducerOptions {
    fn default() -> Self {
        Self { buffer: Load { messages: 10_000, bytes: 64 << 20 } }
    }
}

impl ProducerOptions {
    /// A buffer of 10,000 messages and 64 MiB.
    pub fn new() -> Self {
        Self::default()
    }

    /// Limits the messages that are accepted and not yet committed. An empty buffer takes one of any size.
    pub fn buffer(self, messages: usize, bytes: usize) -> Self {
        Self { buffer: Load { messages, bytes } }
    }
}

/// How a [submitted](Producer::submit) message will end. A failure that it does not tell of is reported by a flush.
pub struct Receipt {
    ticket: Ticket,
    _producer: Arc<CloseOnDrop>,
}

impl Receipt {
    /// Waits until the message is committed. If MQ falls silent the error is `OutcomeUnknown`, and it is still sent.
    ///
    /// # Errors
    /// As for [`Producer::send`](crate::Producer::send).
    pub fn wait(self) -> Result<MessageId> {
        wait_for([], |waker| self.ticket.outcome(waker))
    }
}

impl Producer {
    /// Connects, with the default buffer.
    ///
    /// # Errors
    /// As for [`ConnectOptions::connect`](crate::ConnectOptions::connect).
    pub fn connect(options: &ConnectOptions) -> Result<Self> {
        Self::connect_with(options, ProducerOptions::new())
    }

    /// Connects.
    ///
    /// # Errors
    /// As for [`ConnectOptions::connect`](crate::ConnectOptions::connect).
    pub fn connect_with(options: &ConnectOptions, producer: ProducerOptions) -> Result<Self> {
        Self::start(options.connect()?, producer)
    }

    pub(crate) fn start(connection: Connection, options: ProducerOptions) -> Result<Self> {
        let shared = Arc::new(Shared::new(connection, Buffer::new(options.buffer)));
        let batcher = Batcher::new(Arc::clone(&shared));
        spawn("mqi-producer", move || batcher.run())?;
        Ok(Self(Arc::new(CloseOnDrop(shared)), Submitter::default()))
    }

    /// Sends a message, waits until it is committed, and returns its identifier. An outage is waited out.
    ///
    /// # Errors
    /// - [`OutcomeUnknown`](crate::ErrorKind::OutcomeUnknown) if the connection broke or fell silent during the commit.
    ///   This is the only error after which the message may have been sent. With
    ///   [`ConnectOptions::exactly_once`](crate::ConnectOptions::exactly_once), only silence gives it, or an end of
    ///   the connection before the outcome is found.
    /// - [`Transient`](crate::ErrorKind::Transient) or [`Fatal`](crate::ErrorKind::Fatal) if MQ refuses this message,
    ///   as when its queue is full or unknown.
    /// - [`Closed`](crate::ErrorKind::Closed) if the producer has been closed.
    pub fn send(&self, to: impl Into<Destination>, message: impl Into<Message>) -> Result<MessageId> {
        let ticket = self.enqueue(to.into(), message.into(), None)?;
        wait_for([], |waker| ticket.outcome(waker))
    }

    /// Hands a message over without waiting for its commit. Waits while the buffer is full.
    ///
    /// # Errors
    /// If the producer has been closed, or its connection has ended. Later failures come from the [`Receipt`] or from
    /// [`flush`](Self::flush).
    pub fn submit(&self, to: impl Into<Destination>, message: impl Into<Message>) -> Result<Receipt> {
        let mut ticket = self.enqueue(to.into(), message.into(), Some(&self.1))?;
        wait_for([], |waker| ticket.accept(waker))?;
        Ok(Receipt { ticket, _producer: Arc::clone(&self.0) })
    }

    pub(crate) fn enqueue(
        &self,
        to: Destination,
        message: Message,
        by: Option<&Submitter>,
    ) -> Result<Ticket> {
        let is_unstated = message.persistence() == Persistence::QueueDefault;
        Ticket::new(
            &self.0.0,
            to,
            if is_unstated { message.persistent() } else { message },
            by.map(Submitter::owner),
        )
    }

    /// Waits until every message handed over so far has ended.
    ///
    /// # Errors
    /// If a message has failed since the last flush, and its [`Receipt`] has not reported that. Only messages submitted
    /// through this clone or a dropped one count, so give each sender its own clone.
    pub fn flush(&self) -> Result<()> {
        self.flush_for(Some(&self.1))
    }

    fn flush_for(&self, listener: Option<&Submitter>) -> Result<()> {
        let (signal, mut check) = self.begin_flush(listener);
        wait_for([signal], |_| check())
    }

    /// What a flush that begins now waits on, and for. With no `listener`, it reports every failure.
    pub(crate) fn begin_flush(
        &self,
        listener: Option<&Submitter>,
    ) -> (&Signal, impl FnMut() -> Check<Result<()>>) {
        let (shared, listener) = (&self.0.0, listener.map(Submitter::owner));
        let end = shared.buffer().next_number();
        (&shared.departures, move || shared.check_flush(end, listener.as_ref()))
    }

    /// Refuses further messages from any clone, [flushes](Self::flush) for all of them, and disconnects.
    ///
    /// # Errors
    /// As for [`flush`](Self::flush), for the messages of all clones.
    pub fn close(self) -> Result<()> {
        self.refuse_more();
        let flushed = self.flush_for(None);
        flushed.and(self.disconnect())
    }

    pub(crate) fn refuse_more(&self) {
        self.0.refuse_more();
    }

    pub(crate) fn disconnect(&self) -> Result<()> {
        self.0.0.connection.disconnect()
    }

    /// A snapshot of its connection. This never waits for MQ.
    pub fn health(&self) -> Health {
        self.0.0.connection.health()
    }
}

impl CloseOnDrop {
    fn refuse_more(&self) {
        self.0.buffer().is_closed = true;
        self.0.arrivals.raise();
    }
}

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        let was_closed = self.0.buffer().is_closed;
        self.refuse_more();
        let (shared, limit) = (&self.0, Instant::now() + LONGEST_DROP);
        let is_over = || shared.buffer().unsettled() == 0 || shared.connection.core.ending().is_some();
        wait_for([&shared.departures], |_| Check::until(is_over(), Some(limit)));
        let (left, unheard) = {
            let mut buffer = shared.buffer();
            (buffer.unsettled(), if was_closed { Ok(()) } else { buffer.report_failures(None) })
        };
        if left > 0 {
            log::error!("a producer was dropped with {left} messages not committed; close waits for them");
        }
        if let Err(error) = unheard.and(shared.connection.disconnect()) {
            log::error!("a producer was dropped: {error}");
        }
    }
}

impl fmt::Debug for Producer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Producer").field(&self.health()).finish()
    }
}

impl fmt::Debug for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receipt").finish_non_exhaustive()
    }
}
