//! Queues and the messages on them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Bound;
use std::time::{Duration, Instant};

use mqi_sys::*;

use super::{MemberId, QueueId, SessionId, World};
use crate::StoredMessage;
use crate::attributes::Attributes;
use crate::reason::{Result, require};
use crate::wire::Content;

/// A message's place in delivery order: priority, then time of put.
pub(super) type Position = (Reverse<MQLONG>, u64);
type Index = BTreeSet<([u8; 24], Position)>;

/// A message's headers as they were put. MQ returns them byte for byte.
#[derive(Clone)]
pub(super) struct AsPut {
    pub md: MQMD,
    pub headers: Vec<u8>,
    pub payload_length: usize,
    /// How many of the message's properties, from the first, they hold.
    pub properties: usize,
}

#[derive(Clone)]
pub(crate) struct Message {
    pub(super) content: Content,
    pub(super) expires: Option<Instant>,
    /// Kept when the properties came in MQRFH2 headers, which a get can ask to have back.
    pub(super) as_put: Option<Box<AsPut>>,
}

impl Message {
    pub(super) fn new(content: Content) -> Self {
        let lifetime =
            u64::try_from(content.md.Expiry).ok().map(|tenths| Duration::from_millis(tenths * 100));
        Self { content, as_put: None, expires: lifetime.map(|lifetime| Instant::now() + lifetime) }
    }

    pub(super) fn is_persistent(&self) -> bool {
        self.content.md.Persistence == MQPER_PERSISTENT
    }

    pub(super) fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= Instant::now())
    }

    /// The descriptor as a get returns it, with the expiry that remains.
    pub(super) fn current_md(&self) -> MQMD {
        let tenths =
            |expires: Instant| expires.saturating_duration_since(Instant::now()).as_millis().div_ceil(100);
        let expiry = self.expires.map_or(MQEI_UNLIMITED, |expires| tenths(expires).max(1) as MQLONG);
        MQMD { Expiry: expiry, ..self.content.md }
    }

    pub(crate) fn snapshot(&self) -> StoredMessage {
        let properties = self.content.properties.iter().map(|p| (p.name.clone(), p.value.clone())).collect();
        StoredMessage { md: self.current_md(), body: self.content.body.clone(), properties }
    }
}

pub(crate) struct Queue {
    pub(super) member: MemberId,
    pub(super) attributes: Attributes,
    pub(super) uncommitted_puts: usize,
    pub(super) uncommitted_gets: usize,
    pub(super) handles: usize,
    pub(super) input_handles: usize,
    pub(super) output_handles: usize,
    pub(super) exclusive: bool,
    /// A managed queue whose subscription has ended. It goes with its last handle.
    pub(super) abandoned: bool,
    /// The session whose open created this dynamic queue.
    pub(super) creator: Option<SessionId>,
    /// The user who created it, and so holds every authority on it.
    pub(super) owner: Option<String>,
    pub(super) waiters: VecDeque<SessionId>,
    messages: BTreeMap<Position, Message>,
    by_message_id: Index,
    by_correlation_id: Index,
}

impl Queue {
    pub(super) fn name(&self) -> &str {
        self.attributes.text(MQCA_Q_NAME)
    }

    pub(super) fn queue_type(&self) -> MQLONG {
        self.attributes.integer(MQIA_Q_TYPE)
    }

    pub(super) fn is_temporary(&self) -> bool {
        self.attributes.integer(MQIA_DEFINITION_TYPE) == MQQDT_TEMPORARY_DYNAMIC
    }

    /// As MQ counts it: with uncommitted puts, and without uncommitted gets.
    pub(super) fn depth(&self) -> usize {
        self.messages.len() + self.uncommitted_puts
    }

    pub(crate) fn messages(&self) -> impl ExactSizeIterator<Item = &Message> {
        self.messages.values()
    }

    pub(super) fn at(&self, position: Position) -> Option<&Message> {
        self.messages.get(&position)
    }

    pub(super) fn max_length(&self) -> usize {
        self.attributes.integer(MQIA_MAX_MSG_LENGTH) as usize
    }

    /// How many more messages fit.
    pub(super) fn room(&self) -> usize {
        (self.attributes.integer(MQIA_MAX_Q_DEPTH) as usize).saturating_sub(self.depth())
    }

