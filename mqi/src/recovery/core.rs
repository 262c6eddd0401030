use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock, Weak, mpsc};
use std::time::Duration;

use super::turn::Turns;
use super::{Chore, RetryPolicy, Session};
use crate::events::Monitor;
use crate::sync::spawn;
use crate::{Cancel, ConnectOptions, Error, ErrorKind, Library, Reconnect, Result};

const LONGEST_CLOSE: Duration = Duration::from_secs(5);

/// All that a connection is, across its links.
pub(crate) struct Core {
    pub(crate) options: Arc<ConnectOptions>,
    pub(crate) monitor: Monitor,
    /// Cancelled by the application's token, and when the connection ends.
    pub(crate) cancel: Cancel,
    pub(crate) turns: Turns,
    pub(super) library: Library,
    pub(super) targets: Vec<Option<String>>,
    pub(super) session: Mutex<Session>,
    pub(super) chores: Mutex<Vec<Chore>>,
    /// The identifier of the queue manager that [`Reconnect::SameQueueManager`] ties the connection to.
    pub(super) home: OnceLock<String>,
    pub(crate) this: Weak<Core>,
}

/// The application's hold on a [`Core`]. The last one to go closes it, whatever background threads hold.
#[derive(Clone)]
pub(crate) struct SharedCore(Arc<Owner>);

struct Owner(Arc<Core>);

impl SharedCore {
    pub(crate) fn connect(options: &ConnectOptions, cancel: Cancel) -> Result<Self> {
        let targets = options.targets()?;
        options.retry.unwrap_or_default().check()?;
        let library = options.library.map_or_else(|| Library::find(options.binding), Ok)?;
        if options.balancing.is_some()
            && matches!(options.reconnect, Reconnect::Disabled | Reconnect::SameQueueManager)
        {
            log::warn!("balancing options have no effect with Reconnect::{:?}", options.reconnect);
        }
        let monitor = Monitor::new(options.on_event.clone())?;
        let core = Self(Arc::new(Owner(Arc::new_cyclic(|this| Core {
            options: Arc::new(options.clone()),
            monitor,
            cancel,
            turns: Turns::default(),
            library,
            targets,
            session: Mutex::new(Session::new(library)),
            chores: Mutex::default(),
            home: OnceLock::new(),
            this: this.clone(),
        }))));
        core.connect_first()?;
        Ok(core)
    }
}

impl Deref for SharedCore {
    type Target = Core;

    #[inline]
    fn deref(&self) -> &Core {
        &self.0.0
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Err(error) = self.0.close() {
            log::warn!("while disconnecting: {error}");
        }
    }
}

impl Core {
    pub(super) fn policy(&self) -> RetryPolicy {
        self.options.retry.unwrap_or_default()
    }

    /// Runs `job` on a new thread, for work that must not hold up a callback or a `Drop`.
    pub(super) fn in_background(&self, name: &str, job: impl FnOnce(&Self) + Send + 'static) -> Result<()> {
        let core = self.this.upgrade();
        spawn(name, move || core.as_deref().map(job)).map(drop)
    }

    /// Backs out, disconnects, and lets the event handler catch up. Waits only so long for MQ.
    pub(crate) fn close(&self) -> Result<()> {
        let was_open = self.end(Error::new(ErrorKind::Closed, "the connection was closed"));
        let (sender, receiver) = mpsc::channel();
        if was_open {
            self.in_background("mqi-close", move |core| drop(sender.send(core.drop_link())))?;
        }
        // From a consumer, MQDISC has to wait for this very callback.
        let outcome = if was_open && !self.is_in_callback() {
            receiver.recv_timeout(LONGEST_CLOSE)
        } else {
            Ok(Ok(()))
        };
        self.monitor.await_handler();
        match outcome {
            Ok(Err(error)) if error.reason().is_some_and(|reason| reason.is_interruption()) => Ok(()),
            Ok(outcome) => outcome,
            Err(_) => Err(Error::new(
                ErrorKind::TimedOut,
                "MQ is not answering; the disconnect goes on in the background",
            )),
        }
    }

    /// Returns whether the connection was open until now.
    pub(super) fn end(&self, error: Error) -> bool {
        let was_open = self.monitor.end(error);
        self.cancel.cancel();
        was_open
    }
}
