//! A producer's thread. It puts whatever is waiting, commits, and tells the senders.

use std::sync::Arc;
use std::task::Waker;

use super::buffer::{Commit, Load, Parcel};
use super::outlets::Outlets;
use super::remedy::{Facts, Remedy, remedy};
use super::ticket::Shared;
use crate::types::{Backoff, Check, Error, MessageId, Result, wait_for};

/// A tenth of MQ's default MAXUMSGS, and a fifth of its default log.
pub(crate) const LARGEST_BATCH: Load = Load { messages: 1000, bytes: 16 << 20 };
/// After this many failures in a row, a batch is taken to be their cause.
const MOST_TRIES: u64 = 30;
const TRIES_AT_ONCE: u64 = 10;

pub(super) struct Batcher {
    shared: Arc<Shared>,
    outlets: Outlets,
    /// The most messages in a batch. It is halved by a failure, and creeps back.
    limit: usize,
    failures: u64,
}

/// A message that has been put, and its identifier.
type Put = (Parcel, MessageId);

impl Batcher {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self { shared, outlets: Outlets::default(), limit: LARGEST_BATCH.messages, failures: 0 }
    }

    pub(super) fn run(mut self) {
        let mut most = usize::MAX;
        while let Some(first) = self.wait_for_message() {
            most = self.send_batch(first, most.min(self.limit)).unwrap_or(usize::MAX);
        }
    }

    fn wait_for_message(&self) -> Option<Parcel> {
        wait_for([&self.shared.arrivals], |_| {
            let mut buffer = self.shared.buffer();
            match buffer.take(Load::default(), LARGEST_BATCH) {
                None if !buffer.is_closed => Check::Pending(None),
                first => Check::Ready(first),
            }
        })
    }

    /// If some were withdrawn, gives how many are left. Those go next by themselves, so they are sure to get through.
    fn send_batch(&mut self, first: Parcel, most: usize) -> Option<usize> {
        let shared = Arc::clone(&self.shared);
        let (connection, limit) = (&shared.connection, Load { messages: most, ..LARGEST_BATCH });
        let (mut tx, breaks) = (connection.begin_in(None), connection.core.breaks());
        let facts = |error: &Error, messages, is_in_commit| Facts {
            is_in_commit,
            is_alone: messages == 1,
            has_link_broken: connection.core.breaks() != breaks,
            is_about_marker: connection
                .options()
                .marker_queue
                .as_deref()
                .is_some_and(|queue| error.is_put_to(queue)),
        };
        let (mut batch, mut load, mut next) = (Vec::new(), Load::default(), Some(first));
        // Messages that come while others are being put join them, which keeps many senders in step.
        while let Some(parcel) = next {
            load.add(parcel.message.size());
            let put = || self.outlets.put(connection, &mut tx, &parcel.to, &parcel.message, false);
            match parcel.caller.clone().resume(put) {
                Ok(id) => batch.push((parcel, id)),
                Err(error) => match remedy(&error, facts(&error, batch.len() + 1, false)) {
                    Remedy::FailOne => self.end(vec![(parcel, MessageId::NONE)], Err(&error)),
                    remedy => {
                        batch.push((parcel, MessageId::NONE));
                        drop(tx);
                        self.recover(batch, &error, remedy);
                        return None;
                    }
                },
            }
            next = shared.buffer().take(load, limit);
        }

        let mut buffer = shared.buffer();
        let wanted = batch.iter().filter(|(parcel, _)| buffer.is_wanted(parcel)).count();
        if wanted < batch.len() || wanted == 0 {
            batch.into_iter().for_each(|(parcel, _)| buffer.give_back(parcel));
            drop(buffer);
            return (wanted > 0).then_some(wanted);
        }
        buffer.commit = Some(Commit::default());
        drop(buffer);
        match tx.commit() {
            Ok(()) => {
                if batch.len() == self.limit {
                    self.limit = (self.limit + self.limit / 32 + 1).min(LARGEST_BATCH.messages);
                }
                self.end(batch, Ok(()));
            }
            Err(error) => {
                let remedy = remedy(&error, facts(&error, batch.len(), true));
                self.recover(batch, &error, remedy);
            }
        }
        None
    }

    fn recover(&mut self, batch: Vec<Put>, error: &Error, remedy: Remedy) {
        self.failures += 1;
        match remedy {
            Remedy::FailOne => {
                self.outlets.note_refusal(&batch[0].0.to, error);
                self.limit = LARGEST_BATCH.messages;
                return self.end(batch, Err(error));
            }
            Remedy::FailAll => return self.end(batch, Err(error)),
            _ if self.failures >= MOST_TRIES => return self.end(batch, Err(error)),
            Remedy::Halve => self.limit = batch.len() / 2,
            Remedy::Reopen => self.outlets.close_all(),
            Remedy::Again => {}
        }
        log::debug!("sending {} messages again: {error}", batch.len());
        let mut buffer = self.shared.buffer();
        buffer.commit = None;
        batch.into_iter().for_each(|(parcel, _)| buffer.give_back(parcel));
        drop(buffer);
        self.shared.departures.raise();
        if let Some(late) = self.failures.checked_sub(TRIES_AT_ONCE) {
            self.shared.connection.core.cancel.wait(Backoff::DEFAULT.wait(late, 0.0));
        }
    }

    fn end(&mut self, batch: Vec<Put>, outcome: Result<(), &Error>) {
        self.failures = 0;
        if let Err(error) = outcome {
            log::warn!("{} of a producer's messages failed: {error}", batch.len());
        }
        let mut buffer = self.shared.buffer();
        buffer.commit = None;
        let settle =
            |(parcel, id): &Put| buffer.settle(parcel.number, outcome.map(|()| *id).map_err(Error::clone));
        let senders: Vec<_> = batch.iter().filter_map(settle).collect();
        drop(buffer);
        senders.into_iter().for_each(Waker::wake);
        self.shared.departures.raise();
    }
}
