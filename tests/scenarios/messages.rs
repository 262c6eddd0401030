use std::collections::HashSet;
use std::thread;
use std::time::Duration;

use mqi::pcf::Parameter;
use mqi::sys::*;
use mqi::*;

use crate::lane::{Lane, open, unique_name};
use crate::support::*;

fn ebcdic(bytes: Vec<u8>, ccsid: i32) -> Message {
    Message::from(bytes).with_layout(Layout {
        format: Format::STRING,
        ccsid: Ccsid(ccsid),
        encoding: Encoding::BIG_ENDIAN,
    })
}

#[test]
fn text_is_put_as_utf8_and_bytes_with_no_format() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    queue.put("é漢").unwrap();
    queue.put([0xff, 0]).unwrap();
    queue.put("").unwrap();

    let text = queue.get(GetOptions::no_wait().unconverted()).unwrap().unwrap();
    assert_eq!((text.body().len(), text.layout()), (5, Layout::native(Format::STRING)));
    assert_eq!(text.text().unwrap(), "é漢");
    let bytes = queue.get(NO_WAIT).unwrap().unwrap();
    assert_eq!((bytes.body(), bytes.layout().format, bytes.warning()), (&[0xff, 0][..], Format::NONE, None));
    assert_eq!(bytes.text().unwrap_err().kind(), ErrorKind::InvalidData);
    assert_eq!(next_text(&queue), "");
    assert!(queue.get(Duration::from_millis(5)).unwrap().is_none());
}

#[test]
fn the_descriptor_travels_whole() {
    let lane = Lane::new();
    let conn = lane.connect();
    let queue = lane.queue(&conn);
    let group = Group { id: MessageId([7; 24]), sequence: 3, ..Group::MEMBER };
    let sent = Message::from("x")
        .persistent()
        .with_priority(7)
        .with_message_type(MessageType::REQUEST)
        .with_report(Report::PASS_CORRELATION_ID | Report::DISCARD)
        .with_expiry(Expiry::after(Duration::from_secs(600)).unwrap())
        .with_group(group)
        .with_reply_to("REPLIES")
        .unwrap();
    let id = queue.put(&sent).unwrap();

    let got = queue.get(NO_WAIT).unwrap().unwrap();
    assert_eq!((got.id(), got.persistence(), got.priority()), (id, Persistence::Persistent, Some(7)));
    assert_eq!((got.message_type(), got.report(), got.group()), (MessageType::REQUEST, sent.report(), group));
    assert!((540..=600).contains(&got.expiry().duration().unwrap().as_secs()));
    assert_eq!(got.reply_to(), Some(Address::remote("REPLIES", conn.health().queue_manager.unwrap())));
    assert_eq!((got.context().application_name.as_str(), got.context().put_date.len()), ("mqi-tests", 8));
}

#[test]
fn identifiers_round_trip_exactly_and_are_never_reused() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let with_nul = MessageId(*b"ab\0cd\0                 \0");
    for id in [MessageId::NONE, MessageId([0xff; 24]), with_nul] {
        queue.put(Message::from("x").with_correlation_id(id)).unwrap();
        assert_eq!(queue.get(NO_WAIT).unwrap().unwrap().correlation_id(), id);
        assert_eq!(format!(" ID:{id}\n").parse::<MessageId>().unwrap(), id);
    }
    for length in [23, 25] {
        assert_eq!(MessageId::try_from(&vec![1; length][..]).unwrap_err().kind(), ErrorKind::InvalidInput);
    }

    let message = Message::from("same");
    let ids: HashSet<_> = (0..3).map(|_| queue.put(&message).unwrap()).collect();
    let (mut reused, mut got) = (Message::default(), HashSet::new());
    while queue.get_into(&mut reused, &GetOptions::no_wait()).unwrap() {
        got.insert(reused.id());
    }
    assert_eq!((ids.len(), &got), (3, &ids));
}

