//! When a caller stops waiting, and how gets that wait share the connection.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::status::Status;
use crate::engine::{Core, Holder};
use crate::types::{Backoff, Cancel, Check, Error, ErrorKind, GetOptions, Result, SLICE, Signal, wait_for};

/// A caller whose time is up still waits this long, in all, for an obstacle to clear. So a blip fails nobody.
pub(super) const GRACE: Duration = Duration::from_millis(700);
/// For this long after the connection was shared, gets do not wait inside MQ.
const SHARED_FOR: Duration = Duration::from_millis(500);
/// The pause between a get's looks at a shared connection grows with its wait, between these.
const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(32);
/// For each look that finds nothing, the connection is left to others for at least this many times as long.
const IDLE_SHARE: u32 = 4;

thread_local! {
    static SCOPE: RefCell<Option<Cancel>> = const { RefCell::new(None) };
}

/// How long a caller is prepared to wait.
#[derive(Clone)]
pub(crate) struct Wait {
    started: Instant,
    deadline: Option<Instant>,
    tokens: [Option<Cancel>; 2],
    /// A wait for a message ends as soon as it is cancelled. Any other call goes on unless something is in its way.
    is_for_message: bool,
}

impl Wait {
    /// For a call with no deadline.
    pub(crate) fn new() -> Self {
        let scope = SCOPE.try_with(|scope| scope.borrow().clone()).ok().flatten();
        Self { tokens: [scope, None], ..Self::unscoped() }
    }

    /// For a task, which has nothing to do with the [scope](Self::scope) of the thread that polls it.
    pub(crate) fn unscoped() -> Self {
        Self { started: Instant::now(), deadline: None, tokens: [None, None], is_for_message: false }
    }

    pub(crate) fn at_most(self, limit: Duration) -> Self {
        Self { deadline: self.started.checked_add(limit), ..self }
    }

    pub(crate) fn for_get(mut self, options: &GetOptions) -> Self {
        self.tokens[1].clone_from(&options.cancel);
        Self { is_for_message: !options.wait.is_zero(), ..self.at_most(options.wait) }
    }

    /// For one look on behalf of this wait.
    pub(crate) fn one_slice(&self) -> Self {
        Self { is_for_message: self.is_for_message, ..Self::new().at_most(self.left().min(SLICE)) }
    }

    /// Runs `job`, and has `token` end the waits of the calls that it makes on this thread.
    pub(crate) fn scope<T>(token: Option<&Cancel>, job: impl FnOnce() -> T) -> T {
        struct Restore(Option<Cancel>);
        impl Drop for Restore {
            fn drop(&mut self) {
                SCOPE.set(self.0.take());
            }
        }
        let _restore = Restore(SCOPE.replace(token.cloned()));
        job()
    }

    pub(crate) fn left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// What a get makes of a wait that ran out before MQ could be asked. Only MQ can say that a queue is empty.
    pub(crate) fn expired<T: Default>(&self, error: Error) -> Result<T> {
        match error.kind() {
            ErrorKind::TimedOut if self.is_for_message => Ok(T::default()),
            ErrorKind::TimedOut => Err(Error::new(ErrorKind::Transient, error)),
            _ => Err(error),
        }
    }
}

#[derive(Default)]
pub(super) struct Sharing {
    waiting_gets: u32,
    last_shared: Option<Instant>,
    /// How long the last look that found nothing took.
    empty_look: Duration,
}

impl Sharing {
    pub(super) fn note_shared(&mut self) {
        self.last_shared = Some(Instant::now());
    }

    fn is_shared(&self, now: Instant) -> bool {
        self.last_shared.is_some_and(|then| now - then < SHARED_FOR)
    }

    /// Notes that a call begins, and says how long it may wait inside MQ.
    pub(super) fn begin_call(&mut self, wait: &Wait, now: Instant) -> Duration {
        if self.waiting_gets > u32::from(wait.is_for_message) {
            self.last_shared = Some(now);
        }
        if !wait.is_for_message || self.is_shared(now) {
            return Duration::ZERO;
        }
        wait.deadline.map_or(SLICE, |deadline| SLICE.min(deadline - now))
    }

    pub(super) fn note_empty_look(&mut self, took: Duration) {
        // One stall must not pass for the usual round trip.
        self.empty_look = took.min(SHORTEST_PAUSE.max(self.empty_look * 2));
    }
}

/// Counts a get as waiting for as long as it lives.
pub(crate) struct WaitingGet<'a>(&'a Core);

impl Drop for WaitingGet<'_> {
    fn drop(&mut self) {
        self.0.status().sharing.waiting_gets -= 1;
    }
}

