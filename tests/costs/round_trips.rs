//! How often each interface waits for the queue manager.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use mqi::sys::MQPMO_ASYNC_RESPONSE;
use mqi::{
    ConnectOptions, Message, MessageType, Producer, PutOptions, ReplyQueue, RequestOptions, Requester,
    Responder, Step, aio,
};
use mqi_stub::{Cluster, Fault, Verb};

use crate::{QUEUE, get_into, on_stub, open};

const REPLY_QUEUE: &str = "DEV.QUEUE.2";
const PATIENCE: Duration = Duration::from_secs(60);

fn round_trips(cluster: &Cluster, work: impl FnOnce()) -> u64 {
    let before = cluster.round_trips();
    work();
    cluster.round_trips() - before
}

#[test]
fn a_put_and_a_get_take_one_round_trip_each() {
    let (cluster, _, queue) = on_stub();
    assert_eq!(round_trips(&cluster, || _ = queue.put("payment").unwrap()), 1);
    assert_eq!(round_trips(&cluster, || get_into(&queue, &mut Message::default())), 1);
}

#[test]
fn asynchronous_puts_take_no_round_trip_until_they_are_counted() {
    let (cluster, connection, queue) = on_stub();
    let put = |_| _ = queue.put_with("payment", &PutOptions::new().asynchronous()).unwrap();
    assert_eq!(round_trips(&cluster, || (0..50).for_each(put)), 0);
    assert_eq!(round_trips(&cluster, || assert_eq!(connection.async_puts().unwrap().succeeded, 50)), 1);
}

#[test]
fn a_batch_of_any_size_takes_one_round_trip_if_it_is_known_to_be_persistent() {
    for (message, expected) in [(Message::from("payment").persistent(), 1), (Message::from("payment"), 2)] {
        for size in [2, 500] {
            let (cluster, mut connection, queue) = on_stub();
            let put_all = || connection.transaction(|tx| tx.put_all(&queue, vec![&message; size])).unwrap();
            assert_eq!((round_trips(&cluster, put_all), cluster.depth("QM1", QUEUE)), (expected, size));

            queue.put_with("alone", &PutOptions::new().asynchronous()).unwrap();
            assert_eq!(connection.async_puts().unwrap().succeeded, 1, "the batch is not counted again");
        }
    }
}

#[test]
fn exactly_once_adds_one_round_trip_to_a_commit() {
    let cluster = Cluster::single().unwrap();
    let (mut connection, queue) = open(&cluster.connect_options().exactly_once(REPLY_QUEUE));
    let message = Message::from("payment").persistent();
    let mut put =
        || round_trips(&cluster, || _ = connection.transaction(|tx| tx.put(&queue, &message)).unwrap());
    assert_eq!([put(), put()][1], 3);
    assert_eq!(
        round_trips(&cluster, || connection.transaction(|tx| tx.put_all(&queue, [&message; 50])).unwrap()),
        2
    );
}

#[test]
fn a_producer_takes_one_round_trip_for_a_lone_message_and_for_all_that_gather_meanwhile() {
    for (marker_queue, each_commit) in [(None, 1), (Some(REPLY_QUEUE), 2)] {
        let cluster = Cluster::single().unwrap();
        let options = marker_queue.into_iter().fold(cluster.connect_options(), ConnectOptions::exactly_once);
        let producer = Producer::connect(&options.silence_limit(PATIENCE)).unwrap();
        let send = || _ = producer.send(QUEUE, "payment").unwrap();
        send();
        assert_eq!(round_trips(&cluster, send), each_commit);

        let submit = |_| drop(producer.submit(QUEUE, "payment").unwrap());
        let behind_a_commit = || {
            cluster.silence("QM1");
            (0..64).for_each(submit);
            cluster.end_silence("QM1");
            producer.flush().unwrap();
        };
        assert!(round_trips(&cluster, behind_a_commit) <= 2 * each_commit);
        assert_eq!(cluster.depth("QM1", QUEUE), 66);
    }
}

