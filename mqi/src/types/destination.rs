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

/// A topic: a string such as `prices/EUR`, a topic object's name, or a string under that object's own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TopicName {
    pub(crate) object: String,
    pub(crate) string: String,
}

impl TopicName {
    /// The topic that an administrator's topic object stands for.
    pub fn object(name: impl Into<String>) -> Self {
        Self { object: name.into(), string: String::new() }
    }

    /// The topic `string` under this object's topic.
    #[must_use]
    pub fn under(self, string: impl Into<String>) -> Self {
        Self { string: string.into(), ..self }
    }

    pub(crate) fn label(&self) -> String {
        [self.object.trim(), &self.string]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("/")
    }
}

impl<T: AsRef<str>> From<T> for TopicName {
    fn from(string: T) -> Self {
        Self::default().under(string.as_ref())
    }
}
