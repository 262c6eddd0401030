//! Takes replies from the reply queue, and ends the requests whose time is up.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Reply;
use super::flights::Flights;
use super::reply_queue::Replies;
use crate::client::Connection;
use crate::request::{ReplyQueue, RequestOptions};
use crate::types::{Error, ErrorKind, Feedback, GetOptions, Message, MessageId, MessageType, Reason, Result};

/// On a shared queue each get can name only one request, so the wait for the oldest is kept short.
const SHARED_WAIT: Duration = Duration::from_millis(5);
const LATE_REPLY_WATCH: Duration = Duration::from_secs(60);
const MOST_WATCHED: usize = 1024;

pub(super) struct Inbox {
    pub(super) replies: Replies,
    shared: Option<Shared>,
    /// The replies still to be read before an overdue request is given up, since its own may be behind them.
    grace: Option<usize>,
}

#[derive(Default)]
struct Shared {
    /// The last request other than the oldest that was asked for.
    probed: MessageId,
    probe_next: bool,
    /// Requests that timed out, and when, whose replies are cleared away if they come.
    abandoned: VecDeque<(MessageId, Instant)>,
}

impl Inbox {
    pub(super) fn open(connection: &Connection, options: &RequestOptions) -> Result<Self> {
        let shared = matches!(options.replies, ReplyQueue::Shared(_)).then(Shared::default);
        Ok(Self { replies: Replies::open(connection, options)?, shared, grace: None })
    }

    /// Makes one get, and returns the requests that have ended.
    pub(super) fn collect(&mut self, flights: &mut Flights, wait: Duration) -> Result<Vec<Reply>> {
        let Some((deadline, due)) = flights.next_due() else { return Ok(Vec::new()) };
        let left = deadline.saturating_duration_since(Instant::now());
        let options = match &mut self.shared {
            None => GetOptions::wait(wait.min(left)),
            Some(_) if left.is_zero() => GetOptions::no_wait().correlation_id(due),
            Some(shared) => shared.next_get(flights, wait.min(left)),
        };
        let message = self.replies.get(options)?;
        let found = message.is_some();
        let mut ended = Vec::from_iter(message.and_then(|message| claim(flights, message)));
        match &mut self.shared {
            Some(shared) => {
                shared.probe_next = shared.probe_next == found;
                if left.is_zero() && !found {
                    ended.extend(time_out(flights, due));
                    shared.abandon(due);
                }
                if !ended.is_empty() {
                    shared.sweep(&mut self.replies);
                }
            }
            None if !left.is_zero() => self.grace = None,
            None => {
                let grace = self.grace.get_or_insert(flights.len() + ended.len() + 1);
                *grace = if found { grace.saturating_sub(1) } else { 0 };
                if *grace == 0 {
                    self.grace = None;
                    let now = Instant::now();
                    while let Some((_, due)) = flights.next_due().filter(|(deadline, _)| *deadline <= now) {
                        ended.extend(time_out(flights, due));
                    }
                }
            }
        }
        Ok(ended)
    }
}

impl Shared {
    /// Replies mostly come in order, so the oldest request is asked for in turn with each of the others.
    fn next_get(&mut self, flights: &Flights, wait: Duration) -> GetOptions {
        let oldest = flights.oldest().map_or(MessageId::NONE, |(id, _)| id);
        let other = flights.after(self.probed.max(oldest)).or_else(|| flights.after(oldest));
        match other {
            Some(other) if self.probe_next => {
                self.probed = other;
                GetOptions::no_wait().correlation_id(other)
            }
            Some(_) => GetOptions::wait(wait.min(SHARED_WAIT)).correlation_id(oldest),
            None => GetOptions::wait(wait).correlation_id(oldest),
        }
    }

    fn abandon(&mut self, request: MessageId) {
        if self.abandoned.len() < MOST_WATCHED {
            self.abandoned.push_back((request, Instant::now()));
        }
    }

    /// Looks for one late reply. Trouble here must not cost the caller a reply that is in hand.
    fn sweep(&mut self, replies: &mut Replies) {
        if let Some((request, since)) = self.abandoned.pop_front() {
            match replies.get(GetOptions::no_wait().correlation_id(request)) {
                Ok(Some(_)) => log::warn!("discarding the late reply to request {request}"),
                _ if since.elapsed() < LATE_REPLY_WATCH => self.abandoned.push_back((request, since)),
                _ => {}
            }
        }
    }
}

fn claim(flights: &mut Flights, message: Message) -> Option<Reply> {
    let request = message.correlation_id();
    let is_progress = message.message_type() == MessageType::REPORT
        && matches!(message.feedback(), Feedback::ARRIVED | Feedback::DELIVERED | Feedback::SUCCEEDED);
    if is_progress {
        log::debug!("request {request} is under way: {:?}", message.feedback());
        return None;
    }
    if flights.remove(request).is_none() {
        log::warn!("discarding message {}, which answers no open request", message.id());
        return None;
    }
    let outcome = match message.message_type() {
        MessageType::REPORT => Err(refusal(message.feedback())),
        _ => Ok(message),
    };
    Some(Reply { request, outcome })
}

/// A report that the request asked for has come in place of a reply.
fn refusal(feedback: Feedback) -> Error {
    match feedback {
        Feedback::EXPIRED => Error::new(ErrorKind::TimedOut, "the request expired before it was got"),
        Feedback::FAILED => {
            Error::new(ErrorKind::Fatal, "the responder reports that it could not act on the request")
        }
        Feedback(code) => {
            Error::new(ErrorKind::Fatal, format_args!("the request was not delivered: {}", Reason(code)))
        }
    }
}

fn time_out(flights: &mut Flights, request: MessageId) -> Option<Reply> {
    let flight = flights.remove(request)?;
    Some(Reply { request, outcome: Err(no_reply_in(flight.deadline - flight.sent)) })
}

pub(crate) fn no_reply_in(timeout: Duration) -> Error {
    Error::new(
        ErrorKind::TimedOut,
        format_args!("no reply came in {timeout:?}; the request may still be handled"),
    )
}
