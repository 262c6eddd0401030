use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::offload::{DropElsewhere, offload, unanswered, unless};
use super::{Connection, Queue, Topic};
use crate::client::Transaction as Blocking;
use crate::client::{Holder, OwnedPutOptions, PutDetails, PutOptions, Trail, User, Watch, addressed};
use crate::consume::Shift;
use crate::types::{Address, Destination, Error, ErrorKind, GetOptions, Message, MessageId, Result};

/// A unit of work. Dropping it, or the future of any call on it but [`commit`](Self::commit), backs it out.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), mqi::BoxError> {
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = mqi::aio::Connection::connect(&options).await?;
/// let mut tx = conn.begin().await;
/// tx.put_one("DEV.QUEUE.1", mqi::Message::from("-10").persistent()).await?;
/// tx.put_one("DEV.QUEUE.2", mqi::Message::from("+10").persistent()).await?;
/// tx.commit().await?;
/// assert_eq!(stub.depth("QM1", "DEV.QUEUE.2"), 1);
/// # Ok(()) }
/// ```
#[must_use = "a transaction is backed out unless it is committed"]
pub struct Transaction<'c> {
    /// Each call takes this along, so that it is lost with a dropped future. The error says why it is not here.
    open: Result<DropElsewhere<Blocking<'static>>>,
    watch: Watch,
    /// `None` for a view of a service's transaction.
    connection: Option<Connection>,
    borrow: PhantomData<&'c Connection>,
}

