//! Puts the rows of one fetch, and commits them with the checkpoint.

use std::collections::HashSet;

use super::hold::Holds;
use super::run::Trouble;
use super::stop::Rows;
use super::{Outbox, OutboxRow, Relay, keys};
use crate::client::{Checkpoint, Connection, Transaction};
use crate::produce::{LARGEST_BATCH, Outlets};
use crate::types::{Error, ErrorKind, Persistence, Reason, Result, Verb, contain};

pub(super) struct Batcher<'a> {
    relay: &'a Relay,
    connection: &'a Connection,
    outlets: Outlets,
    holds: Holds,
    /// The most rows in a batch. It is halved when a batch is too much for MQ.
    pub(super) limit: usize,
    /// How many rows of the last fetch were held.
    pub(super) passed: usize,
    /// After a batch has failed for a put that was not waited for, the next waits for each, to learn which.
    is_careful: bool,
}

pub(super) enum Sent {
    Nothing,
    Batch,
    /// The batch failed in a way that the next will avoid.
    TryAgain,
}

struct Batch<Id> {
    keys: HashSet<String>,
    /// The checkpoint's next value.
    value: Vec<u8>,
    refusals: Vec<(Id, Error)>,
}

impl<'a> Batcher<'a> {
    pub(super) fn new(relay: &'a Relay, connection: &'a Connection) -> Self {
        let (outlets, holds) = (Outlets::default(), Holds::default());
        Self { relay, connection, outlets, holds, limit: relay.batch, passed: 0, is_careful: false }
    }

    pub(super) fn send<O: Outbox>(
        &mut self,
        outbox: &mut O,
        checkpoint: &mut Checkpoint,
        rows: Vec<OutboxRow<O::Id>>,
    ) -> Result<Sent, Trouble> {
        let (mut tx, breaks) = (self.connection.begin_in(None), self.connection.core.breaks());
        let mut batch = Batch { keys: HashSet::new(), value: Vec::new(), refusals: Vec::new() };
        let filled = self.fill::<O>(&mut tx, &mut batch, rows);
        self.relay.health.board().held_back = self.passed;
        let outcome = filled.and_then(|()| Ok(self.commit(outbox, checkpoint, tx, &mut batch)?));
        if !batch.refusals.is_empty() {
            // They were not reported, so they must be met again.
            self.holds = Holds::default();
        }
        let (size, was_careful) = (batch.keys.len(), std::mem::take(&mut self.is_careful));
        let Err(Trouble::Mq(error)) = &outcome else {
            self.limit = (self.limit + usize::from(size == self.limit)).min(self.relay.batch);
            return outcome;
        };
        let is_about_checkpoint = error.is_put_to(&self.relay.queue);
        let is_too_much = is_too_much(error) || (is_about_checkpoint && error.is(Reason::MSG_TOO_BIG_FOR_Q));
        if is_too_much && size > 1 && self.connection.core.breaks() == breaks {
            self.limit = size / 2;
        } else if is_refusal(error)
            && error.failed_verb() == Some(Verb::MQPUT)
            && !is_about_checkpoint
            && !was_careful
        {
            self.is_careful = true;
        } else {
            return outcome;
        }
        Ok(Sent::TryAgain)
    }

    pub(super) fn holds_a_destination(&self) -> bool {
        self.holds.has_destination()
    }

    fn fill<O: Outbox>(
        &mut self,
        tx: &mut Transaction<'_>,
        batch: &mut Batch<O::Id>,
        rows: Vec<OutboxRow<O::Id>>,
    ) -> Result<(), Trouble> {
        self.holds.release_due();
        self.passed = 0;
        let mut bytes = 0;
        for OutboxRow { id, destination, mut message } in rows {
            let key = id.to_string();
            if self.holds.holds(&key, &destination) {
                self.passed += 1;
                continue;
            }
            let entry = keys::encode::<O::Id>(&key);
            if batch.keys.len() == self.limit
                || bytes > LARGEST_BATCH.bytes
                || batch.value.len() + entry.as_ref().map_or(0, Vec::len) > Checkpoint::LARGEST
            {
                break;
            }
            if batch.keys.contains(&key) {
                return Err(Trouble::Database(format!("fetch_unsent gave the row {key} twice").into()));
            }
            if message.persistence() == Persistence::QueueDefault {
                message = message.persistent();
            }
            let mut put = || self.outlets.put(self.connection, tx, &destination, &message, self.is_careful);
            match entry.and_then(|entry| put().map(|_| entry)) {
                Ok(entry) => {
                    bytes += message.size();
                    batch.value.extend(entry);
                    batch.keys.insert(key);
                }
                Err(error) if is_refusal(&error) => {
                    self.outlets.note_refusal(&destination, &error);
                    self.holds.add(&key, &destination, &error);
                    self.passed += 1;
                    batch.refusals.push((id, error));
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Refusals are reported while the checkpoint is held, since only that shows that no other relay has sent the rows.
    fn commit<O: Outbox>(
        &self,
        outbox: &mut O,
        checkpoint: &mut Checkpoint,
        tx: Transaction<'_>,
        batch: &mut Batch<O::Id>,
    ) -> Result<Sent> {
        let Relay { stop, health, .. } = self.relay;
        if batch.keys.is_empty() && batch.refusals.is_empty() {
            return Ok(Sent::Nothing);
        }
        stop.note(Rows::Unmarked);
        if stop.shutdown.is_cancelled() {
            stop.note(Rows::Marked);
            return Ok(Sent::Nothing);
        }
        let report = || {
            for (id, error) in batch.refusals.drain(..) {
                self.relay.report(format!("the row {id} was refused: {error}"));
                if let Err(failure) = health.timing("refused", || contain(|| outbox.refused(&id, &error))) {
                    self.relay.report(format!(
                        "its outbox failed to note that the row {id} was refused: {failure}"
                    ));
                }
            }
        };
        let outcome = checkpoint.commit_after(tx, std::mem::take(&mut batch.value), report);
        let may_have_committed =
            outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::OutcomeUnknown);
        stop.note(if may_have_committed && !batch.keys.is_empty() { Rows::Unmarked } else { Rows::Marked });
        outcome.map(|()| if batch.keys.is_empty() { Sent::Nothing } else { Sent::Batch })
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
    error.kind() == ErrorKind::InvalidInput || (error.is_refusal_by_mq() && !is_too_much(error))
}
