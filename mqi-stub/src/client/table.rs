//! The C entry points.

use std::panic::{AssertUnwindSafe, catch_unwind};

use mqi_sys::*;

use super::{buffers, callbacks, connect, consumers, get, objects, properties, put, status, subscriptions};
use crate::reason::Completion;

/// Runs a verb and reports its end the way the MQI does.
unsafe fn complete(completion_code: PMQLONG, reason_code: PMQLONG, verb: impl FnOnce() -> Completion) {
    if completion_code.is_null() || reason_code.is_null() {
        return;
    }
    let (completion, reason) = match catch_unwind(AssertUnwindSafe(verb)) {
        Ok(Ok(MQRC_NONE)) => (MQCC_OK, MQRC_NONE),
        Ok(Ok(warning)) => (MQCC_WARNING, warning),
        Ok(Err(failure)) => (MQCC_FAILED, failure),
        Err(_) => (MQCC_FAILED, MQRC_UNEXPECTED_ERROR),
    };
    // SAFETY: both are output parameters of every verb.
    unsafe {
        completion_code.write_unaligned(completion);
        reason_code.write_unaligned(reason);
    }
}

macro_rules! table {
    ($($verb:ident => $function:expr, ($($argument:ident: $type:ty),*);)*) => {
        pub(crate) static VERBS: Verbs = Verbs {$(
            $verb: {
                unsafe extern "C" fn entry($($argument: $type,)* completion: PMQLONG, reason: PMQLONG) {
                    // SAFETY: the caller keeps the MQI's contract.
                    unsafe { complete(completion, reason, || $function($($argument),*)) }
                }
                entry
            },
        )*};
    };
}

table! {
    MQCONN => connect::mqconn, (name: PMQCHAR, hconn: PMQHCONN);
    MQCONNX => connect::mqconnx, (name: PMQCHAR, cno: PMQCNO, hconn: PMQHCONN);
    MQDISC => connect::mqdisc, (hconn: PMQHCONN);
    MQOPEN => objects::mqopen, (hconn: MQHCONN, od: PMQVOID, options: MQLONG, hobj: PMQHOBJ);
    MQCLOSE => objects::mqclose, (hconn: MQHCONN, hobj: PMQHOBJ, options: MQLONG);
    MQPUT => put::mqput, (hconn: MQHCONN, hobj: MQHOBJ, md: PMQVOID, pmo: PMQVOID, length: MQLONG, data: PMQVOID);
    MQPUT1 => put::mqput1, (hconn: MQHCONN, od: PMQVOID, md: PMQVOID, pmo: PMQVOID, length: MQLONG, data: PMQVOID);
    MQGET => get::mqget,
        (hconn: MQHCONN, hobj: MQHOBJ, md: PMQVOID, gmo: PMQVOID, room: MQLONG, data: PMQVOID, length: PMQLONG);
    MQINQ => objects::mqinq, (hconn: MQHCONN, hobj: MQHOBJ, count: MQLONG, selectors: PMQLONG,
        integer_count: MQLONG, integers: PMQLONG, text_length: MQLONG, text: PMQCHAR);
    MQSET => objects::mqset, (hconn: MQHCONN, hobj: MQHOBJ, count: MQLONG, selectors: PMQLONG,
        integer_count: MQLONG, integers: PMQLONG, text_length: MQLONG, text: PMQCHAR);
    MQBEGIN => status::mqbegin, (hconn: MQHCONN, bo: PMQVOID);
    MQCMIT => status::mqcmit, (hconn: MQHCONN);
    MQBACK => status::mqback, (hconn: MQHCONN);
    MQSTAT => status::mqstat, (hconn: MQHCONN, status_type: MQLONG, sts: PMQVOID);
    MQSUB => subscriptions::mqsub, (hconn: MQHCONN, sd: PMQVOID, hobj: PMQHOBJ, hsub: PMQHOBJ);
    MQSUBRQ => subscriptions::mqsubrq, (hconn: MQHCONN, hsub: MQHOBJ, action: MQLONG, sro: PMQVOID);
    MQCB => callbacks::mqcb,
        (hconn: MQHCONN, operation: MQLONG, cbd: PMQVOID, hobj: MQHOBJ, md: PMQVOID, gmo: PMQVOID);
    MQCTL => consumers::mqctl, (hconn: MQHCONN, operation: MQLONG, ctlo: PMQVOID);
    MQCRTMH => properties::mqcrtmh, (hconn: MQHCONN, cmho: PMQVOID, hmsg: PMQHMSG);
    MQDLTMH => properties::mqdltmh, (hconn: MQHCONN, hmsg: PMQHMSG, dmho: PMQVOID);
    MQSETMP => properties::mqsetmp, (hconn: MQHCONN, hmsg: MQHMSG, smpo: PMQVOID, name: PMQVOID, pd: PMQVOID,
        type_code: MQLONG, length: MQLONG, value: PMQVOID);
    MQINQMP => properties::mqinqmp, (hconn: MQHCONN, hmsg: MQHMSG, impo: PMQVOID, name: PMQVOID, pd: PMQVOID,
        type_code: PMQLONG, room: MQLONG, value: PMQVOID, length: PMQLONG);
    MQDLTMP => properties::mqdltmp, (hconn: MQHCONN, hmsg: MQHMSG, dmpo: PMQVOID, name: PMQVOID);
    MQBUFMH => buffers::mqbufmh,
        (hconn: MQHCONN, hmsg: MQHMSG, bmho: PMQVOID, md: PMQVOID, room: MQLONG, data: PMQVOID, length: PMQLONG);
    MQMHBUF => buffers::mqmhbuf, (hconn: MQHCONN, hmsg: MQHMSG, mhbo: PMQVOID, name: PMQVOID,
        md: PMQVOID, room: MQLONG, data: PMQVOID, length: PMQLONG);
}
