//! Units of work.

mod duplicates;
mod ledger;

use std::fmt;
use std::sync::Arc;

pub use duplicates::DuplicateFilter;
pub(crate) use ledger::Ledger;

use crate::queue::{Destination, Scope, put};
use crate::recovery::{Call, Chore, Effect, SharedCore, Work};
use crate::{
    Address, Cancel, Connection, Error, ErrorKind, GetOptions, Message, MessageId, Payload, PutOptions,
    Queue, Result, Topic,
};

/// How often [`Connection::transaction`] runs its closure before it reports the backout.
const MOST_RUNS: u32 = 10;

/// A unit of work. Its gets and puts take effect together when it commits; dropping it backs them out.
///
/// Once a reconnect has backed it out, every further call on it fails with [`ErrorKind::BackedOut`].
#[must_use = "a transaction is backed out unless it is committed"]
pub struct Transaction<'c> {
    core: SharedCore,
    ledger: Option<Arc<Ledger>>,
    /// The connection's flag, whose borrow also keeps a second transaction from starting.
    open: Option<&'c mut bool>,
    /// Whether there may be anything to commit or back out.
    touched: bool,
    backed_out: bool,
    trail: Trail,
    /// Ends the waits of a transaction that nobody awaits any more.
    abandoned: Option<Cancel>,
    sightings: Vec<(DuplicateFilter, MessageId)>,
}

/// What a handler did with its transaction, whatever error it made of that.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trail {
    pub(crate) was_used: bool,
    /// As a full queue or an outage, which is no fault of the message being handled.
    pub(crate) met_passing_trouble: bool,
}

