//! The stub refuses what a queue manager refuses.

use mqi_stub::{ClientLevel, Cluster, QueueDefinition, Verb};
use mqi_sys::*;

use crate::raw::*;

const QUEUE: &str = "DEV.QUEUE.1";

#[test]
fn structures_and_options_are_checked() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let queue = client.open_both_ways(QUEUE);
    let put = |md, options| client.put(queue, md, options, "").err();
    assert_eq!(put(MQMD { StrucId: *b"OD  ", ..MQMD::DEFAULT }, 0), Some(MQRC_MD_ERROR));
    assert_eq!(put(MQMD { Version: 3, ..MQMD::DEFAULT }, 0), Some(MQRC_MD_ERROR));
    assert_eq!(put(MQMD { Expiry: 0, ..MQMD::DEFAULT }, 0), Some(MQRC_EXPIRY_ERROR));
    assert_eq!(put(MQMD { MsgType: MQMT_REQUEST, ..MQMD::DEFAULT }, 0), Some(MQRC_MISSING_REPLY_TO_Q));
    assert_eq!(put(MQMD::DEFAULT, MQPMO_SYNCPOINT | MQPMO_NO_SYNCPOINT), Some(MQRC_OPTIONS_ERROR));
    assert_eq!(put(MQMD::DEFAULT, MQPMO_SET_ALL_CONTEXT), Some(MQRC_NOT_OPEN_FOR_SET_ALL));
    assert_eq!(client.get(queue, MQGMO_BROWSE_FIRST), Err(MQRC_NOT_OPEN_FOR_BROWSE));
    assert_eq!(client.get(queue, MQGMO_PROPERTIES_IN_HANDLE), Err(MQRC_HMSG_ERROR));
    assert_eq!(client.get(queue, MQGMO_SET_SIGNAL), Err(MQRC_FUNCTION_NOT_SUPPORTED));
    assert_eq!(client.open(QUEUE, MQOO_INPUT_EXCLUSIVE), Err(MQRC_OBJECT_IN_USE));
    assert_eq!(client.open("NONE", MQOO_OUTPUT), Err(MQRC_UNKNOWN_OBJECT_NAME));
    assert_eq!(cluster.calls(Verb::Put), 6);
}

#[test]
fn fields_beyond_the_stated_version_are_neither_read_nor_written() {
    let cluster = Cluster::single().unwrap();
    let client = Client::connect(&cluster, "QM1", MQCNO { Version: 6, ..options(0) }).unwrap();
    assert_eq!(cluster.status().host_of("test"), None);

    let queue = client.open_both_ways(QUEUE);
    let md = client.put(queue, MQMD { GroupId: [7; 24], MsgFlags: -1, ..MQMD::DEFAULT }, 0, "").unwrap();
    assert_eq!(md.GroupId, [7; 24]);
    assert_eq!(cluster.messages("QM1", QUEUE)[0].md.GroupId, [0; 24]);
}

#[test]
fn an_older_client_rejects_newer_structures() {
    let cluster = Cluster::builder().client_level(ClientLevel::V9_2).build().unwrap();
    assert_eq!(Client::connect(&cluster, "QM1", options(0)).err(), Some(MQRC_CNO_ERROR));
    assert_eq!(cluster.connects()[0].version, 8);
}

#[test]
fn a_truncated_get_overwrites_the_descriptor_and_keeps_the_message() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let queue = client.open_both_ways(QUEUE);
    let sent = client.put(queue, MQMD { Format: MQFMT_STRING, ..MQMD::DEFAULT }, 0, b"caf\xe9").unwrap();

    let mut gmo = MQGMO { Options: MQGMO_CONVERT, ..MQGMO::DEFAULT };
    let mut md = MQMD { CodedCharSetId: 1208, ..MQMD::DEFAULT };
    assert_eq!(client.get_with(queue, &mut md, &mut gmo, 2).1, Err(MQRC_TRUNCATED_MSG_FAILED));
    assert_eq!((md.MsgId, md.CodedCharSetId), (sent.MsgId, 819));

    md.CodedCharSetId = 1208;
    assert_eq!(
        client.get_with(queue, &mut md, &mut gmo, 4),
        (b"caf\xe9".to_vec(), Err(MQRC_CONVERTED_MSG_TOO_BIG))
    );
    assert_eq!(cluster.depth("QM1", QUEUE), 0);
}

