use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};
use std::time::{Duration, Instant};

use super::events::HandlerThread;
use super::link::Input;
use super::status::Status;
use crate::engine::Session;
use crate::types::{
    Cancel, Check, ConnectOptions, Error, ErrorKind, Health, Library, Limit, Reconnect, Result, RetryPolicy,
    SLICE, Signal, lock, wait_for,
};

const DEFAULT_SILENCE_LIMIT: Duration = Duration::from_secs(4);
/// With the event handler's half second, a close takes under 5 s.
const LONGEST_CLOSE: Duration = Duration::from_secs(4);

/// All that a connection is, across its links.
pub(crate) struct Core {
    pub(crate) options: Arc<ConnectOptions>,
    /// Cancelled by the application's token, and when the connection ends.
    pub(crate) cancel: Cancel,
    pub(crate) number: u64,
    pub(crate) this: Weak<Core>,
    pub(super) library: Library,
    /// The connection name for each kind of attempt.
    pub(super) targets: Vec<Option<String>>,
    /// The administrator's `DefRecon`, if it can be read.
    pub(super) configured: Option<String>,
    /// The identifier of the queue manager that the connection is tied to, if it is.
    pub(super) home: OnceLock<String>,
    /// Locked by whoever has the turn, around its calls to MQ.
    pub(super) session: Mutex<Session>,
    /// Raised after each [`change`](Self::change) of the status.
    pub(super) changed: Signal,
    status: Mutex<Status>,
    handler: Option<HandlerThread>,
}

/// The application's hold on a [`Core`]. The last one to go closes it, whatever background threads hold.
#[derive(Clone)]
pub(crate) struct SharedCore(Arc<CloseOnDrop>);

struct CloseOnDrop(Arc<Core>);

impl SharedCore {
    pub(crate) fn connect(
        options: &ConnectOptions,
        cancel: Cancel,
        on_retry: &dyn Fn(&Error),
    ) -> Result<Self> {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);
        let targets = options.targets()?;
        options.retry.unwrap_or_default().check()?;
        let library = options.library.map_or_else(|| Library::find(options.binding), Ok)?;
        if options.balancing.is_some()
            && matches!(options.reconnect, Reconnect::Disabled | Reconnect::SameQueueManager)
        {
            log::warn!("balancing options have no effect with Reconnect::{:?}", options.reconnect);
        }
        let number = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
        let mut status = Status::new(number);
        let handler = options
            .on_event
            .clone()
            .map(|handler| HandlerThread::start(handler, &mut status.outbox))
            .transpose()?;
        let core = Self(Arc::new(CloseOnDrop(Arc::new_cyclic(|this| Core {
            options: Arc::new(options.clone()),
            cancel,
            number,
            this: this.clone(),
            library,
            targets,
            configured: options.administrators_reconnection(),
            home: OnceLock::new(),
            session: Mutex::new(Session::new(library)),
            changed: Signal::new(),
            status: Mutex::new(status),
            handler,
        }))));
        core.connect_first(on_retry)?;
        Ok(core)
    }
}

impl Deref for SharedCore {
    type Target = Arc<Core>;

    fn deref(&self) -> &Arc<Core> {
        &self.0.0
    }
}

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        if self.0.ending().is_some_and(|error| error.kind() == ErrorKind::Closed) {
            return;
        }
        if let Err(error) = self.0.close() {
            log::warn!("while disconnecting: {error}");
        }
    }
}

impl Core {
    /// For a look, or for a change that nobody waits for.
    pub(super) fn status(&self) -> MutexGuard<'_, Status> {
        lock(&self.status)
    }

    /// Changes the status and wakes whoever waits. Events go out when the caller's turn ends.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut Status) -> T) -> T {
        let mut status = self.status();
        let outcome = change(&mut status);
        self.start_supervisor(&mut status);
        let has_ended = status.ending().is_some();
        drop(status);
        self.changed.raise();
        if has_ended {
            self.cancel.cancel();
        }
        outcome
    }

    /// Like [`change`](Self::change), for a caller with no turn. Events go out now.
    pub(super) fn update<T>(&self, change: impl FnOnce(&mut Status) -> T) -> T {
        let outcome = self.change(change);
        self.send_events();
        outcome
    }

    pub(super) fn policy(&self) -> RetryPolicy {
        self.options.retry.unwrap_or_default()
    }

    pub(super) fn silence_limit(&self) -> Duration {
        self.options.silence_limit.unwrap_or(DEFAULT_SILENCE_LIMIT)
    }

    pub(crate) fn health(&self) -> Health {
        let status = self.status();
        let unanswered = status.answer_due().and_then(|due| Instant::now().checked_duration_since(due));
        let is_silent = unanswered.is_some_and(|time| time >= self.silence_limit());
        Health { state: status.link().to_public(), unanswered, is_silent, ..status.health.clone() }
    }

    /// How many outages and moves have begun.
    pub(crate) fn breaks(&self) -> u64 {
        self.status().breaks
    }

    pub(crate) fn ending(&self) -> Option<Error> {
        self.status().ending()
    }

    /// Gives up a link that works, and has it recovered like one that broke.
    pub(crate) fn renew_link(&self, why: Error) {
        if self.policy().reconnect != Limit::None {
            self.update(|status| status.apply(Input::Lost(why)));
        }
    }

    pub(super) fn end(&self, error: Error) {
        self.update(|status| {
            let now = Instant::now();
            let unanswered_since = status.answer_due().map_or(now, |due| due.min(now));
            let closing = if status.link().is_usable() {
                let error = Error::new(
                    ErrorKind::TimedOut,
                    "MQ is not answering; the disconnect goes on in the background",
                );
                (unanswered_since + LONGEST_CLOSE, Err(error))
            } else {
                // The queue manager has nothing of ours, and MQ may be in no hurry to release the handle.
                (now + SLICE, Ok(()))
            };
            status.closing.get_or_insert(closing);
            status.apply(Input::End(error));
        });
    }

    /// Has the supervisor back out and disconnect.
    pub(crate) fn begin_close(&self) {
        self.end(Error::new(ErrorKind::Closed, "the connection was closed"));
    }

    /// Like [`begin_close`](Self::begin_close), and waits for that within a limit.
    pub(crate) fn close(&self) -> Result<()> {
        self.begin_close();
        let outcome = wait_for([&self.changed], |_| {
            let status = self.status();
            match &status.closing {
                // MQDISC has to wait for the consumer, which may be the caller.
                Some((limit, outcome)) if status.delivery.callback.is_none() => {
                    Check::until(status.is_disconnected, Some(*limit)).map(|_| outcome.clone())
                }
                _ => Check::Ready(Ok(())),
            }
        });
        if let Some(handler) = &self.handler {
            handler.let_catch_up();
        }
        outcome
    }
}
