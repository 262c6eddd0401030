//! Messages delivered by MQ to callbacks (MQCB and MQCTL).

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::delivery::Receiver;
use crate::client::{Callback, Connection, Flow, Queue};
use crate::consume::ConsumerTransaction;
use crate::types::{BoxError, Error, ErrorKind, GetOptions, Message, Result};

/// How long a drop waits for a callback that is running.
const LONGEST_DROP: Duration = Duration::from_secs(3);

/// Callbacks for the queues of one connection, which MQ calls one at a time as messages arrive.
///
/// Each message comes in a transaction. It is committed if the callback returns `Ok`, and backed out on an error
/// or a panic. One that keeps failing is moved away, as by a [`Responder`](crate::Responder), unless a call of its
/// transaction met a [retryable](Error::is_retryable) error.
///
/// Other queues of the connection stay usable: a call from another thread suspends delivery while it runs.
/// A callback cannot use another connection whose consumers are running, since each could wait for the other.
///
/// ```no_run
/// # let conn = mqi::ConnectOptions::new("QM1").connect()?;
/// let (orders, audit) = (conn.open_input("ORDERS")?, conn.open_output("AUDIT")?);
/// let mut consumers = mqi::Consumers::new(conn);
/// consumers.add(orders, move |order, tx| {
///     tx.put(&audit, order)?;
///     Ok(())
/// })?;
/// consumers.start()?;
/// consumers.wait()?;
/// # Ok::<(), mqi::Error>(())
/// ```
pub struct Consumers {
    registered: Registered,
    connection: Connection,
}

/// Stops delivery when dropped, before the callbacks, the queues and the connection go.
struct Registered(Vec<(Callback, Arc<Queue>)>);

/// Names one of the callbacks of [`Consumers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConsumerId(usize);

impl Consumers {
    /// Takes the connection, since the callbacks use its unit of work.
    pub fn new(connection: Connection) -> Self {
        connection.core.reclaim_leaked_work();
        Self { registered: Registered(Vec::new()), connection }
    }

    /// The connection, to open queues on or to watch.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Adds a callback for a queue or a subscription of this connection.
    pub fn add(
        &mut self,
        queue: impl Into<Queue>,
        callback: impl FnMut(&Message, &mut ConsumerTransaction) -> Result<(), BoxError> + Send + 'static,
    ) -> Result<ConsumerId> {
        self.add_with(queue, GetOptions::forever(), callback)
    }

    /// Like [`add`](Self::add), with options that choose and convert the messages. Their wait is not used.
    pub fn add_with(
        &mut self,
        queue: impl Into<Queue>,
        options: GetOptions,
        callback: impl FnMut(&Message, &mut ConsumerTransaction) -> Result<(), BoxError> + Send + 'static,
    ) -> Result<ConsumerId> {
        let (queue, mut receiver) = (Arc::new(queue.into()), Receiver::new(callback));
        queue.check_belongs_to(&self.connection.core)?;
        let callback = queue.add_consumer(&options, move |queue, message, transaction| {
            receiver.receive(queue, &message, transaction)
        })?;
        self.registered.0.push((callback, queue));
        Ok(ConsumerId(self.registered.0.len() - 1))
    }

    /// Starts or resumes delivery. It goes on after every reconnect.
    pub fn start(&self) -> Result<()> {
        self.set_flow(Flow::Running)
    }

    /// Pauses delivery. When this returns, no callback is running.
    pub fn suspend(&self) -> Result<()> {
        self.set_flow(Flow::Suspended)
    }

    /// Resumes delivery, as [`start`](Self::start) does.
    pub fn resume(&self) -> Result<()> {
        self.start()
    }

    /// Stops delivery, and lets MQ end its thread. When this returns, no callback is running.
    pub fn stop(&self) -> Result<()> {
        self.set_flow(Flow::Stopped)
    }

    fn set_flow(&self, flow: Flow) -> Result<()> {
        if self.connection.core.is_in_callback()? {
            return Err(Error::invalid(
                "a callback cannot wait for itself; cancel the connection's token instead",
            ));
        }
        self.connection.core.set_flow(flow, Duration::MAX)
    }

    /// Pauses or resumes one callback.
    pub fn set_suspended(&self, consumer: ConsumerId, suspended: bool) -> Result<()> {
        let (_, queue) =
            self.registered.0.get(consumer.0).ok_or_else(|| Error::invalid("there is no such consumer"))?;
        queue.set_consumer_suspended(suspended)
    }

    /// Waits until the connection's token is cancelled, or fails when a consumer or the connection does for good.
    pub fn wait(&self) -> Result<()> {
        let error = self.connection.core.wait_for_consumers();
        error.filter(|error| error.kind() != ErrorKind::Cancelled).map_or(Ok(()), Err)
    }

    /// Stops delivery, closes the queues, drops the callbacks, and gives the connection back.
    pub fn into_connection(self) -> Connection {
        _ = self.stop();
        self.connection
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        if let Some((_, queue)) = self.0.first() {
            _ = queue.core.set_flow(Flow::Stopped, LONGEST_DROP);
        }
    }
}

impl fmt::Debug for Consumers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.registered.0.iter().map(|(_, queue)| queue)).finish()
    }
}
