//! A link that carries nothing and reports no error. Only a blocking call that is inside MQ may stay blocked.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use futures_util::StreamExt;
use mqi::*;
use mqi_stub::{Cluster, Fault, Verb};

use crate::rig::*;
use crate::support::*;

/// Twice what is promised, for a machine that is busy.
const LIMIT: Duration = Duration::from_secs(10);

fn hasty(cluster: &Cluster) -> ConnectOptions {
    cluster.connect_options().silence_limit(Duration::from_millis(300))
}

#[test]
fn drops_and_closes_end_and_nothing_is_committed() {
    let endings: [fn(&Cluster, Connection, Vec<Queue>); 5] = [
        |cluster, conn, queues| {
            cluster.silence("QM1");
            drop((queues, conn));
        },
        |cluster, mut conn, queues| {
            let mut tx = conn.begin();
            tx.get(&queues[0], NO_WAIT).unwrap().unwrap();
            cluster.silence("QM1");
            drop(tx);
        },
        |cluster, conn, _| {
            cluster.silence("QM1");
            assert_eq!(conn.close().unwrap_err().kind(), ErrorKind::TimedOut);
        },
        |cluster, _, mut queues| {
            cluster.silence("QM1");
            assert_eq!(queues.remove(0).close().unwrap_err().kind(), ErrorKind::TimedOut);
        },
        |cluster, conn, _| {
            let mut consumers = Consumers::new(conn);
            consumers.add(consumers.connection().open_input(Q2).unwrap(), |_, _| Ok(())).unwrap();
            consumers.start().unwrap();
            await_waiting_get(cluster);
            cluster.silence("QM1");
        },
    ];
    side_by_side(endings, |ending| {
        let cluster = Arc::new(single());
        let mut conn = cluster.connect_options().exactly_once(Q3).connect().unwrap();
        let queues: Vec<_> = (0..20).map(|_| both_ways(&conn, Q1)).collect();
        conn.transaction(|tx| tx.put(&queues[0], persistent("kept"))).unwrap();
        let shared = Arc::clone(&cluster);
        within(LIMIT, move || ending(&shared, conn, queues));
        cluster.end_silence("QM1");
        eventually(|| cluster.live_connections() == 0);
        assert_eq!((texts(&cluster, Q1), cluster.depth("QM1", Q3)), (vec!["kept".to_owned()], 0));
    });
}

#[test]
fn health_shows_the_silence_and_calls_behind_it_fail_unmade() {
    let cluster = single();
    let conn = hasty(&cluster).connect().unwrap();
    let queue = both_ways(&conn, Q1);
    assert_eq!(conn.health().unanswered, None);
    cluster.silence("QM1");
    thread::scope(|scope| {
        let inside = scope.spawn(|| queue.put("inside"));
        eventually(|| conn.health().unanswered.is_some());
        assert_eq!(queue.put("behind").unwrap_err().kind(), ErrorKind::Transient);
        assert_eq!(queue.get(PATIENCE).unwrap_err().kind(), ErrorKind::Transient);
        let health = conn.health();
        assert!(!health.is_ready() && health.unanswered.unwrap() >= Duration::from_millis(300), "{health:?}");
        cluster.end_silence("QM1");
        inside.join().unwrap().unwrap();
    });
    assert!(conn.health().is_ready());
    assert_eq!(drain(&queue), ["inside"]);
}

#[test]
fn a_get_that_is_only_waiting_is_not_silence() {
    let cluster = single();
    let conn = cluster.connect_options().silence_limit(Duration::from_millis(200)).connect().unwrap();
    runtime().block_on(async {
        let queue = aio::Connection::from(conn).open_input(Q1).await.unwrap();
        assert!(queue.get(Duration::from_millis(600)).await.unwrap().is_none());
    });
}

#[test]
fn each_async_call_ends_and_says_what_may_have_happened() {
    side_by_side(0..7, |call| {
        let cluster = Arc::new(single());
        let (shared, options) = (Arc::clone(&cluster), hasty(&cluster));
        let program = async move {
            let conn = aio::Connection::connect(&options).await.unwrap();
            let queue = conn.open(Q1, &OpenOptions::new().input().output()).await.unwrap();
            let requester = aio::Requester::new(&conn, Q2).await.unwrap();
            let mut tx = conn.begin().await;
            tx.put(&queue, "x").await.unwrap();
            shared.silence("QM1");
            match call {
                0 => (queue.put("x").await.unwrap_err(), ErrorKind::OutcomeUnknown),
                1 => (conn.open_input(Q2).await.unwrap_err(), ErrorKind::Transient),
                2 => (tx.put(&queue, "x").await.unwrap_err(), ErrorKind::BackedOut),
                3 => (tx.commit().await.unwrap_err(), ErrorKind::OutcomeUnknown),
                4 => (requester.request("x").await.unwrap_err(), ErrorKind::TimedOut),
                5 => {
                    tx.back_out().await;
                    (queue.get(PATIENCE).await.unwrap_err(), ErrorKind::Transient)
                }
                _ => (conn.clone().close().await.unwrap_err(), ErrorKind::TimedOut),
            }
        };
        let (error, expected) = within(LIMIT, move || runtime().block_on(program));
        assert_eq!(error.kind(), expected, "call {call}: {error}");
        cluster.cut_connections("QM1");
        eventually(|| cluster.live_connections() == 0);
    });
}