    pub(super) fn check_room(&self, message: &Message) -> Result<()> {
        require(self.attributes.integer(MQIA_INHIBIT_PUT) == MQQA_PUT_ALLOWED, MQRC_PUT_INHIBITED)?;
        require(!(message.is_persistent() && self.is_temporary()), MQRC_PERSISTENT_NOT_ALLOWED)?;
        require(message.content.body.len() <= self.max_length(), MQRC_MSG_TOO_BIG_FOR_Q)?;
        require(self.room() > 0, MQRC_Q_FULL)
    }

    pub(super) fn position_for(&self, message: &Message, serial: u64) -> Position {
        let by_priority = self.attributes.integer(MQIA_MSG_DELIVERY_SEQUENCE) == MQMDS_PRIORITY;
        (Reverse(if by_priority { message.content.md.Priority.min(9) } else { 0 }), serial)
    }

    pub(super) fn insert(&mut self, position: Position, message: Message) {
        self.by_message_id.insert((message.content.md.MsgId, position));
        self.by_correlation_id.insert((message.content.md.CorrelId, position));
        self.messages.insert(position, message);
    }

    pub(super) fn take(&mut self, position: Position) -> Option<Message> {
        let message = self.messages.remove(&position)?;
        self.by_message_id.remove(&(message.content.md.MsgId, position));
        self.by_correlation_id.remove(&(message.content.md.CorrelId, position));
        Some(message)
    }

    pub(super) fn take_where(&mut self, condition: impl Fn(&Message) -> bool) -> Vec<Message> {
        let chosen: Vec<_> = self.messages.iter().filter(|(_, m)| condition(m)).map(|(&at, _)| at).collect();
        chosen.into_iter().filter_map(|position| self.take(position)).collect()
    }

    /// The messages after `cursor` in delivery order, narrowed by an index when an identifier is given.
    pub(super) fn candidates(
        &self,
        cursor: Option<Position>,
        message_id: Option<[u8; 24]>,
        correlation_id: Option<[u8; 24]>,
    ) -> Box<dyn Iterator<Item = (Position, &Message)> + '_> {
        let cursor = cursor.unwrap_or((Reverse(MQLONG::MAX), 0));
        let (index, id) = match (message_id, correlation_id) {
            (Some(id), _) => (&self.by_message_id, id),
            (None, Some(id)) => (&self.by_correlation_id, id),
            (None, None) => {
                let rest = self.messages.range((Bound::Excluded(cursor), Bound::Unbounded));
                return Box::new(rest.map(|(&position, message)| (position, message)));
            }
        };
        let rest = index.range((Bound::Excluded((id, cursor)), Bound::Unbounded));
        Box::new(rest.take_while(move |entry| entry.0 == id).map(|&(_, at)| (at, &self.messages[&at])))
    }
}

impl World {
    pub(super) fn queue(&mut self, id: QueueId) -> Result<&mut Queue> {
        self.queues.get_mut(&id).ok_or(MQRC_Q_DELETED)
    }

    pub(crate) fn queue_named(&self, member: MemberId, name: &str) -> Option<QueueId> {
        self.members[member].queues.get(name).copied()
    }

    /// The queue, with its expired messages gone.
    pub(crate) fn swept_queue(&mut self, member: MemberId, name: &str) -> Option<&Queue> {
        let id = self.queue_named(member, name)?;
        for message in self.queue(id).ok()?.take_where(Message::has_expired) {
            self.report(member, &message, MQFB_EXPIRATION);
        }
        self.queues.get(&id)
    }

    pub(crate) fn define(&mut self, member: MemberId, attributes: Attributes) -> QueueId {
        let name = attributes.text(MQCA_Q_NAME).to_owned();
        if let Some(id) = self.queue_named(member, &name)
            && let Ok(queue) = self.queue(id)
        {
            queue.attributes = attributes;
            self.stirred.push(id);
            return id;
        }
        let id = self.next_serial();
        let queue = Queue {
            member,
            attributes,
            uncommitted_puts: 0,
            uncommitted_gets: 0,
            handles: 0,
            input_handles: 0,
            output_handles: 0,
            exclusive: false,
            abandoned: false,
            creator: None,
            owner: None,
            waiters: VecDeque::new(),
            messages: BTreeMap::new(),
            by_message_id: Index::new(),
            by_correlation_id: Index::new(),
        };
        self.queues.insert(id, queue);
        self.members[member].queues.insert(name, id);
        id
    }

    pub(crate) fn delete_queue(&mut self, id: QueueId) {
        let Some(queue) = self.queues.remove(&id) else { return };
        self.members[queue.member].queues.remove(queue.name());
        for waiter in queue.waiters {
            self.retry_waiting(waiter);
        }
    }
}
