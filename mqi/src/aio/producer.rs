use std::fmt;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::connection::connect_then;
use super::farewell::Farewell;
use super::offload::{DropElsewhere, offload, wait_for};
use crate::produce::Producer as Blocking;
use crate::produce::{ProducerOptions, Submitter, Ticket};
use crate::types::{ConnectOptions, Destination, Health, Message, MessageId, Result};

/// A [`Producer`](crate::Producer) that any number of tasks use at once. Its clones share it.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), mqi::BoxError> {
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let producer = mqi::aio::Producer::connect(&options).await?;
/// tokio::try_join!(producer.send("DEV.QUEUE.1", "10 widgets"), producer.send("DEV.QUEUE.1", "5 gadgets"))?;
/// assert_eq!(stub.depth("QM1", "DEV.QUEUE.1"), 2);
/// producer.close().await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Producer(Arc<Shared>, Submitter);

struct Shared {
    held: DropElsewhere<Held>,
    /// Last, so that the producer is on its way out when this waits for it.
    _farewell: Farewell,
}

struct Held {
    producer: Blocking,
    _awaited: Sender<()>,
}

/// How a [submitted](Producer::submit) message will end. A failure that it does not tell of is reported by a flush.
pub struct Receipt {
    ticket: Ticket,
    _producer: Arc<Shared>,
}

impl Receipt {
    /// See [`crate::Receipt::wait`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Receipt::wait).
    pub async fn wait(self) -> Result<MessageId> {
        wait_for([], |waker| self.ticket.outcome(waker)).await
    }
}

impl Producer {
    /// Connects, with the default buffer. Dropping the future ends the attempts.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Producer::connect).
    pub async fn connect(options: &ConnectOptions) -> Result<Self> {
        Self::connect_with(options, ProducerOptions::new()).await
    }

    /// Connects. Dropping the future ends the attempts.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Producer::connect_with).
    pub async fn connect_with(options: &ConnectOptions, producer: ProducerOptions) -> Result<Self> {
        let producer = connect_then(options, move |connection| Blocking::start(connection, producer)).await?;
        let (_farewell, _awaited) = Farewell::new();
        Ok(Self(
            Arc::new(Shared { held: DropElsewhere::new(Held { producer, _awaited }), _farewell }),
            Submitter::default(),
        ))
    }

    fn inner(&self) -> &Blocking {
        &self.0.held.producer
    }

    /// See [`crate::Producer::send`]. Dropping the future withdraws the message, unless its commit has begun.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Producer::send).
    pub async fn send(&self, to: impl Into<Destination>, message: impl Into<Message>) -> Result<MessageId> {
        let ticket = self.inner().enqueue(to.into(), message.into(), None)?;
        wait_for([], |waker| ticket.outcome(waker)).await
    }

    /// See [`crate::Producer::submit`]. Dropping the future withdraws the message, unless its commit has begun.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Producer::submit).
    pub async fn submit(&self, to: impl Into<Destination>, message: impl Into<Message>) -> Result<Receipt> {
        let mut ticket = self.inner().enqueue(to.into(), message.into(), Some(&self.1))?;
        wait_for([], |waker| ticket.accept(waker)).await?;
        Ok(Receipt { ticket, _producer: Arc::clone(&self.0) })
    }

    /// See [`crate::Producer::flush`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Producer::flush).
    pub async fn flush(&self) -> Result<()> {
        self.flush_for(Some(&self.1)).await
    }

    async fn flush_for(&self, listener: Option<&Submitter>) -> Result<()> {
        let (signal, mut check) = self.inner().begin_flush(listener);
        wait_for([signal], |_| check()).await
    }

    /// See [`crate::Producer::close`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Producer::close).
    pub async fn close(self) -> Result<()> {
        self.inner().refuse_more();
        let flushed = self.flush_for(None).await;
        flushed.and(offload(move || self.inner().disconnect()).await)
    }

    /// A snapshot of its connection.
    pub fn health(&self) -> Health {
        self.inner().health()
    }
}

impl fmt::Debug for Producer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner().fmt(f)
    }
}

impl fmt::Debug for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receipt").finish_non_exhaustive()
    }
}
