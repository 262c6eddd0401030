//! Messages whose sender gives them all one identifier, and puts them at the same moment.

use std::sync::Mutex;

use mqi::*;
use mqi_stub::{Cluster, QueueDefinition};

use crate::rig::*;
use crate::support::*;

fn feed(cluster: &Cluster, messages: impl IntoIterator<Item = Message>) {
    let mut conn = cluster.connect_options().connect().unwrap();
    let mut context = Context::default();
    (context.put_date, context.put_time) = ("20260101".into(), "12000000".into());
    let mut tx = conn.begin();
    for message in messages {
        let message =
            message.persistent().with_id(MessageId::padded("SAME").unwrap()).with_context(&context).unwrap();
        tx.put_one_with(Q1, message, &PutOptions::new().context(ContextMode::SetAll)).unwrap();
    }
    tx.commit().unwrap();
}

/// In a body that MQ converts, or in a property.
fn numbered(number: u32, is_in_body: bool) -> Message {
    let message = match is_in_body {
        true => Message::from_text_in(Ccsid(37), &number.to_string()).unwrap(),
        false => Message::from("event").with_property("number", number.to_string()),
    };
    message.with_reply_to(Q2).unwrap()
}

fn number_of(message: &Message) -> u32 {
    let text = message.text().unwrap();
    message.properties().get("number").and_then(Value::as_str).unwrap_or(&text).parse().unwrap()
}

fn answered(cluster: &Cluster) -> Vec<u32> {
    let mut numbers = Vec::from_iter(texts(cluster, Q2).iter().map(|text| text.parse::<u32>().unwrap()));
    numbers.sort();
    numbers
}

#[test]
fn only_the_rejected_ones_are_moved() {
    let cases = [true, false].map(|is_in_body| [(is_in_body, true), (is_in_body, false)]);
    side_by_side(cases.concat(), |(is_in_body, is_ordered)| {
        let cluster = single();
        feed(&cluster, (0..8).map(|number| numbered(number, is_in_body)));
        let service = Service::with_options(&cluster.connect_options(), Q1).in_flight(8);
        let service = if is_ordered { service.order_by(|message| number_of(message) % 3) } else { service };
        let handler = |message: &Message| match number_of(message) {
            1 | 5 => Err(Failure::reject("bad").into()),
            number => Ok(number.to_string()),
        };
        let _running = service.spawn(move |service| service.serve(handler)).unwrap();
        eventually(|| cluster.depth("QM1", Q2) + cluster.depth("QM1", DEAD_LETTERS) == 8);
        assert_eq!(answered(&cluster), [0, 2, 3, 4, 6, 7]);
    });
}

#[test]
fn each_gets_its_own_reply_after_a_backout() {
    let cluster = single();
    feed(&cluster, (0..4).map(|number| numbered(number, false)));
    let runs = Mutex::new(Vec::new());
    let handler = move |message: &Message| {
        let (number, runs) = (number_of(message), &mut runs.lock().unwrap());
        runs.push(number);
        match (number, runs.iter().filter(|run| **run == number).count()) {
            (1, 1) => Err(Failure::try_later("busy").into()),
            _ => Ok(number.to_string()),
        }
    };
    let service = Service::with_options(&cluster.connect_options(), Q1).in_flight(4);
    let _running = service.spawn(move |service| service.serve(handler)).unwrap();
    eventually(|| cluster.depth("QM1", Q2) == 4);
    assert_eq!(answered(&cluster), [0, 1, 2, 3]);
}

#[test]
fn those_with_full_reply_queues_hold_up_no_others() {
    side_by_side([true, false], |is_ordered| {
        let cluster = single();
        let full = ["FULL.1", "FULL.2"].map(|name| {
            cluster.define_queue(QueueDefinition::local(name).max_depth(0));
            numbered(100, true).with_reply_to(name).unwrap()
        });
        feed(&cluster, full.into_iter().chain((0..20).map(|number| numbered(number, true))));
        let service = Service::with_options(&cluster.connect_options(), Q1).batch(10);
        let service = if is_ordered {
            service.order_by(|message| message.reply_to().map(|to| to.to_string()))
        } else {
            service
        };
        let _running =
            service.spawn(|service| service.serve(|message| Ok(number_of(message).to_string()))).unwrap();
        eventually(|| cluster.depth("QM1", Q2) == 20);
        assert_eq!(answered(&cluster), Vec::from_iter(0..20));
    });
}
