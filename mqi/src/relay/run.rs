//! A relay's loop.

use std::collections::HashSet;
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

use super::hold::Holds;
use super::{Outbox, OutboxRow, Relay};
use crate::client::{Checkpoint, Connection};
use crate::consume::{Desk, Post};
use crate::produce::{LARGEST_BATCH, Outlets};
use crate::types::{Backoff, BoxError, Error, ErrorKind, Persistence, Reason, Result, Verb, contain};

/// The most rows that are fetched only to be passed over.
const MOST_PASSED: usize = 10_000;
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

struct Shift<'a, O> {
    relay: &'a Relay,
    desk: &'a Desk,
    outbox: O,
    connection: Connection,
    outlets: Outlets,
    holds: Holds,
    /// The most rows in a batch. It is halved when a batch is too much for MQ.
    limit: usize,
    /// How many rows of the last fetch were held.
    passed: usize,
    /// After a batch has failed for a put that was not waited for, the next waits for each, to learn which.
    is_careful: bool,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Read,
    Mark,
    Send,
}

enum Trouble {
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
    let desk = relay.health.add_desk();
    let outcome = relay.options.connect().and_then(|connection| {
        desk.set(Post::At(connection.watch()));
        let (outlets, holds, limit) = (Outlets::default(), Holds::default(), relay.batch);
        let (passed, is_careful, stage) = (0, false, Stage::Mark);
        Shift { relay, desk: &desk, outbox, connection, outlets, holds, limit, passed, is_careful, stage }
            .run()
    });
    desk.set(Post::Left);
    outcome.or_else(|error| {
        relay.health.board().last_error = Some(error.to_string());
        if relay.health.shutdown.is_cancelled() { Ok(()) } else { Err(error) }
    })
}

