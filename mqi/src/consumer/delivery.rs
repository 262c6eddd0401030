//! What happens on MQ's thread when it calls a consumer.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use mqi_sys::*;

use super::Trouble;
use crate::queue::warning_of;
use crate::recovery::{Call, Effect};
use crate::service::Quarantine;
use crate::sync::{contain, lock};
use crate::verbs::{CallbackData, Registration};
use crate::{Backoff, BoxError, Error, Event, Message, MessageId, Queue, Reason, Result, Transaction, trace};

/// Kept short, because stopping and recovery wait for the callback.
const PAUSE: Backoff = Backoff::Exponential { first: Duration::from_millis(10), cap: Duration::from_secs(1) };

/// The transaction that a message was delivered in.
#[derive(Debug)]
pub struct ConsumerTransaction {
    transaction: Transaction<'static>,
    committed: bool,
}

impl ConsumerTransaction {
    /// Commits now, the message included. What the callback does next is a new transaction.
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

pub(super) type Callback = Box<dyn FnMut(&Message, &mut ConsumerTransaction) -> Result<(), BoxError> + Send>;

struct Receiver {
    callback: Callback,
    trouble: Arc<Trouble>,
    failures_in_a_row: u64,
    /// A message that has had its last try. It is moved when it comes again, since only a backout can undo
    /// what its callback put.
    spent: Option<MessageId>,
}

pub(super) fn register(queue: &Arc<Queue>, trouble: &Arc<Trouble>, callback: Callback) -> Registration {
    let (core, queue): (_, Weak<Queue>) = (queue.core.this.clone(), Arc::downgrade(queue));
    let receiver =
        Mutex::new(Receiver { callback, trouble: Arc::clone(trouble), failures_in_a_row: 0, spent: None });
    Registration::new(Arc::new(move |data| {
        let Some(core) = core.upgrade() else { return };
        // The queue is held only inside, since dropping the last hold on it is a call of this callback's.
        core.as_callback(|may_call| match (queue.upgrade(), data) {
            (Some(queue), CallbackData::Message { warning, descriptor, properties, body }) if may_call => {
                let mut message = Message::with_descriptor(descriptor, body.to_vec());
                message.warning = warning_of(warning, descriptor, body.len());
                lock(&receiver).receive(&queue, message, properties);
            }
            // A message that nobody has seen must not stay in a unit of work that the next one commits.
            (_, CallbackData::Message { .. }) => core.abandon_link(Error::call("MQCB", Reason::BACKED_OUT)),
            (Some(queue), CallbackData::Event { reason: Reason::BACKED_OUT, state, .. }) => {
                if !may_call || acknowledge_backout(&queue, state).is_err() {
                    core.abandon_link(Error::call("MQCB", Reason::BACKED_OUT));
                }
            }
            (Some(queue), CallbackData::Event { reason, state, .. }) => {
                lock(&receiver).note(&queue, reason, state)
            }
            (None, CallbackData::Event { .. }) => {}
        });
    }))
}

/// MQ delivers nothing more until it has seen MQBACK, and may have suspended the consumer.
fn acknowledge_backout(queue: &Queue, state: MQLONG) -> Result<()> {
    queue.core.run(Call::new(Effect::Repeatable), |session| {
        session.link.back_out()?;
        match state {
            MQCS_NONE | MQCS_SUSPENDED_TEMPORARY => Ok(()),
            _ => session.objects.get(queue.slot).manage_consumer(
                session.link,
                &mut session.handles,
                MQOP_RESUME,
            ),
        }
    })
}

impl Receiver {
    fn note(&self, queue: &Queue, reason: Reason, state: MQLONG) {
        match state {
            // The connection's event handler hears of these too, and knows which link they are about.
            _ if reason.is_interruption() || matches!(reason.0, MQRC_RECONNECTING | MQRC_RECONNECTED) => {}
            MQCS_NONE | MQCS_SUSPENDED_TEMPORARY => queue.core.monitor.emit(Event::Other { reason }),
            _ => self.trouble.raise(Error::call("MQCB", reason).on(queue.name())),
        }
    }

    fn receive(&mut self, queue: &Queue, mut message: Message, properties: MQHMSG) {
        if let Err(error) = self.deliver(queue, &mut message, properties) {
            log::warn!("message {} from {} failed: {error}", message.id(), queue.name());
            self.trouble.raised.wait(PAUSE.wait(self.failures_in_a_row, 1.0));
            self.failures_in_a_row += 1;
        }
    }

    fn deliver(&mut self, queue: &Queue, message: &mut Message, properties: MQHMSG) -> Result<(), BoxError> {
        let mut delivery =
            ConsumerTransaction { transaction: Transaction::new(queue.core.clone(), None), committed: false };
        let core = delivery.transaction.touch();
        core.run(Call::new(Effect::InWork), |session| {
            session.work.extend(core.monitor.breaks());
            if properties == MQHM_NONE {
                Ok(())
            } else {
                session.handles.read(session.link, properties, &mut message.properties)
            }
        })?;

        if self.spent == Some(message.id()) && message.backout_count() > 0 {
            Quarantine::remove(&mut delivery, queue, message)?;
            self.spent = None;
            return Ok(());
        }
        let _span = trace::process(|| queue.name(), message);
        contain(|| (self.callback)(message, &mut delivery)).inspect_err(|_| {
            let is_excused = delivery.take_trail().met_passing_trouble;
            if !delivery.committed && !is_excused && Quarantine::DEFAULT.is_last_try(queue, message) {
                self.spent = Some(message.id());
            }
        })?;
        delivery.commit_now()?;
        self.failures_in_a_row = 0;
        Ok(())
    }
}
