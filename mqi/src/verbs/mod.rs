//! One thin wrapper per verb: the only `unsafe` code of the crate.
//!
//! Every wrapper is sound for any argument. Handles are plain numbers that the library checks, and each
//! pointer and length that the library sees is made here, from a borrow that outlives the call.
#![allow(unsafe_code)]

mod callback;
mod connect;
mod handles;
mod library;
mod messages;
mod objects;
mod parameters;
mod properties;

use std::cell::RefCell;
use std::ffi::c_void;

pub(crate) use callback::{CallbackData, CallbackId, Registration};
pub(crate) use handles::PropertyHandles;
pub(crate) use messages::{Accepted, PutRequest};
use mqi_sys::*;
pub(crate) use objects::{ObjectName, SubscribeRequest};

/// One MQ connection handle. A [`Connection`](crate::Connection) goes through many in its life.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    verbs: &'static Verbs,
    handle: MQHCONN,
    /// What MQCONNX gave: the queue manager's identifier for the connection, and a warning.
    pub(crate) id: MessageId,
    pub(crate) warning: Reason,
}

thread_local! {
    static WARNINGS: RefCell<Vec<Error>> = const { RefCell::new(Vec::new()) };
}

fn note_warning(verb: Verb, reason: Reason) -> Reason {
    _ = WARNINGS.try_with(|warnings| warnings.borrow_mut().push(Error::call(verb, reason)));
    reason
}

/// The warnings of the calls that this thread has made since it last asked.
pub(crate) fn take_warnings() -> Vec<Error> {
    WARNINGS.try_with(RefCell::take).unwrap_or_default()
}

/// Calls a verb with its completion code and reason appended. Gives the warning, or `Reason::NONE`.
macro_rules! call {
    ($verbs:expr, $verb:ident($($argument:expr),*)) => {{
        let (mut code, mut reason) = (mqi_sys::MQCC_FAILED, mqi_sys::MQRC_UNEXPECTED_ERROR);
        ($verbs.$verb)($($argument,)* &mut code, &mut reason);
        match code {
            mqi_sys::MQCC_OK => Ok(crate::types::Reason::NONE),
            mqi_sys::MQCC_WARNING => Ok(crate::verbs::note_warning(crate::types::Verb::$verb, crate::types::Reason(reason))),
            _ => Err(crate::types::Error::call(crate::types::Verb::$verb, crate::types::Reason(reason))),
        }
    }};
}
use call;

use crate::types::{Ccsid, Error, Library, MessageId, Reason, Result, Verb};

/// `Copy` rules out a reference to a reference, which would compile and pass the wrong address.
fn void<T: Copy>(value: &mut T) -> *mut c_void {
    std::ptr::from_mut(value).cast()
}

/// A pointer for data that the library only reads, although its signature does not say so.
fn input(bytes: &[u8]) -> *mut c_void {
    if bytes.is_empty() { std::ptr::null_mut() } else { bytes.as_ptr().cast_mut().cast() }
}

fn length(length: usize) -> Result<MQLONG> {
    MQLONG::try_from(length)
        .map_err(|_| Error::invalid(format_args!("{length} bytes are more than MQ can take")))
}

/// A variable-length input string. It is valid for as long as `text` is.
fn variable(text: &str) -> Result<MQCHARV> {
    Ok(MQCHARV {
        VSPtr: input(text.as_bytes()),
        VSLength: length(text.len())?,
        VSCCSID: Ccsid::UTF_8.0,
        ..MQCHARV::DEFAULT
    })
}

impl Link {
    pub(crate) fn unconnected(library: Library) -> Self {
        Self { verbs: library.verbs, handle: MQHC_UNUSABLE_HCONN, id: MessageId::NONE, warning: Reason::NONE }
    }

    pub(crate) fn is_connected(self) -> bool {
        self.handle != MQHC_UNUSABLE_HCONN
    }

    pub(crate) fn raw(self) -> (&'static Verbs, MQHCONN) {
        (self.verbs, self.handle)
    }

    /// Gives MQ's warning, if any.
    pub(crate) fn commit(self) -> Result<Reason> {
        // SAFETY: the verb takes only the handle.
        match unsafe { call!(self.verbs, MQCMIT(self.handle)) }? {
            // MQ can report a backout as a mere warning.
            Reason::BACKED_OUT => Err(Error::call(Verb::MQCMIT, Reason::BACKED_OUT)),
            warning => Ok(warning),
        }
    }

    pub(crate) fn back_out(self) -> Result<()> {
        // SAFETY: the verb takes only the handle.
        unsafe { call!(self.verbs, MQBACK(self.handle)) }.map(drop)
    }

    pub(crate) fn status(self, kind: MQLONG) -> Result<MQSTS> {
        let mut status = MQSTS::DEFAULT;
        // SAFETY: `status` is a whole MQSTS, and at version 1 the library follows none of its pointers.
        unsafe { call!(self.verbs, MQSTAT(self.handle, kind, void(&mut status))) }?;
        Ok(status)
    }

    /// Backs out first, because MQDISC commits.
    pub(crate) fn disconnect(&mut self) -> Result<()> {
        if !self.is_connected() {
            return Ok(());
        }
        let mut backed_out = self.back_out();
        // After a started connection fails, MQ answers 2500 for a moment.
        for _ in 0..100 {
            if backed_out.as_ref().is_err_and(|error| error.is(Reason(MQRC_HCONN_ASYNC_ACTIVE))) {
                std::thread::sleep(std::time::Duration::from_millis(20));
                backed_out = self.back_out();
            }
        }
        let mut handle = std::mem::replace(&mut self.handle, MQHC_UNUSABLE_HCONN);
        if let Err(error) = backed_out
            && !error.is_interruption()
        {
            // Work may still be open. Leaking the handle leaves it for the end of the process to back out.
            return Err(error);
        }
        // SAFETY: `handle` is a live local.
        unsafe { call!(self.verbs, MQDISC(&mut handle)) }.map(drop)
    }
}
