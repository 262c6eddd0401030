//! Browses past the messages that must wait, and takes the first that need not.
//!
//! MQ marks each message that a handle has browsed, until it is got. So each is passed only once, and one that is
//! backed out, or whose put is committed late, is not missed as it would be behind a cursor.

use std::collections::HashSet;

use mqi_sys::{MQRC_NO_MSG_UNDER_CURSOR, MQRC_NOT_OPEN_FOR_BROWSE};

use super::reader::{Get, is_oversized};
use crate::client::{Queue, Transaction};
use crate::types::{Browse, Error, ErrorKind, GetOptions, Message, MessageId, OpenOptions, Reason, Result};

pub(super) struct Search<'a> {
    pub(super) queue: &'a Queue,
    pub(super) get: Get,
    pub(super) options: &'a GetOptions,
    /// The marks are removed when this changes.
    pub(super) epoch: u64,
    /// Whether the unit of work is empty, so that the queue may be closed.
    pub(super) is_first: bool,
    /// A key can lie anywhere in a message, and so can what tells it from its namesakes.
    pub(super) reads_bodies: bool,
    pub(super) is_wanted: &'a dyn Fn(&Message) -> bool,
}

pub(super) enum Sighting {
    Taken(Message),
    /// The descriptor of a message that MQ cannot deliver.
    Oversized(Message, Error),
    NotYet,
    End,
    /// The queue cannot be browsed.
    Blind(Error),
}

enum Access {
    /// A handle that can get what it browses, which is exact even among messages with the same identifiers.
    Full(Queue),
    BrowseOnly(Queue),
    /// The reader's own handle, where there can be no other.
    Own,
    Denied(Error),
}

pub(super) struct Scout {
    access: Access,
    /// The epoch of the marks, or `None` if a message that was wanted may have been marked.
    epoch: Option<u64>,
    passed: HashSet<MessageId>,
}

impl Scout {
    pub(super) fn new(queue: &Queue, options: &GetOptions, keeps_order: bool) -> Result<Self> {
        let access = match options.marking() {
            Err(error) => denied(queue, error),
            Ok(_) if keeps_order && queue.can_reopen()? => Access::Own,
            Ok(_) => open(queue)?,
        };
        Ok(Self { access, epoch: None, passed: HashSet::new() })
    }

    /// The handle that can get what it browses, if there may be one. `own` is the reader's.
    pub(super) fn full_handle<'a>(&'a self, own: &'a Queue) -> Option<&'a Queue> {
        match &self.access {
            Access::Full(browser) => Some(browser),
            Access::Own => Some(own),
            Access::BrowseOnly(_) | Access::Denied(_) => None,
        }
    }

    /// Looks at one more message.
    pub(super) fn advance(&mut self, tx: &mut Transaction<'_>, search: &Search<'_>) -> Result<Sighting> {
        let sighting = self.step(tx, search);
        if sighting.is_err() {
            self.epoch = None;
        }
        match sighting {
            Err(error) if error.is(Reason(MQRC_NOT_OPEN_FOR_BROWSE)) => {
                self.access = denied(search.queue, error)
            }
            Err(error) if error.kind() == ErrorKind::PositionLost => {}
            sighting => return sighting,
        }
        Ok(Sighting::NotYet)
    }

    fn step(&mut self, tx: &mut Transaction<'_>, search: &Search<'_>) -> Result<Sighting> {
        let Search { queue, get, options, epoch, is_first, reads_bodies, is_wanted } = *search;
        let (browser, can_get) = match &self.access {
            Access::Full(browser) => (browser, true),
            Access::BrowseOnly(browser) => (browser, false),
            Access::Own => (queue, true),
            Access::Denied(error) => return Ok(Sighting::Blind(error.clone())),
        };
        if self.epoch != Some(epoch) {
            if !is_first {
                return Ok(Sighting::End);
            }
            browser.reopen()?;
            self.passed.clear();
            self.epoch = Some(epoch);
        }
        let (next, at_once) = (options.marking()?, options.clone().with_wait(std::time::Duration::ZERO));
        let peek = next.clone().descriptor_only();
        let found = match get(tx, browser, if reads_bodies { &next } else { &peek }) {
            Err(error) if is_oversized(&error) => get(tx, browser, &peek),
            found => found,
        };
        let Some(found) = found? else { return Ok(Sighting::End) };
        let mut take = || {
            // Only the body tells a message from another with its identifier.
            let whole = match !reads_bodies && self.passed.contains(&found.id()) {
                true => tx.look_once(browser, &at_once.clone().browse(Browse::Current))?,
                false => None,
            };
            match (is_wanted(whole.as_ref().unwrap_or(&found)), can_get) {
                (false, _) => Ok(None),
                (true, true) => get(tx, browser, &at_once.clone().under_cursor()),
                (true, false) => get(tx, queue, &at_once.clone().same_as(found.id(), found.correlation_id())),
            }
        };
        match take() {
            Ok(Some(message)) => return Ok(Sighting::Taken(message)),
            Err(error) if is_oversized(&error) && is_wanted(&found) => {
                return Ok(Sighting::Oversized(found, error));
            }
            // Another reader was quicker.
            Err(error) if error.is(Reason(MQRC_NO_MSG_UNDER_CURSOR)) => {}
            Err(error) if !is_oversized(&error) => return Err(error),
            _ => _ = self.passed.insert(found.id()),
        }
        Ok(Sighting::NotYet)
    }
}

fn open(queue: &Queue) -> Result<Access> {
    let Some(full) = queue.open_again(&OpenOptions::new().browse().input_shared()) else {
        return Ok(Access::Own);
    };
    let browse_only = |error: Error| queue.open_again(&OpenOptions::new().browse()).unwrap_or(Err(error));
    match full.map(Access::Full).or_else(|error| browse_only(error).map(Access::BrowseOnly)) {
        Err(error) if error.kind() == ErrorKind::Fatal => Ok(denied(queue, error)),
        access => access,
    }
}

fn denied(queue: &Queue, error: Error) -> Access {
    log::error!(
        "messages on {} wait behind one that is failing, since it cannot be browsed: {error}",
        queue.name()
    );
    Access::Denied(error)
}
