mod drain;
mod flights;
mod inbox;
mod reply_queue;

use std::collections::VecDeque;
use std::fmt;
use std::time::{Duration, Instant};

use drain::Drain;
use flights::{Flight, Flights};
use inbox::Inbox;
pub(crate) use inbox::no_reply_in;

use super::{ReplyQueue, RequestOptions, SendOptions};
use crate::client::{Connection, PutOptions, Queue, Wait};
use crate::types::{
    Address, Error, ErrorKind, Expiry, Message, MessageId, MessageType, Payload, Persistence, Report, Result,
    SLICE, State, trace,
};

const MOST_SENDS_IN_A_ROW: u32 = 10;
const FOREVER: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);

/// Sends requests, and gives each only its own reply.
///
/// [`request`](Self::request) waits for one reply. To have many in flight, call [`send`](Self::send) for each,
/// and [`next_reply`](Self::next_reply) until it gives `None`.
///
/// ```no_run
/// # let conn = mqi::ConnectOptions::new("QM1").connect()?;
/// let reply = mqi::Requester::new(&conn, "REQQ")?.request("ping")?;
/// println!("{}", reply.text()?);
/// # Ok::<(), mqi::Error>(())
/// ```
pub struct Requester {
    target: Queue,
    inbox: Inbox,
    options: RequestOptions,
    last_id: MessageId,
    flights: Flights,
    finished: VecDeque<Reply>,
    drain: Drain,
    /// The count of breaks that has been dealt with, and where replies have gone since.
    settled: (u64, Place),
    resent: u64,
}

/// A queue manager and a reply queue's name.
type Place = (Option<String>, String);

/// How a request ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reply {
    /// What [`Requester::send`] returned for it.
    pub request: MessageId,
    /// The reply, or [`ErrorKind::TimedOut`] or [`ErrorKind::ReplyLost`]. After those the request may have been handled.
    pub outcome: Result<Message>,
}

impl Requester {
    /// Opens the request queue and a temporary reply queue.
    pub fn new(connection: &Connection, queue: impl Into<Address>) -> Result<Self> {
        Self::with_options(connection, queue, RequestOptions::new())
    }

    /// Opens the request queue, then the reply queue.
    pub fn with_options(
        connection: &Connection,
        queue: impl Into<Address>,
        options: RequestOptions,
    ) -> Result<Self> {
        if options.max_in_flight == 0 {
            return Err(Error::invalid("a requester needs room for at least one request in flight"));
        }
        let target = connection.open_output(queue)?;
        let inbox = Inbox::open(connection, &options)?;
        Ok(Self {
            settled: (
                connection.core.breaks(),
                (connection.health().queue_manager, inbox.replies.queue.name()),
            ),
            drain: Drain::new(&options, connection.options()),
            last_id: MessageId::new_series()?,
            flights: Flights::default(),
            finished: VecDeque::new(),
            resent: 0,
            target,
            inbox,
            options,
        })
    }

    /// The reply queue's name as it is now.
    pub fn reply_queue(&self) -> String {
        self.inbox.replies.queue.name()
    }

    /// How many requests await their reply.
    pub fn in_flight(&self) -> usize {
        self.flights.len()
    }

    /// How many times a request has been sent again.
    pub fn resent(&self) -> u64 {
        self.resent
    }

    /// Sends a request and waits for its reply.
    pub fn request(&mut self, payload: impl Payload) -> Result<Message> {
        self.request_with(payload, SendOptions::new())
    }

    /// Like [`request`](Self::request), with options.
    pub fn request_with(&mut self, payload: impl Payload, options: SendOptions) -> Result<Message> {
        let span = trace::request(|| self.target.name());
        let outcome = self.send_with(payload, options).and_then(|id| self.wait_for(id));
        span.finish(outcome, |reply| Some(reply.correlation_id()))
    }

    /// Sends a request, and returns the identifier that it was given. Waits while there is no room in flight.
    pub fn send(&mut self, payload: impl Payload) -> Result<MessageId> {
        self.send_with(payload, SendOptions::new())
    }

    /// Like [`send`](Self::send), with options.
    pub fn send_with(&mut self, payload: impl Payload, options: SendOptions) -> Result<MessageId> {
        let timeout = options.timeout.unwrap_or(self.options.timeout);
        let request = self.prepare(Message::from_parts(&payload.parts()), timeout)?;
        while !self.has_room() {
            self.advance(SLICE)?;
        }
        let resend = options.resend.unwrap_or(self.options.resend);
        let (id, sent) = (request.id(), Instant::now());
        let breaks = self.put(&request, resend, timeout)?;
        self.flights.insert(
            id,
            Flight { sent, deadline: sent + timeout.min(FOREVER), breaks, copy: resend.then_some(request) },
        );
        self.settle_reconnects();
        Ok(id)
    }

    /// Waits for the reply to one request. Other replies that come meanwhile are kept for later.
    pub fn wait_for(&mut self, request: MessageId) -> Result<Message> {
        while self.flights.contains(request) {
            self.advance(SLICE)?;
        }
        let reply = self
            .finished
            .iter()
            .rposition(|reply| reply.request == request)
            .and_then(|at| self.finished.remove(at));
        reply
            .ok_or_else(|| Error::invalid(format_args!("request {request} is not awaiting a reply")))?
            .outcome
    }

