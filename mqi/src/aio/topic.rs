use std::ops::Deref;

use super::{Connection, Queue};
use crate::client::{PutOptions, SubscribeOptions};
use crate::types::{ErrorKind, Message, MessageId, Result, TopicName};

/// A topic that is open to publish on. It is also a [`Queue`], whose puts publish.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), mqi::BoxError> {
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = mqi::aio::Connection::connect(&options).await?;
/// let prices = conn.open_topic("dev//prices/gold").await?;
/// prices.publish("2412.50").await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Topic(Queue);

impl Topic {
    /// Publishes a message, outside any transaction.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Topic::publish).
    pub async fn publish(&self, message: impl Into<Message>) -> Result<MessageId> {
        self.0.put(message).await
    }

    /// Publishes a message with options, such as [`retain`](PutOptions::retain).
    ///
    /// # Errors
    /// As for [the blocking one](crate::Topic::publish_with).
    pub async fn publish_with(
        &self,
        message: impl Into<Message>,
        options: PutOptions<'_>,
    ) -> Result<MessageId> {
        self.0.put_with(message, options).await
    }
}

/// A subscription. It is also the [`Queue`] that its publications are got from.
///
/// Dropping its last clone ends it, unless it is durable.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), mqi::BoxError> {
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = mqi::aio::Connection::connect(&options).await?;
/// let prices = conn.subscribe("dev//prices/#").await?;
/// conn.open_topic("dev//prices/gold").await?.publish("2412.50").await?;
///
/// let price = prices.get(std::time::Duration::from_secs(5)).await?.ok_or("no price came")?;
/// assert_eq!(price.text()?, "2412.50");
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Subscription(Queue);

impl Subscription {
    /// Asks for the topic's retained publications (MQSUBRQ), and returns how many were sent.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Subscription::request_retained).
    pub async fn request_retained(&self) -> Result<u32> {
        self.0.call(ErrorKind::OutcomeUnknown, crate::client::Queue::request_publications).await
    }

    /// Ends the subscription, even a durable one.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Subscription::remove).
    pub async fn remove(self) -> Result<()> {
        self.0.call(ErrorKind::OutcomeUnknown, crate::client::Queue::remove_subscription).await
    }
}

macro_rules! queues {
    ($($type:ty),*) => {$(
        impl Deref for $type {
            type Target = Queue;

            fn deref(&self) -> &Queue {
                &self.0
            }
        }

        impl From<$type> for Queue {
            fn from(open: $type) -> Self {
                open.0
            }
        }
    )*};
}

queues!(Topic, Subscription);

impl Connection {
    /// Opens a topic to publish on it.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Connection::open_topic).
    pub async fn open_topic(&self, topic: impl Into<TopicName>) -> Result<Topic> {
        let topic = topic.into();
        self.adopt(move |connection| Ok(connection.open_topic(topic)?.0)).await.map(Topic)
    }

    /// Subscribes. A topic string converts to the default options.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Connection::subscribe).
    pub async fn subscribe(&self, options: impl Into<SubscribeOptions>) -> Result<Subscription> {
        let options = options.into();
        self.adopt(move |connection| connection.subscribe(options).map(Into::into)).await.map(Subscription)
    }
}
