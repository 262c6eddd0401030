//! What becomes of a message between put and get.

use mqi::headers::Rfh2;
use mqi::{Encoding, Format, Layout};
use mqi_stub::{Cluster, PropertyValue, QueueDefinition};
use mqi_sys::*;

use crate::raw::*;

const QUEUE: &str = "DEV.QUEUE.1";

fn put_as_jms(client: &Client, queue: MQHOBJ, user_folder: &str) {
    let header = Rfh2::new(Layout::native(Format::STRING)).with_folder(format!("<usr>{user_folder}</usr>"));
    let md = MQMD { Format: MQFMT_RF_HEADER_2, Encoding: MQENC_NORMAL, ..MQMD::DEFAULT };
    client
        .put(queue, md, 0, [header.encode(Encoding::BIG_ENDIAN).unwrap(), b"hi".to_vec()].concat())
        .unwrap();
}

#[test]
fn properties_come_back_where_the_getter_asks() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let queue = client.open(QUEUE, MQOO_OUTPUT | MQOO_BROWSE).unwrap();
    put_as_jms(&client, queue, "<k dt='i4'>5</k>");
    assert_eq!(cluster.messages("QM1", QUEUE)[0].properties, [("k".into(), PropertyValue::Int32(5))]);

    assert_eq!(client.get(queue, MQGMO_BROWSE_FIRST | MQGMO_NO_PROPERTIES).as_deref(), Ok("hi"));
    let by_default = client.get(queue, MQGMO_BROWSE_FIRST).unwrap();
    assert!(
        by_default.starts_with("RFH ") && by_default.contains("<usr><k dt='i4'>5</k></usr>"),
        "{by_default}"
    );
}

#[test]
fn a_handle_and_a_buffer_exchange_properties() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let (hconn, mut handle, mut length) = (client.hconn, 0, 0);
    call!(MQCRTMH(hconn, void(&mut { MQCMHO::DEFAULT }), &mut handle)).unwrap();
    let set = |name| {
        let (mut smpo, mut pd, mut name) = (MQSMPO::DEFAULT, MQPD::DEFAULT, string(name));
        call!(MQSETMP(
            hconn,
            handle,
            void(&mut smpo),
            void(&mut name),
            void(&mut pd),
            MQTYPE_INT8,
            1,
            void(&mut 9_u8)
        ))
    };
    assert_eq!([set("k"), set("a-b")], [Ok(()), Err(MQRC_PROPERTY_NAME_ERROR)]);

    let (mut md, mut buffer) = (MQMD { Format: MQFMT_STRING, ..MQMD::DEFAULT }, [0_u8; 100]);
    let (mut mhbo, mut all) = (MQMHBO::DEFAULT, string("%"));
    call!(MQMHBUF(
        hconn,
        handle,
        void(&mut mhbo),
        void(&mut all),
        void(&mut md),
        100,
        void(&mut buffer),
        &mut length
    ))
    .unwrap();
    assert_eq!(md.Format, MQFMT_RF_HEADER_2);
    let mut bmho = MQBMHO { Options: MQBMHO_DELETE_PROPERTIES, ..MQBMHO::DEFAULT };
    call!(MQBUFMH(hconn, handle, void(&mut bmho), void(&mut md), length, void(&mut buffer), &mut length))
        .unwrap();
    assert_eq!((md.Format, length, cluster.live_message_handles()), (MQFMT_STRING, 0, 1));
}

#[test]
fn a_selector_passes_over_other_messages() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let mut od =
        MQOD { Version: 4, ObjectName: padded(QUEUE), SelectionString: string("k = 'b'"), ..MQOD::DEFAULT };
    let queue = client.open_with(&mut od, MQOO_OUTPUT | MQOO_INPUT_SHARED).unwrap();
    put_as_jms(&client, queue, "<k>a</k>");
    put_as_jms(&client, queue, "<k>b</k>");
    assert!(client.get(queue, 0).unwrap().contains("<k>b</k>"));
    assert_eq!(client.get(queue, 0), Err(MQRC_NO_MSG_AVAILABLE));
}

