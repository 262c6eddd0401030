use std::fmt;
use std::sync::Arc;

use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::sync::mpsc::{self, error::TrySendError};
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::offload::{CancelOnDrop, DropElsewhere, offload};
use super::{Queue, Transaction};
use crate::events::{BACKLOG, Delivery};
use crate::recovery::SharedCore;
use crate::{
    Address, Cancel, ConnectOptions, Error, Event, Health, Message, MessageId, OpenOptions, Result,
    SubscribeOptions, TopicName,
};

/// A [`Connection`](crate::Connection) for async code. Its clones share it, and its one unit of work.
#[derive(Clone)]
pub struct Connection(pub(super) Arc<Shared>);

pub(super) struct Shared {
    /// Held by whoever uses the unit of work. Tokio's lock is fair, so waiting gets take turns.
    work: Arc<Mutex<DropElsewhere<crate::Connection>>>,
    /// For calls that leave the unit of work alone. The lock keeps them from each taking a thread to wait in.
    plain: Arc<Mutex<DropElsewhere<crate::Connection>>>,
    pub(super) core: DropElsewhere<SharedCore>,
}

pub(super) type WorkGuard = OwnedMutexGuard<DropElsewhere<crate::Connection>>;

impl From<crate::Connection> for Connection {
    fn from(connection: crate::Connection) -> Self {
        let share = |connection| Arc::new(Mutex::new(DropElsewhere::new(connection)));
        let core = connection.core.clone();
        let plain = crate::Connection { core: core.clone(), ledger: None, in_transaction: false };
        Self(Arc::new(Shared {
            work: share(connection),
            plain: share(plain),
            core: DropElsewhere::new(core),
        }))
    }
}

impl Connection {
    /// Connects. Dropping the future ends the attempts.
    pub async fn connect(options: &ConnectOptions) -> Result<Self> {
        let (options, token) = (options.clone(), options.cancel.child());
        let abandon = CancelOnDrop::new(&token);
        let connection = offload(move || crate::Connection::open_with(&options, token).map(Self::from)).await;
        abandon.disarm();
        connection
    }

    /// Opens a queue.
    pub async fn open(&self, queue: impl Into<Address>, options: &OpenOptions) -> Result<Queue> {
        let (address, options) = (queue.into(), options.clone());
        self.adopt(move |connection| connection.open(address, &options)).await
    }

    /// Opens a queue to get from it.
    pub async fn open_input(&self, queue: impl Into<Address>) -> Result<Queue> {
        self.open(queue, &OpenOptions::new().input()).await
    }

    /// Opens a queue to put to it.
    pub async fn open_output(&self, queue: impl Into<Address>) -> Result<Queue> {
        self.open(queue, &OpenOptions::new().output()).await
    }

    /// Opens a topic. Putting to the result publishes.
    pub async fn open_topic(&self, topic: impl Into<TopicName>) -> Result<Queue> {
        let topic = topic.into();
        self.adopt(move |connection| Ok(connection.open_topic(topic)?.0)).await
    }

    /// Subscribes, and gives the queue of the publications. To remove a durable one, use [`blocking`](Self::blocking).
    pub async fn subscribe(&self, options: impl Into<SubscribeOptions>) -> Result<Queue> {
        let options = options.into();
        self.adopt(move |connection| connection.subscribe(options).map(Into::into)).await
    }

    async fn adopt(
        &self,
        open: impl FnOnce(&crate::Connection) -> Result<crate::Queue> + Send + 'static,
    ) -> Result<Queue> {
        let this = self.clone();
        self.call(move |connection| Ok(Queue::new(this, open(connection)?))).await
    }

    /// Puts one message to a queue that is not open, outside any transaction.
    pub async fn put_one(&self, queue: impl Into<Address>, message: impl Into<Message>) -> Result<MessageId> {
        let (address, message) = (queue.into(), message.into());
        self.call(move |connection| connection.put_one(address, message)).await
    }

    /// Starts a unit of work, once the one before it has ended.
    ///
    /// A task that holds a transaction or a [`Delivery`](super::Delivery) must get through it, or it waits for itself.
    pub async fn begin(&self) -> Transaction<'_> {
        Transaction::new(self.lock_work().await)
    }

    /// Runs `work` as [`crate::Connection::transaction`] does, on a thread that may block.
    ///
    /// An async [`Queue`] gives `work` its handle through [`Queue::blocking`].
    pub async fn transaction<T: Send + 'static>(
        &self,
        mut work: impl FnMut(&mut crate::Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let token = Cancel::new();
        let _abandon = CancelOnDrop::new(&token);
        self.blocking(move |connection| {
            connection.transaction(|transaction| {
                transaction.abandon_with(&token);
                let value = work(transaction)?;
                if token.is_cancelled() { Err(Error::cancelled()) } else { Ok(value) }
            })
        })
        .await
    }

    /// Runs any part of the blocking API on a thread that may block, with the unit of work to itself.
    pub async fn blocking<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut crate::Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut connection = self.lock_work().await;
        offload(move || {
            let outcome = job(&mut connection);
            connection.back_out_leaked_work();
            outcome.map(DropElsewhere::new)
        })
        .await
        .map(DropElsewhere::into_inner)
    }

    pub(super) async fn lock_work(&self) -> WorkGuard {
        Arc::clone(&self.0.work).lock_owned().await
    }

    /// Whether others are waiting for the unit of work that the caller has. Each of them holds a count.
    pub(super) fn work_is_wanted(&self) -> bool {
        Arc::strong_count(&self.0.work) > 2
    }

    #[cfg(feature = "pool")]
    pub(super) async fn is_at_rest(&self, patience: std::time::Duration) -> bool {
        tokio::time::timeout(patience, self.lock_work()).await.is_ok()
    }

    pub(super) async fn call<T: Send + 'static>(
        &self,
        job: impl FnOnce(&crate::Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = Arc::clone(&self.0.plain).lock_owned().await;
        offload(move || job(&connection)).await
    }

    /// A snapshot of the connection.
    pub fn health(&self) -> Health {
        self.0.core.monitor.health()
    }

    /// The events from now until the connection ends. A stream that is 1,024 events behind misses some.
    pub fn events(&self) -> BoxStream<'static, Event> {
        let (sender, mut receiver) = mpsc::channel(BACKLOG);
        self.0.core.monitor.listen(Box::new(move |event| match sender.try_send(event.clone()) {
            Ok(()) => Delivery::Queued,
            Err(TrySendError::Full(_)) => Delivery::Missed,
            Err(TrySendError::Closed(_)) => Delivery::NobodyListens,
        }));
        stream::poll_fn(move |context| receiver.poll_recv(context)).boxed()
    }

    /// Lets a commit or acknowledgement that is under way finish, backs out any other work, and disconnects.
    pub async fn close(self) -> Result<()> {
        // Whoever holds the unit of work for longer has it backed out.
        const PATIENCE: std::time::Duration = std::time::Duration::from_secs(1);
        let work = tokio::time::timeout(PATIENCE, self.lock_work()).await.ok();
        offload(move || {
            work.into_iter().for_each(|mut connection| connection.ledger = None);
            self.0.core.close()
        })
        .await
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Connection").field(&self.health()).finish()
    }
}