    /// Waits for the next request to end. Gives `None` once all have.
    pub fn next_reply(&mut self) -> Result<Option<Reply>> {
        while self.finished.is_empty() && self.in_flight() > 0 {
            self.advance(SLICE)?;
        }
        Ok(self.take_finished())
    }

    pub(crate) fn take_finished(&mut self) -> Option<Reply> {
        self.finished.pop_front()
    }

    pub(crate) fn target_name(&self) -> String {
        self.target.name()
    }

    /// Ends every request in flight, because their replies cannot be read.
    pub(crate) fn fail_all(&mut self, error: &Error) {
        // The requests were sent, so the error must not read as safe to retry.
        let error = match error.is_retryable() {
            true => error.clone().meaning(ErrorKind::ReplyLost, "the reply queue cannot be read"),
            false => error.clone(),
        };
        while let Some((request, _)) = self.flights.oldest() {
            self.flights.remove(request);
            self.finished.push_back(Reply { request, outcome: Err(error.clone()) });
        }
    }

    pub(crate) fn has_room(&mut self) -> bool {
        self.in_flight() < self.options.max_in_flight
            && self.drain.allows_sending(self.flights.oldest().map(|(_, flight)| flight.sent))
    }

    fn prepare(&mut self, mut request: Message, timeout: Duration) -> Result<Message> {
        let id = self.last_id.advance();
        match request.correlation_id() {
            // This also suits a responder that passes the correlation identifier on unasked.
            MessageId::NONE => request = request.with_correlation_id(id),
            _ if request.report().contains(Report::PASS_CORRELATION_ID) => {
                return Err(Error::invalid(
                    "a reply that keeps the request's own correlation identifier could not be told from others",
                ));
            }
            _ => {}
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
        Ok(request.with_id(id))
    }

    /// Returns the count of breaks after which the request counts as sent.
    fn put(&mut self, request: &Message, resend: bool, timeout: Duration) -> Result<u64> {
        let (core, wait, mut sends) = (&self.target.core, Wait::new().at_most(timeout), 1);
        let put = if self.options.syncpoint { Queue::put_and_commit } else { Queue::put_within };
        loop {
            let before = core.breaks();
            match put(
                &self.target,
                &request.parts(),
                &PutOptions::new().reply_to(&self.inbox.replies.queue),
                &wait,
            ) {
                Err(error)
                    if resend && error.kind() == ErrorKind::OutcomeUnknown && sends < MOST_SENDS_IN_A_ROW =>
                {
                    sends += 1
                }
                // With a break during the put, it may have gone either side of it. A safe request is sent again
                // to be sure; another is given the benefit of the doubt.
                outcome => return outcome.map(|_| if resend { before } else { core.breaks() }),
            }
            self.resent += 1;
        }
    }

    /// Waits up to `wait` for one reply, and ends the requests that can no longer get theirs.
    pub(crate) fn advance(&mut self, wait: Duration) -> Result<()> {
        let oldest = self.flights.oldest().map(|(id, flight)| (id, flight.sent));
        let ended = self.inbox.collect(&mut self.flights, wait)?;
        if let Some((_, sent)) =
            oldest.filter(|(id, _)| ended.iter().any(|reply| reply.request == *id && reply.outcome.is_ok()))
        {
            self.drain.note_reply(sent);
        }
        self.finished.extend(ended);
        self.settle_reconnects();
        if self.in_flight() == 0 {
            self.drain.note_idle();
        }
        Ok(())
    }

    fn settle_reconnects(&mut self) {
        let breaks = self.target.core.breaks();
        if breaks == self.settled.0 {
            return;
        }
        let health = self.target.core.health();
        if health.state != State::Connected {
            return;
        }
        let place = (health.queue_manager, self.inbox.replies.queue.name());
        let are_gone = place != self.settled.1 || self.inbox.replies.is_temporary();
        self.settled = (breaks, place);
        for id in self.flights.sent_before(breaks) {
            let Some(mut flight) = self.flights.remove(id) else { continue };
            let outcome = match &flight.copy {
                Some(copy) if are_gone || copy.persistence() != Persistence::Persistent => {
                    self.resent += 1;
                    self.put(copy, true, flight.deadline.saturating_duration_since(Instant::now())).map_err(
                        |error| error.meaning(ErrorKind::ReplyLost, "the request could not be sent again"),
                    )
                }
                None if are_gone => Err(Error::new(
                    ErrorKind::ReplyLost,
                    "a reconnect took away the reply queue; the request may have been handled",
                )),
                _ => Ok(breaks),
            };
            match outcome {
                Ok(breaks) => {
                    flight.breaks = breaks;
                    self.flights.insert(id, flight);
                }
                Err(error) => self.finished.push_back(Reply { request: id, outcome: Err(error) }),
            }
        }
    }
}

impl fmt::Debug for Requester {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Requester")
            .field("target", &self.target)
            .field("in_flight", &self.in_flight())
            .finish_non_exhaustive()
    }
}