#[test]
fn a_requester_with_many_in_flight_takes_little_more_than_the_get_of_each_reply() {
    for (request, expected) in
        [(Message::from("ping"), 2 + 64), (Message::from("ping").persistent(), 1 + 64 + 2)]
    {
        let (cluster, mut connection, queue) = on_stub();
        let replies = RequestOptions::new().replies(ReplyQueue::Permanent(REPLY_QUEUE.into()));
        let mut requester = Requester::connect_with(&cluster.connect_options(), QUEUE, replies).unwrap();
        let mut cost = || {
            let sending = round_trips(&cluster, || drop(requester.send_all([&request; 64])));
            let answer = |tx: &mut mqi::Transaction<'_>| {
                tx.get(&queue, PATIENCE).and_then(|got| tx.reply(&got.unwrap(), "pong"))
            };
            (0..64).for_each(|_| _ = connection.transaction(answer).unwrap());
            sending
                + round_trips(&cluster, || {
                    (0..64).for_each(|_| _ = requester.next_reply().unwrap().unwrap().outcome.unwrap())
                })
        };
        // Replies are also committed every 100 ms, which on a busy machine adds round trips.
        assert_eq!((0..5).map(|_| cost()).min(), Some(expected));
    }
}

#[tokio::test]
async fn an_async_requester_gathers_the_requests_of_its_callers() {
    let cluster = Cluster::builder().latency(Duration::from_millis(1)).build().unwrap();
    let options = cluster.connect_options();
    let responder = aio::Responder::connect(&options, QUEUE).await.unwrap().workers(4).batch(16);
    let requester = aio::Requester::connect(&options.application_name("asking"), QUEUE).await.unwrap();
    let round_trips = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&round_trips);
    cluster.intercept(move |call| {
        let is_waited_for = call.verb != Verb::Put || call.options & MQPMO_ASYNC_RESPONSE == 0;
        counted.fetch_add(usize::from(call.application == "asking" && is_waited_for), Ordering::Relaxed);
        Fault::Pass
    });
    let caller = async |_| {
        for _ in 0..10 {
            requester.request("ping").await.unwrap();
        }
    };
    let fewest = async {
        let mut fewest = usize::MAX;
        // A responder that is kept waiting for the processor leaves gets empty.
        for _ in 0..20 {
            if fewest > 704 {
                join_all((0..64).map(caller)).await;
                fewest = fewest.min(round_trips.swap(0, Ordering::Relaxed));
            }
        }
        fewest
    };
    tokio::select! {
        ended = responder.serve(async |_: &Message| Ok("pong")) => panic!("{ended:?}"),
        fewest = fewest => assert!(fewest <= 704, "{fewest} round trips for 640 requests"),
    }
}

/// The round trips from the commit of the first `batch` requests to that of `count` more.
fn responder_round_trips(batch: usize, count: usize) -> usize {
    let (cluster, mut connection, queue) = on_stub();
    let request = Message::from("payment").persistent().with_message_type(MessageType::REQUEST);
    let requests = vec![request.with_reply_to(REPLY_QUEUE).unwrap(); batch + count];
    connection.transaction(|tx| tx.put_all(&queue, &requests)).unwrap();

    let cluster = Arc::new(cluster);
    let responder = Responder::new(connection, QUEUE).unwrap().batch(batch);
    let (stop, watched, answered) = (responder.canceller(), Arc::clone(&cluster), AtomicUsize::new(0));
    let (marks, marked) = std::sync::mpsc::channel();
    let responder = responder.on_step(move |step| match step {
        Step::Waiting | Step::Handled { .. } => {}
        Step::Answered { .. } => {
            marks.send(watched.round_trips()).unwrap();
            if answered.fetch_add(1, Ordering::Relaxed) + 1 == batch + count {
                stop.cancel();
            }
        }
        _ => stop.cancel(),
    });
    responder.serve(|_| Ok("done")).unwrap();
    assert_eq!(cluster.depth("QM1", REPLY_QUEUE), batch + count);
    let marks: Vec<_> = marked.try_iter().collect();
    (marks[batch + count - 1] - marks[batch - 1]) as usize
}

#[test]
fn a_responder_takes_two_round_trips_for_a_request() {
    assert_eq!(responder_round_trips(1, 10), 2 * 10);
}

#[test]
fn a_batched_responder_takes_one_round_trip_for_a_request_and_one_for_the_batch() {
    // A batch also ends after 100 ms, which a busy machine can cause, but only ever to add round trips.
    let fewest = (0..5).map(|_| responder_round_trips(8, 8)).min();
    assert_eq!(fewest, Some(8 + 1));
}
