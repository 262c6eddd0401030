//! Registers a queue's consumer with MQ (MQCB), and turns MQ's calls into messages.

use std::sync::{Arc, Mutex};

use mqi_sys::*;

use super::look::warning_of;
use crate::client::{Queue, Transaction};
use crate::engine::{Effect, Holder, Wait};
use crate::types::{Error, GetOptions, Message, Reason, Result, SYNCPOINT, Verb, lock};
use crate::verbs::{CallbackData, CallbackId, Link, PropertyHandles, Registration};

/// Keeps a consumer's closure reachable until it is dropped.
pub(crate) struct Callback(#[expect(dead_code, reason = "held for its drop")] Registration);

/// What an object needs in order to register its consumer on each link.
pub(super) struct Consumer {
    callback: CallbackId,
    options: GetOptions,
    suspended_by: SuspendedBy,
}

/// Who wants a consumer to get no messages.
#[derive(Clone, Copy, Default)]
pub(crate) struct SuspendedBy {
    pub(crate) application: bool,
    pub(crate) trouble: bool,
}

impl SuspendedBy {
    fn anyone(self) -> bool {
        self.application || self.trouble
    }
}

impl Consumer {
    pub(super) fn register(&self, link: Link, handle: MQHOBJ, handles: &mut PropertyHandles) -> Result<()> {
        self.manage(MQOP_REGISTER, link, handle, handles)?;
        if self.suspended_by.anyone() { self.manage(MQOP_SUSPEND, link, handle, handles) } else { Ok(()) }
    }

    fn manage(
        &self,
        operation: MQLONG,
        link: Link,
        handle: MQHOBJ,
        handles: &mut PropertyHandles,
    ) -> Result<()> {
        let (flags, mut descriptor) = (self.options.flags | MQGMO_SYNCPOINT | MQGMO_WAIT, MQMD::DEFAULT);
        let options = self.options.prepare(flags, handles.incoming(link, flags)?, &mut descriptor)?;
        let options = MQGMO { WaitInterval: MQWI_UNLIMITED, ..options };
        link.manage_consumer(operation, self.callback, handle, descriptor, options).map(drop)
    }
}

impl Queue {
    /// Has MQ call `consume` with each message, and the transaction that holds it. An error means that MQ has
    /// suspended the consumer, because the first message is too large.
    pub(crate) fn add_consumer(
        self: &Arc<Self>,
        options: &GetOptions,
        consume: impl FnMut(Result<(Message, Transaction<'static>)>) + Send + 'static,
    ) -> Result<Callback> {
        options.check_consumable()?;
        if options.flags & SYNCPOINT != 0 {
            return Err(Error::invalid("a consumer gets all its messages under syncpoint"));
        }
        let (core, queue, consume) = (self.core.this.clone(), Arc::downgrade(self), Mutex::new(consume));
        let registration = Registration::new(Arc::new(move |data| {
            let Some(core) = core.upgrade() else { return };
            let has_work =
                !matches!(data, CallbackData::Event { reason, .. } if reason != Reason::BACKED_OUT);
            // The queue is held only inside, where dropping the last hold on it does not wait for this callback.
            core.run_consumer(has_work, || {
                if let Some(queue) = queue.upgrade()
                    && let Some(delivered) = queue.accept(data)
                {
                    lock(&consume)(delivered);
                }
            });
        }));
        let consumer = || Consumer {
            callback: registration.0,
            options: options.clone(),
            suspended_by: SuspendedBy::default(),
        };
        let registered = self.core.call(Effect::Repeatable, &Wait::new(), |turn| {
            consumer().register(turn.link, self.object(turn)?.handle, &mut turn.handles)?;
            self.object(turn)?.consumer = Some(consumer());
            Ok(())
        });
        registered.map_err(|error| error.on(self.name()))?;
        Ok(Callback(registration))
    }

    pub(crate) fn suspend_consumer(&self, change: impl Fn(&mut SuspendedBy)) -> Result<()> {
        self.core.call(Effect::Repeatable, &Wait::new(), |turn| {
            let object = self.object(turn)?;
            let (handle, Some(mut consumer)) = (object.handle, object.consumer.take()) else { return Ok(()) };
            let mut suspended_by = consumer.suspended_by;
            change(&mut suspended_by);
            let operation = if suspended_by.anyone() { MQOP_SUSPEND } else { MQOP_RESUME };
            let outcome = consumer.manage(operation, turn.link, handle, &mut turn.handles);
            if outcome.is_ok() {
                consumer.suspended_by = suspended_by;
            }
            self.object(turn)?.consumer = Some(consumer);
            outcome
        })
    }

    fn accept(&self, data: CallbackData<'_>) -> Option<Result<(Message, Transaction<'static>)>> {
        match data {
            CallbackData::Message { warning, descriptor, properties, body } => {
                let mut message = Message::with_descriptor(descriptor, body.to_vec());
                message.warning = warning_of(warning, descriptor, body.len());
                self.counts().consumed();
                let read = self.core.hold_work(Holder::Transaction, &Wait::new()).and_then(|work| {
                    work.call(&Wait::new(), |turn| {
                        let link = turn.link;
                        Ok((turn.handles.read(link, properties, &mut message)?, true))
                    })?;
                    Ok(Transaction::new(self.core.clone(), None, Some(work)))
                });
                let transaction =
                    read.inspect_err(|error| log::warn!("message {} is backed out: {error}", message.id()));
                return Some(Ok((message, transaction.ok()?)));
            }
            // MQ delivers nothing more until it has seen MQBACK, and may have suspended the consumer.
            CallbackData::Event { reason: Reason::BACKED_OUT, state, .. } => {
                if !matches!(state, MQCS_NONE | MQCS_SUSPENDED_TEMPORARY)
                    && let Err(error) = self.suspend_consumer(|_| {})
                {
                    // The new link registers the consumer afresh.
                    self.core.abandon_link(error);
                }
            }
            // The connection's event handler hears of these too, and knows which link they are about.
            CallbackData::Event { reason, .. }
                if reason.is_interruption() || matches!(reason.0, MQRC_RECONNECTING | MQRC_RECONNECTED) => {}
            CallbackData::Event { reason, .. } if reason.is_oversized() => {
                return Some(Err(Error::call(Verb::MQCB, reason)));
            }
            CallbackData::Event { reason, state: MQCS_NONE | MQCS_SUSPENDED_TEMPORARY, .. } => {
                self.core.report_other(reason)
            }
            CallbackData::Event { reason, .. } => {
                self.core.fail_consumers(Error::call(Verb::MQCB, reason).on(self.name()))
            }
        }
        None
    }
}
