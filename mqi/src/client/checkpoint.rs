//! A named value that commits with a transaction. `docs/databases.md` gives its format.
//!
//! The value is one message in a [`Slot`]. While a commit holds it, it cannot be got, and looks as if it had never been
//! made. So a second message, the anchor, stays on the queue to say that it exists.

use std::fmt;
use std::time::Duration;

use super::attributes::{self, QUEUE_MANAGER_NAME, Subject};
use super::slot::Slot;
use crate::client::{Connection, Queue, Transaction};
use crate::engine::{Holder, UnitOfWork, Wait};
use crate::types::{Backoff, Browse, Error, ErrorKind, Message, MessageId, OpenOptions, Result};

const HEADING: &[u8] = b"mqi checkpoint, format 1\n";
const VALUE_TAG: &str = "MQIV";
const ANCHOR_TAG: &str = "MQIA";
/// How long a commit waits for another holder's, before it counts as overtaken.
const LONGEST_TURN: Duration = Duration::from_millis(200);

/// A small value on a queue, which commits together with a transaction's puts and gets.
///
/// A program that starts again reads it, and so knows what its last commit held. Two holders of one name can never
/// both commit from the same value. It belongs to one queue manager, and never expires.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let mut conn = options.connect()?;
/// let lines = ["first", "second", "third"];
///
/// // A run that follows a crash skips the lines that are already committed.
/// let mut progress = mqi::Checkpoint::open(&conn, "DEV.QUEUE.3", "import")?;
/// let done = progress.value().first().map_or(0, |count| usize::from(*count));
/// for (line, count) in lines.into_iter().zip(1_u8..).skip(done) {
///     let mut tx = conn.begin();
///     tx.put_one("DEV.QUEUE.1", mqi::Message::from(line).persistent())?;
///     progress.commit(tx, [count])?;
/// }
/// assert_eq!(progress.read()?, [3]);
/// # Ok::<(), mqi::BoxError>(())
/// ```
pub struct Checkpoint {
    slot: Slot,
    anchors: Queue,
    name: String,
    home: String,
    /// The identifier of the message that holds `value`.
    version: MessageId,
    value: Vec<u8>,
    last_version: MessageId,
}

impl Checkpoint {
    /// The most bytes in a value.
    pub const LARGEST: usize = 64 << 10;

    /// Reads the checkpoint of this name, of up to 20 bytes, from a local queue. Any number can share a queue.
    ///
    /// It waits for a commit that is still in progress, for up to ten minutes. If there is no such checkpoint it makes
    /// an empty one, but only on a queue manager that the connection asked for by name.
    ///
    /// # Errors
    /// - [`InvalidInput`](crate::ErrorKind::InvalidInput) if the name does not fit, or the queue is a model.
    /// - [`Transient`](crate::ErrorKind::Transient) if the queue is full or inhibited.
    /// - [`TimedOut`](crate::ErrorKind::TimedOut) if another commit still holds the value after ten minutes.
    /// - [`InvalidData`](crate::ErrorKind::InvalidData) if a later release wrote it.
    /// - [`Fatal`](crate::ErrorKind::Fatal) if the queue cannot be opened, or the checkpoint may be on another queue
    ///   manager.
    pub fn open(connection: &Connection, queue: &str, name: &str) -> Result<Self> {
        if !(1..=20).contains(&name.len()) || name.contains('\0') {
            return Err(Error::invalid(format_args!(
                "a checkpoint's name has 1 to 20 bytes, unlike {name:?}"
            )));
        }
        let slot = Slot::open(connection, queue)?;
        if slot.queue.purge_if_dynamic()? {
            return Err(Error::invalid(format_args!("{queue} is a model queue, on which nothing lasts")));
        }
        let mut checkpoint = Self {
            home: queue_manager_of(&slot)?,
            anchors: connection.open(queue, &OpenOptions::new().browse())?,
            slot,
            name: name.to_owned(),
            version: MessageId::NONE,
            value: Vec::new(),
            last_version: MessageId::new_series()?,
        };
        checkpoint.read()?;
        Ok(checkpoint)
    }

