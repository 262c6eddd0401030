//! Publish and subscribe.

use std::ops::Deref;

use mqi_sys::*;

use super::object::Source;
use crate::client::{Connection, PutOptions, Queue};
use crate::types::{Error, Expiry, MessageId, OpenOptions, Payload, Result, TopicName, field};
use crate::verbs::{ObjectName, SubscribeRequest};

impl TopicName {
    pub(super) fn to_object(&self) -> Result<ObjectName> {
        field::length("topic string", &self.string, MQ_TOPIC_STR_LENGTH as usize)?;
        Ok(ObjectName {
            topic: self.string.clone(),
            ..ObjectName::new(MQOT_TOPIC, field::optional_name("topic object name", &self.object)?)
        })
    }
}

/// A topic that is open to publish on.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = options.connect()?;
/// let prices = conn.open_topic("dev//prices/gold")?;
/// prices.publish_with("2412.50", &mqi::PutOptions::new().retain())?;
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[derive(Debug)]
pub struct Topic(pub(crate) Queue);

impl Topic {
    /// Publishes a message, outside any transaction.
    ///
    /// # Errors
    /// As for [`Queue::put`](crate::Queue::put).
    pub fn publish(&self, payload: impl Payload) -> Result<MessageId> {
        self.0.put(payload)
    }

    /// Publishes a message with options, such as [`retain`](PutOptions::retain).
    ///
    /// # Errors
    /// As for [`publish`](Self::publish).
    pub fn publish_with(&self, payload: impl Payload, options: &PutOptions<'_>) -> Result<MessageId> {
        self.0.put_with(payload, options)
    }
}

/// What to subscribe to, and how. By default the subscription is not durable, and MQ manages its queue.
#[doc(alias = "MQSD")]
#[derive(Clone, Debug)]
#[must_use]
pub struct SubscribeOptions {
    topic: TopicName,
    flags: MQLONG,
    name: String,
    destination: Option<String>,
    selector: String,
    user_data: String,
    expiry: Expiry,
    correlation_id: MessageId,
    priority: MQLONG,
    level: MQLONG,
    alternate_user: String,
}

impl<T: Into<TopicName>> From<T> for SubscribeOptions {
    fn from(topic: T) -> Self {
        Self::new(topic)
    }
}

impl SubscribeOptions {
    /// Subscribes to a topic. In its string, `+` stands for one level and `#` for any number.
    pub fn new(topic: impl Into<TopicName>) -> Self {
        Self {
            topic: topic.into(),
            flags: MQSO_CREATE | MQSO_FAIL_IF_QUIESCING,
            name: String::new(),
            destination: None,
            selector: String::new(),
            user_data: String::new(),
            expiry: Expiry::NEVER,
            correlation_id: MessageId::NONE,
            priority: MQSD::DEFAULT.PubPriority,
            level: MQSD::DEFAULT.SubLevel,
            alternate_user: String::new(),
        }
    }

    /// Resumes the durable subscription of this name, and fails if there is none.
    #[doc(alias = "MQSO_RESUME")]
    pub fn resume(name: impl Into<String>) -> Self {
        let options = Self::new("").durable(name);
        Self { flags: options.flags & !MQSO_CREATE, ..options }
    }

