//! The messages that a queue manager writes itself: reports, and replies to commands.

use mqi_sys::*;

use super::put::default_context;
use super::queue::Message;
use super::{MemberId, World};
use crate::field;
use crate::reason::Options;
use crate::wire::Content;

/// The bits that ask for a report, for one with data, and for one with all the data.
fn request_bits(feedback: MQLONG) -> [MQLONG; 3] {
    match feedback {
        MQFB_COA => [MQRO_COA, MQRO_COA_WITH_DATA, MQRO_COA_WITH_FULL_DATA],
        MQFB_COD => [MQRO_COD, MQRO_COD_WITH_DATA, MQRO_COD_WITH_FULL_DATA],
        MQFB_EXPIRATION => [MQRO_EXPIRATION, MQRO_EXPIRATION_WITH_DATA, MQRO_EXPIRATION_WITH_FULL_DATA],
        _ => [MQRO_EXCEPTION, MQRO_EXCEPTION_WITH_DATA, MQRO_EXCEPTION_WITH_FULL_DATA],
    }
}

impl World {
    /// Sends a report if the message asks for one. Any feedback but COA, COD and expiry is an exception's reason.
    pub(super) fn report(&mut self, member: MemberId, about: &Message, feedback: MQLONG) {
        let Content { md, body, .. } = &about.content;
        let length = match request_bits(feedback).map(|bits| md.Report & bits == bits) {
            [false, ..] => return,
            [_, _, true] => body.len(),
            [_, true, _] => body.len().min(100),
            _ => 0,
        };
        let report = MQMD {
            MsgType: MQMT_REPORT,
            Feedback: feedback,
            Format: md.Format,
            Encoding: md.Encoding,
            CodedCharSetId: md.CodedCharSetId,
            OriginalLength: body.len() as MQLONG,
            ..self.answering_descriptor(member, about)
        };
        self.send_answer(member, md, report, body[..length].to_vec());
    }

    /// A descriptor that follows the request's report options.
    pub(super) fn answering_descriptor(&mut self, member: MemberId, request: &Message) -> MQMD {
        let serial = self.next_serial();
        let (name, md) = (&self.members[member].name, request.current_md());
        let passes_expiry = md.Report.has(MQRO_PASS_DISCARD_AND_EXPIRY);
        MQMD {
            Report: if passes_expiry { md.Report & MQRO_DISCARD_MSG } else { MQRO_NONE },
            Expiry: match md.Expiry {
                _ if !passes_expiry => MQEI_UNLIMITED,
                _ if request.has_expired() => 600,
                remaining => remaining,
            },
            MsgId: if md.Report.has(MQRO_PASS_MSG_ID) { md.MsgId } else { field::identifier(name, serial) },
            CorrelId: if md.Report.has(MQRO_PASS_CORREL_ID) { md.CorrelId } else { md.MsgId },
            Priority: md.Priority,
            Persistence: md.Persistence,
            ReplyToQ: field::padded(""),
            ReplyToQMgr: field::padded(name),
            ..default_context(&field::text(&md.UserIdentifier), MQAT_QMGR, name)
        }
    }

    pub(super) fn send_answer(&mut self, member: MemberId, request: &MQMD, md: MQMD, body: Vec<u8>) {
        let message = Message::new(Content { md, body, properties: Vec::new() });
        self.deliver(member, &field::text(&request.ReplyToQMgr), &field::text(&request.ReplyToQ), message);
    }
}
