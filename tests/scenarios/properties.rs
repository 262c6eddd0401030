use mqi::headers::{DeadLetterHeader, Header, Rfh2};
use mqi::*;

use crate::lane::Lane;
use crate::support::*;

fn sorted(properties: &Properties) -> Vec<(&str, &Value)> {
    let mut all: Vec<_> =
        properties.iter().map(|(name, value)| (name.strip_prefix("usr.").unwrap_or(name), value)).collect();
    all.sort_by_key(|(name, _)| *name);
    all
}

#[test]
fn every_type_round_trips() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let values: [Value; 12] = [
        Value::Null,
        true.into(),
        i8::MIN.into(),
        i16::MIN.into(),
        i32::MIN.into(),
        i64::MAX.into(),
        1.5_f32.into(),
        (-2.25_f64).into(),
        "<é漢> & \"more\"".into(),
        "".into(),
        "long".repeat(2000).into(),
        vec![0_u8, 255].into(),
    ];
    let sent = values.into_iter().enumerate().fold(Message::from("body"), |message, (index, value)| {
        message.with_property(format!("p{index}"), value)
    });
    queue.put(&sent).unwrap();
    let got = queue.get(NO_WAIT).unwrap().unwrap();
    assert_eq!((sorted(got.properties()), got.body()), (sorted(sent.properties()), &b"body"[..]));
}

#[test]
fn no_property_leaks_from_one_message_to_the_next() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let with = |properties: &[(&str, Value)]| {
        properties
            .iter()
            .fold(Message::default(), |message, (name, value)| message.with_property(*name, value.clone()))
    };
    let sent = [
        with(&[("a", 1.into()), ("b", "x".into())]),
        with(&[("a", 1.into()), ("b", "y".into())]),
        with(&[("usr.b", 2.into()), ("c", 3.into())]),
        with(&[]),
        with(&[("usr.b", 2.into())]),
    ];
    let mut got = Message::default();
    for message in &sent {
        queue.put(message).unwrap();
        assert!(queue.get_into(&mut got, &GetOptions::no_wait()).unwrap());
        assert_eq!(sorted(got.properties()), sorted(message.properties()));
    }

    let error = queue.put(with(&[("fine", 1.into()), ("not fine", 1.into())])).unwrap_err();
    assert!(error.to_string().contains("\"not fine\""), "{error}");
    queue.put(&sent[0]).unwrap();
    assert_eq!(sorted(queue.get(NO_WAIT).unwrap().unwrap().properties()), sorted(sent[0].properties()));
}

#[test]
fn threads_that_share_a_connection_keep_their_own_values() {
    let lane = Lane::new();
    let queue = &lane.queue(&lane.connect());
    std::thread::scope(|scope| {
        for index in 0..50 {
            scope.spawn(move || {
                queue.put(Message::from(index.to_string()).with_property("index", index)).unwrap()
            });
        }
    });
    for _ in 0..50 {
        let message = queue.get(NO_WAIT).unwrap().unwrap();
        assert_eq!(
            message.properties().get("index").and_then(Value::as_i64),
            message.text().unwrap().parse().ok()
        );
    }
}

#[test]
fn a_jms_message_reads_as_a_clean_body_and_properties() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let header = Rfh2::new(Layout::native(Format::STRING))
        .with_folder("<mcd><Msd>jms_text</Msd></mcd>")
        .with_folder("<usr><k>v</k></usr>");
    let body = [header.encode(Encoding::BIG_ENDIAN).unwrap(), b"hi".to_vec()].concat();
    let jms = Message::from(body)
        .with_layout(Layout { encoding: Encoding::BIG_ENDIAN, ..Layout::native(Format::RFH2) });
    (0..3).for_each(|_| _ = queue.put(&jms).unwrap());

    let clean = queue.get(NO_WAIT).unwrap().unwrap();
    assert_eq!((&*clean.text().unwrap(), clean.properties().get("usr.k")), ("hi", Some(&"v".into())));
    let bare = queue.get(GetOptions::no_wait().without_properties()).unwrap().unwrap();
    assert_eq!((bare.body(), bare.properties().len()), (&b"hi"[..], 0));

    let raw = queue.get(GetOptions::no_wait().properties_as_header()).unwrap().unwrap();
    assert_eq!((raw.layout().format, &*raw.text().unwrap()), (Format::RFH2, "hi"));
    let mut headers = raw.headers();
    let Some(Ok(Header::Rfh2(rfh2))) = headers.next() else { panic!("{raw:?}") };
    assert!(rfh2.folder("usr").unwrap().contains(">v</k>"));
    assert_eq!(headers.remaining().1, b"hi");
}

#[test]
fn a_dead_letter_header_survives_conversion() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let header = DeadLetterHeader::new(Reason::Q_FULL, "ORDERS", "QM9", Layout::native(Format::STRING));
    let body = [header.encode(Encoding::BIG_ENDIAN).unwrap(), b"lost".to_vec()].concat();
    queue
        .put(
            Message::from(body).with_layout(Layout {
                encoding: Encoding::BIG_ENDIAN,
                ..Layout::native(Format::DEAD_LETTER)
            }),
        )
        .unwrap();

    let message = queue.get(NO_WAIT).unwrap().unwrap();
    let mut headers = message.headers();
    let Some(Ok(Header::DeadLetter(read))) = headers.next() else { panic!("{message:?}") };
    assert_eq!(
        (read.reason, &*read.destination_queue, headers.remaining().1),
        (Reason::Q_FULL, "ORDERS", &b"lost"[..])
    );
}

