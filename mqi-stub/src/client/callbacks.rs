//! MQCB, and calling the application back.

use std::cell::Cell;
use std::ptr;

use mqi_sys::*;

use super::connection::{self, Connection};
use super::structure::Borrowed;
use crate::Verb;
use crate::reason::{Completion, Options, Reason, Result, not_modelled, require};

type Function = unsafe extern "C" fn(MQHCONN, PMQVOID, PMQVOID, PMQVOID, PMQCBC);

thread_local! {
    /// The connection whose event handler this thread is running.
    static HANDLING: Cell<Option<MQHCONN>> = const { Cell::new(None) };
}

pub(super) fn is_inside_handler_of(connection: &Connection) -> bool {
    HANDLING.get() == Some(connection.handle)
}

#[derive(Clone, Copy)]
pub(super) struct Callback {
    function: Function,
    area: MQPTR,
    options: MQLONG,
    suspended: bool,
}

// SAFETY: whoever registers a callback accepts that MQ calls it, with its area, on other threads.
unsafe impl Send for Callback {}

impl Callback {
    fn of(cbd: &MQCBD) -> Result<Self> {
        let calls = MQCBDO_START_CALL | MQCBDO_STOP_CALL | MQCBDO_REGISTER_CALL | MQCBDO_DEREGISTER_CALL;
        let known = calls | MQCBDO_EVENT_CALL | MQCBDO_MC_EVENT_CALL | MQCBDO_FAIL_IF_QUIESCING;
        require(cbd.Options.only(known), MQRC_CBD_OPTIONS_ERROR)?;
        if !crate::field::text(&cbd.CallbackName).is_empty() {
            return Err(not_modelled("loading a callback by name"));
        }
        require(!cbd.CallbackFunction.is_null(), MQRC_CALLBACK_ROUTINE_ERROR)?;
        // SAFETY: the MQI defines this field as a pointer to an MQCB_FUNCTION.
        let function = unsafe { std::mem::transmute::<MQPTR, Function>(cbd.CallbackFunction) };
        Ok(Self { function, area: cbd.CallbackArea, options: cbd.Options, suspended: false })
    }
}

/// The context of a call with no message. As on IBM's clients, its Hobj is 0.
fn context(call_type: MQLONG, completion: MQLONG, reason: Reason) -> MQCBC {
    MQCBC {
        StrucId: MQCBC_STRUC_ID,
        Version: MQCBC_VERSION_2,
        CallType: call_type,
        Hobj: MQHO_NONE,
        CallbackArea: ptr::null_mut(),
        ConnectionArea: ptr::null_mut(),
        CompCode: completion,
        Reason: reason,
        State: MQCS_NONE,
        DataLength: 0,
        BufferLength: 0,
        Flags: MQCBCF_NONE,
        ReconnectDelay: 0,
    }
}

impl Connection {
    fn run_handler(&self, handler: &mut Callback, mut context: MQCBC) -> MQCBC {
        context.CallbackArea = handler.area;
        let outer = HANDLING.replace(Some(self.handle));
        // SAFETY: the application registered this function for such calls.
        unsafe {
            (handler.function)(self.handle, ptr::null_mut(), ptr::null_mut(), ptr::null_mut(), &mut context)
        };
        HANDLING.set(outer);
        handler.area = context.CallbackArea;
        context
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

    fn register_handler(&self, cbd: &MQCBD) -> Result<()> {
        let mut slot = self.handler.lock();
        // A failed replacement leaves no handler, and a successful one keeps the old area.
        let old = slot.take();
        let mut handler = Callback::of(cbd)?;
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
    _: MQHOBJ,
    _: PMQVOID,
    _: PMQVOID,
) -> Completion {
    let connection = connection::enter(hconn, Verb::Callback)?;
    // SAFETY: the MQI's contract.
    let cbd = unsafe { Borrowed::<MQCBD>::new(cbd) }?;
    require(connection.channel.shares_conversations, MQRC_ENVIRONMENT_ERROR)?;
    match cbd.CallbackType {
        MQCBT_EVENT_HANDLER => {}
        MQCBT_MESSAGE_CONSUMER => return Err(not_modelled("message consumers")),
        _ => return Err(MQRC_CALLBACK_TYPE_ERROR),
    }
    match operation {
        MQOP_REGISTER => connection.register_handler(&cbd)?,
        MQOP_DEREGISTER => connection.deregister_handler()?,
        MQOP_SUSPEND | MQOP_RESUME => connection.suspend_handler(operation == MQOP_SUSPEND)?,
        _ => return Err(MQRC_OPERATION_ERROR),
    }
    Ok(MQRC_NONE)
}
