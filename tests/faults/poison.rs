use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use mqi::*;
use mqi_stub::{Cluster, Fault, QueueDefinition, Verb};

use crate::rig::*;
use crate::support::*;

fn ask(cluster: &Cluster, request: impl Into<Message>) -> MessageId {
    cluster
        .connect_options()
        .connect()
        .unwrap()
        .put_one(Q1, request.into().with_reply_to(Q2).unwrap())
        .unwrap()
}

fn serve(options: ConnectOptions, queue: &str) -> Serving {
    Serving::start(Responder::new(options.connect().unwrap(), queue).unwrap(), |request| {
        match request.body() {
            b"poison" => Err("poison".into()),
            body => Ok(body.to_vec()),
        }
    })
}

#[test]
fn with_no_backout_queue_the_dead_letter_queue_is_used_unless_the_sender_says_discard() {
    let cluster = single();
    cluster.define_queue(QueueDefinition::local(Q1).backout(1, ""));
    let _serving = serve(cluster.connect_options(), Q1);
    let discarded = ask(&cluster, Message::from("poison").with_report(Report::DISCARD));
    ask(&cluster, "fine");
    let kept = ask(&cluster, Message::from("poison").with_property("k", 1));
    cluster.wait_until(|_| cluster.depth("QM1", DEAD_LETTERS) > 0);
    let moved = cluster.messages("QM1", DEAD_LETTERS);
    assert_eq!(
        (moved.len(), moved[0].md.MsgId, moved[0].body.len(), moved[0].properties.len()),
        (1, kept.0, 172 + 6, 2)
    );
    assert!(was_logged(&["ERROR", &discarded.to_string(), "discarded"]));
}

#[test]
fn the_backout_settings_are_read_through_an_alias() {
    let cluster = single();
    cluster.define_queue(QueueDefinition::local(Q1).backout(1, Q3));
    cluster.define_queue(QueueDefinition::alias("ALIAS", Q1));
    let _serving = serve(cluster.connect_options(), "ALIAS");
    ask(&cluster, "poison");
    cluster.wait_until(|_| cluster.depth("QM1", Q3) == 1);
}

#[test]
fn a_request_that_cannot_be_moved_is_kept_and_blocks_nothing() {
    let cluster = single();
    cluster.define_queue(QueueDefinition::local(Q1).backout(1, Q3));
    [Q3, DEAD_LETTERS]
        .into_iter()
        .for_each(|name| cluster.define_queue(QueueDefinition::local(name).max_depth(0)));
    let id = ask(&cluster, persistent("poison"));
    ["a", "b"].into_iter().for_each(|text| _ = ask(&cluster, text));
    let _serving = serve(cluster.connect_options(), Q1);
    cluster.wait_until(|_| texts(&cluster, Q2) == ["a", "b"] && texts(&cluster, Q1) == ["poison"]);
    assert!(was_logged(&["ERROR", &id.to_string(), "neither answered nor moved", "MQRC_Q_FULL"]));
    assert!(cluster.calls(Verb::Get) < 200, "it must not spin");

    cluster.define_queue(QueueDefinition::local(Q3));
    cluster.wait_until(|_| cluster.depth("QM1", Q3) == 1);
    ask(&cluster, "c");
    cluster.wait_until(|_| cluster.depth("QM1", Q2) == 3);
}

#[test]
fn a_request_too_large_for_the_channel_is_reported_and_stepped_around() {
    let cluster = single();
    let id = ask(&cluster, vec![0; 5000]);
    ask(&cluster, "small");
    let serving = serve(by_hosts(&cluster, &["QM1"]).max_message_length(1000), Q1);
    cluster.wait_until(|_| texts(&cluster, Q2) == ["small"]);
    serving.stop().unwrap();
    assert!(cluster.depth("QM1", Q1) == 1 && was_logged(&[&id.to_string(), "MAXMSGL"]));
}

#[test]
fn a_responder_waits_out_an_inhibited_queue_and_ends_on_a_stop() {
    let cluster = single();
    cluster.define_queue(QueueDefinition::local(Q1).inhibit_get());
    let serving = Serving::upper_case(
        Responder::new(cluster.connect_options().obey_every_stop().connect().unwrap(), Q1)
            .unwrap()
            .workers(3),
    );
    ask(&cluster, "x");
    eventually(|| cluster.calls(Verb::Get) > 6);
    cluster.define_queue(QueueDefinition::local(Q1));
    cluster.wait_until(|_| texts(&cluster, Q2) == ["X"]);
    cluster.stop("QM1");
    assert_eq!((serving.join().unwrap_err().kind(), cluster.live_connections()), (ErrorKind::Stopped, 0));
}

#[test]
fn a_cancel_reaches_a_worker_that_is_still_connecting() {
    let cluster = single();
    let conn = cluster.connect_options().retry(brisk().connect(Limit::Forever)).connect().unwrap();
    cluster.intercept(|call| if call.verb == Verb::Connect { Fault::Fail(2537) } else { Fault::Pass });
    let serving = Serving::upper_case(Responder::new(conn, Q1).unwrap().workers(2));
    eventually(|| cluster.connects().len() > 3);
    serving.stop().unwrap();
}

