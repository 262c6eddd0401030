use std::fmt;
use std::hash::Hash;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::answer::IntoReply;
use super::crew::{Origin, shared_input};
use super::handlers;
use super::health::HealthHandle;
use super::rules::Rules;
use super::step::Step;
use crate::client::{Connection, Transaction};
use crate::types::{
    Address, BoxError, Cancel, ConnectOptions, Error, ErrorKind, GetOptions, Message, Reason, Result, hash,
};

/// Handles the messages on a queue, and sends the replies that the handler gives, in the same unit of work.
///
/// A message that fails is tried again, and in the end moved to the backout queue. An outage of whatever the handler
/// needs is told from bad messages, and waited out. A handler can say which it is with a [`Failure`](crate::Failure).
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// # options.connect()?.put_one("DEV.QUEUE.1", mqi::Message::from("10 widgets").persistent())?;
/// let service = mqi::Service::with_options(&options, "DEV.QUEUE.1").workers(4);
/// let stop = service.canceller();
/// service.serve(|order| {
///     println!("{}", order.text()?);
///     stop.cancel(); // A real service does this on a signal.
///     Ok(())
/// })?;
/// assert_eq!(stub.depth("QM1", "DEV.QUEUE.1"), 0);
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[must_use]
pub struct Service {
    pub(super) origin: Origin,
    pub(super) settings: Settings,
    /// Hears the outcome early, if a worker is still stuck when its time is up.
    pub(super) on_overrun: Option<Box<dyn FnOnce(Result<()>) + Send + Sync>>,
}

/// A [`Service`] whose handler gives replies.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = options.connect()?;
/// conn.put_one("DEV.QUEUE.1", mqi::Message::from("ping").with_reply_to("DEV.QUEUE.2")?)?;
///
/// let responder = mqi::Responder::with_options(&options, "DEV.QUEUE.1");
/// let _running = responder.spawn(|responder| responder.serve(|request| Ok(request.text()?.to_uppercase())))?;
///
/// let reply = conn.open_input("DEV.QUEUE.2")?.get(mqi::GetOptions::forever())?;
/// assert_eq!(reply.ok_or("no reply came")?.text()?, "PING");
/// # Ok::<(), mqi::BoxError>(())
/// ```
pub type Responder = Service;

pub(super) struct Settings {
    pub(super) queue: Address,
    pub(super) selector: String,
    pub(super) options: GetOptions,
    pub(super) workers: usize,
    pub(super) batch: usize,
    pub(super) in_flight: usize,
    /// Whether a round is got whole before any of it is handled.
    pub(super) gathers_first: bool,
    pub(super) grace: Duration,
    pub(super) abort: Cancel,
    pub(super) last_call: Cancel,
    pub(super) rules: Rules,
}

impl Service {
    /// Opens the queue, shared.
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if there is no such queue, or the user may not get from it.
    pub fn new(connection: Connection, queue: impl Into<Address>) -> Result<Self> {
        let (address, shutdown) = (queue.into(), connection.canceller().child());
        let queue = match connection.open(address.clone(), &shared_input()) {
            // A service that keeps an order will wait for it.
            Err(error) if error.is(Reason::OBJECT_IN_USE) => None,
            queue => Some(queue?),
        };
        let name = queue.as_ref().map_or(address, |queue| queue.name().into());
        Ok(Self::from_origin(Origin::Connected(connection, queue), name, shutdown))
    }

    /// A service that connects when it is served, so its [`health`](Self::health) and
    /// [`canceller`](Self::canceller) work while MQ cannot be reached yet.
    ///
    /// To wait for MQ at the start, give the options a [`RetryPolicy::connect`](crate::RetryPolicy::connect).
    pub fn with_options(options: &ConnectOptions, queue: impl Into<Address>) -> Self {
        Self::from_origin(Origin::Options(Box::new(options.clone())), queue.into(), options.cancel.child())
    }

    /// Serves the queue on each of several queue managers, with its own workers, and carries on while some are down.
    ///
    /// Each connection stays with its queue manager. The first one's token cancels the service.
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if the list is empty.
    pub fn on_members(
        members: impl IntoIterator<Item = ConnectOptions>,
        queue: impl Into<Address>,
    ) -> Result<Self> {
        let members: Vec<_> = members.into_iter().collect();
        let first = members.first().ok_or_else(|| Error::invalid("the list of members is empty"))?;
        let shutdown = first.cancel.child();
        Ok(Self::from_origin(Origin::Members(members), queue.into(), shutdown))
    }

    /// Like [`on_members`](Self::on_members), for the queue managers of a group, such as `*ANY_QM`, in a JSON CCDT.
    ///
    /// The table must have an entry for each by its own name, as a uniform cluster's has. A member that is added to
    /// it later is served too.
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if there is no local JSON CCDT, or it does not name the members
    /// of the group.
    pub fn on_every_member(options: &ConnectOptions, queue: impl Into<Address>) -> Result<Self> {
        options.members()?;
        Ok(Self::from_origin(Origin::Group(Box::new(options.clone())), queue.into(), options.cancel.child()))
    }

