use std::panic::{AssertUnwindSafe, catch_unwind};

use mqi::pcf::Parameter;
use mqi::*;

use crate::lane::{Lane, open};
use crate::support::*;

#[test]
fn a_closure_commits_on_ok_and_backs_out_on_an_error() {
    let lane = Lane::new();
    let mut conn = lane.connect();
    let (orders, audit) = (lane.queue(&conn), lane.queue(&conn));
    orders.put("order").unwrap();
    let mut run = |verdict: Result<(), &'static str>| {
        conn.try_transaction(|tx| {
            let order = tx.get(&orders, NO_WAIT)?.unwrap();
            tx.put(&audit, format!("try {}", order.backout_count()))?;
            Ok::<_, BoxError>(verdict?)
        })
    };
    assert_eq!(run(Err("no")).unwrap_err().to_string(), "no");
    run(Ok(())).unwrap();
    assert_eq!((drain(&orders), drain(&audit)), (vec![], vec!["try 1".to_owned()]));
}

#[test]
fn work_that_is_left_open_is_never_committed() {
    let lane = Lane::new();
    let observer = lane.queue(&lane.connect());
    let endings: [fn(Connection, Queue); 5] = [
        |mut conn, queue| drop(take(&mut conn, &queue)),
        |mut conn, queue| std::mem::forget(take(&mut conn, &queue)),
        |mut conn, queue| {
            let _open = take(&mut conn, &queue);
            panic!("in the middle of the work");
        },
        |mut conn, queue| {
            std::mem::forget(take(&mut conn, &queue));
            conn.transaction(|tx| tx.get(&queue, GetOptions::no_wait().message_id(MessageId([1; 24]))))
                .unwrap();
        },
        |mut conn, queue| {
            std::mem::forget(take(&mut conn, &queue));
            conn.close().unwrap();
            assert_eq!(queue.put("x").unwrap_err().kind(), ErrorKind::Closed);
        },
    ];
    fn take<'c>(conn: &'c mut Connection, queue: &Queue) -> Transaction<'c> {
        let mut tx = conn.begin();
        tx.get(queue, NO_WAIT).unwrap().unwrap();
        tx
    }
    for (index, ending) in endings.into_iter().enumerate() {
        observer.put("precious").unwrap();
        let conn = lane.connect();
        let queue = open(&conn, &observer.name());
        assert_eq!(catch_unwind(AssertUnwindSafe(|| ending(conn, queue))).is_err(), index == 2);
        assert_eq!(
            observer.get(NO_WAIT).unwrap().map(|message| message.backout_count()),
            Some(1),
            "ending {index}"
        );
    }
}

#[test]
fn each_connection_has_its_own_unit_of_work() {
    let lane = Lane::new();
    let (mut one, mut other) = (lane.connect(), lane.connect());
    let queue = lane.queue(&one);
    let same_queue = open(&other, &queue.name());
    ["A", "B"].iter().for_each(|text| _ = queue.put(text).unwrap());
    let (mut a, mut b) = (one.begin(), other.begin());
    assert_eq!(a.get(&same_queue, NO_WAIT).unwrap_err().kind(), ErrorKind::InvalidInput);
    a.get(&queue, NO_WAIT).unwrap().unwrap();
    b.get(&same_queue, NO_WAIT).unwrap().unwrap();
    a.commit().unwrap();
    b.back_out();
    assert_eq!(drain(&queue), ["B"]);
}

#[test]
fn calls_beside_a_transaction_never_commit_it() {
    let lane = Lane::new();
    let mut conn = lane.connect();
    let (queue, other) = (lane.queue(&conn), lane.queue(&conn));
    let mut tx = conn.begin();
    tx.put(&queue, "inside").unwrap();
    other.put(Message::from("outside").persistent()).unwrap();
    assert_eq!(other.get(NO_WAIT).unwrap_err().kind(), ErrorKind::InvalidInput);
    std::thread::scope(|scope| {
        assert_eq!(
            scope.spawn(|| other.get(NO_WAIT)).join().unwrap().unwrap_err().kind(),
            ErrorKind::Transient
        );
        let from_another_thread = scope.spawn(|| next_text(&other));
        tx.back_out();
        assert_eq!(from_another_thread.join().unwrap(), "outside");
    });
    assert!(drain(&queue).is_empty());
}

#[test]
fn a_batch_is_put_whole_or_not_at_all() {
    let lane = Lane::new();
    let mut conn = lane.connect();
    let queue = open(&conn, &lane.define([Parameter::int(sys::MQIA_MAX_Q_DEPTH, 3)]));
    let error = conn.transaction(|tx| tx.put_all(&queue, ["a", "b", "c", "d"])).unwrap_err();
    assert_eq!(error.reason(), Some(Reason::Q_FULL));
    conn.transaction(|tx| tx.put_all(&queue, ["e", "f"])).unwrap();
    assert_eq!(drain(&queue), ["e", "f"]);
}

#[test]
fn the_duplicate_filter_remembers_only_what_was_committed_and_only_so_much() {
    let lane = Lane::new();
    let mut conn = lane.connect();
    let filter = DuplicateFilter::new(2);
    let [a, b, c] = [1, 2, 3].map(|byte| Message::default().with_id(MessageId([byte; 24])));
    assert!(!conn.begin().is_duplicate(&filter, &a));
    let mut seen = |message| {
        conn.transaction(|tx| Ok((tx.is_duplicate(&filter, message), tx.is_duplicate(&filter, message))))
            .unwrap()
    };
    assert_eq!([seen(&a), seen(&a)], [(false, true), (true, true)]);
    assert_eq!([seen(&b).0, seen(&c).0, seen(&b).0, seen(&a).0], [false, false, true, false]);
}

#[test]
fn exactly_once_keeps_one_marker_of_the_documented_format() {
    let lane = Lane::new();
    let markers = lane.queue(&lane.connect());
    let mut conn = lane.options().exactly_once(markers.name()).connect().unwrap();
    let queue = lane.queue(&conn);
    for _ in 0..5 {
        conn.transaction(|tx| tx.put(&queue, "x")).unwrap();
    }
    let [marker] =
        <[Message; 1]>::try_from(markers.browse().map(Result::unwrap).collect::<Vec<_>>()).unwrap();
    let (id, owner) = (marker.id().0, marker.correlation_id().0);
    assert_eq!(
        (&owner[..8], &owner[8..], &id[16..]),
        (&b"MQIMARK1"[..], &id[..16], &6_u64.to_be_bytes()[..])
    );
    assert_eq!(
        (&*marker.text().unwrap(), marker.persistence()),
        ("mqi commit marker, format 1", Persistence::Persistent)
    );
    assert!((86_000..=86_400).contains(&marker.expiry().duration().unwrap().as_secs()));
    conn.close().unwrap();
    assert_eq!(markers.browse().count(), 0);
}
