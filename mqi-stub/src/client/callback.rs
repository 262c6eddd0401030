//! A function that the application has registered, and which one a thread is inside.

use std::cell::Cell;
use std::ptr;

use mqi_sys::*;

use crate::reason::{Options, Reason, Result, not_modelled, require};

type Function = unsafe extern "C" fn(MQHCONN, PMQVOID, PMQVOID, PMQVOID, PMQCBC);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Handler,
    Consumer,
}

thread_local! {
    /// The callback that this thread is running.
    pub(super) static RUNNING: Cell<Option<(MQHCONN, Role)>> = const { Cell::new(None) };
}

/// Which kind of the connection's callbacks this thread is inside, if any.
pub(super) fn role_on(connection: MQHCONN) -> Option<Role> {
    RUNNING.get().filter(|&(handle, _)| handle == connection).map(|(_, role)| role)
}

#[derive(Clone, Copy)]
pub(super) struct Callback {
    pub function: Function,
    pub area: MQPTR,
    pub options: MQLONG,
    pub suspended: bool,
}

// SAFETY: whoever registers a callback accepts that MQ calls it, with its area, on other threads.
unsafe impl Send for Callback {}

impl Callback {
    pub(super) fn of(cbd: &MQCBD) -> Result<Self> {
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
pub(super) fn context(call_type: MQLONG, completion: MQLONG, reason: Reason) -> MQCBC {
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
