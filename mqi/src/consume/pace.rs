//! Tells an outage from bad messages by the handler's successes, and slows a service down during one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use super::identity::Identity;

/// Each failure in a row lengthens the pause by this, so that a run of bad messages is soon passed.
const PAUSE_STEP: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// So many new messages that fail in a row look like an outage, even if a few others succeed now and then.
const WIDESPREAD: u32 = 8;
/// Nothing is moved until this long after that.
const QUIET: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Pace {
    /// When the latest message that succeeded was taken. One that was taken before a failure proves nothing.
    last_success: Option<Instant>,
    /// When a message was last blamed with no proof.
    last_guess: Option<Instant>,
    last_down: Option<Instant>,
    streak: Option<Streak>,
}

/// The failures since the last success.
struct Streak {
    first: Identity,
    failures: u32,
    /// How many of its messages had never failed before.
    newcomers: u32,
    latest: Instant,
    paused_since: Option<SystemTime>,
    cohort: Arc<Cohort>,
}

/// The messages that failed in one streak.
#[derive(Default)]
pub(super) struct Cohort {
    has_several: AtomicBool,
    /// Whether one of them has since succeeded, which shows that the streak was an outage.
    is_cleared: AtomicBool,
}

impl Cohort {
    pub(super) fn has_several(&self) -> bool {
        self.has_several.load(Relaxed)
    }

    pub(super) fn is_cleared(&self) -> bool {
        self.is_cleared.load(Relaxed)
    }
}

impl Pace {
    /// `cohort` is the message's own, if it had failed.
    pub(super) fn note_success(&mut self, taken: Instant, cohort: Option<&Cohort>) {
        cohort.inspect(|cohort| cohort.is_cleared.store(true, Relaxed));
        self.last_success = self.last_success.max(Some(taken));
        self.streak = None;
    }

    /// Notes a failure that may be an outage, or that the handler says is one.
    pub(super) fn note_failure(&mut self, message: Identity, is_outage: bool) -> Arc<Cohort> {
        let latest = Instant::now();
        let first = || Streak {
            first: message,
            failures: 0,
            newcomers: 0,
            latest,
            paused_since: None,
            cohort: Arc::default(),
        };
        let streak = self.streak.get_or_insert_with(first);
        (streak.failures, streak.latest) = (streak.failures.saturating_add(1), latest);
        streak.cohort.has_several.fetch_or(streak.first != message, Relaxed);
        if is_outage || streak.cohort.has_several() {
            streak.paused_since.get_or_insert_with(SystemTime::now);
        }
        Arc::clone(&streak.cohort)
    }

    pub(super) fn note_new_failures(&mut self, count: u32) {
        self.streak.iter_mut().for_each(|streak| streak.newcomers = streak.newcomers.saturating_add(count));
        if self.is_down() {
            self.last_down = Some(Instant::now());
        }
    }

    /// Whether a message has failed since the last success, for all that is known through no fault of its own.
    pub(super) fn is_in_doubt(&self) -> bool {
        self.streak.is_some()
    }

    pub(super) fn is_down(&self) -> bool {
        self.streak.as_ref().is_some_and(|streak| streak.newcomers >= WIDESPREAD)
    }

    pub(super) fn was_lately_down(&self) -> bool {
        self.last_down.is_some_and(|time| time.elapsed() < QUIET)
    }

    pub(super) fn has_succeeded_since(&self, time: Instant) -> bool {
        self.last_success > Some(time)
    }

    /// A lone bad message looks just like an outage. So between two successes one message may be moved, if no other
    /// is failing.
    pub(super) fn may_guess(&self) -> bool {
        self.next_probe().is_none() && self.last_guess.is_none_or(|guess| self.has_succeeded_since(guess))
    }

    pub(super) fn note_guess(&mut self) {
        self.last_guess = Some(Instant::now());
    }

    /// While the service is slowed down, when it may take its next message.
    pub(super) fn next_probe(&self) -> Option<Instant> {
        let streak = self.streak.as_ref().filter(|streak| streak.cohort.has_several())?;
        Some(streak.latest + (PAUSE_STEP * streak.failures).min(LONGEST_PAUSE))
    }

    pub(super) fn paused_since(&self) -> Option<SystemTime> {
        self.streak.as_ref()?.paused_since
    }
}
