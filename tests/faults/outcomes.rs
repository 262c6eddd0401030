use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use mqi::*;
use mqi_stub::{Cluster, Fault, Verb};

use crate::rig::*;
use crate::support::*;

const LINGERING: Fault = Fault::CutDuring(Duration::from_millis(150));

#[test]
fn an_interrupted_put_or_commit_is_unknown_and_is_not_repeated() {
    in_every_world(|cluster, options| {
        let mut conn = options.connect().unwrap();
        let queue = both_ways(&conn, Q1);
        for (fault, copies) in [(Fault::CutBefore, 0), (Fault::CutAfter, 1)] {
            once(cluster, Verb::Put, fault);
            assert_eq!(queue.put(persistent("x")).unwrap_err().kind(), ErrorKind::OutcomeUnknown);
            assert_eq!(drain(&queue).len(), copies);
            once(cluster, Verb::Commit, fault);
            assert_eq!(
                conn.transaction(|tx| tx.put(&queue, persistent("x"))).unwrap_err().kind(),
                ErrorKind::OutcomeUnknown
            );
            assert_eq!(drain(&queue).len(), copies);
        }
    });
}

#[test]
fn a_plain_get_never_loses_a_persistent_message() {
    in_every_world(|cluster, options| {
        let queue = both_ways(&options.connect().unwrap(), Q1);
        for (verb, fault, deliveries) in [
            (Verb::Get, Fault::CutAfter, 1),
            (Verb::Commit, Fault::CutAfter, 1),
            (Verb::Commit, Fault::CutBefore, 2),
        ] {
            queue.put(persistent("x")).unwrap();
            once(cluster, verb, fault);
            let warning = queue.get(PATIENCE).unwrap().unwrap().may_come_again();
            assert_eq!((warning, 1 + drain(&queue).len()), (verb == Verb::Commit, deliveries));
        }
    });
}

#[test]
fn a_guard_that_spans_a_reconnect_cannot_commit_its_second_half() {
    in_every_world(|cluster, options| {
        let mut conn = options.connect().unwrap();
        let (queue, beside) = (both_ways(&conn, Q1), conn.open(Q2, &OpenOptions::new().inquire()).unwrap());
        for another_call_meets_the_break in [false, true] {
            let mut tx = conn.begin();
            tx.put(&queue, persistent("debit")).unwrap();
            cluster.cut_connections("QM1");
            if another_call_meets_the_break {
                beside.inquire(attributes::CURRENT_DEPTH).unwrap();
            }
            for _ in 0..2 {
                assert_eq!(tx.put(&queue, persistent("credit")).unwrap_err().kind(), ErrorKind::BackedOut);
            }
            assert_eq!(tx.commit().unwrap_err().kind(), ErrorKind::BackedOut);
            assert!(drain(&queue).is_empty());
        }
    });
}

#[test]
fn a_closure_runs_again_after_a_reconnect_but_not_for_ever() {
    in_every_world(|cluster, options| {
        let mut conn = options.connect().unwrap();
        let queue = both_ways(&conn, Q1);
        let mut run = |cuts: u32| {
            let mut runs = 0;
            let outcome = conn.transaction(|tx| {
                runs += 1;
                tx.put(&queue, "first")?;
                if runs <= cuts {
                    cluster.cut_connections("QM1");
                }
                // Even a closure that ignores the error must not commit half.
                drop(tx.put(&queue, "second"));
                Ok(())
            });
            (outcome.map_err(|error| error.kind()), runs, drain(&queue).join(" "))
        };
        assert_eq!(run(2), (Ok(()), 3, "first second".to_owned()));
        assert_eq!(run(u32::MAX), (Err(ErrorKind::BackedOut), 10, String::new()));
    });
}

#[test]
fn exactly_once_settles_a_commit_that_was_lost_done_or_still_in_progress() {
    in_every_world(|cluster, options| {
        let mut conn = options.exactly_once(Q3).connect().unwrap();
        let queue = both_ways(&conn, Q1);
        for (fault, expected_runs) in [(Fault::CutBefore, 2), (Fault::CutAfter, 1), (LINGERING, 1)] {
            let mut runs = 0;
            once(cluster, Verb::Commit, fault);
            conn.transaction(|tx| tx.put(&queue, persistent("pay")).inspect(|_| runs += 1)).unwrap();
            assert_eq!((drain(&queue).len(), runs), (1, expected_runs), "{fault:?}");
        }
        assert_eq!(cluster.depth("QM1", Q3), 1);
    });
}

#[test]
fn exactly_once_asks_the_queue_manager_that_had_the_commit() {
    for fault in [Fault::CutBefore, Fault::CutAfter] {
        let cluster = Cluster::builder().independent(["A", "B"]).build().unwrap();
        cluster.kill("A");
        let mut conn = by_hosts(&cluster, &["A", "B"]).exactly_once(Q3).connect().unwrap();
        let queue = conn.open_output(Q1).unwrap();
        cluster.start("A");
        once(&cluster, Verb::Commit, fault);
        conn.transaction(|tx| tx.put(&queue, persistent("pay"))).unwrap();
        assert_eq!(
            (conn.health().queue_manager.unwrap(), texts(&cluster, Q1).len()),
            ("A".to_owned(), 1),
            "{fault:?}"
        );
    }
}

#[test]
fn exactly_once_admits_it_when_it_cannot_find_out() {
    let cluster = single();
    let mut conn =
        cluster.connect_options().exactly_once(Q3).reconnect(Reconnect::Disabled).connect().unwrap();
    once(&cluster, Verb::Commit, Fault::CutAfter);
    let error = conn.transaction(|tx| tx.put_one(Q1, persistent("pay"))).unwrap_err();
    let marker = MessageId(cluster.messages("QM1", Q3)[0].md.MsgId);
    assert!(
        error.kind() == ErrorKind::OutcomeUnknown && error.to_string().contains(&marker.to_string()),
        "{error}"
    );
}

