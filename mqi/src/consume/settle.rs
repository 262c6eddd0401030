//! Carries out the decision about each message of a round. Every front end ends its rounds here.

use std::collections::HashSet;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::answer;
use super::decision::{Action, Outcome, Traps};
use super::history::BETWEEN_TRIES;
use super::identity::{Identity, get_again, get_original};
use super::job::{Job, Round};
use super::quarantine;
use super::reader::Reader;
use super::step::Step;
use crate::client::Transaction;
use crate::types::{Error, ErrorKind, Feedback, GetOptions, OpenOptions, Report, Result};

/// A backout hands the message to any program that is waiting, which may keep it for a try.
const WAIT_FOR_RIVAL: Duration = Duration::from_millis(600);

impl Reader {
    /// Reports the handler's runs that have not been reported.
    pub(super) fn report(&self, jobs: &mut [Job]) {
        for job in jobs {
            if let Some((duration, error)) = job.run.take() {
                self.queue.counts().handled(duration, error.is_some());
                self.rules.tell(Step::Handled { request: &job.message, duration });
                error.inspect(|error| self.rules.tell(Step::HandlerFailed { request: &job.message, error }));
            }
        }
    }

    /// Commits the round if all of it is done, and else backs it out. Returns whether it committed.
    pub(crate) fn settle(
        &self,
        tx: &mut Transaction<'_>,
        round: &mut Round,
        options: &GetOptions,
    ) -> Result<bool> {
        let jobs = &mut round.jobs[..];
        self.report(jobs);
        let committed =
            if jobs.iter().all(Job::is_done) { self.commit(tx, jobs, options) } else { Ok(false) };
        if !matches!(committed, Ok(true)) {
            self.back_out(tx, jobs, options);
        }
        round.permit = None;
        self.desk.in_hand.store(0, Ordering::Relaxed);
        committed
    }

    fn commit(&self, tx: &mut Transaction<'_>, jobs: &mut [Job], options: &GetOptions) -> Result<bool> {
        if let Err(error) = tx.commit_so_far() {
            if let [job] = jobs
                && job.has_reply_in(&error)
            {
                self.fail_reply(job, &error);
                return Ok(false);
            }
            let is_alone = jobs.len() == 1;
            jobs.iter_mut().for_each(|job| job.fail_commit(&error, is_alone));
            return Err(error);
        }
        for job in jobs {
            self.forget(job, options);
            self.rules.tell(Step::Answered { request: &job.message, replied: job.reply.is_some() });
        }
        Ok(true)
    }

    fn forget(&self, job: &Job, options: &GetOptions) {
        self.rules.health.board().history.forget(|| self.place(options), job);
    }

    fn back_out(&self, tx: &mut Transaction<'_>, jobs: &mut [Job], options: &GetOptions) {
        let (place, round) = (self.place(options), jobs.len());
        let may_be_near_trap = |job: &Job| job.message.backout_count().saturating_add(1) >= Traps::FIRST_NEAR;
        let needs_threshold =
            jobs.iter().any(|job| job.outcome == Some(Outcome::Failed) || may_be_near_trap(job));
        let threshold = needs_threshold.then(|| self.threshold().ok()).flatten().unwrap_or(u32::MAX);
        let mut conclude = |job: &mut Job| {
            // A failure during shutdown may be the shutdown's doing.
            if job.outcome == Some(Outcome::Failed) && job.is_in_work && self.rules.shutdown().is_cancelled()
            {
                job.outcome = Some(Outcome::Interrupted);
            }
            self.rules.health.board().history.conclude(place, job, round, threshold)
        };
        let actions: Vec<_> = jobs.iter_mut().map(&mut conclude).collect();
        if actions.contains(&Action::RetryInPlace) {
            self.rules.shutdown().wait(BETWEEN_TRIES);
        }
        tx.start_over();
        for (job, action) in jobs.iter().zip(actions) {
            match action {
                Action::Move => self.remove(tx, job, options),
                _ if job.is_in_work => self.pass_trap(tx, job, options, Traps { threshold }),
                _ => {}
            }
            tx.start_over();
        }
    }

