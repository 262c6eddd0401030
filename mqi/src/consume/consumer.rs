//! One callback of [`Consumers`](super::Consumers).
//!
//! MQ always delivers the first message of a queue. So while one must be stepped around, the callback is suspended
//! in MQ, and a thread of this crate's gets its messages.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use super::job::Round;
use super::reader::{Arrival, Next, Reader, SUSPECT_COUNT};
use super::step::Step;
use crate::client::{Trail, Transaction, Wait};
use crate::types::{
    BoxError, Browse, Cancel, Check, Error, ErrorKind, GetOptions, Message, OpenOptions, Result, SLICE,
    Signal, contain, lock, spawn, trace, wait_for,
};

/// How often the thread looks at a queue that has nothing for it.
const IDLE: Duration = Duration::from_millis(100);

/// The transaction that a message was delivered in.
#[derive(Debug)]
pub struct ConsumerTransaction {
    transaction: Transaction<'static>,
    committed: bool,
}

impl ConsumerTransaction {
    /// Commits now, the message included. What the callback does next is a new transaction.
    ///
    /// # Errors
    /// As for [`Transaction::commit`](crate::Transaction::commit).
    pub fn commit_now(&mut self) -> Result<()> {
        self.transaction.commit_so_far().inspect(|()| self.committed = true)
    }
}

impl Deref for ConsumerTransaction {
    type Target = Transaction<'static>;

    fn deref(&self) -> &Self::Target {
        &self.transaction
    }
}

impl DerefMut for ConsumerTransaction {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.transaction
    }
}

pub(super) type Callback = dyn FnMut(&Message, &mut ConsumerTransaction) -> Result<(), BoxError> + Send;

pub(super) struct Consumer {
    pub(super) reader: Reader,
    options: GetOptions,
    callback: Mutex<Box<Callback>>,
    gate: Mutex<Gate>,
    left: Signal,
    /// Whether MQ is still delivering the suspects that lay on the queue at the start.
    has_suspects: AtomicBool,
}

/// Whether the thread may run the callback, and whether it is.
#[derive(Default)]
pub(super) struct Gate {
    pub(super) is_running: bool,
    pub(super) is_suspended: bool,
    has_thread: bool,
    /// The thread, and the token that ends its waits.
    inside: Option<(ThreadId, Cancel)>,
}

impl Consumer {
    pub(super) fn new(reader: Reader, options: GetOptions, callback: Box<Callback>) -> Self {
        let options = options.with_wait(Duration::ZERO).polling();
        let peek = options.clone().browse(Browse::First).descriptor_only();
        let first = reader
            .queue
            .open_again(&OpenOptions::new().browse())
            .and_then(|browser| browser.ok()?.get(peek).ok());
        let has_suspects = first
            .is_none_or(|first| first.is_some_and(|message| message.backout_count() >= SUSPECT_COUNT))
            .into();
        Self {
            reader,
            options,
            callback: Mutex::new(callback),
            gate: Mutex::default(),
            left: Signal::new(),
            has_suspects,
        }
    }