#[test]
fn disconnecting_commits() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    client.put(client.open_both_ways(QUEUE), MQMD::DEFAULT, MQPMO_SYNCPOINT, "half").unwrap();
    assert_eq!(cluster.depth("QM1", QUEUE), 0);
    drop(client);
    assert_eq!((cluster.depth("QM1", QUEUE), cluster.live_connections()), (1, 0));
}

#[test]
fn an_unshared_handle_belongs_to_its_thread() {
    let cluster = Cluster::single().unwrap();
    let unshared = MQCNO { Options: MQCNO_NONE, ..options(0) };
    let client = Client::connect(&cluster, "QM1", unshared).unwrap();
    let hconn = client.hconn;
    assert_eq!(std::thread::spawn(move || call!(MQCMIT(hconn))).join().unwrap(), Err(MQRC_HCONN_ERROR));
    assert_eq!(Client::connect(&cluster, "QM1", unshared).err(), Some(MQRC_ALREADY_CONNECTED));
}

#[test]
fn a_temporary_queue_refuses_persistent_messages_and_goes_with_its_handle() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let before = cluster.queues("QM1");
    let queue = client.open_both_ways("SYSTEM.DEFAULT.MODEL.QUEUE");
    assert_eq!(client.put(queue, persistent(), 0, "").err(), Some(MQRC_PERSISTENT_NOT_ALLOWED));
    client.close(queue, MQCO_NONE).unwrap();
    assert_eq!(cluster.queues("QM1"), before);
    assert_eq!(client.open_both_ways(QUEUE), queue, "handle numbers are reused");
}

#[test]
fn a_failed_asynchronous_put_fails_the_commit_only_if_it_is_persistent() {
    let small = QueueDefinition::local("SMALL").max_depth(1);
    for (definition, persistence, commit, depth) in [
        (small.clone(), MQPER_PERSISTENT, Err(MQRC_BACKED_OUT), 0),
        (small.clone().persistent(), MQPER_PERSISTENCE_AS_Q_DEF, Err(MQRC_BACKED_OUT), 0),
        (small.clone().persistent(), MQPER_NOT_PERSISTENT, Ok(()), 1),
        (small, MQPER_PERSISTENCE_AS_Q_DEF, Ok(()), 1),
    ] {
        let cluster = Cluster::single().unwrap();
        cluster.define_queue(definition);
        let client = Client::new(&cluster, 0);
        let (queue, md) =
            (client.open_both_ways("SMALL"), MQMD { Persistence: persistence, ..MQMD::DEFAULT });
        let before = cluster.round_trips();
        for _ in 0..3 {
            client.put(queue, md, MQPMO_ASYNC_RESPONSE | MQPMO_SYNCPOINT, "").unwrap();
        }
        assert_eq!(cluster.round_trips(), before);
        assert_eq!((client.commit(), cluster.depth("QM1", "SMALL")), (commit, depth));
        let status = client.status(MQSTAT_TYPE_ASYNC_ERROR);
        assert_eq!((status.PutSuccessCount, status.PutFailureCount, status.Reason), (1, 2, MQRC_Q_FULL));
    }
}

#[test]
fn a_wait_ends_at_its_interval_and_skips_expired_messages() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let queue = client.open_both_ways(QUEUE);
    client.put(queue, MQMD { Expiry: 1, ..MQMD::DEFAULT }, 0, "").unwrap();
    cluster.wait_until(|_| cluster.depth("QM1", QUEUE) == 0);
    let mut gmo = MQGMO { Options: MQGMO_WAIT, WaitInterval: 20, ..MQGMO::DEFAULT };
    assert_eq!(client.get_with(queue, &mut { MQMD::DEFAULT }, &mut gmo, 0).1, Err(MQRC_NO_MSG_AVAILABLE));
}
