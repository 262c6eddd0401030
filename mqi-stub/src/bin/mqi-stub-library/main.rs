//! The stub's client library under IBM's symbol names.
//!
//! It is a crate of its own so that Rust tests, which link `mqi-stub`, never carry symbols that could shadow IBM's.
//! `cargo install` installs only programs, so it is declared as one, and `build.rs` has it linked as a shared
//! library. Only `mqi-stub run` gives the file IBM's names.
#![no_main]

use mqi_sys::*;

macro_rules! export {
    ($($verb:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $verb($($argument: $type,)* completion: PMQLONG, reason: PMQLONG) {
            // SAFETY: the caller keeps the MQI's contract.
            unsafe { (mqi_stub::verbs().$verb)($($argument,)* completion, reason) }
        }
    )*};
}

export! {
    MQCONN(name: PMQCHAR, hconn: PMQHCONN);
    MQCONNX(name: PMQCHAR, cno: PMQCNO, hconn: PMQHCONN);
    MQDISC(hconn: PMQHCONN);
    MQOPEN(hconn: MQHCONN, od: PMQVOID, options: MQLONG, hobj: PMQHOBJ);
    MQCLOSE(hconn: MQHCONN, hobj: PMQHOBJ, options: MQLONG);
    MQPUT(hconn: MQHCONN, hobj: MQHOBJ, md: PMQVOID, pmo: PMQVOID, length: MQLONG, data: PMQVOID);
    MQPUT1(hconn: MQHCONN, od: PMQVOID, md: PMQVOID, pmo: PMQVOID, length: MQLONG, data: PMQVOID);
    MQGET(hconn: MQHCONN, hobj: MQHOBJ, md: PMQVOID, gmo: PMQVOID, room: MQLONG, data: PMQVOID,
        length: PMQLONG);
    MQINQ(hconn: MQHCONN, hobj: MQHOBJ, count: MQLONG, selectors: PMQLONG, integer_count: MQLONG,
        integers: PMQLONG, text_length: MQLONG, text: PMQCHAR);
    MQSET(hconn: MQHCONN, hobj: MQHOBJ, count: MQLONG, selectors: PMQLONG, integer_count: MQLONG,
        integers: PMQLONG, text_length: MQLONG, text: PMQCHAR);
    MQBEGIN(hconn: MQHCONN, bo: PMQVOID);
    MQCMIT(hconn: MQHCONN);
    MQBACK(hconn: MQHCONN);
    MQSTAT(hconn: MQHCONN, status_type: MQLONG, sts: PMQVOID);
    MQSUB(hconn: MQHCONN, sd: PMQVOID, hobj: PMQHOBJ, hsub: PMQHOBJ);
    MQSUBRQ(hconn: MQHCONN, hsub: MQHOBJ, action: MQLONG, sro: PMQVOID);
    MQCB(hconn: MQHCONN, operation: MQLONG, cbd: PMQVOID, hobj: MQHOBJ, md: PMQVOID, gmo: PMQVOID);
    MQCTL(hconn: MQHCONN, operation: MQLONG, ctlo: PMQVOID);
    MQCRTMH(hconn: MQHCONN, cmho: PMQVOID, hmsg: PMQHMSG);
    MQDLTMH(hconn: MQHCONN, hmsg: PMQHMSG, dmho: PMQVOID);
    MQSETMP(hconn: MQHCONN, hmsg: MQHMSG, smpo: PMQVOID, name: PMQVOID, pd: PMQVOID, type_code: MQLONG,
        length: MQLONG, value: PMQVOID);
    MQINQMP(hconn: MQHCONN, hmsg: MQHMSG, impo: PMQVOID, name: PMQVOID, pd: PMQVOID, type_code: PMQLONG,
        room: MQLONG, value: PMQVOID, length: PMQLONG);
    MQDLTMP(hconn: MQHCONN, hmsg: MQHMSG, dmpo: PMQVOID, name: PMQVOID);
    MQBUFMH(hconn: MQHCONN, hmsg: MQHMSG, bmho: PMQVOID, md: PMQVOID, room: MQLONG, data: PMQVOID,
        length: PMQLONG);
    MQMHBUF(hconn: MQHCONN, hmsg: MQHMSG, mhbo: PMQVOID, name: PMQVOID, md: PMQVOID, room: MQLONG,
        data: PMQVOID, length: PMQLONG);
}
