//! The way back from the library into Rust.
//!
//! The library holds a number, never a pointer. A call that comes late, even after MQDISC, finds nothing
//! under its number and is dropped. Object handles play no part, since events can come with a handle of 0.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::{Arc, Mutex};

use mqi_sys::*;

use super::{Link, call, void};
use crate::types::{Reason, Result, lock, unique_number};

pub(crate) enum CallbackData<'a> {
    /// `delay` is the coming wait of MQ's reconnection in milliseconds, which the callback may overwrite.
    Event {
        reason: Reason,
        state: MQLONG,
        delay: &'a mut MQLONG,
    },
    Message {
        warning: Reason,
        descriptor: &'a MQMD,
        properties: MQHMSG,
        body: &'a [u8],
    },
}

pub(crate) type Callback = Arc<dyn Fn(CallbackData<'_>) + Send + Sync>;

static CALLBACKS: Mutex<BTreeMap<usize, Callback>> = Mutex::new(BTreeMap::new());

/// Keeps a callback reachable until it is dropped.
pub(crate) struct Registration(pub(crate) CallbackId);

#[derive(Clone, Copy)]
pub(crate) struct CallbackId(usize);

impl Registration {
    pub(crate) fn new(callback: Callback) -> Self {
        let number = unique_number() as usize;
        lock(&CALLBACKS).insert(number, callback);
        Self(CallbackId(number))
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // Dropped after the lock is released, because the closure may own other registrations.
        let _callback = lock(&CALLBACKS).remove(&self.0.0);
    }
}

impl CallbackId {
    fn descriptor(self, kind: MQLONG) -> MQCBD {
        MQCBD {
            CallbackType: kind,
            Options: MQCBDO_EVENT_CALL,
            CallbackArea: ptr::without_provenance_mut(self.0),
            CallbackFunction: trampoline as *mut c_void,
            ..MQCBD::DEFAULT
        }
    }
}

impl Link {
    pub(crate) fn register_event_handler(self, callback: CallbackId) -> Result<Reason> {
        let (mut descriptor, none) = (callback.descriptor(MQCBT_EVENT_HANDLER), ptr::null_mut());
        // SAFETY: the descriptor is a live local, and `trampoline` may be called at any time.
        // An event handler takes no MQMD or MQGMO.
        unsafe {
            call!(
                self.verbs,
                MQCB(self.handle, MQOP_REGISTER, void(&mut descriptor), MQHO_UNUSABLE_HOBJ, none, none)
            )
        }
    }

    /// Registers, suspends, resumes or deregisters the consumer of `object`.
    pub(crate) fn manage_consumer(
        self,
        operation: MQLONG,
        callback: CallbackId,
        object: MQHOBJ,
        mut message: MQMD,
        mut options: MQGMO,
    ) -> Result<Reason> {
        let mut descriptor = callback.descriptor(MQCBT_MESSAGE_CONSUMER);
        let (descriptor, message, options) = (void(&mut descriptor), void(&mut message), void(&mut options));
        // SAFETY: the structures are live locals that the library copies; `trampoline` may be called at any time.
        unsafe { call!(self.verbs, MQCB(self.handle, operation, descriptor, object, message, options)) }
    }

    pub(crate) fn control(self, operation: MQLONG) -> Result<Reason> {
        let mut options = MQCTLO::DEFAULT;
        // SAFETY: `options` is a whole MQCTLO.
        unsafe { call!(self.verbs, MQCTL(self.handle, operation, void(&mut options))) }
    }
}

/// # Safety
///
/// Each pointer is null, or valid for the call and as long as its own version and length fields say.
unsafe extern "C" fn trampoline(
    _: MQHCONN,
    descriptor: *mut MQMD,
    options: *mut MQGMO,
    buffer: *mut u8,
    context: *mut MQCBC,
) {
    // SAFETY: the library keeps the promise above.
    let outcome =
        catch_unwind(AssertUnwindSafe(|| unsafe { dispatch(descriptor, options, buffer, context) }));
    // Dropping a panic's payload can panic again, and nothing may unwind into C.
    std::mem::forget(outcome);
}

/// # Safety
///
/// As for [`trampoline`].
unsafe fn dispatch(descriptor: *mut MQMD, options: *mut MQGMO, buffer: *mut u8, context: *mut MQCBC) {
    // SAFETY: the context is null, or as long as its version says.
    let Some(call) =
        (unsafe { read_versioned(context, MQCBC::default(), &[MQCBC_LENGTH_1, MQCBC_LENGTH_2]) })
    else {
        return;
    };
    let Some(callback) = lock(&CALLBACKS).get(&call.CallbackArea.addr()).cloned() else { return };
    let reason = Reason(call.Reason);
    match call.CallType {
        MQCBCT_MSG_REMOVED => {
            let option_lengths = [MQGMO_LENGTH_1, MQGMO_LENGTH_2, MQGMO_LENGTH_3, MQGMO_LENGTH_4];
            // SAFETY: each structure is as long as its version says.
            let (descriptor, options) = unsafe {
                (
                    read_versioned(descriptor, MQMD::DEFAULT, &[MQMD_LENGTH_1, MQMD_LENGTH_2])
                        .unwrap_or_default(),
                    read_versioned(options, MQGMO::DEFAULT, &option_lengths).unwrap_or_default(),
                )
            };
            // DataLength can exceed what was delivered, and z/OS leaves ReturnedLength undefined.
            let delivered =
                if options.ReturnedLength >= 0 { options.ReturnedLength } else { call.DataLength };
            let body = match usize::try_from(delivered.min(call.BufferLength)) {
                // SAFETY: the buffer holds `BufferLength` bytes, of which the library filled at least `length`.
                Ok(length) if !buffer.is_null() => unsafe { std::slice::from_raw_parts(buffer, length) },
                _ => &[],
            };
            callback(CallbackData::Message {
                warning: reason,
                descriptor: &descriptor,
                properties: options.MsgHandle,
                body,
            });
        }
        MQCBCT_EVENT_CALL | MQCBCT_MSG_NOT_REMOVED => {
            let mut delay = call.ReconnectDelay;
            callback(CallbackData::Event { reason, state: call.State, delay: &mut delay });
            if call.Version >= MQCBC_VERSION_2 && delay != call.ReconnectDelay {
                // SAFETY: `context` is not null, and from version 2 it has this field, which is ours to write.
                unsafe { (*context).ReconnectDelay = delay };
            }
        }
        _ => {}
    }
}

/// Copies over `whole` as much of a structure as its version holds. `lengths` starts at version 1.
///
/// # Safety
///
/// `T` is an MQI structure that starts with StrucId and Version, and no entry of `lengths` exceeds its size.
/// `source` is null, or valid for the length of the version that it states.
unsafe fn read_versioned<T: Copy>(source: *const T, mut whole: T, lengths: &[MQLONG]) -> Option<T> {
    if source.is_null() {
        return None;
    }
    // SAFETY: Version is the second four-byte field, and the copy stays within both structures.
    unsafe {
        let version = source.cast::<MQLONG>().add(1).read_unaligned();
        let length = lengths[(version.max(1) as usize).min(lengths.len()) - 1] as usize;
        ptr::copy_nonoverlapping(source.cast::<u8>(), ptr::from_mut(&mut whole).cast(), length);
    }
    Some(whole)
}
