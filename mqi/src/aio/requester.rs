use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot};

use super::Connection;
use super::connection::connect_then;
use super::offload::unless;
use crate::request::Requester as Blocking;
use crate::request::{RequestOptions, SendOptions, no_reply_in};
use crate::types::{
    Address, ConnectOptions, Error, ErrorKind, Health, Message, MessageId, Result, spawn, trace,
};

/// While replies are awaited, a new request waits for a get of at most this long.
const SHORTEST_WAIT: Duration = Duration::from_millis(1);
const LONGEST_WAIT: Duration = Duration::from_millis(32);
/// While replies are there to be read, new requests gather for at most this many of them.
const MOST_REPLIES_FIRST: usize = 32;

/// A [`Requester`](crate::Requester) that any number of tasks use at once. Its clones share it.
///
/// Requests beyond [`RequestOptions::max_in_flight`] wait their turn. A timeout counts from the call, even in an outage.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), mqi::BoxError> {
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// # let responder = mqi::Responder::with_options(&options, "DEV.QUEUE.1");
/// # let _running = responder.spawn(|responder| responder.serve(|request| Ok(request.text()?.to_uppercase())))?;
/// let requests = mqi::RequestOptions::new().replies(mqi::ReplyQueue::Temporary("DEV.APP.MODEL.QUEUE".into()));
/// let requester = mqi::aio::Requester::connect_with(&options, "DEV.QUEUE.1", requests).await?;
/// let (ping, pong) = tokio::try_join!(requester.request("ping"), requester.request("pong"))?;
/// assert_eq!([ping.text()?, pong.text()?], ["PING", "PONG"]);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Requester {
    requests: mpsc::Sender<Request>,
    timeout: Duration,
    /// Set by each caller that gives up.
    has_leavers: Arc<AtomicBool>,
    connection: Connection,
}

/// A caller's wait for its reply.
struct Waiting<'a> {
    outcome: oneshot::Receiver<Result<Message>>,
    has_leavers: &'a AtomicBool,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        if !self.outcome.is_terminated() {
            self.outcome.close();
            self.has_leavers.store(true, Ordering::Release);
        }
    }
}

struct Request {
    message: Message,
    options: SendOptions,
    start: Instant,
    timeout: Duration,
    caller: trace::Caller,
    reply: oneshot::Sender<Result<Message>>,
}

impl Requester {
    /// See [`crate::Requester::connect`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Requester::connect).
    pub async fn connect(options: &ConnectOptions, queue: impl Into<Address>) -> Result<Self> {
        Self::connect_with(options, queue, RequestOptions::new()).await
    }

    /// Like [`connect`](Self::connect), with options for the requests.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Requester::connect_with).
    pub async fn connect_with(
        options: &ConnectOptions,
        queue: impl Into<Address>,
        requests: RequestOptions,
    ) -> Result<Self> {
        let connection = connect_then(&options.for_requester(), Ok).await?;
        Self::with_options(&connection.into(), queue, requests.on_own_connection()).await
    }

    /// Opens the request queue and a temporary reply queue, on a connection that it may share.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Requester::new).
    pub async fn new(connection: &Connection, queue: impl Into<Address>) -> Result<Self> {
        Self::with_options(connection, queue, RequestOptions::new()).await
    }

    /// Opens the request queue and the reply queue, and starts a thread that ends with the last clone.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Requester::with_options).
    pub async fn with_options(
        connection: &Connection,
        queue: impl Into<Address>,
        options: RequestOptions,
    ) -> Result<Self> {
        let (address, has_leavers) = (queue.into(), Arc::<AtomicBool>::default());
        let watched = Arc::clone(&has_leavers);
        let start = move |connection: &crate::client::Connection| {
            let (backlog, timeout) = (options.max_in_flight.min(1024), options.timeout);
            let requester = Blocking::with_options(connection, address, options)?;
            let (sender, requests) = mpsc::channel(backlog);
            spawn("mqi-requester", move || {
                Pump { requester, requests, callers: HashMap::new(), has_leavers: watched }.run()
            })?;
            Ok((sender, timeout))
        };
        let (requests, timeout) = connection.call(ErrorKind::Transient, start).await?;
        Ok(Self { requests, timeout, has_leavers, connection: connection.clone() })
    }

    /// A snapshot of its connection.
    pub fn health(&self) -> Health {
        self.connection.health()
    }

