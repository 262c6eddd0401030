use std::thread;

use futures_util::future;
use mqi::pcf::Parameter;
use mqi::sys::*;
use mqi::*;

use crate::lane::{Lane, open, unique_name};
use crate::support::*;

#[test]
fn each_senders_messages_arrive_once_and_in_order() {
    let lane = Lane::new();
    let (conn, producer) = (lane.connect(), Producer::connect(&lane.options()).unwrap());
    let (queue, senders) = (lane.queue(&conn), 0..8);
    let of = |sender| (0..50).map(move |number| format!("{sender} {number}"));
    thread::scope(|scope| {
        for sender in senders.clone() {
            let (producer, name) = (producer.clone(), queue.name());
            scope.spawn(move || match sender % 2 {
                0 => of(sender).for_each(|text| _ = producer.send(&name, text).unwrap()),
                _ => of(sender).for_each(|text| _ = producer.submit(&name, text).unwrap()),
            });
        }
    });
    producer.close().unwrap();
    let arrived = drain(&queue);
    for sender in senders {
        let own = arrived.iter().filter(|text| text.starts_with(&format!("{sender} "))).cloned();
        assert_eq!(Vec::from_iter(own), Vec::from_iter(of(sender)));
    }
}

#[test]
fn a_message_is_persistent_unless_it_says_otherwise_and_goes_to_a_queue_or_a_topic() {
    let lane = Lane::new();
    let (conn, producer) = (lane.connect(), Producer::connect(&lane.options()).unwrap());
    let (queue, topic) = (lane.queue(&conn), format!("dev/{}", unique_name()));
    let subscription = conn.subscribe(&topic).unwrap();
    let fleeting = Message::from("b").with_persistence(Persistence::NotPersistent);
    let ids =
        [Message::from("a"), fleeting.clone()].map(|message| producer.send(queue.name(), message).unwrap());
    let got = ids
        .map(|_| queue.get(NO_WAIT).unwrap().map(|message| (message.id(), message.persistence())).unwrap());
    assert_eq!(got, [(ids[0], Persistence::Persistent), (ids[1], Persistence::NotPersistent)]);

    producer.send(TopicName::from(&topic), fleeting).unwrap();
    assert_eq!(next_text(&subscription), "b");
}

#[tokio::test]
async fn a_refused_message_fails_alone_with_its_own_reason() {
    let lane = Lane::new();
    let (conn, producer) = (lane.connect(), aio::Producer::connect(&lane.options()).await.unwrap());
    let narrow = lane.define([Parameter::int(MQIA_MAX_MSG_LENGTH, 10)]);
    let shut = lane.define([Parameter::int(MQIA_INHIBIT_PUT, MQQA_PUT_INHIBITED)]);
    for persistence in [Persistence::Persistent, Persistence::NotPersistent] {
        let case = |number: usize| match number % 13 {
            3 => (&*narrow, "x".repeat(11 + number % 7), Some(Reason::MSG_TOO_BIG_FOR_Q)),
            7 => (&*shut, String::new(), Some(Reason::PUT_INHIBITED)),
            11 => ("MQI.TEST.NO.SUCH.QUEUE", String::new(), Some(Reason::UNKNOWN_OBJECT_NAME)),
            _ => (&*narrow, number.to_string(), None),
        };
        let cases = Vec::from_iter((0..100).map(case));
        let send = |(to, body, _): &(&str, String, _)| {
            producer.send(Address::from(to), Message::from(body).with_persistence(persistence))
        };
        for (outcome, (_, _, reason)) in future::join_all(cases.iter().map(send)).await.iter().zip(&cases) {
            assert_eq!(outcome.as_ref().err().map(Error::reason), reason.map(Some), "{outcome:?}");
        }
        let good = cases.into_iter().filter(|case| case.2.is_none()).map(|case| case.1);
        assert_eq!(drain(&open(&conn, &narrow)), Vec::from_iter(good));
    }
}

#[test]
fn a_failure_whose_receipt_was_dropped_is_reported_by_the_next_flush() {
    let lane = Lane::new();
    let (producer, name) =
        (Producer::connect(&lane.options()).unwrap(), lane.define([Parameter::int(MQIA_MAX_Q_DEPTH, 1)]));
    let receipts = ["kept", "heard"].map(|text| producer.submit(&name, text).unwrap());
    (0..2).for_each(|_| drop(producer.submit(&name, "unheard").unwrap()));
    assert_eq!(
        receipts.map(|receipt| receipt.wait().err().and_then(|error| error.reason())),
        [None, Some(Reason::Q_FULL)]
    );
    let error = producer.flush().unwrap_err();
    assert!(error.to_string().contains("2 in all") && !error.is_retryable(), "{error}");
    producer.clone().close().unwrap();
    assert_eq!(producer.send(&name, "late").unwrap_err().kind(), ErrorKind::Closed);
}

#[test]
fn a_dropped_producer_sends_what_it_holds_and_none_goes_to_a_model_queue() {
    let lane = Lane::new();
    let (conn, producer) = (lane.connect(), Producer::connect(&lane.options()).unwrap());
    let error = producer.send("SYSTEM.DURABLE.MODEL.QUEUE", "lost").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput, "{error}");
    let queue = lane.queue(&conn);
    (0..100).for_each(|_| drop(producer.submit(queue.name(), "x").unwrap()));
    drop(producer);
    assert_eq!(drain(&queue).len(), 100);
}