impl Transaction<'_> {
    pub(super) fn new(connection: Connection, open: Result<Blocking<'static>>) -> Self {
        let (open, watch) = (open.map(DropElsewhere::new), connection.inner().watch());
        Self { open, watch, connection: Some(connection), borrow: PhantomData }
    }

    pub(super) fn view(shift: &Shift<'_>) -> Self {
        let (open, watch) = (Ok(DropElsewhere::new(shift.work.view())), shift.reader.queue.watch());
        Self { open, watch, connection: None, borrow: PhantomData }
    }

    /// Fails if a call on the view was dropped.
    pub(super) fn end_view(mut self) -> Result<Trail> {
        Ok(self.take()?.into_inner().take_trail())
    }

    /// Notes that this task has the unit of work, so that a get which waits for it in vain can say so.
    pub(super) fn hand_to_this_task(&mut self) {
        if let Ok(open) = &mut self.open {
            open.hand_to(Holder::Task, Some(User::this_task()));
        }
    }

    pub(super) fn is_lost(&self) -> bool {
        self.open.as_ref().is_ok_and(|open| open.is_lost())
    }

    pub(super) fn take(&mut self) -> Result<DropElsewhere<Blocking<'static>>> {
        self.open.as_ref().map_err(Error::clone)?;
        let lost = Error::new(
            ErrorKind::BackedOut,
            "the unit of work was backed out when one of its calls did not finish",
        );
        std::mem::replace(&mut self.open, Err(lost))
    }

    /// Runs any part of the blocking API in this transaction, on a thread that may block.
    ///
    /// # Errors
    /// The error of `job`, or [`BackedOut`](crate::ErrorKind::BackedOut) if the transaction has been backed out.
    pub async fn blocking<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut Blocking<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (mut open, task) = (self.take()?, User::this_task());
        let job = move || {
            open.hand_to(Holder::Task, Some(User::this_thread()));
            let outcome = job(&mut open);
            open.hand_to(Holder::Task, Some(task));
            Ok((outcome, open))
        };
        let (outcome, open) = unless(unanswered(&self.watch, ErrorKind::BackedOut), offload(job)).await?;
        self.open = Ok(open);
        outcome
    }

    /// Gets the next message. A `Duration` says how long to wait for one.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Transaction::get).
    pub async fn get(&mut self, queue: &Queue, options: impl Into<GetOptions>) -> Result<Option<Message>> {
        let (queue, options) = (Arc::clone(&queue.reader), options.into());
        options.check_abandonable()?;
        self.blocking(move |transaction| transaction.get(&queue.queue, options)).await
    }

    /// Puts a message, and returns its identifier.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Transaction::put).
    pub async fn put(&mut self, queue: &Queue, message: impl Into<Message>) -> Result<MessageId> {
        self.put_with(queue, message, PutOptions::new()).await
    }

    /// Puts a message with options.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Transaction::put_with).
    pub async fn put_with(
        &mut self,
        queue: &Queue,
        message: impl Into<Message>,
        options: PutOptions<'_>,
    ) -> Result<MessageId> {
        Ok(self.put_detailed(queue, message, options).await?.id)
    }

    /// Like [`put_with`](Self::put_with), and says where the message went.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Transaction::put_detailed).
    pub async fn put_detailed(
        &mut self,
        queue: &Queue,
        message: impl Into<Message>,
        options: PutOptions<'_>,
    ) -> Result<PutDetails> {
        let (queue, message, options) =
            (Arc::clone(&queue.reader), message.into(), OwnedPutOptions::new(options));
        self.blocking(move |transaction| transaction.put_detailed(&queue.queue, message, &options.lend()))
            .await
    }

    /// Publishes a message.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Transaction::publish).
    pub async fn publish(&mut self, topic: &Topic, message: impl Into<Message>) -> Result<MessageId> {
        self.put(topic, message).await
    }

    /// Publishes a message with options.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Transaction::publish_with).
    pub async fn publish_with(
        &mut self,
        topic: &Topic,
        message: impl Into<Message>,
        options: PutOptions<'_>,
    ) -> Result<MessageId> {
        self.put_with(topic, message, options).await
    }

    /// Puts the [reply](Message::reply) to `request`, where that asks for it.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Transaction::reply).
    pub async fn reply(&mut self, request: &Message, body: impl Into<Message>) -> Result<MessageId> {
        let (to, reply) = (request.reply_destination()?, request.reply(body));
        self.blocking(move |transaction| transaction.send_reply(&to, &reply, &PutOptions::new())).await
    }

    /// See [`crate::Transaction::reply_all`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Transaction::reply_all).
    pub async fn reply_all<'a>(
        &mut self,
        replies: impl IntoIterator<Item = (&'a Message, impl Into<Message>)>,
    ) -> Result<()> {
        let messages = addressed(replies);
        self.blocking(move |transaction| transaction.send_replies(messages)).await
    }

    /// Puts many messages without waiting for each. The commit fails if any of them did.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Transaction::put_all).
    pub async fn put_all(
        &mut self,
        queue: &Queue,
        messages: impl IntoIterator<Item: Into<Message>>,
    ) -> Result<()> {
        let (queue, messages) =
            (Arc::clone(&queue.reader), Vec::from_iter(messages.into_iter().map(Into::<Message>::into)));
        self.blocking(move |transaction| transaction.put_all(&queue.queue, messages)).await
    }

    /// Puts one message to a queue that is not open.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Transaction::put_one).
    pub async fn put_one(
        &mut self,
        queue: impl Into<Address>,
        message: impl Into<Message>,
    ) -> Result<MessageId> {
        self.put_one_with(queue, message, PutOptions::new()).await
    }

    /// Like [`put_one`](Self::put_one), with options.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Transaction::put_one_with).
    pub async fn put_one_with(
        &mut self,
        queue: impl Into<Address>,
        message: impl Into<Message>,
        options: PutOptions<'_>,
    ) -> Result<MessageId> {
        self.send(Destination::Queue(queue.into()), message.into(), options).await
    }

    pub(super) async fn send(
        &mut self,
        to: Destination,
        message: Message,
        options: PutOptions<'_>,
    ) -> Result<MessageId> {
        let options = OwnedPutOptions::new(options);
        self.blocking(move |transaction| transaction.send(&to, &message, &options.lend())).await
    }

    /// Commits.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Transaction::commit).
    pub async fn commit(mut self) -> Result<()> {
        let open = self.take()?;
        let commit = move || open.into_inner().commit();
        let connection =
            self.connection.ok_or_else(|| Error::invalid("a service commits its own transaction"))?;
        connection.offload_commit(commit).await
    }

    /// Backs out, and waits for that.
    pub async fn back_out(mut self) {
        if let Ok(open) = self.take() {
            let back_out = move || {
                open.into_inner().back_out();
                Ok(())
            };
            _ = unless(unanswered(&self.watch, ErrorKind::BackedOut), offload(back_out)).await;
        }
    }
}

impl fmt::Debug for Transaction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction").field("open", &self.open.is_ok()).finish()
    }
}
