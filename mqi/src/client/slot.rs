//! A message that each commit takes from a queue and replaces. Commit markers and checkpoints are such messages.
//!
//! While a commit is in progress, neither the old message nor the new one can be got. Afterwards exactly one can, and
//! only on that queue manager, so finding either is proof of how the commit ended.

use std::time::{Duration, Instant};

use super::put::{Via, put};
use crate::client::{Connection, PutOptions, Queue};
use crate::engine::{Holder, UnitOfWork, Wait};
use crate::types::{Backoff, Error, ErrorKind, GetOptions, Message, MessageId, OpenOptions, Payload, Result};

const LONGEST_SETTLING: Duration = Duration::from_secs(10 * 60);

pub(super) struct Slot {
    pub(super) queue: Queue,
}

impl Slot {
    /// Opening for input too makes sure that puts stay on this queue manager.
    pub(super) fn open(connection: &Connection, queue: &str) -> Result<Self> {
        Ok(Self { queue: connection.open(queue, &OpenOptions::new().input_shared().output())? })
    }

    pub(super) fn choosing(key: MessageId) -> GetOptions {
        GetOptions::no_wait().correlation_id(key).without_properties().unconverted()
    }

    pub(super) fn take(&self, work: &UnitOfWork, choice: &GetOptions) -> Result<Option<Message>> {
        self.queue.look_in(work, choice, &Wait::new())
    }

    /// Takes a message and puts it back, so that a look that is itself interrupted spoils nothing.
    pub(super) fn peek(&self, work: &UnitOfWork, choice: &GetOptions) -> Result<Option<Message>> {
        let found = self.take(work, choice);
        work.start_over();
        found
    }

    /// In a unit of work the put is not waited for, since its failure fails the commit.
    pub(super) fn put(&self, work: Option<&UnitOfWork>, message: Message) -> Result<MessageId> {
        let options = if work.is_some() { PutOptions::new().asynchronous() } else { PutOptions::new() };
        put(
            &self.queue.core,
            Via::Open(&self.queue),
            &message.persistent().parts(),
            &options,
            work,
            &Wait::new(),
        )
        .map(|details| details.id)
    }

    /// Repeats `look` until it finds something. If the connection has left `home`, it visits that too.
    pub(super) fn await_verdict<T>(
        &self,
        work: &UnitOfWork,
        home: Option<&str>,
        look: impl Fn(&Self, &UnitOfWork) -> Result<Option<T>>,
    ) -> Result<T> {
        let (core, start) = (&self.queue.core, Instant::now());
        for looks in 0.. {
            work.start_over();
            let mut verdict = look(self, work);
            if let (Ok(None), Some(name)) = (&verdict, home)
                && core.health().queue_manager.as_deref() != home
            {
                verdict = core.options.for_visit(name).connect().and_then(|visit| {
                    look(
                        &Self::open(&visit, &self.queue.name())?,
                        &visit.core.hold_work(Holder::Call, &Wait::new())?,
                    )
                });
            }
            match verdict {
                Ok(Some(found)) => return Ok(found),
                Err(error) if core.cancel.is_cancelled() || error.kind() == ErrorKind::Fatal => {
                    return Err(error);
                }
                _ if start.elapsed() > LONGEST_SETTLING => break,
                _ => core.pause(&Wait::new(), Backoff::DEFAULT.wait(looks, 0.0))?,
            }
        }
        Err(Error::new(
            ErrorKind::TimedOut,
            "its queue manager has not finished that commit, or cannot be reached",
        ))
    }
}
