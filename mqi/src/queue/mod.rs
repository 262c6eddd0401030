//! Queues, and how messages are put to and got from them.

mod buffer;
mod get;
mod get_options;
mod open;
mod put;
mod put_options;
mod unconfirmed;
mod wait;

use std::fmt;
use std::sync::{Arc, Mutex};

pub(crate) use buffer::{BufferSize, LARGEST_MESSAGE};
pub(crate) use get::warning_of;
pub use get_options::{Browse, GetOptions};
use mqi_sys::*;
pub use open::{Address, Bind, OpenOptions};
pub(crate) use put::{Destination, put};
pub use put_options::{ContextMode, PutOptions};
pub use unconfirmed::AsyncPuts;
pub(crate) use unconfirmed::Unconfirmed;

use crate::recovery::{Call, Chore, Effect, Object, Session, SharedCore, Slot, Source};
use crate::sync::lock;
use crate::{Error, Message, MessageId, Payload, Result};

/// How a put or a get stands to the connection's unit of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Alone,
    InTransaction,
    /// In a unit of work of its own, which is committed at once.
    Committed,
}

/// An open queue. It keeps its connection open, works again after a reconnect, and is closed when dropped.
pub struct Queue {
    pub(crate) core: SharedCore,
    pub(crate) slot: Slot,
    name: Arc<Mutex<String>>,
}

impl Queue {
    pub(crate) fn open(core: &SharedCore, source: &Source, name: &str) -> Result<Self> {
        let (slot, name) = core.run(Call::new(Effect::Repeatable), |session| {
            let object = Object::new(session.link, source.clone(), name)?;
            let name = Arc::clone(&object.name);
            Ok((session.objects.insert(object), name))
        })?;
        Ok(Self { core: core.clone(), slot, name })
    }

    /// The queue's name. A dynamic queue's is made up by MQ, and can change with a recovery.
    pub fn name(&self) -> String {
        lock(&self.name).clone()
    }

    /// Puts a message, outside any transaction, and returns its identifier.
    ///
    /// If the connection breaks during the call, the error is [`OutcomeUnknown`](crate::ErrorKind::OutcomeUnknown).
    #[inline]
    pub fn put(&self, payload: impl Payload) -> Result<MessageId> {
        put::put_plainly(self, &payload.parts())
    }

    /// Puts a message with options.
    #[inline]
    pub fn put_with(&self, payload: impl Payload, options: &PutOptions<'_>) -> Result<MessageId> {
        put(&self.core, Destination::Open(self), &payload.parts(), options, Scope::Alone)
    }

    /// Gets the next message, outside any transaction. A `Duration` says how long to wait for one.
    ///
    /// A persistent message is got under syncpoint and committed before it is returned, so a break cannot lose
    /// it on its way. For that, the connection's unit of work must not be in use by this thread.
    pub fn get(&self, options: impl Into<GetOptions>) -> Result<Option<Message>> {
        self.receive_new(&options.into(), Scope::Alone)
    }

    /// Like [`get`](Self::get), but fills `message` and reuses its memory. Returns whether there was a message.
    #[inline]
    pub fn get_into(&self, message: &mut Message, options: &GetOptions) -> Result<bool> {
        self.receive(message, options, Scope::Alone)
    }

    /// Reads the queue from its start without removing anything. Needs [`OpenOptions::browse`].
    pub fn browse(&self) -> impl Iterator<Item = Result<Message>> {
        let mut next = Some(Browse::First);
        std::iter::from_fn(move || {
            let message = self.get(GetOptions::no_wait().browse(next.take()?)).transpose()?;
            next = message.is_ok().then_some(Browse::Next);
            Some(message)
        })
    }

    /// Closes the queue, and reports what dropping it would only log.
    pub fn close(self) -> Result<()> {
        self.close_with(MQCO_NONE)
    }

    /// Deletes a dynamic queue, unless it holds messages.
    pub fn delete(self) -> Result<()> {
        self.close_with(MQCO_DELETE)
    }

    /// Deletes a dynamic queue and its messages.
    pub fn delete_with_messages(self) -> Result<()> {
        self.close_with(MQCO_DELETE_PURGE)
    }

    pub(crate) fn close_with(&self, options: MQLONG) -> Result<()> {
        self.with_object(Effect::Repeatable, |object, link| object.close(link, options))
    }

    /// Runs `operation` with this queue's live handle.
    pub(crate) fn with_object<T>(
        &self,
        effect: Effect,
        mut operation: impl FnMut(&mut Object, crate::verbs::Link) -> Result<T>,
    ) -> Result<T> {
        let run =
            |session: &mut Session| operation(session.objects.usable(self.slot, session.link)?, session.link);
        self.core.run(Call::new(effect), run).map_err(|error| error.on(self.name()))
    }

    #[inline]
    pub(crate) fn slot_in(&self, core: &SharedCore) -> Result<Slot> {
        match std::ptr::eq::<crate::recovery::Core>(&*self.core, &**core) {
            true => Ok(self.slot),
            false => Err(self.foreign()),
        }
    }

    #[cold]
    fn foreign(&self) -> Error {
        Error::invalid(format_args!("{} was opened on another connection", self.name()))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.core.leave_chore(Chore::Close(self.slot));
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Queue").field(&self.name()).finish()
    }
}
