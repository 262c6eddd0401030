//! A message in hand, and the messages that share its unit of work.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use mqi_sys::{MQFB_APPL_FIRST, MQRC_BACKOUT_THRESHOLD_REACHED};

use super::backlog::Lane;
use super::decision::Outcome;
use super::failure::stated_outcome;
use super::health::Permit;
use crate::client::Trail;
use crate::types::{BoxError, Error, ErrorKind, Message, Reason, Result, unique_number};

/// The messages of one unit of work.
#[derive(Default)]
pub(crate) struct Round {
    pub(crate) jobs: Vec<Job>,
    /// Held while no other worker may take a message.
    pub(super) permit: Option<Permit>,
}

impl Round {
    /// For a message that was got without a reader.
    pub(crate) fn of(message: Message) -> Self {
        Self { jobs: vec![Job::new(message, None, true)], permit: None }
    }
}

pub(crate) struct Job {
    pub(crate) message: Message,
    /// Its place among the messages that this service has taken.
    pub(super) order: u64,
    pub(super) key: Option<u64>,
    pub(super) taken: Instant,
    pub(super) is_in_work: bool,
    /// Whether this service has backed it out before.
    pub(super) is_known: bool,
    pub(super) has_met_handler: bool,
    /// The most messages that may share its unit of work.
    pub(super) largest_round: usize,
    /// `None` while it waits for the handler.
    pub(super) outcome: Option<Outcome>,
    pub(super) cause: Cause,
    /// What its postponement holds back, if not its key or else everything.
    pub(super) lane: Option<Lane>,
    pub(super) reply: Option<Message>,
    /// Whether the handler has succeeded with it in this round.
    pub(super) succeeded: bool,
    /// Whether a backout undoes nothing that the handler did, so that the handler need not run again.
    pub(super) is_finished: bool,
    /// The handler's time and error, until they have been reported.
    pub(super) run: Option<(Duration, Option<BoxError>)>,
}

/// Why a message failed, as it is written on the moved message.
#[derive(Clone)]
pub(super) struct Cause {
    pub(super) reason: Reason,
    pub(super) text: String,
}

impl Cause {
    pub(super) fn out_of_tries(text: impl Into<String>) -> Self {
        Self { reason: Reason(MQRC_BACKOUT_THRESHOLD_REACHED), text: text.into() }
    }

    pub(super) fn of(error: &Error, otherwise: Reason) -> Self {
        Self { reason: error.reason().unwrap_or(otherwise), text: error.to_string() }
    }
}

impl Job {
    pub(super) fn new(message: Message, key: Option<u64>, is_in_work: bool) -> Self {
        Self {
            message,
            order: unique_number(),
            key,
            taken: Instant::now(),
            is_in_work,
            is_known: false,
            has_met_handler: false,
            largest_round: usize::MAX,
            outcome: None,
            cause: Cause::out_of_tries(""),
            lane: None,
            reply: None,
            succeeded: false,
            is_finished: false,
            run: None,
        }
    }

    pub(crate) fn needs_handler(&self) -> bool {
        self.outcome.is_none()
    }

    pub(crate) fn is_done(&self) -> bool {
        self.outcome == Some(Outcome::Done)
    }

    /// Takes in what the handler gave. `trail` is what it did with its transaction.
    pub(crate) fn finish(&mut self, result: Result<Option<Message>, BoxError>, trail: Trail, took: Duration) {
        let (outcome, error) = match result {
            Ok(reply) => {
                (self.reply, self.succeeded, self.is_finished) = (reply, true, !trail.was_used);
                (Outcome::Done, None)
            }
            Err(error) => {
                let unstated = if trail.met_passing_trouble { Outcome::TryLater } else { Outcome::Failed };
                let outcome = stated_outcome(&*error, |id| id == self.message.id()).unwrap_or(unstated);
                self.cause = Cause::out_of_tries(error.to_string());
                if outcome == Outcome::Rejected {
                    self.cause.reason = Reason(MQFB_APPL_FIRST);
                }
                if trail.has_failed_reply {
                    self.lane = Some(Lane::of_replies(&self.message));
                }
                (outcome, Some(error))
            }
        };
        (self.outcome, self.run, self.has_met_handler) = (Some(outcome), Some((took, error)), true);
    }

    /// Takes in that its unit of work could not be committed.
    pub(super) fn fail_commit(&mut self, error: &Error, is_alone: bool) {
        self.succeeded = false;
        self.cause = Cause::of(error, Reason::BACKED_OUT);
        self.outcome = Some(match error.kind() {
            ErrorKind::Transient | ErrorKind::Fatal | ErrorKind::InvalidInput if !is_alone => {
                Outcome::BatchFailed
            }
            ErrorKind::Transient => Outcome::TryLater,
            ErrorKind::Fatal | ErrorKind::InvalidInput => Outcome::Failed,
            _ => Outcome::Interrupted,
        });
    }
}

/// The jobs in lanes that can run side by side. Each lane keeps its order, and ends at its first failure.
pub(crate) fn by_key(jobs: Vec<&mut Job>) -> Vec<Vec<&mut Job>> {
    let (mut lanes, mut places) = (Vec::new(), HashMap::new());
    for job in jobs {
        let place = job.key.map_or(lanes.len(), |key| *places.entry(key).or_insert(lanes.len()));
        lanes.resize_with(lanes.len().max(place + 1), Vec::new);
        lanes[place].push(job);
    }
    lanes
}

/// Lends a batch handler the messages of some jobs, in one slice.
pub(crate) struct Batch<'a> {
    pub(crate) messages: Vec<Message>,
    jobs: Vec<&'a mut Job>,
}

impl<'a> Batch<'a> {
    pub(crate) fn new(mut jobs: Vec<&'a mut Job>) -> Self {
        Self { messages: jobs.iter_mut().map(|job| std::mem::take(&mut job.message)).collect(), jobs }
    }

    /// Like [`Job::finish`]. An error is reported with the first message.
    pub(crate) fn finish(mut self, result: Result<(), BoxError>, trail: Trail, took: Duration) {
        self.give_back();
        let Some((first, rest)) = self.jobs.split_first_mut() else { return };
        first.finish(result.map(|()| None), trail, took);
        match first.outcome {
            Some(Outcome::Done) => rest.iter_mut().for_each(|job| job.finish(Ok(None), trail, took)),
            // An outage is the same for all. Anything else may be the fault of one.
            Some(Outcome::TryLater) if !trail.has_failed_reply => {}
            Some(Outcome::Failed | Outcome::Rejected | Outcome::TryLater) if !rest.is_empty() => {
                self.jobs
                    .iter_mut()
                    .for_each(|job| (job.outcome, job.lane) = (Some(Outcome::BatchFailed), None));
            }
            _ => {}
        }
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.give_back();
    }
}

impl Batch<'_> {
    fn give_back(&mut self) {
        self.jobs.iter_mut().zip(self.messages.drain(..)).for_each(|(job, message)| job.message = message);
    }
}
