//! Browses past the messages that must wait, and takes the first that need not.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::backlog::Identity;
use super::reader::{Get, is_oversized};
use crate::client::{Queue, Transaction};
use crate::types::{Browse, Error, ErrorKind, GetOptions, Message, MessageId, OpenOptions, Reason, Result};

/// Messages can appear behind the cursor, so it goes back to the top this often, or to spend a tenth of its time.
const SHORTEST_PASS: Duration = Duration::from_secs(1);
const MOST_NOTED: usize = 1000;

pub(super) struct Search<'a> {
    pub(super) queue: &'a Queue,
    pub(super) get: Get,
    pub(super) options: &'a GetOptions,
    /// A pass starts again when this changes.
    pub(super) epoch: u64,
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
    /// A subscription's own handle.
    Own,
    Denied(Error),
}

pub(super) struct Scout {
    access: Option<Access>,
    pass: Option<Pass>,
    /// For a reader that keeps order, the messages that the last pass noted. A cursor can pass a message just before
    /// its put is committed, and only a second pass is sure to see all that was put before what the first one saw.
    seen: Option<HashSet<Identity>>,
}

/// One way through the queue.
struct Pass {
    began: Instant,
    epoch: u64,
    spent_skipping: Duration,
    passed: HashSet<MessageId>,
    noted: HashSet<Identity>,
}

impl Scout {
    pub(super) fn new(keeps_order: bool) -> Self {
        Self { access: None, pass: None, seen: keeps_order.then(HashSet::new) }
    }

    /// Moves the cursor by one message.
    pub(super) fn advance(&mut self, tx: &mut Transaction<'_>, search: &Search<'_>) -> Result<Sighting> {
        let Search { queue, epoch, .. } = *search;
        let is_stale = |pass: &Pass| {
            pass.epoch != epoch || pass.began.elapsed() > SHORTEST_PASS + pass.spent_skipping * 10
        };
        if self.pass.as_ref().is_some_and(is_stale) {
            self.end_pass();
        }
        if self.access.is_none() {
            self.access = Some(open(queue)?);
        }
        match self.step(tx, search) {
            Err(error) if error.is(Reason(mqi_sys::MQRC_NOT_OPEN_FOR_BROWSE)) => {
                self.access = Some(denied(queue, error));
                Ok(Sighting::NotYet)
            }
            Err(error) => {
                self.pass = None;
                if error.kind() == ErrorKind::PositionLost { Ok(Sighting::NotYet) } else { Err(error) }
            }
            sighting => sighting,
        }
    }

    fn end_pass(&mut self) {
        if let (Some(pass), Some(seen)) = (self.pass.take(), &mut self.seen)
            && !pass.noted.is_empty()
        {
            *seen = pass.noted;
        }
    }

    fn step(&mut self, tx: &mut Transaction<'_>, search: &Search<'_>) -> Result<Sighting> {
        let Search { queue, get, options, epoch, is_wanted } = *search;
        let (browser, can_get) = match &self.access {
            Some(Access::Full(browser)) => (browser, true),
            Some(Access::BrowseOnly(browser)) => (browser, false),
            Some(Access::Denied(error)) => return Ok(Sighting::Blind(error.clone())),
            Some(Access::Own) | None => (queue, true),
        };
        let (began, which) = (Instant::now(), if self.pass.is_some() { Browse::Next } else { Browse::First });
        let pass = self.pass.get_or_insert(Pass {
            began,
            epoch,
            spent_skipping: Duration::ZERO,
            passed: HashSet::new(),
            noted: HashSet::new(),
        });
        let at_once = options.clone().with_wait(Duration::ZERO);
        let peek = if pass.noted.is_empty() { options } else { &at_once };
        let peek = peek.clone().browse(which).truncate_to(0).unconverted().without_properties();
        let Some(descriptor) = tx.look_once(browser, &peek)? else {
            if pass.noted.is_empty() && which == Browse::Next {
                return Ok(Sighting::End);
            }
            let sighting = if pass.noted.is_empty() { Sighting::End } else { Sighting::NotYet };
            self.end_pass();
            return Ok(sighting);
        };
        let identity = Identity::of(&descriptor);
        let mut take = || {
            // A key can lie anywhere in the message, and only the body tells it from another with its identifier.
            let whole = match !pass.passed.insert(identity.id) || self.seen.is_some() {
                true => tx.look_once(browser, &at_once.clone().browse(Browse::Current))?,
                false => None,
            };
            if !is_wanted(whole.as_ref().unwrap_or(&descriptor)) {
                return Ok(None);
            }
            if self.seen.as_ref().is_some_and(|seen| !pass.noted.is_empty() || !seen.contains(&identity)) {
                pass.noted.insert(identity);
                return Ok(None);
            }
            match can_get {
                true => get(tx, browser, &at_once.clone().under_cursor()),
                false => get(tx, queue, &at_once.clone().same_as(identity.id, identity.correlation_id)),
            }
        };
        match take() {
            Ok(Some(message)) => return Ok(Sighting::Taken(message)),
            Err(error) if is_oversized(&error) && is_wanted(&descriptor) => {
                return Ok(Sighting::Oversized(descriptor, error));
            }
            // Another reader was quicker.
            Err(error) if is_oversized(&error) || error.is(Reason(mqi_sys::MQRC_NO_MSG_UNDER_CURSOR)) => {}
            outcome => _ = outcome?,
        }
        pass.spent_skipping += began.elapsed();
        if pass.noted.len() >= MOST_NOTED {
            self.end_pass();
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
