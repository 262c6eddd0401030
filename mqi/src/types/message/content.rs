//! What a message says: the data behind its headers, as bytes, text or JSON.

use std::borrow::Cow;

use crate::types::headers::{CicsHeader, Header, Headers, ImsHeader};
use crate::types::{BoxError, Ccsid, Encoding, Error, ErrorKind, Format, Layout, Message, MessageId, Result};

/// The source of the error for a body that is not what its reader expects. A service rejects that message.
#[derive(Debug, thiserror::Error)]
#[error("the body of message {message} does not parse")]
pub(crate) struct UnparsableBody {
    pub(crate) message: MessageId,
    #[source]
    cause: Option<BoxError>,
}

impl Message {
    /// Text in another character set than UTF-8, for a receiver that does not have MQ convert it.
    ///
    /// # Errors
    /// As for [`Ccsid::encode`](crate::Ccsid::encode).
    pub fn from_text_in(ccsid: Ccsid, text: &str) -> Result<Self> {
        Ok(Self::from(ccsid.encode(text)?).with_layout(Layout::text(ccsid)))
    }

    /// Steps through the headers at the start of the body, such as an MQDLH.
    pub fn headers(&self) -> Headers<'_> {
        Headers::new(self.layout(), &self.body)
    }

    /// Puts a header in front of the body, and has it describe that.
    ///
    /// # Errors
    /// If a field of the header does not fit.
    pub fn with_header(mut self, header: impl Into<Header>) -> Result<Self> {
        let data = match self.layout() {
            // The header has to say what MQ would have taken this for.
            unstated @ Layout { ccsid: Ccsid::QUEUE_MANAGER, .. } => {
                Layout { ccsid: Ccsid::UTF_8, ..unstated }
            }
            stated => stated,
        };
        let (own, bytes) = header.into().encode_before(data, Ccsid::UTF_8, Encoding::NATIVE)?;
        self.body.splice(..0, bytes);
        Ok(self.with_layout(own))
    }

    /// The MQCIH among its headers.
    ///
    /// # Errors
    /// [`InvalidData`](crate::ErrorKind::InvalidData) if the message has none, or a header is malformed.
    pub fn cics_header(&self) -> Result<CicsHeader> {
        self.find_header("MQCIH", |header| if let Header::Cics(cics) = header { Some(*cics) } else { None })
    }

    /// The MQIIH among its headers.
    ///
    /// # Errors
    /// [`InvalidData`](crate::ErrorKind::InvalidData) if the message has none, or a header is malformed.
    pub fn ims_header(&self) -> Result<ImsHeader> {
        self.find_header("MQIIH", |header| if let Header::Ims(ims) = header { Some(*ims) } else { None })
    }

    fn find_header<T>(&self, name: &str, wanted: impl Fn(Header) -> Option<T>) -> Result<T> {
        let found = self.headers().find_map(|header| header.map(&wanted).transpose()).transpose()?;
        found.ok_or_else(|| Error::new(ErrorKind::InvalidData, format_args!("the message has no {name}")))
    }

    /// The bytes behind all the headers, as of a dead letter or a reply from CICS.
    ///
    /// # Errors
    /// [`InvalidData`](crate::ErrorKind::InvalidData) if a header is malformed.
    pub fn data(&self) -> Result<&[u8]> {
        self.data_with_layout().map(|(_, data)| data)
    }

    /// Like [`data`](Self::data), with what the last header says of it.
    ///
    /// # Errors
    /// [`InvalidData`](crate::ErrorKind::InvalidData) if a header is malformed.
    pub fn data_with_layout(&self) -> Result<(Layout, &[u8])> {
        let mut headers = self.headers();
        headers.by_ref().try_for_each(|header| header.map(drop))?;
        Ok(headers.remaining())
    }

    /// The text behind any headers, whatever its character set. It is never guessed at or repaired.
    ///
    /// Data that is not marked as text is read only if that leaves no doubt. [`Layout::decode`] reads any.
    ///
    /// # Errors
    /// [`InvalidData`](crate::ErrorKind::InvalidData) if the data is not text, or is not valid in its character set.
    pub fn text(&self) -> Result<Cow<'_, str>> {
        let (layout, data) = self.data_with_layout()?;
        let text = match (layout.format, layout.ccsid) {
            (Format::ADMIN | Format::PCF | Format::EVENT | Format::IMS_SEGMENTS, _) if !data.is_empty() => {
                Err(Error::new(ErrorKind::InvalidData, "its format is a binary one"))
            }
            // With no format, the CCSID is usually just the sender's locale, and says nothing about the bytes.
            (Format::NONE, Ccsid::LATIN_1) => Ccsid::UTF_8.decode(data),
            (Format::STRING, _) | (_, Ccsid::UTF_8 | Ccsid::LATIN_1 | Ccsid::QUEUE_MANAGER) => {
                layout.decode(data)
            }
            (_, ccsid) => layout.decode(data).ok().filter(|text| text.as_bytes() == data).ok_or_else(|| {
                Error::new(
                    ErrorKind::InvalidData,
                    format_args!("it is in {ccsid}, and its format is not MQSTR"),
                )
            }),
        };
        text.map_err(|error| {
            Error::new(ErrorKind::InvalidData, format_args!("the body is not text: {error}"))
        })
    }

    /// A text message that holds `value` as JSON.
    ///
    /// Needs the feature `serde`.
    ///
    /// # Errors
    /// If `value` cannot be written as JSON.
    #[cfg(feature = "serde")]
    pub fn from_json(value: &(impl serde::Serialize + ?Sized)) -> Result<Self> {
        let unfit = |error| Error::invalid(format_args!("the value cannot be written as JSON: {error}"));
        serde_json::to_string(value).map(Self::from).map_err(unfit)
    }

    /// Parses the [text](Self::text) as JSON. A service whose handler returns the error rejects this message at once.
    ///
    /// Needs the feature `serde`.
    ///
    /// # Errors
    /// [`InvalidData`](crate::ErrorKind::InvalidData) if the text is not JSON of that type.
    #[cfg(feature = "serde")]
    pub fn json<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        let text = self.text().map_err(|error| self.unparsable(error, None))?;
        // Windows programs start with a byte order mark, and C programs end with a NUL.
        let json = text.trim_start_matches('\u{FEFF}').trim_end_matches('\0');
        serde_json::from_str(json).map_err(|error| {
            let (line, column, story) = (error.line(), error.column(), error.to_string());
            // Those errors quote the value, which does not belong in a log.
            let (story, cause) = match error.is_data() && !story.starts_with("missing field") {
                true => (format!("an unexpected value at line {line} column {column}"), None),
                false => (story, Some(error.into())),
            };
            self.unparsable(format_args!("the body is not the expected JSON: {story}"), cause)
        })
    }

    #[cfg(any(feature = "serde", feature = "jms"))]
    pub(crate) fn unparsable(&self, why: impl std::fmt::Display, cause: Option<BoxError>) -> Error {
        Error::new(ErrorKind::InvalidData, why).caused_by(UnparsableBody { message: self.id(), cause })
    }
}
