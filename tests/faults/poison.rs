use mqi::*;
use mqi_stub::{Cluster, QueueDefinition, Verb};

use crate::rig::*;
use crate::support::*;

const DEAD_LETTERS: &str = "DEV.DEAD.LETTER.QUEUE";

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
    let kept = ask(&cluster, Message::from("poison").with_property("k", 1));
    cluster.wait_until(|_| cluster.depth("QM1", DEAD_LETTERS) > 0);
    let moved = cluster.messages("QM1", DEAD_LETTERS);
    assert_eq!(
        (moved.len(), moved[0].md.MsgId, moved[0].body.len(), moved[0].properties.len()),
        (1, kept.0, 172 + 6, 1)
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
    cluster.intercept(|call| {
        if call.verb == Verb::Connect { mqi_stub::Fault::Fail(2537) } else { mqi_stub::Fault::Pass }
    });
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
    for reason in [sys::MQRC_NOT_AUTHORIZED, sys::MQRC_RESOURCE_PROBLEM] {
        let cluster = single();
        cluster.define_queue(QueueDefinition::local(Q1).backout(1, Q3));
        cluster.intercept(move |call| match call.verb {
            Verb::Inquire if call.object == Q1 => mqi_stub::Fault::Fail(reason),
            _ => mqi_stub::Fault::Pass,
        });
        ask(&cluster, persistent("poison").with_report(Report::DISCARD));
        let conn = cluster.connect_options().connect().unwrap();
        let responder = Responder::new(conn, Q1).unwrap().default_backout_threshold(1);
        let (sender, moves) = std::sync::mpsc::channel();
        let responder = responder.on_step(move |step| {
            if let Step::Removed { queue, .. } = step {
                sender.send(queue.map(str::to_owned)).unwrap();
            }
        });
        let _serving = Serving::start(responder, |_| Err::<(), _>("poison".into()));
        assert_eq!(moves.recv_timeout(PATIENCE).unwrap().as_deref(), Some(DEAD_LETTERS));
    }
}
