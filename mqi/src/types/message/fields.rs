//! The types of the message descriptor's fields.

use std::time::Duration;

use mqi_sys::*;

use super::MessageId;
use crate::types::{Error, Result};

/// Whether a message survives a restart of the queue manager.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Persistence {
    /// As the queue's DEFPSIST says.
    #[default]
    QueueDefault,
    /// It does.
    Persistent,
    /// It does not, and a network failure can lose it too.
    NotPersistent,
}

/// What a message is for. Values from 65,536 up are the application's own.
#[doc(alias("MsgType", "MQMT"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MessageType(pub i32);

impl MessageType {
    /// Needs no reply.
    pub const DATAGRAM: Self = Self(MQMT_DATAGRAM);
    /// Needs a reply.
    pub const REQUEST: Self = Self(MQMT_REQUEST);
    /// Answers a request.
    pub const REPLY: Self = Self(MQMT_REPLY);
    /// Tells what became of another message.
    pub const REPORT: Self = Self(MQMT_REPORT);
}

/// What a report says: one of these, or a reason code.
#[doc(alias = "MQFB")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Feedback(pub i32);

impl Feedback {
    /// Not a report.
    pub const NONE: Self = Self(MQFB_NONE);
    /// The message reached its queue.
    pub const ARRIVED: Self = Self(MQFB_COA);
    /// The message was got.
    pub const DELIVERED: Self = Self(MQFB_COD);
    /// The message expired.
    pub const EXPIRED: Self = Self(MQFB_EXPIRATION);
    /// The receiver acted on the message.
    pub const SUCCEEDED: Self = Self(MQFB_PAN);
    /// The receiver could not act on the message.
    pub const FAILED: Self = Self(MQFB_NAN);
}

bitflags::bitflags! {
    /// The reports that a message asks for, and how replies and reports are to be addressed.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Report: i32 {
        /// A report if it cannot be delivered.
        const EXCEPTION = MQRO_EXCEPTION;
        /// The same, with the first 100 bytes of the body.
        const EXCEPTION_WITH_DATA = MQRO_EXCEPTION_WITH_DATA;
        /// The same, with the whole body.
        const EXCEPTION_WITH_FULL_DATA = MQRO_EXCEPTION_WITH_FULL_DATA;
        /// A report if it expires.
        const EXPIRY = MQRO_EXPIRATION;
        /// The same, with the first 100 bytes of the body.
        const EXPIRY_WITH_DATA = MQRO_EXPIRATION_WITH_DATA;
        /// The same, with the whole body.
        const EXPIRY_WITH_FULL_DATA = MQRO_EXPIRATION_WITH_FULL_DATA;
        /// A report when it reaches its queue.
        const ARRIVAL = MQRO_COA;
        /// The same, with the first 100 bytes of the body.
        const ARRIVAL_WITH_DATA = MQRO_COA_WITH_DATA;
        /// The same, with the whole body.
        const ARRIVAL_WITH_FULL_DATA = MQRO_COA_WITH_FULL_DATA;
        /// A report when it is got.
        const DELIVERY = MQRO_COD;
        /// The same, with the first 100 bytes of the body.
        const DELIVERY_WITH_DATA = MQRO_COD_WITH_DATA;
        /// The same, with the whole body.
        const DELIVERY_WITH_FULL_DATA = MQRO_COD_WITH_FULL_DATA;
        /// A report when the receiver has acted on it.
        const SUCCESS = MQRO_PAN;
        /// A report when the receiver cannot act on it.
        const FAILURE = MQRO_NAN;
        /// The answer keeps this message's identifier, rather than get a new one.
        const PASS_MESSAGE_ID = MQRO_PASS_MSG_ID;
        /// The answer keeps this message's correlation identifier, rather than take its message identifier.
        const PASS_CORRELATION_ID = MQRO_PASS_CORREL_ID;
        /// The answer keeps this message's remaining lifetime and its `DISCARD` choice.
        const PASS_DISCARD_AND_EXPIRY = MQRO_PASS_DISCARD_AND_EXPIRY;
        /// Discard it if it cannot be delivered, rather than put it on the dead-letter queue.
        const DISCARD = MQRO_DISCARD_MSG;
        const _ = !0;
    }
}

/// How long a message lives, in MQ's tenths of a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expiry(pub(crate) MQLONG);

impl Expiry {
    /// For ever.
    pub const NEVER: Self = Self(MQEI_UNLIMITED);

    /// For at least this long: up to the next tenth of a second.
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) for zero, or for over three years.
    pub fn after(lifetime: Duration) -> Result<Self> {
        match MQLONG::try_from(lifetime.as_nanos().div_ceil(100_000_000)) {
            Ok(tenths @ 1..=999_999_999) => Ok(Self(tenths)),
            _ => Err(Error::invalid(format_args!(
                "an expiry of {lifetime:?} is not from 0.1 to 99,999,999.9 s"
            ))),
        }
    }

    /// The lifetime, if it is limited. For a message that was got, this is what remained.
    pub fn duration(self) -> Option<Duration> {
        u64::try_from(self.0).ok().map(|tenths| Duration::from_millis(tenths * 100))
    }
}

/// A message's place in a group, and in a message that was split into segments.
#[doc(alias("MsgSeqNumber", "MsgFlags"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    /// The group's identifier. With logical order, MQ fills this and the next two in.
    pub id: MessageId,
    /// The place in the group, from 1.
    pub sequence: i32,
    /// The place of a segment's data in the whole message.
    pub offset: i32,
    /// Whether the message belongs to a group.
    pub in_group: bool,
    /// Whether it is the last of its group.
    pub last_in_group: bool,
    /// Whether it is a segment.
    pub is_segment: bool,
    /// Whether it is the last segment.
    pub last_segment: bool,
    /// Whether MQ may split it to fit a queue or channel.
    pub may_be_split: bool,
    /// In a report about a segment, that segment's length.
    pub original_length: Option<i32>,
}

impl Group {
    /// In no group, and not a segment.
    pub const NONE: Self = Self {
        id: MessageId::NONE,
        sequence: 1,
        offset: 0,
        in_group: false,
        last_in_group: false,
        is_segment: false,
        last_segment: false,
        may_be_split: false,
        original_length: None,
    };
    /// The next message of a group that is put in logical order.
    pub const MEMBER: Self = Self { in_group: true, ..Self::NONE };
    /// The last message of a group that is put in logical order.
    pub const LAST: Self = Self { last_in_group: true, ..Self::MEMBER };
}

/// Who put a message, and where and when. MQ fills it in, unless the put sets or passes context.
#[doc(alias("UserIdentifier", "PutApplName", "PutDate"))]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Context {
    /// The user, up to 12 bytes.
    pub user: String,
    /// A token for charging the work.
    pub accounting_token: [u8; 32],
    /// More about the user, up to 32 bytes.
    pub identity_data: String,
    /// The kind of program, as an `MQAT_*` value.
    pub application_type: i32,
    /// The program, up to 28 bytes.
    pub application_name: String,
    /// The date in UTC, as YYYYMMDD.
    pub put_date: String,
    /// The time in UTC, as HHMMSSTH.
    pub put_time: String,
    /// More about the origin, up to 4 bytes.
    pub origin_data: String,
}
