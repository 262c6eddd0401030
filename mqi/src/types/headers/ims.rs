//! MQIIH, and the segments that follow it.

use mqi_sys::*;

use super::bridge::{Authenticator, Field, bridge_header};
use super::error::Problem;
use super::fields::Fields;
use super::wire::{Reader, Writer, reorder};
use crate::types::{CodecError, Encoding, Feedback, Format, Result};

/// A segment starts with its length and its flags, of two bytes each.
const PREFIX: usize = 4;

bridge_header! {
    /// The header of a request to the IMS bridge, and of its reply: an MQIIH.
    ///
    /// Its data is [segments](Self::join_segments). The first of a request starts with the transaction code.
    #[doc(alias = "MQIIH")]
    ImsHeader = MQIIH {
        /// The format of the data that follows.
        pub format: Format = Format,
        /// `MQIIH_*` flags.
        pub flags: i32 = Flags,
        /// The logical terminal that the program sees.
        pub logical_terminal: String = LTermOverride,
        /// The name of the message format services map.
        pub map_name: String = MFSMapName,
        /// The format of the reply's data.
        pub reply_format: Format = ReplyToFormat,
        /// The password or PassTicket of the descriptor's user.
        pub authenticator: Authenticator = Authenticator,
        /// In a conversation, the last reply's identifier.
        pub transaction_instance: [u8; 16] = TranInstanceId,
        /// Whether a conversation is under way: `MQITS_*`.
        pub transaction_state: char = TranState,
        /// `'0'`, the default, to commit and then send, or `'1'` to send and then commit.
        pub commit_mode: char = CommitMode,
        /// `'C'`, the default, to check the user in the control region, or `'F'` to check fully.
        pub security_scope: char = SecurityScope,
        #[doc(hidden)]
        pub reserved: char = Reserved,
    }
}

impl ImsHeader {
    /// Writes segments, each behind its length and flags (LLZZ).
    ///
    /// # Errors
    /// If a segment is too long for its length field.
    pub fn join_segments(
        segments: impl IntoIterator<Item: AsRef<[u8]>>,
        encoding: Encoding,
    ) -> Result<Vec<u8>, CodecError> {
        let write = |mut writer: Writer| {
            for segment in segments {
                let (length, limit) = (segment.as_ref().len(), i16::MAX as usize - PREFIX);
                if length > limit {
                    return Err(Problem::TooLong { field: "a segment", length, limit });
                }
                writer.code_unit((length + PREFIX) as u16);
                writer.code_unit(0);
                writer.bytes(segment.as_ref());
            }
            Ok(writer.finish())
        };
        Writer::new(encoding).and_then(write).map_err(|problem| problem.of("LLZZ"))
    }

    /// Reads segments, and gives them without their lengths and flags.
    ///
    /// # Errors
    /// If a length does not fit the data.
    pub fn split_segments(data: &[u8], encoding: Encoding) -> Result<Vec<&[u8]>, CodecError> {
        let read = || {
            let (mut reader, mut segments) = (Reader::new(data, encoding)?, Vec::new());
            while !reader.rest().is_empty() {
                let [first, second, _, _] = reader.array()?;
                let length = u16::from_be_bytes(reorder([first, second], reader.order()));
                let too_short = Problem::Invalid { field: "a segment's length", value: length.into() };
                segments.push(reader.bytes(usize::from(length).checked_sub(PREFIX).ok_or(too_short)?)?);
            }
            Ok(segments)
        };
        read().map_err(|problem: Problem| problem.of("LLZZ"))
    }
}

/// Why the IMS bridge could not serve a request. It says so in a report, or in a dead letter's reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImsError {
    /// A segment's length is wrong.
    #[error("the IMS bridge found a segment whose length is wrong (feedback code {})", .0.0)]
    SegmentLength(Feedback),
    /// The MQIIH is not valid.
    #[error("the IMS bridge found no valid MQIIH")]
    Header,
    /// The user or the password was refused.
    #[error("the user is not authorized for IMS")]
    NotAuthorized,
    /// IMS gave an error that the bridge did not expect. The z/OS console has it.
    #[error("IMS gave an unexpected error")]
    Unexpected,
    /// OTMA refused the request with this sense code.
    #[error("IMS refused the request with OTMA sense code {0:#06X}")]
    Sense(i32),
    /// OTMA refused the request with sense code 0x1A, and this reason.
    #[error("IMS refused the request with OTMA sense code 0x001A and reason {0:#06X}")]
    Refused(i32),
}

impl ImsError {
    /// What a feedback code means, if it is one of the IMS bridge's.
    pub fn of(feedback: Feedback) -> Option<Self> {
        Some(match feedback.0 {
            MQFB_DATA_LENGTH_ZERO..=MQFB_LENGTH_OFF_BY_ONE | MQFB_DATA_LENGTH_TOO_SHORT => {
                Self::SegmentLength(feedback)
            }
            MQFB_IIH_ERROR => Self::Header,
            MQFB_NOT_AUTHORIZED_FOR_IMS => Self::NotAuthorized,
            MQFB_IMS_ERROR => Self::Unexpected,
            code @ MQFB_IMS_FIRST..=MQFB_IMS_LAST => Self::Sense(code - MQFB_IMS_ERROR),
            code @ MQFB_IMS_NACK_1A_REASON_FIRST..=MQFB_IMS_NACK_1A_REASON_LAST => {
                Self::Refused(code - MQFB_IMS_NACK_1A_REASON_FIRST)
            }
            _ => return None,
        })
    }
}