impl<O: Outbox> Shift<'_, O> {
    fn run(mut self) -> Result<()> {
        let Relay { health, queue, name, poll_interval, .. } = self.relay;
        let (mut held, mut failures) = (None, 0);
        while !health.shutdown.is_cancelled() {
            let turn = match &mut held {
                Some(checkpoint) => self.turn(checkpoint),
                None => Checkpoint::open(&self.connection, queue, name)
                    .map(|opened| held = Some(opened))
                    .map(|()| true)
                    .map_err(Trouble::Mq),
            };
            self.desk.in_hand.store(0, Ordering::Relaxed);
            let story = match turn {
                Ok(has_more) => {
                    (failures, health.board().failing_since) = (0, None);
                    health.shutdown.wait(if has_more { Duration::ZERO } else { *poll_interval });
                    self.connection.core.ending().map_or(Ok(()), Err)?;
                    continue;
                }
                // With several relays, this is the usual end of a turn.
                Err(Trouble::Mq(error)) if error.kind() == ErrorKind::BackedOut => {
                    log::debug!("the relay {name} starts its batch again: {error}");
                    health.shutdown.wait(*poll_interval);
                    continue;
                }
                Err(Trouble::Mq(error))
                    if error.is_retryable()
                        || matches!(error.kind(), ErrorKind::OutcomeUnknown | ErrorKind::TimedOut) =>
                {
                    error.to_string()
                }
                Err(Trouble::Mq(error)) => return Err(error),
                Err(Trouble::Database(error)) => {
                    health.board().failing_since.get_or_insert_with(SystemTime::now);
                    format!("its outbox failed: {error}")
                }
            };
            self.report(story);
            health.shutdown.wait(Backoff::DEFAULT.wait(failures, 0.0).min(LONGEST_PAUSE));
            failures += 1;
        }
        Ok(())
    }

    fn report(&self, story: String) {
        let last = self.relay.health.board().last_error.replace(story.clone());
        if last.as_ref() != Some(&story) {
            log::warn!("the relay {}: {story}", self.relay.name);
        }
    }

    /// Returns whether more rows may be waiting.
    fn turn(&mut self, checkpoint: &mut Checkpoint) -> Result<bool, Trouble> {
        self.catch_up(checkpoint)?;
        let asked = self.limit + self.passed.min(MOST_PASSED);
        let rows = contain(|| self.outbox.fetch_unsent(asked)).map_err(Trouble::Database)?;
        let (fetched, passed_before) = (rows.len(), self.passed);
        self.desk.in_hand.store(fetched.min(self.limit), Ordering::Relaxed);
        let has_sent = self.send(checkpoint, rows)?;
        self.catch_up(checkpoint)?;
        Ok(has_sent || (fetched >= asked && self.passed.min(MOST_PASSED) > passed_before))
    }

    /// Makes sure that the rows which the checkpoint lists are marked.
    fn catch_up(&mut self, checkpoint: &mut Checkpoint) -> Result<(), Trouble> {
        if self.stage == Stage::Read {
            checkpoint.read()?;
            self.stage = Stage::Mark;
        }
        if self.stage == Stage::Mark && !checkpoint.value().is_empty() {
            let ids = decode(checkpoint.value()).ok_or_else(|| {
                let problem = "does not list rows of this outbox; give each outbox a name of its own";
                Error::new(
                    ErrorKind::InvalidData,
                    format_args!("the checkpoint {} {problem}", self.relay.name),
                )
            })?;
            contain(|| self.outbox.mark_sent(&ids)).map_err(Trouble::Database)?;
        }
        self.stage = Stage::Send;
        Ok(())
    }

    /// Returns whether a batch was committed, or is to be tried again at once.
    fn send(&mut self, checkpoint: &mut Checkpoint, rows: Vec<OutboxRow<O::Id>>) -> Result<bool, Trouble> {
        let (mut tx, breaks) = (self.connection.begin_in(None), self.connection.core.breaks());
        let (mut value, mut sent, mut bytes, mut refusals) = (Vec::new(), HashSet::new(), 0, Vec::new());
        let is_careful = std::mem::take(&mut self.is_careful);
        self.holds.release_due();
        self.passed = 0;
        let mut outcome = Ok(());
        for OutboxRow { id, destination, message } in rows {
            let key = id.to_string();
            let entry = encode::<O::Id>(&key)?;
            if self.holds.holds(&key, &destination) {
                self.passed += 1;
                continue;
            }
            if sent.len() == self.limit
                || bytes > LARGEST_BATCH.bytes
                || value.len() + entry.len() > Checkpoint::LARGEST
            {
                break;
            }
            if sent.contains(&key) {
                return Err(Trouble::Database(format!("fetch_unsent gave the row {key} twice").into()));
            }
            let message = if message.persistence() == Persistence::QueueDefault {
                message.persistent()
            } else {
                message
            };
            match self.outlets.put(&self.connection, &mut tx, &destination, &message, is_careful) {
                Ok(_) => {
                    bytes += message.size();
                    value.extend(entry);
                    sent.insert(key);
                }
                Err(error) if is_refusal(&error) => {
                    self.outlets.note_refusal(&destination, &error);
                    self.holds.add(&key, &destination, &error);
                    self.passed += 1;
                    refusals.push((id, error));
                }
                Err(error) => {
                    outcome = Err(error);
                    break;
                }
            }
        }
        self.relay.health.board().held_back = self.passed;
        if outcome.is_ok() && !sent.is_empty() {
            outcome = checkpoint.commit(tx, value);
            self.stage = if outcome.is_ok() { Stage::Mark } else { Stage::Read };
        } else {
            drop(tx);
        }
        for (id, error) in refusals {
            self.report(format!("MQ refused the row {id}: {error}"));
            if let Err(failure) = contain(|| self.outbox.refused(&id, &error)) {
                self.report(format!("its outbox failed to note that MQ refused the row {id}: {failure}"));
            }
        }
        let has_link_broken = self.connection.core.breaks() != breaks;
        match outcome {
            Ok(()) => {
                self.limit = (self.limit + usize::from(sent.len() == self.limit)).min(self.relay.batch);
                Ok(!sent.is_empty())
            }
            Err(error) if is_too_much(&error) && !has_link_broken && sent.len() > 1 => {
                self.limit = sent.len() / 2;
                Ok(true)
            }
            Err(error) if is_refusal(&error) && error.failed_verb() == Some(Verb::MQPUT) && !is_careful => {
                self.is_careful = true;
                Ok(true)
            }
            Err(error) => Err(error.into()),
        }
    }
}

fn is_too_much(error: &Error) -> bool {
    // MQ backs out a unit of work that fills its log.
    error.is(Reason(mqi_sys::MQRC_SYNCPOINT_LIMIT_REACHED))
        || error.is(Reason::BACKED_OUT)
        || error.is(Reason(mqi_sys::MQRC_RESOURCE_PROBLEM))
}

/// Whether the error is about one put, and not about the unit of work or the connection.
fn is_refusal(error: &Error) -> bool {
    let is_answer = error.verb().is_some() && matches!(error.kind(), ErrorKind::Fatal | ErrorKind::Transient);
    error.kind() == ErrorKind::InvalidInput || (is_answer && !error.is_interruption() && !is_too_much(error))
}

/// A row's entry in the checkpoint: the text of its key, and a NUL.
fn encode<Id: std::str::FromStr + ToString>(key: &str) -> Result<Vec<u8>> {
    let is_fit =
        key.len() < 1024 && !key.contains('\0') && key.parse().is_ok_and(|id: Id| id.to_string() == key);
    let unfit = || {
        Error::invalid("a row's key must parse back from its text, which has under 1,024 bytes and no NUL")
    };
    is_fit.then(|| [key.as_bytes(), &[0]].concat()).ok_or_else(unfit)
}

fn decode<Id: std::str::FromStr>(value: &[u8]) -> Option<Vec<Id>> {
    std::str::from_utf8(value).ok()?.strip_suffix('\0')?.split('\0').map(|key| key.parse().ok()).collect()
}
