//! Makes requests ready, and puts them: one by one, or several with one commit.

use std::time::{Duration, Instant};

use super::Requester;
use super::flights::Flight;
use crate::client::{Holder, PutOptions, Wait};
use crate::request::{Correlation, ReplyQueue, SendOptions};
use crate::types::jms::twins;
use crate::types::{
    Error, ErrorKind, Expiry, Message, MessageId, MessageType, Origin, Payload, Persistence, Report, Result,
    Verb, trace,
};

const MOST_SENDS_IN_A_ROW: u32 = 10;
const FOREVER: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);
/// A batch costs a commit and often an MQSTAT, so fewer requests are as quick one by one.
const SMALLEST_BATCH: usize = 3;

/// A request that is ready to be put.
pub(crate) struct Draft {
    message: Message,
    /// The correlation identifier of its reply.
    key: MessageId,
    timeout: Duration,
    resend: bool,
    caller: trace::Caller,
}

impl Requester {
    pub(crate) fn prepare(&mut self, mut request: Message, options: SendOptions) -> Result<Draft> {
        let (id, timeout) = (self.last_id.advance(), options.timeout.unwrap_or(self.options.timeout));
        twins::follow(&request.properties, &mut request.descriptor)?;
        request = request.without_stale_twins(&twins::SETTABLE);
        // A JMS responder answers with the correlation identifier, whatever the report options say.
        let is_own_twin = request.properties.origin(twins::CORRELATION) == Some(Origin::Own);
        let is_echoed = request.is_shaped_for_jms() && request.correlation_id() != MessageId::NONE;
        let was_received = request.id() != MessageId::NONE;
        if is_own_twin
            || (is_echoed && !was_received)
            || self.options.correlation == Correlation::CorrelationId
        {
            request.descriptor.Report |= Report::PASS_CORRELATION_ID.bits();
        } else if was_received
            && (is_echoed
                || request.report().contains(Report::PASS_CORRELATION_ID)
                || request.correlation_id() == request.id())
        {
            // It belongs to the exchange that the message came from.
            request = request.with_correlation_id(MessageId::NONE);
        }
        if request.correlation_id() == MessageId::NONE {
            // This also suits a responder that passes the correlation identifier on unasked.
            request = request.with_correlation_id(id);
        }
        match (&self.options.replies, request.persistence()) {
            (ReplyQueue::Temporary(_), Persistence::Persistent) => {
                return Err(Error::invalid(
                    "the reply to a persistent request is persistent, and needs ReplyQueue::Permanent or Shared",
                ));
            }
            (ReplyQueue::Temporary(_), _) => request = request.with_persistence(Persistence::NotPersistent),
            // Nobody else will clear away a reply that comes too late.
            (ReplyQueue::Shared(_), _) => request.descriptor.Report |= Report::PASS_DISCARD_AND_EXPIRY.bits(),
            (ReplyQueue::Permanent(_), _) => {}
        }
        if request.message_type() == MessageType::DATAGRAM && !self.options.keep_message_type {
            request = request.with_message_type(MessageType::REQUEST);
        }
        if request.expiry() == Expiry::NEVER {
            request = request
                .with_expiry(Expiry::after(timeout.max(Duration::from_nanos(1))).unwrap_or(Expiry::NEVER));
        }
        Ok(Draft {
            key: if request.report().contains(Report::PASS_CORRELATION_ID) {
                request.correlation_id()
            } else {
                id
            },
            message: request.with_id(id),
            timeout,
            resend: options.resend.unwrap_or(self.options.resend),
            caller: trace::Caller::current(),
        })
    }

    /// Puts requests for which there is room, and gives each its own result.
    pub(crate) fn launch(&mut self, mut drafts: Vec<Result<Draft>>) -> Vec<Result<MessageId>> {
        let mut keys = std::collections::HashSet::new();
        for draft in &mut drafts {
            if let Ok(Draft { key, .. }) = *draft
                && (self.flights.with_key(key).is_some() || !keys.insert(key))
            {
                *draft = Err(Error::invalid(format_args!(
                    "a request with the correlation identifier {key} is in flight already; only its first 24 bytes count"
                )));
            }
        }
        let mut results = Vec::new();
        self.launch_part(drafts, Instant::now(), &mut results);
        self.settle_reconnects();
        results
    }

