//! MQCB, and calling the application back.

use std::ptr;

use mqi_sys::*;

use super::callback::{Callback, RUNNING, Role, context};
use super::connection::{self, Connection};
use super::structure::Borrowed;
use crate::Verb;
use crate::reason::{Completion, Options, Reason, Result, require};

impl Connection {
    /// `message` is the descriptor, the get options and the buffer. Without it all three are null.
    pub(super) fn run(
        &self,
        callback: &mut Callback,
        role: Role,
        mut context: MQCBC,
        message: Option<[PMQVOID; 3]>,
    ) -> MQCBC {
        context.CallbackArea = callback.area;
        context.ConnectionArea = ptr::with_exposed_provenance_mut(self.state.lock().consumers.area);
        let [md, gmo, buffer] = message.unwrap_or([ptr::null_mut(); 3]);
        let outer = RUNNING.replace(Some((self.handle, role)));
        // SAFETY: the application registered this function for such calls.
        unsafe { (callback.function)(self.handle, md, gmo, buffer, &mut context) };
        RUNNING.set(outer);
        callback.area = context.CallbackArea;
        context
    }

    fn run_handler(&self, handler: &mut Callback, context: MQCBC) -> MQCBC {
        self.run(handler, Role::Handler, context, None)
    }

    /// Makes a call with no message to a consumer, if it has the option that asks for it.
    pub(super) fn notify(&self, consumer: &mut Callback, option: MQLONG, context: MQCBC) {
        if consumer.options.has(option) {
            self.run(consumer, Role::Consumer, context, None);
        }
    }

    fn deliver_event(&self, context: MQCBC) -> MQCBC {
        match &mut *self.handler.lock() {
            Some(handler) if !handler.suspended => self.run_handler(handler, context),
            _ => context,
        }
    }

    pub(super) fn raise(&self, completion: MQLONG, reason: Reason) {
        self.deliver_event(context(MQCBCT_EVENT_CALL, completion, reason));
    }

    /// Raises MQRC_RECONNECTING, and returns the delay as the handler left it.
    pub(super) fn announce_attempt(&self, delay: MQLONG) -> MQLONG {
        let event = context(MQCBCT_EVENT_CALL, MQCC_WARNING, MQRC_RECONNECTING);
        self.deliver_event(MQCBC { ReconnectDelay: delay, ..event }).ReconnectDelay
    }

    fn register_handler(&self, cbd: &MQCBD, suspended: bool) -> Result<()> {
        let mut slot = self.handler.lock();
        // A failed replacement leaves no handler, and a successful one keeps the old area.
        let old = slot.take();
        let mut handler = Callback { suspended, ..Callback::of(cbd)? };
        match old {
            Some(old) => handler.area = old.area,
            None if handler.options.has(MQCBDO_REGISTER_CALL) => {
                self.run_handler(&mut handler, context(MQCBCT_REGISTER_CALL, MQCC_OK, MQRC_NONE));
            }
            None => {}
        }
        *slot = Some(handler);
        Ok(())
    }

    fn deregister_handler(&self) -> Result<()> {
        let mut handler = self.handler.lock().take().ok_or(MQRC_CALLBACK_NOT_REGISTERED)?;
        if handler.options.has(MQCBDO_DEREGISTER_CALL) {
            self.run_handler(&mut handler, context(MQCBCT_DEREGISTER_CALL, MQCC_OK, MQRC_NONE));
        }
        Ok(())
    }

    pub(super) fn deregister_all(&self) {
        self.stop_consumers();
        let handles: Vec<_> = self.state.lock().consumers.registered.keys().copied().collect();
        for handle in handles {
            let _ = self.deregister_consumer(handle, MQHO_NONE);
        }
        let _ = self.deregister_handler();
    }

    fn suspend_handler(&self, suspended: bool) -> Result<()> {
        self.handler.lock().as_mut().ok_or(MQRC_CALLBACK_NOT_REGISTERED)?.suspended = suspended;
        Ok(())
    }
}

pub(super) unsafe fn mqcb(
    hconn: MQHCONN,
    operation: MQLONG,
    cbd: PMQVOID,
    hobj: MQHOBJ,
    md: PMQVOID,
    gmo: PMQVOID,
) -> Completion {
    let connection = connection::enter(hconn, Verb::Callback)?;
    require(connection.channel.shares_conversations, MQRC_ENVIRONMENT_ERROR)?;
    // SAFETY: the MQI's contract, under which only a registration needs a descriptor.
    let cbd = (!cbd.is_null()).then(|| unsafe { Borrowed::<MQCBD>::new(cbd) }).transpose()?;
    let is_handler = match cbd.as_ref().map(|cbd| cbd.CallbackType) {
        None => hobj == MQHO_NONE,
        Some(MQCBT_EVENT_HANDLER) => true,
        Some(MQCBT_MESSAGE_CONSUMER) => false,
        Some(_) => return Err(MQRC_CALLBACK_TYPE_ERROR),
    };
    let suspends = operation.has(MQOP_SUSPEND);
    match operation {
        _ if operation & !MQOP_SUSPEND == MQOP_REGISTER => {
            let cbd = cbd.ok_or(MQRC_CBD_ERROR)?;
            if is_handler {
                connection.register_handler(&cbd, suspends)
            } else {
                // SAFETY: the MQI's contract, under which a consumer that matches nothing needs no descriptor.
                let (md, gmo) = unsafe {
                    (
                        if md.is_null() { MQMD::DEFAULT } else { *Borrowed::new(md)? },
                        Borrowed::<MQGMO>::new(gmo)?,
                    )
                };
                connection.register_consumer(hobj, &cbd, &md, &gmo, suspends)
            }
        }
        MQOP_DEREGISTER if is_handler => connection.deregister_handler(),
        MQOP_DEREGISTER => connection.deregister_consumer(hobj, MQHO_NONE),
        MQOP_SUSPEND | MQOP_RESUME if is_handler => connection.suspend_handler(suspends),
        MQOP_SUSPEND | MQOP_RESUME => connection.suspend_consumer(hobj, suspends),
        _ => Err(MQRC_OPERATION_ERROR),
    }
    .map(|()| MQRC_NONE)
}
