//! The reply and the reports that a message is owed.

use mqi_sys::MQRC_MD_ERROR;

use super::backlog::Lane;
use super::decision::Outcome;
use super::job::{Cause, Job};
use super::reader::Reader;
use super::settle::is_refusal;
use super::step::Step;
use crate::client::{PutOptions, Queue, Transaction};
use crate::types::{ErrorKind, Feedback, Message, MessageType, Reason, Report, Result};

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
        let options = if jobs.len() > 1 { PutOptions::new().asynchronous() } else { PutOptions::new() };
        for job in jobs {
            let reply = job.reply.clone().map(|reply| job.message.reply(reply));
            let sent = reply.map_or(Ok(()), |reply| send(tx, &self.queue, job, &reply, &options));
            let Err(error) =
                sent.and_then(|()| report(tx, &self.queue, job, Report::SUCCESS, Feedback::SUCCEEDED))
            else {
                continue;
            };
            self.rules.tell(Step::ReplyFailed { request: &job.message, error: &error });
            job.cause = Cause::of(&error, Reason(MQRC_MD_ERROR));
            // One requester's full queue must not hold up the others.
            job.lane = Some(Lane::of_replies(&job.message));
            job.outcome = Some(match error.kind() {
                ErrorKind::Transient => Outcome::TryLater,
                _ if is_refusal(&error) => Outcome::Rejected,
                _ => Outcome::Interrupted,
            });
            return;
        }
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
    let to = job.message.reply_address()?;
    if job.is_in_work { tx.put_one_with(to, message, options) } else { beside.put_beside(&to, message) }
        .map(drop)
}
