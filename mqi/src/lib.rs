//! A safe client for IBM MQ.

mod format;
pub mod headers;
pub mod pcf;
mod reason;

pub use format::{ByteOrder, Ccsid, Encoding, Format, Layout, ParseFormatError};
pub use reason::Reason;