#[test]
fn a_runtime_shuts_down_however_many_of_its_connections_are_silent() {
    let (cluster, runtime) = (single(), runtime());
    for _ in 0..12 {
        let conn = runtime.block_on(aio::Connection::connect(&cluster.connect_options())).unwrap();
        let queue = runtime.block_on(conn.open_input(Q1)).unwrap();
        runtime.spawn(async move { queue.messages().for_each(async |_| {}).await });
    }
    cluster.wait_until(|status| status.connections().all(|conn| conn.waiting));
    cluster.silence("QM1");
    within(LIMIT, move || drop(runtime));
}

#[tokio::test]
async fn a_stream_outlasts_the_silence() {
    let cluster = single();
    let conn = aio::Connection::connect(&hasty(&cluster)).await.unwrap();
    let mut messages = conn.open_input(Q1).await.unwrap().messages();
    conn.put_one(Q1, persistent("waiting")).await.unwrap();
    cluster.silence("QM1");
    let next = tokio::spawn(async move { messages.next().await.unwrap().unwrap().acknowledge().await });
    while conn.health().unanswered.is_none_or(|time| time < Duration::from_secs(1)) {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    cluster.cut_connections("QM1");
    assert_eq!(next.await.unwrap().unwrap().body(), b"waiting");
}

#[test]
fn dropping_a_queue_does_not_wait_for_a_callback() {
    let cluster = single();
    let conn = cluster.connect_options().connect().unwrap();
    let (queue, beside) = (both_ways(&conn, Q1), conn.open_output(Q2).unwrap());
    queue.put("x").unwrap();
    let ((entered, is_running), release) = (mpsc::channel(), Cancel::new());
    let (mut consumers, released) = (Consumers::new(conn), release.clone());
    consumers.add(queue, move |_, _| Ok(entered.send(()).map(|()| _ = released.wait(PATIENCE))?)).unwrap();
    consumers.start().unwrap();
    is_running.recv().unwrap();
    within(Duration::from_secs(3), move || drop(beside));
    release.cancel();
    cluster.wait_until(|status| status.connections().all(|conn| conn.open_handles == [Q1]));
}

#[tokio::test]
async fn an_async_commit_that_meets_silence_is_backed_out_or_names_its_marker() {
    for at_commit in [false, true] {
        let cluster = single();
        let conn = aio::Connection::connect(&hasty(&cluster).exactly_once(Q3)).await.unwrap();
        let mut tx = conn.begin().await;
        tx.put_one(Q1, persistent("payment")).await.unwrap();
        let (release, held) = mpsc::channel::<()>();
        let (held, verb) = (std::sync::Mutex::new(held), if at_commit { Verb::Commit } else { Verb::Get });
        cluster.intercept(move |call| {
            if call.verb == verb {
                _ = held.lock().unwrap().recv();
            }
            Fault::Pass
        });
        let error = tx.commit().await.unwrap_err();
        drop(release);
        eventually(|| conn.health().is_ready());
        conn.transaction(|tx| tx.put_one(Q2, "later")).await.unwrap();
        conn.close().await.unwrap();
        assert_eq!(cluster.depth("QM1", Q1), usize::from(at_commit));
        if at_commit {
            let evidence =
                format!("holds marker {}", MessageId::from(cluster.messages("QM1", Q3)[0].md.MsgId));
            assert!(
                error.kind() == ErrorKind::OutcomeUnknown && error.to_string().contains(&evidence),
                "{error}"
            );
        } else {
            assert_eq!(error.kind(), ErrorKind::BackedOut);
        }
    }
}

#[tokio::test]
async fn silence_while_the_queues_are_opened_again_ends_the_calls_that_wait() {
    let cluster = single();
    let conn = aio::Connection::connect(&hasty(&cluster)).await.unwrap();
    let queue = conn.open_output(Q1).await.unwrap();
    let (_release, held) = mpsc::channel::<()>();
    let held = std::sync::Mutex::new(held);
    cluster.intercept(move |call| {
        if call.verb == Verb::Open {
            _ = held.lock().unwrap().recv();
        }
        Fault::Pass
    });
    cluster.cut_connections("QM1");
    eventually(|| conn.health().state == State::Reconnecting);
    tokio::time::timeout(LIMIT, queue.put("x")).await.unwrap().unwrap_err();
}
