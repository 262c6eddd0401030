//! Cuts the connection before and after each call of a program in turn, and checks its messages every time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::StreamExt;
use mqi::*;
use mqi_stub::{Cluster, Fault};

use crate::rig::*;
use crate::support::*;

const SUBJECT: &str = "subject";
const MESSAGES: [&str; 3] = ["a", "b", "c"];
const MARKERS: &str = "MARKERS";
const SERVICE: &str = "SERVICE";

/// Runs a program that is to bring each message from Q1 to Q2 once. Returns the cuts after which it had not.
fn sweep(cluster: &Cluster, options: &ConnectOptions, program: impl Fn(ConnectOptions)) -> Vec<String> {
    cluster.define_queue(mqi_stub::QueueDefinition::local(MARKERS));
    let setup = cluster.connect_options().connect().unwrap();
    let (input, output) = (both_ways(&setup, Q1), both_ways(&setup, Q2));
    let subject = options.clone().application_name(SUBJECT).retry(brisk().connect(Limit::Retries(3)));
    let mut failures = Vec::new();
    for fault in [Fault::CutBefore, Fault::CutAfter] {
        for target in 0.. {
            MESSAGES
                .iter()
                .for_each(|text| _ = input.put(persistent(text).with_reply_to(Q2).unwrap()).unwrap());
            let calls = Arc::new(AtomicUsize::new(0));
            let counted = Arc::clone(&calls);
            cluster.intercept(move |call| {
                if call.application == SUBJECT && counted.fetch_add(1, Ordering::SeqCst) == target {
                    fault
                } else {
                    Fault::Pass
                }
            });
            program(subject.clone());
            cluster.wait_until(|status| status.host_of(SUBJECT).is_none());

            let mut arrived = drain(&output);
            arrived.sort();
            let left = drain(&input);
            if arrived != MESSAGES || !left.is_empty() {
                failures.push(format!("{fault:?} call {target}: {arrived:?} arrived, {left:?} left"));
            }
            if calls.load(Ordering::SeqCst) <= target {
                assert!(target > 2 * MESSAGES.len(), "the program made only {target} calls");
                break;
            }
        }
    }
    failures
}

fn survives(program: impl Fn(&Cluster, ConnectOptions) + Sync) {
    in_every_world(|cluster, options| {
        assert_eq!(sweep(cluster, &options, |options| program(cluster, options)), [""; 0])
    });
}

/// A mover need not know how its commit ended, since the source queue remembers for it.
fn more_to_move(moved: Result<bool>) -> bool {
    moved.unwrap_or_else(|error| {
        assert_eq!(error.kind(), ErrorKind::OutcomeUnknown, "{error}");
        true
    })
}

/// Reads the status anew, since the one that `wait_until` passes is older than what its condition looked at.
fn is_at_rest(cluster: &Cluster) -> bool {
    cluster.status().connections().all(|connection| !connection.in_transaction)
}

fn until_all_arrive(cluster: &Cluster) {
    cluster.wait_until(|_| cluster.depth("QM1", Q2) >= MESSAGES.len() && is_at_rest(cluster));
}

fn run_async(program: impl Future<Output = ()>) {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(program);
}

#[test]
fn a_transactional_mover() {
    survives(|_, options| {
        let mut conn = options.connect().unwrap();
        let (input, output) = (conn.open_input(Q1).unwrap(), conn.open_output(Q2).unwrap());
        while more_to_move(conn.transaction(|tx| {
            Ok(tx.get(&input, NO_WAIT)?.map(|message| tx.put(&output, message)).transpose()?.is_some())
        })) {}
    });
}

