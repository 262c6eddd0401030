//! A producer's or a relay's open queues and topics.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::client::{Connection, PutOptions, Queue, Transaction};
use crate::types::{Destination, Error, Message, MessageId, Reason, Result};

/// Half of the handles that MQ allows a connection by default. Further destinations are reached by MQPUT1.
const MOST_OPEN: usize = 128;
const MOST_DOUBTS: usize = 4096;
/// A queue that hovers at full takes one message, and refuses the next.
const SHORTEST_DOUBT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Outlets {
    open: HashMap<Destination, Queue>,
    doubts: HashMap<Destination, Doubt>,
}

/// A destination has refused a message. A put that may well fail is waited for, or it would take its batch with it.
enum Doubt {
    /// Until it takes a message, well after this latest refusal.
    Since(Instant),
    /// It has a limit, and has taken messages up to this size.
    Above(usize),
}

impl Outlets {
    pub(crate) fn put(
        &mut self,
        connection: &Connection,
        tx: &mut Transaction<'_>,
        to: &Destination,
        message: &Message,
        waits: bool,
    ) -> Result<MessageId> {
        if !self.open.contains_key(to) && self.open.len() < MOST_OPEN {
            self.open.insert(to.clone(), open(connection, to)?);
        }
        let doubt = self
            .doubts
            .get_mut(to)
            .filter(|doubt| !matches!(doubt, Doubt::Above(size) if message.size() <= *size));
        let options =
            if waits || doubt.is_some() { PutOptions::new() } else { PutOptions::new().asynchronous() };
        let id = match self.open.get(to) {
            Some(queue) => tx.put_with(queue, message, &options),
            None => tx.send(to, message, &options),
        };
        // The next put opens it again.
        if id.as_ref().is_err_and(|error| {
            error.is(Reason(mqi_sys::MQRC_Q_DELETED)) || error.is(Reason(mqi_sys::MQRC_OBJECT_CHANGED))
        }) {
            self.open.remove(to);
        }
        match (doubt, &id) {
            (Some(Doubt::Above(size)), Ok(_)) => *size = message.size(),
            (Some(Doubt::Since(refusal)), Ok(_)) if refusal.elapsed() > SHORTEST_DOUBT => {
                _ = self.doubts.remove(to)
            }
            (Some(Doubt::Since(refusal)), Err(_)) => *refusal = Instant::now(),
            _ => {}
        }
        id
    }

    pub(crate) fn note_refusal(&mut self, to: &Destination, error: &Error) {
        if self.doubts.len() == MOST_DOUBTS {
            self.doubts.clear();
        }
        let is_too_big = error.is(Reason::MSG_TOO_BIG_FOR_Q) || error.is(Reason::MSG_TOO_BIG_FOR_Q_MGR);
        self.doubts
            .insert(to.clone(), if is_too_big { Doubt::Above(0) } else { Doubt::Since(Instant::now()) });
    }

    pub(crate) fn close_all(&mut self) {
        self.open.clear();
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
