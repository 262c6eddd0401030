//! How a request is answered.

use std::time::Duration;

use mqi_sys::*;

use crate::types::headers::Header;
use crate::types::jms::{self, Uri, twins};
use crate::types::{
    Ccsid, Destination, Encoding, Error, Expiry, Format, Layout, Message, Origin, Persistence, Reason,
    Report, Result, Verb,
};

impl Message {
    /// Makes `body` the reply to this message, with the identifiers and expiry that its report options ask for.
    ///
    /// The reply has this message's persistence and priority, unless `body` sets its own. It goes to
    /// [`reply_to`](Self::reply_to). A request from JMS is answered [as JMS expects](crate::jms#replies).
    pub fn reply(&self, body: impl Into<Message>) -> Message {
        let (mut reply, asked) = (body.into(), self.report());
        // A handler that echoes the request would otherwise ask for replies and reports of its own.
        if reply.id() == self.id() {
            let descriptor = &mut reply.descriptor;
            (descriptor.Report, descriptor.Expiry) = (MQRO_NONE, MQEI_UNLIMITED);
            (descriptor.ReplyToQ, descriptor.ReplyToQMgr) =
                (MQMD::DEFAULT.ReplyToQ, MQMD::DEFAULT.ReplyToQMgr);
            reply.properties.remove(twins::REPLY_TO);
        }
        self.correlate(&mut reply);
        let descriptor = &mut reply.descriptor;
        if matches!(descriptor.MsgType, MQMT_DATAGRAM | MQMT_REQUEST) {
            descriptor.MsgType = MQMT_REPLY;
        }
        descriptor.MsgId =
            if asked.contains(Report::PASS_MESSAGE_ID) { self.descriptor.MsgId } else { MQMI_NONE };
        if asked.contains(Report::PASS_DISCARD_AND_EXPIRY) {
            // MQ refuses an expiry of zero, which a request can have reached.
            descriptor.Expiry = if self.descriptor.Expiry == 0 { 1 } else { self.descriptor.Expiry };
            descriptor.Report |= (asked & Report::DISCARD).bits();
        }
        if descriptor.Persistence == MQPER_PERSISTENCE_AS_Q_DEF {
            descriptor.Persistence = self.descriptor.Persistence;
        }
        if descriptor.Priority == MQPRI_PRIORITY_AS_Q_DEF {
            descriptor.Priority = self.descriptor.Priority;
        }
        match self.jms().reply_to() {
            Some(uri) => reply.adapted_to(&uri),
            None => reply,
        }
    }

    fn correlate(&self, reply: &mut Message) {
        if reply.properties.origin(twins::CORRELATION) == Some(Origin::Own) {
            _ = twins::follow(&reply.properties, &mut reply.descriptor);
            return;
        }
        reply.properties.remove(twins::CORRELATION);
        let whole = self.properties.get(twins::CORRELATION);
        let mut own = self.descriptor;
        _ = twins::follow(&self.properties, &mut own);
        let is_from_jms = self.is_shaped_for_jms() && own.CorrelId != MQCI_NONE;
        let is_passed = is_from_jms || self.report().contains(Report::PASS_CORRELATION_ID);
        reply.descriptor.CorrelId = if is_passed { own.CorrelId } else { own.MsgId };
        if let Some(whole) = whole {
            reply.properties.set_from(Origin::Copied, twins::CORRELATION, whole.clone());
        }
    }

    /// As with a JMS sender, the options of a destination outrank those of the message.
    fn adapted_to(mut self, uri: &Uri) -> Self {
        let number = |name| uri.option(name)?.trim().parse::<i64>().ok();
        // JMS marks its temporary queues in this way, and they refuse a persistent message.
        match number("persistence") {
            Some(1) => self = self.with_persistence(Persistence::NotPersistent),
            Some(2) => self = self.persistent(),
            Some(-1) => self.descriptor.Persistence = MQPER_PERSISTENCE_AS_Q_DEF,
            _ => {}
        }
        // -1 is the queue's default, in JMS and in the descriptor.
        if let Some(priority @ -1..=9) = number("priority") {
            self.descriptor.Priority = priority as MQLONG;
        }
        if let Some(milliseconds @ 0..) = number("expiry") {
            // 0 is for ever, and so is a time that the descriptor cannot hold.
            self = self.with_expiry(
                Expiry::after(Duration::from_millis(milliseconds as u64)).unwrap_or(Expiry::NEVER),
            );
        }
        if uri.wants_no_header() {
            self.leave_out_rfh2();
        } else if !self.properties.is_empty() && self.properties.get(jms::KIND).is_none() {
            // With an MQRFH2, JMS looks there for the class of the message.
            let kind = self.jms().kind().name();
            self.properties.set(jms::KIND, kind);
        }
        let small = |name| number(name).and_then(|number| i32::try_from(number).ok());
        let encoding = small("encoding").map_or(Encoding::NATIVE, Encoding);
        let layout = small("CCSID").map(|ccsid| Layout { encoding, ..Layout::text(Ccsid(ccsid)) });
        // Text that does not fit stays as it is, and is labelled truly.
        if let (Some(layout), Format::STRING) = (layout, self.layout().format)
            && let Ok(body) = self.text().and_then(|text| layout.encode(&text))
        {
            self = Self { body, ..self }.with_layout(layout);
        }
        self
    }

    fn leave_out_rfh2(&mut self) {
        while let Some(Ok(Header::Rfh2(_))) = self.headers().next() {
            let mut headers = self.headers();
            headers.next();
            let (layout, rest) = headers.remaining();
            self.body.drain(..self.body.len() - rest.len());
            *self = std::mem::take(self).with_layout(layout);
        }
        self.properties.clear();
        self.properties.must_stay_empty = true;
    }

    /// A JMS sender can ask for its reply on a topic, which the descriptor cannot say.
    pub(crate) fn reply_destination(&self) -> Result<Destination> {
        // The descriptor names the queue manager too, so it serves where the two agree on the queue.
        let found = match (self.jms().reply_to().map(|uri| uri.destination), self.reply_to()) {
            (Some(Destination::Queue(stated)), Some(own))
                if stated.queue() == own.queue() && stated.queue_manager().is_empty() =>
            {
                Some(own.into())
            }
            (stated, _) => stated,
        };
        found.ok_or_else(|| Error::call(Verb::MQPUT1, Reason(MQRC_MISSING_REPLY_TO_Q)))
    }
}
