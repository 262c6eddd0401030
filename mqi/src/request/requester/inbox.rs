//! Takes replies from the reply queue, and ends the requests whose time is up.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Reply;
use super::flights::{Flight, Flights};
use super::reply_queue::{Haul, Replies, is_obstacle};
use super::search::Search;
use crate::client::{Connection, Wait};
use crate::request::{ReplyQueue, RequestOptions};
use crate::types::headers::ImsError;
use crate::types::{Error, ErrorKind, Feedback, Format, Message, MessageId, MessageType, Reason, Result};

/// Persistent replies share a commit, and the first is held back until then.
const LONGEST_HAUL: Duration = Duration::from_millis(100);
const LARGEST_HAUL: usize = 32;
const LONGEST_GRACE: Duration = Duration::from_secs(10);
const LATE_REPLY_WATCH: Duration = Duration::from_secs(60);
const MOST_WATCHED: usize = 1024;
const MOST_STRAYS: usize = 32;

pub(super) struct Inbox {
    pub(super) replies: Replies,
    haul: Haul,
    series: MessageId,
    /// `None` while every message on the queue is the requester's to take.
    search: Option<Search>,
    /// Requests that have ended, and when, whose replies are cleared off a shared queue if they come.
    watched: VecDeque<(MessageId, Instant)>,
    /// An overdue request's reply may be behind others. So it is given up only when this many have ended, or at this time.
    grace: Option<(usize, Instant)>,
    /// The messages that have answered nothing since the queue was last empty.
    strays: usize,
    /// When a request was last given up on this link.
    last_given_up: Option<Instant>,
}

impl Inbox {
    pub(super) fn open(connection: &Connection, options: &RequestOptions, series: MessageId) -> Result<Self> {
        Ok(Self {
            replies: Replies::open(connection, options)?,
            haul: Haul::new(options),
            series,
            search: matches!(options.replies, ReplyQueue::Shared(_)).then(|| Search::new(series)),
            watched: VecDeque::new(),
            grace: None,
            strays: 0,
            last_given_up: None,
        })
    }

    /// Adds the requests that have ended to `ended`. Returns whether more replies may be waiting.
    pub(super) fn collect(
        &mut self,
        flights: &mut Flights,
        wait: Duration,
        ended: &mut Vec<Reply>,
    ) -> Result<bool> {
        let Some((deadline, _)) = flights.next_due() else { return Ok(false) };
        let (began, in_flight) = (Instant::now(), flights.len());
        let left = deadline.saturating_duration_since(began);
        let hauled = self.haul_in(flights, wait.min(left), ended);
        if !self.haul.commit() {
            for reply in ended.iter_mut().flat_map(|reply| &mut reply.outcome) {
                reply.may_come_again = true;
                self.watch(reply.correlation_id());
            }
        }
        let (may_have_more, trouble) = match hauled {
            Ok(may_have_more) => (may_have_more, None),
            Err(error) if error.reason().is_some_and(Reason::is_oversized) => {
                ended.extend(self.step_around(flights, error));
                (true, None)
            }
            // The replies may yet be read, so the deadlines run on.
            Err(error)
                if error.is_retryable()
                    || matches!(error.kind(), ErrorKind::OutcomeUnknown | ErrorKind::TimedOut) =>
            {
                if !error.is_interruption() {
                    self.replies.queue.core.pause(&Wait::new(), wait.min(left))?;
                }
                (false, Some(error).filter(|error| !is_obstacle(error)))
            }
            Err(error) => return Err(error),
        };
        let (ahead, limit) = self.grace.take().unwrap_or((in_flight + 1, began + LONGEST_GRACE));
        if left.is_zero() && may_have_more && ahead > ended.len() && began < limit {
            self.grace = Some((ahead - ended.len(), limit));
        } else {
            while let Some((_, request)) = flights.next_due().filter(|(deadline, _)| *deadline <= began)
                && let Some(flight) = self.abandon(flights, request)
            {
                let late = || no_reply_in(flight.deadline - flight.sent, trouble.as_ref());
                ended.push(Reply { request, outcome: Err(flight.doubt.unwrap_or_else(late)) });
            }
        }
        if !ended.is_empty() {
            self.clear_late_reply();
        }
        Ok(may_have_more)
    }