impl Core {
    pub(crate) fn count_waiting_get(&self, wait: &Wait) -> Option<WaitingGet<'_>> {
        wait.is_for_message.then(|| {
            self.status().sharing.waiting_gets += 1;
            WaitingGet(self)
        })
    }

    /// Keeps gets from waiting inside MQ for a while, because their callers have other things to do.
    pub(crate) fn note_shared(&self) {
        self.status().sharing.note_shared();
    }

    /// How long a get that found nothing rests before it looks again, or `None` if its time is up.
    pub(crate) fn pause_between_looks(&self, wait: &Wait) -> Option<Duration> {
        let left = wait.left();
        let sharing = &self.status().sharing;
        if left.is_zero() || !sharing.is_shared(Instant::now()) {
            return (!left.is_zero()).then_some(Duration::ZERO);
        }
        let own = (wait.started.elapsed() / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let pause = own.max(sharing.empty_look * sharing.waiting_gets * 2 * IDLE_SHARE);
        // Drawn from the upper half, so that gets that began together do not look together.
        Some(Backoff::Exponential { first: pause, cap: pause }.draw(0).min(left))
    }

    /// All that can end a wait on this connection.
    pub(crate) fn signals<'a>(&'a self, wait: &'a Wait) -> impl Iterator<Item = &'a Signal> + Clone + Send {
        [&self.changed, self.cancel.signal()]
            .into_iter()
            .chain(wait.tokens.iter().flatten().map(Cancel::signal))
    }

    fn is_cancelled(&self, wait: &Wait) -> bool {
        self.cancel.is_cancelled() || wait.tokens.iter().flatten().any(Cancel::is_cancelled)
    }

    /// Fails if this is a wait for a message, and has been cancelled.
    pub(crate) fn check_cancel(&self, wait: &Wait) -> Result<()> {
        if wait.is_for_message && self.is_cancelled(wait) { Err(self.cancellation()) } else { Ok(()) }
    }

    fn cancellation(&self) -> Error {
        self.ending().unwrap_or_else(Error::cancelled)
    }

    /// Ready when `until` has come, or with an error when the wait is cancelled.
    pub(crate) fn check_pause(&self, wait: &Wait, until: Instant) -> Check<Result<()>> {
        Check::until(self.is_cancelled(wait), Some(until))
            .map(|is_cancelled| if is_cancelled { Err(self.cancellation()) } else { Ok(()) })
    }

    pub(crate) fn pause(&self, wait: &Wait, duration: Duration) -> Result<()> {
        let until = Instant::now() + duration;
        wait_for(self.signals(wait), |_| self.check_pause(wait, until))
    }

    /// Ready when a call has gone unanswered for the silence limit, which an outage suspends.
    pub(super) fn silence(&self, status: &Status) -> Check<Error> {
        let limit = self.silence_limit();
        let is_cut_off = status.link().should_answer();
        let due = status.answer_due().filter(|_| is_cut_off).unwrap_or_else(Instant::now);
        Check::until(false, due.checked_add(limit))
            .map(|_| Error::new(ErrorKind::Transient, format_args!("MQ has not answered for {limit:?}")))
    }

    pub(crate) fn check_silence(&self) -> Check<Error> {
        self.silence(&self.status())
    }

    /// Like [`gives_up`](Self::gives_up), for a get that another task is making for the caller.
    pub(crate) fn get_gives_up(&self, wait: &Wait) -> Check<Error> {
        self.gives_up(&self.status(), wait, true)
    }

    /// Ready when a caller that is waiting for its turn, or for the unit of work, should stop.
    ///
    /// A line of single calls is no obstacle, since it keeps moving.
    pub(super) fn gives_up(&self, status: &Status, wait: &Wait, needs_work: bool) -> Check<Error> {
        let is_cancelled = self.is_cancelled(wait);
        if let Some(error) = status.ending() {
            return Check::Ready(error);
        }
        if is_cancelled && wait.is_for_message {
            return Check::Ready(Error::cancelled());
        }
        let silent_at = match self.silence(status) {
            Check::Pending(time) => time,
            silent => return silent,
        };
        let earliest = |time: Option<Instant>| Check::Pending(time.into_iter().chain(silent_at).min());
        if !is_cancelled && !wait.left().is_zero() {
            return earliest(wait.deadline);
        }
        let transaction = status.owner.as_ref().filter(|owner| needs_work && owner.holder != Holder::Call);
        let obstacles = [
            (!status.link().is_usable()).then_some((status.last_break, "the connection is not up")),
            status.answer_due().map(|due| (due, "MQ is not answering another call")),
            status.delivery.callback.as_ref().map(|callback| (callback.since, "a consumer is running")),
            transaction.map(|owner| (owner.since.min(wait.started), "a transaction holds the unit of work")),
        ];
        match obstacles.into_iter().flatten().min() {
            Some((since, _)) if since.elapsed() < GRACE => earliest(Some(since + GRACE)),
            Some(_) if is_cancelled => Check::Ready(Error::cancelled()),
            Some((_, why)) => Check::Ready(Error::new(
                ErrorKind::TimedOut,
                format_args!("the call was not made in time: {why}"),
            )),
            None => earliest(Some(Instant::now() + SLICE)),
        }
    }
}
