//! Moves a message out of the way, which the queue manager never does by itself.

use mqi_sys::*;

use super::job::Cause;
use super::settle::is_refusal;
use crate::client::attributes::{self, Attribute, Subject};
use crate::client::{PutOptions, Queue, Transaction};
use crate::types::headers::DeadLetterHeader;
use crate::types::{ContextMode, Error, ErrorKind, Message, OpenOptions, Reason, Report, Result, Verb};

pub(super) fn backout_threshold(queue: &Queue) -> Result<i32> {
    local_attribute(queue, &queue.name(), attributes::BACKOUT_THRESHOLD)
}

/// Puts the message behind an MQDLH on the backout queue, else on the dead-letter queue, and names that queue.
/// Gives `None` if it has no backout queue and its sender asked for it to be discarded.
///
/// `from` is the handle that got it, from the queue called `source`.
pub(super) fn put_away(
    tx: &mut Transaction<'_>,
    from: &Queue,
    source: &str,
    original: Message,
    cause: &Cause,
) -> Result<Option<String>> {
    let backout_queue = match local_attribute(from, source, attributes::BACKOUT_QUEUE) {
        Ok(name) if name.is_empty() && original.report().contains(Report::DISCARD) => return Ok(None),
        // There may be one, so the message is kept whatever it asks for.
        Err(error) if is_refusal(&error) => String::new(),
        name => name?,
    };
    let moved = original.behind(&header(from, source, cause.reason))?;
    let mut problem = Error::new(
        ErrorKind::Fatal,
        format_args!("{source} has no backout queue, and its queue manager no dead-letter queue"),
    );
    let dead_letter_queue =
        || attributes::inquire_about(&from.core, Subject::QueueManager, attributes::DEAD_LETTER_QUEUE);
    for name in std::iter::once(Ok(backout_queue)).chain(std::iter::once_with(dead_letter_queue)) {
        let name = name?;
        if name.is_empty() || name == source {
            continue;
        }
        let outcome =
            put_with_context(tx, &name, &moved.clone().with_failure(&cause.text), from).or_else(|error| {
                let is_too_big =
                    error.is(Reason::MSG_TOO_BIG_FOR_Q) || error.is(Reason::MSG_TOO_BIG_FOR_Q_MGR);
                match is_too_big
                    || error.is(Reason::DATA_LENGTH_ERROR)
                    || error.failed_verb() == Some(Verb::MQSETMP)
                {
                    true => put_with_context(tx, &name, &moved, from),
                    false => Err(error),
                }
            });
        match outcome {
            Ok(()) => return Ok(Some(name)),
            Err(error) if is_refusal(&error) || error.kind() == ErrorKind::Transient => problem = error,
            Err(error) => return Err(error),
        }
    }
    Err(problem)
}

/// Reads an attribute of the local queue that a name leads to.
fn local_attribute<T>(beside: &Queue, name: &str, attribute: Attribute<T>) -> Result<T> {
    let lacks_it = |outcome: &Result<T>| {
        outcome.as_ref().is_err_and(|error| error.is(Reason(MQRC_SELECTOR_NOT_FOR_TYPE)))
    };
    let mut outcome = attributes::inquire_about(&beside.core, Subject::Queue(name), attribute);
    if !lacks_it(&outcome) {
        return outcome;
    }
    // The name is an alias, or a cluster queue, whose local instance only a reader is sure to be given.
    let base = attributes::inquire_about(&beside.core, Subject::Queue(name), attributes::BASE_QUEUE);
    let name = base.as_deref().unwrap_or(name);
    for access in [OpenOptions::new(), OpenOptions::new().input_shared(), OpenOptions::new().browse()] {
        outcome = beside.open_beside(name, &access.inquire()).and_then(|queue| queue.inquire(attribute));
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

fn header(from: &Queue, source: &str, why: Reason) -> DeadLetterHeader {
    // A subscription is known by its topic, which is no queue name.
    let source = if source.len() <= MQ_Q_NAME_LENGTH as usize && source.is_ascii() { source } else { "" };
    let queue_manager = from.core.health().queue_manager.unwrap_or_default();
    let now = humantime::format_rfc3339_millis(std::time::SystemTime::now())
        .to_string()
        .replace(|c: char| !c.is_ascii_digit(), "");
    DeadLetterHeader {
        put_application_name: from.core.options.program_name(),
        put_date: now[..8].to_owned(),
        put_time: now[8..16].to_owned(),
        ..DeadLetterHeader::new(why, source, queue_manager, Message::default().layout())
    }
}

/// Keeps the sender's identity on the message, if this program is allowed to.
fn put_with_context(tx: &mut Transaction<'_>, to: &str, message: &Message, from: &Queue) -> Result<()> {
    let is_denied = |error: &Error| {
        matches!(
            error.reason(),
            Some(Reason(MQRC_NOT_AUTHORIZED | MQRC_CONTEXT_HANDLE_ERROR | MQRC_CONTEXT_NOT_AVAILABLE))
        )
    };
    let plain = PutOptions::new();
    for options in
        [plain.context(ContextMode::PassAll).context_from(from), plain.context(ContextMode::SetAll)]
    {
        match tx.put_one_with(to, message, &options) {
            Err(error) if is_denied(&error) => {}
            outcome => return outcome.map(drop),
        }
    }
    tx.put_one(to, message).map(drop)
}
