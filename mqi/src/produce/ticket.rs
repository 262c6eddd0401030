//! What senders wait for. The blocking and the async producer check the same conditions.

use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Waker;

use super::buffer::Buffer;
use super::failures::Owner;
use crate::client::Connection;
use crate::types::{Check, Destination, Error, ErrorKind, Message, MessageId, Result, Signal, lock};

/// What a producer's senders and its thread share.
pub(super) struct Shared {
    pub(super) connection: Connection,
    buffer: Mutex<Buffer>,
    /// Raised when the thread may have more to do.
    pub(super) arrivals: Signal,
    /// Raised when messages have ended.
    pub(super) departures: Signal,
}

impl Shared {
    pub(super) fn new(connection: Connection, buffer: Buffer) -> Self {
        Self { connection, buffer: Mutex::new(buffer), arrivals: Signal::new(), departures: Signal::new() }
    }

    pub(super) fn buffer(&self) -> MutexGuard<'_, Buffer> {
        lock(&self.buffer)
    }

    /// Ready when each message before `end` has ended.
    pub(super) fn check_flush(&self, end: u64, listener: Option<&Owner>) -> Check<Result<()>> {
        let mut buffer = self.buffer();
        if buffer.is_settled_before(end) {
            return Check::Ready(buffer.report_failures(listener));
        }
        self.connection.core.check_silence().map(|silence| {
            let left = buffer.unsettled();
            Err(Error::new(
                ErrorKind::OutcomeUnknown,
                format_args!("{silence}; {left} messages may or may not be committed"),
            ))
        })
    }
}

/// One message's place in a producer. Dropping it withdraws the message, unless it has been [accepted](Self::accept).
pub(crate) struct Ticket {
    shared: Arc<Shared>,
    number: u64,
    is_accepted: bool,
}

impl Ticket {
    pub(super) fn new(
        shared: &Arc<Shared>,
        to: Destination,
        message: Message,
        owner: Option<Owner>,
    ) -> Result<Self> {
        shared.connection.core.ending().map_or(Ok(()), Err)?;
        let mut buffer = shared.buffer();
        if buffer.is_closed {
            return Err(Error::new(ErrorKind::Closed, "the producer was closed"));
        }
        let number = buffer.add(to, message, owner);
        drop(buffer);
        shared.arrivals.raise();
        Ok(Self { shared: Arc::clone(shared), number, is_accepted: false })
    }

    /// Ready when the buffer has room for the message, which is then sent whether or not anyone waits.
    pub(crate) fn accept(&mut self, waker: &Waker) -> Check<Result<()>> {
        let buffer = self.shared.buffer();
        if !buffer.is_admitted(self.number) {
            return self.wait_on(buffer, waker).map(Err);
        }
        self.is_accepted = true;
        Check::Ready(Ok(()))
    }

    /// Ready when the message has ended.
    pub(crate) fn outcome(&self, waker: &Waker) -> Check<Result<MessageId>> {
        let mut buffer = self.shared.buffer();
        match buffer.take_outcome(self.number) {
            Some(outcome) => Check::Ready(outcome),
            None => self.wait_on(buffer, waker).map(Err),
        }
    }

    /// Ready when MQ has fallen silent, with what that means for this message.
    fn wait_on(&self, mut buffer: MutexGuard<'_, Buffer>, waker: &Waker) -> Check<Error> {
        buffer.watch(self.number, waker);
        let connection = &self.shared.connection;
        connection.core.check_silence().map(|silence| {
            if self.is_accepted {
                return silence
                    .into_kind(ErrorKind::OutcomeUnknown)
                    .adding("the producer goes on sending the message");
            }
            match (buffer.withdraw(self.number), &mut buffer.commit) {
                (false, Some(commit)) => {
                    let why = format!("{silence}; the commit goes on in the background");
                    let give_up = || connection.give_up_commit(Error::new(ErrorKind::OutcomeUnknown, why));
                    commit.verdict.get_or_insert_with(give_up).clone()
                }
                _ => silence,
            }
        })
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut buffer = self.shared.buffer();
        if self.is_accepted {
            buffer.leave(self.number);
        } else if buffer.withdraw(self.number) {
            drop(buffer);
            self.shared.arrivals.raise();
            self.shared.departures.raise();
        }
    }
}
