//! The requests here are written as IBM documents that its JMS classes write them.

use mqi::headers::Rfh2;
use mqi::jms::{Body, Item, Kind, Uri};
use mqi::*;

use crate::lane::{Lane, open, unique_name};
use crate::support::*;

const UUID: &str = "8d0c2f6e-55b1-4c7a-9a43-0e6f3b1d7c29";

fn from_jms(kind: &str, fields: &str, body: &str) -> Message {
    let jms = format!("<jms><Dst>queue:///REQ</Dst><Tms>1700000000000</Tms><Dlv>2</Dlv>{fields}</jms>");
    let header =
        Rfh2::new(Layout::native(Format::STRING)).with_folder(format!("<mcd><Msd>{kind}</Msd></mcd>"));
    Message::from(body).persistent().with_header(header.with_folder(jms)).unwrap()
}

fn correlated(text: &str, fields: &str) -> Message {
    let start = MessageId::padded(&text[..text.len().min(24)]).unwrap();
    from_jms("jms_text", &format!("<Cid>{text}</Cid>{fields}"), "ping").with_correlation_id(start)
}

fn pass(queue: &Queue, message: impl Payload) -> Message {
    queue.put(message).unwrap();
    queue.get(PATIENCE).unwrap().unwrap()
}

#[test]
fn the_header_fields_read_as_in_jms() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let fields = "<Rto>queue://QM9/A/B?targetClient=1&amp;priority=3</Rto><Gid>batch-7</Gid><Seq>2</Seq>";
    let got = pass(&queue, correlated(UUID, fields));
    let jms = got.jms();
    assert_eq!(
        (jms.kind(), jms.correlation_id().unwrap(), jms.delivery_count()),
        (Kind::Text, UUID.into(), 1)
    );
    assert_eq!((jms.destination(), jms.group()), (Some(Uri::new("REQ")), Some(("batch-7".into(), 2))));
    let reply_to = jms.reply_to().unwrap();
    assert_eq!(
        (&reply_to.destination, reply_to.option("priority")),
        (&Address::remote("A/B", "QM9").into(), Some("3"))
    );

    let plain = pass(&queue, Message::from([1].as_slice()).with_correlation_id(MessageId([0xAB; 24])));
    assert_eq!(
        (plain.jms().kind(), plain.jms().correlation_id()),
        (Kind::Bytes, Some(format!("ID:{}", "ab".repeat(24))))
    );
    for wrong in ["ORDERS", "queue://ORDERS", "http://a/b", "topic://"] {
        assert_eq!(wrong.parse::<Uri>().unwrap_err().kind(), ErrorKind::InvalidInput);
    }
}

#[test]
fn a_field_and_its_jms_twin_never_disagree() {
    let lane = Lane::new();
    let (conn, other) = (lane.connect(), MessageId([7; 24]));
    let queue = lane.queue(&conn);
    let received =
        pass(&queue, correlated(UUID, "<Rto>queue:///OLD</Rto><Gid>g</Gid>").with_reply_to("OLD").unwrap());
    let seen = |message: Message| (message.correlation_id(), message.jms().correlation_id().unwrap());

    assert_eq!(seen(pass(&queue, &received)), (received.correlation_id(), UUID.into()));
    assert_eq!(
        seen(pass(&queue, received.clone().with_correlation_id(other))),
        (other, format!("ID:{other}"))
    );
    assert_eq!(seen(pass(&queue, received.clone().with_jms_correlation_id(format!("ID:{other}")))).0, other);
    let mut set_by_name = received.clone();
    set_by_name.properties_mut().set("jms.Cid", "new");
    assert_eq!(seen(pass(&queue, set_by_name)), (MessageId::padded("new").unwrap(), "new".into()));

    queue.put_with(&received, &PutOptions::new().new_correlation_id().reply_to(&queue)).unwrap();
    let got = queue.get(PATIENCE).unwrap().unwrap();
    assert_eq!(got.jms().reply_to().unwrap(), Uri::new(got.reply_to().unwrap()));
    assert_eq!(got.jms().correlation_id().unwrap(), format!("ID:{}", got.correlation_id()));

    let changed =
        pass(&queue, received.clone().with_reply_to("NEW").unwrap().with_group(Message::default().group()));
    assert_eq!(
        (changed.reply_to().unwrap().queue(), changed.properties().get("JMSReplyTo"), changed.jms().group()),
        ("NEW", None, None)
    );
    let grouped = pass(&queue, Message::from("x").with_jms_group("g", 3)).group();
    assert_eq!((grouped.id, grouped.sequence, grouped.in_group), (MessageId::padded("g").unwrap(), 3, true));
    assert_eq!(
        queue.put(received.with_property("JMSReplyTo", "NEW")).unwrap_err().kind(),
        ErrorKind::InvalidInput
    );
}

