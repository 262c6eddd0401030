//! A connection's state, which can be read and changed while a call holds the session.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::mpsc::Receiver;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use super::listeners::{self, Delivery, EventHandler, HandlerThread, Listener};
use crate::recovery::Schedule;
use crate::sync::{lock, wait_while};
use crate::{Cancel, Error, ErrorKind, Event, Health, Reason, Result, State};

const CANCEL_CHECK: Duration = Duration::from_millis(50);

/// A reason for a call to leave the fast path.
#[derive(Clone, Copy)]
pub(crate) enum Alert {
    /// There is no usable link.
    Down = 1,
    Chores = 2,
    Consuming = 4,
    Quiescing = 8,
    /// Either layer is reconnecting.
    Interrupted = 16,
}

pub(crate) struct Monitor {
    alerts: AtomicU32,
    breaks: AtomicU64,
    status: Mutex<Status>,
    changed: Condvar,
    handler: Mutex<Option<HandlerThread>>,
}

struct Status {
    health: Health,
    link_number: u64,
    /// Why that link is of no further use.
    lost: Option<Error>,
    quiesce: Option<Reason>,
    rebalancing: bool,
    /// The outage's progress, while MQ's reconnection follows the application's policy.
    schedule: Option<Schedule>,
    listeners: Vec<Listener>,
}

impl Status {
    fn emit(&mut self, event: Event) {
        log::log!(event.level(), "{event}");
        self.listeners.retain(|listener| {
            let delivery = listener(&event);
            self.health.dropped_events += u64::from(delivery == Delivery::Missed);
            delivery != Delivery::NobodyListens
        });
    }

    fn ending(&self) -> Option<Error> {
        self.health.last_error.clone().filter(|_| self.health.state == State::Ended)
    }

    fn is_current(&self, link_number: u64) -> bool {
        self.link_number == link_number && self.lost.is_none() && self.health.state != State::Ended
    }
}

impl Monitor {
    pub(crate) fn new(handler: Option<EventHandler>) -> Result<Self> {
        let (listener, handler) = handler.map(HandlerThread::start).transpose()?.unzip();
        let health = Health {
            state: State::Reconnecting,
            queue_manager: None,
            reconnects: 0,
            rebalances: 0,
            attempts: 0,
            dropped_events: 0,
            last_error: None,
        };
        let listeners = Vec::from_iter(listener);
        Ok(Self {
            alerts: AtomicU32::new(Alert::Down as u32),
            breaks: AtomicU64::new(0),
            status: Mutex::new(Status {
                health,
                link_number: 0,
                lost: None,
                quiesce: None,
                rebalancing: false,
                schedule: None,
                listeners,
            }),
            changed: Condvar::new(),
            handler: Mutex::new(handler),
        })
    }

    #[inline]
    pub(crate) fn is_calm(&self) -> bool {
        self.alerts.load(Ordering::Acquire) == 0
    }

    pub(crate) fn has(&self, alert: Alert) -> bool {
        self.alerts.load(Ordering::Acquire) & alert as u32 != 0
    }

    pub(crate) fn set(&self, alert: Alert, raised: bool) {
        match raised {
            true => self.alerts.fetch_or(alert as u32, Ordering::AcqRel),
            false => self.alerts.fetch_and(!(alert as u32), Ordering::AcqRel),
        };
    }

    /// How many outages and moves have begun. It rises before any call can reach the next queue manager.
    #[inline]
    pub(crate) fn breaks(&self) -> u64 {
        self.breaks.load(Ordering::Acquire)
    }

    pub(crate) fn health(&self) -> Health {
        lock(&self.status).health.clone()
    }

    pub(crate) fn ending(&self) -> Option<Error> {
        lock(&self.status).ending()
    }

    /// Whether a call made now would wait or fail.
    pub(crate) fn is_interrupted(&self) -> bool {
        matches!(lock(&self.status).health.state, State::Reconnecting | State::Ended)
    }

    pub(crate) fn is_current(&self, link_number: u64) -> bool {
        lock(&self.status).is_current(link_number)
    }

    pub(crate) fn link_number(&self) -> u64 {
        lock(&self.status).link_number
    }

    pub(crate) fn wait_until_up(&self, cancel: Option<&Cancel>) -> Result<()> {
        let patience = if cancel.is_some() { CANCEL_CHECK } else { Duration::MAX };
        // A call that can be cancelled stays out of MQ's own reconnection too, since nothing could get it back.
        let must_wait = || self.has(Alert::Down) || cancel.is_some() && self.has(Alert::Interrupted);
        while must_wait() {
            let recovering = |status: &mut Status| must_wait() && status.health.state != State::Ended;
            if let Some(error) = wait_while(&self.changed, lock(&self.status), patience, recovering).ending()
            {
                return Err(error);
            }
            if must_wait() && cancel.is_some_and(Cancel::is_cancelled) {
                return Err(Error::cancelled());
            }
        }
        Ok(())
    }

    pub(crate) fn listen(&self, listener: Listener) {
        let mut status = lock(&self.status);
        if status.health.state != State::Ended {
            status.listeners.push(listener);
        }
    }

    pub(crate) fn events(&self) -> Receiver<Event> {
        let (listener, receiver) = listeners::channel();
        self.listen(listener);
        receiver
    }

    pub(crate) fn emit(&self, event: Event) {
        lock(&self.status).emit(event);
    }

