//! What can go wrong between bytes and headers or PCF.

use crate::types::{Ccsid, Encoding};

/// A header or PCF message that cannot be read or written.
///
/// The message names the structure and the field as IBM's reference does.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{structure}: {problem}")]
pub struct CodecError {
    structure: &'static str,
    problem: Problem,
}

impl CodecError {
    /// IBM's name for the structure at fault, such as `MQRFH2` or `MQCFST`.
    pub fn structure(&self) -> &'static str {
        self.structure
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Problem {
    #[error("the data ends too soon: {needed} more bytes are needed, and {left} are left")]
    Truncated { needed: usize, left: usize },
    #[error("{field} cannot be {value}")]
    Invalid { field: &'static str, value: i32 },
    #[error("{field} cannot be {value}; the data is in the other byte order than its encoding says")]
    Swapped { field: &'static str, value: i32 },
    #[error("the format names this header, but the data starts with \"{}\"", .0.escape_ascii())]
    WrongId([u8; 4]),
    #[error("encoding {:#x} does not give the byte order of integers", .0.0)]
    NoByteOrder(Encoding),
    #[error("{field} cannot be read as text in {ccsid}")]
    Unreadable { field: &'static str, ccsid: Ccsid },
    #[error("{field} cannot be written: {why}")]
    Unwritable { field: &'static str, why: String },
    #[error("{field} has {length} bytes, and at most {limit} fit")]
    TooLong { field: &'static str, length: usize, limit: usize },
    #[error("{0} holds a NUL, which would end it early")]
    Nul(&'static str),
    #[error("groups are nested more than {0} deep")]
    TooDeep(usize),
    #[error("{0} bytes follow the last parameter that ParameterCount allows")]
    Trailing(usize),
}

impl Problem {
    pub(crate) fn of(self, structure: &'static str) -> CodecError {
        CodecError { structure, problem: self }
    }
}
