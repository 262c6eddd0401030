//! How message data is described: its format, character set and byte order.

use std::fmt;
use std::str::FromStr;

use mqi_sys as sys;

use crate::types::Result;

/// The name of the kind of data in a message, or after a header: at most eight characters.
///
/// ```
/// assert_eq!("MQSTR".parse(), Ok(mqi::Format::STRING));
/// assert!("MUCHTOOLONG".parse::<mqi::Format>().is_err());
/// ```
#[doc(alias = "MQFMT")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Format([u8; 8]);

impl Format {
    /// Bytes that MQ never converts.
    pub const NONE: Self = Self(sys::MQFMT_NONE);
    /// Text.
    pub const STRING: Self = Self(sys::MQFMT_STRING);
    /// A dead-letter header, MQDLH.
    pub const DEAD_LETTER: Self = Self(sys::MQFMT_DEAD_LETTER_HEADER);
    /// A rules and formatting header, MQRFH2.
    pub const RFH2: Self = Self(sys::MQFMT_RF_HEADER_2);
    /// A header for the CICS bridge, MQCIH.
    pub const CICS: Self = Self(sys::MQFMT_CICS);
    /// A header for the IMS bridge, MQIIH.
    pub const IMS: Self = Self(sys::MQFMT_IMS);
    /// Segments of text for IMS, each behind its length.
    pub const IMS_SEGMENTS: Self = Self(sys::MQFMT_IMS_VAR_STRING);
    /// A PCF command or its reply.
    pub const ADMIN: Self = Self(sys::MQFMT_ADMIN);
    /// An application's own PCF data.
    pub const PCF: Self = Self(sys::MQFMT_PCF);
    /// A PCF event.
    pub const EVENT: Self = Self(sys::MQFMT_EVENT);

    /// The format that a structure's field names. As in MQ, a NUL and all after it count as blanks.
    pub const fn from_bytes(field: [u8; 8]) -> Self {
        let mut name = sys::MQFMT_NONE;
        let mut at = 0;
        while at < field.len() && field[at] != 0 {
            name[at] = field[at];
            at += 1;
        }
        Self(name)
    }

    /// The name, padded with blanks.
    pub const fn to_bytes(self) -> [u8; 8] {
        self.0
    }
}

impl Default for Format {
    fn default() -> Self {
        Self::NONE
    }
}

impl FromStr for Format {
    type Err = ParseFormatError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let mut field = sys::MQFMT_NONE;
        let text = name.trim_end_matches(' ').as_bytes();
        if text.len() > field.len() || !text.iter().all(u8::is_ascii_graphic) {
            return Err(ParseFormatError(name.to_owned()));
        }
        field[..text.len()].copy_from_slice(text);
        Ok(Self(field))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.trim_ascii_end().escape_ascii().to_string())
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Format(\"{self}\")")
    }
}

/// A name that cannot be a [`Format`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a format name, which is at most 8 printable ASCII characters with no blank inside")]
pub struct ParseFormatError(String);

/// A character set, by IBM's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ccsid(pub i32);

impl Ccsid {
    /// UTF-8.
    pub const UTF_8: Self = Self(1208);
    /// UTF-16, in the byte order of the accompanying [`Encoding`].
    pub const UTF_16: Self = Self(1200);
    /// ISO 8859-1.
    pub const LATIN_1: Self = Self(819);
    /// That of the queue manager or, on a client connection, of the client.
    pub const QUEUE_MANAGER: Self = Self(sys::MQCCSI_Q_MGR);
    /// In a header: the data that follows has the character set of the header itself.
    pub const INHERIT: Self = Self(sys::MQCCSI_INHERIT);
    /// In the descriptor of a PCF message: each string states its own.
    pub const EMBEDDED: Self = Self(sys::MQCCSI_EMBEDDED);
}

impl fmt::Display for Ccsid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CCSID {}", self.0)
    }
}

/// How numbers are represented: a combination of `MQENC_*` values.
#[doc(alias = "MQENC")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding(pub i32);

impl Encoding {
    /// That of this machine.
    pub const NATIVE: Self = Self(sys::MQENC_NATIVE);
    /// Most significant byte first, as on AIX and in Java.
    pub const BIG_ENDIAN: Self = Self(sys::MQENC_NORMAL);
    /// Least significant byte first, as on x86 and ARM.
    pub const LITTLE_ENDIAN: Self = Self(sys::MQENC_REVERSED);

    /// The byte order of integers, unless this encoding leaves it undefined.
    pub const fn byte_order(self) -> Option<ByteOrder> {
        match self.0 & sys::MQENC_INTEGER_MASK {
            sys::MQENC_INTEGER_NORMAL => Some(ByteOrder::BigEndian),
            sys::MQENC_INTEGER_REVERSED => Some(ByteOrder::LittleEndian),
            _ => None,
        }
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self::NATIVE
    }
}

/// The order of the bytes in an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ByteOrder {
    /// Most significant byte first.
    BigEndian,
    /// Least significant byte first.
    LittleEndian,
}

/// What a message descriptor or a header says about the data that follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// The kind of data.
    pub format: Format,
    /// The character set of its text.
    pub ccsid: Ccsid,
    /// The representation of its numbers.
    pub encoding: Encoding,
}

impl Layout {
    /// Data as this library writes it: text in UTF-8, numbers as this machine has them.
    pub const fn native(format: Format) -> Self {
        Self { format, ccsid: Ccsid::UTF_8, encoding: Encoding::NATIVE }
    }
}
