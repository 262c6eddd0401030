//! The one path that every call takes: wait for a turn, call MQ, and judge a failure.

use std::ops::ControlFlow;
use std::ops::{Deref, DerefMut};
use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use super::link::Input;
use super::status::Status;
use super::verdict::{Verdict, verdict};
use super::work::Work;
use crate::engine::{Core, Effect, Session, Wait};
use crate::types::{Backoff, Check, Error, ErrorKind, Result, lock, unique_number, wait_for};

/// A call that breaks its connection this often in a row is taken to be the cause.
const MOST_REPEATS: u64 = 30;
const REPEATS_AT_ONCE: u64 = 3;

/// The right to call MQ.
pub(crate) struct Turn<'a> {
    pub(super) session: MutexGuard<'a, Session>,
    /// After the session, so that the next in line finds that unlocked.
    pub(super) place: Place<'a>,
    start: Start,
}

/// How things stood when a turn began.
#[derive(Clone, Copy)]
struct Start {
    time: Instant,
    slice: Duration,
    had_work: bool,
    has_chores: bool,
}

/// A place in the line for the session, or at its head. A consumer has no ticket, and uses the supervisor's turn.
pub(super) struct Place<'a> {
    core: &'a Core,
    ticket: Option<u64>,
}

impl Place<'_> {
    pub(super) fn is_consumers(&self) -> bool {
        self.ticket.is_none()
    }

    pub(super) fn set_answer_due(&self, status: &mut Status, due: Option<Instant>) {
        match (self.ticket, &mut status.delivery.callback) {
            (None, Some(callback)) => callback.answer_due = due,
            (ticket, _) if status.session.holder() == ticket => status.answer_due = due,
            _ => {}
        }
    }

    fn start(&self, status: &mut Status, wait: &Wait) -> Start {
        let time = Instant::now();
        let slice = status.sharing.begin_call(wait, time);
        self.set_answer_due(status, Some(time + slice));
        let has_chores =
            if self.is_consumers() { status.work == Work::Abandoned } else { status.has_chores() };
        Start { time, slice, had_work: status.work == Work::Pending, has_chores }
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let mut status = self.core.status();
        self.set_answer_due(&mut status, None);
        status.outbox.keep_warnings(crate::verbs::take_warnings());
        if let Some(ticket) = self.ticket {
            status.session.leave(ticket);
        }
        if !status.outbox.is_empty() {
            drop(status);
            self.core.send_events();
        }
    }
}

impl Core {
    /// Runs `operation` on a working link, and again on a new one where that is safe.
    pub(crate) fn call<T>(
        &self,
        effect: Effect,
        wait: &Wait,
        mut operation: impl FnMut(&mut Turn<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut repeats = 0;
        loop {
            let mut turn = self.turn(effect, wait)?;
            if turn.start.has_chores {
                // They can cost the link or the unit of work, so the turn is taken afresh.
                turn.do_chores();
                continue;
            }
            let error = match operation(&mut turn) {
                Ok(value) => return Ok(value),
                Err(error) => turn.judge(effect, error),
            };
            drop(turn);
            repeats += 1;
            match error {
                ControlFlow::Break(error) => return Err(error),
                ControlFlow::Continue(error) if repeats == MOST_REPEATS => {
                    return Err(error.meaning(
                        ErrorKind::Transient,
                        format_args!("interrupted {repeats} times in a row"),
                    ));
                }
                ControlFlow::Continue(_) if repeats < REPEATS_AT_ONCE => {}
                ControlFlow::Continue(_) => {
                    self.pause(wait, Backoff::DEFAULT.wait(repeats - REPEATS_AT_ONCE, 0.0).min(wait.left()))?
                }
            }
        }
    }

    fn turn(&self, effect: Effect, wait: &Wait) -> Result<Turn<'_>> {
        let is_consumer = self.is_in_callback()?;
        let place = Place { core: self, ticket: (!is_consumer).then(unique_number) };
        let start = wait_for(self.signals(wait), |waker| {
            let status = &mut *self.status();
            let is_usable = status.link().is_usable();
            // Lost work has nothing to wait for. A consumer cannot wait, since recovery waits for it.
            if effect == Effect::InWork && status.work == Work::Lost || is_consumer && !is_usable {
                return Check::Ready(Err(Error::backed_out()));
            }
            match place.ticket {
                Some(ticket) if !is_usable => status.session.leave(ticket),
                Some(ticket) if !status.session.take(ticket, waker) => status.note_waiter(),
                _ => {
                    status.note_user(effect);
                    return Check::Ready(Ok(place.start(status, wait)));
                }
            }
            self.gives_up(status, wait, false).map(Err)
        })?;
        Ok(Turn { session: lock(&self.session), place, start })
    }

    /// A turn for the engine itself, whatever the state of the link.
    pub(super) fn own_turn(&self) -> Turn<'_> {
        let ticket = unique_number();
        let place = Place { core: self, ticket: Some(ticket) };
        let start = wait_for([], |waker| {
            let status = &mut *self.status();
            if status.session.take(ticket, waker) {
                return Check::Ready(place.start(status, &Wait::new()));
            }
            status.note_waiter();
            Check::Pending(None)
        });
        Turn { session: lock(&self.session), place, start }
    }
}

impl<'a> Turn<'a> {
    pub(crate) fn core(&self) -> &'a Core {
        self.place.core
    }

    /// How long an MQGET may wait.
    pub(crate) fn slice(&self) -> Duration {
        self.start.slice
    }

    /// Allows the call a second for each MiB that it can carry, before it counts as unanswered.
    pub(crate) fn allow_for(&self, bytes: usize) {
        let allowance = Duration::from_secs((bytes >> 20) as u64);
        if !allowance.is_zero() {
            self.place
                .set_answer_due(&mut self.core().status(), Some(Instant::now() + self.slice() + allowance));
        }
    }

    pub(crate) fn note_empty_look(&self) {
        self.core().status().sharing.note_empty_look(self.start.time.elapsed().saturating_sub(self.slice()));
    }

    /// Logs a warning once the turn is over.
    pub(crate) fn warn(&self, warning: Error) {
        self.core().status().outbox.warn(warning);
    }

    /// Gives up the link, because only a new one is sure to be clean.
    pub(super) fn lose_link(&self, cause: Error) {
        self.core().change(|status| status.report(self.link_number, Input::Lost(cause)));
    }

    /// Acts on the verdict. `Continue` means that the call is to be made again.
    pub(super) fn judge(&mut self, effect: Effect, error: Error) -> ControlFlow<Error, Error> {
        let (Some(verb), Some(reason)) = (error.failed_verb(), error.reason()) else {
            return ControlFlow::Break(error);
        };
        let verdict = verdict(verb, effect, reason, self.start.had_work);
        if verdict != Verdict::Fail {
            self.core().status().work.lose();
            // MQ may answer 2003 until it sees MQBACK.
            if let Some(cause) =
                if reason.ends_link() { Some(error.clone()) } else { self.link.back_out().err() }
            {
                self.lose_link(cause);
            }
        }
        match verdict {
            Verdict::Again => ControlFlow::Continue(error),
            Verdict::BackedOut => ControlFlow::Break(error.into_backed_out()),
            Verdict::OutcomeUnknown => ControlFlow::Break(
                error.meaning(ErrorKind::OutcomeUnknown, "the call may or may not have taken effect"),
            ),
            Verdict::Fail => ControlFlow::Break(error),
        }
    }
}

impl Deref for Turn<'_> {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl DerefMut for Turn<'_> {
    fn deref_mut(&mut self) -> &mut Session {
        &mut self.session
    }
}
