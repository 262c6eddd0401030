use std::collections::HashMap;
use std::time::{Duration, Instant};

use tokio::sync::mpsc::{self, error::TryRecvError};
use tokio::sync::oneshot;

use super::Connection;
use super::offload::unless;
use crate::request::Requester as Blocking;
use crate::request::{RequestOptions, SendOptions, no_reply_in};
use crate::types::{Address, Error, ErrorKind, Message, MessageId, Result, spawn, trace};

/// While replies are awaited, a new request waits for a get of at most this long.
const SHORTEST_WAIT: Duration = Duration::from_millis(1);
const LONGEST_WAIT: Duration = Duration::from_millis(32);

/// A [`Requester`](crate::Requester) that any number of tasks use at once. Its clones share it.
///
/// Requests beyond [`RequestOptions::max_in_flight`] wait their turn. A timeout counts from the call, even in an outage.
#[derive(Clone, Debug)]
pub struct Requester {
    requests: mpsc::Sender<Request>,
    timeout: Duration,
    connection: Connection,
}

struct Request {
    message: Message,
    options: SendOptions,
    caller: trace::Caller,
    reply: oneshot::Sender<Result<Message>>,
}

impl Requester {
    /// Opens the request queue and a temporary reply queue.
    pub async fn new(connection: &Connection, queue: impl Into<Address>) -> Result<Self> {
        Self::with_options(connection, queue, RequestOptions::new()).await
    }

    /// Opens the request queue and the reply queue, and starts a thread that ends with the last clone.
    pub async fn with_options(
        connection: &Connection,
        queue: impl Into<Address>,
        options: RequestOptions,
    ) -> Result<Self> {
        let address = queue.into();
        let start = move |connection: &crate::client::Connection| {
            let (backlog, timeout) = (options.max_in_flight.min(1024), options.timeout);
            let requester = Blocking::with_options(connection, address, options)?;
            let (sender, requests) = mpsc::channel(backlog);
            spawn("mqi-requester", move || Pump { requester, requests, callers: HashMap::new() }.run())?;
            Ok((sender, timeout))
        };
        let (requests, timeout) = connection.call(ErrorKind::Transient, start).await?;
        Ok(Self { requests, timeout, connection: connection.clone() })
    }

    /// Sends a request and waits for its reply.
    pub async fn request(&self, message: impl Into<Message>) -> Result<Message> {
        self.request_with(message, SendOptions::new()).await
    }

    /// Like [`request`](Self::request), with options.
    pub async fn request_with(&self, message: impl Into<Message>, options: SendOptions) -> Result<Message> {
        let gone = || Error::new(ErrorKind::Closed, "the requester's thread has ended");
        let (timeout, start) = (options.timeout.unwrap_or(self.timeout), Instant::now());
        let exchange = async {
            let room = self.requests.reserve().await.map_err(|_| gone())?;
            let (reply, outcome) = oneshot::channel();
            let options = options.timeout(timeout.saturating_sub(start.elapsed()));
            room.send(Request { message: message.into(), options, caller: trace::Caller::current(), reply });
            outcome.await.map_err(|_| gone())?
        };
        let silence = async {
            let error = self.connection.silence().await;
            Error::new(ErrorKind::TimedOut, format_args!("{error}; the request may still be handled"))
        };
        tokio::time::timeout(timeout, unless(silence, exchange))
            .await
            .unwrap_or_else(|_| Err(no_reply_in(timeout)))
    }
}

struct Pump {
    requester: Blocking,
    requests: mpsc::Receiver<Request>,
    callers: HashMap<MessageId, (oneshot::Sender<Result<Message>>, trace::Pending)>,
}

impl Pump {
    fn run(mut self) {
        let mut last_sent = Instant::now();
        loop {
            // Each turn sends what is there, and then makes at least one get.
            for _ in 0..self.requests.len().max(1) {
                if !self.requester.has_room() {
                    break;
                }
                let request = match self.requester.in_flight() {
                    0 => self.requests.blocking_recv().ok_or(TryRecvError::Disconnected),
                    _ => self.requests.try_recv(),
                };
                match request {
                    Ok(request) => self.send(request),
                    Err(TryRecvError::Empty) => break,
                    Err(TryRecvError::Disconnected) => return,
                }
                last_sent = Instant::now();
                self.hand_out();
            }
            if self.requests.is_closed() {
                return;
            }
            // The longer it has been quiet, the less likely is another request.
            if let Err(error) =
                self.requester.advance((last_sent.elapsed() / 4).clamp(SHORTEST_WAIT, LONGEST_WAIT))
            {
                self.requester.fail_all(&error);
            }
            self.hand_out();
        }
    }

    fn send(&mut self, request: Request) {
        if request.reply.is_closed() {
            return;
        }
        let (outcome, span) = request.caller.resume(|| {
            let span = trace::request(|| self.requester.target_name());
            (self.requester.send_with(&request.message, request.options), span.leave())
        });
        match outcome {
            Ok(id) => drop(self.callers.insert(id, (request.reply, span))),
            Err(error) => drop(request.reply.send(span.enter().finish(Err(error), |_| None))),
        }
    }

    fn hand_out(&mut self) {
        while let Some(reply) = self.requester.take_finished() {
            if let Some((caller, span)) = self.callers.remove(&reply.request) {
                drop(caller.send(span.enter().finish(reply.outcome, |_| Some(reply.request))));
            }
        }
    }
}
