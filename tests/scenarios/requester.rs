use std::collections::HashMap;
use std::time::Duration;

use mqi::*;

use crate::lane::{Lane, open};
use crate::support::*;

const SOON: Duration = Duration::from_millis(100);

fn answer(conn: &Connection, request: &Message) {
    conn.put_one(request.reply_to().unwrap(), request.reply(request.text().unwrap().to_uppercase())).unwrap();
}

fn reply_queues(lane: &Lane) -> [ReplyQueue; 4] {
    [
        ReplyQueue::Temporary("SYSTEM.DEFAULT.MODEL.QUEUE".into()),
        ReplyQueue::Permanent("SYSTEM.DURABLE.MODEL.QUEUE".into()),
        ReplyQueue::Permanent(lane.define([])),
        ReplyQueue::Shared(lane.define([])),
    ]
}

#[test]
fn a_request_gets_its_reply() {
    let lane = Lane::new();
    let name = lane.define([]);
    let serving = Serving::upper_case(Responder::new(lane.connect(), &name).unwrap());
    let reply = Requester::new(&lane.connect(), &name).unwrap().request("ping").unwrap();
    assert_eq!((&*reply.text().unwrap(), reply.message_type()), ("PING", MessageType::REPLY));
    serving.stop().unwrap();
}

#[test]
fn replies_in_any_order_find_their_requests_on_every_kind_of_queue() {
    let lane = Lane::new();
    let (conn, server) = (lane.connect(), lane.connect());
    let requests = lane.queue(&server);
    for replies in reply_queues(&lane) {
        let mut requester =
            Requester::with_options(&conn, requests.name(), RequestOptions::new().replies(replies)).unwrap();
        let mut sent: HashMap<_, _> = (0..20)
            .map(|index| (requester.send(format!("r{index}")).unwrap(), format!("R{index}")))
            .collect();
        let mut received: Vec<_> = (0..20).map(|_| requests.get(PATIENCE).unwrap().unwrap()).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut received);
        received.iter().for_each(|request| answer(&server, request));
        while let Some(reply) = requester.next_reply().unwrap() {
            assert_eq!(reply.outcome.unwrap().text().unwrap(), sent.remove(&reply.request).unwrap());
        }
        assert!(sent.is_empty());
    }
}

#[test]
fn a_late_reply_is_discarded_and_a_strangers_is_left_on_a_shared_queue() {
    let lane = Lane::new();
    let (conn, server) = (lane.connect(), lane.connect());
    let requests = lane.queue(&server);
    for replies in reply_queues(&lane) {
        let is_shared = matches!(replies, ReplyQueue::Shared(_));
        let mut requester =
            Requester::with_options(&conn, requests.name(), RequestOptions::new().replies(replies)).unwrap();
        server
            .put_one(
                requester.reply_queue(),
                Message::from("stranger").with_correlation_id(MessageId([9; 24])),
            )
            .unwrap();
        let lasting = Message::from("slow").with_expiry(Expiry::after(PATIENCE).unwrap());
        let slow = requester.send_with(lasting, SendOptions::new().timeout(SOON)).unwrap();
        let prompt = requester.send("prompt").unwrap();
        assert_eq!(requester.wait_for(slow).unwrap_err().kind(), ErrorKind::TimedOut);

        (0..2).for_each(|_| answer(&server, &requests.get(PATIENCE).unwrap().unwrap()));
        assert_eq!(requester.wait_for(prompt).unwrap().text().unwrap(), "PROMPT");
        if is_shared {
            assert_eq!(drain(&open(&server, &requester.reply_queue())), ["stranger"]);
        }
    }
}

#[test]
fn a_reply_that_came_in_time_is_not_lost_by_collecting_it_late() {
    let lane = Lane::new();
    let (conn, server) = (lane.connect(), lane.connect());
    let requests = lane.queue(&server);
    for replies in reply_queues(&lane) {
        let options = RequestOptions::new().replies(replies).timeout(Duration::ZERO);
        let mut requester = Requester::with_options(&conn, requests.name(), options).unwrap();
        (0..5).for_each(|_| {
            _ = requester.send(Message::from("x").with_expiry(Expiry::after(PATIENCE).unwrap())).unwrap()
        });
        (0..5).for_each(|_| answer(&server, &requests.get(PATIENCE).unwrap().unwrap()));
        assert_eq!(
            std::iter::from_fn(|| requester.next_reply().unwrap())
                .filter(|reply| reply.outcome.is_ok())
                .count(),
            5
        );
    }
}

#[test]
fn the_requests_in_flight_are_bounded() {
    let lane = Lane::new();
    let name = lane.define([]);
    let _serving = Serving::upper_case(Responder::new(lane.connect(), &name).unwrap());
    let mut requester =
        Requester::with_options(&lane.connect(), &name, RequestOptions::new().max_in_flight(3)).unwrap();
    let most = (0..10).map(|_| requester.send("x").map(|_| requester.in_flight()).unwrap()).max();
    assert_eq!((most, std::iter::from_fn(|| requester.next_reply().unwrap()).count()), (Some(3), 10));
}

#[test]
fn what_could_never_be_answered_is_refused() {
    let lane = Lane::new();
    let (conn, name) = (lane.connect(), lane.define([]));
    let mut requester = Requester::new(&conn, &name).unwrap();
    let order = Message::from("x").with_correlation_id(MessageId::padded("ORDER-42").unwrap());
    let order = order.with_report(Report::PASS_CORRELATION_ID);
    requester.send(&order).unwrap();
    for request in [Message::from("x").persistent(), order] {
        assert_eq!(requester.send(request).unwrap_err().kind(), ErrorKind::InvalidInput);
    }
    let not_a_model = RequestOptions::new().replies(ReplyQueue::Temporary(lane.define([])));
    assert!(
        Requester::with_options(&conn, &name, not_a_model)
            .unwrap_err()
            .to_string()
            .contains("not a model queue")
    );
}

#[test]
fn a_permanent_dynamic_reply_queue_is_deleted_with_its_requester() {
    let lane = Lane::new();
    let conn = lane.connect();
    let options = RequestOptions::new().replies(ReplyQueue::Permanent("SYSTEM.DURABLE.MODEL.QUEUE".into()));
    let reply_queue = Requester::with_options(&conn, lane.define([]), options).unwrap().reply_queue();
    assert_eq!(conn.open_output(reply_queue).unwrap_err().reason(), Some(Reason::UNKNOWN_OBJECT_NAME));
}