    fn launch_part(
        &mut self,
        mut drafts: Vec<Result<Draft>>,
        sent: Instant,
        results: &mut Vec<Result<MessageId>>,
    ) {
        let before = self.target.core.breaks();
        let together = self.put_together(&drafts);
        // None of a failed batch was sent, and MQ does not say which is to blame.
        if matches!(&together, Some(Err(error)) if error.failed_verb() == Some(Verb::MQPUT) && !error.is_interruption())
        {
            let second_half = drafts.split_off(drafts.len() / 2);
            return [drafts, second_half].into_iter().for_each(|half| self.launch_part(half, sent, results));
        }
        let mut launch = |Draft { message, key, timeout, resend, caller }| {
            let (before, left) = (
                if together.is_some() { before } else { self.target.core.breaks() },
                timeout.saturating_sub(sent.elapsed()),
            );
            let put = match &together {
                Some(Ok(())) => Ok(self.breaks_of_put(before, resend)),
                Some(Err(error)) if error.kind() == ErrorKind::OutcomeUnknown => Err(error.clone()),
                _ => caller.resume(|| self.put_once(&message, resend, &Wait::new().at_most(left))),
            };
            let (breaks, doubt) = match put {
                Err(error) if error.kind() != ErrorKind::OutcomeUnknown => return Err(error),
                Err(error) if resend => (self.put_again(&message, left, &error)?, None),
                // Its reply would settle the doubt, if the reply queue outlasts the break.
                Err(error)
                    if error.is_interruption()
                        && !matches!(self.options.replies, ReplyQueue::Temporary(_)) =>
                {
                    (before, Some(error))
                }
                put => (put?, None),
            };
            let (id, deadline) = (message.id(), sent + timeout.min(FOREVER));
            let whole_key = message.properties.get(twins::CORRELATION).cloned();
            let copy = resend.then_some(message);
            self.flights.insert(id, Flight { key, whole_key, sent, deadline, breaks, doubt, copy });
            Ok(id)
        };
        results.extend(drafts.into_iter().map(|draft| launch(draft?)));
    }

    fn put_together(&self, drafts: &[Result<Draft>]) -> Option<Result<()>> {
        let drafts = drafts.iter().flatten();
        if self.options.syncpoint || drafts.clone().count() < SMALLEST_BATCH {
            return None;
        }
        let wait = Wait::new().at_most(drafts.clone().map(|draft| draft.timeout).min()?);
        let messages = drafts.map(|draft| (draft.caller.clone(), &draft.message));
        self.target.put_all_if_work_is_free(
            messages,
            &PutOptions::new().reply_to(&self.inbox.replies.queue),
            &wait,
        )
    }

    /// With a break during the put, it may have gone either side of it. A safe request is sent again to be sure;
    /// another is given the benefit of the doubt.
    fn breaks_of_put(&self, before: u64, resend: bool) -> u64 {
        if resend { before } else { self.target.core.breaks() }
    }

    /// For a safe request that may have been sent. If it cannot be sent again, the error is of the kind of `doubt`.
    pub(super) fn put_again(&mut self, request: &Message, timeout: Duration, doubt: &Error) -> Result<u64> {
        let wait = Wait::new().at_most(timeout);
        for _ in 1..MOST_SENDS_IN_A_ROW {
            self.resent += 1;
            match self.put_once(request, true, &wait) {
                Err(error) if error.kind() == ErrorKind::OutcomeUnknown => {}
                put => {
                    let story = "the request may have been handled, and could not be sent again";
                    return put.map_err(|error| error.into_kind(doubt.kind()).adding(story));
                }
            }
        }
        Err(doubt.clone())
    }

    /// Returns the count of breaks after which the request counts as sent.
    fn put_once(&self, request: &Message, resend: bool, wait: &Wait) -> Result<u64> {
        let (core, options) = (&self.target.core, PutOptions::new().reply_to(&self.inbox.replies.queue));
        // MQ's own reconnection can repeat a put of a non-persistent message that is outside a unit of work.
        let may_double =
            !resend && request.persistence() != Persistence::Persistent && core.may_be_reconnected_by_mq();
        let work = match self.options.syncpoint {
            true => Some(core.hold_work(Holder::Call, wait)?),
            false => may_double.then(|| core.try_hold_work()).flatten(),
        };
        let before = core.breaks();
        match work {
            Some(work) => self.target.put_and_commit(&work, &request.parts(), &options, wait),
            None => self.target.put_within(&request.parts(), &options, wait),
        }
        .map(|_| self.breaks_of_put(before, resend))
    }
}