#[test]
fn a_naive_loop_fails_the_same_sweep() {
    in_every_world(|cluster, options| {
        let failures = sweep(cluster, &options, |options| {
            let conn = options.connect().unwrap();
            let (input, output) = (conn.open_input(Q1).unwrap(), conn.open_output(Q2).unwrap());
            while let Some(got) = input.get(GetOptions::no_wait().no_syncpoint()).transpose() {
                while got.as_ref().is_ok_and(|message| output.put(message).is_err()) {}
            }
        });
        let count = |list: &str| failures.iter().filter(|failure| failure.contains(list)).count();
        assert!(
            count(r#"["b", "c"] arrived"#) > 0 && count(r#"["a", "a", "b", "c"]"#) > 0,
            "it both loses and doubles: {failures:?}"
        );
    });
}

/// Takes the sweep's input out of its way, for a program that makes its own messages.
fn own_messages(cluster: &Cluster) -> Vec<Message> {
    let queue = cluster.connect_options().connect().unwrap().open_input(Q1).unwrap();
    drain(&queue).iter().map(|text| persistent(text)).collect()
}

#[test]
fn an_exactly_once_producer() {
    survives(|cluster, options| {
        let mut conn = options.exactly_once(MARKERS).connect().unwrap();
        let output = conn.open_output(Q2).unwrap();
        own_messages(cluster)
            .iter()
            .for_each(|message| _ = conn.transaction(|tx| tx.put(&output, message)).unwrap());
    });
}

#[test]
fn a_producer_with_group_commit() {
    survives(|cluster, options| {
        let producer = Producer::connect(&options.exactly_once(MARKERS)).unwrap();
        let mut messages = own_messages(cluster).into_iter();
        producer.send(Q2, messages.next().unwrap()).unwrap();
        messages.for_each(|message| drop(producer.submit(Q2, message).unwrap()));
        producer.flush().unwrap();
    });
}

/// Takes the checkpoint of the run before out of the way.
fn forget_checkpoint(cluster: &Cluster) {
    cluster.mqsc("CLEAR QLOCAL(MARKERS)").unwrap();
}

#[test]
fn a_sender_with_a_checkpoint() {
    survives(|cluster, options| {
        forget_checkpoint(cluster);
        let (mut conn, messages) = (options.connect().unwrap(), own_messages(cluster));
        let mut checkpoint = Checkpoint::open(&conn, MARKERS, "sweep").unwrap();
        while let Some(message) = messages.get(checkpoint.value().len()) {
            let (mut tx, next) = (conn.begin(), vec![0; checkpoint.value().len() + 1]);
            if let Err(error) = tx.put_one(Q2, message).and_then(|_| checkpoint.commit(tx, next)) {
                assert_eq!(error.kind(), ErrorKind::BackedOut, "{error}");
            }
        }
    });
}

#[test]
fn a_relay() {
    survives(|cluster, options| {
        forget_checkpoint(cluster);
        let table = crate::relay::Table::default();
        own_messages(cluster)
            .iter()
            .zip(0..)
            .for_each(|(message, id)| table.add(id, Q2, message.text().unwrap()));
        let relay = Relay::new(&options, MARKERS, "sweep").batch(2).poll_interval(Duration::from_millis(1));
        let running = relay.spawn(table.clone()).unwrap();
        cluster.wait_until(|_| table.len() == 0);
        running.stop().unwrap();
    });
}

#[test]
fn a_responder_single_and_batched() {
    for batch in [1, 8] {
        survives(|cluster, options| {
            let serving = Serving::start(
                Responder::new(options.connect().unwrap(), Q1).unwrap().batch(batch),
                |request| Ok(request.body().to_vec()),
            );
            until_all_arrive(cluster);
            serving.stop().unwrap();
        });
    }
}

#[test]
fn a_service_with_messages_in_flight_that_moves_one() {
    survives(|cluster, options| {
        let service = Service::new(options.connect().unwrap(), Q1).unwrap().in_flight(4);
        let serving = Serving::start(service, |request| match request.body() {
            b"b" => Err(Failure::reject("b").into()),
            body => Ok(body.to_vec()),
        });
        let observer = cluster.connect_options().connect().unwrap();
        let dead_letters = observer.open_input(DEAD_LETTERS).unwrap();
        let put_back = |moved: Message| observer.put_one(Q2, moved.into_moved().unwrap().original).unwrap();
        put_back(dead_letters.get(PATIENCE).unwrap().unwrap());
        until_all_arrive(cluster);
        serving.stop().unwrap();
        dead_letters.get(NO_WAIT).unwrap().map(put_back);
    });
}

#[test]
fn a_consumer() {
    survives(|cluster, options| {
        let conn = options.connect().unwrap();
        let (input, output) = (conn.open_input(Q1).unwrap(), conn.open_output(Q2).unwrap());
        let mut consumers = Consumers::new(conn);
        consumers.add(input, move |message, tx| Ok(tx.put(&output, message).map(drop)?)).unwrap();
        consumers.start().unwrap();
        until_all_arrive(cluster);
    });
}

/// Like `survives`, beside a responder on SERVICE that echoes each request. If `records`, it also puts it on Q2.
fn survives_asking(records: bool, program: impl Fn(&Cluster, ConnectOptions, Vec<Message>) + Sync) {
    in_every_world(|cluster, options| {
        cluster.define_queue(mqi_stub::QueueDefinition::local(SERVICE));
        let connect = || cluster.connect_options().connect().unwrap();
        let handled = connect().open_output(Q2).unwrap();
        let _serving = Serving::start(Responder::new(connect(), SERVICE).unwrap(), move |request| {
            records.then(|| handled.put(request.body())).transpose()?;
            Ok(request.body().to_vec())
        });
        assert_eq!(
            sweep(cluster, &options, |options| program(cluster, options, own_messages(cluster))),
            [""; 0]
        );
    });
}

/// A request that is not safe to resend is handled at most once, and once exactly if its outcome is known.
#[test]
fn a_requester_of_persistent_requests() {
    survives_asking(true, |cluster, options, requests| {
        let replies = RequestOptions::new().replies(ReplyQueue::Permanent(Q3.into()));
        // A request in doubt is waited for until its timeout.
        let replies = replies.timeout(Duration::from_secs(2));
        let mut requester = Requester::with_options(&options.connect().unwrap(), SERVICE, replies).unwrap();
        for request in requests {
            match requester.request(request.clone().with_expiry(Expiry::after(PATIENCE).unwrap())) {
                Ok(reply) => assert_eq!(reply.body(), request.body()),
                Err(error) => {
                    assert!(
                        matches!(error.kind(), ErrorKind::OutcomeUnknown | ErrorKind::TimedOut),
                        "{error}"
                    );
                    cluster.wait_until(|_| cluster.depth("QM1", SERVICE) == 0 && is_at_rest(cluster));
                    if !texts(cluster, Q2).contains(&request.text().unwrap().into_owned()) {
                        requester.request_with(&request, SendOptions::new().timeout(PATIENCE)).unwrap();
                    }
                }
            }
        }
    });
}

fn record_replies(cluster: &Cluster, replies: impl IntoIterator<Item = Message>) {
    let side = cluster.connect_options().connect().unwrap();
    replies.into_iter().for_each(|reply| _ = side.put_one(Q2, reply.body()).unwrap());
}

fn resending() -> RequestOptions {
    RequestOptions::new().resend().timeout(PATIENCE)
}

#[test]
fn a_pipelined_requester() {
    for requests in [resending(), resending().syncpoint()] {
        survives_asking(false, |cluster, options, _| {
            let mut requester =
                Requester::with_options(&options.connect().unwrap(), SERVICE, requests.clone()).unwrap();
            MESSAGES.iter().for_each(|text| _ = requester.send(text).unwrap());
            record_replies(
                cluster,
                std::iter::from_fn(|| requester.next_reply().unwrap()).map(|reply| reply.outcome.unwrap()),
            );
        });
    }
}

#[test]
fn a_batch_of_requests_with_a_shared_reply_queue() {
    survives_asking(false, |cluster, options, requests| {
        let shared = resending().replies(ReplyQueue::Shared(Q3.into()));
        let mut requester = Requester::connect_with(&options, SERVICE, shared).unwrap();
        let sent = requester.send_all(requests);
        record_replies(cluster, sent.into_iter().rev().map(|id| requester.wait_for(id.unwrap()).unwrap()));
    });
}

#[test]
fn an_async_requester() {
    survives_asking(false, |cluster, options, _| {
        run_async(async {
            let conn = aio::Connection::connect(&options).await.unwrap();
            let requester = aio::Requester::with_options(&conn, SERVICE, resending()).await.unwrap();
            let replies = futures_util::future::try_join_all(MESSAGES.map(|text| requester.request(text)));
            record_replies(cluster, replies.await.unwrap());
        });
    });
}

#[test]
fn an_async_stream() {
    survives(|_, options| {
        run_async(async {
            let conn = aio::Connection::connect(&options).await.unwrap();
            let (input, output) = (conn.open_input(Q1).await.unwrap(), conn.open_output(Q2).await.unwrap());
            let mut deliveries = input.messages_with(GetOptions::wait(Duration::ZERO));
            while let Some(mut delivery) = deliveries.next().await.transpose().unwrap() {
                let message = Message::clone(&delivery);
                if delivery.transaction().put(&output, message).await.is_ok() {
                    drop(delivery.acknowledge().await);
                }
            }
        });
    });
}