    /// Makes a new round of the messages of a backed-out one that only need a commit. Returns whether it could.
    pub(super) fn take_finished(
        &self,
        tx: &mut Transaction<'_>,
        round: &mut Round,
        options: &GetOptions,
    ) -> Result<bool> {
        let mut held_keys = HashSet::new();
        round.jobs.retain(|job| {
            let is_ready =
                job.is_done() && job.is_finished && job.is_in_work && !held_keys.contains(&job.key);
            held_keys.extend((!is_ready && job.key.is_some()).then_some(job.key));
            is_ready
        });
        for job in &round.jobs {
            if get_again(tx, &self.queue, &job.message, options, Duration::ZERO)?.is_none() {
                return Ok(false);
            }
        }
        Ok(!round.jobs.is_empty())
    }

    /// Backs a message out again and again, until its count is clear of the next trap.
    fn pass_trap(&self, tx: &mut Transaction<'_>, job: &Job, options: &GetOptions, traps: Traps) {
        let (mut count, mut backouts) = (job.message.backout_count().saturating_add(1), 0);
        // On z/OS the count stops at 255.
        while traps.is_near(count)
            && let Ok(Some(again)) = get_again(tx, &self.queue, &job.message, options, Duration::ZERO)
            && again.backout_count() >= count
        {
            tx.start_over();
            (count, backouts) = (again.backout_count().saturating_add(1), backouts + 1);
        }
        self.backlog(options, |backlog| {
            backlog.record(Identity::of(&job.message)).map(|record| record.next_count += backouts)
        });
    }

    fn remove(&self, tx: &mut Transaction<'_>, job: &Job, options: &GetOptions) {
        let request = &job.message;
        match self.move_original(tx, job, options) {
            Ok(Some(queue)) => {
                self.forget(job, options);
                self.queue.counts().moved();
                self.rules.tell(Step::Removed { request, queue: queue.as_deref(), reason: job.cause.reason });
            }
            // It is moved when it is next seen.
            Ok(None) => {}
            Err(error) if error.is_interruption() => {
                self.end_claim(options, Identity::of(request), |_| Some(Duration::ZERO));
                self.rules.tell(Step::Interrupted { error: &error });
            }
            Err(error) => {
                self.end_claim(options, Identity::of(request), |record| {
                    // The handler gets it again, unless it may be the one that kills the program.
                    record.sentence.take_if(|_| job.has_met_handler);
                    record.next_count = record.next_count.saturating_add(1);
                    Some(record.next_long_delay())
                });
                self.rules.tell(Step::NotRemoved { request, error: &error });
            }
        }
    }

    /// Gives `None` if the message is no longer there, and else where it went.
    fn move_original(
        &self,
        tx: &mut Transaction<'_>,
        job: &Job,
        options: &GetOptions,
    ) -> Result<Option<Option<String>>> {
        let access = OpenOptions::new().input_shared().save_context();
        let open = |access| self.queue.open_again(&access).and_then(Result::ok);
        let with_context =
            job.is_in_work.then(|| open(access.clone().browse()).or_else(|| open(access))).flatten();
        let from = with_context.as_ref().unwrap_or(&self.queue);
        let original = match job.is_in_work {
            true => match get_original(tx, from, &job.message, options, Duration::ZERO)? {
                None => get_original(tx, from, &job.message, options, WAIT_FOR_RIVAL)?,
                found => found,
            },
            false => Some(job.message.clone()),
        };
        let Some(original) = original else { return Ok(None) };
        let queue = quarantine::put_away(tx, from, &self.queue.name(), original, &job.cause)?;
        answer::report(tx, &self.queue, job, Report::FAILURE, Feedback::FAILED)?;
        tx.commit_so_far().map(|()| Some(queue))
    }

    /// Fails only where it is worth asking again. Lacking the authority just costs the queue's own setting.
    pub(super) fn threshold(&self) -> Result<u32> {
        match quarantine::backout_threshold(&self.queue) {
            Ok(threshold @ 1..) => Ok(threshold.unsigned_abs()),
            Err(error) if !is_refusal(&error) => Err(error),
            _ => Ok(self.rules.default_threshold),
        }
    }
}

/// Whether a call failed for a reason that lasts.
pub(super) fn is_refusal(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Fatal | ErrorKind::InvalidInput)
}
