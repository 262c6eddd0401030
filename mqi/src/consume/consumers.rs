//! Messages delivered by MQ to callbacks (MQCB and MQCTL).

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::consumer::{Consumer, ConsumerTransaction};
use super::health::HealthHandle;
use super::reader::Reader;
use crate::client::{Callback, Connection, Flow, Queue};
use crate::types::{BoxError, Error, ErrorKind, GetOptions, Message, Result};

/// How long a drop waits for a callback that is running.
const LONGEST_DROP: Duration = Duration::from_secs(3);

/// Callbacks for the queues of one connection, which MQ calls one at a time as messages arrive.
///
/// Each message comes in a transaction. It is committed if the callback returns `Ok`, and backed out on an error
/// or a panic. Each callback treats its failing messages as a [`Service`](crate::Service) does.
///
/// Other queues of the connection stay usable: a call from another thread suspends delivery while it runs.
/// A callback cannot use another connection whose consumers are running, since each could wait for the other.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// # options.connect()?.put_one("DEV.QUEUE.1", mqi::Message::from("10 widgets").persistent())?;
/// let conn = options.connect()?;
/// let (orders, audit) = (conn.open_input("DEV.QUEUE.1")?, conn.open_output("DEV.QUEUE.2")?);
/// let mut consumers = mqi::Consumers::new(conn);
/// consumers.add(orders, move |order, tx| {
///     tx.put(&audit, order)?;
///     Ok(())
/// })?;
/// consumers.start()?;
/// # stub.wait_until(|_| stub.depth("QM1", "DEV.QUEUE.2") == 1);
/// consumers.shutdown(std::time::Duration::from_secs(5))?;
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[doc(alias = "MQCBD")]
pub struct Consumers {
    registered: Registered,
    connection: Connection,
}

