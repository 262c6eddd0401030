use std::time::Duration;

use futures_util::{StreamExt, future};
use mqi::aio::{self, Connection, Queue};
use mqi::pcf::Parameter;
use mqi::{BoxError, ContextMode, ErrorKind, GetOptions, Message, OpenOptions, PutOptions, attributes, sys};

use crate::lane::Lane;
use crate::support::*;

async fn queue(lane: &Lane) -> (Connection, Queue) {
    let conn = Connection::connect(&lane.options()).await.unwrap();
    let queue = conn.open(lane.define([]), &OpenOptions::new().input().output()).await.unwrap();
    (conn, queue)
}

async fn text(queue: &Queue) -> String {
    queue.get(PATIENCE).await.unwrap().unwrap().text().unwrap().into_owned()
}

// These tests have one runtime thread, so a call that blocked it would hang them.
#[tokio::test]
async fn a_waiting_get_holds_up_neither_puts_nor_other_gets() {
    let lane = Lane::new();
    let (conn, first) = queue(&lane).await;
    let second = conn.open(lane.define([]), &OpenOptions::new().input().output()).await.unwrap();
    let relay = async { first.put(text(&second).await).await.unwrap() };
    let (relayed, ..) = tokio::join!(text(&first), relay, async { second.put("hello").await.unwrap() });
    assert_eq!(relayed, "hello");
    assert!(first.get(Duration::from_millis(5)).await.unwrap().is_none());
    assert_eq!(
        first.get(GetOptions::no_wait().no_syncpoint()).await.unwrap_err().kind(),
        ErrorKind::InvalidInput
    );
    conn.close().await.unwrap();
    assert_eq!(first.put("x").await.unwrap_err().kind(), ErrorKind::Closed);
}

#[tokio::test]
async fn transactions_commit_or_back_out_whole() {
    let lane = Lane::new();
    let (conn, queue) = queue(&lane).await;
    let mut tx = conn.begin().await;
    tx.put(&queue, "dropped").await.unwrap();
    drop(tx);
    let mut tx = conn.begin().await;
    tx.put_all(&queue, ["a", "b"]).await.unwrap();
    tx.commit().await.unwrap();

    let handle = queue.clone();
    let shout = move |tx: &mut mqi::Transaction<'_>| {
        let message = tx.get(handle.blocking(), NO_WAIT)?.unwrap();
        tx.put(handle.blocking(), message.text()?.to_uppercase())
    };
    conn.transaction(shout).await.unwrap();
    assert_eq!([text(&queue).await, text(&queue).await], ["b", "A"]);
}

#[tokio::test]
async fn a_stream_delivers_again_what_is_not_acknowledged() {
    let lane = Lane::new();
    let (_conn, queue) = queue(&lane).await;
    for text in ["a", "b"] {
        queue.put(text).await.unwrap();
    }
    let mut messages = queue.messages();
    drop(messages.next().await);
    messages.next().await.unwrap().unwrap().reject().await;
    let third = messages.next().await.unwrap().unwrap();
    assert_eq!((third.body(), third.backout_count()), (&b"a"[..], 2));
    let observer = lane.connect().open(queue.name(), &OpenOptions::new().browse()).unwrap();
    assert_eq!(observer.browse().count(), 1, "nothing is fetched ahead");
    third.acknowledge().await.unwrap();
    assert_eq!(messages.next().await.unwrap().unwrap().acknowledge().await.unwrap().body(), b"b");
    assert_eq!(observer.browse().count(), 0);
}

