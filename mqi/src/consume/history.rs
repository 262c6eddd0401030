//! The memory of a service, which all its workers share. It gives the decision its facts, and notes the result.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

use super::backlog::{Aside, Backlog, Lane, Record};
use super::decision::{Action, Facts, Outcome, decide};
use super::identity::Identity;
use super::job::Job;
use super::pace::Pace;
use crate::types::{Backoff, Message, unique_number};

/// Spreads a message's tries, so that a blip cannot use them up.
pub(super) const BETWEEN_TRIES: Duration = Duration::from_millis(400);
const POSTPONED: Backoff =
    Backoff::Exponential { first: Duration::from_millis(20), cap: Duration::from_secs(2) };
const OUT_OF_TRIES: Backoff = Backoff::Exponential { first: BETWEEN_TRIES, cap: Duration::from_secs(5) };
const IMMOVABLE: Backoff =
    Backoff::Exponential { first: Duration::from_secs(2), cap: Duration::from_secs(60) };
/// Long enough for the reader that condemned a message to move it.
const BEING_MOVED: Duration = Duration::from_secs(1);

/// Stands for a queue manager, and a choice among the messages of its queue.
pub(super) type Place = u64;

#[derive(Default)]
pub(super) struct History {
    pub(super) backlogs: HashMap<Place, Backlog>,
    pub(super) pace: Pace,
    /// When a reply queue first refused a reply, if nothing has been committed since.
    replies_refused_since: Option<SystemTime>,
}

impl Record {
    /// The wait before another try at a message that can be neither handled nor moved.
    pub(super) fn next_long_delay(&mut self) -> Duration {
        self.touched = Instant::now();
        self.failed_moves += 1;
        IMMOVABLE.wait(self.failed_moves - 1, 1.0)
    }

    fn delay(&mut self, backoff: Backoff) -> Duration {
        self.delays += 1;
        backoff.wait(self.delays - 1, 1.0)
    }

    /// Counts a failure as a try, with the backouts of other programs before it.
    fn count_failure(&mut self, message: &Message, threshold: u32, pace: &mut Pace) {
        let by_others = message.backout_count().saturating_sub(self.next_count);
        // If so many had been tries, the message would have been moved.
        let by_others = if by_others < threshold { by_others } else { 0 };
        let is_first = self.first_failure.is_none();
        if self.cohort.take_if(|cohort| cohort.is_cleared()).is_some() || self.is_blamed && pace.is_down() {
            (self.is_blamed, self.tries, self.first_failure) = (false, 0, None);
        }
        let first_failure = *self.first_failure.get_or_insert_with(Instant::now);
        if !self.is_blamed && pace.has_succeeded_since(first_failure) {
            (self.is_blamed, self.delays) = (true, 0);
            // Its failures so far may have been an outage, which has only now ended.
            if self.cohort.as_ref().is_some_and(|cohort| cohort.has_several()) {
                self.tries = self.tries.min(1);
            }
        }
        if !self.is_blamed {
            self.cohort = Some(pace.note_failure(Identity::of(message), false));
            pace.note_new_failures(is_first.into());
        }
        self.tries = self.tries.saturating_add(by_others + 1);
    }
}

impl History {
    pub(super) fn set_aside(&self) -> usize {
        self.backlogs.values().map(|backlog| backlog.set_aside().count()).sum()
    }

    pub(super) fn paused_since(&self) -> Option<SystemTime> {
        self.pace.paused_since().or(self.replies_refused_since).filter(|_| self.set_aside() > 0)
    }

    /// While the service is slowed down, when it may take its next message.
    pub(super) fn next_probe(&self) -> Option<Instant> {
        self.pace.next_probe().filter(|_| self.set_aside() > 0)
    }

    /// Notes that a message has left its queue.
    pub(super) fn forget(&mut self, place: impl FnOnce() -> Place, job: &Job) {
        let backlog = if self.backlogs.is_empty() { None } else { self.backlogs.get_mut(&place()) };
        let record = backlog.and_then(|backlog| backlog.remove(&job.message));
        self.replies_refused_since = None;
        if job.succeeded {
            self.pace.note_success(job.taken, record.and_then(|record| record.cohort).as_deref());
        }
        self.backlogs.values_mut().for_each(Backlog::forget_old);
        self.backlogs.retain(|_, backlog| !backlog.is_empty());
    }

