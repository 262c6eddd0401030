//! One connection's loop of a [`Service`](super::Service).

use std::time::{Duration, Instant, SystemTime};

use super::job::{Job, Round};
use super::reader::{Next, Reader};
use super::service::Settings;
use super::step::Step;
use crate::client::{Connection, Lender, Transaction};
use crate::types::{Backoff, Cancel, ErrorKind, GetOptions, Result, SLICE};

/// Replies are invisible until their round commits, and its messages are all in memory.
const LONGEST_GATHERING: Duration = Duration::from_millis(100);
const MOST_BYTES: usize = 16 << 20;

/// Runs the application's handler on jobs, and gives each that it reaches an outcome.
pub(crate) trait Handle: FnMut(Vec<&mut Job>, &Shift<'_>) {}

impl<F: FnMut(Vec<&mut Job>, &Shift<'_>)> Handle for F {}

/// What a handler's runs need.
pub(crate) struct Shift<'a> {
    pub(crate) work: &'a Lender,
    pub(crate) reader: &'a Reader,
    pub(crate) in_flight: usize,
    /// Cancelled when the work in hand has been given up.
    pub(crate) abort: &'a Cancel,
    /// Cancelled halfway through the grace, after which no handler is started.
    pub(crate) last_call: &'a Cancel,
}

pub(super) struct Worker<'a, H> {
    pub(super) reader: Reader,
    pub(super) connection: Connection,
    pub(super) settings: &'a Settings,
    pub(super) handle: &'a mut H,
}

impl<H: Handle> Worker<'_, H> {
    pub(super) fn run(mut self) -> Result<()> {
        let rules = &self.settings.rules;
        // In slices, since another worker's trouble changes which message is next.
        let options = self.settings.options.clone().with_wait(SLICE).polling().cancel_with(rules.shutdown());
        let (mut interruptions, mut is_waiting) = (0, false);
        while !rules.shutdown().is_cancelled() {
            if !std::mem::replace(&mut is_waiting, true) {
                rules.tell(Step::Waiting);
            }
            let (mut tx, mut round) = (self.connection.begin_in(None), Round::default());
            let gathered = self.gather(&mut tx, &mut round, &options);
            is_waiting = round.jobs.is_empty() && gathered.is_ok();
            let settled =
                if round.jobs.is_empty() { Ok(()) } else { self.finish(&mut tx, &mut round, &options) };
            drop(tx);
            let (error, may_pass) = match (gathered, settled) {
                (Ok(pause), Ok(())) => {
                    if std::mem::take(&mut interruptions) > 0 {
                        rules.health.board().failing_since = None;
                    }
                    rules.shutdown().wait(if is_waiting { pause } else { Duration::ZERO });
                    continue;
                }
                // A failed commit is an outcome of its messages.
                (_, Err(error)) => (error, self.connection.core.ending().is_none()),
                (Err(error), _) => (
                    error.clone(),
                    error.is_retryable()
                        || matches!(error.kind(), ErrorKind::OutcomeUnknown | ErrorKind::TimedOut),
                ),
            };
            if !may_pass {
                return Err(error);
            }
            rules.tell(Step::Interrupted { error: &error });
            if round.jobs.is_empty() && error.is_refusal_by_mq() {
                rules.health.board().failing_since.get_or_insert_with(SystemTime::now);
            }
            if round.jobs.is_empty() || error.kind() == ErrorKind::BackedOut {
                rules.shutdown().wait(Backoff::DEFAULT.wait(interruptions, 0.0));
                interruptions += 1;
            }
        }
        self.connection.core.ending().map_or(Ok(()), Err)
    }

    /// Fills a round. Gives the time to rest if it stays empty.
    fn gather(
        &mut self,
        tx: &mut Transaction<'static>,
        round: &mut Round,
        options: &GetOptions,
    ) -> Result<Duration> {
        let (mut limit, mut bytes, mut began) = (self.settings.batch.max(self.settings.in_flight), 0, None);
        loop {
            match self.reader.look(tx, round, options)? {
                Next::Found => {}
                Next::Later(Duration::ZERO)
                    if began.is_some_and(|began: Instant| began.elapsed() < LONGEST_GATHERING) =>
                {
                    continue;
                }
                Next::Later(pause) => return Ok(pause),
                Next::Empty => return Ok(Duration::ZERO),
            }
            let began = *began.get_or_insert_with(Instant::now);
            if !self.settings.gathers_first {
                self.handle(tx, round);
            }
            let newest = &round.jobs[round.jobs.len() - 1];
            (limit, bytes) = (limit.min(newest.largest_round), bytes + newest.message.body().len());
            let can_commit = round.jobs.iter().all(|job| job.needs_handler() || job.is_done());
            let is_full =
                round.jobs.len() >= limit || bytes >= MOST_BYTES || began.elapsed() > LONGEST_GATHERING;
            if is_full || !can_commit || self.settings.rules.shutdown().is_cancelled() {
                return Ok(Duration::ZERO);
            }
        }
    }

    fn handle(&mut self, tx: &mut Transaction<'static>, round: &mut Round) {
        let jobs: Vec<_> = round.jobs.iter_mut().filter(|job| job.needs_handler()).collect();
        if !jobs.is_empty() && !tx.is_backed_out() {
            let Settings { in_flight, abort, last_call, .. } = self.settings;
            tx.lend(|work| {
                (self.handle)(
                    jobs,
                    &Shift { work, reader: &self.reader, in_flight: *in_flight, abort, last_call },
                )
            });
            self.reader.report(&mut round.jobs);
        }
    }

    fn finish(
        &mut self,
        tx: &mut Transaction<'static>,
        round: &mut Round,
        options: &GetOptions,
    ) -> Result<()> {
        if self.settings.gathers_first {
            self.handle(tx, round);
        }
        if !self.settle(tx, round, options)? && self.settings.rules.shutdown().is_cancelled() {
            // There will be no later round to commit what was finished.
            if self.reader.take_finished(tx, round, options)? {
                self.settle(tx, round, options)?;
            }
        }
        Ok(())
    }

    fn settle(&self, tx: &mut Transaction<'static>, round: &mut Round, options: &GetOptions) -> Result<bool> {
        if round.jobs.iter().all(Job::is_done) && !tx.is_backed_out() {
            self.reader.answer(tx, &mut round.jobs);
        }
        self.reader.settle(tx, round, options)
    }
}
