use mqi_sys::*;

use crate::client::Queue;
use crate::types::jms::twins;
use crate::types::{ContextMode, Error, Result};

/// How a message is put. By default the call waits for MQ's answer, whatever the queue's DEFPRESP.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = options.connect()?;
/// let replies = conn.open_input("DEV.APP.MODEL.QUEUE")?;
/// conn.put_one_with("DEV.QUEUE.1", "ping", &mqi::PutOptions::new().reply_to(&replies))?;
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[doc(alias = "MQPMO")]
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct PutOptions<'a> {
    pub(super) flags: MQLONG,
    pub(super) context_from: Option<&'a Queue>,
    pub(super) reply_to: Option<&'a Queue>,
}

const CONTEXT: MQLONG = MQPMO_NO_CONTEXT
    | MQPMO_PASS_IDENTITY_CONTEXT
    | MQPMO_PASS_ALL_CONTEXT
    | MQPMO_SET_IDENTITY_CONTEXT
    | MQPMO_SET_ALL_CONTEXT;

impl Default for PutOptions<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> PutOptions<'a> {
    /// The defaults.
    pub const fn new() -> Self {
        Self { flags: MQPMO_FAIL_IF_QUIESCING | MQPMO_SYNC_RESPONSE, context_from: None, reply_to: None }
    }

    fn with(self, flags: MQLONG) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    /// Returns without waiting for MQ's answer, which saves a round trip.
    ///
    /// In a transaction, the commit fails if such a put did. Outside one, ask
    /// [`Connection::async_puts`](crate::Connection::async_puts). MQ keeps one count for both kinds, so while one
    /// kind is outstanding, a put of the other waits for its answer after all.
    #[doc(alias = "MQPMO_ASYNC_RESPONSE")]
    pub fn asynchronous(self) -> Self {
        Self { flags: self.flags & !MQPMO_SYNC_RESPONSE | MQPMO_ASYNC_RESPONSE, ..self }
    }

    /// Asks for replies on this queue, under whatever name it has when the message is sent.
    ///
    /// An async queue gives its handle through `blocking()`.
    #[doc(alias = "ReplyToQ")]
    pub fn reply_to(self, queue: &'a Queue) -> Self {
        Self { reply_to: Some(queue), ..self }
    }

    /// Gives the message a new identifier, even if it has one.
    #[doc(alias = "MQPMO_NEW_MSG_ID")]
    pub fn new_message_id(self) -> Self {
        self.with(MQPMO_NEW_MSG_ID)
    }

    /// Gives the message a new correlation identifier.
    #[doc(alias = "MQPMO_NEW_CORREL_ID")]
    pub fn new_correlation_id(self) -> Self {
        self.with(MQPMO_NEW_CORREL_ID)
    }

    /// Lets MQ number the messages of a [`Group`](crate::Group). MQ's own reconnection rules this out.
    #[doc(alias = "MQPMO_LOGICAL_ORDER")]
    pub fn logical_order(self) -> Self {
        self.with(MQPMO_LOGICAL_ORDER)
    }

    /// Says where the context comes from.
    #[doc(alias("MQPMO_NO_CONTEXT", "MQPMO_SET_IDENTITY_CONTEXT", "MQPMO_SET_ALL_CONTEXT"))]
    pub fn context(self, mode: ContextMode) -> Self {
        Self { flags: self.flags & !CONTEXT, ..self }.with(match mode {
            ContextMode::None => MQPMO_NO_CONTEXT,
            ContextMode::PassIdentity => MQPMO_PASS_IDENTITY_CONTEXT,
            ContextMode::PassAll => MQPMO_PASS_ALL_CONTEXT,
            ContextMode::SetIdentity => MQPMO_SET_IDENTITY_CONTEXT,
            ContextMode::SetAll => MQPMO_SET_ALL_CONTEXT,
        })
    }

    /// Names the queue whose context is passed. It must be open with [`save_context`](crate::OpenOptions::save_context).
    #[doc(alias("MQPMO_PASS_IDENTITY_CONTEXT", "MQPMO_PASS_ALL_CONTEXT"))]
    pub fn context_from(self, queue: &'a Queue) -> Self {
        Self { context_from: Some(queue), ..self }
    }

    /// Keeps a publication for later subscribers, in place of the topic's last one.
    #[doc(alias = "MQPMO_RETAIN")]
    pub fn retain(self) -> Self {
        self.with(MQPMO_RETAIN)
    }

    /// Keeps a publication from this connection's own subscriptions.
    #[doc(alias = "MQPMO_NOT_OWN_SUBS")]
    pub fn not_own_subscriptions(self) -> Self {
        self.with(MQPMO_NOT_OWN_SUBS)
    }

    /// The JMS properties whose fields of the descriptor these options replace.
    pub(super) fn overridden_twins(&self) -> impl Iterator<Item = &'static str> {
        let has = |flag| self.flags & flag != 0;
        let overridden = [
            has(MQPMO_NEW_CORREL_ID),
            self.reply_to.is_some(),
            has(MQPMO_LOGICAL_ORDER),
            has(MQPMO_LOGICAL_ORDER),
        ];
        let names = [twins::CORRELATION, twins::REPLY_TO, twins::GROUP[0], twins::GROUP[1]];
        names.into_iter().zip(overridden).filter_map(|(name, is_overridden)| is_overridden.then_some(name))
    }

    /// Adds `MQPMO_*` bits that have no method here. Syncpoint bits are refused.
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) for bits that this crate must set itself.
    pub fn raw_options(self, flags: i32) -> Result<Self> {
        match flags & (MQPMO_SYNCPOINT | MQPMO_NO_SYNCPOINT) {
            0 => Ok(self.with(flags)),
            _ => Err(Error::invalid("raw options cannot set syncpoint; use a transaction")),
        }
    }
}

/// [`PutOptions`] for another thread, which keep their queues open.
pub(crate) struct OwnedPutOptions {
    flags: MQLONG,
    context_from: Option<Queue>,
    reply_to: Option<Queue>,
}

impl OwnedPutOptions {
    pub(crate) fn new(options: PutOptions<'_>) -> Self {
        let PutOptions { flags, context_from, reply_to } = options;
        Self { flags, context_from: context_from.map(Queue::share), reply_to: reply_to.map(Queue::share) }
    }

    pub(crate) fn lend(&self) -> PutOptions<'_> {
        PutOptions {
            flags: self.flags,
            context_from: self.context_from.as_ref(),
            reply_to: self.reply_to.as_ref(),
        }
    }
}
