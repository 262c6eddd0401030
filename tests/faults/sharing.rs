//! Threads and tasks that share one connection.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use futures_util::StreamExt;
use mqi::*;
use mqi_stub::{Cluster, Fault, Verb};

use crate::rig::*;
use crate::support::*;

const SHORT: Duration = Duration::from_millis(100);

/// Counts the gets on a queue that have these `MQGMO_*` bits.
fn count_gets(cluster: &Cluster, queue: &'static str, bits: i32) -> Arc<AtomicUsize> {
    let gets = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&gets);
    cluster.intercept(move |call| {
        if call.verb == Verb::Get && call.object == queue && call.options & bits == bits {
            counted.fetch_add(1, SeqCst);
        }
        Fault::Pass
    });
    gets
}

fn fill(cluster: &Cluster, count: usize) {
    let mut conn = cluster.connect_options().connect().unwrap();
    let queue = conn.open_output(Q1).unwrap();
    conn.transaction(|tx| tx.put_all(&queue, (0..count).map(|number| persistent(&number.to_string()))))
        .unwrap();
}

#[test]
fn a_put_waits_for_one_slice_at_most_beside_many_waiting_gets() {
    for options in [GetOptions::forever(), GetOptions::forever().no_syncpoint()] {
        let cluster = single();
        let conn = cluster.connect_options().connect().unwrap();
        let (idle, output) = (conn.open_input(Q1).unwrap(), conn.open_output(Q2).unwrap());
        let slices = count_gets(&cluster, Q1, sys::MQGMO_WAIT);
        thread::scope(|scope| {
            (0..32).for_each(|_| _ = scope.spawn(|| idle.get(&options)));
            eventually(|| cluster.calls(Verb::Get) > 64);
            let before = slices.load(SeqCst);
            (0..20).for_each(|_| _ = output.put("x").unwrap());
            let waited_for = slices.load(SeqCst) - before;
            conn.canceller().cancel();
            assert!(waited_for <= 1, "{waited_for} slices");
        });
    }
}

