//! The message descriptor, as typed values.

use mqi_sys::*;

use crate::types::jms::twins;

use super::{Context, Expiry, Feedback, Group, Message, MessageId, MessageType, Persistence, Report};
use crate::types::{Address, Ccsid, Encoding, Format, Layout, Result, field};

/// Makes a getter and a builder for each field that is one MQMD value in a wrapper.
macro_rules! plain_fields {
    ($(#[doc = $what:literal] $get:ident, $with:ident: $type:ident = $field:ident $(, $twin:expr)?;)*) => {$(
        #[doc = $what]
        pub fn $get(&self) -> $type {
            $type(self.descriptor.$field)
        }

        #[doc = concat!("Sets [`", stringify!($get), "`](Self::", stringify!($get), ").")]
        #[must_use]
        pub fn $with(mut self, value: $type) -> Self {
            self.descriptor.$field = value.0;
            self.without_stale_twins(&[$($twin)?])
        }
    )*};
}

impl Message {
    plain_fields! {
        /// The identifier. If none is set, each put makes up a new one.
        id, with_id: MessageId = MsgId;
        /// The identifier that ties a reply to its request.
        correlation_id, with_correlation_id: MessageId = CorrelId, twins::CORRELATION;
        /// What the message is for.
        message_type, with_message_type: MessageType = MsgType;
        /// What a report says.
        feedback, with_feedback: Feedback = Feedback;
        /// How long the message lives.
        expiry, with_expiry: Expiry = Expiry, twins::EXPIRY;
    }

    /// How often a get of this message has been backed out.
    #[doc(alias = "BackoutCount")]
    pub fn backout_count(&self) -> u32 {
        self.descriptor.BackoutCount.max(0) as u32
    }

    /// Whether the message survives a restart.
    pub fn persistence(&self) -> Persistence {
        match self.descriptor.Persistence {
            MQPER_PERSISTENT => Persistence::Persistent,
            MQPER_NOT_PERSISTENT => Persistence::NotPersistent,
            _ => Persistence::QueueDefault,
        }
    }

    /// Sets [`persistence`](Self::persistence).
    #[must_use]
    pub fn with_persistence(mut self, persistence: Persistence) -> Self {
        self.descriptor.Persistence = match persistence {
            Persistence::QueueDefault => MQPER_PERSISTENCE_AS_Q_DEF,
            Persistence::Persistent => MQPER_PERSISTENT,
            Persistence::NotPersistent => MQPER_NOT_PERSISTENT,
        };
        self.without_stale_twins(&[twins::PERSISTENCE])
    }

    /// Makes the message survive a restart.
    #[doc(alias = "MQPER_PERSISTENT")]
    #[must_use]
    pub fn persistent(self) -> Self {
        self.with_persistence(Persistence::Persistent)
    }

    /// The priority, from 0 (lowest) to 9. `None` leaves it to the queue.
    pub fn priority(&self) -> Option<u8> {
        u8::try_from(self.descriptor.Priority.min(u8::MAX.into())).ok()
    }

    /// Sets [`priority`](Self::priority).
    #[must_use]
    pub fn with_priority(mut self, priority: u8) -> Self {
        self.descriptor.Priority = priority.into();
        self.without_stale_twins(&[twins::PRIORITY])
    }

    /// The reports that the message asks for.
    pub fn report(&self) -> Report {
        Report::from_bits_retain(self.descriptor.Report)
    }

    /// Sets [`report`](Self::report).
    #[must_use]
    pub fn with_report(mut self, report: Report) -> Self {
        self.descriptor.Report = report.bits();
        self
    }

    /// The format, character set and byte order of the body.
    #[doc(alias = "CodedCharSetId")]
    pub fn layout(&self) -> Layout {
        let MQMD { Format: format, CodedCharSetId: ccsid, Encoding: encoding, .. } = self.descriptor;
        Layout { format: Format::from_bytes(format), ccsid: Ccsid(ccsid), encoding: Encoding(encoding) }
    }

    /// Sets [`layout`](Self::layout). The body is not converted.
    #[must_use]
    pub fn with_layout(mut self, layout: Layout) -> Self {
        self.descriptor.Format = layout.format.to_bytes();
        self.descriptor.CodedCharSetId = layout.ccsid.0;
        self.descriptor.Encoding = layout.encoding.0;
        self
    }