#[tokio::test]
async fn concurrent_requests_get_their_own_replies_from_an_async_handler() {
    let lane = Lane::new();
    let name = lane.define([]);
    let responder = aio::Responder::connect(&lane.options(), &name).await.unwrap().workers(2);
    let shutdown = responder.canceller();
    let serving = tokio::spawn(responder.serve(async |request: &Message| {
        tokio::task::yield_now().await;
        Ok(request.text()?.to_uppercase())
    }));
    let requester =
        aio::Requester::new(&Connection::connect(&lane.options()).await.unwrap(), &name).await.unwrap();
    let replies = future::join_all((0..300).map(|index| requester.request(format!("r{index}")))).await;
    for (index, reply) in replies.into_iter().enumerate() {
        assert_eq!(reply.unwrap().text().unwrap(), format!("R{index}"));
    }
    shutdown.cancel();
    serving.await.unwrap().unwrap();
    let hasty = mqi::SendOptions::new().timeout(Duration::from_millis(10));
    assert_eq!(requester.request_with("x", hasty).await.unwrap_err().kind(), ErrorKind::TimedOut);
}

#[tokio::test]
async fn the_pool_never_lends_a_connection_with_open_work() {
    let lane = Lane::new();
    let (name, pool) = (lane.define([]), aio::pool(lane.options(), 1).unwrap());
    let lend = async || {
        let conn = pool.get().await.unwrap();
        conn.transaction(|_| Ok(())).await.unwrap();
        (aio::Pool::status(&pool).size, conn)
    };
    let (_, conn) = lend().await;
    let queue = conn.open(&name, &OpenOptions::new().input().output()).await.unwrap();
    queue.put("kept").await.unwrap();
    conn.begin().await.put(&queue, "abandoned").await.unwrap();
    drop(conn);

    let (_, conn) = lend().await;
    let mut tx = conn.begin().await;
    assert!(tx.put(&queue, "only the same connection can use this queue").await.is_ok());
    tx.back_out().await;
    let delivery = queue.receive(PATIENCE).await.unwrap().unwrap();
    drop(conn);

    let (size, conn) = lend().await;
    assert_eq!(
        (size, conn.begin().await.put(&queue, "x").await.unwrap_err().kind()),
        (1, ErrorKind::InvalidInput)
    );
    assert_eq!(delivery.acknowledge().await.unwrap().body(), b"kept");
    assert!(queue.get(NO_WAIT).await.unwrap().is_none());
}

#[tokio::test]
async fn a_message_that_is_rejected_too_often_is_moved_away_without_what_was_put_with_it() {
    let lane = Lane::new();
    let (conn, backouts) = queue(&lane).await;
    let name = lane.define([
        Parameter::int(sys::MQIA_BACKOUT_THRESHOLD, 2),
        Parameter::text(sys::MQCA_BACKOUT_REQ_Q_NAME, backouts.name()),
    ]);
    let id = conn.put_one(&name, "poison").await.unwrap();
    let (mut deliveries, mut tries) =
        (conn.open_input(&name).await.unwrap().messages_with(GetOptions::no_wait()), 0);
    while let Some(mut delivery) = deliveries.next().await.transpose().unwrap() {
        delivery.transaction().put(&backouts, "half done").await.unwrap();
        delivery.reject().await;
        tries += 1;
    }
    assert_eq!((tries, backouts.get(NO_WAIT).await.unwrap().unwrap().id()), (2, id));
    assert!(backouts.get(NO_WAIT).await.unwrap().is_none());
}

#[tokio::test]
async fn a_request_can_be_made_while_a_delivery_is_held() {
    let lane = Lane::new();
    let ((conn, orders), prices) = (queue(&lane).await, lane.define([]));
    let _serving = Serving::upper_case(mqi::Responder::new(lane.connect(), &prices).unwrap());
    let requester = aio::Requester::new(&conn, &prices).await.unwrap();
    orders.put("order").await.unwrap();
    let order = orders.receive(PATIENCE).await.unwrap().unwrap();
    assert_eq!(requester.request("price").await.unwrap().body(), b"PRICE");
    order.acknowledge().await.unwrap();
}