#[tokio::test]
async fn idle_streams_leave_a_busy_one_most_of_the_round_trips() {
    const MESSAGES: usize = 150;
    let cluster = Cluster::builder().latency(Duration::from_millis(1)).build().unwrap();
    fill(&cluster, MESSAGES);
    let conn = aio::Connection::connect(&cluster.connect_options()).await.unwrap();
    let (busy, idle) = (conn.open_input(Q1).await.unwrap(), conn.open_input(Q2).await.unwrap());
    let empty_looks = count_gets(&cluster, Q2, 0);
    (0..10).for_each(|_| drop(tokio::spawn(idle.messages().for_each(async |_| {}))));
    busy.messages()
        .take(MESSAGES)
        .for_each(async |delivery| _ = delivery.unwrap().acknowledge().await.unwrap())
        .await;
    let empty_looks = empty_looks.load(SeqCst);
    assert!((10..2 * MESSAGES).contains(&empty_looks), "{empty_looks} beside {} busy ones", 2 * MESSAGES);
    conn.put_one(Q2, "the idle streams still look").await.unwrap();
    while cluster.depth("QM1", Q2) > 0
        && cluster.messages("QM1", Q2).iter().all(|message| message.md.BackoutCount == 0)
    {
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
}

#[test]
fn a_get_that_waits_for_the_unit_of_work_obeys_its_own_wait_and_token() {
    let cluster = single();
    let mut conn = cluster.connect_options().connect().unwrap();
    let queue = Arc::new(both_ways(&conn, Q1));
    queue.put("x").unwrap();
    let mut tx = conn.begin();
    tx.put_one(Q2, "open").unwrap();
    let own = queue.get(GetOptions::forever()).unwrap_err();
    assert!(own.kind() == ErrorKind::InvalidInput && own.to_string().contains("own transaction"), "{own}");

    let (shared, token) = (Arc::clone(&queue), Cancel::new());
    let until_cancelled = GetOptions::forever().cancel_with(&token);
    let waiting = thread::spawn(move || shared.get(until_cancelled));
    within(PATIENCE, move || assert!(queue.get(SHORT).unwrap().is_none()));
    token.cancel();
    assert_eq!(waiting.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
}

#[tokio::test]
async fn an_async_get_that_waits_for_the_unit_of_work_obeys_its_own_wait_and_token() {
    let cluster = single();
    fill(&cluster, 2);
    let conn = aio::Connection::connect(&cluster.connect_options()).await.unwrap();
    let queue = conn.open_input(Q1).await.unwrap();
    let mut delivery = queue.receive(PATIENCE).await.unwrap().unwrap();
    let in_another_task = |options: GetOptions| {
        let queue = queue.clone();
        tokio::spawn(async move { queue.get(options).await })
    };
    let token = Cancel::new();
    let waiting = in_another_task(GetOptions::forever().cancel_with(&token));
    assert!(in_another_task(SHORT.into()).await.unwrap().unwrap().is_none());
    token.cancel();
    assert_eq!(waiting.await.unwrap().unwrap_err().kind(), ErrorKind::Cancelled);

    assert!(queue.get(SHORT).await.unwrap_err().to_string().contains("this task's own"));
    let same = queue.clone();
    let inside = delivery.transaction().blocking(move |_| same.blocking().get(GetOptions::forever())).await;
    assert_eq!(inside.unwrap_err().kind(), ErrorKind::InvalidInput);
    delivery.acknowledge().await.unwrap();
    assert_eq!(queue.get(NO_WAIT).await.unwrap().unwrap().body(), b"1");
}

#[tokio::test]
async fn the_unit_of_work_goes_to_its_callers_in_the_order_in_which_they_asked() {
    let cluster = single();
    let conn = aio::Connection::connect(&cluster.connect_options()).await.unwrap();
    let in_turn =
        (0..20).map(async |number: i32| conn.transaction(move |tx| tx.put_one(Q1, number.to_string())).await);
    futures_util::future::try_join_all(in_turn).await.unwrap();
    assert_eq!(texts(&cluster, Q1), Vec::from_iter((0..20).map(|number| number.to_string())));
}

#[test]
fn a_reply_is_got_while_a_transaction_is_open_and_outlasts_a_cut() {
    let model = || "SYSTEM.DURABLE.MODEL.QUEUE".to_owned();
    let queues =
        [ReplyQueue::Temporary(model()), ReplyQueue::Permanent(model()), ReplyQueue::Shared(Q3.into())];
    side_by_side(queues, |replies| {
        for cut_at in [None, Some(0), Some(1)] {
            let cluster = single();
            let mut conn = cluster.connect_options().connect().unwrap();
            let options = RequestOptions::new().replies(replies.clone()).timeout(PATIENCE);
            let mut requester = Requester::with_options(&conn, Q1, options).unwrap();
            let mut tx = conn.begin();
            tx.put_one(Q2, "uncommitted").unwrap();
            let id = requester.send("price").unwrap();
            let server = cluster.connect_options().connect().unwrap();
            server.put_one(requester.reply_queue(), persistent("10").with_correlation_id(id)).unwrap();
            let gets = AtomicUsize::new(0);
            cluster.intercept(move |call| match call.verb {
                Verb::Get if Some(gets.fetch_add(1, SeqCst)) == cut_at => Fault::CutAfter,
                _ => Fault::Pass,
            });
            assert_eq!(requester.wait_for(id).unwrap().body(), b"10");
            assert_eq!((cluster.depth("QM1", &requester.reply_queue()), cluster.depth("QM1", Q2)), (0, 0));
        }
    });
}

#[tokio::test]
async fn a_get_that_select_keeps_dropping_makes_progress() {
    let cluster = Cluster::builder().latency(Duration::from_millis(12)).build().unwrap();
    fill(&cluster, 20);
    let conn = aio::Connection::connect(&cluster.connect_options()).await.unwrap();
    let queue = conn.open_input(Q1).await.unwrap();
    let (mut tick, mut got) = (tokio::time::interval(Duration::from_millis(10)), Vec::new());
    let receive_all = async {
        while got.len() < 20 {
            tokio::select! {
                message = queue.get(PATIENCE) => got.extend(message.unwrap()),
                _ = tick.tick() => {}
            }
        }
    };
    tokio::time::timeout(PATIENCE, receive_all).await.unwrap();
    for (number, message) in got.iter().enumerate() {
        assert_eq!((message.text().unwrap(), message.backout_count()), (number.to_string().into(), 0));
    }
}

#[test]
fn consumers_and_a_busy_caller_both_get_their_turns() {
    let cluster = single();
    fill(&cluster, 200);
    let conn = cluster.connect_options().connect().unwrap();
    let (input, output) = (conn.open_input(Q1).unwrap(), both_ways(&conn, Q2));
    let mut consumers = Consumers::new(conn);
    consumers.add(input, |_, _| Ok(())).unwrap();
    consumers.start().unwrap();
    eventually(|| {
        output.put(persistent("x")).unwrap();
        assert_eq!(next_text(&output), "x");
        cluster.depth("QM1", Q1) == 0
    });
}

#[tokio::test]
async fn a_kept_message_gives_way_to_others_and_is_not_handed_over_once_its_work_is_lost() {
    let cluster = Cluster::builder().latency(Duration::from_millis(5)).build().unwrap();
    fill(&cluster, 60);
    let conn = aio::Connection::connect(&cluster.connect_options()).await.unwrap();
    let queue = conn.open_input(Q1).await.unwrap();
    let (mut ticks, mut handled) = (tokio::time::interval(SHORT), 0);
    let select_loop = async {
        while handled < 58 {
            tokio::select! {
                delivery = queue.receive(PATIENCE) => {
                    delivery.unwrap().unwrap().acknowledge().await.unwrap();
                    handled += 1;
                }
                _ = ticks.tick() => {
                    conn.transaction(|tx| tx.put_one(Q2, "tick")).await.unwrap();
                }
            }
        }
    };
    tokio::time::timeout(PATIENCE, select_loop).await.unwrap();

    let taken = async {
        while cluster.messages("QM1", Q1).len() == 2 {
            tokio::task::yield_now().await;
        }
    };
    tokio::select! { biased; () = taken => {}, _ = queue.get(PATIENCE) => panic!("the look is still in MQ") }
    cluster.cut_connections("QM1");
    while conn.health().reconnects == 0 {
        tokio::task::yield_now().await;
    }
    for expected in ["58", "59"] {
        assert_eq!(queue.get(PATIENCE).await.unwrap().unwrap().text().unwrap(), expected);
    }
}

#[tokio::test]
async fn a_stream_with_a_wait_outlasts_an_outage() {
    let cluster = single();
    fill(&cluster, 1);
    let conn = aio::Connection::connect(&cluster.connect_options()).await.unwrap();
    let queue = conn.open_input(Q1).await.unwrap();
    let mut stream = queue.messages_with(SHORT.into());
    cluster.kill("QM1");
    let outage = async {
        assert!(queue.get(SHORT * 10).await.unwrap().is_none());
        cluster.start("QM1");
    };
    let (delivery, ()) = tokio::join!(stream.next(), outage);
    delivery.unwrap().unwrap().acknowledge().await.unwrap();
    assert!(stream.next().await.is_none());
}
