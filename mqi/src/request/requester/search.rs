//! Finds a requester's replies among other messages, which it must not touch.
//!
//! A get that names one reply uses the queue's index. A selector finds any of many, but reads the queue from its
//! start. So replies are asked for by name, in the order of their requests, for as long as the selectors last took,
//! and then the selectors have their turn. That is one or two gets on a shallow queue, and more on a deep one.

use std::collections::BTreeSet;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::flights::Flights;
use super::reply_queue::{Haul, Replies};
use crate::types::{Error, ErrorKind, Message, MessageId, Reason, Result};

/// The wait of a get that cannot see every reply.
const SHORT_WAIT: Duration = Duration::from_millis(5);
/// This many identifiers fit in the 10,240 characters of a selector.
const KEYS_IN_SELECTOR: usize = 128;
/// Selectors that take no longer than this many gets by name are cheap enough to wait with.
const CHEAP: usize = 3;
/// Going back for the requests that were passed takes one part in this many of the time.
const REWIND_SHARE: u32 = 16;
/// Long enough to ask for every reply by name.
const LONGEST_NAMING: Duration = Duration::from_secs(10);

pub(super) struct Search {
    series: MessageId,
    /// Selects every identifier that the requester makes up. `None` until it is needed.
    whole_series: Option<Result<Replies>>,
    /// IBM does not document that selector, so the lists cover those replies too until it has found one.
    trusts_series: bool,
    /// Each selects the replies with these correlation identifiers.
    lists: VecDeque<(Vec<MessageId>, Replies)>,
    can_select: bool,
    selecting_time: Duration,
    is_selecting_cheap: bool,
    last_found: MessageId,
    /// When to start again from the oldest request. Under load the next one always has a reply, so the end never comes.
    next_rewind: Instant,
    is_idle: bool,
    /// The reply that the last get asked for, unless it used a selector.
    pub(super) named: Option<MessageId>,
}

impl Search {
    pub(super) fn new(series: MessageId) -> Self {
        Self {
            series,
            whole_series: None,
            trusts_series: false,
            lists: VecDeque::new(),
            can_select: true,
            selecting_time: Duration::ZERO,
            is_selecting_cheap: false,
            last_found: MessageId::NONE,
            next_rewind: Instant::now(),
            is_idle: false,
            named: None,
        }
    }

    /// Steps around a message that MQ cannot deliver, at which a selector would stop each time.
    pub(super) fn avoid(&mut self, error: &Error) {
        (self.whole_series, self.trusts_series) = (Some(Err(error.clone())), false);
        self.selecting_time = if self.named.is_some() { Duration::ZERO } else { LONGEST_NAMING };
    }

    /// Gives `None` only if no request in flight has a reply.
    pub(super) fn next(
        &mut self,
        replies: &mut Replies,
        haul: &mut Haul,
        flights: &Flights,
        wait: Duration,
    ) -> Result<Option<Message>> {
        self.named = None;
        let began = Instant::now();
        let rewinds = !self.is_idle && flights.len() > 1 && self.next_rewind <= began;
        if rewinds {
            self.last_found = MessageId::NONE;
        }
        let can_wait_for_all = self.is_idle
            && self.is_selecting_cheap
            && flights.len() > 1
            && flights.keys_after(self.last_found).all(|key| self.is_in_series(key));
        let found = match &mut self.whole_series {
            Some(Ok(series)) if can_wait_for_all => series.get(haul, None, wait)?,
            _ => self.look_everywhere(replies, haul, flights, wait)?,
        };
        if rewinds {
            self.next_rewind = began + began.elapsed() * REWIND_SHARE;
        }
        self.is_idle = found.is_none();
        let request = found.as_ref().and_then(|reply| flights.with_key(reply.correlation_id()));
        self.last_found = request.unwrap_or(self.last_found);
        Ok(found)
    }

    fn is_in_series(&self, key: MessageId) -> bool {
        self.trusts_series && key.series() == self.series.series()
    }

    fn look_everywhere(
        &mut self,
        replies: &mut Replies,
        haul: &mut Haul,
        flights: &Flights,
        wait: Duration,
    ) -> Result<Option<Message>> {
        let mut wait = match flights.len() {
            1 => wait,
            _ if self.is_idle => wait.min(SHORT_WAIT),
            _ => Duration::ZERO,
        };
        let began = Instant::now() + wait;
        for (asked, key) in flights.keys_after(self.last_found).enumerate() {
            if self.can_select
                && asked > 0
                && asked + 1 < flights.len()
                && began.elapsed() >= self.selecting_time
            {
                self.named = None;
                match self.open_selectors(replies, flights) {
                    Err(error) if error.kind() == ErrorKind::Fatal || error.is(Reason::OBJECT_IN_USE) => {
                        log::warn!(
                            "replies are asked for one by one, since no selector can be used: {error}"
                        );
                        self.can_select = false;
                    }
                    opened => {
                        self.is_selecting_cheap = asked <= CHEAP && !self.selecting_time.is_zero();
                        return opened.and_then(|()| self.select(haul));
                    }
                }
            }
            self.named = Some(key);
            if let Some(reply) = replies.get(haul, self.named, std::mem::take(&mut wait))? {
                return Ok(Some(reply));
            }
        }
        // The queue may have become shallow since the selectors were last tried.
        self.selecting_time -= self.selecting_time / 16;
        Ok(None)
    }

    fn open_selectors(&mut self, replies: &Replies, flights: &Flights) -> Result<()> {
        let keys = || flights.keys_after(MessageId::NONE);
        if self.whole_series.is_none() && keys().any(|key| key.series() == self.series.series()) {
            let selector = format!("JMSCorrelationID LIKE 'ID:{}%'", hex::encode(self.series.series()));
            self.whole_series = match replies.selecting(selector) {
                Err(error) if error.kind() != ErrorKind::Fatal => return Err(error),
                opened => Some(opened),
            };
        }
        let mut unlisted: BTreeSet<_> = keys().filter(|key| !self.is_in_series(*key)).collect();
        // Once a request has ended, another program may use its identifier.
        self.lists.retain(|(keys, _)| keys.iter().all(|key| unlisted.contains(key)));
        if self.lists.iter().map(|(keys, _)| keys.len()).sum::<usize>() < unlisted.len() {
            self.lists.retain(|(keys, _)| keys.len() == KEYS_IN_SELECTOR);
        }
        self.lists.iter().flat_map(|(keys, _)| keys).for_each(|key| _ = unlisted.remove(key));
        for keys in Vec::from_iter(unlisted).chunks(KEYS_IN_SELECTOR) {
            let terms: Vec<_> = keys.iter().map(|key| format!("Root.MQMD.CorrelId = 0x\"{key}\"")).collect();
            self.lists.push_back((keys.to_vec(), replies.selecting(terms.join(" OR "))?));
        }
        Ok(())
    }

    fn select(&mut self, haul: &mut Haul) -> Result<Option<Message>> {
        let (began, mut found) = (Instant::now(), None);
        if let Some(Ok(series)) = &mut self.whole_series {
            found = series.get(haul, None, Duration::ZERO)?;
            self.trusts_series |= found.is_some();
        }
        for _ in 0..self.lists.len() {
            if found.is_none() {
                found = self.lists[0].1.get(haul, None, Duration::ZERO)?;
                self.lists.rotate_left(1);
            }
        }
        self.selecting_time = began.elapsed();
        Ok(found)
    }
}
