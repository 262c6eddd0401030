use std::sync::Arc;
use std::{fmt, thread};

use super::Quarantine;
use super::worker::Worker;
use crate::client::{Connection, Queue, Transaction, Wait};
use crate::types::{
    Address, BoxError, Cancel, Error, ErrorKind, Message, OpenOptions, Reason, Result, no_thread,
};

/// Answers the requests on a queue. Each is got, handled and answered in one unit of work.
///
/// A handler's error or panic backs the request out. When it has failed as often as the queue's backout
/// threshold says, it is moved to the backout queue, else the dead-letter queue, behind an MQDLH. A reply that
/// cannot be delivered counts as a failure. A request that cannot be moved stays, and is tried ever more rarely.
///
/// ```no_run
/// # let conn = mqi::ConnectOptions::new("QM1").connect()?;
/// mqi::Responder::new(conn, "REQQ")?.workers(4).serve(|request| Ok(request.text()?.to_uppercase()))?;
/// # Ok::<(), mqi::Error>(())
/// ```
#[must_use]
pub struct Responder {
    queue: Queue,
    connection: Connection,
    workers: usize,
    settings: Settings,
}

pub(super) struct Settings {
    pub(super) batch: usize,
    pub(super) quarantine: Quarantine,
    pub(super) syncpoint_if_persistent: bool,
    pub(super) shutdown: Cancel,
    observer: Option<Observer>,
}