    /// The value as it was last read or committed. It is empty until the first commit.
    pub fn value(&self) -> &[u8] {
        &self.value
    }

    /// Reads the value again, as [`open`](Self::open) does. Call it after a commit has failed.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn read(&mut self) -> Result<&[u8]> {
        let work = self.slot.queue.core.hold_work(Holder::Call, &Wait::new())?;
        let look = |_: &Slot, work: &UnitOfWork| match self.find(work) {
            // Nothing is in doubt here, so the caller may as well hear of a full or inhibited queue.
            Err(error) if error.is_refusal_by_mq() => Ok(Some(Err(error))),
            found => found.map(|found| found.map(Ok)),
        };
        let found = self.slot.await_verdict(&work, None, look)??;
        let unreadable = || {
            let problem = "is in a format that this release does not know";
            Error::new(ErrorKind::InvalidData, format_args!("the checkpoint {} {problem}", self.name))
        };
        self.value = found.body.strip_prefix(HEADING).ok_or_else(unreadable)?.to_vec();
        self.version = found.id();
        Ok(&self.value)
    }

    /// Commits `transaction`, with `value` in place of the one that was last read or committed.
    ///
    /// A commit that is cut off is settled by looking at the checkpoint.
    ///
    /// # Errors
    /// [`BackedOut`](ErrorKind::BackedOut) if another holder has committed since, or is committing, or a reconnect took
    /// the work: [`read`](Self::read), and start again from that value. [`OutcomeUnknown`](ErrorKind::OutcomeUnknown)
    /// if the commit was cut off, and then the connection ended or another holder committed.
    pub fn commit(&mut self, transaction: Transaction<'_>, value: impl Into<Vec<u8>>) -> Result<()> {
        self.commit_after(transaction, value.into(), || ())
    }

    /// `while_held` runs once the value is known to be current, and no other holder can commit.
    pub(crate) fn commit_after(
        &mut self,
        mut transaction: Transaction<'_>,
        value: Vec<u8>,
        while_held: impl FnOnce(),
    ) -> Result<()> {
        self.slot.queue.check_belongs_to(&transaction.core)?;
        if value.len() > Self::LARGEST {
            return Err(Error::invalid(format_args!("a checkpoint holds 64 KiB, not {} bytes", value.len())));
        }
        let (old, new) = (self.version, self.last_version.advance());
        transaction.call(&Wait::new(), |_, work| {
            let current =
                self.slot.take(work, &Slot::choosing(self.key(VALUE_TAG)).with_wait(LONGEST_TURN))?;
            self.check_is_at_home()?;
            if current.is_none_or(|current| current.id() != old) {
                let story = format_args!("another holder of the checkpoint {} has been first", self.name);
                return Err(Error::new(ErrorKind::BackedOut, story));
            }
            self.slot.put(Some(work), self.message(VALUE_TAG, new, &value))
        })?;
        while_held();
        match transaction.commit() {
            Err(error) if error.kind() == ErrorKind::OutcomeUnknown => match self.version_at_home() {
                Ok(version) if version == new => {}
                Ok(version) if version == old => {
                    return Err(
                        error.meaning(ErrorKind::BackedOut, "the checkpoint shows that it was backed out")
                    );
                }
                _ => return Err(error.adding("read the checkpoint to learn where it stands")),
            },
            outcome => outcome?,
        }
        (self.version, self.value) = (new, value);
        Ok(())
    }

    /// It changes with each commit.
    pub(crate) fn version(&self) -> MessageId {
        self.version
    }

    fn key(&self, tag: &str) -> MessageId {
        MessageId::padded_with([tag, &self.name].concat(), 0).expect("the name's length has been checked")
    }

    fn message(&self, tag: &str, id: MessageId, value: &[u8]) -> Message {
        Message::from([HEADING, value].concat()).with_id(id).with_correlation_id(self.key(tag))
    }

    fn version_at_home(&self) -> Result<MessageId> {
        let work = self.slot.queue.core.hold_work(Holder::Call, &Wait::new())?;
        let choice = Slot::choosing(self.key(VALUE_TAG));
        let look = |slot: &Slot, work: &UnitOfWork| {
            let found = slot.peek(work, &choice)?;
            let is_home = queue_manager_of(slot)? == self.home;
            Ok(found.map(|found| found.id()).filter(|id| is_home && (!is_unused(*id) || *id == self.version)))
        };
        self.slot.await_verdict(&work, Some(&self.home), look)
    }

    fn check_is_at_home(&self) -> Result<()> {
        match queue_manager_of(&self.slot)? {
            here if here == self.home => Ok(()),
            here => Err(Error::new(
                ErrorKind::Fatal,
                format_args!(
                    "the checkpoint {} belongs to {}, and the connection is now at {here}",
                    self.name, self.home
                ),
            )),
        }
    }

    /// One attempt at the value. `None` if a commit holds it.
    ///
    /// Programs that start together can each make one. So an unused value counts only for a holder that sees no other
    /// anchor than its own, and otherwise that holder removes it.
    fn find(&self, work: &UnitOfWork) -> Result<Option<Message>> {
        let value = self.slot.take(work, &Slot::choosing(self.key(VALUE_TAG)))?;
        self.check_is_at_home()?;
        match value {
            Some(value) if is_unused(value.id()) && self.count_anchors()? > 1 => {
                self.slot.take(work, &Slot::choosing(self.key(ANCHOR_TAG)).message_id(value.id()))?;
                work.commit(&Wait::new())?;
                let apart = Backoff::Exponential { first: LONGEST_TURN, cap: LONGEST_TURN }.draw(0);
                self.slot.queue.core.pause(&Wait::new(), apart).map(|()| None)
            }
            None if self.count_anchors()? == 0 => self.create(work).and_then(|()| self.find(work)),
            // The anchors were counted while the value was held only if no reconnect has taken the work.
            value => Ok(value.filter(|_| !work.is_lost())),
        }
    }

    /// Counts to 2 at most.
    fn count_anchors(&self) -> Result<usize> {
        let next = |step| self.anchors.get(Slot::choosing(self.key(ANCHOR_TAG)).browse(step));
        Ok(if next(Browse::First)?.is_none() { 0 } else { 1 + usize::from(next(Browse::Next)?.is_some()) })
    }

    fn create(&self, work: &UnitOfWork) -> Result<()> {
        let Self { name, home, slot, .. } = self;
        if !slot.queue.core.options.asks_for(home) {
            let story = format_args!(
                "there is no checkpoint {name} on {home}, and it may be on another queue manager; to make it here, \
                 connect to {home} by its name"
            );
            return Err(Error::new(ErrorKind::Fatal, story));
        }
        let id = MessageId::new_series()?;
        slot.put(Some(work), self.message(ANCHOR_TAG, id, &[]))?;
        slot.put(Some(work), self.message(VALUE_TAG, id, &[]))?;
        self.check_is_at_home()?;
        work.commit(&Wait::new())
    }
}

/// Whether a value is still the one that was made with its anchor.
fn is_unused(version: MessageId) -> bool {
    version.0.ends_with(&[0; 8])
}

fn queue_manager_of(slot: &Slot) -> Result<String> {
    let core = &slot.queue.core;
    core.health()
        .queue_manager
        .map_or_else(|| attributes::inquire_about(core, Subject::QueueManager, QUEUE_MANAGER_NAME), Ok)
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint")
            .field("name", &self.name)
            .field("home", &self.home)
            .finish_non_exhaustive()
    }
}
