use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, StreamExt};

use super::offload::DropElsewhere;
use super::{Connection, Delivery};
use crate::{Backoff, ErrorKind, GetOptions, Message, MessageId, PutOptions, Result};

/// Keeps the reader of a queue that refuses gets from spinning.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(250);

/// An open queue, topic or subscription. Its clones share it.
#[derive(Clone, Debug)]
pub struct Queue {
    queue: Arc<DropElsewhere<crate::Queue>>,
    pub(super) connection: Connection,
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
        Ok(self.receive(options).await?.map(Delivery::into_message))
    }

    /// Gets the next message, to be acknowledged. Until it is, the connection delivers no other.
    pub async fn receive(&self, options: impl Into<GetOptions>) -> Result<Option<Delivery>> {
        super::delivery::receive(self, options.into()).await
    }

    /// The queue's messages. Each is got only when the stream is polled and the last one has been settled.
    ///
    /// The stream ends after an error that is not [retryable](crate::Error::is_retryable).
    pub fn messages(&self) -> BoxStream<'static, Result<Delivery>> {
        self.messages_with(GetOptions::forever())
    }

    /// Like [`messages`](Self::messages), with options. The stream ends when their wait passes with no message.
    pub fn messages_with(&self, options: GetOptions) -> BoxStream<'static, Result<Delivery>> {
        stream::unfold((Some(self.clone()), options, Duration::ZERO), |(queue, options, pause)| async move {
            let queue = queue?;
            if !pause.is_zero() {
                tokio::time::sleep(pause).await;
            }
            let item = queue.receive(&options).await.transpose()?;
            let (goes_on, pause) = match &item {
                Err(error) if error.kind() == ErrorKind::Cancelled => return None,
                Err(error) => (error.is_retryable(), PAUSE_AFTER_ERROR),
                // A message that keeps coming back must not make its reader spin either.
                Ok(delivery) => (
                    true,
                    delivery
                        .backout_count()
                        .checked_sub(1)
                        .map_or(Duration::ZERO, |earlier| Backoff::DEFAULT.wait(earlier.into(), 0.0)),
                ),
            };
            Some((item, (goes_on.then_some(queue), options, pause)))
        })
        .boxed()
    }
}