    /// Sends a request and waits for its reply.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Requester::request).
    pub async fn request(&self, message: impl Into<Message>) -> Result<Message> {
        self.request_with(message, SendOptions::new()).await
    }

    /// Like [`request`](Self::request), with options.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Requester::request_with).
    pub async fn request_with(&self, message: impl Into<Message>, options: SendOptions) -> Result<Message> {
        let gone = || {
            Error::new(
                ErrorKind::Closed,
                "the requester's thread has ended; the request may still be handled",
            )
        };
        let (timeout, start) = (options.timeout.unwrap_or(self.timeout), Instant::now());
        let exchange = async {
            let room = self.requests.reserve().await.map_err(|_| gone())?;
            let (reply, outcome) = oneshot::channel();
            let (message, caller) = (message.into(), trace::Caller::current());
            room.send(Request { message, options, start, timeout, caller, reply });
            let mut waiting = Waiting { outcome, has_leavers: &self.has_leavers };
            (&mut waiting.outcome).await.map_err(|_| gone())?
        };
        let silence = async {
            let error = self.connection.silence().await;
            Error::new(ErrorKind::TimedOut, format_args!("{error}; the request may still be handled"))
        };
        tokio::time::timeout(timeout, unless(silence, exchange))
            .await
            .unwrap_or_else(|_| Err(no_reply_in(timeout, None)))
    }
}

struct Pump {
    requester: Blocking,
    requests: mpsc::Receiver<Request>,
    callers: HashMap<MessageId, (oneshot::Sender<Result<Message>>, trace::Pending)>,
    has_leavers: Arc<AtomicBool>,
}

impl Pump {
    fn run(mut self) {
        // How many were in flight after the last sending, and when that was.
        let (mut last_sent, mut may_have_more) = ((0, Instant::now()), false);
        while !self.requests.is_closed() {
            self.free_places();
            let in_flight = self.requester.in_flight();
            // Requests are cheaper in batches, and gain nothing by passing the replies that wait to be read.
            let replies_read = last_sent.0 - in_flight;
            let may_gather =
                may_have_more && self.requests.len() < in_flight && replies_read < MOST_REPLIES_FIRST;
            if in_flight == 0 || !self.requests.is_empty() && !may_gather {
                let first = if in_flight == 0 { self.requests.blocking_recv() } else { None };
                if self.send(first) {
                    last_sent = (self.requester.in_flight(), Instant::now());
                }
            }
            // The longer it has been quiet, the less likely is another request.
            let wait = match may_gather && !self.requests.is_empty() {
                true => Duration::ZERO,
                false => (last_sent.1.elapsed() / 4).clamp(SHORTEST_WAIT, LONGEST_WAIT),
            };
            may_have_more = self
                .requester
                .advance(wait)
                .inspect_err(|error| self.requester.fail_all(error))
                .unwrap_or(false);
            self.hand_out();
        }
    }

    fn free_places(&mut self) {
        if self.has_leavers.swap(false, Ordering::Acquire) {
            for (request, _) in self.callers.extract_if(|_, (caller, _)| caller.is_closed()) {
                self.requester.abandon(request);
            }
        }
    }

    /// Sends what is waiting, as far as there is room. Returns whether there was any.
    fn send(&mut self, first: Option<Request>) -> bool {
        let room = self.requester.room();
        let waiting = first.into_iter().chain(std::iter::from_fn(|| self.requests.try_recv().ok()));
        let (mut callers, mut drafts) = (Vec::new(), Vec::new());
        for request in waiting.filter(|request| !request.reply.is_closed()).take(room) {
            let options = request.options.timeout(request.timeout.saturating_sub(request.start.elapsed()));
            let span = request.caller.resume(|| {
                let span = trace::request(|| self.requester.target_name());
                drafts.push(self.requester.prepare(request.message, options));
                span.leave()
            });
            callers.push((request.reply, span));
        }
        for (sent, (caller, span)) in self.requester.launch(drafts).into_iter().zip(callers) {
            match sent {
                Ok(id) => drop(self.callers.insert(id, (caller, span))),
                Err(error) => drop(caller.send(span.enter().finish(Err(error), |_| None))),
            }
        }
        self.hand_out();
        room > 0
    }

    fn hand_out(&mut self) {
        while let Some(reply) = self.requester.take_finished() {
            if let Some((caller, span)) = self.callers.remove(&reply.request) {
                drop(caller.send(span.enter().finish(reply.outcome, |_| Some(reply.request))));
            }
        }
    }
}