type Observer = Arc<dyn Fn(Step<'_>) + Send + Sync>;

/// What a [`Responder`] is doing. Trouble is also logged.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Step<'a> {
    /// A worker starts to wait for a request.
    Waiting,
    /// The request was handled, and that is committed. `replied` is false if the handler gave no reply.
    Answered { request: &'a Message, replied: bool },
    /// The handler failed or panicked.
    HandlerFailed { request: &'a Message, error: &'a BoxError },
    /// The reply could not be put.
    ReplyFailed { request: &'a Message, error: &'a Error },
    /// The request was moved to `queue` with `reason` in its header, or with no queue, discarded as it asked.
    Removed { request: &'a Message, queue: Option<&'a str>, reason: Reason },
    /// The request could not be moved.
    NotRemoved { request: &'a Message, error: &'a Error },
    /// A get or a commit failed, and the worker carries on.
    Interrupted { error: &'a Error },
}

/// What a handler can return: text, bytes or a [`Message`], or `()` or `None` for no reply.
pub trait IntoReply {
    /// The reply, before it is addressed.
    fn into_reply(self) -> Option<Message>;
}

macro_rules! replies {
    ($($type:ty),*) => {$(
        impl IntoReply for $type {
            fn into_reply(self) -> Option<Message> {
                Some(self.into())
            }
        }
    )*};
}

replies!(Message, String, &str, Vec<u8>, &[u8]);

impl IntoReply for () {
    fn into_reply(self) -> Option<Message> {
        None
    }
}

impl<T: IntoReply> IntoReply for Option<T> {
    fn into_reply(self) -> Option<Message> {
        self.and_then(T::into_reply)
    }
}

impl Responder {
    /// Opens the request queue, shared.
    pub fn new(connection: Connection, queue: impl Into<Address>) -> Result<Self> {
        let settings = Settings {
            batch: 1,
            quarantine: Quarantine::DEFAULT,
            syncpoint_if_persistent: false,
            shutdown: connection.canceller().child(),
            observer: None,
        };
        Ok(Self { queue: open(&connection, queue)?, connection, workers: 1, settings })
    }

    /// Handles this many requests at once, each on a thread and a connection of its own.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers, ..self }
    }

    /// Commits up to this many waiting requests together, which saves two round trips for each.
    ///
    /// A batch never waits for more requests, and ends after 100 ms. If one of its requests fails, the
    /// others are handled again, one by one.
    pub fn batch(mut self, size: usize) -> Self {
        self.settings.batch = size;
        self
    }

    /// Sets the tries that a request gets if its queue has no backout threshold. The default is 5.
    pub fn default_backout_threshold(mut self, tries: u32) -> Self {
        self.settings.quarantine.default_threshold = tries;
        self
    }

    /// Handles non-persistent requests outside syncpoint. They get one try, and a break can lose them.
    pub fn syncpoint_if_persistent(mut self) -> Self {
        self.settings.syncpoint_if_persistent = true;
        self
    }

    /// Calls `observer` with each [`Step`], on the worker's thread.
    pub fn on_step(mut self, observer: impl Fn(Step<'_>) + Send + Sync + 'static) -> Self {
        self.settings.observer = Some(Arc::new(observer));
        self
    }

    /// A token that makes [`serve`](Self::serve) finish the requests in hand and return `Ok`.
    ///
    /// The token of [`ConnectOptions::cancel_with`](crate::ConnectOptions::cancel_with) does the same.
    pub fn canceller(&self) -> Cancel {
        self.settings.shutdown.clone()
    }

    /// Answers requests until it is cancelled, or a worker's connection or queue fails for good.
    ///
    /// `handler` can run more than once for a request, since a backout cannot undo what it did.
    pub fn serve<R: IntoReply>(self, handler: impl Fn(&Message) -> Result<R, BoxError> + Sync) -> Result<()> {
        self.serve_in(|request, _| handler(request))
    }

    /// Like [`serve`](Self::serve), for a handler that puts more messages in the request's unit of work.
    ///
    /// Each worker has its own connection, so use [`Transaction::put_one`]. A handler that fails after a
    /// [retryable](Error::is_retryable) error of the transaction, such as a full queue, uses up no try.
    pub fn serve_in<R: IntoReply>(
        self,
        handler: impl Fn(&Message, &mut Transaction<'_>) -> Result<R, BoxError> + Sync,
    ) -> Result<()> {
        let Self { queue, connection, workers, settings } = self;
        if workers == 0 || settings.batch == 0 || settings.quarantine.default_threshold == 0 {
            return Err(Error::invalid(
                "the workers, the batch size and the backout threshold must each be at least 1",
            ));
        }
        let handler = |request: &Message, transaction: &mut Transaction<'_>| {
            handler(request, transaction).map(R::into_reply)
        };
        if settings.batch > 1 && settings.syncpoint_if_persistent {
            return Err(Error::invalid("a batch needs all its requests under syncpoint"));
        }
        let (options, name) = (connection.options().clone(), queue.name());
        let work = |start: Result<(Connection, Queue)>| {
            // The service never limps on unnoticed with fewer workers, even after a panic.
            let _stop_all = StopAll(&settings.shutdown);
            let (connection, queue) = start?;
            Wait::scope(Some(&settings.shutdown), || Worker::new(queue, &settings, &handler).run(connection))
        };
        let join = || {
            Connection::open_with(&options, settings.shutdown.child())
                .and_then(|connection| open(&connection, &name).map(|queue| (connection, queue)))
        };
        let outcomes = thread::scope(|scope| {
            let spawn = |_| {
                thread::Builder::new()
                    .name("mqi-responder".to_owned())
                    .spawn_scoped(scope, || work(join()))
                    .map_err(no_thread)
            };
            let others: Vec<_> = (1..workers).map(spawn).collect();
            let all_started =
                others.iter().find_map(|other| other.as_ref().err()).cloned().map_or(Ok(()), Err);
            let mut outcomes = vec![work(all_started.map(|()| (connection, queue)))];
            outcomes.extend(
                others
                    .into_iter()
                    .flatten()
                    .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            );
            outcomes
        });
        outcomes
            .into_iter()
            .filter_map(Result::err)
            .find(|error| error.kind() != ErrorKind::Cancelled)
            .map_or(Ok(()), Err)
    }
}

fn open(connection: &Connection, queue: impl Into<Address>) -> Result<Queue> {
    connection.open(queue, &OpenOptions::new().input_shared().save_context())
}

struct StopAll<'a>(&'a Cancel);

impl Drop for StopAll<'_> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Settings {
    pub(super) fn tell(&self, step: Step<'_>) {
        match step {
            Step::Waiting | Step::Answered { .. } => {}
            Step::HandlerFailed { request, error } => log::warn!("request {} failed: {error}", request.id()),
            Step::ReplyFailed { request, error } => {
                log::warn!("the reply to request {} failed: {error}", request.id())
            }
            Step::Removed { request, queue: Some(queue), reason } => {
                log::error!("request {} was moved to {queue}: {reason}", request.id())
            }
            Step::Removed { request, reason, .. } => {
                log::error!("request {} was discarded, as its sender asked: {reason}", request.id())
            }
            Step::NotRemoved { request, error } => {
                log::error!("request {} can be neither answered nor moved: {error}", request.id())
            }
            Step::Interrupted { error } => log::warn!("{error}"),
        }
        if let Some(observer) = &self.observer {
            observer(step);
        }
    }
}

impl fmt::Debug for Responder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Responder")
            .field("queue", &self.queue)
            .field("workers", &self.workers)
            .finish_non_exhaustive()
    }
}
