//! What happens on MQ's thread when it calls a consumer.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use crate::client::{Queue, Transaction};
use crate::consume::Quarantine;
use crate::types::{Backoff, BoxError, Message, MessageId, Result, contain, trace};

/// Kept short, because stopping and recovery wait for the callback.
const PAUSE: Backoff = Backoff::Exponential { first: Duration::from_millis(10), cap: Duration::from_secs(1) };

/// The transaction that a message was delivered in.
#[derive(Debug)]
pub struct ConsumerTransaction {
    transaction: Transaction<'static>,
    committed: bool,
}

impl ConsumerTransaction {
    /// Commits now, the message included. What the callback does next is a new transaction.
    pub fn commit_now(&mut self) -> Result<()> {
        self.transaction.commit_so_far().inspect(|()| self.committed = true)
    }
}

impl Deref for ConsumerTransaction {
    type Target = Transaction<'static>;

    fn deref(&self) -> &Self::Target {
        &self.transaction
    }
}

impl DerefMut for ConsumerTransaction {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.transaction
    }
}

pub(super) struct Receiver<F> {
    handler: F,
    failures_in_a_row: u64,
    /// A message that has had its last try. It is moved when it comes again, since only a backout can undo
    /// what its callback put.
    spent: Option<MessageId>,
}

impl<F: FnMut(&Message, &mut ConsumerTransaction) -> Result<(), BoxError>> Receiver<F> {
    pub(super) fn new(handler: F) -> Self {
        Self { handler, failures_in_a_row: 0, spent: None }
    }

    pub(super) fn receive(&mut self, queue: &Queue, message: &Message, transaction: Transaction<'static>) {
        if let Err(error) =
            self.deliver(queue, message, ConsumerTransaction { transaction, committed: false })
        {
            log::warn!("message {} from {} failed: {error}", message.id(), queue.name());
            queue.core.cancel.wait(PAUSE.wait(self.failures_in_a_row, 1.0));
            self.failures_in_a_row += 1;
        }
    }

    fn deliver(
        &mut self,
        queue: &Queue,
        message: &Message,
        mut delivery: ConsumerTransaction,
    ) -> Result<(), BoxError> {
        if self.spent == Some(message.id()) && message.backout_count() > 0 {
            Quarantine::remove(&mut delivery, queue, message)?;
            self.spent = None;
            return Ok(());
        }
        let _span = trace::process(|| queue.name(), message);
        contain(|| (self.handler)(message, &mut delivery)).inspect_err(|_| {
            let is_excused = delivery.take_trail().met_passing_trouble;
            if !delivery.committed && !is_excused && Quarantine::DEFAULT.is_last_try(queue, message) {
                self.spent = Some(message.id());
            }
        })?;
        delivery.commit_now()?;
        self.failures_in_a_row = 0;
        Ok(())
    }
}
