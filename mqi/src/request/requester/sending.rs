//! Makes requests ready, and puts them: one by one, or several with one commit.

use std::time::{Duration, Instant};

use super::Requester;
use super::flights::Flight;
use crate::client::{PutOptions, Queue, Wait};
use crate::request::{Correlation, ReplyQueue, SendOptions};
use crate::types::{
    Error, ErrorKind, Expiry, Message, MessageId, MessageType, Payload, Persistence, Report, Result, trace,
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
        if request.correlation_id() == MessageId::NONE {
            // This also suits a responder that passes the correlation identifier on unasked.
            request = request.with_correlation_id(id);
        }
        if self.options.correlation == Correlation::CorrelationId {
            request.descriptor.Report |= Report::PASS_CORRELATION_ID.bits();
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
                    "a request with the correlation identifier {key} is in flight already"
                )));
            }
        }
        let (sent, before) = (Instant::now(), self.target.core.breaks());
        let together = self.put_together(&drafts);
        let mut launch = |draft: Draft| {
            let Draft { message, key, timeout, resend, caller } = draft;
            let breaks = match &together {
                Some(Ok(())) => self.breaks_of_put(before, resend),
                Some(Err(error)) if error.kind() == ErrorKind::OutcomeUnknown => {
                    self.put_again(&message, resend, timeout.saturating_sub(sent.elapsed()), error)?
                }
                // None of a failed batch was sent, and MQ does not say which is to blame.
                _ => caller.resume(|| self.put(&message, resend, timeout.saturating_sub(sent.elapsed())))?,
            };
            let (id, deadline) = (message.id(), sent + timeout.min(FOREVER));
            self.flights.insert(id, Flight { key, sent, deadline, breaks, copy: resend.then_some(message) });
            Ok(id)
        };
        let results = drafts.into_iter().map(|draft| launch(draft?)).collect();
        self.settle_reconnects();
        results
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

    /// Returns the count of breaks after which the request counts as sent.
    fn put(&mut self, request: &Message, resend: bool, timeout: Duration) -> Result<u64> {
        let wait = Wait::new().at_most(timeout);
        match self.put_once(request, resend, &wait) {
            Err(error) if error.kind() == ErrorKind::OutcomeUnknown => {
                self.put_again(request, resend, wait.left(), &error)
            }
            outcome => outcome,
        }
    }

    /// For a request that may have been sent. If it cannot be sent again, the error is `doubt`, which says so.
    pub(super) fn put_again(
        &mut self,
        request: &Message,
        resend: bool,
        timeout: Duration,
        doubt: &Error,
    ) -> Result<u64> {
        let wait = Wait::new().at_most(timeout);
        for _ in (1..MOST_SENDS_IN_A_ROW).filter(|_| resend) {
            self.resent += 1;
            match self.put_once(request, resend, &wait) {
                Ok(breaks) => return Ok(breaks),
                Err(error) if error.kind() == ErrorKind::OutcomeUnknown => {}
                Err(error) => {
                    let story =
                        format!("the request may have been handled, and could not be sent again: {error}");
                    return Err(Error::new(doubt.kind(), story).caused_by(error));
                }
            }
        }
        Err(doubt.clone())
    }

    fn put_once(&self, request: &Message, resend: bool, wait: &Wait) -> Result<u64> {
        let put = if self.options.syncpoint { Queue::put_and_commit } else { Queue::put_within };
        let (before, options) =
            (self.target.core.breaks(), PutOptions::new().reply_to(&self.inbox.replies.queue));
        put(&self.target, &request.parts(), &options, wait).map(|_| self.breaks_of_put(before, resend))
    }
}