#[test]
fn a_get_takes_only_what_it_matches() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let id = |name: &str| MessageId([name.as_bytes()[0]; 24]);
    let ids = ["X", "A", "B", "C"]
        .map(|name| queue.put(Message::from(name).with_correlation_id(id(name))).unwrap());
    let text = |options: GetOptions| queue.get(options).unwrap().unwrap().text().unwrap().into_owned();

    assert_eq!(text(GetOptions::no_wait().correlation_id(id("B"))), "B");
    assert_eq!(text(GetOptions::no_wait().correlation_id(id("A"))), "A");
    assert_eq!(text(GetOptions::no_wait().message_id(ids[3])), "C");
    let any = queue.get(GetOptions::no_wait().correlation_id(MessageId::NONE));
    assert_eq!(any.unwrap_err().kind(), ErrorKind::InvalidInput);
    assert_eq!(drain(&queue), ["X"]);
}

#[test]
fn a_body_is_never_cut_unless_that_is_asked_for() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    for length in [16 << 10, (16 << 10) + 1, 1 << 20, 3, 4_000_000] {
        let body: Vec<u8> = (0..length).map(|at| (at % 251) as u8).collect();
        queue.put(&body).unwrap();
        assert!(queue.get(NO_WAIT).unwrap().unwrap().body() == body, "{length} bytes");
    }
    queue.put([1; 100]).unwrap();
    let cut = queue.get(GetOptions::no_wait().truncate_to(10)).unwrap().unwrap();
    assert_eq!((cut.body(), cut.warning()), (&[1; 10][..], Some(Warning::Truncated { length: 100 })));
}

#[test]
fn mq_converts_text_however_large() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    queue.put(ebcdic(vec![0xC8, 0xC5, 0xD3, 0xD3, 0xD6], 37)).unwrap();
    queue.put(ebcdic(vec![0x51; 100_000], 500)).unwrap();
    assert_eq!(next_text(&queue), "HELLO");
    assert!(next_text(&queue) == "é".repeat(100_000));
}

#[test]
fn text_that_was_not_converted_keeps_its_bytes_and_ccsid() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    // The first fits the buffer until conversion doubles it. No queue manager knows the second's CCSID.
    for (bytes, ccsid) in [(vec![0x51; 16_000], 500), (vec![0xC8], 4242)] {
        queue.put(ebcdic(bytes.clone(), ccsid)).unwrap();
        let message = queue.get(NO_WAIT).unwrap().unwrap();
        assert!(matches!(message.warning(), Some(Warning::NotConverted(_))), "{message:?}");
        assert!(message.body() == bytes && message.layout().ccsid == Ccsid(ccsid));
        match message.text() {
            Ok(text) => assert!(ccsid == 500 && text == "é".repeat(16_000)),
            Err(error) => assert!(error.to_string().contains("CCSID 4242"), "{error}"),
        }
    }
}

#[test]
fn an_error_names_the_verb_the_object_the_reason_and_the_cause() {
    let lane = Lane::new();
    let conn = lane.connect();
    let name = unique_name();
    let error = conn.open_input(&name).unwrap_err();
    assert!(error.to_string().starts_with(&format!(
        "MQOPEN on {name}: MQRC_UNKNOWN_OBJECT_NAME (2085): the queue manager has no"
    )));
    assert_eq!(
        (error.kind(), error.reason(), error.object()),
        (ErrorKind::Fatal, Some(Reason(2085)), Some(&*name))
    );

    let small = lane.define([Parameter::int(MQIA_MAX_Q_DEPTH, 1)]);
    conn.put_one(format!(" {small}\n"), "fits").unwrap();
    let full = conn.put_one(&small, "does not").unwrap_err();
    assert!(full.is_retryable() && full.reason() == Some(Reason::Q_FULL), "{full}");
    for bad in ["", "A B", &"Q".repeat(49), "Q\0"] {
        assert_eq!(conn.open_input(bad).unwrap_err().kind(), ErrorKind::InvalidInput, "{bad:?}");
    }
}

#[test]
fn a_dynamic_queue_has_its_own_name_and_goes_with_its_handle() {
    let lane = Lane::new();
    let conn = lane.connect();
    let queue = conn
        .open("SYSTEM.DEFAULT.MODEL.QUEUE", &OpenOptions::new().input().dynamic_name("MQI.TEST.*"))
        .unwrap();
    let name = queue.name();
    assert!(name.starts_with("MQI.TEST."), "{name}");
    conn.put_one(Address::remote(&name, conn.health().queue_manager.unwrap()), "hello").unwrap();
    assert_eq!(next_text(&queue), "hello");
    queue.close().unwrap();
    assert_eq!(conn.put_one(&name, "late").unwrap_err().reason(), Some(Reason::UNKNOWN_OBJECT_NAME));
}

