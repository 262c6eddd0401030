use crate::client::TopicName;
use crate::types::Address;

/// A queue or a topic. Text or an [`Address`] converts to a queue, and a [`TopicName`] to a topic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    /// A queue.
    Queue(Address),
    /// A topic.
    Topic(TopicName),
}

impl<T: Into<Address>> From<T> for Destination {
    fn from(queue: T) -> Self {
        Self::Queue(queue.into())
    }
}

impl From<TopicName> for Destination {
    fn from(topic: TopicName) -> Self {
        Self::Topic(topic)
    }
}