#[tokio::test]
async fn a_stream_that_is_no_longer_polled_gives_the_unit_of_work_back() {
    let lane = Lane::new();
    let (conn, queue) = queue(&lane).await;
    let (mut parked, observer) = (queue.messages(), crate::lane::open(&lane.connect(), &queue.name()));
    queue.put("late").await.unwrap();
    assert!(futures_util::poll!(parked.next()).is_pending());
    let taken = async {
        while observer.browse().next().is_some() {
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(PATIENCE, taken).await.unwrap();
    tokio::time::timeout(PATIENCE, conn.transaction(|_| Ok(()))).await.unwrap().unwrap();
    assert_eq!(parked.next().await.unwrap().unwrap().acknowledge().await.unwrap().body(), b"late");
}

#[test]
fn a_message_that_was_handed_over_is_committed_even_if_the_runtime_ends_at_once() {
    let lane = Lane::new();
    let observer = lane.queue(&lane.connect());
    for _ in 0..50 {
        observer.put("once").unwrap();
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            text(
                &Connection::connect(&lane.options())
                    .await
                    .unwrap()
                    .open_input(observer.name())
                    .await
                    .unwrap(),
            )
            .await
        });
        assert!(drain(&observer).is_empty());
    }
}

#[tokio::test]
async fn a_rejection_never_moves_another_message_with_the_same_identifier() {
    let lane = Lane::new();
    let (conn, backouts) = queue(&lane).await;
    let name = lane.define([
        Parameter::int(sys::MQIA_BACKOUT_THRESHOLD, 1),
        Parameter::text(sys::MQCA_BACKOUT_REQ_Q_NAME, backouts.name()),
    ]);
    let id = |byte| mqi::MessageId([byte; 24]);
    for (text, correlation) in [("good", 1), ("poison", 2)] {
        conn.put_one(&name, Message::from(text).with_id(id(9)).with_correlation_id(id(correlation)))
            .await
            .unwrap();
    }
    let queue = conn.open_input(&name).await.unwrap();
    queue.receive(GetOptions::no_wait().correlation_id(id(2))).await.unwrap().unwrap().reject().await;
    assert_eq!(
        (text(&queue).await, backouts.get(NO_WAIT).await.unwrap().unwrap().correlation_id()),
        ("good".to_owned(), id(2))
    );
}

#[tokio::test]
async fn the_async_api_has_what_the_blocking_one_has() {
    let lane = Lane::new();
    let conn = Connection::connect(&lane.options()).await.unwrap();
    let access =
        OpenOptions::new().input().output().inquire().save_context().allow_context(ContextMode::PassAll);
    let (requests, replies) = (
        conn.open(lane.define([]), &access).await.unwrap(),
        conn.open(lane.define([]), &access).await.unwrap(),
    );
    requests.put_with("ping", PutOptions::new().reply_to(replies.blocking())).await.unwrap();
    assert_eq!(requests.inquire(attributes::CURRENT_DEPTH).await.unwrap(), 1);

    let mut request = requests.receive(PATIENCE).await.unwrap().unwrap();
    let passing = PutOptions::new().context(ContextMode::PassAll).context_from(requests.blocking());
    request.transaction().put_with(&replies, "passed", passing).await.unwrap();
    request.send_reply("pong").await.unwrap();
    let request = request.acknowledge().await.unwrap();
    assert_eq!(replies.get(PATIENCE).await.unwrap().unwrap().context(), request.context());
    assert_eq!(replies.get(PATIENCE).await.unwrap().unwrap().correlation_id(), request.id());

    let refused = conn.try_transaction(move |tx| -> Result<(), BoxError> {
        Err(tx.reply(&request, "never")?.to_string().into())
    });
    assert!(refused.await.is_err() && replies.get(NO_WAIT).await.unwrap().is_none());

    let name = format!("dev/{}", crate::lane::unique_name());
    let (topic, subscription) = (conn.open_topic(&name).await.unwrap(), conn.subscribe(&name).await.unwrap());
    let mut tx = conn.begin().await;
    tx.publish(&topic, "news").await.unwrap();
    tx.commit().await.unwrap();
    assert_eq!(subscription.get(PATIENCE).await.unwrap().unwrap().body(), b"news");
    subscription.remove().await.unwrap();
}
