//! Hands events on without ever blocking the thread that raised them.

use std::fmt;
use std::sync::mpsc::{self, Receiver, TrySendError};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use crate::sync::{contain, lock, spawn};
use crate::{Event, Result};

/// How many events a listener can be behind before it misses some.
pub(crate) const BACKLOG: usize = 1024;
const LONGEST_CATCH_UP: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(crate) struct EventHandler(pub(crate) Arc<Mutex<Handler>>);

type Handler = dyn FnMut(&Event) + Send;

impl fmt::Debug for EventHandler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<handler>")
    }
}

#[derive(PartialEq, Eq)]
pub(crate) enum Delivery {
    Queued,
    Missed,
    NobodyListens,
}

pub(crate) type Listener = Box<dyn Fn(&Event) -> Delivery + Send>;

pub(super) fn channel() -> (Listener, Receiver<Event>) {
    let (sender, receiver) = mpsc::sync_channel(BACKLOG);
    let listener = move |event: &Event| match sender.try_send(event.clone()) {
        Ok(()) => Delivery::Queued,
        Err(TrySendError::Full(_)) => Delivery::Missed,
        Err(TrySendError::Disconnected(_)) => Delivery::NobodyListens,
    };
    (Box::new(listener), receiver)
}

/// The thread of the application's handler, which may therefore use or drop the connection.
pub(super) struct HandlerThread {
    id: ThreadId,
    finished: Receiver<()>,
}

impl HandlerThread {
    pub(super) fn start(handler: EventHandler) -> Result<(Listener, Self)> {
        let (listener, events) = channel();
        let (running, finished) = mpsc::channel();
        let thread = spawn("mqi-events", move || {
            let _running = running;
            for event in events {
                let handled = contain(|| {
                    lock(&handler.0)(&event);
                    Ok(())
                });
                if let Err(error) = handled {
                    log::error!("on the event \"{event}\", {error}");
                }
            }
        })?;
        Ok((listener, Self { id: thread.thread().id(), finished }))
    }

    /// Gives the handler a moment for its last events, which the end of the process would lose.
    pub(super) fn await_end(self) {
        if thread::current().id() != self.id {
            _ = self.finished.recv_timeout(LONGEST_CATCH_UP);
        }
    }
}
