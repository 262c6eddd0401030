//! Messages: a descriptor, a body and properties.

mod content;
mod descriptor;
mod fields;
mod id;
mod moved;
mod payload;
mod properties;
mod reply;
mod value;

use std::fmt;

pub(crate) use content::UnparsableBody;
pub use fields::{Context, Expiry, Feedback, Group, MessageType, Persistence, Report};
pub use id::{MessageId, MessageToken};
pub use moved::MovedMessage;
use mqi_sys::*;
pub(crate) use payload::Parts;
pub use payload::Payload;
pub(crate) use properties::Origin;
pub use properties::{Properties, PropertiesIter};
pub use value::Value;

use super::jms;
use crate::types::Reason;

/// The most bytes that MQ allows.
pub(crate) const LARGEST_MESSAGE: usize = 100 << 20;

/// A message to put, or one that was got.
///
/// Text becomes a message of format `MQSTR` in UTF-8; bytes become one with no format.
///
/// ```
/// use mqi::{Message, Persistence};
///
/// let order = Message::from("10 widgets").with_persistence(Persistence::Persistent).with_property("region", "EU");
/// assert_eq!(order.text()?, "10 widgets");
/// # Ok::<(), mqi::Error>(())
/// ```
#[doc(alias = "MQMD")]
#[derive(Clone)]
pub struct Message {
    pub(crate) descriptor: MQMD,
    pub(crate) body: Vec<u8>,
    pub(crate) properties: Properties,
    pub(crate) warning: Option<Warning>,
    pub(crate) may_come_again: bool,
    pub(crate) token: MessageToken,
}

/// Something to know about a message that was got all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The body was cut, as [`GetOptions::truncate_to`](crate::GetOptions::truncate_to) allowed.
    Truncated {
        /// The length of the whole body.
        length: usize,
    },
    /// MQ could not convert the body. It is as the sender wrote it, and [`Message::layout`] describes it truly.
    NotConverted(Reason),
    /// The properties could not all be read.
    PropertiesMissing(Reason),
    /// Any other warning of MQ's.
    Other(Reason),
}

impl Message {
    /// The body.
    pub fn body(&self) -> &[u8] {
        &self.body
    }

    /// The body, to change or refill without allocating.
    pub fn body_mut(&mut self) -> &mut Vec<u8> {
        &mut self.body
    }

    /// Takes the body.
    pub fn into_body(self) -> Vec<u8> {
        self.body
    }

    /// The properties.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// The properties, to change.
    pub fn properties_mut(&mut self) -> &mut Properties {
        &mut self.properties
    }

    /// Sets a property. One that JMS keeps in the descriptor too, such as `JMSCorrelationID`, is set in both.
    #[must_use]
    pub fn with_property(mut self, name: impl AsRef<str>, value: impl Into<Value>) -> Self {
        self.properties.set(name, value);
        // A value that does not fit the descriptor fails the put.
        _ = jms::twins::follow(&self.properties, &mut self.descriptor);
        self
    }

    /// What the get that returned this message warned of.
    pub fn warning(&self) -> Option<Warning> {
        self.warning
    }

    /// Whether the commit of the get that returned this message was cut off, so that it may be delivered once more.
    pub fn may_come_again(&self) -> bool {
        self.may_come_again
    }

    /// Names this very message on its queue, for [`GetOptions::token`](crate::GetOptions::token).
    #[doc(alias = "MsgToken")]
    pub fn token(&self) -> MessageToken {
        self.token
    }

    /// Whether the get with these `MQGMO_*` bits that returned this message left it in the unit of work.
    pub(crate) fn is_in_work(&self, flags: MQLONG) -> bool {
        flags & MQGMO_SYNCPOINT != 0
            || flags & MQGMO_SYNCPOINT_IF_PERSISTENT != 0 && self.descriptor.Persistence == MQPER_PERSISTENT
    }

    /// The bytes of its body and properties.
    pub(crate) fn size(&self) -> usize {
        let of_value = |value: &Value| match value {
            Value::Text(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            _ => size_of::<u64>(),
        };
        self.body.len()
            + self.properties.iter().map(|(name, value)| name.len() + of_value(value)).sum::<usize>()
    }

    pub(crate) fn from_parts(parts: &Parts<'_>) -> Self {
        Self {
            properties: parts.properties.clone(),
            ..Self::with_descriptor(parts.descriptor, parts.body.to_vec())
        }
    }

    pub(crate) fn with_descriptor(descriptor: &MQMD, body: Vec<u8>) -> Self {
        Self {
            descriptor: *descriptor,
            body,
            properties: Properties::new(),
            warning: None,
            may_come_again: false,
            token: MessageToken(MQMTOK_NONE),
        }
    }
}

impl Default for Message {
    fn default() -> Self {
        Vec::new().into()
    }
}

// The body and the properties' values are business data, which does not belong in a log.
impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Message")
            .field("id", &self.id())
            .field("correlation_id", &self.correlation_id())
            .field("type", &self.message_type())
            .field("layout", &self.layout())
            .field("length", &self.body.len())
            .field("warning", &self.warning)
            .finish_non_exhaustive()
    }
}
