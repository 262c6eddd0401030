//! The messages that a producer has accepted and not yet settled, numbered in the order of their sending.

use std::collections::{BTreeMap, HashMap};
use std::task::Waker;

use super::failures::{Failures, Owner};
use crate::types::{Destination, Error, Message, MessageId, Result, trace};

pub(super) struct Parcel {
    pub(super) number: u64,
    pub(super) to: Destination,
    pub(super) message: Message,
    pub(super) caller: trace::Caller,
}

struct Slot {
    bytes: usize,
    /// Whether its sender, or a receipt, is there to take the outcome.
    is_awaited: bool,
    /// For a submitted message, whose flush reports a failure that nobody has taken.
    owner: Option<Owner>,
    waker: Waker,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Load {
    pub(crate) messages: usize,
    pub(crate) bytes: usize,
}

impl Load {
    /// An empty load takes a message of any size.
    pub(super) fn has_room(self, bytes: usize, limit: Self) -> bool {
        self.messages == 0 || self.messages < limit.messages && self.bytes + bytes <= limit.bytes
    }

    pub(super) fn add(&mut self, bytes: usize) {
        *self = Self { messages: self.messages + 1, bytes: self.bytes + bytes };
    }
}

/// The commit that is under way.
#[derive(Default)]
pub(super) struct Commit {
    /// What its senders are told if they stop waiting for it.
    pub(super) verdict: Option<Error>,
}

#[derive(Default)]
pub(super) struct Buffer {
    limit: Load,
    held: Load,
    next: u64,
    /// Messages from this number on wait for room. Each is its waiting sender's, and does not count as held.
    admitted: u64,
    unsettled: BTreeMap<u64, Slot>,
    /// Those that are not in the batch.
    queued: BTreeMap<u64, Parcel>,
    outcomes: HashMap<u64, (Result<MessageId>, Option<Owner>)>,
    failures: Failures,
    pub(super) commit: Option<Commit>,
    pub(super) is_closed: bool,
}

impl Buffer {
    pub(super) fn new(limit: Load) -> Self {
        Self { limit, ..Self::default() }
    }

    pub(super) fn add(&mut self, to: Destination, message: Message, owner: Option<Owner>) -> u64 {
        let number = self.next;
        self.next += 1;
        let slot = Slot { bytes: message.size(), is_awaited: true, owner, waker: Waker::noop().clone() };
        self.unsettled.insert(number, slot);
        self.queued.insert(number, Parcel { number, to, message, caller: trace::Caller::current() });
        self.admit();
        number
    }

    fn admit(&mut self) {
        for (number, slot) in self.unsettled.range(self.admitted..) {
            if !self.held.has_room(slot.bytes, self.limit) {
                return;
            }
            self.held.add(slot.bytes);
            self.admitted = number + 1;
            slot.waker.wake_by_ref();
        }
    }

    pub(super) fn is_admitted(&self, number: u64) -> bool {
        number < self.admitted
    }

    pub(super) fn next_number(&self) -> u64 {
        self.next
    }

    pub(super) fn is_settled_before(&self, number: u64) -> bool {
        self.unsettled.range(..number).next().is_none()
    }

    pub(super) fn unsettled(&self) -> usize {
        self.unsettled.len()
    }

    /// Has `waker` woken when the message gets room, and when it ends.
    pub(super) fn watch(&mut self, number: u64, waker: &Waker) {
        if let Some(slot) = self.unsettled.get_mut(&number) {
            slot.waker.clone_from(waker);
        }
    }

    /// The next message, if it fits a batch that holds `load`.
    pub(super) fn take(&mut self, load: Load, limit: Load) -> Option<Parcel> {
        let first = self.queued.first_entry().filter(|first| *first.key() < self.admitted)?;
        load.has_room(self.unsettled[first.key()].bytes, limit).then(|| first.remove())
    }

    pub(super) fn is_wanted(&self, parcel: &Parcel) -> bool {
        self.unsettled.contains_key(&parcel.number)
    }

    /// Takes back a message that was backed out.
    pub(super) fn give_back(&mut self, parcel: Parcel) {
        match self.unsettled.get(&parcel.number) {
            Some(slot) if slot.is_awaited || slot.owner.is_some() => {
                _ = self.queued.insert(parcel.number, parcel)
            }
            _ => _ = self.remove(parcel.number),
        }
    }

    fn remove(&mut self, number: u64) -> Option<Slot> {
        let slot = self.unsettled.remove(&number)?;
        self.queued.remove(&number);
        if self.is_admitted(number) {
            self.held = Load { messages: self.held.messages - 1, bytes: self.held.bytes - slot.bytes };
        }
        self.admit();
        Some(slot)
    }

    /// Gives the waker of its sender, to be woken outside the lock.
    pub(super) fn settle(&mut self, number: u64, outcome: Result<MessageId>) -> Option<Waker> {
        let slot = self.remove(number)?;
        self.outcomes.insert(number, (outcome, slot.owner));
        if !slot.is_awaited {
            self.leave(number);
        }
        Some(slot.waker)
    }

    pub(super) fn take_outcome(&mut self, number: u64) -> Option<Result<MessageId>> {
        self.outcomes.remove(&number).map(|(outcome, _)| outcome)
    }

    /// Notes that nobody will take the outcome of a message.
    pub(super) fn leave(&mut self, number: u64) {
        if let Some((Err(error), Some(owner))) = self.outcomes.remove(&number) {
            self.failures.add(owner, error);
        } else if let Some(slot) = self.unsettled.get_mut(&number) {
            slot.is_awaited = false;
        }
    }

    /// Returns whether the message will certainly not be committed.
    pub(super) fn withdraw(&mut self, number: u64) -> bool {
        self.outcomes.remove(&number);
        if let Some(slot) = self.unsettled.get_mut(&number) {
            (slot.is_awaited, slot.owner) = (false, None);
        }
        (self.commit.is_none() || self.queued.contains_key(&number)) && self.remove(number).is_some()
    }

    /// Reports the failures of submitted messages that no receipt has told of.
    pub(super) fn report_failures(&mut self, listener: Option<&Owner>) -> Result<()> {
        for (outcome, owner) in self.outcomes.values_mut() {
            if let Err(error) = outcome
                && let Some(owner) = owner.take_if(|owner| owner.is_heard_by(listener))
            {
                self.failures.add(owner, error.clone());
            }
        }
        let report = self.failures.report(listener);
        // At a close, both that and each clone's flush must hear of them, whichever asks first.
        if !self.is_closed {
            self.failures.forget(listener);
        }
        report
    }
}
