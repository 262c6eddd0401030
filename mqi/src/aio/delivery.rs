use std::ops::Deref;

use super::{Queue, Transaction};
use crate::consume::Quarantine;
use crate::types::{Message, Result};

/// A message that is still in its unit of work. Dropping it puts the message back on its queue.
#[derive(Debug)]
#[must_use = "the message is delivered again unless it is acknowledged"]
pub struct Delivery {
    pub(super) message: Message,
    pub(super) transaction: Transaction<'static>,
    pub(super) queue: Queue,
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

    /// Backs the message out. If that was its last try, it is moved away as by a [`Responder`](crate::Responder).
    pub async fn reject(mut self) {
        let (queue, message) = (self.queue, self.message);
        let id = message.id();
        let move_if_spent = move |transaction: &mut crate::client::Transaction<'_>| {
            let queue = queue.blocking();
            if Quarantine::DEFAULT.is_last_try(queue, &message)
                && let Some(message) = Quarantine::take_alone(transaction, queue, &message)?
            {
                Quarantine::remove(transaction, queue, &message)?;
            }
            Ok(())
        };
        if let Err(error) = self.transaction.blocking(move_if_spent).await {
            log::error!("message {id} was rejected, and stays on its queue: {error}");
        }
        self.transaction.back_out().await;
    }
}

impl Deref for Delivery {
    type Target = Message;

    fn deref(&self) -> &Message {
        &self.message
    }
}
