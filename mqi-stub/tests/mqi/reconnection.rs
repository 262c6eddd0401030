//! Outages, and what becomes of the calls that they catch.

use std::time::Duration;

use mqi_stub::{Cluster, Fault, Quirks, Verb};
use mqi_sys::*;

use crate::raw::*;

const QUEUE: &str = "DEV.QUEUE.1";

fn inject(cluster: &Cluster, verb: Verb, fault: Fault) {
    cluster.intercept(move |call| if call.verb == verb { fault } else { Fault::Pass });
}

#[test]
fn a_kill_keeps_committed_persistent_messages_and_handles_come_back() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, MQCNO_RECONNECT);
    let queue = client.open_both_ways(QUEUE);
    client.open_both_ways("SYSTEM.DEFAULT.MODEL.QUEUE");
    let queues = cluster.queues("QM1");
    client.put(queue, MQMD::DEFAULT, 0, "fleeting").unwrap();
    client.put(queue, persistent(), 0, "kept").unwrap();
    client.put(queue, persistent(), MQPMO_SYNCPOINT, "uncommitted").unwrap();

    cluster.kill("QM1");
    client.await_event(MQRC_RECONNECTING);
    assert_eq!(client.status(MQSTAT_TYPE_RECONNECTION).Reason, MQRC_CONNECTION_BROKEN);
    cluster.start("QM1");

    assert_eq!(client.commit(), Err(MQRC_BACKED_OUT));
    assert_eq!(client.get(queue, 0).as_deref(), Ok("kept"));
    assert_eq!(client.get(queue, 0), Err(MQRC_NO_MSG_AVAILABLE));
    assert_eq!(cluster.queues("QM1"), queues);
}

#[test]
fn an_interrupted_commit_may_or_may_not_have_happened() {
    let faults =
        [(Fault::CutBefore, 0), (Fault::CutAfter, 1), (Fault::CutDuring(Duration::from_millis(50)), 1)];
    for (fault, depth) in faults {
        for (reconnect, reason) in [(MQCNO_RECONNECT, MQRC_CALL_INTERRUPTED), (0, MQRC_CONNECTION_BROKEN)] {
            let cluster = Cluster::single().unwrap();
            let client = Client::new(&cluster, reconnect);
            client.put(client.open_both_ways(QUEUE), persistent(), MQPMO_SYNCPOINT, "").unwrap();
            inject(&cluster, Verb::Commit, fault);
            assert_eq!(client.commit(), Err(reason));
            cluster.wait_until(|status| status.connections().all(|connection| !connection.in_transaction));
            assert_eq!(cluster.depth("QM1", QUEUE), depth, "{fault:?}");
        }
    }
}

#[test]
fn each_reading_is_played() {
    for quirks in Quirks::readings() {
        let cluster = Cluster::builder().quirks(quirks).build().unwrap();
        let client = Client::new(&cluster, MQCNO_RECONNECT);
        let queue = client.open_both_ways(QUEUE);
        let put = |options| client.put(queue, MQMD::DEFAULT, options, "").err();

        put(MQPMO_SYNCPOINT);
        cluster.cut_connections("QM1");
        assert_eq!(put(MQPMO_SYNCPOINT), Some(MQRC_BACKED_OUT));
        assert_eq!(put(MQPMO_SYNCPOINT).is_some(), quirks.backed_out_repeats);
        client.back().unwrap();

        inject(&cluster, Verb::Put, Fault::CutAfter);
        assert_eq!(put(MQPMO_SYNCPOINT).is_some(), quirks.empty_unit_is_backed_out);
        client.back().unwrap();
        assert_eq!(put(MQPMO_NO_SYNCPOINT), None);
        assert_eq!(cluster.depth("QM1", QUEUE), 1 + usize::from(quirks.resends_interrupted_put));
    }
}

#[test]
fn reconnection_gives_up_at_its_timeout() {
    let cluster =
        Cluster::builder().client_ini("CHANNELS:\n DefRecon=YES\n MQReconnectTimeout=0").build().unwrap();
    let client = Client::new(&cluster, 0);
    cluster.kill("QM1");
    assert_eq!(client.commit(), Err(MQRC_RECONNECT_FAILED));
    client.await_event(MQRC_RECONNECT_FAILED);
    assert_eq!(client.status(MQSTAT_TYPE_RECONNECTION_ERROR).Reason, MQRC_RECONNECT_TIMED_OUT);
}

#[test]
fn a_stop_waits_for_clients_and_a_stop_with_r_moves_them() {
    let cluster = Cluster::uniform(2).unwrap();
    let client = Client::new(&cluster, 0);
    let queue = client.open_both_ways("REQQ");
    let host = || text(&client.status(MQSTAT_TYPE_RECONNECTION).ObjectName);
    let first = host();
    cluster.stop_reconnect(&first);
    client.await_event(MQRC_RECONNECTED);
    let second = host();
    assert_ne!(first, second);

    std::thread::scope(|scope| {
        scope.spawn(|| {
            cluster.wait_until(|status| status.connections().any(|connection| connection.waiting));
            cluster.stop(&second);
        });
        assert_eq!(client.get(queue, MQGMO_WAIT | MQGMO_FAIL_IF_QUIESCING), Err(MQRC_Q_MGR_QUIESCING));
    });
    assert!(cluster.status().member(&second).running);
    drop(client);
    assert!(!cluster.status().member(&second).running);
}

#[test]
fn a_first_connect_says_why_it_failed() {
    let cluster = Cluster::builder().user("app", "secret").build().unwrap();
    let failure = |name| Client::connect(&cluster, name, options(MQCNO_RECONNECT)).err();
    assert_eq!(failure("QM1"), Some(MQRC_NOT_AUTHORIZED));
    assert_eq!(failure("QM2"), Some(MQRC_Q_MGR_NAME_ERROR));
    cluster.standby("QM1");
    assert_eq!(failure("QM1"), Some(MQRC_STANDBY_Q_MGR));
    cluster.kill("QM1");
    assert_eq!(failure("QM1"), Some(MQRC_HOST_NOT_AVAILABLE));
    assert_eq!(failure("*ANY_QM"), Some(MQRC_Q_MGR_NOT_AVAILABLE));
}

#[test]
fn a_message_for_a_member_that_is_down_waits_and_one_for_no_queue_is_dead_lettered() {
    let cluster = Cluster::uniform(2).unwrap();
    let client = Client::connect(&cluster, "QMGR1", options(0)).unwrap();
    cluster.kill("QMGR2");
    for name in [QUEUE, "GONE"] {
        let mut od = MQOD { ObjectName: padded(name), ObjectQMgrName: padded("QMGR2"), ..MQOD::DEFAULT };
        client.put(client.open_with(&mut od, MQOO_OUTPUT).unwrap(), MQMD::DEFAULT, 0, "").unwrap();
    }
    assert_eq!(cluster.depth("QMGR2", QUEUE), 0);
    cluster.start("QMGR2");
    assert_eq!(text(&cluster.messages("QMGR2", QUEUE)[0].md.ReplyToQMgr), "QMGR1");
    assert_eq!(cluster.messages("QMGR2", "DEV.DEAD.LETTER.QUEUE")[0].body.len(), 172);
}