    /// Keeps collecting publications while the program is away. One of this name is resumed if it exists.
    ///
    /// It lives on one queue manager, so MQ refuses it with [`Reconnect::AnyQueueManager`](crate::Reconnect).
    #[doc(alias = "MQSO_DURABLE")]
    pub fn durable(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }.raw_options(MQSO_DURABLE | MQSO_RESUME)
    }

    /// Sends the publications to this local queue, rather than to one that MQ manages.
    #[doc(alias = "MQSO_MANAGED")]
    pub fn destination(self, queue: impl Into<String>) -> Self {
        Self { destination: Some(queue.into()), ..self }
    }

    /// Takes only publications whose properties match.
    #[doc(alias = "SelectionString")]
    pub fn selector(self, selector: impl Into<String>) -> Self {
        Self { selector: selector.into(), ..self }
    }

    /// Adds this text to each publication, as the property `MQSubUserData`.
    #[doc(alias = "SubUserData")]
    pub fn user_data(self, text: impl Into<String>) -> Self {
        Self { user_data: text.into(), ..self }
    }

    /// Ends the subscription after this long.
    #[doc(alias = "SubExpiry")]
    pub fn expiry(self, expiry: Expiry) -> Self {
        Self { expiry, ..self }
    }

    /// Gives each publication this correlation identifier, as to tell subscriptions apart on one destination.
    #[doc(alias("MQSO_SET_CORREL_ID", "SubCorrelId"))]
    pub fn correlation_id(self, correlation_id: MessageId) -> Self {
        Self { correlation_id, ..self }.raw_options(MQSO_SET_CORREL_ID)
    }

    /// Gives each publication this priority, in place of its publisher's.
    #[doc(alias = "PubPriority")]
    pub fn priority(self, priority: u8) -> Self {
        Self { priority: priority.into(), ..self }
    }

    /// Above the default of 1, intercepts publications before the subscribers of lower levels get them.
    #[doc(alias = "SubLevel")]
    pub fn level(self, level: u8) -> Self {
        Self { level: level.into(), ..self }
    }

    /// Checks authority as this user.
    #[doc(alias = "MQSO_ALTERNATE_USER_AUTHORITY")]
    pub fn alternate_user(self, user: impl Into<String>) -> Self {
        Self { alternate_user: user.into(), ..self }.raw_options(MQSO_ALTERNATE_USER_AUTHORITY)
    }

    /// Skips the retained publications that exist already.
    #[doc(alias = "MQSO_NEW_PUBLICATIONS_ONLY")]
    pub fn new_publications_only(self) -> Self {
        self.raw_options(MQSO_NEW_PUBLICATIONS_ONLY)
    }

    /// Takes nothing but what [`Subscription::request_retained`] asks for.
    #[doc(alias = "MQSO_PUBLICATIONS_ON_REQUEST")]
    pub fn on_request_only(self) -> Self {
        self.raw_options(MQSO_PUBLICATIONS_ON_REQUEST)
    }

    /// Uses `*` and `?` as wildcards, in place of `#` and `+`.
    #[doc(alias = "MQSO_WILDCARD_CHAR")]
    pub fn character_wildcards(self) -> Self {
        self.raw_options(MQSO_WILDCARD_CHAR)
    }

    /// Adds `MQSO_*` bits that have no method here.
    pub fn raw_options(self, flags: i32) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    fn source(&self) -> Result<Source> {
        field::length("selector", &self.selector, MQ_SELECTOR_LENGTH as usize)?;
        field::length("subscription's user data", &self.user_data, pcf::MQ_USER_DATA_LENGTH as usize)?;
        if field::length("subscription name", &self.name, pcf::MQ_SUB_NAME_LENGTH as usize)? == 0
            && self.flags & MQSO_DURABLE != 0
        {
            return Err(Error::invalid("a durable subscription needs a name"));
        }
        let destination = self
            .destination
            .as_ref()
            .map(|queue| ObjectName::of_queue(&queue.into()).map(Box::new))
            .transpose()?;
        let request = SubscribeRequest {
            options: if destination.is_none() {
                self.flags | MQSO_MANAGED | MQSO_NO_READ_AHEAD
            } else {
                self.flags
            },
            topic: ObjectName {
                alternate_user: field::text("alternate user", self.alternate_user.trim())?,
                selector: self.selector.clone(),
                ..self.topic.to_object()?
            },
            name: self.name.clone(),
            user_data: self.user_data.clone(),
            expiry: self.expiry.0,
            correlation_id: self.correlation_id.0,
            priority: self.priority,
            level: self.level,
        };
        Ok(Source::Subscribe { request, destination })
    }
}

/// A subscription. It is also the [`Queue`] that its publications are got from.
///
/// Dropping it ends it, unless it is durable.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = options.connect()?;
/// let prices = conn.subscribe("dev//prices/#")?;
/// conn.open_topic("dev//prices/gold")?.publish("2412.50")?;
///
/// let price = prices.get(std::time::Duration::from_secs(5))?.ok_or("no price came")?;
/// assert_eq!(price.text()?, "2412.50");
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[derive(Debug)]
pub struct Subscription(Queue);

impl Subscription {
    /// Asks for the topic's retained publications (MQSUBRQ), and returns how many were sent.
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if the topic has no retained publication.
    #[doc(alias = "MQSUBRQ")]
    pub fn request_retained(&self) -> Result<u32> {
        self.0.request_publications()
    }

    /// Ends the subscription, even a durable one.
    ///
    /// # Errors
    /// If MQ refuses, or the connection has ended. A durable subscription is then still there.
    #[doc(alias = "MQCO_REMOVE_SUB")]
    pub fn remove(self) -> Result<()> {
        self.0.remove_subscription()
    }
}

impl Queue {
    pub(crate) fn request_publications(&self) -> Result<u32> {
        let sent = self.with_object(|object, link| link.request_publications(object.subscription))?;
        Ok(sent.max(0) as u32)
    }

    pub(crate) fn remove_subscription(&self) -> Result<()> {
        self.close_with(MQCO_REMOVE_SUB)
    }
}

impl Deref for Subscription {
    type Target = Queue;

    fn deref(&self) -> &Queue {
        &self.0
    }
}

impl From<Subscription> for Queue {
    fn from(subscription: Subscription) -> Self {
        subscription.0
    }
}

impl Connection {
    /// Opens a topic to publish on it.
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if the topic object is unknown, or the user may not publish on it.
    #[doc(alias = "MQOT_TOPIC")]
    pub fn open_topic(&self, topic: impl Into<TopicName>) -> Result<Topic> {
        let topic = topic.into();
        Queue::open(
            &self.core,
            &Source::open(topic.to_object()?, &OpenOptions::new().output())?,
            &topic.label(),
        )
        .map(Topic)
    }

    /// Subscribes. A topic string converts to the default options.
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if the user may not subscribe, the selector is faulty, or there is no such
    /// subscription to resume. [`InvalidInput`](crate::ErrorKind::InvalidInput) if the options do not fit.
    #[doc(alias = "MQSUB")]
    pub fn subscribe(&self, options: impl Into<SubscribeOptions>) -> Result<Subscription> {
        let options = options.into();
        let label = if options.name.is_empty() { options.topic.label() } else { options.name.clone() };
        Queue::open(&self.core, &options.source()?, &label).map(Subscription)
    }
}
