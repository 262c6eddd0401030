//! Who gets the session next: threads that share a connection, and MQ's consumer thread.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use mqi_sys::*;

use super::{Core, Flow, Session};
use crate::events::Alert;
use crate::sync::lock;
use crate::{Reason, Result};

/// No verb can interrupt MQGET, so a long wait is made of slices, in milliseconds.
const SHORTEST_SLICE: u32 = 2;
const LONGEST_SHARED_SLICE: u32 = 32;
const LONGEST_SLICE: u32 = 250;
const HANDOVER: Duration = Duration::from_micros(200);

thread_local! {
    /// The connection whose consumer is running on this thread.
    static IN_CALLBACK: Cell<*const Core> = const { Cell::new(std::ptr::null()) };
}

/// The locks are taken in the order of their fields, and before the session's.
pub(crate) struct Turns {
    outside: Mutex<()>,
    callback: Mutex<()>,
    waiting: AtomicUsize,
    impatient: AtomicUsize,
    hurried: AtomicBool,
    slice: AtomicU32,
}

impl Default for Turns {
    fn default() -> Self {
        Self {
            outside: Mutex::default(),
            callback: Mutex::default(),
            waiting: AtomicUsize::new(0),
            impatient: AtomicUsize::new(0),
            hurried: AtomicBool::new(false),
            slice: AtomicU32::new(LONGEST_SLICE),
        }
    }
}

impl Turns {
    /// How long the next MQGET may wait.
    #[inline]
    pub(crate) fn slice(&self) -> u32 {
        self.slice.load(Relaxed)
    }

    /// Lets other threads in after an empty slice. Slices are short while they have calls to make.
    pub(crate) fn give_way(&self) {
        let shared = self.waiting.load(Relaxed) > 0;
        let slice = match self.hurried.swap(false, Relaxed) {
            true => SHORTEST_SLICE,
            false => (self.slice() * 2).min(if shared { LONGEST_SHARED_SLICE } else { LONGEST_SLICE }),
        };
        self.slice.store(slice, Relaxed);
        if shared {
            // The lock is not fair, and would go straight back to this thread.
            std::thread::sleep(HANDOVER);
        }
    }
}

/// The session, with consumers suspended so that MQ takes calls from this thread.
pub(super) struct Turn<'a> {
    core: &'a Core,
    session: Option<MutexGuard<'a, Session>>,
    callback: Option<MutexGuard<'a, ()>>,
    outside: Option<MutexGuard<'a, ()>>,
}

impl Core {
    pub(crate) fn is_in_callback(&self) -> bool {
        IN_CALLBACK.get() == self
    }

    /// Whether this thread runs a consumer of another connection, which this one's consumers could be waiting for.
    pub(super) fn could_deadlock(&self) -> bool {
        !IN_CALLBACK.get().is_null() && !self.is_in_callback() && self.monitor.has(Alert::Consuming)
    }

    /// Runs a consumer, and tells it whether it may make calls. It may not while its link is being torn down.
    pub(crate) fn as_callback(&self, consumer: impl FnOnce(bool)) {
        struct Restore(*const Core);
        impl Drop for Restore {
            fn drop(&mut self) {
                IN_CALLBACK.set(self.0);
            }
        }
        let gate = self.turns.callback.try_lock();
        let _restore = Restore(IN_CALLBACK.replace(self));
        consumer(!matches!(gate, Err(TryLockError::WouldBlock)));
    }

    /// While the result lives, MQ's own reconnection is told to give up, since it would hold a `Drop`, or a change to the
    /// consumers' flow, for as long as the outage lasts. This crate's recovery takes over.
    pub(crate) fn refuse_to_wait(&self) -> impl Drop {
        struct Counted<'a>(&'a AtomicUsize);
        impl Drop for Counted<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, SeqCst);
            }
        }
        self.turns.impatient.fetch_add(1, SeqCst);
        Counted(&self.turns.impatient)
    }

    pub(super) fn has_impatient_caller(&self) -> bool {
        self.turns.impatient.load(SeqCst) > 0
    }

    /// `patient` marks a get that has been waiting already, and so does not shorten another's slices.
    pub(super) fn turn(&self, patient: bool) -> Turn<'_> {
        let turns = &self.turns;
        if self.is_in_callback() {
            return Turn { core: self, session: Some(lock(&self.session)), callback: None, outside: None };
        }
        turns.waiting.fetch_add(1, Relaxed);
        turns.hurried.fetch_or(!patient, Relaxed);
        let outside = lock(&turns.outside);
        let running = Some(lock(&self.session))
            .filter(|session| session.flow == Flow::Running)
            .map(|session| session.link);
        // MQCTL waits for a running consumer, which needs the session, so that is not held here.
        if let Some(Err(error)) = running.map(|link| link.control(MQOP_SUSPEND)) {
            // MQ may go on delivering to consumers that cannot run now.
            self.abandon_link(error);
        }
        let callback = lock(&turns.callback);
        let mut session = lock(&self.session);
        if running.is_some() {
            session.flow = Flow::Suspended;
        }
        turns.waiting.fetch_sub(1, Relaxed);
        Turn { core: self, session: Some(session), callback: Some(callback), outside: Some(outside) }
    }
}

impl Turn<'_> {
    /// Gives the session up, and brings consumers to the flow that is wanted.
    pub(super) fn finish(&mut self) -> Result<()> {
        let Some(mut session) = self.session.take().filter(|_| self.outside.is_some()) else { return Ok(()) };
        let (link, link_number, wanted) = (session.link, session.link_number, session.wanted_flow);
        self.core.monitor.set(Alert::Consuming, wanted == Flow::Running);
        let operation = match (session.flow, wanted) {
            _ if self.core.monitor.has(Alert::Down) => return Ok(()),
            (Flow::Stopped, Flow::Running) => MQOP_START,
            (Flow::Suspended, Flow::Running) => MQOP_RESUME,
            (Flow::Suspended, Flow::Stopped) => MQOP_STOP,
            _ => return Ok(()),
        };
        let before = std::mem::replace(&mut session.flow, wanted);
        drop((session, self.callback.take()));
        match link.control(operation) {
            Ok(_) => Ok(()),
            // A new link brings consumers to the wanted flow again.
            Err(error) if error.reason().is_some_and(Reason::is_interruption) => {
                self.core.lose_link(link_number, error);
                Ok(())
            }
            Err(error) => {
                let mut session = lock(&self.core.session);
                session.flow = before;
                session.objects.consumers().for_each(|consumer| consumer.trouble.raise(error.clone()));
                Err(error)
            }
        }
    }
}

impl Deref for Turn<'_> {
    type Target = Session;

    fn deref(&self) -> &Session {
        self.session.as_ref().expect("a turn is not used once finished")
    }
}

impl DerefMut for Turn<'_> {
    fn deref_mut(&mut self) -> &mut Session {
        self.session.as_mut().expect("a turn is not used once finished")
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.finish() {
            log::error!("consumers are not running: {error}");
        }
    }
}