impl Connection {
    /// Starts a unit of work. This makes no call to MQ.
    pub fn begin(&mut self) -> Transaction<'_> {
        self.back_out_leaked_work();
        self.in_transaction = true;
        let mut transaction = Transaction::new(self.core.clone(), self.ledger.clone());
        transaction.open = Some(&mut self.in_transaction);
        transaction
    }

    /// Starts a unit of work that the queue manager coordinates with databases (MQBEGIN). Needs local bindings.
    pub fn begin_global(&mut self) -> Result<Transaction<'_>> {
        let mut transaction = self.begin();
        let core = transaction.touch();
        let warning = core.run(Call::new(Effect::InWork), |session| {
            session.in_work(&core.monitor, "MQBEGIN", |session| Ok((session.link.begin()?, true)))
        })?;
        match warning.0 {
            // Going on would commit the messages without that database.
            mqi_sys::MQRC_PARTICIPANT_NOT_AVAILABLE => Err(Error::call("MQBEGIN", warning)),
            _ => Ok(transaction),
        }
    }

    /// Runs `work` in a transaction, and commits if it returns `Ok`.
    ///
    /// If a reconnect backs the transaction out, `work` is run again, up to ten times in all. An interrupted
    /// commit is [`ErrorKind::OutcomeUnknown`], unless [`exactly_once`](crate::ConnectOptions::exactly_once) is set.
    pub fn transaction<T>(&mut self, work: impl FnMut(&mut Transaction<'_>) -> Result<T>) -> Result<T> {
        self.try_transaction(work)
    }

    /// Like [`transaction`](Self::transaction), for work with an error type of its own.
    pub fn try_transaction<T, E: From<Error>>(
        &mut self,
        mut work: impl FnMut(&mut Transaction<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut runs = 0;
        loop {
            runs += 1;
            let mut transaction = self.begin();
            let outcome =
                work(&mut transaction).and_then(|value| Ok(transaction.commit_so_far().map(|()| value)?));
            if outcome.is_ok() || !transaction.backed_out || runs == MOST_RUNS {
                return outcome;
            }
            log::info!("running a transaction again, because it was backed out");
        }
    }

    pub(crate) fn back_out_leaked_work(&mut self) {
        if std::mem::take(&mut self.in_transaction) {
            self.core.leave_chore(Chore::BackOut);
        }
    }
}

impl Transaction<'_> {
    /// The caller sees to it that the connection has no other.
    pub(crate) fn new(core: SharedCore, ledger: Option<Arc<Ledger>>) -> Self {
        Self {
            core,
            ledger,
            open: None,
            touched: false,
            backed_out: false,
            trail: Trail::default(),
            abandoned: None,
            sightings: Vec::new(),
        }
    }

    #[cfg(feature = "tokio")]
    pub(crate) fn abandon_with(&mut self, token: &Cancel) {
        self.abandoned = Some(token.clone());
    }

    /// Backs out, and leaves the transaction empty.
    pub(crate) fn start_over(&mut self) {
        self.core.leave_chore(Chore::BackOut);
        (self.touched, self.backed_out) = (false, false);
        self.sightings.clear();
    }

    /// What has happened since this was last called.
    pub(crate) fn take_trail(&mut self) -> Trail {
        std::mem::take(&mut self.trail)
    }

    pub(crate) fn touch(&mut self) -> &SharedCore {
        self.touched = true;
        &self.core
    }

    #[inline]
    fn call<T>(&mut self, call: impl FnOnce(&SharedCore) -> Result<T>) -> Result<T> {
        if self.backed_out {
            return Err(Error::backed_out());
        }
        self.trail.was_used = true;
        call(self.touch()).inspect_err(|error| {
            self.backed_out |= error.kind() == ErrorKind::BackedOut;
            self.trail.met_passing_trouble |= error.is_retryable();
        })
    }

    /// Gets the next message. A `Duration` says how long to wait for one.
    pub fn get(&mut self, queue: &Queue, options: impl Into<GetOptions>) -> Result<Option<Message>> {
        let options = options.into();
        let options = options.or_cancel_with(self.abandoned.as_ref());
        self.call(|core| queue.slot_in(core).and_then(|_| queue.receive_new(&options, Scope::InTransaction)))
    }

    /// Like [`get`](Self::get), but fills `message` and reuses its memory. Returns whether there was a message.
    pub fn get_into(&mut self, queue: &Queue, message: &mut Message, options: &GetOptions) -> Result<bool> {
        let options = options.or_cancel_with(self.abandoned.as_ref());
        self.call(|core| {
            queue.slot_in(core).and_then(|_| queue.receive(message, &options, Scope::InTransaction))
        })
    }

    /// Puts a message, and returns its identifier.
    pub fn put(&mut self, queue: &Queue, payload: impl Payload) -> Result<MessageId> {
        self.put_with(queue, payload, &PutOptions::new())
    }

    /// Puts a message with options.
    pub fn put_with(
        &mut self,
        queue: &Queue,
        payload: impl Payload,
        options: &PutOptions<'_>,
    ) -> Result<MessageId> {
        self.call(|core| put(core, Destination::Open(queue), &payload.parts(), options, Scope::InTransaction))
    }

    /// Puts many messages without waiting for each. The commit fails if any of them did.
    pub fn put_all(&mut self, queue: &Queue, payloads: impl IntoIterator<Item: Payload>) -> Result<()> {
        let options = PutOptions::new().asynchronous();
        payloads.into_iter().try_for_each(|payload| self.put_with(queue, payload, &options).map(drop))
    }

    /// Puts one message to a queue that is not open.
    pub fn put_one(&mut self, queue: impl Into<Address>, payload: impl Payload) -> Result<MessageId> {
        self.put_one_with(queue, payload, &PutOptions::new())
    }

    /// Like [`put_one`](Self::put_one), with options.
    pub fn put_one_with(
        &mut self,
        queue: impl Into<Address>,
        payload: impl Payload,
        options: &PutOptions<'_>,
    ) -> Result<MessageId> {
        let address = queue.into();
        let object = address.to_object()?;
        self.call(|core| {
            put(core, Destination::Named(&address, &object), &payload.parts(), options, Scope::InTransaction)
        })
    }

    /// Puts the [reply](Message::reply) to `request`, where that asks for it.
    pub fn reply(&mut self, request: &Message, body: impl Into<Message>) -> Result<MessageId> {
        self.put_one(request.reply_address()?, request.reply(body))
    }

    /// Publishes a message.
    pub fn publish(&mut self, topic: &Topic, payload: impl Payload) -> Result<MessageId> {
        self.put(&topic.0, payload)
    }

    /// Publishes a message with options.
    pub fn publish_with(
        &mut self,
        topic: &Topic,
        payload: impl Payload,
        options: &PutOptions<'_>,
    ) -> Result<MessageId> {
        self.put_with(&topic.0, payload, options)
    }

    /// Whether `filter` has seen this message's identifier. If not, it remembers it once this transaction commits.
    pub fn is_duplicate(&mut self, filter: &DuplicateFilter, message: &Message) -> bool {
        let id = message.id();
        let is_known =
            filter.contains(id) || self.sightings.iter().any(|(other, seen)| *seen == id && other.is(filter));
        if !is_known && id != MessageId::NONE {
            self.sightings.push((filter.clone(), id));
        }
        is_known
    }

    /// Commits.
    ///
    /// [`ErrorKind::OutcomeUnknown`] is the only error after which the work may have taken effect.
    pub fn commit(mut self) -> Result<()> {
        self.commit_so_far()
    }

    /// Backs out, as dropping does.
    pub fn back_out(self) {}

    /// On success the transaction is empty, and can be used again.
    pub(crate) fn commit_so_far(&mut self) -> Result<()> {
        if self.touched {
            let ledger = self.ledger.clone();
            self.call(|core| ledger.map_or_else(|| commit(core), |ledger| ledger.commit()))?;
            self.touched = false;
            self.core.heed_quiesce();
        }
        self.sightings.drain(..).for_each(|(filter, id)| filter.remember(id));
        Ok(())
    }
}

fn commit(core: &SharedCore) -> Result<()> {
    let failed_put = core.run(Call::new(Effect::Commit), |session| {
        if session.work == Work::Idle {
            return Ok(None);
        }
        session.work.check("MQCMIT", core.monitor.breaks())?;
        // MQ is expected to fail the commit too, but only MQSTAT says why.
        if let Some(error) = session.unconfirmed.confirm_work(session.link)? {
            session.link.back_out()?;
            session.work.doom();
            return Ok(Some(error));
        }
        session.link.commit()?;
        session.work = Work::Idle;
        Ok(None)
    })?;
    failed_put.map_or(Ok(()), Err)
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if self.touched {
            self.core.leave_chore(Chore::BackOut);
        }
        if let Some(open) = &mut self.open {
            **open = false;
        }
    }
}

impl fmt::Debug for Transaction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction").field("backed_out", &self.backed_out).finish_non_exhaustive()
    }
}