    /// Decides about a message whose round of `round` messages is not committed, and notes its backout.
    pub(super) fn conclude(&mut self, place: Place, job: &Job, round: usize, threshold: u32) -> Action {
        self.backlogs.values_mut().for_each(Backlog::forget_old);
        let (pace, backlog) = (&mut self.pace, self.backlogs.entry(place).or_default());
        let mut record = backlog.remove(&job.message).unwrap_or_else(|| Record::new(job));
        let outcome = job.outcome.unwrap_or(Outcome::Interrupted);
        if job.succeeded {
            pace.note_success(job.taken, record.cohort.as_deref());
        }
        // Only then have the messages behind it had their chance, whatever tries other programs have used.
        let was_compared = record.first_failure.is_some() || threshold == 1;
        if outcome == Outcome::Failed {
            record.count_failure(&job.message, threshold, pace);
        }
        match (outcome, job.lane) {
            (Outcome::TryLater, None) => drop(pace.note_failure(Identity::of(&job.message), true)),
            (Outcome::TryLater, Some(_)) => {
                self.replies_refused_since.get_or_insert_with(SystemTime::now);
                if record.awaits_reply_queue() {
                    backlog.note_refused_again(job.taken.elapsed());
                }
            }
            _ => {}
        }
        let is_calm = pace.next_probe().is_none() && backlog.set_aside().next().is_none();
        let facts = Facts {
            tries: record.tries,
            threshold,
            is_to_blame: !pace.was_lately_down() && (record.is_blamed || was_compared && pace.may_guess()),
            is_only_trouble: is_calm && round == 1 && job.key.is_none(),
            is_in_work: job.is_in_work,
        };
        let action = decide(outcome, facts);
        if action == Action::Move
            && outcome == Outcome::Failed
            && !std::mem::replace(&mut record.is_blamed, true)
        {
            pace.note_guess();
        }

        let (own_key, after) = (job.key.map(Lane::Key), |delay, holds| Some(Aside::new(delay, holds)));
        let followers = own_key.or(job.lane).or(Some(Lane::All));
        record.aside = match action {
            Action::Release | Action::Halve => match record.aside {
                Some(aside) if aside.is_claimed => after(Duration::ZERO, aside.holds),
                // Others of its key may be set aside, and would come first.
                None if own_key.is_some() => after(Duration::ZERO, own_key),
                // To find it by browsing would mean passing all those again.
                None if action == Action::Halve && backlog.set_aside().next().is_some() => {
                    after(Duration::ZERO, followers)
                }
                aside => aside,
            },
            Action::RetryInPlace => None,
            Action::Commit => after(Duration::ZERO, followers),
            Action::Postpone if !job.is_known => after(Duration::ZERO, followers),
            Action::Postpone => after(record.delay(POSTPONED), followers),
            Action::SetAside if record.tries < threshold => after(BETWEEN_TRIES, own_key),
            Action::SetAside => after(record.delay(OUT_OF_TRIES), own_key),
            Action::Move => after(BEING_MOVED, own_key),
        };
        match action {
            Action::Commit | Action::Release => {}
            Action::Halve => record.largest_round = round / 2,
            _ => record.largest_round = 1,
        }
        if action == Action::Move {
            record.sentence = Some(job.cause.clone());
        }
        if job.is_finished {
            record.finished = Some(job.reply.clone());
        }
        record.next_count = job.message.backout_count().saturating_add(1);
        if record.aside.is_none() {
            // It must be found again, even if it has kept its browse mark.
            backlog.epoch = unique_number();
        }
        if job.is_in_work {
            backlog.insert(&job.message, record);
        }
        action
    }

    /// Sets aside a message that MQ cannot deliver. `job` holds only its descriptor.
    pub(super) fn note_undeliverable(&mut self, place: Place, job: &Job) {
        let mut record = Record::new(job);
        record.aside = Some(Aside::new(record.next_long_delay(), None));
        record.largest_round = 1;
        self.backlogs.entry(place).or_default().insert(&job.message, record);
    }
}