#[test]
fn a_jms_message_can_be_put_again_without_what_only_jms_may_set() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let header = Rfh2::new(Layout::native(Format::STRING))
        .with_folder(
            "<jms><Dst>queue:///IN</Dst><Tms>1700000000000</Tms><Cid>order-7</Cid><Dlv>2</Dlv></jms>",
        )
        .with_folder("<usr><trace-id>7</trace-id></usr>");
    queue
        .put(
            Message::from(header.encode(Encoding::NATIVE).unwrap()).with_layout(Layout::native(Format::RFH2)),
        )
        .unwrap();
    let received = queue.get(NO_WAIT).unwrap().unwrap();
    assert!(received.properties().get("JMSTimestamp").is_some());

    queue.put(&received).unwrap();
    let relayed = queue.get(NO_WAIT).unwrap().unwrap();
    assert_eq!(
        sorted(relayed.properties()),
        [("JMSCorrelationID", &"order-7".into()), ("trace-id", &"7".into())]
    );
    let mut cleared = received;
    cleared.properties_mut().clear();
    assert!(queue.put(cleared.with_property("JMSTimestamp", 1_i64)).is_err());
}

#[test]
fn any_sequence_of_messages_reads_the_same_after_it_is_forwarded() {
    let lane = Lane::new();
    let (source, forwarded) = (lane.queue(&lane.connect()), lane.queue(&lane.connect()));
    let forward = |properties: &[(&str, &str)]| {
        let elements: String =
            properties.iter().map(|(name, value)| format!("<{name}>{value}</{name}>")).collect();
        let header = Rfh2::new(Layout::native(Format::STRING)).with_folder(format!("<usr>{elements}</usr>"));
        let message = Message::from(header.encode(Encoding::NATIVE).unwrap());
        source.put(message.with_layout(Layout::native(Format::RFH2))).unwrap();
        let before = source.get(NO_WAIT).unwrap().unwrap();
        forwarded.put(&before).unwrap();
        let after = forwarded.get(NO_WAIT).unwrap().unwrap();
        assert_eq!(before.properties().len(), properties.len());
        assert_eq!(sorted(after.properties()), sorted(before.properties()));
        after
    };
    let mut repeated = forward(&[("tenant", "A"), ("tenant", "B")]);
    (0..3).for_each(|_| drop(forward(&[("tenant", "A")])));
    assert_eq!(sorted(repeated.clone().with_property("tenant", "C").properties()), [("tenant", &"C".into())]);
    repeated.properties_mut().remove("tenant");
    assert!(repeated.properties().is_empty());

    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let property = |_| (["a", "b", "c"][random.usize(..3)], ["x", "y"][random.usize(..2)]);
        let properties: Vec<_> = (0..4).map(property).collect();
        forward(&properties[random.usize(..=4)..]);
    }
}

#[test]
fn any_sequence_of_messages_reads_the_same_after_one_connection_has_forwarded_it() {
    let lane = Lane::new();
    let conn = lane.connect();
    let (first, second, mut random) = (lane.queue(&conn), lane.queue(&conn), fastrand::Rng::with_seed(13));
    let values = [
        ">A",
        ">B",
        ">",
        "> &lt;\r\n",
        " dt='i4'>1",
        " dt='i8'>1",
        " dt='r8'>-0E0",
        " dt='r8'>0E0",
        " xsi:nil='true'>",
    ];
    for _ in 0..600 {
        let mut header = mqi::headers::Rfh2::new(Layout::native(Format::STRING));
        for folder in ["usr", "mcd"].into_iter().take(random.usize(..3)) {
            let count = random.usize(..4);
            let element = |_| {
                let name = ["tenant", "region"][random.usize(..2)];
                format!("<{name}{}</{name}>", values[random.usize(..values.len())])
            };
            header = header
                .with_folder(format!("<{folder}>{}</{folder}>", String::from_iter((0..count).map(element))));
        }
        first.put(Message::from("x").with_header(header).unwrap()).unwrap();
        let before = first.get(NO_WAIT).unwrap().unwrap();
        second.put(&before).unwrap();
        // `Debug` tells 0.0 from -0.0.
        let seen = |message: &Message| format!("{:?}", Vec::from_iter(message.properties()));
        assert_eq!(seen(&second.get(NO_WAIT).unwrap().unwrap()), seen(&before));
    }
}

#[test]
fn properties_are_collected_in_order_and_their_values_stay_out_of_logs() {
    let mut properties: Properties = (0..100_000).map(|number| (format!("p{number}"), number)).collect();
    properties.extend([("usr.p1", "secret")]);
    assert_eq!(
        (properties.remove("p0"), properties.get("p99999")),
        (Some(Value::I32(0)), Some(&Value::I32(99_999)))
    );
    assert!(!format!("{properties:?}").contains("secret"));
    assert_eq!(properties.into_iter().next(), Some(("p1".to_owned(), "secret".into())));
}
