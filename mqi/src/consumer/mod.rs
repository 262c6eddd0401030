//! Messages delivered by MQ to callbacks (MQCB and MQCTL).

mod delivery;

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use delivery::ConsumerTransaction;
use mqi_sys::{MQOP_RESUME, MQOP_SUSPEND};

use crate::recovery::{Call, Consumer, Effect, Flow, SharedCore};
use crate::sync::lock;
use crate::{BoxError, Cancel, Connection, Error, ErrorKind, GetOptions, Message, Queue, Result};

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

/// Stops delivery when dropped, before the queues and the connection go.
struct Registered {
    core: SharedCore,
    queues: Vec<Arc<Queue>>,
    trouble: Arc<Trouble>,
}

/// Names one of the callbacks of [`Consumers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConsumerId(usize);

/// The first failure that stopped a consumer.
pub(crate) struct Trouble {
    error: Mutex<Option<Error>>,
    raised: Cancel,
}

impl Trouble {
    pub(crate) fn raise(&self, error: Error) {
        log::error!("a consumer has stopped: {error}");
        lock(&self.error).get_or_insert(error);
        self.raised.cancel();
    }
}

impl Consumers {
    /// Takes the connection, since the callbacks use its unit of work.
    pub fn new(mut connection: Connection) -> Self {
        connection.back_out_leaked_work();
        let trouble = Arc::new(Trouble { error: Mutex::new(None), raised: connection.canceller().child() });
        Self {
            registered: Registered { core: connection.core.clone(), queues: Vec::new(), trouble },
            connection,
        }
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
        let Registered { core, queues, trouble } = &mut self.registered;
        let queue = Arc::new(queue.into());
        let slot = queue.slot_in(core)?;
        let registration = delivery::register(&queue, trouble, Box::new(callback));
        // The callback is never dropped under the session's lock, since it may own queues.
        let mut consumer =
            Some(Consumer { registration, options, suspended: false, trouble: Arc::clone(trouble) });
        core.run(Call::new(Effect::Repeatable), |session| {
            let object = session.objects.usable(slot, session.link)?;
            object.consumer = consumer.take();
            object
                .register_consumer(session.link, &mut session.handles)
                .inspect_err(|_| consumer = object.consumer.take())
        })
        .map_err(|error| error.on(queue.name()))?;
        queues.push(queue);
        Ok(ConsumerId(queues.len() - 1))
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
        if self.connection.core.is_in_callback() {
            return Err(Error::invalid(
                "a callback cannot wait for itself; cancel the connection's token instead",
            ));
        }
        self.connection.core.set_flow(flow)
    }

    /// Pauses or resumes one callback.
    pub fn set_suspended(&self, consumer: ConsumerId, suspended: bool) -> Result<()> {
        let queue = self
            .registered
            .queues
            .get(consumer.0)
            .ok_or_else(|| Error::invalid("there is no such consumer"))?;
        self.connection.core.run(Call::new(Effect::Repeatable), |session| {
            let object = session.objects.usable(queue.slot, session.link)?;
            object.manage_consumer(
                session.link,
                &mut session.handles,
                if suspended { MQOP_SUSPEND } else { MQOP_RESUME },
            )?;
            object.consumer.iter_mut().for_each(|consumer| consumer.suspended = suspended);
            Ok(())
        })
    }

    /// Waits until the connection's token is cancelled, or fails when a consumer or the connection does for good.
    pub fn wait(&self) -> Result<()> {
        let Registered { core, trouble, .. } = &self.registered;
        trouble.raised.wait(Duration::MAX);
        let error = lock(&trouble.error).clone().or_else(|| core.monitor.ending());
        error.filter(|error| error.kind() != ErrorKind::Cancelled).map_or(Ok(()), Err)
    }

    /// Stops delivery, closes the queues, drops the callbacks, and gives the connection back.
    pub fn into_connection(self) -> Connection {
        self.connection
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        drop(self.core.remove_consumers());
    }
}

impl fmt::Debug for Consumers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Consumers").field(&self.registered.queues).finish()
    }
}