    /// Where replies and reports go.
    #[doc(alias("ReplyToQ", "ReplyToQMgr"))]
    pub fn reply_to(&self) -> Option<Address> {
        let queue = field::read_optional(&self.descriptor.ReplyToQ)?;
        Some(Address::remote(queue, field::read(&self.descriptor.ReplyToQMgr)))
    }

    /// Sets [`reply_to`](Self::reply_to). Leave the queue manager out if the connection can move.
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if a name does not fit its field.
    pub fn with_reply_to(mut self, address: impl Into<Address>) -> Result<Self> {
        (self.descriptor.ReplyToQ, self.descriptor.ReplyToQMgr) = address.into().to_fields()?;
        Ok(self.without_stale_twins(&[twins::REPLY_TO]))
    }

    /// The message's place in a group or among segments.
    pub fn group(&self) -> Group {
        let descriptor = &self.descriptor;
        let has = |flags| descriptor.MsgFlags & flags != 0;
        Group {
            id: MessageId(descriptor.GroupId),
            sequence: descriptor.MsgSeqNumber,
            offset: descriptor.Offset,
            in_group: has(MQMF_MSG_IN_GROUP | MQMF_LAST_MSG_IN_GROUP),
            last_in_group: has(MQMF_LAST_MSG_IN_GROUP),
            is_segment: has(MQMF_SEGMENT | MQMF_LAST_SEGMENT),
            last_segment: has(MQMF_LAST_SEGMENT),
            may_be_split: has(MQMF_SEGMENTATION_ALLOWED),
            original_length: Some(descriptor.OriginalLength).filter(|length| *length != MQOL_UNDEFINED),
        }
    }

    /// Sets [`group`](Self::group).
    #[must_use]
    pub fn with_group(mut self, group: Group) -> Self {
        let flags = [
            (group.in_group, MQMF_MSG_IN_GROUP),
            (group.last_in_group, MQMF_LAST_MSG_IN_GROUP),
            (group.is_segment, MQMF_SEGMENT),
            (group.last_segment, MQMF_LAST_SEGMENT),
            (group.may_be_split, MQMF_SEGMENTATION_ALLOWED),
        ];
        self.descriptor = MQMD {
            Version: MQMD_VERSION_2,
            GroupId: group.id.0,
            MsgSeqNumber: group.sequence,
            Offset: group.offset,
            MsgFlags: flags.iter().filter(|(set, _)| *set).map(|(_, flag)| flag).sum(),
            OriginalLength: group.original_length.unwrap_or(MQOL_UNDEFINED),
            ..self.descriptor
        };
        self.without_stale_twins(&twins::GROUP)
    }

    /// Who put the message, and where and when.
    pub fn context(&self) -> Context {
        let descriptor = &self.descriptor;
        Context {
            user: field::read(&descriptor.UserIdentifier).into(),
            accounting_token: descriptor.AccountingToken,
            identity_data: field::read(&descriptor.ApplIdentityData).into(),
            application_type: descriptor.PutApplType,
            application_name: field::read(&descriptor.PutApplName).into(),
            put_date: field::read(&descriptor.PutDate).into(),
            put_time: field::read(&descriptor.PutTime).into(),
            origin_data: field::read(&descriptor.ApplOriginData).into(),
        }
    }

    /// Sets [`context`](Self::context), for a put with [`ContextMode`](crate::ContextMode)`::SetIdentity` or `SetAll`.
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if a name does not fit its field.
    pub fn with_context(mut self, context: &Context) -> Result<Self> {
        self.descriptor = MQMD {
            UserIdentifier: field::text("user", &context.user)?,
            AccountingToken: context.accounting_token,
            ApplIdentityData: field::text("identity data", &context.identity_data)?,
            PutApplType: context.application_type,
            PutApplName: field::text("application name", &context.application_name)?,
            PutDate: field::text("put date", &context.put_date)?,
            PutTime: field::text("put time", &context.put_time)?,
            ApplOriginData: field::text("origin data", &context.origin_data)?,
            ..self.descriptor
        };
        Ok(self)
    }
}