#[test]
fn a_responder_answers_so_that_a_jms_requester_finds_the_reply() {
    let lane = Lane::new();
    let (conn, name) = (lane.connect(), lane.define([]));
    let _serving = Serving::start(Responder::new(lane.connect(), &name).unwrap(), |request| {
        Ok(Message::from(request.text()?.to_uppercase()).with_property("by", "rust"))
    });
    let replies = conn.open_input("SYSTEM.DEFAULT.MODEL.QUEUE").unwrap();
    // As JMS does, this marks a temporary queue as not persistent, though the request is.
    let reply_to = |options| format!("<Rto>queue:///{}?persistence=1{options}</Rto>", replies.name());
    let send =
        |request: Message| conn.put_one(&name, request.with_reply_to(replies.name()).unwrap()).unwrap();

    let id = send(from_jms("jms_text", &reply_to(""), "ping"));
    let reply = replies.get(GetOptions::wait(PATIENCE).correlation_id(id)).unwrap().unwrap();
    assert_eq!(
        (reply.jms().correlation_id(), reply.jms().body().unwrap()),
        (Some(format!("ID:{id}")), Body::Text("PING".into()))
    );

    for report in [Report::empty(), Report::PASS_CORRELATION_ID] {
        send(correlated(UUID, &reply_to("")).with_report(report));
        let reply = replies.get(PATIENCE).unwrap().unwrap();
        assert_eq!(
            (reply.jms().correlation_id().unwrap(), &reply.correlation_id().0[..]),
            (UUID.into(), &UUID.as_bytes()[..24])
        );
    }

    send(correlated(UUID, &reply_to("&amp;targetClient=1&amp;CCSID=500")));
    let bare = replies.get(GetOptions::wait(PATIENCE).properties_as_header().unconverted()).unwrap().unwrap();
    assert_eq!((bare.layout().format, bare.body()), (Format::STRING, &b"\xD7\xC9\xD5\xC7"[..]));

    let topic = format!("dev/{}", unique_name());
    let subscription = conn.subscribe(&topic).unwrap();
    conn.put_one(&name, from_jms("jms_text", &format!("<Rto>topic://{topic}?persistence=1</Rto>"), "all"))
        .unwrap();
    assert_eq!(next_text(&subscription), "ALL");

    let mut requester = Requester::new(&conn, &name).unwrap();
    let forwarded = pass(&open(&conn, &lane.define([])), correlated(UUID, ""))
        .with_persistence(Persistence::NotPersistent);
    for request in [forwarded, Message::from("ping").with_jms_correlation_id(UUID)] {
        assert_eq!(requester.request(request).unwrap().body(), b"PING");
    }
}

#[test]
fn every_body_reads_as_it_was_written() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let awkward = " <a b=\"c\">&amp; ]]> 'é漢\r\n\t\u{1} ";
    let items: [Item; 11] = [
        awkward.into(),
        '<'.into(),
        true.into(),
        Value::Null.into(),
        i8::MIN.into(),
        2_i16.into(),
        3.into(),
        i64::MAX.into(),
        f32::NEG_INFINITY.into(),
        1e-300.into(),
        vec![0, 255].into(),
    ];
    let map =
        items.iter().enumerate().map(|(index, item)| (format!("{awkward}{index}"), item.clone())).collect();
    let object = b"\xAC\xED\0\x05".to_vec();
    for body in [
        Body::Empty,
        Body::Text(awkward.into()),
        Body::Bytes(object.clone()),
        Body::Object(object),
        Body::Map(map),
        Body::Stream(items.into()),
    ] {
        let got = pass(&queue, Message::from(body.clone()).with_jms_type(awkward));
        assert_eq!((got.jms().body().unwrap(), got.jms().type_name()), (body, Some(awkward)));
    }
}

