use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::stream::{self, BoxStream, StreamExt};

use super::offload::{CancelOnDrop, DropElsewhere, offload};
use super::transaction::Open;
use super::{Connection, Transaction};
use crate::{ErrorKind, GetOptions, Message, MessageId, PutOptions, Result};

/// A waiting get looks this often for others who want the unit of work.
const TURN: Duration = Duration::from_millis(250);
const SHARED_TURN: Duration = Duration::from_millis(20);

/// An open queue, topic or subscription. Its clones share it.
#[derive(Clone, Debug)]
pub struct Queue {
    queue: Arc<DropElsewhere<crate::Queue>>,
    connection: Connection,
}

/// A message that is still in its unit of work. Dropping it puts the message back on its queue.
#[derive(Debug)]
#[must_use = "the message is delivered again unless it is acknowledged"]
pub struct Delivery {
    message: Message,
    transaction: Transaction<'static>,
}

impl Queue {
    pub(super) fn new(connection: Connection, queue: crate::Queue) -> Self {
        Self { queue: Arc::new(DropElsewhere::new(queue)), connection }
    }

    /// The blocking handle, for use in [`Connection::transaction`] and [`Connection::blocking`].
    pub fn blocking(&self) -> &crate::Queue {
        &self.queue
    }

    /// The queue's name.
    pub fn name(&self) -> String {
        self.queue.name()
    }

    /// Puts a message, outside any transaction, and returns its identifier.
    pub async fn put(&self, message: impl Into<Message>) -> Result<MessageId> {
        self.put_with(message, PutOptions::new()).await
    }

    /// Puts a message with options.
    pub async fn put_with(
        &self,
        message: impl Into<Message>,
        options: PutOptions<'static>,
    ) -> Result<MessageId> {
        let (queue, message) = (Arc::clone(&self.queue), message.into());
        self.connection.call(move |_| queue.put_with(message, &options)).await
    }

    /// Gets the next message. A `Duration` says how long to wait for one.
    ///
    /// The get is committed just after the message is handed over, so a break at that moment delivers it twice.
    pub async fn get(&self, options: impl Into<GetOptions>) -> Result<Option<Message>> {
        Ok(self.receive(options).await?.map(|delivery| {
            delivery.transaction.commit_in_background();
            delivery.message
        }))
    }

    /// Gets the next message, to be acknowledged. Until it is, the connection delivers no other.
    pub async fn receive(&self, options: impl Into<GetOptions>) -> Result<Option<Delivery>> {
        let (mut options, token) = options.into().abandonable()?;
        let _abandon = CancelOnDrop::new(&token);
        let deadline = Instant::now().checked_add(options.take_wait());
        let left = move || {
            deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
        };
        loop {
            let connection = self.connection.lock_work().await;
            let (this, mut options) = (self.clone(), options.clone());
            let delivery = offload(move || {
                let mut open = Open::new(connection);
                let message = loop {
                    let turn = left().min(if this.connection.work_is_wanted() { SHARED_TURN } else { TURN });
                    options = options.with_wait(turn);
                    match open.transaction.get(&this.queue, &options)? {
                        None if !left().is_zero() && !this.connection.work_is_wanted() => {}
                        message => break message,
                    }
                };
                Ok(message.map(|message| Delivery {
                    message,
                    transaction: Transaction::resume(DropElsewhere::new(open)),
                }))
            });
            match delivery.await? {
                None if !left().is_zero() => {}
                delivery => return Ok(delivery),
            }
        }
    }

    /// The queue's messages. Each is got only when the stream is polled and the last one has been settled.
    ///
    /// The stream ends after an error that is not [retryable](crate::Error::is_retryable).
    pub fn messages(&self) -> BoxStream<'static, Result<Delivery>> {
        self.messages_with(GetOptions::forever())
    }

    /// Like [`messages`](Self::messages), with options. The stream ends when their wait passes with no message.
    pub fn messages_with(&self, options: GetOptions) -> BoxStream<'static, Result<Delivery>> {
        stream::unfold((Some(self.clone()), options, false), |(queue, options, failed)| async move {
            let queue = queue?;
            if failed {
                // A queue that refuses gets must not make its reader spin.
                tokio::time::sleep(TURN).await;
            }
            let item = queue.receive(&options).await.transpose()?;
            if item.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled) {
                return None;
            }
            let goes_on = item.as_ref().err().is_none_or(|error| error.is_retryable());
            let failed = item.is_err();
            Some((item, (goes_on.then_some(queue), options, failed)))
        })
        .boxed()
    }
}

impl Delivery {
    /// The unit of work that holds the message, to put in it too.
    pub fn transaction(&mut self) -> &mut Transaction<'static> {
        &mut self.transaction
    }

    /// Removes the message from its queue for good, and gives it.
    pub async fn acknowledge(self) -> Result<Message> {
        self.transaction.commit().await.map(|()| self.message)
    }

    /// Puts the message back on its queue, with its backout count raised.
    pub async fn reject(self) {
        self.transaction.back_out().await;
    }
}

impl Deref for Delivery {
    type Target = Message;

    fn deref(&self) -> &Message {
        &self.message
    }
}
