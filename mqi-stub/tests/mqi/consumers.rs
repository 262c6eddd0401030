//! MQCB and MQCTL.

use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use mqi_stub::Cluster;
use mqi_sys::*;

use crate::raw::*;

const QUEUE: &str = "DEV.QUEUE.1";
const EVERY_CALL: MQLONG =
    MQCBDO_REGISTER_CALL | MQCBDO_START_CALL | MQCBDO_STOP_CALL | MQCBDO_DEREGISTER_CALL;

/// The call type, Hobj and reason of a call.
type Heard = (MQLONG, MQHOBJ, MQLONG);
type Closure = Box<dyn Fn(MQHCONN, &MQCBC) + Send>;

unsafe extern "C" fn call_closure(hconn: MQHCONN, _: PMQVOID, _: PMQVOID, _: PMQVOID, context: PMQCBC) {
    // SAFETY: the area is a leaked closure.
    unsafe { (*(*context).CallbackArea.cast::<Closure>())(hconn, &*context) }
}

/// Registers a consumer that commits each message. Returns a function that waits for its next call.
fn consume(client: &Client, queue: MQHOBJ, wait: MQLONG) -> impl Fn() -> Heard + use<> {
    let (sender, calls): (_, Receiver<Heard>) = channel();
    let closure: Closure = Box::new(move |hconn, context| {
        let commit = if context.CallType == MQCBCT_MSG_REMOVED { call!(MQCMIT(hconn)) } else { Ok(()) };
        let _ = sender.send((context.CallType, context.Hobj, commit.err().unwrap_or(context.Reason)));
    });
    let area = void(Box::leak(Box::new(closure)));
    let mut cbd = MQCBD {
        CallbackFunction: call_closure as MQPTR,
        CallbackArea: area,
        Options: EVERY_CALL,
        ..MQCBD::DEFAULT
    };
    let mut gmo = MQGMO { Options: MQGMO_WAIT | MQGMO_SYNCPOINT, WaitInterval: wait, ..MQGMO::DEFAULT };
    call!(MQCB(
        client.hconn,
        MQOP_REGISTER,
        void(&mut cbd),
        queue,
        void(&mut { MQMD::DEFAULT }),
        void(&mut gmo)
    ))
    .unwrap();
    assert_eq!(calls.try_recv(), Ok((MQCBCT_REGISTER_CALL, 0, 0)));
    move || calls.recv_timeout(Duration::from_secs(60)).unwrap()
}

fn control(client: &Client, operation: MQLONG) -> Result {
    call!(MQCTL(client.hconn, operation, void(&mut { MQCTLO::DEFAULT })))
}

#[test]
fn a_started_connection_takes_calls_only_from_its_callbacks() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let queue = client.open_both_ways(QUEUE);
    let next = consume(&client, queue, MQWI_UNLIMITED);
    assert_eq!(control(&client, MQOP_RESUME), Err(MQRC_OPERATION_NOT_ALLOWED));
    control(&client, MQOP_START).unwrap();
    assert_eq!(next(), (MQCBCT_START_CALL, 0, 0));

    for _ in 0..200 {
        assert_eq!(client.commit(), Err(MQRC_HCONN_ASYNC_ACTIVE));
        control(&client, MQOP_SUSPEND).unwrap();
        client.put(queue, MQMD::DEFAULT, 0, "").unwrap();
        control(&client, MQOP_RESUME).unwrap();
        assert_eq!(next(), (MQCBCT_MSG_REMOVED, queue, 0));
    }
    control(&client, MQOP_STOP).unwrap();
    client.close(queue, MQCO_NONE).unwrap();
    assert_eq!([next(), next()], [(MQCBCT_STOP_CALL, 0, 0), (MQCBCT_DEREGISTER_CALL, MQHO_UNUSABLE_HOBJ, 0)]);
    assert_eq!(control(&client, MQOP_START_WAIT), Err(MQRC_NO_CALLBACKS_ACTIVE));
}

#[test]
fn events_reach_their_consumer_without_an_object_handle() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let impatient = consume(&client, client.open_both_ways(QUEUE), 0);
    let patient = consume(&client, client.open_both_ways("DEV.QUEUE.2"), MQWI_UNLIMITED);
    control(&client, MQOP_START).unwrap();
    assert_eq!(
        [impatient(), impatient()],
        [(MQCBCT_START_CALL, 0, 0), (MQCBCT_EVENT_CALL, 0, MQRC_NO_MSG_AVAILABLE)]
    );
    cluster.kill("QM1");
    let expected =
        [(MQCBCT_START_CALL, 0, 0), (MQCBCT_EVENT_CALL, 0, MQRC_CONNECTION_BROKEN), (MQCBCT_STOP_CALL, 0, 0)];
    assert_eq!([patient(), patient(), patient()], expected);
    drop(client);
    assert_eq!(patient(), (MQCBCT_DEREGISTER_CALL, 0, 0));
}

#[test]
fn a_consumer_carries_on_after_a_reconnection() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, MQCNO_RECONNECT);
    let queue = client.open_both_ways(QUEUE);
    let next = consume(&client, queue, MQWI_UNLIMITED);
    control(&client, MQOP_START).unwrap();
    next();
    for _ in 0..50 {
        cluster.cut_connections("QM1");
        let sender = Client::new(&cluster, 0);
        sender.put(sender.open_both_ways(QUEUE), MQMD::DEFAULT, 0, "").unwrap();
        assert_eq!(next(), (MQCBCT_MSG_REMOVED, queue, 0));
    }
}
