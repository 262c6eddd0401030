//! The headers that can precede the body of a message.
//!
//! The message descriptor gives the [`Layout`] of the first header, each header gives that of the next,
//! and the last gives that of the body. [`Headers`] follows this chain in either byte order, in ASCII-based
//! character sets and in EBCDIC.
//!
//! ```
//! use mqi::headers::{DeadLetterHeader, Header, Headers};
//! use mqi::{Encoding, Format, Layout, Reason};
//!
//! let text = Layout::native(Format::STRING);
//! let mut data = DeadLetterHeader::new(Reason(2053), "ORDERS", "QM1", text).encode(Encoding::NATIVE)?;
//! data.extend(b"hello");
//!
//! let mut headers = Headers::new(Layout::native(Format::DEAD_LETTER), &data);
//! for header in &mut headers {
//!     if let Header::DeadLetter(dead) = header? {
//!         println!("not put to {}: {}", dead.destination_queue, dead.reason);
//!     }
//! }
//! assert_eq!(headers.remaining(), (text, &b"hello"[..]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bridge;
mod cics;
mod dead_letter;
pub(crate) mod error;
mod fields;
mod ims;
mod rfh2;
mod standard;
pub(crate) mod wire;

use std::fmt;
use std::iter::FusedIterator;

pub use bridge::Authenticator;
pub use cics::{CicsError, CicsHeader};
pub use dead_letter::DeadLetterHeader;
pub use error::CodecError;
pub use ims::{ImsError, ImsHeader};
pub use rfh2::Rfh2;
use standard::Standard;
use wire::Writer;

use crate::types::{Ccsid, Encoding, Format, Layout, Result};

/// One header of a message. Where it said [`Ccsid::INHERIT`](crate::Ccsid::INHERIT), its `data` has the
/// inherited character set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Header {
    /// An MQDLH.
    DeadLetter(DeadLetterHeader),
    /// An MQRFH2.
    Rfh2(Rfh2),
    /// An MQCIH.
    Cics(Box<CicsHeader>),
    /// An MQIIH.
    Ims(Box<ImsHeader>),
    /// An MQXQH, MQMDE, MQRFH, MQWIH, MQDH, MQRMH or MQEPH, which was stepped over. Its bytes
    /// start what [`Headers::remaining`] gave before the step.
    Other {
        /// The format that announced it.
        format: Format,
        /// Its length in bytes.
        length: usize,
    },
}

macro_rules! headers {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Header {
            fn from(header: $type) -> Self {
                Self::$variant(header.into())
            }
        }
    )*};
}

headers!(DeadLetterHeader => DeadLetter, Rfh2 => Rfh2, CicsHeader => Cics, ImsHeader => Ims);

impl Header {
    /// Writes the header so that it describes `data`, and gives its own layout and its bytes.
    ///
    /// It is written in `ccsid` and `encoding`, except that a bridge's header must be in those of its data.
    ///
    /// # Errors
    /// If a text is too long for its field, or is not in the character set.
    pub fn encode_before(
        self,
        data: Layout,
        ccsid: Ccsid,
        encoding: Encoding,
    ) -> Result<(Layout, Vec<u8>), CodecError> {
        let asked = |format| Layout { format, ccsid, encoding };
        let (name, own) = match &self {
            Self::DeadLetter(_) => ("MQDLH", asked(Format::DEAD_LETTER)),
            Self::Rfh2(_) => ("MQRFH2", asked(Format::RFH2)),
            Self::Cics(_) => ("MQCIH", Layout { format: Format::CICS, ..data }),
            Self::Ims(_) => ("MQIIH", Layout { format: Format::IMS, ..data }),
            Self::Other { format, .. } => ("a header", asked(*format)),
        };
        let bytes = Writer::in_code_page(own.ccsid, own.encoding).and_then(|writer| match self {
            Self::DeadLetter(header) => DeadLetterHeader { data, ..header }.write(writer),
            Self::Rfh2(header) => Rfh2 { data, ..header }.write(writer),
            Self::Cics(header) => CicsHeader { format: data.format, ..*header }.write(writer),
            Self::Ims(header) => ImsHeader { format: data.format, ..*header }.write(writer),
            Self::Other { .. } => {
                Err(error::Problem::Unwritable { field: "its fields", why: "they were not read".to_owned() })
            }
        });
        bytes.map(|bytes| (own, bytes)).map_err(|problem| problem.of(name))
    }
}

/// An iterator over the headers at the start of message data. It ends at the body, or after an error.
#[derive(Clone)]
pub struct Headers<'a> {
    layout: Layout,
    bytes: &'a [u8],
    failed: bool,
}

impl<'a> Headers<'a> {
    /// Starts at `bytes`, which the message descriptor describes as `layout`.
    pub fn new(layout: Layout, bytes: &'a [u8]) -> Self {
        Self { layout, bytes, failed: false }
    }

    /// What has not been read: the body once the iterator has ended, or all from the faulty header onwards.
    pub fn remaining(&self) -> (Layout, &'a [u8]) {
        (self.layout, self.bytes)
    }
}

impl Iterator for Headers<'_> {
    type Item = Result<Header, CodecError>;

    fn next(&mut self) -> Option<Self::Item> {
        let standard = Standard::of(self.layout.format).filter(|_| !self.failed)?;
        let name = standard.name;
        Some(match standard.read(self.layout, self.bytes) {
            Ok((header, layout, rest)) => {
                (self.layout, self.bytes) = (layout, rest);
                Ok(header)
            }
            Err(problem) => {
                self.failed = true;
                Err(problem.of(name))
            }
        })
    }
}

impl FusedIterator for Headers<'_> {}

// The bytes are left out because CICS and IMS headers carry passwords.
impl fmt::Debug for Headers<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Headers").field("layout", &self.layout).field("length", &self.bytes.len()).finish()
    }
}
