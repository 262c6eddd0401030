//! A relay's loop.

use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

use super::batch::{Batcher, Sent};
use super::stop::Rows;
use super::{Outbox, Relay, keys};
use crate::client::{Checkpoint, Connection};
use crate::consume::{Desk, Post};
use crate::types::{Backoff, BoxError, Error, ErrorKind, Result, contain};

/// The most rows that are fetched only to be passed over.
const MOST_PASSED: usize = 10_000;
/// Spares the database: 10,000 rows that wait are fetched once a second.
const REST_PER_PASSED_ROW: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

struct Shift<'a, O> {
    relay: &'a Relay,
    desk: &'a Desk,
    outbox: O,
    connection: &'a Connection,
    batcher: Batcher<'a>,
    stage: Stage,
    /// The turns that have failed since this relay or another last committed.
    failures: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Read,
    Mark,
    Send,
}

pub(super) enum Trouble {
    Database(BoxError),
    Mq(Error),
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self::Mq(error)
    }
}

pub(super) fn relay(relay: &Relay, outbox: impl Outbox) -> Result<()> {
    if relay.batch == 0 {
        return Err(Error::invalid("a relay's batch must have at least 1 row"));
    }
    let desk = &relay.health.add_desk();
    let outcome = relay.health.connect(&relay.options, &relay.options.cancel).and_then(|ref connection| {
        desk.set(Post::At(connection.watch()));
        let batcher = Batcher::new(relay, connection);
        Shift { relay, desk, outbox, connection, batcher, stage: Stage::Mark, failures: 0 }.run()
    });
    desk.set(Post::Left);
    if let Err(error) = &outcome {
        relay.health.board().last_error = Some(error.to_string());
    }
    if relay.stop.shutdown.is_cancelled() { relay.stop.outcome() } else { outcome }
}

impl<O: Outbox> Shift<'_, O> {
    fn run(mut self) -> Result<()> {
        let (relay, mut checkpoint) = (self.relay, None);
        while !relay.stop.is_due() {
            let turn = self.turn(&mut checkpoint);
            self.desk.in_hand.store(0, Ordering::Relaxed);
            if !relay.stop.is_due() {
                relay.stop.abort.wait(turn.or_else(|trouble| self.endure(trouble))?);
                self.connection.core.ending().map_or(Ok(()), Err)?;
            }
        }
        Ok(())
    }

    /// Gives the time to rest, unless the trouble is for good.
    fn endure(&mut self, trouble: Trouble) -> Result<Duration> {
        let story = match trouble {
            // With several relays, this is the usual end of a turn.
            Trouble::Mq(error) if error.kind() == ErrorKind::BackedOut && self.failures < 3 => {
                log::debug!("the relay {} starts its batch again: {error}", self.relay.name);
                self.failures += 1;
                return Ok(self.relay.poll_interval);
            }
            Trouble::Mq(error)
                if error.is_retryable()
                    || matches!(error.kind(), ErrorKind::OutcomeUnknown | ErrorKind::TimedOut) =>
            {
                error.to_string()
            }
            Trouble::Mq(error) => return Err(error),
            Trouble::Database(error) => format!("its outbox failed: {error}"),
        };
        self.relay.report(story);
        self.relay.health.board().failing_since.get_or_insert_with(SystemTime::now);
        self.failures += 1;
        Ok(Backoff::DEFAULT.wait(self.failures - 1, 0.0).min(LONGEST_PAUSE))
    }

    fn note_progress(&mut self) {
        (self.failures, self.relay.health.board().failing_since) = (0, None);
    }

    /// Gives the time to rest.
    fn turn(&mut self, checkpoint: &mut Option<Checkpoint>) -> Result<Duration, Trouble> {
        let Relay { health, queue, name, poll_interval, stop, .. } = self.relay;
        let checkpoint = match checkpoint {
            Some(opened) => opened,
            None => {
                let opened = health.timing(READING, || Checkpoint::open(self.connection, queue, name))?;
                stop.note(Rows::Unmarked);
                checkpoint.insert(opened)
            }
        };
        self.catch_up(checkpoint)?;
        if stop.shutdown.is_cancelled() {
            return Ok(Duration::ZERO);
        }
        let passed_before = self.batcher.passed.min(MOST_PASSED);
        let asked = self.batcher.limit + passed_before;
        let rows = health.timing("fetch_unsent", || contain(|| self.outbox.fetch_unsent(asked)));
        let rows = rows.map_err(Trouble::Database)?;
        let is_fetch_full = rows.len() >= asked;
        self.desk.in_hand.store(rows.len().min(self.batcher.limit), Ordering::Relaxed);

        let sent = self.batcher.send(&mut self.outbox, checkpoint, rows);
        self.stage = match sent {
            Ok(Sent::Nothing) => Stage::Send,
            Ok(Sent::Batch) => Stage::Mark,
            Ok(Sent::TryAgain) | Err(_) => Stage::Read,
        };
        let passed = self.batcher.passed.min(MOST_PASSED);
        let idle = (REST_PER_PASSED_ROW * passed as u32).max(*poll_interval);
        let rest = match sent? {
            Sent::TryAgain => return Ok(Duration::ZERO),
            Sent::Batch => self.catch_up(checkpoint).map(|()| Duration::ZERO)?,
            Sent::Nothing if is_fetch_full && passed > passed_before => return Ok(Duration::ZERO),
            Sent::Nothing if is_fetch_full || self.batcher.holds_a_destination() => {
                health.board().failing_since.get_or_insert_with(SystemTime::now);
                return Ok(idle);
            }
            Sent::Nothing => idle,
        };
        self.note_progress();
        Ok(rest)
    }

    /// Makes sure that the rows which the checkpoint lists are marked.
    fn catch_up(&mut self, checkpoint: &mut Checkpoint) -> Result<(), Trouble> {
        let Relay { health, name, stop, .. } = self.relay;
        if self.stage == Stage::Read {
            let known = checkpoint.version();
            health.timing(READING, || checkpoint.read().map(drop))?;
            self.stage = if checkpoint.version() == known { Stage::Send } else { Stage::Mark };
            if self.stage == Stage::Mark {
                self.note_progress();
            }
        }
        if self.stage == Stage::Mark && !checkpoint.value().is_empty() {
            let ids = keys::decode(checkpoint.value()).ok_or_else(|| {
                let problem = "does not list rows of this outbox; give each outbox a name of its own";
                Error::new(ErrorKind::InvalidData, format_args!("the checkpoint {name} {problem}"))
            })?;
            health
                .timing("mark_sent", || contain(|| self.outbox.mark_sent(&ids)))
                .map_err(Trouble::Database)?;
        }
        stop.note(Rows::Marked);
        self.stage = Stage::Send;
        Ok(())
    }
}

const READING: &str = "reading the checkpoint, whose value is held by a commit or has been removed,";