/// Stops delivery when dropped, before the callbacks, the queues and the connection go.
struct Registered(Vec<(Callback, Arc<Consumer>)>);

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
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if the queue belongs to another connection.
    /// [`Fatal`](crate::ErrorKind::Fatal) if it is not open for input.
    #[doc(alias = "MQCB")]
    pub fn add(
        &mut self,
        queue: impl Into<Queue>,
        callback: impl FnMut(&Message, &mut ConsumerTransaction) -> Result<(), BoxError> + Send + 'static,
    ) -> Result<ConsumerId> {
        self.add_with(queue, GetOptions::forever(), callback)
    }

    /// Like [`add`](Self::add), with options that choose and convert the messages. Their wait is not used.
    ///
    /// # Errors
    /// As for [`add`](Self::add), and [`InvalidInput`](crate::ErrorKind::InvalidInput) for options that could lose a
    /// message.
    pub fn add_with(
        &mut self,
        queue: impl Into<Queue>,
        options: GetOptions,
        callback: impl FnMut(&Message, &mut ConsumerTransaction) -> Result<(), BoxError> + Send + 'static,
    ) -> Result<ConsumerId> {
        let reader = Reader::alone(queue.into(), |tx, queue, options| tx.get(queue, options));
        reader.queue.check_belongs_to(&self.connection.core)?;
        let consumer = Arc::new(Consumer::new(reader, options.clone(), Box::new(callback)));
        consumer.set_gate(|gate| gate.is_running = self.connection.core.is_flowing());
        let weak = Arc::downgrade(&consumer);
        let callback = consumer.reader.queue.add_consumer(&options, move |delivered| {
            weak.upgrade().inspect(|consumer| consumer.receive(delivered));
        })?;
        self.registered.0.push((callback, consumer));
        Ok(ConsumerId(self.registered.0.len() - 1))
    }

    /// Starts or resumes delivery. It goes on after every reconnect.
    ///
    /// # Errors
    /// If the connection has ended, or MQ refuses to start the consumers.
    #[doc(alias("MQCTL", "MQOP_START"))]
    pub fn start(&self) -> Result<()> {
        self.set_flow(Flow::Running)
    }

    /// Pauses delivery. When this returns, no callback is running.
    ///
    /// # Errors
    /// If the connection has ended.
    #[doc(alias = "MQOP_SUSPEND")]
    pub fn suspend(&self) -> Result<()> {
        self.set_flow(Flow::Suspended)
    }

    /// Resumes delivery, as [`start`](Self::start) does.
    ///
    /// # Errors
    /// If the connection has ended, or MQ refuses to start the consumers.
    #[doc(alias = "MQOP_RESUME")]
    pub fn resume(&self) -> Result<()> {
        self.start()
    }

    /// Stops delivery, and lets MQ end its thread. When this returns, no callback is running.
    ///
    /// # Errors
    /// If the connection has ended.
    #[doc(alias = "MQOP_STOP")]
    pub fn stop(&self) -> Result<()> {
        self.set_flow(Flow::Stopped)
    }

    fn set_flow(&self, flow: Flow) -> Result<()> {
        if self.connection.core.is_in_callback()? || self.registered.all().any(Consumer::runs_on_this_thread)
        {
            return Err(Error::invalid(
                "a callback cannot wait for itself; cancel the connection's token instead",
            ));
        }
        self.registered.set_gates(flow, Duration::MAX);
        self.connection.core.set_flow(flow, Duration::MAX)
    }

    fn consumer(&self, id: ConsumerId) -> Result<&Consumer> {
        self.registered.all().nth(id.0).ok_or_else(|| Error::invalid("there is no such consumer"))
    }

    /// Pauses or resumes one callback.
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if `consumer` is not one of these. Also if the connection has
    /// ended.
    pub fn set_suspended(&self, consumer: ConsumerId, suspended: bool) -> Result<()> {
        let consumer = self.consumer(consumer)?;
        consumer.set_gate(|gate| gate.is_suspended = suspended);
        if suspended && !self.connection.core.is_in_callback()? {
            consumer.await_thread(None);
        }
        consumer.reader.queue.suspend_consumer(|by| by.application = suspended)
    }

    /// A handle for the readiness and the metrics of one callback.
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if `consumer` is not one of these.
    pub fn health(&self, consumer: ConsumerId) -> Result<HealthHandle> {
        Ok(self.consumer(consumer)?.reader.health())
    }

    /// Stops delivery, gives a callback that is running `grace` to finish, and then backs out and disconnects.
    ///
    /// # Errors
    /// As for [`Connection::close`](crate::Connection::close).
    pub fn shutdown(self, grace: Duration) -> Result<()> {
        self.connection.canceller().cancel();
        self.registered.stop(grace);
        let outcome = self.connection.disconnect();
        // The drop must not wait all over again.
        let Self { mut registered, .. } = self;
        registered.0.clear();
        outcome
    }

    /// Waits until the connection's token is cancelled, or fails when a consumer or the connection does for good.
    ///
    /// # Errors
    /// The error with which a consumer or the connection has failed for good.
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

impl Registered {
    fn all(&self) -> impl Iterator<Item = &Consumer> {
        self.0.iter().map(|(_, consumer)| &**consumer)
    }

    /// Has the consumers' own threads follow the flow. Gives what is left of `patience`.
    fn set_gates(&self, flow: Flow, patience: Duration) -> Duration {
        let began = Instant::now();
        self.all().for_each(|consumer| consumer.set_gate(|gate| gate.is_running = flow == Flow::Running));
        if flow != Flow::Running {
            self.all().for_each(|consumer| consumer.await_thread(began.checked_add(patience)));
        }
        patience.saturating_sub(began.elapsed())
    }

    fn stop(&self, patience: Duration) {
        if let Some(consumer) = self.all().next() {
            _ = consumer.reader.queue.core.set_flow(Flow::Stopped, self.set_gates(Flow::Stopped, patience));
        }
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        self.stop(LONGEST_DROP);
    }
}

impl fmt::Debug for Consumers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.registered.all().map(|consumer| &consumer.reader.queue)).finish()
    }
}
