//! Events and log lines. They are queued under the status lock, which fixes their order, and sent with no lock held.

use std::ops::Deref;
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::thread::ThreadId;
use std::time::Duration;

use crate::engine::Core;
use crate::types::{Cancel, Error, Event, EventHandler, Reason, Result, contain, lock, spawn};

/// How many events a listener can be behind before it misses some.
pub(crate) const BACKLOG: usize = 1024;
const MOST_WARNINGS: usize = 64;
const LONGEST_CATCH_UP: Duration = Duration::from_millis(500);

pub(crate) trait Listener: Send {
    /// Never blocks. Returns `false` if the listener is too far behind to take the event.
    fn offer(&self, event: &Event) -> bool;
    fn is_gone(&self) -> bool;
}

/// The events of a connection. This is a [`Receiver`], and an iterator that ends with the connection.
#[derive(Debug)]
pub struct Events {
    receiver: Receiver<Event>,
    /// A channel keeps its whole buffer until both ends are dropped, so this end drops the other.
    sender: SharedSender,
}

type SharedSender = Arc<Mutex<Option<SyncSender<Event>>>>;

struct EventSender(SharedSender);

impl Events {
    fn channel() -> (Box<dyn Listener>, Self) {
        let (sender, receiver) = mpsc::sync_channel(BACKLOG);
        let sender = Arc::new(Mutex::new(Some(sender)));
        (Box::new(EventSender(Arc::clone(&sender))), Self { receiver, sender })
    }
}

impl Listener for EventSender {
    fn offer(&self, event: &Event) -> bool {
        !matches!(
            lock(&self.0).as_ref().map(|sender| sender.try_send(event.clone())),
            Some(Err(TrySendError::Full(_)))
        )
    }

    fn is_gone(&self) -> bool {
        lock(&self.0).is_none()
    }
}

impl Drop for EventSender {
    fn drop(&mut self) {
        *lock(&self.0) = None;
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        *lock(&self.sender) = None;
    }
}

impl Deref for Events {
    type Target = Receiver<Event>;

    fn deref(&self) -> &Receiver<Event> {
        &self.receiver
    }
}

impl Iterator for Events {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        self.receiver.recv().ok()
    }
}

impl<'a> IntoIterator for &'a Events {
    type Item = Event;
    type IntoIter = mpsc::Iter<'a, Event>;

    fn into_iter(self) -> Self::IntoIter {
        self.receiver.iter()
    }
}

enum Notice {
    Event(Event),
    Warning(Error),
    /// In the queue, so that a new listener hears nothing from before it came.
    Listen(Box<dyn Listener>),
    Close,
}

pub(super) struct Outbox {
    notices: Vec<Notice>,
    warnings: Vec<Error>,
    /// Taken by the one thread that is sending.
    listeners: Option<Vec<Box<dyn Listener>>>,
}

impl Outbox {
    pub(super) fn new() -> Self {
        Self { notices: Vec::new(), warnings: Vec::new(), listeners: Some(Vec::new()) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.notices.is_empty()
    }

    pub(super) fn tell(&mut self, event: Event) {
        self.notices.push(Notice::Event(event));
    }

    pub(super) fn warn(&mut self, error: Error) {
        self.notices.push(Notice::Warning(error));
    }

    pub(super) fn keep_warnings(&mut self, warnings: impl IntoIterator<Item = Error>) {
        self.warnings.extend(warnings);
        self.warnings.drain(..self.warnings.len().saturating_sub(MOST_WARNINGS));
    }

    pub(super) fn close(&mut self) {
        self.notices.push(Notice::Close);
    }
}

impl Core {
    pub(crate) fn events(&self) -> Events {
        let (listener, events) = Events::channel();
        self.listen(listener);
        events
    }

    pub(crate) fn take_warnings(&self) -> Vec<Error> {
        std::mem::take(&mut self.status().outbox.warnings)
    }

    pub(crate) fn listen(&self, listener: Box<dyn Listener>) {
        self.update(|status| {
            if status.ending().is_none() {
                status.outbox.notices.push(Notice::Listen(listener));
            }
        });
    }

    /// Reports a condition that changes nothing.
    pub(crate) fn report_other(&self, reason: Reason) {
        self.update(|status| status.outbox.tell(Event::Other { connection: self.number, reason }));
    }

    /// Empties the outbox, unless another thread is doing so.
    pub(super) fn send_events(&self) {
        let mut status = self.status();
        let Some(mut listeners) = status.outbox.listeners.take() else { return };
        while !status.outbox.is_empty() {
            let notices = std::mem::take(&mut status.outbox.notices);
            drop(status);
            let missed: usize = notices.into_iter().map(|notice| send(notice, &mut listeners)).sum();
            status = self.status();
            status.health.dropped_events += missed as u64;
        }
        status.outbox.listeners = Some(listeners);
    }
}

/// Returns how many listeners missed it.
fn send(notice: Notice, listeners: &mut Vec<Box<dyn Listener>>) -> usize {
    // A logger that panics must not end a recovery.
    let write = |level, line: &dyn std::fmt::Display| {
        drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| log::log!(level, "{line}"))))
    };
    listeners.retain(|listener| !listener.is_gone());
    match notice {
        Notice::Event(event) => {
            write(event.level(), &event);
            return listeners.iter().filter(|listener| !listener.offer(&event)).count();
        }
        Notice::Warning(error) => write(log::Level::Warn, &error),
        Notice::Listen(listener) => listeners.push(listener),
        Notice::Close => listeners.clear(),
    }
    0
}

/// The thread of the application's handler, which may therefore use or drop the connection.
pub(super) struct HandlerThread {
    id: ThreadId,
    finished: Cancel,
}

impl HandlerThread {
    pub(super) fn start(handler: EventHandler, outbox: &mut Outbox) -> Result<Self> {
        let (listener, events) = Events::channel();
        outbox.notices.push(Notice::Listen(listener));
        let finished = Cancel::new();
        let finish = finished.clone();
        let thread = spawn("mqi-events", move || {
            for event in events {
                let handled = contain(|| {
                    lock(&handler.0)(&event);
                    Ok(())
                });
                if let Err(error) = handled {
                    log::error!("on the event \"{event}\", {error}");
                }
            }
            finish.cancel();
        })?;
        Ok(Self { id: thread.thread().id(), finished })
    }

    /// Gives the handler a moment for its last events, which the end of the process would lose.
    pub(super) fn let_catch_up(&self) {
        if thread::current().id() != self.id {
            self.finished.wait(LONGEST_CATCH_UP);
        }
    }
}
