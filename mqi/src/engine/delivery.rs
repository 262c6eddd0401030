//! Lets MQ deliver to consumers (MQCTL).
//!
//! While it does, MQ gets under syncpoint and refuses calls from other threads. So the supervisor holds the unit of
//! work and the turn on the consumers' behalf, lends both to each callback, and takes turns with other callers.

use std::cell::Cell;
use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

use mqi_sys::{MQOP_RESUME, MQOP_START, MQOP_SUSPEND};

use super::link::Input;
use super::status::Status;
use super::supervisor::Duty;
use super::work::Work;
use crate::engine::{Core, Effect, Holder, Session, Turn, User, Wait};
use crate::types::{Check, Error, ErrorKind, Result, SLICE, contain, lock, wait_for};

thread_local! {
    /// The number of the connection whose consumer is running on this thread.
    static IN_CALLBACK: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Whether MQ delivers to consumers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Flow {
    #[default]
    Stopped,
    Suspended,
    Running,
}

#[derive(Default)]
pub(super) struct Delivery {
    wanted: Flow,
    phase: Phase,
    pub(super) callback: Option<Callback>,
    /// The first failure that stopped a consumer.
    failure: Option<Error>,
    supervisor: Option<Waker>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Off,
    Starting,
    On,
    /// MQ may still deliver, but no consumer is run. What it delivers is backed out.
    Closed,
}

pub(super) struct Callback {
    pub(super) since: Instant,
    pub(super) answer_due: Option<Instant>,
}

impl Delivery {
    pub(super) fn is_wanted(&self) -> bool {
        self.wanted == Flow::Running
    }

    pub(super) fn is_on(&self) -> bool {
        self.phase != Phase::Off
    }

    pub(super) fn ask_to_yield(&mut self) {
        if let Some(supervisor) = self.supervisor.take() {
            supervisor.wake();
        }
    }

    pub(super) fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }

    fn close(&mut self) {
        if self.is_on() {
            self.phase = Phase::Closed;
        }
    }
}

impl Status {
    fn has_other_duty(&self) -> bool {
        !self.delivery.is_wanted() || !matches!(self.duty(), None | Some(Duty::Deliver))
    }
}

impl Core {
    /// Whether this thread runs one of this connection's consumers. An error if it could deadlock with them.
    pub(crate) fn is_in_callback(&self) -> Result<bool> {
        match IN_CALLBACK.get() {
            Some(number) if number != self.number && self.status().delivery.is_wanted() => {
                Err(Error::invalid("a consumer cannot use another connection whose consumers are running"))
            }
            number => Ok(number == Some(self.number)),
        }
    }

    /// Starts, suspends or stops consumers, now and on every later link. An outage does not delay this.
    ///
    /// Unless they are started, no consumer runs once this has returned `Ok`. It waits `patience` for one that is.
    pub(crate) fn set_flow(&self, flow: Flow, patience: Duration) -> Result<()> {
        let limit = Instant::now().checked_add(if self.is_in_callback().unwrap_or(true) {
            Duration::ZERO
        } else {
            patience
        });
        self.update(|status| {
            status.delivery.wanted = flow;
            if flow == Flow::Running {
                status.delivery.failure = None;
            } else if flow == Flow::Stopped {
                status.chores.push(Box::new(Session::stop_consumers));
            }
        });
        wait_for([&self.changed], |_| {
            let status = &mut *self.status();
            let is_up = status.link().is_usable();
            let delivery = &status.delivery;
            let is_done = match (flow, delivery.wanted) {
                (Flow::Running, Flow::Running) => delivery.phase == Phase::On || !is_up,
                (Flow::Running, _) => return Check::Ready(delivery.failure.clone().map_or(Ok(()), Err)),
                _ => !delivery.is_on() || !is_up && delivery.callback.is_none(),
            };
            let outcome = match (Check::until(is_done, limit), self.silence(status)) {
                (Check::Ready(true), _) => Ok(()),
                (Check::Ready(false), _) => {
                    Err(Error::new(ErrorKind::TimedOut, "a consumer is still running"))
                }
                (_, Check::Ready(silent)) => Err(silent),
                (_, Check::Pending(time)) => return Check::Pending(time.into_iter().chain(limit).min()),
            };
            if flow != Flow::Running {
                status.delivery.close();
            }
            Check::Ready(outcome)
        })
    }

    pub(crate) fn is_flowing(&self) -> bool {
        self.status().delivery.is_wanted()
    }

    pub(crate) fn abandon_link(&self, cause: Error) {
        self.update(|status| status.apply(Input::Lost(cause)));
    }

    pub(crate) fn fail_consumers(&self, error: Error) {
        log::error!("a consumer has stopped: {error}");
        self.update(|status| status.delivery.fail(error));
    }

