use std::fmt;
use std::sync::mpsc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mqi_sys::*;

use super::object::{Object, Source};
use crate::engine::{Core, Effect, SharedCore, Slot, Turn, Wait};
use crate::types::metrics::Counts;
use crate::types::{Browse, Error, GetOptions, Message, OpenOptions, Result, lock, metrics};
use crate::verbs::{Link, ObjectName};

/// An open queue. It keeps its connection open, works again after a reconnect, and is closed when dropped.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// use std::time::Duration;
///
/// let conn = options.connect()?;
/// let queue = conn.open("DEV.QUEUE.1", &mqi::OpenOptions::new().input().output())?;
/// queue.put(mqi::Message::from("10 widgets").persistent())?;
///
/// let order = queue.get(Duration::from_secs(5))?.ok_or("no order came")?;
/// assert_eq!(order.text()?, "10 widgets");
/// assert!(queue.get(Duration::ZERO)?.is_none());
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[doc(alias = "MQHOBJ")]
pub struct Queue {
    pub(crate) core: SharedCore,
    open: Arc<CloseOnDrop>,
}

struct CloseOnDrop {
    core: SharedCore,
    slot: Slot,
    name: Arc<Mutex<String>>,
    counts: Counts,
}

impl Queue {
    pub(super) fn open(core: &SharedCore, source: &Source, name: &str) -> Result<Self> {
        Self::open_within(core, source, name, &Wait::new())
    }

    fn open_within(core: &SharedCore, source: &Source, name: &str, wait: &Wait) -> Result<Self> {
        let (slot, name) = core.call(Effect::Repeatable, wait, |turn| {
            let object = Object::new(turn.link, source.clone(), name)?;
            let name = Arc::clone(&object.name);
            Ok((turn.objects.insert(object), name))
        })?;
        let is_topic = !matches!(source, Source::Open { object, .. } if object.kind != MQOT_TOPIC);
        let counts = if is_topic { Counts::of(metrics::TOPIC) } else { Counts::of(&lock(&name)) };
        let open = Arc::new(CloseOnDrop { core: core.clone(), slot, name, counts });
        Ok(Self { core: core.clone(), open })
    }

    /// The same handle, which stays open until both are dropped.
    pub(crate) fn share(&self) -> Self {
        Self { core: self.core.clone(), open: Arc::clone(&self.open) }
    }

    /// Opens another queue on this queue's connection. It fails with `TimedOut` rather than wait out an outage.
    pub(crate) fn open_beside(&self, name: &str, options: &OpenOptions) -> Result<Self> {
        let source = Source::open(ObjectName::of_queue(&name.into())?, options)?;
        Self::open_within(&self.core, &source, name, &Wait::new().at_most(Duration::ZERO))
    }

    /// Opens this queue once more, with its selector and its user. A subscription has no name to do that by.
    pub(crate) fn open_again(&self, options: &OpenOptions) -> Option<Result<Self>> {
        let source = self.with_object(|object, _| object.source_with(options)).transpose()?;
        Some(source.and_then(|source| Self::open(&self.core, &source, &self.name())))
    }

    /// Whether the queue outlasts its handle.
    pub(crate) fn can_reopen(&self) -> Result<bool> {
        self.with_object(|object, _| Ok(object.can_reopen()))
    }

    /// Has the next call use a new handle, which has marked no message, if the queue outlasts this one.
    pub(crate) fn reopen(&self) -> Result<()> {
        self.with_object(
            |object, link| if object.can_reopen() { object.close(link, MQCO_NONE) } else { Ok(()) },
        )
    }

    /// The queue's name. A dynamic queue's is made up by MQ, and can change with a recovery.
    pub fn name(&self) -> String {
        lock(&self.open.name).clone()
    }

    pub(crate) fn counts(&self) -> &Counts {
        &self.open.counts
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
    ///
    /// # Errors
    /// Whatever MQCLOSE gives, or [`TimedOut`](crate::ErrorKind::TimedOut) if MQ does not answer.
    #[doc(alias = "MQCLOSE")]
    pub fn close(self) -> Result<()> {
        let (sender, failures) = mpsc::channel();
        self.leave_chore(move |object, link| {
            object.close(link, MQCO_NONE).inspect_err(|error| _ = sender.send(error.clone()))
        });
        self.core.wait_for_chores()?;
        // A handle whose link has broken is closed too.
        failures.try_iter().find(|error| !error.is_interruption()).map_or(Ok(()), Err)
    }

    /// Deletes a dynamic queue, unless it holds messages.
    ///
    /// # Errors
    /// If the queue is not dynamic, still holds messages, or the user lacks the authority.
    #[doc(alias = "MQCO_DELETE")]
    pub fn delete(self) -> Result<()> {
        self.close_with(MQCO_DELETE)
    }

    /// Deletes a dynamic queue and its messages.
    ///
    /// # Errors
    /// If the queue is not dynamic, or the user lacks the authority.
    #[doc(alias = "MQCO_DELETE_PURGE")]
    pub fn delete_with_messages(self) -> Result<()> {
        self.close_with(MQCO_DELETE_PURGE)
    }

    pub(super) fn close_with(&self, options: MQLONG) -> Result<()> {
        self.with_object(|object, link| object.close(link, options))
    }

    /// Has a dynamic queue deleted with its messages when it is dropped. Returns whether it is dynamic.
    pub(crate) fn purge_if_dynamic(&self) -> Result<bool> {
        self.with_object(|object, _| {
            if object.dynamic_name.is_some() {
                object.close_options = MQCO_DELETE_PURGE;
            }
            Ok(object.dynamic_name.is_some())
        })
    }

    /// Runs a repeatable `operation` with this queue's live handle.
    pub(super) fn with_object<T>(
        &self,
        mut operation: impl FnMut(&mut Object, Link) -> Result<T>,
    ) -> Result<T> {
        let outcome = self.core.call(Effect::Repeatable, &Wait::new(), |turn| {
            let link = turn.link;
            operation(self.object(turn)?, link)
        });
        outcome.map_err(|error| error.on(self.name()))
    }

    /// The object, with a live handle. One that a recovery could not restore is tried again here.
    pub(super) fn object<'t>(&self, turn: &'t mut Turn<'_>) -> Result<&'t mut Object> {
        self.check_belongs_to(turn.core())?;
        let link = turn.link;
        let object: &mut Object = turn.objects.get(self.open.slot);
        if object.handle == MQHO_UNUSABLE_HOBJ {
            object.open(link)?;
        }
        Ok(object)
    }

    pub(crate) fn check_belongs_to(&self, core: &Core) -> Result<()> {
        if self.core.number != core.number {
            return Err(Error::invalid(format_args!("{} was opened on another connection", self.name())));
        }
        Ok(())
    }

    /// During an outage, `chore` finds the object with no handle.
    pub(super) fn leave_chore(&self, chore: impl FnOnce(&mut Object, Link) -> Result<()> + Send + 'static) {
        let slot = self.open.slot;
        self.core.leave_chore(move |session| chore(session.objects.get(slot), session.link));
    }
}

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        let slot = self.slot;
        self.core.leave_chore(move |session| {
            let outcome = session.objects.get::<Object>(slot).close_for_good(session.link);
            session.objects.remove(slot);
            outcome
        });
        _ = self.core.wait_for_chores();
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Queue").field(&self.name()).finish()
    }
}
