//! Drops each future at each of its await points, both while its call is under way and once that has finished.

use std::cell::RefCell;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Wake};

use futures_util::StreamExt;
use mqi::aio::{self, Connection, Queue};
use mqi::{GetOptions, Message};
use mqi_stub::Cluster;

use crate::rig::*;
use crate::support::*;

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::SeqCst);
    }
}

/// Polls a future through `steps` halves of await points, and drops it. Returns whether it finished.
fn poll_and_drop(future: impl Future<Output = ()>, steps: usize) -> bool {
    let (mut future, woken) = (pin!(future), Arc::new(Woken::default()));
    let waker = Arc::clone(&woken).into();
    for step in 0..steps {
        if step % 2 == 1 {
            eventually(|| woken.0.swap(false, Ordering::SeqCst));
        } else if future.as_mut().poll(&mut Context::from_waker(&waker)).is_ready() {
            return true;
        }
    }
    false
}

struct Scene {
    conn: Connection,
    input: Queue,
    output: Queue,
    /// What the program has been handed for good.
    in_hand: RefCell<Vec<Message>>,
}

/// One message starts on Q1. After any drop it must be in exactly one place, with no work left open.
fn at_every_await_point(program: impl AsyncFn(&Scene)) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _inside = runtime.enter();
    // The latency keeps each call under way for long enough to be dropped.
    let cluster = Cluster::builder().latency(std::time::Duration::from_millis(2)).build().unwrap();
    let scene = runtime.block_on(async {
        let conn = Connection::connect(&cluster.connect_options()).await.unwrap();
        let (input, output) = (conn.open_input(Q1).await.unwrap(), conn.open_output(Q2).await.unwrap());
        Scene { conn, input, output, in_hand: RefCell::default() }
    });
    let side = cluster.connect_options().connect().unwrap();
    let queues = [Q1, Q2].map(|name| both_ways(&side, name));
    for steps in 0.. {
        queues[0].put("precious").unwrap();
        let finished = poll_and_drop(program(&scene), steps);
        // The unit of work is free again only when the dropped future's work has been settled.
        runtime.block_on(async {
            tokio::time::timeout(PATIENCE, scene.conn.begin()).await.unwrap().back_out().await
        });
        assert!(
            cluster.status().connections().all(|connection| !connection.in_transaction),
            "after {steps} steps"
        );
        let (left, moved, in_hand) =
            (drain(&queues[0]).len(), drain(&queues[1]).len(), scene.in_hand.take().len());
        assert_eq!((left + moved + in_hand, finished && left > 0), (1, false), "after {steps} steps");
        if finished {
            return assert!(steps >= 2, "the program never had to wait");
        }
    }
}

#[test]
fn a_get() {
    at_every_await_point(async |scene| {
        let message = scene.input.get(PATIENCE).await.unwrap().unwrap();
        scene.in_hand.borrow_mut().push(message);
    });
}

#[test]
fn a_transaction_guard() {
    at_every_await_point(async |scene| {
        let mut tx = scene.conn.begin().await;
        let message = tx.get(&scene.input, PATIENCE).await.unwrap().unwrap();
        tx.put(&scene.output, message).await.unwrap();
        tx.commit().await.unwrap();
    });
}

#[test]
fn a_transaction_closure() {
    at_every_await_point(async |scene| {
        let (input, output) = (scene.input.clone(), scene.output.clone());
        let work = move |tx: &mut mqi::Transaction<'_>| {
            tx.get(input.blocking(), PATIENCE).and_then(|message| tx.put(output.blocking(), message.unwrap()))
        };
        scene.conn.transaction(work).await.unwrap();
    });
}

#[test]
fn a_stream() {
    at_every_await_point(async |scene| {
        let mut delivery = scene.input.messages().next().await.unwrap().unwrap();
        delivery.transaction().put(&scene.output, "moved").await.unwrap();
        delivery.acknowledge().await.unwrap();
    });
}

#[tokio::test]
async fn a_transaction_cannot_commit_a_get_that_nobody_saw() {
    let cluster = Cluster::builder().latency(std::time::Duration::from_millis(20)).build().unwrap();
    let conn = Connection::connect(&cluster.connect_options()).await.unwrap();
    let queue = conn.open_input(Q1).await.unwrap();
    conn.put_one(Q1, "precious").await.unwrap();
    let mut tx = conn.begin().await;
    assert!(!poll_and_drop(async { drop(tx.get(&queue, PATIENCE).await) }, 2));
    assert_eq!(tx.commit().await.unwrap_err().kind(), mqi::ErrorKind::BackedOut);
    assert_eq!(queue.get(PATIENCE).await.unwrap().unwrap().body(), b"precious");

    assert!(!poll_and_drop(async { drop(conn.begin().await.get(&queue, GetOptions::forever()).await) }, 3));
    conn.begin().await.back_out().await;
}

#[test]
fn connecting_requesting_and_serving_leave_nothing_behind() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _inside = runtime.enter();
    let cluster = Cluster::builder().latency(std::time::Duration::from_millis(1)).build().unwrap();
    let options = cluster.connect_options();
    for steps in 0.. {
        let program = async {
            let responder = aio::Responder::connect(&options, Q1).await.unwrap();
            let conn = Connection::connect(&options).await.unwrap();
            let requester = aio::Requester::new(&conn, Q1).await.unwrap();
            conn.open_output(Q2).await.unwrap().put("whole").await.unwrap();
            tokio::select! {
                ended = responder.serve(async |_: &Message| Ok("pong")) => panic!("{ended:?}"),
                reply = requester.request("ping") => assert_eq!(reply.unwrap().body(), b"pong"),
            }
        };
        let finished = poll_and_drop(program, steps);
        eventually(|| runtime.metrics().num_alive_tasks() == 0 && cluster.live_connections() == 0);
        if finished {
            return assert!(steps > 8 && texts(&cluster, Q2).iter().all(|text| text == "whole"));
        }
    }
}

#[tokio::test]
async fn dropping_a_transaction_closure_ends_its_waiting_get() {
    let cluster = single();
    let conn = Connection::connect(&cluster.connect_options()).await.unwrap();
    let queue = conn.open_input(Q1).await.unwrap();
    let work = move |tx: &mut mqi::Transaction<'_>| {
        tx.put_one(Q2, "x").and_then(|_| tx.get(queue.blocking(), GetOptions::forever()))
    };
    let mut transaction = Box::pin(conn.transaction(work));
    assert!(futures_util::poll!(&mut transaction).is_pending());
    await_waiting_get(&cluster);
    drop(transaction);
    cluster.wait_until(|status| status.connections().all(|connection| !connection.in_transaction));
    assert_eq!(cluster.depth("QM1", Q2), 0);
}
