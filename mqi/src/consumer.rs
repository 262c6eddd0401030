//! Messages delivered by MQ to callbacks (MQCB and MQCTL).

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mqi_sys::*;

use crate::queue::warning_of;
use crate::recovery::{Call, Consumer, Effect, Flow, SharedCore};
use crate::service::Quarantine;
use crate::sync::{contain, lock};
use crate::verbs::{CallbackData, Registration};
use crate::{
    Backoff, BoxError, Cancel, Connection, Error, ErrorKind, Event, GetOptions, Message, MessageId, Queue,
    Result, Transaction, trace,
};

/// Callbacks for the queues of one connection, which MQ calls one at a time as messages arrive.
///
/// Each message comes in a transaction. It is committed if the callback returns `Ok`, and backed out on an error
/// or a panic. One that keeps failing is moved away, as by a [`Responder`](crate::Responder).
///
/// Other queues of the connection stay usable: a call from another thread suspends delivery while it runs.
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

/// The transaction that a message was delivered in.
#[derive(Debug)]
pub struct ConsumerTransaction {
    transaction: Transaction<'static>,
    committed: bool,
}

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
        let (weak_queue, shared_trouble, state) =
            (Arc::downgrade(&queue), Arc::clone(trouble), Mutex::new((callback, Failures::default())));
        let registration = Registration::new(Arc::new(move |data| {
            if let Some(queue) = weak_queue.upgrade() {
                let (callback, failures) = &mut *lock(&state);
                hear(&queue, &shared_trouble, data, callback, failures);
            }
        }));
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

impl ConsumerTransaction {
    /// Commits now, the message included. What the callback does next is a new transaction.
    pub fn commit_now(&mut self) -> Result<()> {
        self.transaction.commit_so_far().inspect(|()| self.committed = true)
    }
}

impl Deref for ConsumerTransaction {
    type Target = Transaction<'static>;

    fn deref(&self) -> &Self::Target {
        &self.transaction
    }
}

impl DerefMut for ConsumerTransaction {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.transaction
    }
}

#[derive(Default)]
struct Failures {
    in_a_row: u64,
    /// A message that has had its last try. It is moved when it comes again, since only a backout can undo
    /// what its callback put.
    spent: Option<MessageId>,
}

type Callback<'a> = &'a mut dyn FnMut(&Message, &mut ConsumerTransaction) -> Result<(), BoxError>;

fn hear(
    queue: &Queue,
    trouble: &Trouble,
    data: CallbackData<'_>,
    callback: Callback<'_>,
    failures: &mut Failures,
) {
    let core = &queue.core;
    match data {
        // The connection's event handler hears of these too, and knows which link they are about.
        CallbackData::Event { reason, .. }
            if reason.is_interruption() || matches!(reason.0, MQRC_RECONNECTING | MQRC_RECONNECTED) => {}
        CallbackData::Event { reason, state: MQCS_NONE | MQCS_SUSPENDED_TEMPORARY, .. } => {
            core.monitor.emit(Event::Other { reason })
        }
        CallbackData::Event { reason, .. } => trouble.raise(Error::call("MQCB", reason).on(queue.name())),
        CallbackData::Message { warning, descriptor, properties, body } => core.as_callback(|| {
            let mut message = Message::with_descriptor(descriptor, body.to_vec());
            message.warning = warning_of(warning, descriptor, body.len());
            match deliver(queue, &mut message, properties, callback, failures) {
                Ok(()) => failures.in_a_row = 0,
                Err(error) => {
                    log::warn!("message {} from {} failed: {error}", message.id(), queue.name());
                    // Kept short, because stopping and recovery wait for this callback.
                    const PAUSE: Backoff = Backoff::Exponential {
                        first: Duration::from_millis(10),
                        cap: Duration::from_secs(1),
                    };
                    trouble.raised.wait(PAUSE.wait(failures.in_a_row, 1.0));
                    failures.in_a_row += 1;
                }
            }
        }),
    }
}

fn deliver(
    queue: &Queue,
    message: &mut Message,
    properties: MQHMSG,
    callback: Callback<'_>,
    failures: &mut Failures,
) -> Result<(), BoxError> {
    let mut delivery =
        ConsumerTransaction { transaction: Transaction::new(queue.core.clone(), None), committed: false };
    let core = delivery.transaction.touch();
    core.run(Call::new(Effect::InWork), |session| {
        session.work.extend(core.monitor.breaks());
        if properties == MQHM_NONE {
            Ok(())
        } else {
            session.handles.read(session.link, properties, &mut message.properties)
        }
    })?;

    let quarantine = Quarantine::DEFAULT;
    if failures.spent == Some(message.id()) || quarantine.is_hopeless(queue, message) {
        let moved = Quarantine::put_away(&mut delivery, queue, message, Quarantine::REASON)?;
        delivery.commit_now()?;
        failures.spent = None;
        log::error!(
            "message {} was moved to {}: {}",
            message.id(),
            moved.as_deref().unwrap_or("nowhere, as its sender asked"),
            Quarantine::REASON
        );
        return Ok(());
    }
    let _span = trace::process(|| queue.name(), message);
    contain(|| callback(message, &mut delivery)).inspect_err(|_| {
        if !delivery.committed && !delivery.is_backed_out() && quarantine.is_last_try(queue, message) {
            failures.spent = Some(message.id());
        }
    })?;
    Ok(delivery.commit_now()?)
}