#[test]
fn another_thread_can_put_to_or_cancel_a_waiting_get() {
    let lane = Lane::new();
    let conn = lane.connect();
    let queue = lane.queue(&conn);
    let token = Cancel::new();
    thread::scope(|scope| {
        let get = || queue.get(GetOptions::forever().cancel_with(&token));
        let waiting = scope.spawn(get);
        queue.put("same connection").unwrap();
        assert_eq!(waiting.join().unwrap().unwrap().unwrap().text().unwrap(), "same connection");

        let (by_token, by_connection) = (scope.spawn(get), scope.spawn(|| queue.get(GetOptions::forever())));
        token.cancel();
        assert_eq!(by_token.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
        conn.canceller().cancel();
        assert_eq!(by_connection.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    });
    queue.put("work in hand still finishes").unwrap();
    assert_eq!(drain(&queue).len(), 1);
}

#[test]
fn higher_priority_comes_first() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    for (text, priority) in [("low", 1), ("high", 9), ("low too", 1)] {
        queue.put(Message::from(text).with_priority(priority)).unwrap();
    }
    assert_eq!(drain(&queue), ["high", "low", "low too"]);
}

#[test]
fn reports_come_when_asked_for() {
    let lane = Lane::new();
    let conn = lane.connect();
    let (queue, reports) = (lane.queue(&conn), lane.queue(&conn));
    let id = queue
        .put_with(
            Message::from("x").with_report(Report::ARRIVAL | Report::DELIVERY),
            &PutOptions::new().reply_to(&reports),
        )
        .unwrap();
    next_text(&queue);
    for feedback in [Feedback::ARRIVED, Feedback::DELIVERED] {
        let report = reports.get(PATIENCE).unwrap().unwrap();
        assert_eq!(
            (report.message_type(), report.feedback(), report.correlation_id()),
            (MessageType::REPORT, feedback, id)
        );
    }
}

#[test]
fn context_can_be_set_and_passed_on() {
    let lane = Lane::new();
    let conn = lane.connect();
    let access = OpenOptions::new().input().output().save_context().allow_context(ContextMode::SetAll);
    let [first, second] = [(); 2].map(|()| conn.open(lane.define([]), &access).unwrap());
    let context = Context {
        user: "teller".into(),
        application_name: "branch".into(),
        put_date: "20200229".into(),
        ..Context::default()
    };
    first
        .put_with(
            Message::from("x").with_context(&context).unwrap(),
            &PutOptions::new().context(ContextMode::SetAll),
        )
        .unwrap();
    next_text(&first);
    second.put_with("y", &PutOptions::new().context(ContextMode::PassAll).context_from(&first)).unwrap();
    assert_eq!(second.get(NO_WAIT).unwrap().unwrap().context(), context);
}

#[test]
fn asynchronous_puts_report_their_failures_later() {
    let lane = Lane::new();
    let conn = lane.connect();
    let queue = open(&conn, &lane.define([Parameter::int(MQIA_MAX_Q_DEPTH, 2)]));
    for _ in 0..3 {
        queue.put_with("x", &PutOptions::new().asynchronous()).unwrap();
    }
    let puts = conn.async_puts().unwrap();
    assert_eq!(
        (puts.succeeded, puts.failed, puts.first_problem.unwrap().reason()),
        (2, 1, Some(Reason::Q_FULL))
    );
    assert_eq!(conn.async_puts().unwrap().failed, 0);
}

#[test]
fn a_queue_that_defaults_to_read_ahead_still_takes_changing_options() {
    let lane = Lane::new();
    let conn = lane.connect();
    let name = lane.define([Parameter::int(MQIA_DEF_READ_AHEAD, MQREADA_YES)]);
    ["a", "b", "c"].iter().for_each(|text| _ = conn.put_one(&name, text).unwrap());
    let queue = conn.open_input(&name).unwrap();
    assert_eq!(next_text(&queue), "a");
    assert_eq!(queue.get(GetOptions::no_wait().unconverted()).unwrap().unwrap().body(), b"b");
    assert_eq!(next_text(&conn.open(&name, &OpenOptions::new().input().read_ahead()).unwrap()), "c");
}

#[test]
fn the_raw_handles_work() {
    let lane = Lane::new();
    let mut conn = lane.connect();
    let queue = lane.queue(&conn);
    let put = |raw: &mut RawConnection<'_>| {
        let (mut md, mut pmo, mut body, mut code, mut reason) =
            (MQMD::DEFAULT, MQPMO::DEFAULT, *b"raw", -1, -1);
        pmo.Options = MQPMO_NO_SYNCPOINT;
        let (object, md, pmo) = (raw.object(&queue).unwrap(), (&raw mut md).cast(), (&raw mut pmo).cast());
        // SAFETY: every pointer leads to a live local of the right type and length.
        unsafe {
            (raw.verbs().MQPUT)(
                raw.handle(),
                object,
                md,
                pmo,
                3,
                body.as_mut_ptr().cast(),
                &mut code,
                &mut reason,
            )
        };
        (code, reason)
    };
    // SAFETY: `put` only puts, outside syncpoint.
    assert_eq!(unsafe { conn.with_raw(put) }.unwrap(), (MQCC_OK, MQRC_NONE));
    assert_eq!(next_text(&queue), "raw");
}