#[test]
fn text_is_converted_or_returned_as_it_is() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let queue = client.open_both_ways(QUEUE);
    let read = |format, ccsid, bytes: &[u8]| {
        client.put(queue, MQMD { Format: format, CodedCharSetId: ccsid, ..MQMD::DEFAULT }, 0, bytes).unwrap();
        let mut md = MQMD { CodedCharSetId: 1208, ..MQMD::DEFAULT };
        let (body, result) =
            client.get_with(queue, &mut md, &mut MQGMO { Options: MQGMO_CONVERT, ..MQGMO::DEFAULT }, 99);
        (body, md.CodedCharSetId, result)
    };
    assert_eq!(read(MQFMT_STRING, 37, &[0xC8, 0x51, 0x5A]), ("Hé!".into(), 1208, Ok(())));
    assert_eq!(read(MQFMT_STRING, 500, &[0xC8, 0x51, 0x5A]), ("Hé]".into(), 1208, Ok(())));
    assert_eq!(read(MQFMT_STRING, 4242, &[0xC8]), (vec![0xC8], 4242, Err(MQRC_NOT_CONVERTED)));
    assert_eq!(read(MQFMT_NONE, 37, &[0xC8]), (vec![0xC8], 37, Err(MQRC_FORMAT_ERROR)));
}

#[test]
fn groups_are_got_whole_and_in_logical_order() {
    let cluster = Cluster::single().unwrap();
    cluster.define_queue(QueueDefinition::local("NARROW").max_length(16));
    let client = Client::new(&cluster, 0);
    let (grouped, queue) = (client.open_both_ways("NARROW"), client.open_both_ways("NARROW"));
    let put = |flags, body: &str| {
        let md = MQMD { Version: 2, MsgFlags: flags | MQMF_SEGMENTATION_ALLOWED, ..MQMD::DEFAULT };
        client.put(grouped, md, MQPMO_LOGICAL_ORDER, body).err()
    };
    let get = || client.get(queue, MQGMO_LOGICAL_ORDER | MQGMO_ALL_MSGS_AVAILABLE | MQGMO_COMPLETE_MSG);
    let long = "x".repeat(40);

    assert_eq!(put(MQMF_MSG_IN_GROUP, &long), None);
    assert_eq!((cluster.depth("QM1", "NARROW"), get()), (3, Err(MQRC_NO_MSG_AVAILABLE)));
    assert_eq!(put(MQMF_NONE, "stray"), Some(MQRC_INCOMPLETE_GROUP));
    client.put(queue, MQMD::DEFAULT, 0, "alone").unwrap();
    assert_eq!(put(MQMF_LAST_MSG_IN_GROUP, "last"), None);
    assert_eq!([get(), get(), get()].map(Result::unwrap), [&long, "last", "alone"]);
}

#[test]
fn reports_follow_arrival_and_commit() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let queue = client.open_both_ways(QUEUE);
    let md = MQMD { Report: MQRO_COA | MQRO_COD_WITH_DATA, ReplyToQ: padded("DEV.QUEUE.2"), ..MQMD::DEFAULT };
    let id = client.put(queue, md, 0, "data").unwrap().MsgId;
    client.get(queue, MQGMO_SYNCPOINT).unwrap();
    assert_eq!(cluster.depth("QM1", "DEV.QUEUE.2"), 1);
    client.commit().unwrap();
    let reports = cluster.messages("QM1", "DEV.QUEUE.2");
    let reports: Vec<_> =
        reports.iter().map(|report| (report.md.Feedback, report.md.CorrelId, report.text())).collect();
    assert_eq!(reports, [(MQFB_COA, id, String::new()), (MQFB_COD, id, "data".into())]);
}

#[test]
fn read_ahead_fixes_the_options_of_later_gets() {
    let cluster = Cluster::single().unwrap();
    cluster.define_queue(QueueDefinition::local(QUEUE).read_ahead());
    let client = Client::new(&cluster, 0);
    let queue = client.open_both_ways(QUEUE);
    let reasons = [0, MQGMO_CONVERT, MQGMO_SYNCPOINT].map(|options| client.get(queue, options).unwrap_err());
    assert_eq!(reasons, [MQRC_NO_MSG_AVAILABLE, MQRC_OPTIONS_CHANGED, MQRC_OPTIONS_ERROR]);
}