    /// Runs on MQ's thread. An error means that the first message is too large to be delivered.
    pub(super) fn receive(self: &Arc<Self>, delivered: Result<(Message, Transaction<'static>)>) {
        match delivered {
            Ok((message, tx)) => {
                let mut round = Round::default();
                let is_suspect = message.backout_count() >= SUSPECT_COUNT;
                let was_there = self.has_suspects.fetch_and(is_suspect, Ordering::Relaxed);
                self.reader.admit(
                    &mut round,
                    message,
                    &self.options,
                    if was_there { Arrival::AtRest } else { Arrival::Awaited },
                );
                self.finish(tx, &mut round);
            }
            Err(_) => self.reader.note_blocked(),
        }
        if self.reader.is_calm(&self.options) {
            return;
        }
        // If this fails the link has broken, and the next delivery comes here again.
        _ = self.reader.queue.suspend_consumer(|by| by.trouble = true);
        if !std::mem::replace(&mut lock(&self.gate).has_thread, true) {
            let (consumer, cancel) = (Arc::downgrade(self), self.reader.queue.core.cancel.clone());
            if let Err(error) = spawn("mqi-consumer", move || pull(&consumer, &cancel)) {
                self.reader.queue.core.fail_consumers(error);
            }
        }
    }

    fn finish(&self, transaction: Transaction<'static>, round: &mut Round) {
        let mut tx = ConsumerTransaction { transaction, committed: false };
        let is_alone = round.jobs.len() == 1;
        if let Some(job) = round.jobs.last_mut().filter(|job| job.needs_handler()) {
            let (_span, began) = (trace::process(|| self.reader.queue.name(), &job.message), Instant::now());
            // `commit_now` must not commit the messages that are only held in order to reach this one.
            tx.forbid_commit(!is_alone);
            tx.take_trail();
            let mut result = Wait::scope(None, || contain(|| lock(&self.callback)(&job.message, &mut tx)));
            if let (Err(error), true) = (&result, tx.committed) {
                self.reader.rules.tell(Step::HandlerFailed { request: &job.message, error });
                tx.start_over();
                result = Ok(());
            }
            tx.forbid_commit(false);
            job.finish(result.map(|()| None), Trail { was_used: true, ..tx.take_trail() }, began.elapsed());
        }
        if let Err(error) = self.reader.settle(&mut tx, round, &self.options) {
            self.reader.rules.tell(Step::Interrupted { error: &error });
        }
    }

    /// Gives the pause before the next time, or `None` once MQ delivers again.
    fn pull_once(&self) -> Result<Option<Duration>> {
        if self.reader.is_calm(&self.options) {
            lock(&self.gate).has_thread = false;
            let resumed = self.reader.queue.suspend_consumer(|by| by.trouble = false);
            let is_replaced = resumed.is_ok() || std::mem::replace(&mut lock(&self.gate).has_thread, true);
            return if is_replaced { Ok(None) } else { resumed.map(|()| None) };
        }
        let (mut tx, mut round) = (self.reader.queue.begin_beside(), Round::default());
        let look = self.reader.look(&mut tx, &mut round, &self.options);
        if !round.jobs.is_empty() {
            self.finish(tx, &mut round);
        }
        Ok(Some(match look? {
            Next::Found => Duration::ZERO,
            Next::Empty => IDLE,
            Next::Later(pause) => pause,
        }))
    }

    fn pull_if_allowed(&self) -> Option<Duration> {
        let token = Cancel::new();
        match &mut *lock(&self.gate) {
            Gate { is_running: true, is_suspended: false, inside, .. } => {
                *inside = Some((thread::current().id(), token.clone()))
            }
            _ => return Some(IDLE),
        }
        let outcome = Wait::scope(Some(&token), || self.pull_once());
        lock(&self.gate).inside = None;
        self.left.raise();
        outcome.unwrap_or_else(|error: Error| {
            if error.is_retryable() || matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::TimedOut) {
                log::debug!("{error}");
                return Some(SLICE);
            }
            if self.reader.queue.core.ending().is_none() {
                self.reader.queue.core.fail_consumers(error);
            }
            None
        })
    }

    pub(super) fn set_gate(&self, change: impl FnOnce(&mut Gate)) {
        let gate = &mut *lock(&self.gate);
        change(gate);
        if let (Some((_, token)), true) = (&gate.inside, !gate.is_running || gate.is_suspended) {
            token.cancel();
        }
    }

    pub(super) fn runs_on_this_thread(&self) -> bool {
        lock(&self.gate).inside.as_ref().is_some_and(|(thread, _)| *thread == thread::current().id())
    }

    /// Waits until the thread, if there is one, is outside the callback.
    pub(super) fn await_thread(&self, deadline: Option<Instant>) {
        if !self.runs_on_this_thread() {
            wait_for([&self.left], |_| Check::until(lock(&self.gate).inside.is_none(), deadline));
        }
    }
}

fn pull(consumer: &Weak<Consumer>, cancel: &Cancel) {
    while consumer
        .upgrade()
        .and_then(|consumer| consumer.pull_if_allowed())
        .is_some_and(|pause| !cancel.wait(pause))
    {}
}
