//! A producer's open queues and topics.

use std::collections::HashMap;

use crate::client::{Connection, PutOptions, Queue, Transaction};
use crate::produce::Destination;
use crate::types::{Error, Message, MessageId, Reason, Result};

/// Half of the handles that MQ allows a connection by default. Further destinations are reached by MQPUT1.
const MOST_OPEN: usize = 128;

#[derive(Default)]
pub(super) struct Outlets(HashMap<Destination, Outlet>);

struct Outlet {
    queue: Queue,
    /// A put of this size or more is waited for, since it may well fail, and would take its batch with it.
    doubtful_from: usize,
}

impl Outlets {
    pub(super) fn put(
        &mut self,
        connection: &Connection,
        tx: &mut Transaction<'_>,
        to: &Destination,
        message: &Message,
    ) -> Result<MessageId> {
        if !self.0.contains_key(to) && self.0.len() < MOST_OPEN {
            self.0.insert(to.clone(), Outlet { queue: open(connection, to)?, doubtful_from: usize::MAX });
        }
        let at_once = PutOptions::new().asynchronous();
        match (self.0.get_mut(to), to) {
            (Some(outlet), _) if message.size() >= outlet.doubtful_from => {
                tx.put(&outlet.queue, message).inspect(|_| outlet.doubtful_from = usize::MAX)
            }
            (Some(outlet), _) => tx.put_with(&outlet.queue, message, &at_once),
            (None, Destination::Queue(address)) => tx.put_one_with(address.clone(), message, &at_once),
            (None, Destination::Topic(topic)) => tx.publish_one(topic, message, &at_once),
        }
    }

    pub(super) fn note_refusal(&mut self, to: &Destination, message: &Message, error: &Error) {
        if let Some(outlet) = self.0.get_mut(to) {
            outlet.doubtful_from = if error.is(Reason::MSG_TOO_BIG_FOR_Q) { message.size() } else { 0 };
        }
    }

    pub(super) fn close_all(&mut self) {
        self.0.clear();
    }
}

fn open(connection: &Connection, to: &Destination) -> Result<Queue> {
    let queue = match to {
        Destination::Queue(address) => connection.open_output(address.clone())?,
        Destination::Topic(topic) => connection.open_topic(topic.clone())?.0,
    };
    if queue.purge_if_dynamic()? {
        return Err(Error::invalid("the destination is a model queue, so nobody could get the message"));
    }
    Ok(queue)
}
