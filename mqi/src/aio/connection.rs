use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::sync::mpsc::{self, error::TrySendError};

use super::farewell::Farewell;
use super::offload::{CancelOnDrop, DropElsewhere, offload, unanswered, unless, wait_for};
use super::{Queue, Transaction};
use crate::client::Connection as Blocking;
use crate::client::{BACKLOG, Holder, Listener, OwnedPutOptions, PutDetails, PutOptions, UnitOfWork, Wait};
use crate::types::{
    Address, Cancel, ConnectOptions, Error, ErrorKind, Event, Health, Message, MessageId, OpenOptions, Result,
};

/// A [`Connection`](crate::Connection) for async code. Its clones share it, and its one unit of work.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), mqi::BoxError> {
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = mqi::aio::Connection::connect(&options).await?;
/// let other = conn.clone();
/// tokio::spawn(async move { other.put_one("DEV.QUEUE.1", "from another task").await }).await??;
/// conn.close().await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Connection(Arc<Shared>);

struct Shared {
    blocking: Arc<DropElsewhere<Held>>,
    /// Keeps the calls that leave the unit of work alone from each taking a thread to wait in.
    one_call: Arc<tokio::sync::Mutex<()>>,
    /// Last, so that the connection is on its way out when this waits for it.
    farewell: Farewell,
}

struct Held {
    connection: Blocking,
    _awaited: std::sync::mpsc::Sender<()>,
}

impl From<Blocking> for Connection {
    fn from(connection: Blocking) -> Self {
        let (farewell, _awaited) = Farewell::new();
        let blocking = Arc::new(DropElsewhere::new(Held { connection, _awaited }));
        Self(Arc::new(Shared { blocking, one_call: Arc::default(), farewell }))
    }
}

impl Connection {
    /// Connects. Dropping the future ends the attempts.
    ///
    /// # Errors
    /// As for [`ConnectOptions::connect`](crate::ConnectOptions::connect).
    pub async fn connect(options: &ConnectOptions) -> Result<Self> {
        connect_then(options, Ok).await.map(Self::from)
    }

    /// Opens a queue.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Connection::open).
    pub async fn open(&self, queue: impl Into<Address>, options: &OpenOptions) -> Result<Queue> {
        let (address, options) = (queue.into(), options.clone());
        self.adopt(move |connection| connection.open(address, &options)).await
    }

    /// Opens a queue to get from it.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Connection::open_input).
    pub async fn open_input(&self, queue: impl Into<Address>) -> Result<Queue> {
        self.open(queue, &OpenOptions::new().input()).await
    }

    /// Opens a queue to put to it.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Connection::open_output).
    pub async fn open_output(&self, queue: impl Into<Address>) -> Result<Queue> {
        self.open(queue, &OpenOptions::new().output()).await
    }

    pub(super) async fn adopt(
        &self,
        open: impl FnOnce(&Blocking) -> Result<crate::client::Queue> + Send + 'static,
    ) -> Result<Queue> {
        let queue =
            self.call(ErrorKind::Transient, move |connection| open(connection).map(Queue::reader)).await?;
        Ok(Queue::new(self.clone(), queue))
    }

    /// Puts one message to a queue that is not open, outside any transaction.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Connection::put_one).
    pub async fn put_one(&self, queue: impl Into<Address>, message: impl Into<Message>) -> Result<MessageId> {
        self.put_one_with(queue, message, PutOptions::new()).await
    }

    /// Like [`put_one`](Self::put_one), with options.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Connection::put_one_with).
    pub async fn put_one_with(
        &self,
        queue: impl Into<Address>,
        message: impl Into<Message>,
        options: PutOptions<'_>,
    ) -> Result<MessageId> {
        Ok(self.put_one_detailed(queue, message, options).await?.id)
    }

    /// Like [`put_one_with`](Self::put_one_with), and says where the message went.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Connection::put_one_detailed).
    pub async fn put_one_detailed(
        &self,
        queue: impl Into<Address>,
        message: impl Into<Message>,
        options: PutOptions<'_>,
    ) -> Result<PutDetails> {
        let (address, message, options) = (queue.into(), message.into(), OwnedPutOptions::new(options));
        self.call(ErrorKind::OutcomeUnknown, move |connection| {
            connection.put_one_detailed(address, message, &options.lend())
        })
        .await
    }

    /// See [`crate::Connection::take_warnings`].
    pub fn take_warnings(&self) -> Vec<Error> {
        self.inner().take_warnings()
    }

