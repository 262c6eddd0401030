use std::collections::BTreeMap;
use std::fmt;

use super::{KIND, Kind, View, xml};
use crate::types::{BoxError, Message, Result, Value};

/// The body of a JMS message. It converts to a [`Message`] that JMS reads as of that class.
///
/// Needs the feature `jms`.
///
/// ```
/// use mqi::{Message, jms};
///
/// let quote = jms::Body::Map([("symbol".into(), "AU".into()), ("price".into(), 2412.5.into())].into());
/// assert_eq!(Message::from(quote.clone()).jms().body()?, quote);
/// # Ok::<(), mqi::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub enum Body {
    /// A plain `Message`.
    Empty,
    /// A `TextMessage`.
    Text(String),
    /// A `BytesMessage`.
    Bytes(Vec<u8>),
    /// A `MapMessage`.
    Map(BTreeMap<String, Item>),
    /// A `StreamMessage`.
    Stream(Vec<Item>),
    /// An `ObjectMessage`, as the bytes that Java wrote. They are never deserialised.
    Object(Vec<u8>),
}

/// A value in a map or a stream.
///
/// Needs the feature `jms`.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// Any type that a property can have.
    Value(Value),
    /// A Java `char`. One above U+FFFF is written as a string, since Java's cannot hold it.
    Char(char),
}

impl<T: Into<Value>> From<T> for Item {
    fn from(value: T) -> Self {
        Self::Value(value.into())
    }
}

impl From<char> for Item {
    fn from(character: char) -> Self {
        Self::Char(character)
    }
}

impl Body {
    /// The class of a message with this body.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Empty => Kind::Empty,
            Self::Text(_) => Kind::Text,
            Self::Bytes(_) => Kind::Bytes,
            Self::Map(_) => Kind::Map,
            Self::Stream(_) => Kind::Stream,
            Self::Object(_) => Kind::Object,
        }
    }
}

impl From<Body> for Message {
    fn from(body: Body) -> Self {
        let kind = body.kind();
        let message = match body {
            Body::Empty => Self::default(),
            Body::Text(text) => text.into(),
            Body::Bytes(bytes) | Body::Object(bytes) => bytes.into(),
            Body::Map(entries) => {
                xml::write("map", entries.iter().map(|(name, item)| (Some(&**name), item))).into()
            }
            Body::Stream(items) => xml::write("stream", items.iter().map(|item| (None, item))).into(),
        };
        message.with_property(KIND, kind.name())
    }
}

impl View<'_> {
    /// The body. A service whose handler returns the error rejects this message at once.
    ///
    /// Needs the feature `jms`.
    ///
    /// A map or a stream may have up to 1,000,000 items, with no elements inside them and no entities of its own.
    ///
    /// # Errors
    /// [`InvalidData`](crate::ErrorKind::InvalidData) if the body is not what its class says.
    pub fn body(self) -> Result<Body> {
        let message = self.0;
        let read = || -> Result<Body, BoxError> {
            Ok(match self.kind() {
                Kind::Empty => Body::Empty,
                Kind::Text => Body::Text(message.text()?.into_owned()),
                Kind::Bytes => Body::Bytes(message.data()?.to_vec()),
                Kind::Object => Body::Object(message.data()?.to_vec()),
                Kind::Map => Body::Map(xml::read("map", &message.text()?)?.into_iter().collect()),
                Kind::Stream => Body::Stream(
                    xml::read("stream", &message.text()?)?.into_iter().map(|(_, item)| item).collect(),
                ),
            })
        };
        read().map_err(|error| {
            message.unparsable(format_args!("the body is not a valid {}: {error}", self.kind().name()), None)
        })
    }
}

// A body is business data, which does not belong in a log.
impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}(..)", self.kind())
    }
}
