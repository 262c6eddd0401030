//! The reply and the reports that a message is owed.

use mqi_sys::MQRC_MD_ERROR;

use super::backlog::Lane;
use super::decision::Outcome;
use super::job::{Cause, Job};
use super::reader::Reader;
use super::settle::is_refusal;
use super::step::Step;
use crate::client::{PutOptions, Queue, Transaction};
use crate::types::jms::twins;
use crate::types::{Error, ErrorKind, Feedback, Message, MessageType, Persistence, Reason, Report, Result};

/// What a handler can return: text, bytes or a [`Message`], or `()` or `None` for no reply.
pub trait IntoReply {
    /// The reply, before it is addressed.
    fn into_reply(self) -> Option<Message>;
}

macro_rules! replies {
    ($($type:ty),*) => {$(
        impl IntoReply for $type {
            fn into_reply(self) -> Option<Message> {
                Some(self.into())
            }
        }
    )*};
}

replies!(Message, String, &str, Vec<u8>, &[u8]);
#[cfg(feature = "jms")]
replies!(crate::types::jms::Body);

impl IntoReply for () {
    fn into_reply(self) -> Option<Message> {
        None
    }
}

impl<T: IntoReply> IntoReply for Option<T> {
    fn into_reply(self) -> Option<Message> {
        self.and_then(T::into_reply)
    }
}

impl Reader {
    /// Answers a round that is done. A message whose reply fails gets another outcome.
    pub(super) fn answer(&self, tx: &mut Transaction<'_>, jobs: &mut [Job]) {
        let is_batch = jobs.len() > 1;
        for job in jobs {
            let sent = self.send_reply(tx, job, is_batch);
            if let Err(error) =
                sent.and_then(|()| report(tx, &self.queue, job, Report::SUCCESS, Feedback::SUCCEEDED))
            {
                return self.fail_reply(job, &error);
            }
        }
    }

    fn send_reply(&self, tx: &mut Transaction<'_>, job: &mut Job, is_batch: bool) -> Result<()> {
        // The job keeps the reply as the handler gave it, for the case of a backout. Its body is only lent, unless
        // a JMS reply-to may have it rewritten.
        let Some(mut kept) = job.reply.take() else { return Ok(()) };
        let is_lent = job.message.properties.get(twins::REPLY_TO).is_none();
        let body = std::mem::take(&mut kept.body);
        let unlent = (!is_lent).then(|| body.clone());
        let reply = job.message.reply(Message { body, ..kept.clone() });
        // For a lone reply that is not persistent, asking MQSTAT would cost as much as waiting.
        let saves_time =
            (is_batch || reply.persistence() == Persistence::Persistent) && job.message.reply_to().is_some();
        let options = if saves_time { PutOptions::new().asynchronous() } else { PutOptions::new() };
        let sent = send(tx, &self.queue, job, &reply, &options);
        job.reply = Some(Message { body: unlent.unwrap_or(reply.body), ..kept });
        sent
    }

    pub(super) fn fail_reply(&self, job: &mut Job, error: &Error) {
        self.rules.tell(Step::ReplyFailed { request: &job.message, error });
        job.cause = Cause::of(error, Reason(MQRC_MD_ERROR));
        // One requester's full queue must not hold up the others.
        job.lane = Some(Lane::of_replies(&job.message));
        job.outcome = Some(match error.kind() {
            ErrorKind::Transient => Outcome::TryLater,
            _ if is_refusal(error) => Outcome::Rejected,
            _ => Outcome::Interrupted,
        });
    }
}

impl Job {
    /// Whether a commit has failed because of an asynchronous put of a reply to this job, the handler's own too.
    pub(super) fn has_reply_in(&self, error: &Error) -> bool {
        self.message.reply_to().is_some_and(|to| error.is_put_to(to.queue()))
    }
}

/// A report that cannot be delivered is only logged, since the message itself has been dealt with.
pub(super) fn report(
    tx: &mut Transaction<'_>,
    beside: &Queue,
    job: &Job,
    asked: Report,
    feedback: Feedback,
) -> Result<()> {
    if !job.message.report().contains(asked) {
        return Ok(());
    }
    let report = Message::default().with_message_type(MessageType::REPORT).with_feedback(feedback);
    match send(tx, beside, job, &job.message.reply(report), &PutOptions::new()) {
        Err(error) if error.kind() == ErrorKind::BackedOut => return Err(error),
        Err(error) => log::warn!("the report on message {} failed: {error}", job.message.id()),
        Ok(()) => {}
    }
    Ok(())
}

/// Sends inside the unit of work if the request is there.
fn send(
    tx: &mut Transaction<'_>,
    beside: &Queue,
    job: &Job,
    message: &Message,
    options: &PutOptions<'_>,
) -> Result<()> {
    let to = job.message.reply_destination()?;
    if job.is_in_work {
        tx.send(&to, message, options).map(drop)
    } else {
        beside.put_beside(&to, message).map(drop)
    }
}