#[test]
fn a_failure_during_shutdown_never_condemns_a_request() {
    let cluster = single();
    cluster.define_queue(QueueDefinition::local(Q1).backout(1, Q3));
    ask(&cluster, "healthy");
    let responder = Responder::new(cluster.connect_options().connect().unwrap(), Q1).unwrap();
    let shutdown = responder.canceller();
    responder
        .serve(|_| {
            shutdown.cancel();
            Err::<(), _>("the database pool has closed".into())
        })
        .unwrap();
    assert_eq!(texts(&cluster, Q1), ["healthy"]);
}

#[test]
fn a_request_is_not_discarded_when_its_backout_queue_cannot_be_read() {
    for (reason, place) in [(sys::MQRC_NOT_AUTHORIZED, DEAD_LETTERS), (sys::MQRC_RESOURCE_PROBLEM, Q3)] {
        let cluster = single();
        cluster.define_queue(QueueDefinition::local(Q1).backout(1, Q3));
        let refusals = AtomicUsize::new(0);
        cluster.intercept(move |call| match call.verb {
            Verb::Inquire
                if call.object == Q1 && (place == DEAD_LETTERS || refusals.fetch_add(1, SeqCst) < 2) =>
            {
                Fault::Fail(reason)
            }
            _ => Fault::Pass,
        });
        ask(&cluster, persistent("poison").with_report(Report::DISCARD));
        let responder = Responder::new(cluster.connect_options().connect().unwrap(), Q1).unwrap();
        let _serving = Serving::start(responder, |_| Err::<(), _>(Failure::reject("poison").into()));
        cluster.wait_until(|_| cluster.depth("QM1", place) == 1);
    }
}

#[test]
fn a_cluster_queue_is_asked_through_its_local_instance() {
    let cluster = single();
    cluster.define_queue(QueueDefinition::local(Q1).backout(1, Q3));
    // MQ may resolve a handle that only inquires to another member's instance, which has few attributes.
    let only_inquires = AtomicBool::new(false);
    cluster.intercept(move |call| {
        if call.verb == Verb::Open {
            only_inquires.store(call.options & (sys::MQOO_INPUT_SHARED | sys::MQOO_BROWSE) == 0, SeqCst);
        }
        let is_refused = call.verb == Verb::Inquire && call.object == Q1 && only_inquires.load(SeqCst);
        if is_refused { Fault::Fail(sys::MQRC_SELECTOR_NOT_FOR_TYPE) } else { Fault::Pass }
    });
    let _serving = serve(cluster.connect_options(), Q1);
    ask(&cluster, "poison");
    cluster.wait_until(|_| cluster.depth("QM1", Q3) == 1);
}

#[test]
fn a_message_that_the_first_release_moved_gives_its_original_back() {
    // The descriptor's format and the bytes that 0.1.0 stores on a little-endian machine.
    let mut stored = b"DLH \x01\0\0\0\x3a\x09\0\0".to_vec();
    stored.extend(format!("{Q1:48}{:48}", "QM1").bytes());
    stored.extend(b"\x22\x02\0\0\xb8\x04\0\0MQSTR   \x06\0\0\0");
    stored.extend(format!("{:28}2026123023595999poison", "payments").bytes());
    let layout = Layout { encoding: Encoding(546), ..Layout::native(Format::DEAD_LETTER) };
    let moved = Message::from(stored).with_layout(layout).with_property("k", 1).into_moved().unwrap();
    assert_eq!(
        (&*moved.header.destination_queue, moved.header.reason, moved.failure),
        (Q1, Reason(2362), None)
    );
    assert_eq!((&*moved.original.text().unwrap(), moved.original.properties().len()), ("poison", 1));
    assert_eq!(moved.original.into_moved().unwrap_err().kind(), ErrorKind::InvalidData);
}

#[test]
fn a_message_that_mq_converts_behind_a_header_is_moved_as_it_is_stored() {
    use mqi::headers::{DeadLetterHeader, Header, Rfh2};

    let text = || Message::from_text_in(Ccsid(37), "Grüße").unwrap();
    let headers: [Header; 2] = [
        DeadLetterHeader::new(Reason::Q_FULL, "A", "QM1", text().layout()).into(),
        Rfh2::new(text().layout()).with_folder("<app><a>1</a></app>").into(),
    ];
    side_by_side(headers, |header| {
        let cluster = single();
        ask(&cluster, text().with_header(header).unwrap().persistent());
        let stored = cluster.messages("QM1", Q1).remove(0).body;
        let service = Service::with_options(&cluster.connect_options(), Q1);
        let reject = |_: &Message| Err::<(), _>(Failure::reject("no").into());
        let _running = service.spawn(move |service| service.serve(reject)).unwrap();
        cluster.wait_until(|_| cluster.depth("QM1", DEAD_LETTERS) == 1);
        assert!(cluster.messages("QM1", DEAD_LETTERS)[0].body.ends_with(&stored));
    });
}
