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

pub(crate) mod charset;
mod dead_letter;
pub(crate) mod error;
mod fields;
mod rfh2;
mod standard;
pub(crate) mod wire;

use std::fmt;
use std::iter::FusedIterator;

pub use dead_letter::DeadLetterHeader;
pub use error::CodecError;
pub use rfh2::Rfh2;
use standard::Standard;

use crate::types::{Format, Layout, Result};

/// One header of a message. Where it said [`Ccsid::INHERIT`](crate::Ccsid::INHERIT), its `data` has the
/// inherited character set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Header {
    /// An MQDLH.
    DeadLetter(DeadLetterHeader),
    /// An MQRFH2.
    Rfh2(Rfh2),
    /// An MQXQH, MQMDE, MQRFH, MQCIH, MQIIH, MQWIH, MQDH, MQRMH or MQEPH, which was stepped over. Its bytes
    /// start what [`Headers::remaining`] gave before the step.
    Other {
        /// The format that announced it.
        format: Format,
        /// Its length in bytes.
        length: usize,
    },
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