    pub(crate) fn await_handler(&self) {
        let handler = lock(&self.handler).take();
        handler.into_iter().for_each(HandlerThread::await_end);
    }

    pub(crate) fn with_schedule<T>(
        &self,
        start: impl FnOnce() -> Schedule,
        step: impl FnOnce(&mut Schedule) -> T,
    ) -> T {
        step(lock(&self.status).schedule.get_or_insert_with(start))
    }

    pub(crate) fn take_schedule(&self) -> Option<Schedule> {
        lock(&self.status).schedule.take()
    }

    /// Runs a change of state, unless the connection has ended.
    fn update<T>(&self, change: impl FnOnce(&mut Status) -> T) -> Option<T> {
        let mut status = lock(&self.status);
        let outcome = (status.health.state != State::Ended).then(|| change(&mut status));
        self.changed.notify_all();
        outcome
    }

    fn interrupt(&self, status: &mut Status) {
        if status.health.state != State::Reconnecting {
            status.health.state = State::Reconnecting;
            self.set(Alert::Interrupted, true);
            self.breaks.fetch_add(1, Ordering::AcqRel);
        }
    }

    pub(crate) fn note_error(&self, error: &Error) {
        self.update(|status| status.health.last_error = Some(error.clone()));
    }

    pub(crate) fn reconnecting(
        &self,
        cause: Reason,
        delay: Duration,
        target: Option<String>,
        rebalance: bool,
    ) {
        self.update(|status| {
            self.interrupt(status);
            status.rebalancing = rebalance;
            status.health.attempts += 1;
            if !rebalance && status.lost.is_none() {
                status.health.last_error = Some(Error::call("MQCB", cause));
            }
            status.emit(Event::Reconnecting { cause, delay, target, rebalance });
        });
    }

    /// MQ has reconnected the current link.
    pub(crate) fn reconnected(&self, queue_manager: Option<String>) {
        // A link that is still being restored is announced when that is done.
        self.update(|status| (!self.has(Alert::Down)).then(|| self.arrive(status, queue_manager)));
    }

    fn arrive(&self, status: &mut Status, queue_manager: Option<String>) {
        status.health.state = State::Connected;
        self.set(Alert::Interrupted, false);
        status.health.queue_manager.clone_from(&queue_manager);
        status.schedule = None;
        if self.breaks() > 0 {
            match std::mem::take(&mut status.rebalancing) {
                true => status.health.rebalances += 1,
                false => status.health.reconnects += 1,
            }
            status.emit(Event::Reconnected { queue_manager });
        }
    }

    pub(crate) fn quiescing(&self, reason: Reason) {
        self.update(|status| {
            if status.quiesce.replace(reason).is_none() {
                if status.health.state == State::Connected {
                    status.health.state = State::Quiescing;
                }
                self.set(Alert::Quiescing, true);
                status.emit(Event::Quiescing { reason });
            }
        });
    }

    pub(crate) fn forget_quiesce(&self) {
        lock(&self.status).quiesce = None;
        self.set(Alert::Quiescing, false);
    }

    pub(crate) fn new_link(&self) -> u64 {
        self.forget_quiesce();
        let mut status = lock(&self.status);
        status.lost = None;
        status.link_number += 1;
        status.link_number
    }

    /// Opens the new link to calls, unless it has been lost or closed meanwhile.
    pub(crate) fn link_up(&self, queue_manager: Option<String>, losses: Vec<Event>) -> Result<()> {
        let outcome = self.update(|status| {
            // Reported even if this link fails too, since the next one starts from the new names.
            losses.into_iter().for_each(|loss| status.emit(loss));
            status.lost.clone().map_or(Ok(()), Err)?;
            self.arrive(status, queue_manager);
            self.set(Alert::Down, false);
            Ok(())
        });
        outcome.unwrap_or_else(|| Err(Error::new(ErrorKind::Closed, "the connection was closed")))
    }

    /// Returns the cause to recover from, if this report is the one that must start a recovery.
    pub(crate) fn link_lost(&self, link_number: u64, cause: Error) -> Option<Error> {
        self.update(|status| {
            if !status.is_current(link_number) {
                return None;
            }
            // A break that follows a quiesce is the end of that deliberate stop.
            let reason = status.quiesce.or(cause.reason()).unwrap_or(Reason::CONNECTION_BROKEN);
            let cause =
                if cause.is(reason) { cause } else { Error::call(cause.verb().unwrap_or("MQCB"), reason) };
            status.lost = Some(cause.clone());
            if self.has(Alert::Down) {
                return None;
            }
            self.interrupt(status);
            self.set(Alert::Down, true);
            status.health.last_error = Some(cause.clone());
            match status.quiesce {
                Some(_) => {}
                None if reason.is_stop() => status.emit(Event::Quiescing { reason }),
                None => status.emit(Event::Broken { reason }),
            }
            Some(cause)
        })?
    }

    /// Returns whether the connection was open until now.
    pub(crate) fn end(&self, error: Error) -> bool {
        let ended = self.update(|status| {
            self.set(Alert::Down, true);
            status.health.state = State::Ended;
            status.health.last_error = Some(error.clone());
            if error.kind() != ErrorKind::Closed {
                status.emit(Event::Ended { error });
            }
            status.listeners.clear();
        });
        ended.is_some()
    }
}
