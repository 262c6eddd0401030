//! Tells messages apart and gets one again, even from a sender that reuses its identifiers.

use std::time::Duration;

use mqi_sys::{MQRC_NO_MSG_UNDER_CURSOR, MQRC_NOT_OPEN_FOR_BROWSE};

use crate::client::{Queue, Transaction};
use crate::types::{Browse, GetOptions, Message, MessageId, Reason, Result, Warning, hash};

/// A message that lies behind more others with its identifiers is taken to be gone.
const MOST_NAMESAKES: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    id: MessageId,
    correlation_id: MessageId,
    /// A hash of fields that no get changes.
    descriptor: u64,
    /// A hash of the body and the properties, if any of them was read.
    content: Option<u64>,
}

impl Identity {
    pub(super) fn of(message: &Message) -> Self {
        // MQ derives this one from the backout count.
        let properties = message.properties.iter().filter(|(name, _)| *name != "JMSXDeliveryCount");
        let properties = Vec::from_iter(properties.map(|(name, value)| (name, format!("{value:?}"))));
        let is_unread = matches!(message.warning(), Some(Warning::Truncated { .. }))
            || message.body().is_empty() && properties.is_empty();
        let md = &message.descriptor;
        Self {
            id: message.id(),
            correlation_id: message.correlation_id(),
            descriptor: hash((md.PutDate, md.PutTime, md.ReplyToQ, md.ReplyToQMgr)),
            content: (!is_unread).then(|| hash((message.body(), properties))),
        }
    }

    pub(super) fn has_content(self) -> bool {
        self.content.is_some()
    }

    /// Whether a get by identifiers cannot tell the two apart.
    pub(super) fn is_namesake_of(self, other: Self) -> bool {
        self.id == other.id && self != other
    }

    fn has_descriptor_of(self, other: Self) -> bool {
        Self { content: other.content, ..self } == other
    }

    pub(super) fn may_be(self, other: Self) -> bool {
        self == other || self.has_descriptor_of(other) && !(self.has_content() && other.has_content())
    }

    /// Narrows a get to the messages with these identifiers.
    pub(super) fn narrow(self, options: GetOptions) -> GetOptions {
        options.same_as(self.id, self.correlation_id)
    }

    /// Browses with `seen` until it meets the message, and gets that with `wanted`. Gives `None` if it cannot browse.
    pub(super) fn get_by_browsing(
        self,
        tx: &mut Transaction<'_>,
        queue: &Queue,
        seen: GetOptions,
        wanted: GetOptions,
        least_backouts: u32,
    ) -> Option<Result<Option<Message>>> {
        let mut search = || {
            let mut next = self.narrow(seen.clone()).browse(Browse::First);
            for _ in 0..MOST_NAMESAKES {
                let Some(found) = tx.get(queue, &next)? else { break };
                if Self::of(&found) == self && found.backout_count() >= least_backouts {
                    return tx.get(queue, wanted.clone().with_wait(Duration::ZERO).under_cursor());
                }
                next = next.with_wait(Duration::ZERO).browse(Browse::Next);
            }
            Ok(None)
        };
        match search() {
            Err(error) if error.is(Reason(MQRC_NOT_OPEN_FOR_BROWSE)) => None,
            // Another reader was quicker.
            Err(error) if error.is(Reason(MQRC_NO_MSG_UNDER_CURSOR)) => Some(Ok(None)),
            found => Some(found),
        }
    }
}

fn least_backouts(message: &Message) -> u32 {
    message.backout_count().max(1)
}

/// Gets a message that was backed out, unless another with its identifiers comes first.
pub(super) fn get_again(
    tx: &mut Transaction<'_>,
    queue: &Queue,
    message: &Message,
    options: &GetOptions,
    wait: Duration,
) -> Result<Option<Message>> {
    let identity = Identity::of(message);
    get_or_back_out(tx, queue, identity.narrow(options.as_seen().with_wait(wait)), |again| {
        Identity::of(again) == identity && again.backout_count() >= least_backouts(message)
    })
}

/// Gets a message that was backed out, as it is stored. Only in the form in which it was seen can it be recognised.
pub(super) fn get_original(
    tx: &mut Transaction<'_>,
    queue: &Queue,
    message: &Message,
    options: &GetOptions,
    wait: Duration,
) -> Result<Option<Message>> {
    let (identity, seen) = (Identity::of(message), options.as_seen().with_wait(wait));
    if let Some(found) =
        identity.get_by_browsing(tx, queue, seen, options.as_stored(), least_backouts(message))
    {
        return found;
    }
    let Some(again) = get_again(tx, queue, message, options, wait)? else { return Ok(None) };
    tx.start_over();
    get_or_back_out(tx, queue, identity.narrow(options.as_stored().with_wait(wait)), |stored| {
        identity.has_descriptor_of(Identity::of(stored)) && stored.backout_count() >= least_backouts(&again)
    })
}

fn get_or_back_out(
    tx: &mut Transaction<'_>,
    queue: &Queue,
    options: GetOptions,
    is_wanted: impl FnOnce(&Message) -> bool,
) -> Result<Option<Message>> {
    let found = tx.get(queue, options)?.filter(is_wanted);
    if found.is_none() {
        tx.start_over();
    }
    Ok(found)
}