    /// Starts a unit of work, once the one before it has ended.
    ///
    /// A task that already holds a transaction or a [`Delivery`](super::Delivery) must use that one. A second
    /// would wait for it, since both need the connection's unit of work.
    pub async fn begin(&self) -> Transaction<'_> {
        let open = self.hold_work(Holder::Task).await.map(|work| self.inner().begin_in(Some(work)));
        let mut transaction = Transaction::new(self.clone(), open);
        transaction.hand_to_this_task();
        transaction
    }

    /// Runs `work` as [`crate::Connection::transaction`] does, on a thread that may block.
    ///
    /// An async [`Queue`] gives `work` its handle through [`Queue::blocking`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Connection::transaction).
    pub async fn transaction<T: Send + 'static>(
        &self,
        work: impl FnMut(&mut crate::client::Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.try_transaction(work).await
    }

    /// Like [`transaction`](Self::transaction), for work with an error type of its own.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Connection::try_transaction).
    pub async fn try_transaction<T: Send + 'static, E: From<Error> + Send + 'static>(
        &self,
        mut work: impl FnMut(&mut crate::client::Transaction<'_>) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E> {
        let dropped = Cancel::new();
        let _abandon = CancelOnDrop::new(&dropped);
        self.blocking(move |connection| {
            Ok(connection.try_transaction(|transaction| {
                let value = work(transaction)?;
                if dropped.is_cancelled() { Err(Error::cancelled().into()) } else { Ok(value) }
            }))
        })
        .await?
    }

    /// Runs any part of the blocking API on a thread that may block, with the unit of work to itself.
    ///
    /// Dropping the future ends the waits of the calls that `job` makes.
    ///
    /// # Errors
    /// The error of `job`, or the one with which the connection has ended.
    pub async fn blocking<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Blocking) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (work, held) = (self.hold_work(Holder::Task).await?, Arc::clone(&self.0.blocking));
        let job = move || {
            let outcome = held.connection.lend(work, job);
            _ = held.connection.core.wait_for_chores();
            outcome.map(DropElsewhere::new)
        };
        self.offload_commit(job).await.map(DropElsewhere::into_inner)
    }

    pub(super) fn inner(&self) -> &Blocking {
        &self.0.blocking.connection
    }

    pub(super) fn farewell(&self) -> &Farewell {
        &self.0.farewell
    }

    /// Waits in line for the unit of work, with no thread.
    pub(super) async fn hold_work(&self, holder: Holder) -> Result<UnitOfWork> {
        self.wait_in_line(holder, Wait::unscoped()).await
    }

    pub(super) async fn wait_in_line(&self, holder: Holder, wait: Wait) -> Result<UnitOfWork> {
        let core = &self.inner().core;
        let work = core.ask_for_work(holder);
        wait_for(core.signals(&wait), |waker| work.check(&wait, waker)).await?;
        Ok(work)
    }

    pub(super) async fn is_at_rest(&self, patience: Duration) -> bool {
        matches!(tokio::time::timeout(patience, self.hold_work(Holder::Call)).await, Ok(Ok(_)))
    }

    /// Runs a call that leaves the unit of work alone.
    pub(super) async fn call<T: Send + 'static>(
        &self,
        if_silent: ErrorKind,
        job: impl FnOnce(&Blocking) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let held = Arc::clone(&self.0.blocking);
        let only_call =
            unless(self.silence(), async { Ok(Arc::clone(&self.0.one_call).lock_owned().await) }).await?;
        let job = move || {
            let _only_call = only_call;
            job(&held.connection)
        };
        unless(unanswered(&self.inner().watch(), if_silent), offload(job)).await
    }

    /// Runs a job that has the unit of work and may commit it.
    pub(super) async fn offload_commit<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let unanswered = async {
            self.inner().give_up_commit(unanswered(&self.inner().watch(), ErrorKind::OutcomeUnknown).await)
        };
        unless(unanswered, offload(job)).await
    }

    pub(super) async fn silence(&self) -> Error {
        wait_for([], |_| self.inner().core.check_silence()).await
    }

    /// See [`crate::Connection::number`].
    pub fn number(&self) -> u64 {
        self.inner().number()
    }

    /// A snapshot of the connection.
    pub fn health(&self) -> Health {
        self.inner().health()
    }

    /// The events from now until the connection ends. A stream that is 1,024 events behind misses some.
    pub fn events(&self) -> BoxStream<'static, Event> {
        let (sender, mut receiver) = mpsc::channel(BACKLOG);
        self.inner().core.listen(Box::new(sender));
        stream::poll_fn(move |context| receiver.poll_recv(context)).boxed()
    }

    /// Lets a commit or acknowledgement that is under way finish, backs out any other work, and disconnects.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Connection::close).
    pub async fn close(self) -> Result<()> {
        // Whoever holds the unit of work for longer has it backed out.
        self.is_at_rest(Duration::from_millis(700)).await;
        let held = Arc::clone(&self.0.blocking);
        offload(move || held.connection.disconnect()).await
    }
}

/// Connects and runs `then`, on a thread that may block.
pub(super) async fn connect_then<T: Send + 'static>(
    options: &ConnectOptions,
    then: impl FnOnce(Blocking) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (options, token) = (options.clone(), options.cancel.child());
    let abandon = CancelOnDrop::new(&token);
    let connected =
        offload(move || then(Blocking::open_with(&options, token, &|_| ())?).map(DropElsewhere::new)).await?;
    abandon.disarm();
    Ok(connected.into_inner())
}

impl Listener for mpsc::Sender<Event> {
    fn offer(&self, event: &Event) -> bool {
        !matches!(self.try_send(event.clone()), Err(TrySendError::Full(_)))
    }

    fn is_gone(&self) -> bool {
        self.is_closed()
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner().fmt(f)
    }
}