#[test]
fn maps_are_read_in_both_of_ibms_styles_and_nothing_is_expanded() {
    let read = |xml: &str| Message::from(xml).with_property("mcd.Msd", "jms_map").jms().body();
    let expected = Body::Map([("n".into(), 7.into()), ("s".into(), "a<b".into())].into());
    let written = "<map><elt name=\"n\" dt='i4'>7</elt><elt name=\"s\">a&lt;b</elt></map>";
    assert_eq!(Message::from(expected.clone()).text().unwrap(), written);
    assert_eq!(
        read("<?xml version='1.0'?>\n<map>\n <n dt='i4'> 7</n> <s>a&#60;b</s>\n</map>\n").unwrap(),
        expected
    );
    for (xml, cause) in [
        ("<!DOCTYPE map [<!ENTITY a 'aaaa'>]><map><s>&a;</s></map>", "document type"),
        ("<map><s>&a;</s></map>", "entity"),
        ("<map><s><s>deep</s></s></map>", "more than text"),
        ("<map><n dt='i1'>300</n></map>", "does not fit"),
        ("<map><s>cut</s>", "does not end"),
        (&format!("<map>{}</map>", "<a/>".repeat(1_000_001)), "more than 1,000,000"),
    ] {
        let error = read(xml).unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidData && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn properties_can_be_copied_to_another_message() {
    let lane = Lane::new();
    let conn = lane.options().connect().unwrap();
    let queue = lane.queue(&conn);
    let received =
        pass(&queue, correlated(UUID, "<Rto>queue:///EARLIER</Rto>").with_reply_to("EARLIER").unwrap());

    let new = Message::from("next").with_correlation_id(MessageId::padded("OWN").unwrap());
    for mut cloned in [new.clone(), new.clone().with_id(received.id()), pass(&queue, new)] {
        *cloned.properties_mut() = received.properties().clone();
        let cloned = pass(&queue, cloned);
        assert_eq!((cloned.properties().get("JMSCorrelationID"), cloned.jms().reply_to()), (None, None));
    }

    for body in [Body::Map([("a".to_owned(), 1.into())].into()), Body::Bytes(vec![255])] {
        let mut extended = Message::from(body.clone());
        extended.properties_mut().extend(received.properties());
        assert_eq!(pass(&queue, extended).jms().body().unwrap(), body);
    }

    let mut collected = Message::from("next");
    *collected.properties_mut() = received.properties().iter().collect();
    let collected = pass(&queue, collected);
    assert_eq!(collected.jms().correlation_id().as_deref(), Some(UUID));
    assert_eq!(collected.correlation_id(), received.correlation_id());
}

#[test]
fn a_binary_correlation_identifier_from_jms_is_returned() {
    let lane = Lane::new();
    let conn = lane.options().connect().unwrap();
    let id = MessageId::padded("BINARY").unwrap();
    let request = pass(&lane.queue(&conn), from_jms("jms_text", "", "ping").with_correlation_id(id));
    assert_eq!(request.reply("pong").correlation_id(), id);
}

#[test]
fn a_late_reply_is_not_taken_for_that_of_an_identifier_which_starts_alike() {
    let lane = Lane::new();
    let conn = lane.options().connect().unwrap();
    let queue = lane.queue(&conn);
    let mut requester = Requester::connect(&lane.options(), queue.name()).unwrap();
    let order =
        |number| Message::from("pay").with_jms_correlation_id(format!("payments-eu-west-1-order-{number}"));
    let first = requester.send(order(1)).unwrap();
    requester.abandon(first);
    requester.send(order(2)).unwrap();
    for answer in ["first", "second"] {
        let request = queue.get(PATIENCE).unwrap().unwrap();
        conn.put_one(request.reply_to().unwrap(), request.reply(answer)).unwrap();
    }
    assert_eq!(requester.next_reply().unwrap().unwrap().outcome.unwrap().text().unwrap(), "second");
}

#[test]
fn requests_of_two_callers_with_one_identifier_are_kept_apart_when_sent_on() {
    let lane = Lane::new();
    let conn = lane.options().connect().unwrap();
    let queue = lane.queue(&conn);
    let requester = || Requester::connect(&lane.options(), queue.name()).unwrap();
    let mut gateway = requester();
    let received = ["first", "second"].map(|text| {
        requester().send(Message::from(text).with_jms_correlation_id("1")).unwrap();
        queue.get(PATIENCE).unwrap().unwrap()
    });
    let ids = received.map(|request| gateway.send(request).unwrap());
    for request in [(); 2].map(|()| queue.get(PATIENCE).unwrap().unwrap()).iter().rev() {
        conn.put_one(request.reply_to().unwrap(), request.reply(request.body())).unwrap();
    }
    assert_eq!(ids.map(|id| gateway.wait_for(id).unwrap().into_body()), [&b"first"[..], b"second"]);
}
