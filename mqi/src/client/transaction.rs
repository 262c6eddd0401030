//! Units of work.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use mqi_sys::MQGMO_SYNCPOINT;

use super::get::into_new;
use super::ledger::Ledger;
use super::put::{Via, put};
use crate::client::{Connection, DuplicateFilter, Lender, PutDetails, PutOptions, Queue, Topic};
use crate::engine::{Core, Holder, SharedCore, UnitOfWork, User, Wait};
use crate::types::{
    Address, Destination, Error, ErrorKind, GetOptions, Message, MessageId, Parts, Payload, Result,
};

/// How often [`Connection::transaction`] runs its closure before it reports the backout.
const MOST_RUNS: u32 = 10;

/// A unit of work. Its gets and puts take effect together when it commits; dropping it backs them out.
///
/// Once a reconnect has backed it out, every further call on it fails with [`ErrorKind::BackedOut`].
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let mut conn = options.connect()?;
/// let (debits, credits) = (conn.open_output("DEV.QUEUE.1")?, conn.open_output("DEV.QUEUE.2")?);
///
/// let mut tx = conn.begin();
/// tx.put(&debits, mqi::Message::from("-10").persistent())?;
/// tx.put(&credits, mqi::Message::from("+10").persistent())?;
/// tx.commit()?;
/// assert_eq!(stub.messages("QM1", "DEV.QUEUE.2")[0].text(), "+10");
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[doc(alias("MQGMO_SYNCPOINT", "MQPMO_SYNCPOINT", "syncpoint"))]
#[must_use = "a transaction is backed out unless it is committed"]
pub struct Transaction<'c> {
    /// Taken by the first call that needs it. It is dropped first, so that a disconnect does not wait for it.
    work: Option<UnitOfWork>,
    ledger: Option<Arc<Ledger>>,
    pub(super) core: SharedCore,
    backed_out: bool,
    is_commit_forbidden: bool,
    /// For a view, the transaction that its calls are made in.
    pub(super) lender: Option<Lender>,
    trail: Trail,
    /// The identifiers that the filters are to remember once this commits.
    seen: Vec<(DuplicateFilter, MessageId)>,
    connection: PhantomData<&'c mut Connection>,
}

/// What a handler did with its transaction, whatever error it made of that.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trail {
    pub(crate) was_used: bool,
    /// As a full queue or an outage, which is no fault of the message being handled.
    pub(crate) met_passing_trouble: bool,
    pub(crate) has_failed_reply: bool,
}

impl Connection {
    /// Starts a unit of work. This makes no call to MQ.
    pub fn begin(&mut self) -> Transaction<'_> {
        // The borrow shows that no earlier transaction is alive.
        self.core.reclaim_leaked_work();
        Transaction::new(self.core.clone(), self.ledger.clone(), None)
    }

    /// A transaction that borrows nothing, in a unit of work that the caller may have waited for.
    pub(crate) fn begin_in(&self, work: Option<UnitOfWork>) -> Transaction<'static> {
        Transaction::new(self.core.clone(), self.ledger.clone(), work)
    }

    /// Runs `work` in a transaction, and commits if it returns `Ok`.
    ///
    /// If a reconnect backs the transaction out, `work` is run again, up to ten times in all. An interrupted
    /// commit is [`ErrorKind::OutcomeUnknown`], unless [`exactly_once`](crate::ConnectOptions::exactly_once) is set.
    ///
    /// # Errors
    /// The error of `work`, after a backout, or else the error of the [commit](Transaction::commit).
    pub fn transaction<T>(&mut self, work: impl FnMut(&mut Transaction<'_>) -> Result<T>) -> Result<T> {
        self.try_transaction(work)
    }

    /// Like [`transaction`](Self::transaction), for work with an error type of its own.
    ///
    /// # Errors
    /// As for [`transaction`](Self::transaction).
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
}

impl Queue {
    /// A transaction on this queue's connection.
    pub(crate) fn begin_beside(&self) -> Transaction<'static> {
        Transaction::new(self.core.clone(), None, None)
    }
}

