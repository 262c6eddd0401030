use std::fmt;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use crate::queue::{Destination, Scope, put};
use crate::recovery::SharedCore;
use crate::transaction::Ledger;
use crate::{
    Address, Cancel, ConnectOptions, Event, Health, MessageId, OpenOptions, Payload, PutOptions, Queue,
    Result, State,
};

/// A connection to a queue manager, which recovers by itself from outages.
///
/// Threads can share it and its queues; their calls take turns. It is disconnected, with any open work
/// backed out, when it and all that was opened on it are dropped.
pub struct Connection {
    pub(crate) ledger: Option<Arc<Ledger>>,
    pub(crate) core: SharedCore,
    /// Set while a transaction lives, and so still set if one was leaked.
    pub(crate) in_transaction: bool,
}

impl Connection {
    /// `cancel` is a child of the options' token.
    pub(crate) fn open_with(options: &ConnectOptions, cancel: Cancel) -> Result<Self> {
        let mut connection =
            Self { core: SharedCore::connect(options, cancel)?, ledger: None, in_transaction: false };
        if let Some(queue) = &options.marker_queue {
            connection.ledger = Some(Arc::new(Ledger::open(&connection, queue)?));
        }
        Ok(connection)
    }

    /// Opens a queue. Opening a model queue makes a dynamic queue.
    pub fn open(&self, queue: impl Into<Address>, options: &OpenOptions) -> Result<Queue> {
        let address = queue.into();
        Queue::open(&self.core, &options.source(address.to_object()?)?, address.queue())
    }

    /// Opens a queue to get from it.
    pub fn open_input(&self, queue: impl Into<Address>) -> Result<Queue> {
        self.open(queue, &OpenOptions::new().input())
    }

    /// Opens a queue to put to it.
    pub fn open_output(&self, queue: impl Into<Address>) -> Result<Queue> {
        self.open(queue, &OpenOptions::new().output())
    }

    /// Puts one message to a queue that is not open, outside any transaction.
    pub fn put_one(&self, queue: impl Into<Address>, payload: impl Payload) -> Result<MessageId> {
        self.put_one_with(queue, payload, &PutOptions::new())
    }

    /// Like [`put_one`](Self::put_one), with options.
    pub fn put_one_with(
        &self,
        queue: impl Into<Address>,
        payload: impl Payload,
        options: &PutOptions<'_>,
    ) -> Result<MessageId> {
        let address = queue.into();
        put(
            &self.core,
            Destination::Named(&address, &address.to_object()?),
            &payload.parts(),
            options,
            Scope::Alone,
        )
    }

    /// The options that this connection was made with, to make another like it.
    pub fn options(&self) -> &ConnectOptions {
        &self.core.options
    }

    /// Where the connection stands. This never waits for MQ.
    pub fn state(&self) -> State {
        self.health().state
    }

    /// A snapshot of the connection. This never waits for MQ.
    pub fn health(&self) -> Health {
        self.core.monitor.health()
    }

    /// A channel of the events from now until the connection ends. One that is 1,024 events behind misses some.
    pub fn events(&self) -> Receiver<Event> {
        self.core.monitor.events()
    }

    /// A token that ends this connection's waiting gets and any recovery. The connection's end cancels it too.
    pub fn canceller(&self) -> Cancel {
        self.core.cancel.clone()
    }

    /// Backs out any open work and disconnects now, even if queues are still open.
    pub fn close(mut self) -> Result<()> {
        self.ledger = None;
        self.core.close()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Queues can keep the link open for long after.
        self.back_out_leaked_work();
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Connection").field(&self.health()).finish()
    }
}
