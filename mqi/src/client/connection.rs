use std::fmt;
use std::sync::Arc;

use super::ledger::Ledger;
use super::object::Source;
use super::put::{Via, put};
use crate::client::{PutDetails, PutOptions, Queue, Watch};
use crate::engine::{AsyncPuts, Events, Holder, SharedCore, UnitOfWork, User, Wait};
use crate::types::{
    Address, Cancel, ConnectOptions, Error, Health, MessageId, OpenOptions, Payload, Result, State,
};
use crate::verbs::ObjectName;

/// A connection to a queue manager, which recovers by itself from outages.
///
/// Threads can share it and its queues; their calls take turns. It is disconnected, with any open work
/// backed out, when it and all that was opened on it are dropped.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = options.connect()?;
/// let orders = conn.open_output("DEV.QUEUE.1")?;
///
/// stub.kill("QM1");
/// stub.start("QM1");
/// # stub.wait_until(|_| conn.health().reconnects == 1);
///
/// // The connection and its queue work again.
/// orders.put("10 widgets")?;
/// assert_eq!(conn.health().reconnects, 1);
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[doc(alias = "MQHCONN")]
pub struct Connection {
    pub(super) ledger: Option<Arc<Ledger>>,
    pub(crate) core: SharedCore,
}

impl ConnectOptions {
    /// Connects.
    ///
    /// # Errors
    /// - [`InvalidInput`](crate::ErrorKind::InvalidInput) if an option does not fit, or if TLS is asked for and the
    ///   channel would not use it.
    /// - [`Unreachable`](crate::ErrorKind::Unreachable) if no queue manager answered within the retry policy.
    /// - [`Fatal`](crate::ErrorKind::Fatal) if IBM's library is not found, or if MQ refuses the login, the channel or
    ///   the name.
    #[doc(alias("MQCONN", "MQCONNX"))]
    pub fn connect(&self) -> Result<Connection> {
        Connection::open_with(self, self.cancel.child(), &|_| ())
    }
}

impl Connection {
    /// `cancel` is a child of the options' token. `on_retry` hears why each attempt failed that is followed by another.
    pub(crate) fn open_with(
        options: &ConnectOptions,
        cancel: Cancel,
        on_retry: &dyn Fn(&Error),
    ) -> Result<Self> {
        let mut connection = Self { core: SharedCore::connect(options, cancel, on_retry)?, ledger: None };
        #[cfg(feature = "metrics")]
        connection.core.listen(Box::new(super::meter::Meter::new()));
        if let Some(queue) = &options.marker_queue {
            connection.ledger = Some(Arc::new(Ledger::open(&connection, queue)?));
        }
        Ok(connection)
    }

    /// Opens a queue. Opening a model queue makes a dynamic queue.
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if there is no such queue, or the user lacks the authority.
    /// [`Transient`](crate::ErrorKind::Transient) if another program has it open exclusively.
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if the name or the options do not fit.
    #[doc(alias = "MQOPEN")]
    pub fn open(&self, queue: impl Into<Address>, options: &OpenOptions) -> Result<Queue> {
        let address = queue.into();
        Queue::open(&self.core, &Source::open(ObjectName::of_queue(&address)?, options)?, address.queue())
    }

    /// Opens a queue to get from it.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_input(&self, queue: impl Into<Address>) -> Result<Queue> {
        self.open(queue, &OpenOptions::new().input())
    }

    /// Opens a queue to put to it.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_output(&self, queue: impl Into<Address>) -> Result<Queue> {
        self.open(queue, &OpenOptions::new().output())
    }

    /// Puts one message to a queue that is not open, outside any transaction.
    ///
    /// # Errors
    /// As for [`open`](Self::open) and [`Queue::put`](crate::Queue::put).
    #[doc(alias = "MQPUT1")]
    pub fn put_one(&self, queue: impl Into<Address>, payload: impl Payload) -> Result<MessageId> {
        self.put_one_with(queue, payload, &PutOptions::new())
    }

    /// Like [`put_one`](Self::put_one), with options.
    ///
    /// # Errors
    /// As for [`put_one`](Self::put_one).
    pub fn put_one_with(
        &self,
        queue: impl Into<Address>,
        payload: impl Payload,
        options: &PutOptions<'_>,
    ) -> Result<MessageId> {
        self.put_one_detailed(queue, payload, options).map(|details| details.id)
    }

    /// Like [`put_one_with`](Self::put_one_with), and says where the message went.
    ///
    /// # Errors
    /// As for [`put_one`](Self::put_one).
    pub fn put_one_detailed(
        &self,
        queue: impl Into<Address>,
        payload: impl Payload,
        options: &PutOptions<'_>,
    ) -> Result<PutDetails> {
        put(&self.core, Via::Named(&queue.into()), &payload.parts(), options, None, &Wait::new())
    }

    /// The warnings (`MQCC_WARNING`) of this connection's calls since this was last called, up to the latest 64.
    ///
    /// A get's is in [`Message::warning`](crate::Message::warning) instead.
    pub fn take_warnings(&self) -> Vec<Error> {
        self.core.take_warnings()
    }

    /// Counts the [asynchronous](PutOptions::asynchronous) puts made outside a transaction since the last call.
    ///
    /// # Errors
    /// [`OutcomeUnknown`](crate::ErrorKind::OutcomeUnknown) if the connection has broken since the first of those puts.
    #[doc(alias = "MQSTAT")]
    pub fn async_puts(&self) -> Result<AsyncPuts> {
        self.core.async_puts()
    }

    /// Tells this connection from the others of this process, in its [`Event`](crate::Event)s and its [`Health`].
    pub fn number(&self) -> u64 {
        self.core.number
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
        self.core.health()
    }

    /// The events from now until the connection ends. A receiver that is 1,024 events behind misses some.
    pub fn events(&self) -> Events {
        self.core.events()
    }

    /// A token that ends this connection's waiting gets and any recovery. The connection's end cancels it too.
    pub fn canceller(&self) -> Cancel {
        self.core.cancel.clone()
    }

    /// Backs out any open work and disconnects now, even if queues are still open.
    ///
    /// # Errors
    /// [`TimedOut`](crate::ErrorKind::TimedOut) if MQ does not answer in 4 s. The disconnect then goes on in the
    /// background.
    #[doc(alias = "MQDISC")]
    pub fn close(self) -> Result<()> {
        self.core.reclaim_leaked_work();
        self.disconnect()
    }

    pub(crate) fn watch(&self) -> Watch {
        Watch(self.core.this.clone())
    }

    pub(crate) fn disconnect(&self) -> Result<()> {
        if let Some(ledger) = &self.ledger {
            ledger.remove_markers();
        }
        self.core.close()
    }

    /// What a caller that stops waiting for its commit, because of `why`, can be told about the outcome.
    pub(crate) fn give_up_commit(&self, why: Error) -> Error {
        self.ledger.as_ref().map(|ledger| ledger.give_up(&why)).unwrap_or(why)
    }

    /// Runs `job` on this thread, whose gets and transactions have `work` to themselves meanwhile.
    pub(crate) fn lend<T>(&self, mut work: UnitOfWork, job: impl FnOnce(&mut Self) -> T) -> T {
        work.hand_to(Holder::Task, Some(User::this_thread()), true);
        job(&mut Self { ledger: self.ledger.clone(), core: self.core.clone() })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Queues can keep the link open for long after.
        self.core.reclaim_leaked_work();
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Connection").field(&self.health()).finish()
    }
}