    fn from_origin(origin: Origin, queue: Address, shutdown: Cancel) -> Self {
        let abort = Cancel::new();
        let settings = Settings {
            queue,
            selector: String::new(),
            options: GetOptions::forever(),
            workers: 1,
            batch: 1,
            in_flight: 1,
            gathers_first: false,
            grace: Duration::from_secs(20),
            last_call: abort.child(),
            abort,
            rules: Rules::new(shutdown),
        };
        Self { origin, settings, on_overrun: None }
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    /// Reads the queue with this many connections, each on a thread of its own. They keep no order.
    pub fn workers(self, workers: usize) -> Self {
        self.with(|settings| settings.workers = workers)
    }

    /// Commits up to this many waiting messages together, which saves two round trips for each.
    ///
    /// A batch never waits for more messages, and takes none after 100 ms or 16 MiB.
    pub fn batch(self, size: usize) -> Self {
        self.with(|settings| settings.batch = size)
    }

    /// Has each worker handle up to this many messages side by side, and commit them as one [`batch`](Self::batch).
    pub fn in_flight(self, limit: usize) -> Self {
        self.with(|settings| settings.in_flight = limit)
    }

    /// Handles messages with the same key one at a time, in the order of the queue. One that fails holds back only
    /// the others of its key.
    ///
    /// The service must have one worker. It opens the queue exclusively, and waits while another program reads it.
    pub fn order_by<K: Hash>(self, key: impl Fn(&Message) -> K + Send + Sync + 'static) -> Self {
        self.with(|settings| settings.rules.key = Some(Arc::new(move |message| hash(key(message)))))
    }

    /// Takes only messages whose properties match, as in `region = 'EU'`.
    pub fn selector(self, selector: impl Into<String>) -> Self {
        self.with(|settings| settings.selector = selector.into())
    }

    /// Sets the options that choose and convert the messages. Their wait and their token are not used.
    pub fn get_options(self, options: GetOptions) -> Self {
        self.with(|settings| settings.options = options)
    }

    /// Handles non-persistent messages outside syncpoint. They get one try, and a break can lose them.
    pub fn syncpoint_if_persistent(self) -> Self {
        self.with(|settings| settings.options = settings.options.clone().syncpoint_if_persistent())
    }

    /// Sets the tries that a message gets if its queue has no backout threshold. The default is 5.
    #[doc(alias = "BOTHRESH")]
    pub fn default_backout_threshold(self, tries: u32) -> Self {
        self.with(|settings| settings.rules.default_threshold = tries)
    }

    /// Sets how long the work in hand has to finish after a cancel, before it is backed out. The default is 20 s.
    pub fn grace(self, grace: Duration) -> Self {
        self.with(|settings| settings.grace = grace)
    }

    /// Calls `observer` with each [`Step`], on the worker's thread.
    pub fn on_step(self, observer: impl Fn(Step<'_>) + Send + Sync + 'static) -> Self {
        self.with(|settings| settings.rules.observer = Some(Arc::new(observer)))
    }

    /// A token that makes [`serve`](Self::serve) finish the work in hand and return `Ok`.
    ///
    /// The token of [`ConnectOptions::cancel_with`] does the same.
    pub fn canceller(&self) -> Cancel {
        self.settings.rules.shutdown().clone()
    }

    /// A handle for readiness probes and metrics.
    pub fn health(&self) -> HealthHandle {
        self.settings.rules.health.clone()
    }

    /// Handles messages until it is cancelled, or a connection or the queue fails for good.
    ///
    /// `handler` can run more than once for a message, since a backout cannot undo what it did. It may borrow, so
    /// this returns only when it has, and when MQ has answered. To exit on time whatever hangs, use [`spawn`](Self::spawn).
    ///
    /// # Errors
    /// The error with which a worker could not connect or open the queue, or with which its connection ended.
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if the settings contradict each other. An error of the handler
    /// never ends the service.
    pub fn serve<R: IntoReply>(self, handler: impl Fn(&Message) -> Result<R, BoxError> + Sync) -> Result<()> {
        self.serve_in(|message, _| handler(message))
    }

    /// Like [`serve`](Self::serve), for a handler that puts more messages in the same unit of work.
    ///
    /// Each worker has its own connection, so use [`Transaction::put_one`].
    ///
    /// # Errors
    /// As for [`serve`](Self::serve).
    pub fn serve_in<R: IntoReply>(
        self,
        handler: impl Fn(&Message, &mut Transaction<'_>) -> Result<R, BoxError> + Sync,
    ) -> Result<()> {
        self.serve_with(|| Ok(()), |(), message, tx| handler(message, tx))
    }

    /// Like [`serve_in`](Self::serve_in), with a state, such as a database connection, for each message in flight.
    ///
    /// A state is made when it is first needed, and again after its handler has failed, other than to reject. A
    /// failure to make one means "try later".
    ///
    /// # Errors
    /// As for [`serve`](Self::serve).
    pub fn serve_with<S: Send, R: IntoReply>(
        self,
        new_state: impl Fn() -> Result<S, BoxError> + Sync,
        handler: impl Fn(&mut S, &Message, &mut Transaction<'_>) -> Result<R, BoxError> + Sync,
    ) -> Result<()> {
        let handler = |state: &mut S, message: &Message, tx: &mut Transaction<'_>| {
            handler(state, message, tx).map(R::into_reply)
        };
        self.run(false, || handlers::each(&new_state, &handler))
    }

    /// Like [`serve_in`](Self::serve_in), for a handler that sees a whole [`batch`](Self::batch).
    ///
    /// A batch that fails is halved until the bad message is alone, so the handler must do all of a batch or none.
    ///
    /// # Errors
    /// As for [`serve`](Self::serve).
    pub fn serve_batches(
        self,
        handler: impl Fn(&[Message], &mut Transaction<'_>) -> Result<(), BoxError> + Sync,
    ) -> Result<()> {
        self.serve_batches_with(|| Ok(()), |(), batch, tx| handler(batch, tx))
    }

    /// Like [`serve_batches`](Self::serve_batches), with a state for each worker, as in [`serve_with`](Self::serve_with).
    ///
    /// # Errors
    /// As for [`serve`](Self::serve).
    pub fn serve_batches_with<S>(
        self,
        new_state: impl Fn() -> Result<S, BoxError> + Sync,
        handler: impl Fn(&mut S, &[Message], &mut Transaction<'_>) -> Result<(), BoxError> + Sync,
    ) -> Result<()> {
        self.run(true, || handlers::together(&new_state, &handler))
    }

    /// Runs `serve` on a thread of its own, which is left behind if a handler outlasts the [`grace`](Self::grace).
    ///
    /// ```
    /// # let stub = mqi_stub::Cluster::developer()?;
    /// # let options = stub.connect_options();
    /// let service = mqi::Service::with_options(&options, "DEV.QUEUE.1");
    /// let running = service.spawn(|service| service.serve(|_payment| Ok(())))?;
    /// running.stop()?;
    /// # Ok::<(), mqi::BoxError>(())
    /// ```
    ///
    /// # Errors
    /// If no thread can be started.
    pub fn spawn(self, serve: impl FnOnce(Self) -> Result<()> + Send + 'static) -> Result<Running> {
        let ((sender, outcome), shutdown) = (mpsc::channel(), self.canceller());
        let early = sender.clone();
        let service = self.on_overrun(move |outcome| _ = early.send(outcome));
        crate::types::spawn("mqi-service", move || sender.send(serve(service)).is_ok())?;
        Ok(Running::new(outcome, shutdown))
    }

    pub(crate) fn on_overrun(self, hear: impl FnOnce(Result<()>) + Send + Sync + 'static) -> Self {
        Self { on_overrun: Some(Box::new(hear)), ..self }
    }

    /// The token that gives up the work in hand.
    pub(crate) fn aborter(&self) -> Cancel {
        self.settings.abort.clone()
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        self.options.check_consumable()?;
        Err(Error::invalid(
            if [self.workers, self.batch, self.in_flight].contains(&0) || self.rules.default_threshold == 0 {
                "the workers, the batch size, the messages in flight and the backout threshold must each be at least 1"
            } else if self.batch.max(self.in_flight) > 1 && self.options.check_abandonable().is_err() {
                "a batch needs all its messages under syncpoint"
            } else if self.rules.key.is_some() && self.workers > 1 {
                "several workers cannot keep an order; use in_flight with one worker"
            } else {
                return Ok(());
            },
        ))
    }
}

/// A [`Service`] or a [`Relay`](crate::Relay) on a thread of its own. Dropping this cancels it.
#[derive(Debug)]
#[must_use = "the service is cancelled when this is dropped"]
pub struct Running {
    outcome: mpsc::Receiver<Result<()>>,
    shutdown: Cancel,
}

impl Running {
    pub(crate) fn new(outcome: mpsc::Receiver<Result<()>>, shutdown: Cancel) -> Self {
        Self { outcome, shutdown }
    }

    /// Waits until the service has ended, or its work in hand has been backed out after the grace.
    ///
    /// # Errors
    /// The error with which it ended.
    pub fn wait(self) -> Result<()> {
        self.outcome.recv().unwrap_or_else(|_| Err(Error::new(ErrorKind::Fatal, "the service panicked")))
    }

    /// Cancels the service, and waits.
    ///
    /// # Errors
    /// The error with which it ended.
    pub fn stop(self) -> Result<()> {
        self.shutdown.cancel();
        self.wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.shutdown.cancel();
    }
}

impl fmt::Debug for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Service")
            .field("queue", &self.settings.queue)
            .field("workers", &self.settings.workers)
            .finish_non_exhaustive()
    }
}