    fn haul_in(&mut self, flights: &mut Flights, mut wait: Duration, ended: &mut Vec<Reply>) -> Result<bool> {
        let mut limit = None;
        if self.is_clogged() {
            wait = Duration::ZERO;
        }
        for _ in 0..LARGEST_HAUL {
            let wait = std::mem::take(&mut wait);
            let message = match &mut self.search {
                Some(search) => search.next(&mut self.replies, &mut self.haul, flights, wait)?,
                None => self.replies.get(&mut self.haul, None, wait)?,
            };
            let Some(message) = message else {
                self.strays = 0;
                return Ok(false);
            };
            self.strays += usize::from(flights.with_key(message.correlation_id()).is_none());
            // A reply that is in hand must reach its caller in time.
            let (now, due) = (Instant::now(), flights.next_due().map(|(deadline, _)| deadline));
            let half_left = due.map_or(Duration::ZERO, |due| due.saturating_duration_since(now) / 2);
            let limit = *limit.get_or_insert(now + LONGEST_HAUL.min(half_left));
            ended.extend(claim(flights, message));
            if flights.len() == 0 || now >= limit || !self.haul.has_room(&self.replies.queue) {
                break;
            }
        }
        Ok(true)
    }

    /// Leaves a message that MQ cannot deliver on its queue, and ends its request once it knows which that is.
    fn step_around(&mut self, flights: &mut Flights, error: Error) -> Option<Reply> {
        let search = self.search.get_or_insert_with(|| Search::new(self.series));
        search.avoid(&error);
        let request = flights.with_key(search.named?)?;
        flights.remove(request);
        let why = "the reply is larger than the channel's MAXMSGL, and stays on its queue";
        Some(Reply { request, outcome: Err(error.meaning(ErrorKind::ReplyLost, why)) })
    }

    /// Stops waiting for a reply.
    pub(super) fn abandon(&mut self, flights: &mut Flights, request: MessageId) -> Option<Flight> {
        let flight = flights.remove(request)?;
        self.last_given_up = Some(Instant::now());
        self.watch(flight.key);
        Some(flight)
    }

    /// Each reply that was given up still costs a get. If they come faster than that, they bury the others.
    pub(super) fn is_clogged(&self) -> bool {
        self.strays > MOST_STRAYS
    }

    /// Whether MQ counts a reply as due that is no longer expected. On a new link, MQ would take that reply for
    /// another's, and might move the connection too soon.
    pub(super) fn has_missed_reply(&mut self) -> bool {
        self.last_given_up
            .is_some_and(|time| time.elapsed() > LATE_REPLY_WATCH || self.replies.is_temporary())
    }

    pub(super) fn forget_missed_replies(&mut self) {
        self.last_given_up = None;
        self.watched.clear();
    }

    fn watch(&mut self, key: MessageId) {
        // An identifier that the caller chose may be another program's next.
        if self.search.is_some() && key.series() == self.series.series() && self.watched.len() < MOST_WATCHED
        {
            self.watched.push_back((key, Instant::now()));
        }
    }

    /// Looks for one late reply. Trouble here must not cost the caller a reply that is in hand.
    fn clear_late_reply(&mut self) {
        if let Some((key, since)) = self.watched.pop_front() {
            match self.replies.get(&mut self.haul, Some(key), Duration::ZERO) {
                Ok(Some(_)) => log::warn!("discarding the late reply to request {key}"),
                _ if since.elapsed() < LATE_REPLY_WATCH => self.watched.push_back((key, since)),
                _ => {}
            }
            self.haul.commit();
        }
    }
}

fn claim(flights: &mut Flights, message: Message) -> Option<Reply> {
    let key = message.correlation_id();
    let is_progress = message.message_type() == MessageType::REPORT
        && matches!(message.feedback(), Feedback::ARRIVED | Feedback::DELIVERED | Feedback::SUCCEEDED);
    if is_progress {
        log::debug!("request {key} is under way: {:?}", message.feedback());
        return None;
    }
    let Some(request) = flights.answered_by(&message) else {
        log::warn!("discarding message {}, which answers no open request", message.id());
        return None;
    };
    flights.remove(request);
    let outcome = match message.message_type() {
        // The CICS bridge's header says what went wrong.
        MessageType::REPORT
            if message.layout().format != Format::CICS
                || message.cics_header().is_ok_and(|cics| cics.error().is_none()) =>
        {
            Err(refusal(message.feedback()))
        }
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
        Feedback(code) => match ImsError::of(feedback) {
            Some(error) => Error::new(ErrorKind::Fatal, error).caused_by(error),
            None => {
                Error::new(ErrorKind::Fatal, format_args!("the request was not delivered: {}", Reason(code)))
            }
        },
    }
}

/// `trouble` is why the reply queue could not be read.
pub(crate) fn no_reply_in(timeout: Duration, trouble: Option<&Error>) -> Error {
    let story = format!("no reply was read in {timeout:?}; the request may still be handled");
    trouble.map_or_else(
        || Error::new(ErrorKind::TimedOut, &story),
        |error| error.clone().meaning(ErrorKind::TimedOut, &story),
    )
}
