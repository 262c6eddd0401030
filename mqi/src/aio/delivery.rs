use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Instant;

use super::offload::{DropElsewhere, in_background};
use super::{Connection, Queue, Transaction};
use crate::client::Transaction as Blocking;
use crate::client::{PutOptions, Trail};
use crate::consume::{Failure, Reader, Round};
use crate::types::{BoxError, Error, GetOptions, Message, MessageId, Result};

/// A message that is still in its unit of work. Dropping it means "[try later](Failure::try_later)".
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), mqi::BoxError> {
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// # options.connect()?.put_one("DEV.QUEUE.1", mqi::Message::from("10 widgets").persistent())?;
/// let conn = mqi::aio::Connection::connect(&options).await?;
/// let orders = conn.open_input("DEV.QUEUE.1").await?;
///
/// let mut order = orders.receive(mqi::GetOptions::forever()).await?.ok_or("no order came")?;
/// order.transaction().put_one("DEV.QUEUE.2", mqi::Message::from("accepted").persistent()).await?;
/// order.acknowledge().await?;
/// assert_eq!(stub.depth("QM1", "DEV.QUEUE.2"), 1);
/// # Ok(()) }
/// ```
#[must_use = "the message is delivered again unless it is acknowledged"]
pub struct Delivery {
    /// Its last job is this message. It is empty once it has been settled.
    round: Round,
    transaction: Transaction<'static>,
    reader: Arc<DropElsewhere<Reader>>,
    connection: Connection,
    options: GetOptions,
    /// When the application was given it.
    began: Option<Instant>,
}

impl Delivery {
    pub(super) fn new(queue: &Queue, options: GetOptions, round: Round, open: Blocking<'static>) -> Self {
        let (reader, connection) = (Arc::clone(&queue.reader), queue.connection.clone());
        Self {
            round,
            transaction: Transaction::new(connection.clone(), Ok(open)),
            reader,
            connection,
            options,
            began: None,
        }
    }

    pub(super) fn is_lost(&self) -> bool {
        self.transaction.is_lost()
    }

    pub(super) fn hand_over(mut self) -> Self {
        self.began = Some(Instant::now());
        self.transaction.hand_to_this_task();
        self
    }

    /// Commits without being waited for, so that it cannot be cancelled.
    pub(super) fn into_message(mut self) -> Message {
        let (open, awaited) = (self.transaction.take(), self.connection.farewell().await_commit());
        in_background(move || {
            if let Err(error) = open.and_then(|open| open.into_inner().commit()) {
                log::warn!("a message that was handed over may be delivered again: {error}");
            }
            drop(awaited);
        });
        self.round.jobs.swap_remove(0).message
    }

    /// The unit of work that holds the message, to put in it too.
    pub fn transaction(&mut self) -> &mut Transaction<'static> {
        &mut self.transaction
    }

    /// Puts the [reply](Message::reply) to this message, to be committed with its acknowledgement.
    ///
    /// # Errors
    /// As for [`Transaction::reply`](crate::Transaction::reply).
    pub async fn send_reply(&mut self, body: impl Into<Message>) -> Result<MessageId> {
        let (to, reply) = (self.reply_destination()?, Message::reply(self, body));
        self.transaction().send(to, reply, PutOptions::new()).await
    }

    /// Removes the message from its queue for good, and gives it.
    ///
    /// # Errors
    /// As for [`Transaction::commit`](crate::Transaction::commit). After an error, the message may be delivered again.
    pub async fn acknowledge(mut self) -> Result<Message> {
        let settle = self.settlement(Ok(()));
        self.connection.offload_commit(settle).await
    }

    /// Treats the message as a [`Service`](crate::Service) does one whose handler returned this error.
    pub async fn fail(mut self, error: impl Into<BoxError>) {
        let settle = self.settlement(Err(error.into()));
        _ = self.connection.offload_commit(settle).await;
    }

    /// Uses up one of the message's tries. To move it at once, [`fail`](Self::fail) with [`Failure::reject`].
    pub async fn reject(self) {
        self.fail("the program gave the message back").await;
    }

    /// What ends the round, on a thread that may block. It gives the message if that is committed.
    fn settlement(&mut self, result: Result<(), BoxError>) -> impl FnOnce() -> Result<Message> + use<> {
        let (mut round, open) = (std::mem::take(&mut self.round), self.transaction.take());
        let (reader, options, began) = (Arc::clone(&self.reader), self.options.clone(), self.began);
        move || {
            let lost = open.as_ref().err().cloned();
            let mut tx: Blocking<'_> =
                open.map_or_else(|_| reader.queue.begin_beside(), DropElsewhere::into_inner);
            let last = round.jobs.len() - 1;
            if !options.needs_unit_of_work() {
                // It was only browsed.
                let committed = if result.is_ok() { tx.commit() } else { Ok(()) };
                return committed.map(|()| round.jobs.swap_remove(last).message);
            }
            let job = &mut round.jobs[last];
            if let (Some(began), true) = (began, job.needs_handler()) {
                let result = result.and(lost.clone().map_or(Ok(None), |error| Err(error.into())));
                job.finish(result, Trail { was_used: true, ..tx.take_trail() }, began.elapsed());
            }
            match reader.settle(&mut tx, &mut round, &options)? {
                true => Ok(round.jobs.swap_remove(last).message),
                false => Err(lost.unwrap_or_else(Error::backed_out)),
            }
        }
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        if !self.round.jobs.is_empty() && self.options.needs_unit_of_work() {
            let settle = self.settlement(Err(match std::thread::panicking() {
                true => "the task that held it panicked".into(),
                false => Failure::try_later("its delivery was dropped").into(),
            }));
            in_background(move || drop(settle()));
        }
    }
}

impl Deref for Delivery {
    type Target = Message;

    fn deref(&self) -> &Message {
        &self.round.jobs[self.round.jobs.len() - 1].message
    }
}

impl fmt::Debug for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Delivery").field(&**self).finish()
    }
}