#[test]
fn a_put_can_renew_a_messages_identifiers() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let old = MessageId([1; 24]);
    queue
        .put_with(
            Message::default().with_id(old).with_correlation_id(old),
            &PutOptions::new().new_message_id().new_correlation_id(),
        )
        .unwrap();
    let got = queue.get(NO_WAIT).unwrap().unwrap();
    assert!([got.id(), got.correlation_id()].iter().all(|id| ![old, MessageId::NONE].contains(id)));
}

#[test]
fn a_permanent_dynamic_queue_is_deleted_with_its_messages_only_if_that_is_asked_for() {
    let lane = Lane::new();
    let conn = lane.connect();
    let queue = conn.open_output("SYSTEM.DURABLE.MODEL.QUEUE").unwrap();
    let name = queue.name();
    queue.put("x").unwrap();
    assert_eq!(queue.delete().unwrap_err().reason(), Some(Reason(MQRC_Q_NOT_EMPTY)));
    conn.open_output(&name).unwrap().delete_with_messages().unwrap();
    assert_eq!(conn.open_output(&name).unwrap_err().reason(), Some(Reason::UNKNOWN_OBJECT_NAME));
}

#[test]
fn a_put_says_where_it_went_and_what_mq_warned_of() {
    let lane = Lane::new();
    let conn = lane.connect();
    let (queue, health) = (lane.queue(&conn), conn.health());
    let details = queue
        .put_detailed(Message::from("x").with_priority(10), &PutOptions::new().new_correlation_id())
        .unwrap();
    assert_eq!(details.resolved(), Some(Address::remote(queue.name(), health.queue_manager.unwrap())));
    assert_eq!(details.correlation_id, queue.get(NO_WAIT).unwrap().unwrap().correlation_id());
    let lowered = Some(Reason(sys::MQRC_PRIORITY_EXCEEDS_MAXIMUM));
    assert_eq!(
        (details.warning, Vec::from_iter(conn.take_warnings().iter().map(Error::reason))),
        (lowered, vec![lowered])
    );
    assert!(conn.take_warnings().is_empty());

    let known = admin::Admin::new(&conn).unwrap().connections().unwrap();
    assert!(known.into_iter().any(|connection| connection.unwrap().id == health.connection_id.unwrap().0));
}

#[test]
fn json_goes_in_and_out_and_its_errors_quote_no_value() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Payment {
        cents: u32,
    }
    let payment = Payment { cents: 5 };
    assert_eq!(Message::from_json(&payment).unwrap().json::<Payment>().unwrap(), payment);
    for sender in [
        Message::from("\u{FEFF}{\"cents\": 5}\r\n\0"),
        Message::from_text_in(Ccsid(1047), "{\"cents\":5}  ").unwrap(),
    ] {
        assert_eq!(sender.json::<Payment>().unwrap(), payment);
    }
    for (body, cause) in
        [("{}", "missing field `cents`"), ("{\"cents\": \"4111\"}", "line 1 column 16"), ("{", "EOF")]
    {
        let error = Message::from(body).json::<Payment>().unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("4111"), "{error}");
    }
}
