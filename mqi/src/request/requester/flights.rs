use std::collections::BTreeSet;
use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::time::Instant;

use crate::types::jms::twins;
use crate::types::{Error, Message, MessageId, Value};

/// A request that awaits its reply.
pub(super) struct Flight {
    /// The correlation identifier of its reply.
    pub(super) key: MessageId,
    /// Its `JMSCorrelationID`, of which `key` may be only the start.
    pub(super) whole_key: Option<Value>,
    pub(super) sent: Instant,
    pub(super) deadline: Instant,
    /// The count of breaks when it was last sent.
    pub(super) breaks: u64,
    /// Why it may not have been sent at all.
    pub(super) doubt: Option<Error>,
    /// Kept if it is safe to send again.
    pub(super) copy: Option<Message>,
}

/// Identifiers rise, so their order is that of sending.
#[derive(Default)]
pub(super) struct Flights {
    by_id: BTreeMap<MessageId, Box<Flight>>,
    by_key: HashMap<MessageId, MessageId>,
    by_deadline: BTreeSet<(Instant, MessageId)>,
}

impl Flights {
    pub(super) fn len(&self) -> usize {
        self.by_id.len()
    }

    pub(super) fn contains(&self, id: MessageId) -> bool {
        self.by_id.contains_key(&id)
    }

    pub(super) fn with_key(&self, key: MessageId) -> Option<MessageId> {
        self.by_key.get(&key).copied()
    }

    /// The request that a reply answers.
    pub(super) fn answered_by(&self, reply: &Message) -> Option<MessageId> {
        let id = self.with_key(reply.correlation_id())?;
        // The digits of a binary identifier can be in either case, and the key has them all.
        let text = |value: Option<&Value>| {
            value?.as_str().filter(|text| !text.starts_with("ID:")).map(str::to_owned)
        };
        let wholes =
            text(self.by_id[&id].whole_key.as_ref()).zip(text(reply.properties.get(twins::CORRELATION)));
        wholes.is_none_or(|(asked, answered)| asked == answered).then_some(id)
    }

    pub(super) fn insert(&mut self, id: MessageId, flight: Flight) {
        self.by_deadline.insert((flight.deadline, id));
        self.by_key.insert(flight.key, id);
        self.by_id.insert(id, Box::new(flight));
    }

    pub(super) fn remove(&mut self, id: MessageId) -> Option<Flight> {
        let flight = *self.by_id.remove(&id)?;
        self.by_deadline.remove(&(flight.deadline, id));
        self.by_key.remove(&flight.key);
        Some(flight)
    }

    pub(super) fn oldest(&self) -> Option<(MessageId, &Flight)> {
        self.by_id.first_key_value().map(|(id, flight)| (*id, &**flight))
    }

    /// Every key, starting with that of the request after `id`.
    pub(super) fn keys_after(&self, id: MessageId) -> impl Iterator<Item = MessageId> {
        let later = self.by_id.range((Bound::Excluded(id), Bound::Unbounded));
        later.chain(self.by_id.range(..=id)).map(|(_, flight)| flight.key)
    }

    pub(super) fn next_due(&self) -> Option<(Instant, MessageId)> {
        self.by_deadline.first().copied()
    }

    pub(super) fn sent_before(&self, breaks: u64) -> Vec<MessageId> {
        self.by_id.iter().filter(|(_, flight)| flight.breaks < breaks).map(|(id, _)| *id).collect()
    }
}
