use std::time::Duration;

/// Where a [`Requester`](crate::Requester)'s replies come.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplyQueue {
    /// A temporary dynamic queue from this model. It takes no persistent reply, and a reconnect empties it.
    Temporary(String),
    /// A queue of the requester's own: a predefined one, opened exclusively, or a permanent dynamic one from
    /// this model, deleted at the end. Any message on it that answers no open request is discarded.
    Permanent(String),
    /// A queue that other programs use too. Their replies are never touched.
    Shared(String),
}

/// Which identifier of a request its reply carries as its correlation identifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Correlation {
    /// The message identifier, which the requester makes up.
    #[default]
    MessageId,
    /// The correlation identifier. The requester makes one up, unless the request has its own, such as
    /// [`MessageId::padded`](crate::MessageId::padded) gives. No two requests that share a reply queue may have the same at one time.
    CorrelationId,
}

/// How a [`Requester`](crate::Requester) works.
#[derive(Clone, Debug)]
#[must_use]
pub struct RequestOptions {
    pub(super) replies: ReplyQueue,
    pub(super) correlation: Correlation,
    pub(super) is_unconverted: bool,
    pub(crate) timeout: Duration,
    pub(super) resend: bool,
    pub(crate) max_in_flight: usize,
    pub(super) drain_every: Option<Duration>,
    pub(super) keep_message_type: bool,
    pub(super) syncpoint: bool,
    pub(super) has_own_connection: bool,
}

impl Default for RequestOptions {
    fn default() -> Self {
        Self {
            replies: ReplyQueue::Temporary(super::model::DEFAULT_MODEL.to_owned()),
            correlation: Correlation::MessageId,
            is_unconverted: false,
            timeout: Duration::from_secs(30),
            resend: false,
            max_in_flight: 256,
            drain_every: None,
            keep_message_type: false,
            syncpoint: false,
            has_own_connection: false,
        }
    }
}

impl RequestOptions {
    /// A temporary reply queue from `SYSTEM.DEFAULT.MODEL.QUEUE`, 30 s for each reply, and no resending.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the reply queue.
    pub fn replies(self, replies: ReplyQueue) -> Self {
        Self { replies, ..self }
    }

    /// Says how the other side ties a reply to its request.
    pub fn correlation(self, correlation: Correlation) -> Self {
        Self { correlation, ..self }
    }

    /// Leaves replies in the sender's character set and byte order.
    pub fn unconverted(self) -> Self {
        Self { is_unconverted: true, ..self }
    }

    /// Sets how long to wait for a reply. A request with no expiry of its own expires after as long.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Says that every request is safe to send again, with the same identifier, if a reconnect may have lost it.
    pub fn resend(self) -> Self {
        Self { resend: true, ..self }
    }

    /// Limits the requests in flight. The default is 256.
    pub fn max_in_flight(self, max_in_flight: usize) -> Self {
        Self { max_in_flight, ..self }
    }

    /// Holds new requests back this often until all replies are in, so that a cluster can move the connection.
    ///
    /// The default is every 4 s on a connection that asks for request/reply balancing or for reconnection to
    /// any queue manager, and otherwise never. Keep it well under the balancing timeout. `Duration::MAX` is never.
    pub fn drain_every(self, interval: Duration) -> Self {
        Self { drain_every: Some(interval), ..self }
    }

    /// Puts each request, and gets each reply, in a unit of work of its own. That costs a commit for each.
    pub fn syncpoint(self) -> Self {
        Self { syncpoint: true, ..self }
    }

    pub(crate) fn on_own_connection(self) -> Self {
        Self { has_own_connection: true, ..self }
    }

    /// Leaves a datagram a datagram, rather than mark it as a request.
    pub fn keep_message_type(self) -> Self {
        Self { keep_message_type: true, ..self }
    }
}

/// What one request does differently from its requester's [`RequestOptions`].
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct SendOptions {
    pub(crate) timeout: Option<Duration>,
    pub(super) resend: Option<bool>,
}

impl SendOptions {
    /// Nothing different.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how long to wait for this reply.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Says whether this request is safe to send again.
    pub fn resend(self, is_safe: bool) -> Self {
        Self { resend: Some(is_safe), ..self }
    }
}
