//! A message behind an MQDLH, and the way back.

use mqi_sys::MQEI_UNLIMITED;

use crate::types::headers::{DeadLetterHeader, Header};
use crate::types::jms::twins;
use crate::types::{Ccsid, Encoding, Error, ErrorKind, Message, Result, Value};

/// The property in which a moved message says why it failed.
const FAILURE: &str = "failure.reason";
const LONGEST_FAILURE: usize = 500;

/// A message from a backout or dead-letter queue, taken apart.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MovedMessage {
    /// Where it was, and the reason for which it was moved.
    pub header: DeadLetterHeader,
    /// The text of its last error, if the program that moved it wrote that.
    pub failure: Option<String>,
    /// The message as it was before, to be put again. If this crate moved it, it no longer expires.
    pub original: Message,
}

impl Message {
    /// Takes apart a message that starts with an MQDLH, whichever program moved it.
    ///
    /// Get it [`unconverted`](crate::GetOptions::unconverted), or MQ converts the original too.
    ///
    /// # Errors
    /// [`InvalidData`](crate::ErrorKind::InvalidData) if the message does not start with a dead-letter header.
    pub fn into_moved(mut self) -> Result<MovedMessage> {
        let mut headers = self.headers();
        let Some(Header::DeadLetter(header)) = headers.next().transpose()? else {
            return Err(Error::new(
                ErrorKind::InvalidData,
                "the message does not start with a dead-letter header",
            ));
        };
        let (layout, rest) = headers.remaining();
        let length = self.body.len() - rest.len();
        self.body.drain(..length);
        let failure = self.properties.remove(FAILURE).and_then(|value| value.as_str().map(str::to_owned));
        self.properties.remove(twins::EXPIRY);
        self.properties.is_original = true;
        Ok(MovedMessage { header, failure, original: self.with_layout(layout) })
    }

    /// Puts the message behind `header`, and has that describe it.
    pub(crate) fn behind(self, header: &DeadLetterHeader) -> Result<Self> {
        // Not `with_header`, since the original's layout is kept exactly.
        let (own, bytes) =
            Header::from(header.clone()).encode_before(self.layout(), Ccsid::UTF_8, Encoding::NATIVE)?;
        let mut moved = self.with_layout(own);
        moved.body.splice(..0, bytes);
        // It has to be there when someone comes to look.
        moved.descriptor.Expiry = MQEI_UNLIMITED;
        Ok(moved)
    }

    /// Says why the message failed, and keeps all its other properties.
    pub(crate) fn with_failure(mut self, why: &str) -> Self {
        let line = why.chars().map(|c| if c.is_control() { ' ' } else { c }).take(LONGEST_FAILURE);
        self.properties.is_original = true;
        self.with_property(FAILURE, Value::Text(line.collect()))
    }
}
