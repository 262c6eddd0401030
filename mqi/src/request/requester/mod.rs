mod drain;
mod flights;
mod inbox;
mod reply_queue;
mod search;
mod sending;

use std::collections::VecDeque;
use std::fmt;
use std::time::{Duration, Instant};

use drain::Drain;
use flights::Flights;
use inbox::Inbox;
pub(crate) use inbox::no_reply_in;

use super::{RequestOptions, SendOptions};
use crate::client::{Connection, Queue};
use crate::types::{
    Address, Bind, ConnectOptions, Error, ErrorKind, Health, Message, MessageId, OpenOptions, Payload,
    Persistence, Reconnect, Result, SLICE, State, trace,
};

/// Sends requests, and gives each only its own reply.
///
/// [`request`](Self::request) waits for one reply. To have many in flight, call [`send_all`](Self::send_all) or
/// [`send`](Self::send), and [`next_reply`](Self::next_reply) until it gives `None`.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// # let responder = mqi::Responder::with_options(&options, "DEV.QUEUE.1");
/// # let _running = responder.spawn(|responder| responder.serve(|request| Ok(request.text()?.to_uppercase())))?;
/// let requests = mqi::RequestOptions::new().replies(mqi::ReplyQueue::Temporary("DEV.APP.MODEL.QUEUE".into()));
/// let mut requester = mqi::Requester::connect_with(&options, "DEV.QUEUE.1", requests)?;
/// assert_eq!(requester.request("ping")?.text()?, "PING");
/// # Ok::<(), mqi::BoxError>(())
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
    /// Makes a connection of its own, and opens the request queue and a temporary reply queue.
    ///
    /// If `options` name a group of queue managers, or none, the connection asks for [`Reconnect::AnyQueueManager`] and
    /// [`Balancing::request_reply`](crate::Balancing::request_reply), unless they say otherwise. A uniform cluster then
    /// moves it only between replies.
    ///
    /// # Errors
    /// As for [`ConnectOptions::connect`](crate::ConnectOptions::connect) and [`new`](Self::new).
    pub fn connect(options: &ConnectOptions, queue: impl Into<Address>) -> Result<Self> {
        Self::connect_with(options, queue, RequestOptions::new())
    }

    /// Like [`connect`](Self::connect), with options for the requests.
    ///
    /// # Errors
    /// As for [`ConnectOptions::connect`](crate::ConnectOptions::connect) and [`new`](Self::new).
    pub fn connect_with(
        options: &ConnectOptions,
        queue: impl Into<Address>,
        requests: RequestOptions,
    ) -> Result<Self> {
        Self::with_options(&options.for_requester().connect()?, queue, requests.on_own_connection())
    }

    /// Opens the request queue and a temporary reply queue, on a connection that it may share.
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if the request queue or the reply queue cannot be opened.
    pub fn new(connection: &Connection, queue: impl Into<Address>) -> Result<Self> {
        Self::with_options(connection, queue, RequestOptions::new())
    }

    /// Opens the request queue, then the reply queue.
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if the request queue or the reply queue cannot be opened.
    pub fn with_options(
        connection: &Connection,
        queue: impl Into<Address>,
        options: RequestOptions,
    ) -> Result<Self> {
        if options.max_in_flight == 0 {
            return Err(Error::invalid("a requester needs room for at least one request in flight"));
        }
        let access = match connection.options().reconnect {
            // MQ refuses to bind a connection that it may move to one instance of a cluster queue.
            Reconnect::AnyQueueManager => OpenOptions::new().output().bind(Bind::NotFixed),
            _ => OpenOptions::new().output(),
        };
        let (target, series) = (connection.open(queue, &access)?, MessageId::new_series()?);
        let inbox = Inbox::open(connection, &options, series)?;
        Ok(Self {
            settled: (
                connection.core.breaks(),
                (connection.health().queue_manager, inbox.replies.queue.name()),
            ),
            drain: Drain::new(&options, connection.options()),
            last_id: series,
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

    /// A snapshot of its connection. This never waits for MQ.
    pub fn health(&self) -> Health {
        self.target.core.health()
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
    ///
    /// # Errors
    /// As for [`send`](Self::send) and [`wait_for`](Self::wait_for).
    pub fn request(&mut self, payload: impl Payload) -> Result<Message> {
        self.request_with(payload, SendOptions::new())
    }

    /// Like [`request`](Self::request), with options.
    ///
    /// # Errors
    /// As for [`request`](Self::request).
    pub fn request_with(&mut self, payload: impl Payload, options: SendOptions) -> Result<Message> {
        let span = trace::request(|| self.target.name());
        let outcome = self.send_with(payload, options).and_then(|id| self.wait_for(id));
        span.finish(outcome, |reply| Some(reply.correlation_id()))
    }

    /// Sends a request, and returns the identifier that it was given. Waits while there is no room in flight.
    ///
    /// # Errors
    /// [`Transient`](crate::ErrorKind::Transient) or [`Fatal`](crate::ErrorKind::Fatal) if MQ refuses the request,
    /// which was then not sent. [`OutcomeUnknown`](crate::ErrorKind::OutcomeUnknown) if the connection broke during the
    /// put.
    pub fn send(&mut self, payload: impl Payload) -> Result<MessageId> {
        self.send_with(payload, SendOptions::new())
    }

    /// Like [`send`](Self::send), with options.
    ///
    /// # Errors
    /// As for [`send`](Self::send).
    pub fn send_with(&mut self, payload: impl Payload, options: SendOptions) -> Result<MessageId> {
        let draft = self.prepare(Message::from_parts(&payload.parts()), options)?;
        self.wait_for_room()?;
        self.launch(vec![Ok(draft)]).remove(0)
    }

    /// Sends many requests, and gives the result of each as [`send`](Self::send) would.
    ///
    /// As many as there is room for take two round trips together, or one if they are persistent.
    pub fn send_all(&mut self, payloads: impl IntoIterator<Item: Payload>) -> Vec<Result<MessageId>> {
        let (mut payloads, mut results) = (payloads.into_iter().peekable(), Vec::new());
        while payloads.peek().is_some() {
            match self.wait_for_room() {
                Ok(room) => {
                    let prepare = |payload: &dyn Payload| Message::from_parts(&payload.parts());
                    let drafts = payloads
                        .by_ref()
                        .take(room)
                        .map(|payload| self.prepare(prepare(&payload), SendOptions::new()));
                    let drafts = drafts.collect();
                    results.extend(self.launch(drafts));
                }
                Err(error) => results.extend(payloads.by_ref().map(|_| Err(error.clone()))),
            }
        }
        results
    }

    /// Stops waiting for a request, which frees its place. Its reply is discarded.
    pub fn abandon(&mut self, request: MessageId) {
        self.inbox.abandon(&mut self.flights, request);
        self.finished.retain(|reply| reply.request != request);
    }

    /// Waits for the reply to one request. Other replies that come meanwhile are kept for later.
    ///
    /// # Errors
    /// [`TimedOut`](crate::ErrorKind::TimedOut) if no reply came in time. [`ReplyLost`](crate::ErrorKind::ReplyLost) if
    /// a reconnect took the reply away. After either, the request may have been handled.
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
    ///
    /// # Errors
    /// If the wait is cancelled, or the connection has ended. The failure of one request is in its [`Reply`].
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

    /// Ends every request in flight with `error`.
    pub(crate) fn fail_all(&mut self, error: &Error) {
        while let Some((request, _)) = self.flights.oldest() {
            self.flights.remove(request);
            self.finished.push_back(Reply { request, outcome: Err(error.clone()) });
        }
    }

    /// How many more requests may be sent now.
    pub(crate) fn room(&mut self) -> usize {
        let room = self.options.max_in_flight - self.in_flight();
        let oldest = self.flights.oldest().map(|(_, flight)| flight.sent);
        if room == 0 || oldest.is_some() && self.inbox.is_clogged() || !self.drain.allows_sending(oldest) {
            return 0;
        }
        if oldest.is_none() && self.drain.starts_afresh_if(|| self.inbox.has_missed_reply()) {
            self.inbox.forget_missed_replies();
            let why =
                "the requester reconnects, since MQ would never move a connection that has missed a reply";
            self.target.core.renew_link(Error::new(ErrorKind::Transient, why));
        }
        room
    }

    fn wait_for_room(&mut self) -> Result<usize> {
        loop {
            match self.room() {
                0 => self.advance(SLICE)?,
                room => return Ok(room),
            };
        }
    }

    /// Waits up to `wait` for replies, and ends the requests that can no longer get theirs.
    ///
    /// Returns whether more replies may be waiting. It fails only if the connection has ended or was cancelled.
    pub(crate) fn advance(&mut self, wait: Duration) -> Result<bool> {
        let (oldest, mut ended) = (self.flights.oldest().map(|(id, flight)| (id, flight.sent)), Vec::new());
        let collected = self.inbox.collect(&mut self.flights, wait, &mut ended);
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
        collected.or_else(|error| {
            // The requests were sent, so no error may say that nothing happened.
            if matches!(
                error.kind(),
                ErrorKind::Cancelled | ErrorKind::Closed | ErrorKind::Stopped | ErrorKind::Unreachable
            ) {
                return Err(error.adding("the requests in flight may still be handled"));
            }
            self.fail_all(
                &error.meaning(
                    ErrorKind::ReplyLost,
                    "the reply cannot be read; the request may still be handled",
                ),
            );
            Ok(false)
        })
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
            let lost = || {
                Error::new(
                    ErrorKind::ReplyLost,
                    "a reconnect took away the reply queue; the request may have been handled",
                )
            };
            let outcome = match &flight.copy {
                Some(copy) if are_gone || copy.persistence() != Persistence::Persistent => {
                    self.put_again(copy, flight.deadline.saturating_duration_since(Instant::now()), &lost())
                }
                None if are_gone => Err(lost()),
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
