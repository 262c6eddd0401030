use std::fmt;
use std::marker::PhantomData;

use super::Queue;
use super::connection::WorkGuard;
use super::offload::{CancelOnDrop, DropElsewhere, offload};
use crate::{Address, Error, GetOptions, Message, MessageId, PutOptions, Result};

/// A unit of work. Dropping it, or the future of any call on it but [`commit`](Self::commit), backs it out.
#[must_use = "a transaction is backed out unless it is committed"]
pub struct Transaction<'c> {
    /// Each call takes this along, so that it is lost with a dropped future.
    open: Option<DropElsewhere<Open>>,
    connection: PhantomData<&'c super::Connection>,
}

/// The work is backed out before the next user gets the lock.
pub(super) struct Open {
    pub(super) transaction: crate::Transaction<'static>,
    _exclusive: WorkGuard,
}

impl Open {
    pub(super) fn new(connection: WorkGuard) -> Self {
        Self {
            transaction: crate::Transaction::new(connection.core.clone(), connection.ledger.clone()),
            _exclusive: connection,
        }
    }

    pub(super) fn commit(self) -> Result<()> {
        self.transaction.commit()
    }
}

impl Transaction<'_> {
    pub(super) fn new(connection: WorkGuard) -> Self {
        Self::resume(DropElsewhere::new(Open::new(connection)))
    }

    pub(super) fn resume(open: DropElsewhere<Open>) -> Self {
        Self { open: Some(open), connection: PhantomData }
    }

    fn take(&mut self) -> Result<DropElsewhere<Open>> {
        self.open.take().ok_or_else(|| {
            Error::new(
                crate::ErrorKind::BackedOut,
                "the unit of work was backed out when one of its calls was dropped",
            )
        })
    }

    /// Runs any part of the blocking API in this transaction, on a thread that may block.
    pub async fn blocking<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut crate::Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut open = self.take()?;
        let (outcome, open) = offload(move || Ok((job(&mut open.transaction), open))).await?;
        self.open = Some(open);
        outcome
    }

    /// Gets the next message. A `Duration` says how long to wait for one.
    pub async fn get(&mut self, queue: &Queue, options: impl Into<GetOptions>) -> Result<Option<Message>> {
        let (queue, (options, token)) = (queue.clone(), options.into().abandonable()?);
        let _abandon = CancelOnDrop::new(&token);
        self.blocking(move |transaction| transaction.get(queue.blocking(), options)).await
    }

    /// Puts a message, and returns its identifier.
    pub async fn put(&mut self, queue: &Queue, message: impl Into<Message>) -> Result<MessageId> {
        self.put_with(queue, message, PutOptions::new()).await
    }

    /// Puts a message with options.
    pub async fn put_with(
        &mut self,
        queue: &Queue,
        message: impl Into<Message>,
        options: PutOptions<'static>,
    ) -> Result<MessageId> {
        let (queue, message) = (queue.clone(), message.into());
        self.blocking(move |transaction| transaction.put_with(queue.blocking(), message, &options)).await
    }

    /// Puts many messages without waiting for each. The commit fails if any of them did.
    pub async fn put_all(
        &mut self,
        queue: &Queue,
        messages: impl IntoIterator<Item: Into<Message>>,
    ) -> Result<()> {
        let (queue, messages) =
            (queue.clone(), Vec::from_iter(messages.into_iter().map(Into::<Message>::into)));
        self.blocking(move |transaction| transaction.put_all(queue.blocking(), messages)).await
    }

    /// Puts one message to a queue that is not open.
    pub async fn put_one(
        &mut self,
        queue: impl Into<Address>,
        message: impl Into<Message>,
    ) -> Result<MessageId> {
        let (address, message) = (queue.into(), message.into());
        self.blocking(move |transaction| transaction.put_one(address, message)).await
    }

    /// Commits.
    pub async fn commit(mut self) -> Result<()> {
        let open = self.take()?;
        offload(move || open.into_inner().commit()).await
    }

    /// Backs out, and waits for that.
    pub async fn back_out(mut self) {
        if let Some(open) = self.open.take() {
            // If the runtime is shutting down, the drop still backs out.
            _ = offload(move || {
                drop(open.into_inner());
                Ok(())
            })
            .await;
        }
    }

    /// Commits without being waited for, so that it cannot be cancelled.
    pub(super) fn commit_in_background(mut self) {
        /// A runtime that is shutting down drops its jobs without running them.
        struct CommitOnDrop(Option<Open>);
        impl Drop for CommitOnDrop {
            fn drop(&mut self) {
                if let Some(Err(error)) = self.0.take().map(Open::commit) {
                    log::warn!("a message that was handed over may be delivered again: {error}");
                }
            }
        }
        drop(DropElsewhere::new(CommitOnDrop(self.open.take().map(DropElsewhere::into_inner))));
    }
}

impl fmt::Debug for Transaction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction").field("open", &self.open.is_some()).finish()
    }
}
