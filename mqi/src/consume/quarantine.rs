//! Moves a message that keeps failing out of the way, which the queue manager never does by itself.

use mqi_sys::*;

use crate::client::attributes::{self, Attribute, Subject};
use crate::client::{PutOptions, Queue, Transaction};
use crate::types::headers::DeadLetterHeader;
use crate::types::{
    ContextMode, Encoding, Error, ErrorKind, Format, GetOptions, Layout, Message, Reason, Report, Result,
};

/// A message can be backed out through no fault of its own, by a reconnect or with its batch, so the count
/// alone condemns it only this far past the threshold. That catches one that crashes the whole program.
const BENEFIT_OF_THE_DOUBT: u32 = 10;

#[derive(Clone, Copy)]
pub(crate) struct Quarantine {
    /// For a queue whose BOTHRESH is 0.
    pub(crate) default_threshold: u32,
}

impl Quarantine {
    pub(crate) const DEFAULT: Self = Self { default_threshold: 5 };
    pub(crate) const REASON: Reason = Reason(MQRC_BACKOUT_THRESHOLD_REACHED);

    /// Whether a failure of this delivery is the message's last.
    pub(crate) fn is_last_try(self, queue: &Queue, message: &Message) -> bool {
        message.backout_count().saturating_add(1) >= self.threshold(queue)
    }

    /// Whether the message must not even be handled.
    pub(crate) fn is_hopeless(self, queue: &Queue, message: &Message) -> bool {
        message
            .backout_count()
            .checked_sub(BENEFIT_OF_THE_DOUBT)
            .is_some_and(|count| count >= self.threshold(queue))
    }

    fn threshold(self, queue: &Queue) -> u32 {
        match queue_attribute(queue, attributes::BACKOUT_THRESHOLD) {
            Ok(threshold @ 1..) => threshold as u32,
            _ => self.default_threshold,
        }
    }

    /// Backs out, which alone undoes what was put with `message`, and gets it again if it is still next of its kind.
    pub(crate) fn take_alone(
        transaction: &mut Transaction<'_>,
        queue: &Queue,
        message: &Message,
    ) -> Result<Option<Message>> {
        transaction.start_over();
        let same = GetOptions::no_wait().same_as(message);
        Ok(transaction.get(queue, same)?.filter(|again| again.backout_count() > message.backout_count()))
    }

    /// Moves a message that has had its last try, and commits.
    pub(crate) fn remove(transaction: &mut Transaction<'_>, queue: &Queue, message: &Message) -> Result<()> {
        let moved = Self::put_away(transaction, queue, message, Self::REASON)?;
        transaction.commit_so_far()?;
        let place = moved.as_deref().unwrap_or("nowhere, as its sender asked");
        log::error!("message {} was moved to {place}: {}", message.id(), Self::REASON);
        Ok(())
    }

    /// Puts the message behind an MQDLH on the backout queue, else on the dead-letter queue, and names that queue.
    /// Gives `None` if it has no backout queue and its sender asked for it to be discarded.
    pub(crate) fn put_away(
        transaction: &mut Transaction<'_>,
        queue: &Queue,
        message: &Message,
        why: Reason,
    ) -> Result<Option<String>> {
        let wrapped = with_header(queue, message, why)?;
        let mut problem = Error::new(
            ErrorKind::Fatal,
            format_args!("{} has no backout queue, and its queue manager no dead-letter queue", queue.name()),
        );
        let backout_queue = queue_attribute(queue, attributes::BACKOUT_QUEUE);
        // If the name cannot be read there may be a backout queue, and then the message must be kept.
        let has_no_backout_queue = backout_queue.as_ref().is_ok_and(String::is_empty);
        let dead_letter_queue =
            || attributes::inquire_about(&queue.core, Subject::QueueManager, attributes::DEAD_LETTER_QUEUE);
        for is_dead_letter in [false, true] {
            if is_dead_letter && has_no_backout_queue && message.report().contains(Report::DISCARD) {
                return Ok(None);
            }
            let name =
                if is_dead_letter { dead_letter_queue()? } else { backout_queue.clone().unwrap_or_default() };
            if name.is_empty() || name == queue.name() {
                continue;
            }
            match put_with_context(transaction, &name, &wrapped, queue) {
                Ok(()) => return Ok(Some(name)),
                Err(error) if matches!(error.kind(), ErrorKind::Fatal | ErrorKind::Transient) => {
                    problem = error
                }
                Err(error) => return Err(error),
            }
        }
        Err(problem)
    }
}

/// Reads through an alias. Lacking the authority to inquire only costs the queue's own settings.
fn queue_attribute<T>(queue: &Queue, attribute: Attribute<T>) -> Result<T> {
    let name = queue.name();
    let read = |name: &str| attributes::inquire_about(&queue.core, Subject::Queue(name), attribute);
    read(&name)
        .or_else(|error| match error.reason() {
            Some(Reason(MQRC_SELECTOR_NOT_FOR_TYPE)) => {
                read(&attributes::inquire_about(&queue.core, Subject::Queue(&name), attributes::BASE_QUEUE)?)
            }
            _ => Err(error),
        })
        .inspect_err(|error| log::debug!("using default backout settings: {error}"))
}

fn with_header(queue: &Queue, message: &Message, why: Reason) -> Result<Message> {
    let queue_manager = queue.core.health().queue_manager.unwrap_or_default();
    let mut name = queue.name();
    // A subscription is known by its topic, which is no queue name.
    if name.len() > MQ_Q_NAME_LENGTH as usize || !name.is_ascii() {
        name.clear();
    }
    let mut header = DeadLetterHeader::new(why, name, queue_manager, message.layout());
    let now = humantime::format_rfc3339_millis(std::time::SystemTime::now())
        .to_string()
        .replace(|c: char| !c.is_ascii_digit(), "");
    (header.put_date, header.put_time) = (now[..8].to_owned(), now[8..16].to_owned());
    header.put_application_type = MQAT_DEFAULT;
    header.put_application_name = queue.core.options.program_name();
    let mut wrapped = message.clone().with_layout(Layout::native(Format::DEAD_LETTER));
    wrapped.body.splice(..0, header.encode(Encoding::NATIVE)?);
    // It has to be there when someone comes to look.
    wrapped.descriptor.Expiry = MQEI_UNLIMITED;
    Ok(wrapped)
}

/// Keeps the sender's identity on the message, if this program is allowed to.
fn put_with_context(
    transaction: &mut Transaction<'_>,
    to: &str,
    message: &Message,
    from: &Queue,
) -> Result<()> {
    let passing = PutOptions::new().context(ContextMode::PassAll).context_from(from);
    match transaction.put_one_with(to, message, &passing) {
        Err(error)
            if matches!(
                error.reason(),
                Some(Reason(MQRC_NOT_AUTHORIZED | MQRC_CONTEXT_HANDLE_ERROR | MQRC_CONTEXT_NOT_AVAILABLE))
            ) =>
        {
            transaction.put_one(to, message)
        }
        outcome => outcome,
    }
    .map(drop)
}
