//! The stub's verbs allocate, so those that carry messages are replaced by some that only note their buffers.

use std::cell::Cell;
use std::sync::LazyLock;

use mqi::sys::*;
use mqi::{Connection, Library, Queue};
use mqi_stub::Cluster;

thread_local! {
    pub(super) static PUT_FROM: Cell<*const u8> = Cell::default();
    pub(super) static GOT_INTO: Cell<*const u8> = Cell::default();
    static LAST_PUT: Cell<(MQLONG, MQCHAR8)> = Cell::default();
}

static VERBS: LazyLock<Verbs> = LazyLock::new(|| Verbs {
    MQPUT: put,
    MQGET: get,
    MQINQMP: no_property,
    MQCMIT: commit,
    ..*mqi_stub::verbs()
});

pub(super) fn open() -> (Cluster, Connection, Queue) {
    let cluster = Cluster::single().unwrap();
    // SAFETY: the replacements use no handle, and use their pointers as IBM documents.
    let library = unsafe { Library::from_verbs(&VERBS) };
    let (connection, queue) = super::open(&cluster.connect_options().library(library));
    (cluster, connection, queue)
}

unsafe extern "C" fn put(
    _: MQHCONN,
    _: MQHOBJ,
    descriptor: PMQVOID,
    _: PMQVOID,
    length: MQLONG,
    data: PMQVOID,
    completion: PMQLONG,
    reason: PMQLONG,
) {
    PUT_FROM.set(data.cast());
    // SAFETY: MQPUT's contract.
    unsafe {
        LAST_PUT.set((length, (*descriptor.cast::<MQMD>()).Format));
        (*completion, *reason) = (MQCC_OK, MQRC_NONE);
    }
}

unsafe extern "C" fn get(
    _: MQHCONN,
    _: MQHOBJ,
    descriptor: PMQVOID,
    _: PMQVOID,
    room: MQLONG,
    data: PMQVOID,
    length: PMQLONG,
    completion: PMQLONG,
    reason: PMQLONG,
) {
    GOT_INTO.set(data.cast());
    // SAFETY: MQGET's contract.
    unsafe {
        (*length, (*descriptor.cast::<MQMD>()).Format) = LAST_PUT.get();
        data.cast::<u8>().write_bytes(b'm', room.min(*length) as usize);
        (*completion, *reason) =
            if room < *length { (MQCC_WARNING, MQRC_TRUNCATED_MSG_FAILED) } else { (MQCC_OK, MQRC_NONE) };
    }
}

unsafe extern "C" fn no_property(
    _: MQHCONN,
    _: MQHMSG,
    _: PMQVOID,
    _: PMQVOID,
    _: PMQVOID,
    _: PMQLONG,
    _: MQLONG,
    _: PMQVOID,
    _: PMQLONG,
    completion: PMQLONG,
    reason: PMQLONG,
) {
    // SAFETY: MQINQMP's contract.
    unsafe { (*completion, *reason) = (MQCC_FAILED, MQRC_PROPERTY_NOT_AVAILABLE) };
}

unsafe extern "C" fn commit(_: MQHCONN, completion: PMQLONG, reason: PMQLONG) {
    // SAFETY: MQCMIT's contract.
    unsafe { (*completion, *reason) = (MQCC_OK, MQRC_NONE) };
}