#[test]
fn a_failed_asynchronous_put_fails_its_commit_under_every_reading() {
    in_every_world(|cluster, options| {
        cluster.define_queue(mqi_stub::QueueDefinition::local(Q1).max_depth(1));
        let mut conn = options.connect().unwrap();
        let queue = both_ways(&conn, Q1);
        assert_eq!(
            conn.transaction(|tx| tx.put_all(&queue, ["a", "b"])).unwrap_err().reason(),
            Some(Reason::Q_FULL)
        );
        conn.begin().put_all(&queue, ["c", "d"]).unwrap();
        conn.transaction(|tx| tx.put_all(&queue, ["e"])).unwrap();
        assert_eq!(drain(&queue), ["e"]);

        queue.put_with("f", &PutOptions::new().asynchronous()).unwrap();
        cluster.cut_connections("QM1");
        assert_eq!(conn.async_puts().unwrap_err().kind(), ErrorKind::OutcomeUnknown);
    });
}

#[test]
fn the_marker_of_an_unsettled_commit_outlives_its_connection() {
    let cluster = single();
    let mut conn = cluster.connect_options().exactly_once(Q3).connect().unwrap();
    let (committing, looks) =
        (std::sync::atomic::AtomicBool::new(false), std::sync::atomic::AtomicUsize::new(0));
    cluster.intercept(move |call| match call.verb {
        Verb::Commit if !committing.swap(true, SeqCst) => Fault::CutAfter,
        Verb::Get if committing.load(SeqCst) && looks.fetch_add(1, SeqCst) == 0 => Fault::Fail(2035),
        _ => Fault::Pass,
    });
    let error = conn.transaction(|tx| tx.put_one(Q1, persistent("first"))).unwrap_err();
    conn.transaction(|tx| tx.put_one(Q1, persistent("second"))).unwrap();
    conn.close().unwrap();
    let markers: Vec<_> =
        cluster.messages("QM1", Q3).iter().map(|marker| MessageId(marker.md.MsgId)).collect();
    assert!(
        markers.len() == 1
            && error.to_string().contains(&format!("committed if {Q3} holds marker {}", markers[0])),
        "{error}"
    );
}

#[test]
fn a_commit_that_fails_for_any_reason_leaves_nothing_for_the_next() {
    let cluster = single();
    let options = RequestOptions::new().replies(ReplyQueue::Permanent(Q2.into())).syncpoint();
    let mut requester =
        Requester::with_options(&cluster.connect_options().connect().unwrap(), Q1, options).unwrap();
    once(&cluster, Verb::Commit, Fault::Fail(2102));
    assert_eq!(requester.send(persistent("first")).unwrap_err().kind(), ErrorKind::OutcomeUnknown);
    requester.send(persistent("second")).unwrap();
    assert_eq!(texts(&cluster, Q1), ["second"]);
}

#[test]
fn a_persistent_reply_on_a_permanent_dynamic_model_outlasts_a_cut() {
    in_every_world(|cluster, options| {
        let replies = ReplyQueue::Temporary("SYSTEM.DURABLE.MODEL.QUEUE".into());
        let requests = RequestOptions::new().replies(replies).timeout(PATIENCE);
        let mut requester = Requester::with_options(&options.connect().unwrap(), Q1, requests).unwrap();
        let id = requester.send("pay").unwrap();
        let server = cluster.connect_options().connect().unwrap();
        server.put_one(requester.reply_queue(), persistent("paid").with_correlation_id(id)).unwrap();
        once(cluster, Verb::Get, Fault::CutAfter);
        assert_eq!(requester.wait_for(id).unwrap().body(), b"paid");
    });
}

#[test]
fn a_break_just_after_the_first_get_still_dooms_its_transaction() {
    use mqi::sys::*;
    thread_local!(static AFTER_GET: std::cell::Cell<Option<Box<dyn FnOnce()>>> = const { std::cell::Cell::new(None) });
    unsafe extern "C" fn get(
        connection: MQHCONN,
        object: MQHOBJ,
        descriptor: PMQVOID,
        options: PMQVOID,
        room: MQLONG,
        buffer: PMQVOID,
        length: PMQLONG,
        code: PMQLONG,
        reason: PMQLONG,
    ) {
        // SAFETY: the arguments are MQGET's own.
        unsafe {
            (mqi_stub::verbs().MQGET)(
                connection, object, descriptor, options, room, buffer, length, code, reason,
            )
        };
        AFTER_GET.take().into_iter().for_each(|after| after());
    }
    static VERBS: std::sync::LazyLock<Verbs> =
        std::sync::LazyLock::new(|| Verbs { MQGET: get, ..*mqi_stub::verbs() });
    let cluster = std::sync::Arc::new(single());
    // SAFETY: these are the stub's verbs, one of which also runs a closure.
    let mut conn =
        cluster.connect_options().library(unsafe { Library::from_verbs(&VERBS) }).connect().unwrap();
    let (queue, events, shared) = (both_ways(&conn, Q1), conn.events(), cluster.clone());
    queue.put(persistent("once")).unwrap();
    AFTER_GET.set(Some(Box::new(move || {
        shared.cut_connections("QM1");
        events.recv_timeout(PATIENCE).unwrap();
    })));
    conn.transaction(|tx| tx.get(&queue, PATIENCE).and_then(|message| tx.put_one(Q2, message.unwrap())))
        .unwrap();
    assert_eq!((cluster.depth("QM1", Q1), cluster.depth("QM1", Q2)), (0, 1));
}
