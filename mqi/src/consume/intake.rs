//! Chooses a responder's next request, and steps around those that can be neither answered nor moved.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::client::{Connection, Queue, Transaction};
use crate::types::{
    Backoff, Browse, Error, ErrorKind, GetOptions, Message, MessageId, OpenOptions, Reason, Result,
};

const RETRY: Backoff =
    Backoff::Exponential { first: Duration::from_millis(200), cap: Duration::from_secs(60) };
const RESCAN: Duration = Duration::from_millis(250);

pub(super) struct Intake {
    pub(super) queue: Queue,
    waiting: GetOptions,
    at_once: GetOptions,
    /// Each message that is in the way, when to try it next, and how often it has been tried.
    set_aside: HashMap<MessageId, (Instant, u64)>,
    /// Set when a get fails on a message that it cannot name.
    blocked: bool,
    chosen: Option<MessageId>,
    browser: Option<Queue>,
}

impl Intake {
    pub(super) fn new(queue: Queue, options: GetOptions) -> Self {
        let waiting = options.clone().with_wait(Duration::MAX);
        Self {
            queue,
            waiting,
            at_once: options,
            set_aside: HashMap::new(),
            blocked: false,
            chosen: None,
            browser: None,
        }
    }

    pub(super) fn is_clear(&self) -> bool {
        !self.blocked && self.set_aside.is_empty()
    }

    pub(super) fn set_aside(&mut self, id: MessageId) {
        let (due, tries) = self.set_aside.entry(id).or_insert((Instant::now(), 0));
        *due = Instant::now() + RETRY.wait(*tries, 1.0);
        *tries += 1;
    }

    /// While any message is in the way, waits for one that is worth trying, and has the next get ask for it.
    pub(super) fn look_ahead(&mut self, connection: &Connection) -> Result<()> {
        self.chosen = None;
        while self.chosen.is_none() && !self.is_clear() {
            self.blocked = false;
            // If browsing is not allowed, the caller's pause is all that can be done.
            self.chosen = self.scan(connection).inspect_err(|_| self.set_aside.clear())?;
        }
        Ok(())
    }

    fn scan(&mut self, connection: &Connection) -> Result<Option<MessageId>> {
        let browser = match &mut self.browser {
            Some(browser) => browser,
            none => none.insert(connection.open(self.queue.name(), &OpenOptions::new().browse())?),
        };
        let peek = self.at_once.clone().polling().truncate_to(0).unconverted().without_properties();
        let mut still_there = Vec::new();
        let mut next = peek.clone().browse(Browse::First);
        while let Some(message) = browser.get(&next)? {
            if self.set_aside.get(&message.id()).is_none_or(|(due, _)| *due <= Instant::now()) {
                return Ok(Some(message.id()));
            }
            still_there.push(message.id());
            next = peek.clone().browse(Browse::Next).with_wait(if still_there.len() < self.set_aside.len() {
                Duration::ZERO
            } else {
                RESCAN
            });
        }
        self.set_aside.retain(|id, _| still_there.contains(id));
        Ok(None)
    }

    /// Only the first request of a unit of work is waited for.
    pub(super) fn take(
        &mut self,
        transaction: &mut Transaction<'_>,
        request: &mut Message,
        first: bool,
    ) -> Result<bool> {
        let chosen = self.chosen.take();
        let by_id = chosen.map(|id| self.at_once.clone().message_id(id));
        let options = by_id.as_ref().unwrap_or(if first { &self.waiting } else { &self.at_once });
        transaction
            .get_into(&self.queue, request, options)
            .map_err(|error| self.note_oversized(error, chosen))
    }

    fn note_oversized(&mut self, error: Error, id: Option<MessageId>) -> Error {
        if !error.is(Reason::DATA_LENGTH_ERROR) {
            return error;
        }
        match id {
            Some(id) => self.set_aside(id),
            None => self.blocked = true,
        }
        let which = id.map_or("a request".to_owned(), |id| format!("request {id}"));
        error.meaning(
            ErrorKind::Transient,
            format_args!("{which} is larger than the channel's MAXMSGL, and stays on its queue"),
        )
    }
}
