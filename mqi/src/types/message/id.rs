use std::fmt;
use std::str::FromStr;

use crate::types::{Error, ErrorKind, Result};

/// A message, correlation or group identifier: exactly 24 bytes. It is shown and parsed as hexadecimal.
#[doc(alias("MsgId", "CorrelId", "GroupId"))]
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(align(8))]
pub struct MessageId(pub [u8; 24]);

/// Names one message on one queue of one queue manager, even among messages with equal identifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MessageToken(pub(crate) [u8; 16]);

impl MessageId {
    /// All zeros. Put as a message's identifier, it has MQ make one up.
    pub const NONE: Self = Self([0; 24]);

    /// Up to 24 bytes, such as an order number, with zeros after them as JMS and IBM's samples write.
    ///
    /// ```
    /// let id = mqi::MessageId::padded("ORDER-42")?;
    /// assert_eq!(&id.0[..9], b"ORDER-42\0");
    /// # Ok::<(), mqi::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) for more than 24 bytes.
    pub fn padded(start: impl AsRef<[u8]>) -> Result<Self> {
        Self::padded_with(start, 0)
    }

    /// Like [`padded`](Self::padded), with another filler, such as the blank of a COBOL field.
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) for more than 24 bytes.
    pub fn padded_with(start: impl AsRef<[u8]>, filler: u8) -> Result<Self> {
        let (start, mut id) = (start.as_ref(), Self([filler; 24]));
        let misfit = || Error::invalid(format_args!("an identifier has 1 to 24 bytes, not {}", start.len()));
        id.0.get_mut(..start.len())
            .filter(|room| !room.is_empty())
            .ok_or_else(misfit)?
            .copy_from_slice(start);
        Ok(id)
    }

    /// What the identifiers of a series have in common.
    pub(crate) fn series(&self) -> &[u8] {
        &self.0[..16]
    }

    /// A random prefix that no other program shares, followed by a count of zero.
    pub(crate) fn new_series() -> Result<Self> {
        let mut id = Self::NONE;
        getrandom::fill(&mut id.0[..16]).map_err(|error| Error::new(ErrorKind::Fatal, error))?;
        Ok(id)
    }

    /// Moves to the next identifier of the series, and returns it.
    pub(crate) fn advance(&mut self) -> Self {
        let count = self.0.last_chunk_mut().expect("24 bytes end in 8");
        *count = (u64::from_be_bytes(*count) + 1).to_be_bytes();
        *self
    }
}

impl From<[u8; 24]> for MessageId {
    fn from(bytes: [u8; 24]) -> Self {
        Self(bytes)
    }
}

impl TryFrom<&[u8]> for MessageId {
    type Error = Error;

    fn try_from(bytes: &[u8]) -> Result<Self> {
        let wrong_length =
            |_| Error::invalid(format_args!("an identifier has 24 bytes, not {}", bytes.len()));
        bytes.try_into().map(Self).map_err(wrong_length)
    }
}

impl FromStr for MessageId {
    type Err = Error;

    /// Also takes the `ID:` in front that JMS writes.
    fn from_str(text: &str) -> Result<Self> {
        let digits = text.trim().strip_prefix("ID:").unwrap_or(text.trim());
        let mut id = Self::NONE;
        hex::decode_to_slice(digits, &mut id.0).map_err(|_| {
            Error::invalid(format_args!("{text:?} is not an identifier of 48 hexadecimal digits"))
        })?;
        Ok(id)
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MessageId({self})")
    }
}