    /// Waits until a consumer or the connection fails for good, or the connection's token is cancelled.
    pub(crate) fn wait_for_consumers(&self) -> Option<Error> {
        wait_for([&self.changed, self.cancel.signal()], |_| {
            let status = self.status();
            let failure = status.delivery.failure.clone().or_else(|| status.ending());
            Check::until(failure.is_some() || self.cancel.is_cancelled(), None).map(|_| failure)
        })
    }

    /// The supervisor's duty: lets MQ deliver until the connection is needed for something else.
    pub(super) fn deliver(self: &Arc<Self>) {
        let asked = Instant::now();
        let work = self.ask_for_work(Holder::Call);
        let is_held = wait_for([&self.changed], |waker| {
            let status = &mut *self.status();
            if status.has_other_duty() {
                Check::Ready(false)
            } else {
                Check::until(work.take(status, waker), None)
            }
        });
        let Some(mut turn) = is_held.then(|| self.turn_while_up()).flatten() else { return };
        turn.do_chores();
        let mut status = self.status();
        if status.has_other_duty() {
            return drop(status);
        }
        status.delivery.phase = Phase::Starting;
        drop(status);
        let (link, link_number, before) = (turn.link, turn.link_number, turn.flow);
        turn.flow = Flow::Running;
        let Turn { session, place, .. } = turn;
        drop(session);

        let started = link.control(if before == Flow::Stopped { MQOP_START } else { MQOP_RESUME });
        self.update(|status| {
            place.set_answer_due(status, None);
            match &started {
                Ok(_) if status.delivery.phase == Phase::Starting => status.delivery.phase = Phase::On,
                Ok(_) => {}
                Err(error) if error.is_interruption() => {
                    status.report(link_number, Input::Lost(error.clone()))
                }
                Err(error) => {
                    status.delivery.fail(error.clone());
                    status.delivery.wanted = before;
                }
            }
        });
        let mut flow = before;
        if started.is_ok() {
            // The consumers get as much time as they have just had to wait.
            self.wait_until_needed(Instant::now() + asked.elapsed().min(SLICE));
            let mut status = self.status();
            place.set_answer_due(&mut status, Some(Instant::now()));
            let is_current = status.is_current(link_number);
            drop(status);
            if is_current && let Err(error) = link.control(MQOP_SUSPEND) {
                // MQ may go on delivering to consumers that cannot run now.
                self.update(|status| status.report(link_number, Input::Lost(error)));
            }
            flow = Flow::Suspended;
        }
        wait_for([&self.changed], |_| Check::until(self.status().delivery.callback.is_none(), None));
        self.update(|status| {
            if std::mem::take(&mut status.delivery.phase) == Phase::Closed {
                status.work = Work::Abandoned;
            }
        });
        lock(&self.session).flow = flow;
    }

    /// Waits for another duty or, from `earliest` on, for another caller.
    fn wait_until_needed(&self, earliest: Instant) {
        wait_for([&self.changed], |waker| {
            let mut status = self.status();
            status.delivery.supervisor = Some(waker.clone());
            let is_asked_for = status.session.has_waiters() || status.unit_of_work.has_waiters();
            let must_end = status.has_other_duty() || status.delivery.phase == Phase::Closed;
            Check::until(must_end, is_asked_for.then_some(earliest))
        });
    }

    /// Runs a consumer on MQ's thread, unless delivery is over. What it does not commit is backed out.
    ///
    /// `has_work` says that MQ has put something in the unit of work.
    pub(crate) fn run_consumer(&self, has_work: bool, consumer: impl FnOnce()) {
        let lend = |status: &mut Status, user: Option<User>| {
            status.owner.iter_mut().for_each(|owner| (owner.user, owner.is_lent) = (user, user.is_some()));
        };
        let link_number = self.update(|status| {
            if !matches!(status.delivery.phase, Phase::Starting | Phase::On) || status.link().loss().is_some()
            {
                return None;
            }
            status.delivery.callback = Some(Callback { since: Instant::now(), answer_due: None });
            lend(status, Some(User::this_thread()));
            if has_work {
                status.add_work();
            }
            Some(status.link_number)
        });
        let Some(link_number) = link_number else { return };
        let outer = IN_CALLBACK.replace(Some(self.number));
        let outcome = contain(|| {
            consumer();
            Ok(())
        });
        self.status().work.abandon();
        if self.status().work == Work::Abandoned {
            // Any call does the backout first.
            _ = self.call(Effect::Repeatable, &Wait::new(), |_| Ok(()));
        }
        IN_CALLBACK.set(outer);
        self.update(|status| {
            // A backout that was put off would undo the next delivery instead.
            if status.work == Work::Abandoned {
                status.report(link_number, Input::TakeOver);
            }
            if let Err(panic) = outcome {
                status.delivery.fail(Error::new(ErrorKind::Fatal, &panic).caused_by(panic));
            }
            lend(status, None);
            status.delivery.callback = None;
            status.answer_due = status.answer_due.map(|_| Instant::now());
        });
    }
}
