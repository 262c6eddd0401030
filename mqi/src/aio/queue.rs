use std::fmt;
use std::sync::Arc;
use std::sync::Mutex;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, StreamExt};

use super::fetch::{Leftovers, Purpose};
use super::offload::DropElsewhere;
use super::{Connection, Delivery};
use crate::client::attributes::{Attribute, Settable};
use crate::client::{Holder, OwnedPutOptions, PutDetails, PutOptions, Wait};
use crate::consume::{HealthHandle, Reader};
use crate::types::{ErrorKind, GetOptions, Message, MessageId, Result};

/// Keeps the reader of a queue that refuses gets from spinning.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(250);

/// An open queue. Its clones share it.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), mqi::BoxError> {
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = mqi::aio::Connection::connect(&options).await?;
/// let queue = conn.open("DEV.QUEUE.1", &mqi::OpenOptions::new().input().output()).await?;
/// queue.put(mqi::Message::from("10 widgets").persistent()).await?;
///
/// let order = queue.get(std::time::Duration::from_secs(5)).await?.ok_or("no order came")?;
/// assert_eq!(order.text()?, "10 widgets");
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Queue {
    pub(super) reader: Arc<DropElsewhere<Reader>>,
    pub(super) leftovers: Arc<Mutex<Leftovers>>,
    pub(super) connection: Connection,
}

impl Queue {
    pub(super) fn reader(queue: crate::client::Queue) -> DropElsewhere<Reader> {
        DropElsewhere::new(Reader::alone(queue, |tx, queue, options| tx.look_once(queue, options)))
    }

    pub(super) fn new(connection: Connection, reader: DropElsewhere<Reader>) -> Self {
        Self { reader: Arc::new(reader), leftovers: Arc::default(), connection }
    }

    /// A handle for the readiness and the metrics of this queue's deliveries.
    pub fn health(&self) -> HealthHandle {
        self.reader.health()
    }

    /// The blocking handle, for use in [`Connection::transaction`] and [`Connection::blocking`].
    pub fn blocking(&self) -> &crate::client::Queue {
        &self.reader.queue
    }

    /// The queue's name.
    pub fn name(&self) -> String {
        self.blocking().name()
    }

    /// Puts a message, outside any transaction, and returns its identifier.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Queue::put).
    pub async fn put(&self, message: impl Into<Message>) -> Result<MessageId> {
        self.put_with(message, PutOptions::new()).await
    }

    /// Puts a message with options.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Queue::put_with).
    pub async fn put_with(&self, message: impl Into<Message>, options: PutOptions<'_>) -> Result<MessageId> {
        Ok(self.put_detailed(message, options).await?.id)
    }

    /// Like [`put_with`](Self::put_with), and says where the message went.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Queue::put_detailed).
    pub async fn put_detailed(
        &self,
        message: impl Into<Message>,
        options: PutOptions<'_>,
    ) -> Result<PutDetails> {
        let (message, options) = (message.into(), OwnedPutOptions::new(options));
        self.call(ErrorKind::OutcomeUnknown, move |queue| queue.put_detailed(message, &options.lend())).await
    }

    /// Reads an attribute. The queue must be open to [inquire](crate::OpenOptions::inquire).
    ///
    /// # Errors
    /// As for [the blocking one](crate::Queue::inquire).
    pub async fn inquire<T: Send + 'static>(&self, attribute: Attribute<T>) -> Result<T> {
        self.call(ErrorKind::Transient, move |queue| queue.inquire(attribute)).await
    }

    /// Changes an attribute. The queue must be open to [set](crate::OpenOptions::set).
    ///
    /// # Errors
    /// As for [the blocking one](crate::Queue::set).
    pub async fn set<T: Settable + Send + 'static>(
        &self,
        attribute: Attribute<T>,
        value: impl Into<T>,
    ) -> Result<()> {
        let value: T = value.into();
        self.call(ErrorKind::OutcomeUnknown, move |queue| queue.set(attribute, value)).await
    }

    pub(super) async fn call<T: Send + 'static>(
        &self,
        if_silent: ErrorKind,
        job: impl FnOnce(&crate::client::Queue) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let reader = Arc::clone(&self.reader);
        self.connection.call(if_silent, move |_| job(&reader.queue)).await
    }

    /// Gets the next message. A `Duration` says how long to wait for one.
    ///
    /// The get is committed just after the message is handed over, so a break at that moment delivers it twice.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Queue::get).
    pub async fn get(&self, options: impl Into<GetOptions>) -> Result<Option<Message>> {
        let options = options.into();
        let found = self.fetch(&options, Purpose::Get).await.map(|found| found.map(Delivery::into_message));
        found.or_else(|error| Wait::unscoped().for_get(&options).expired(error))
    }

    /// Gets the next message, to be acknowledged. Until it is, the connection delivers no other.
    ///
    /// Messages that [fail](Delivery::fail) are paced, stepped around and moved as a [`Service`](crate::Service)'s are.
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    pub async fn receive(&self, options: impl Into<GetOptions>) -> Result<Option<Delivery>> {
        let options = options.into();
        self.deliver(&options).await.or_else(|error| Wait::unscoped().for_get(&options).expired(error))
    }

    async fn deliver(&self, options: &GetOptions) -> Result<Option<Delivery>> {
        Ok(self.fetch(options, Purpose::Receive).await?.map(Delivery::hand_over))
    }

    /// The queue's messages. Each is got only when the stream is polled and the last one has been settled.
    ///
    /// The stream ends after an error that is not [retryable](crate::Error::is_retryable).
    pub fn messages(&self) -> BoxStream<'static, Result<Delivery>> {
        self.messages_with(GetOptions::forever())
    }

    /// Like [`messages`](Self::messages), with options. The stream ends when their wait has passed and MQ has
    /// no message. An outage does not end it.
    pub fn messages_with(&self, options: GetOptions) -> BoxStream<'static, Result<Delivery>> {
        stream::unfold((Some(self.clone()), options, Duration::ZERO), |(queue, options, pause)| async move {
            let queue = queue?;
            if !pause.is_zero() {
                tokio::time::sleep(pause).await;
            }
            let item = loop {
                // The wait starts once the last delivery is settled, and a silent link only prolongs it.
                if options.wait != Duration::MAX {
                    _ = queue
                        .connection
                        .wait_in_line(
                            Holder::Call,
                            Wait::unscoped().for_get(&options.clone().with_wait(Duration::MAX)),
                        )
                        .await;
                }
                match queue.deliver(&options).await {
                    Err(error)
                        if matches!(error.kind(), ErrorKind::Transient | ErrorKind::TimedOut)
                            && error.verb().is_none() =>
                    {
                        log::debug!("{error}");
                        tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                    }
                    outcome => break outcome.transpose()?,
                }
            };
            let (goes_on, pause) = match &item {
                Err(error) if error.kind() == ErrorKind::Cancelled => return None,
                Err(error) => (error.is_retryable(), PAUSE_AFTER_ERROR),
                Ok(_) => (true, Duration::ZERO),
            };
            Some((item, (goes_on.then_some(queue), options, pause)))
        })
        .boxed()
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.blocking().fmt(f)
    }
}
