//! A message as a JMS program sees it.
//!
//! The mappings are those that IBM documents. No JMS client has been run against them.
//!
//! ```
//! use mqi::Message;
//!
//! let request = Message::from("price of gold?")
//!     .with_jms_correlation_id("8d0c2f6e-55b1-4c7a-9a43-0e6f3b1d7c29")
//!     .with_jms_reply_to(&"queue:///PRICES?targetClient=1".parse()?);
//! assert_eq!(request.reply_to().unwrap().queue(), "PRICES");
//! assert_eq!(request.jms().correlation_id().unwrap().len(), 36);
//! # Ok::<(), mqi::Error>(())
//! ```
//!
//! # Replies
//!
//! [`Message::reply`] gives the reply the request's `JMSCorrelationID`, whole, if it has one, and else its
//! `JMSMessageID`. To choose for yourself, call [`with_jms_correlation_id`](Message::with_jms_correlation_id) on the
//! reply. The options `targetClient`, `persistence`, `priority`, `expiry` and `CCSID` of `JMSReplyTo` are obeyed.

#[cfg(feature = "jms")]
mod body;
pub(crate) mod twins;
mod uri;
#[cfg(feature = "jms")]
mod xml;

#[cfg(feature = "jms")]
pub use body::{Body, Item};
pub use uri::Uri;

use crate::types::{Format, Message, MessageId, Value};

/// The property that names the class of a message.
pub(crate) const KIND: &str = "mcd.Msd";

/// The class of a JMS message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A plain `Message`, with no body.
    Empty,
    /// A `TextMessage`.
    Text,
    /// A `BytesMessage`.
    Bytes,
    /// A `MapMessage`.
    Map,
    /// A `StreamMessage`.
    Stream,
    /// An `ObjectMessage`.
    Object,
}

impl Kind {
    const ALL: [Self; 6] = [Self::Empty, Self::Text, Self::Bytes, Self::Map, Self::Stream, Self::Object];

    pub(crate) fn name(self) -> &'static str {
        ["jms_none", "jms_text", "jms_bytes", "jms_map", "jms_stream", "jms_object"][self as usize]
    }
}

/// The header fields of a message, as JMS gives them. A property outranks the descriptor, as it does there.
#[derive(Clone, Copy, Debug)]
pub struct View<'a>(&'a Message);

impl<'a> View<'a> {
    fn text(self, name: &str) -> Option<&'a str> {
        self.0.properties.get(name).and_then(Value::as_str)
    }

    fn identifier(self, name: &str, in_descriptor: MessageId) -> Option<String> {
        let binary = || (in_descriptor != MessageId::NONE).then(|| format!("ID:{in_descriptor}"));
        self.text(name).map(str::to_owned).or_else(binary)
    }

    /// The class of the message. One that does not name its class is text if its format says so, and else bytes.
    pub fn kind(self) -> Kind {
        let is_text = || self.0.data_with_layout().is_ok_and(|(layout, _)| layout.format == Format::STRING);
        let named = Kind::ALL.into_iter().find(|kind| self.text(KIND) == Some(kind.name()));
        named.unwrap_or_else(|| if is_text() { Kind::Text } else { Kind::Bytes })
    }

    /// `JMSMessageID`: `ID:` and 48 hexadecimal digits.
    pub fn message_id(self) -> String {
        format!("ID:{}", self.0.id())
    }

    /// `JMSCorrelationID`: the sender's own text, or `ID:` and 48 hexadecimal digits.
    pub fn correlation_id(self) -> Option<String> {
        self.identifier(twins::CORRELATION, self.0.correlation_id())
    }

    /// `JMSType`.
    pub fn type_name(self) -> Option<&'a str> {
        self.text("JMSType")
    }

    /// `JMSReplyTo`.
    pub fn reply_to(self) -> Option<Uri> {
        let stated = self.text(twins::REPLY_TO).and_then(|uri| uri.parse().ok());
        stated.or_else(|| self.0.reply_to().map(Uri::new))
    }

    /// `JMSDestination`, which only a JMS sender sets.
    pub fn destination(self) -> Option<Uri> {
        self.text("JMSDestination")?.parse().ok()
    }

    /// `JMSXDeliveryCount`, which is 1 the first time.
    pub fn delivery_count(self) -> u32 {
        self.0.backout_count() + 1
    }

    /// `JMSXGroupID` and `JMSXGroupSeq`.
    pub fn group(self) -> Option<(String, i64)> {
        let group = self.0.group();
        let sequence = self.0.properties.get(twins::GROUP[1]).and_then(twins::number);
        let id = self.identifier(twins::GROUP[0], if group.in_group { group.id } else { MessageId::NONE })?;
        Some((id, sequence.unwrap_or(group.sequence.into())))
    }
}

impl Message {
    /// The message as a JMS program sees it.
    pub fn jms(&self) -> View<'_> {
        View(self)
    }

    /// Sets `JMSCorrelationID`. The descriptor gets the bytes that `ID:` and hexadecimal digits stand for, or else
    /// the first 24 of the text.
    #[must_use]
    pub fn with_jms_correlation_id(self, id: impl Into<String>) -> Self {
        self.with_property(twins::CORRELATION, id.into())
    }

    /// Sets `JMSType`.
    #[must_use]
    pub fn with_jms_type(self, name: impl Into<String>) -> Self {
        self.with_property("JMSType", name.into())
    }

    /// Sets `JMSReplyTo`, and the descriptor's reply queue.
    #[must_use]
    pub fn with_jms_reply_to(self, uri: &Uri) -> Self {
        self.with_property(twins::REPLY_TO, uri.to_string())
    }

    /// Sets `JMSXGroupID` and `JMSXGroupSeq`, and the descriptor's group.
    #[must_use]
    pub fn with_jms_group(self, id: impl Into<String>, sequence: i32) -> Self {
        self.with_property(twins::GROUP[0], id.into()).with_property(twins::GROUP[1], sequence)
    }
}
