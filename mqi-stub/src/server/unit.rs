//! Units of work.

use mqi_sys::*;

use super::queue::{Message, Position};
use super::{COMMAND_QUEUE, MemberId, QueueId, SessionId, World};
use crate::reason::{Result, require};

#[derive(Default)]
pub(super) struct Unit {
    work: Vec<Work>,
    /// An asynchronous put failed, so the unit can only be backed out.
    pub spoiled: bool,
}

pub(super) enum Work {
    Put(QueueId, Position, Message),
    Got(QueueId, Position, Message),
    Sent(Parcel),
    /// A subscriber's copy, and the name of its queue.
    Published(String, Message),
    /// A topic, and its new retained publication.
    Retained(String, Message),
}

/// A message on its way to another queue manager.
pub(super) struct Parcel {
    pub member: MemberId,
    pub queue: String,
    pub message: Message,
}

impl Unit {
    pub(super) fn is_open(&self) -> bool {
        self.spoiled || !self.work.is_empty()
    }
}

impl World {
    pub(super) fn check_room_in_unit(&self, session: SessionId) -> Result<()> {
        let uncommitted = self.sessions[&session].unit.work.len();
        require(uncommitted < self.limit(session, MQIA_MAX_UNCOMMITTED_MSGS), MQRC_SYNCPOINT_LIMIT_REACHED)
    }

    /// Adds work to the session's unit, or with no syncpoint makes it final now.
    pub(super) fn record(&mut self, session: SessionId, work: Work, syncpoint: bool) {
        if syncpoint {
            self.count_uncommitted(&work, 1);
            self.session(session).unit.work.push(work);
        } else {
            self.make_final(self.sessions[&session].member, work);
        }
    }

    fn count_uncommitted(&mut self, work: &Work, change: isize) {
        let count = match work {
            Work::Put(queue, ..) => self.queue(*queue).map(|queue| &mut queue.uncommitted_puts),
            Work::Got(queue, ..) => self.queue(*queue).map(|queue| &mut queue.uncommitted_gets),
            _ => return,
        };
        if let Ok(count) = count {
            *count = count.saturating_add_signed(change);
        }
    }

    pub(super) fn make_final(&mut self, member: MemberId, work: Work) {
        match work {
            Work::Put(queue, _, message) if self.queue_named(member, COMMAND_QUEUE) == Some(queue) => {
                self.obey(member, &message)
            }
            Work::Put(queue, position, message) => {
                self.report(member, &message, MQFB_COA);
                self.make_available(queue, position, message);
            }
            Work::Got(_, _, message) => self.report(member, &message, MQFB_COD),
            Work::Published(queue, message) => self.deliver(member, "", &queue, message),
            Work::Retained(topic, message) => _ = self.members[member].topics.retained.insert(topic, message),
            Work::Sent(parcel) => self.transmit(member, parcel),
        }
    }

    fn make_available(&mut self, id: QueueId, position: Position, message: Message) {
        // A temporary queue may have gone since, and its messages go with it.
        if let Ok(queue) = self.queue(id) {
            queue.insert(position, message);
            self.stirred.push(id);
        }
    }

    pub(super) fn commit(&mut self, session: SessionId) -> Result<()> {
        if self.session(session).unit.spoiled {
            self.back_out(session);
            return Err(MQRC_BACKED_OUT);
        }
        for work in std::mem::take(&mut self.session(session).unit).work {
            self.count_uncommitted(&work, -1);
            self.make_final(self.sessions[&session].member, work);
        }
        Ok(())
    }

    pub(super) fn back_out(&mut self, session: SessionId) {
        for work in std::mem::take(&mut self.session(session).unit).work {
            self.count_uncommitted(&work, -1);
            if let Work::Got(queue, position, mut message) = work {
                message.content.md.BackoutCount += 1;
                self.make_available(queue, position, message);
            }
        }
    }
}