/// Runs one of this crate's own units of work until it is not backed out.
pub(super) fn again_if_backed_out<T>(
    mut work: impl FnMut() -> Result<T>,
    start_over: impl Fn(),
) -> Result<T> {
    for _ in 1..MOST_RUNS {
        match work() {
            Err(error) if error.kind() == ErrorKind::BackedOut => start_over(),
            outcome => return outcome,
        }
    }
    work()
}

impl Transaction<'_> {
    pub(super) fn new(core: SharedCore, ledger: Option<Arc<Ledger>>, work: Option<UnitOfWork>) -> Self {
        let (trail, seen) = (Trail::default(), Vec::new());
        Self {
            work,
            ledger,
            core,
            backed_out: false,
            is_commit_forbidden: false,
            lender: None,
            trail,
            seen,
            connection: PhantomData,
        }
    }

    pub(crate) fn hand_to(&mut self, holder: Holder, user: Option<User>) {
        if let Some(work) = &mut self.work {
            work.hand_to(holder, user, false);
        }
    }

    /// Backs out, and leaves the transaction empty.
    pub(crate) fn start_over(&mut self) {
        if let Some(work) = &self.work {
            work.start_over();
        }
        self.backed_out = false;
        self.seen.clear();
    }

    pub(crate) fn is_backed_out(&self) -> bool {
        self.backed_out
    }

    /// Whether a reconnect has taken its work, even if no call has noticed.
    pub(crate) fn is_lost(&self) -> bool {
        self.work.as_ref().is_some_and(UnitOfWork::is_lost)
    }

    pub(crate) fn forbid_commit(&mut self, is_forbidden: bool) {
        self.is_commit_forbidden = is_forbidden;
    }

    /// What has happened since this was last called.
    pub(crate) fn take_trail(&mut self) -> Trail {
        std::mem::take(&mut self.trail)
    }

    /// Makes a call with the unit of work, and gives that back if it is still empty.
    pub(super) fn call<T>(
        &mut self,
        wait: &Wait,
        call: impl FnOnce(&Core, &UnitOfWork) -> Result<T>,
    ) -> Result<T> {
        self.trail.was_used = true;
        let outcome = match &self.lender {
            Some(lender) => {
                lender.with(|lent| lent.call_own(wait, call)).unwrap_or_else(|| Err(Error::backed_out()))
            }
            None => self.call_own(wait, call),
        };
        outcome.inspect_err(|error| self.trail.met_passing_trouble |= error.is_retryable())
    }

    fn call_own<T>(&mut self, wait: &Wait, call: impl FnOnce(&Core, &UnitOfWork) -> Result<T>) -> Result<T> {
        if self.backed_out {
            return Err(Error::backed_out());
        }
        let work = self.work.take().map_or_else(|| self.core.hold_work(Holder::Transaction, wait), Ok);
        let outcome = work.and_then(|work| call(&self.core, self.work.insert(work)));
        self.work.take_if(|work| work.is_spare());
        outcome.inspect_err(|error| self.backed_out |= error.kind() == ErrorKind::BackedOut)
    }

    /// One look at the queue, however long the options would wait. It fails with `TimedOut` if MQ was not asked.
    pub(crate) fn look_once(&mut self, queue: &Queue, options: &GetOptions) -> Result<Option<Message>> {
        let wait = Wait::new().for_get(options).one_slice();
        self.call(&wait, |_, work| queue.look_in(work, options, &wait))
    }

    /// Gets the next message. A `Duration` says how long to wait for one.
    ///
    /// # Errors
    /// [`BackedOut`](crate::ErrorKind::BackedOut) if a reconnect has backed the transaction out, and otherwise as for
    /// [`Queue::get`](crate::Queue::get).
    #[doc(alias = "MQGET")]
    pub fn get(&mut self, queue: &Queue, options: impl Into<GetOptions>) -> Result<Option<Message>> {
        into_new(|message| self.get_into(queue, message, &options.into()))
    }

    /// Like [`get`](Self::get), but fills `message` and reuses its memory. Returns whether there was a message.
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    pub fn get_into(&mut self, queue: &Queue, message: &mut Message, options: &GetOptions) -> Result<bool> {
        queue.check_belongs_to(&self.core)?;
        queue.keep_looking(message, options, |message, wait| {
            self.call(wait, |_, work| {
                queue.look(
                    message,
                    options,
                    options.needs_unit_of_work().then_some((work, MQGMO_SYNCPOINT)),
                    wait,
                )
            })
        })
    }

    fn put_to(&mut self, to: Via<'_>, parts: &Parts<'_>, options: &PutOptions<'_>) -> Result<PutDetails> {
        let wait = Wait::new();
        self.call(&wait, |core, work| put(core, to, parts, options, Some(work), &wait))
    }

    /// Puts a message, and returns its identifier.
    ///
    /// # Errors
    /// [`BackedOut`](crate::ErrorKind::BackedOut) if a reconnect has backed the transaction out.
    /// [`Transient`](crate::ErrorKind::Transient) or [`Fatal`](crate::ErrorKind::Fatal) if MQ refuses this message, and
    /// then the transaction can go on without it.
    #[doc(alias = "MQPUT")]
    pub fn put(&mut self, queue: &Queue, payload: impl Payload) -> Result<MessageId> {
        self.put_with(queue, payload, &PutOptions::new())
    }

    /// Puts a message with options.
    ///
    /// # Errors
    /// As for [`put`](Self::put).
    pub fn put_with(
        &mut self,
        queue: &Queue,
        payload: impl Payload,
        options: &PutOptions<'_>,
    ) -> Result<MessageId> {
        self.put_detailed(queue, payload, options).map(|details| details.id)
    }

    /// Like [`put_with`](Self::put_with), and says where the message went.
    ///
    /// # Errors
    /// As for [`put`](Self::put).
    pub fn put_detailed(
        &mut self,
        queue: &Queue,
        payload: impl Payload,
        options: &PutOptions<'_>,
    ) -> Result<PutDetails> {
        self.put_to(Via::Open(queue), &payload.parts(), options)
    }

    /// Puts many messages without waiting for each. The commit fails if any of them did.
    ///
    /// If each is marked [persistent](Message::persistent), the puts and the commit take one round trip, and else two.
    ///
    /// # Errors
    /// [`BackedOut`](crate::ErrorKind::BackedOut) if a reconnect has backed the transaction out. A message that MQ
    /// refuses usually shows only at the commit.
    pub fn put_all(&mut self, queue: &Queue, payloads: impl IntoIterator<Item: Payload>) -> Result<()> {
        let options = PutOptions::new().asynchronous();
        payloads.into_iter().try_for_each(|payload| self.put_with(queue, payload, &options).map(drop))
    }

    /// Puts one message to a queue that is not open.
    ///
    /// # Errors
    /// As for [`Connection::open`](crate::Connection::open) and [`put`](Self::put).
    #[doc(alias = "MQPUT1")]
    pub fn put_one(&mut self, queue: impl Into<Address>, payload: impl Payload) -> Result<MessageId> {
        self.put_one_with(queue, payload, &PutOptions::new())
    }

    /// Like [`put_one`](Self::put_one), with options.
    ///
    /// # Errors
    /// As for [`Connection::open`](crate::Connection::open) and [`put`](Self::put).
    pub fn put_one_with(
        &mut self,
        queue: impl Into<Address>,
        payload: impl Payload,
        options: &PutOptions<'_>,
    ) -> Result<MessageId> {
        self.put_to(Via::Named(&queue.into()), &payload.parts(), options).map(|details| details.id)
    }

    /// Puts the [reply](Message::reply) to `request`, where that asks for it.
    ///
    /// # Errors
    /// If the request names no reply queue, and otherwise as for [`put_one`](Self::put_one).
    pub fn reply(&mut self, request: &Message, body: impl Into<Message>) -> Result<MessageId> {
        self.send_reply(&request.reply_destination()?, &request.reply(body), &PutOptions::new())
    }

    /// Puts the reply to each request that asks for one, without waiting for each. The commit fails if any of them did.
    ///
    /// # Errors
    /// [`BackedOut`](crate::ErrorKind::BackedOut) if a reconnect has backed the transaction out. A message that MQ
    /// refuses usually shows only at the commit.
    pub fn reply_all<'a>(
        &mut self,
        replies: impl IntoIterator<Item = (&'a Message, impl Into<Message>)>,
    ) -> Result<()> {
        self.send_replies(addressed(replies))
    }

    pub(crate) fn send_replies(&mut self, messages: Vec<(Destination, Message)>) -> Result<()> {
        let options = PutOptions::new().asynchronous();
        messages.iter().try_for_each(|(to, message)| self.send_reply(to, message, &options).map(drop))
    }

    pub(crate) fn send_reply(
        &mut self,
        to: &Destination,
        reply: &Message,
        options: &PutOptions<'_>,
    ) -> Result<MessageId> {
        self.send(to, reply, options)
            .inspect_err(|error| self.trail.has_failed_reply |= error.is_refusal_by_mq())
    }

    /// Publishes a message.
    ///
    /// # Errors
    /// As for [`put`](Self::put).
    pub fn publish(&mut self, topic: &Topic, payload: impl Payload) -> Result<MessageId> {
        self.put(&topic.0, payload)
    }

    /// Publishes a message with options.
    ///
    /// # Errors
    /// As for [`put`](Self::put).
    pub fn publish_with(
        &mut self,
        topic: &Topic,
        payload: impl Payload,
        options: &PutOptions<'_>,
    ) -> Result<MessageId> {
        self.put_with(&topic.0, payload, options)
    }

    /// Puts one message to a queue or topic that is not open.
    pub(crate) fn send(
        &mut self,
        to: &Destination,
        message: &Message,
        options: &PutOptions<'_>,
    ) -> Result<MessageId> {
        self.put_to(to.into(), &message.parts(), options).map(|details| details.id)
    }

    /// Whether `filter` has seen this message's identifier. If not, it remembers it once this transaction commits.
    pub fn is_duplicate(&mut self, filter: &DuplicateFilter, message: &Message) -> bool {
        self.trail.was_used = true;
        if let Some(lender) = &self.lender {
            return lender.with(|lent| lent.is_duplicate(filter, message)).unwrap_or(false);
        }
        let id = message.id();
        let is_known =
            filter.contains(id) || self.seen.iter().any(|(other, seen)| *seen == id && other.is(filter));
        if !is_known && id != MessageId::NONE {
            self.seen.push((filter.clone(), id));
        }
        is_known
    }

    /// Commits.
    ///
    /// # Errors
    /// - [`OutcomeUnknown`](crate::ErrorKind::OutcomeUnknown) if the connection broke during the commit. This is the
    ///   only error after which the work may have taken effect.
    ///   [`ConnectOptions::exactly_once`](crate::ConnectOptions::exactly_once) finds out.
    /// - [`BackedOut`](crate::ErrorKind::BackedOut) if a reconnect or the queue manager has backed the work out.
    /// - The error of an asynchronous put that failed.
    #[doc(alias = "MQCMIT")]
    pub fn commit(mut self) -> Result<()> {
        self.commit_so_far()
    }

    /// Backs out, as dropping does.
    #[doc(alias = "MQBACK")]
    pub fn back_out(self) {}

    /// On success the transaction is empty, and can be used again.
    pub(crate) fn commit_so_far(&mut self) -> Result<()> {
        self.backed_out |= self.is_commit_forbidden;
        if self.work.is_some() || self.backed_out {
            let (ledger, wait) = (self.ledger.clone(), Wait::new());
            self.call(&wait, |_, work| {
                ledger.map_or_else(|| work.commit(&wait), |ledger| ledger.commit(work))
            })?;
        }
        self.seen.drain(..).for_each(|(filter, id)| filter.remember(id));
        Ok(())
    }
}

/// The replies to those requests that ask for one, each with where it goes.
pub(crate) fn addressed<'a>(
    replies: impl IntoIterator<Item = (&'a Message, impl Into<Message>)>,
) -> Vec<(Destination, Message)> {
    replies
        .into_iter()
        .filter_map(|(request, body)| Some((request.reply_destination().ok()?, request.reply(body))))
        .collect()
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if self.work.take().is_some() {
            _ = self.core.wait_for_chores();
        }
    }
}

impl fmt::Debug for Transaction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction").field("backed_out", &self.backed_out).finish_non_exhaustive()
    }
}
