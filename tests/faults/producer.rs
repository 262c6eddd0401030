use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use futures_util::{FutureExt, future};
use mqi::*;
use mqi_stub::{Cluster, Fault, QueueDefinition, Verb};

use crate::rig::*;
use crate::support::*;

fn numbers(count: usize) -> Vec<String> {
    (0..count).map(|number| number.to_string()).collect()
}

/// Hands the messages over in an outage, so that they meet in one batch.
fn send_together(cluster: &Cluster, producer: &Producer, bodies: &[String]) -> Vec<Result<MessageId>> {
    cluster.kill("QM1");
    eventually(|| !producer.health().is_ready());
    let receipts: Vec<_> = bodies.iter().map(|body| producer.submit(Q1, body).unwrap()).collect();
    cluster.start("QM1");
    receipts.into_iter().map(Receipt::wait).collect()
}

#[test]
fn batches_stay_under_the_limit_on_uncommitted_messages() {
    let cluster = Cluster::builder().max_uncommitted(7).build().unwrap();
    let options = cluster.connect_options().retry(brisk());
    for (round, options) in [options.clone(), options.exactly_once(Q3)].iter().enumerate() {
        let producer = Producer::connect(options).unwrap();
        send_together(&cluster, &producer, &numbers(300)).into_iter().for_each(|sent| _ = sent.unwrap());
        assert_eq!(texts(&cluster, Q1)[round * 300..], numbers(300));
    }
}

#[test]
fn a_batch_that_fills_the_log_is_sent_in_parts() {
    let cluster = single();
    let (producer, uncommitted) =
        (Producer::connect(&cluster.connect_options().retry(brisk())).unwrap(), AtomicUsize::new(0));
    cluster.intercept(move |call| match call.verb {
        Verb::Put if uncommitted.fetch_add(1, SeqCst) >= 5 => Fault::Fail(2003),
        Verb::Commit | Verb::Back => {
            uncommitted.store(0, SeqCst);
            Fault::Pass
        }
        _ => Fault::Pass,
    });
    send_together(&cluster, &producer, &numbers(100)).into_iter().for_each(|sent| _ = sent.unwrap());
    assert_eq!(texts(&cluster, Q1), numbers(100));
}

#[test]
fn a_commit_that_is_cut_off_is_unknown_for_its_batch_unless_a_marker_settles_it() {
    for (fault, is_committed) in [(Fault::CutBefore, false), (Fault::CutAfter, true)] {
        for is_marked in [false, true] {
            let cluster = single();
            let options = cluster.connect_options().retry(brisk());
            let producer =
                Producer::connect(&if is_marked { options.exactly_once(Q3) } else { options }).unwrap();
            once(&cluster, Verb::Commit, fault);
            for sent in send_together(&cluster, &producer, &numbers(5)) {
                assert_eq!(
                    sent.err().map(|error| error.kind()),
                    (!is_marked).then_some(ErrorKind::OutcomeUnknown)
                );
            }
            assert_eq!(texts(&cluster, Q1), numbers(if is_marked || is_committed { 5 } else { 0 }));
        }
    }
}

#[test]
fn a_full_buffer_holds_senders_back_and_a_dropped_send_is_withdrawn() {
    for buffer in [ProducerOptions::new().buffer(2, 100), ProducerOptions::new().buffer(100, 9)] {
        let cluster = single();
        runtime().block_on(async {
            let producer =
                aio::Producer::connect_with(&cluster.connect_options().retry(brisk()), buffer).await.unwrap();
            cluster.kill("QM1");
            eventually(|| !producer.health().is_ready());
            let mut first = Box::pin(producer.send(Q1, "gone"));
            assert!((&mut first).now_or_never().is_none());
            producer.submit(Q1, "kept").await.unwrap();
            assert!(producer.submit(Q1, "never").now_or_never().is_none());
            let mut last = Box::pin(producer.submit(Q1, "last"));
            assert!((&mut last).now_or_never().is_none());
            drop(first);
            last.await.unwrap();
            cluster.start("QM1");
            producer.flush().await.unwrap();
        });
        assert_eq!(texts(&cluster, Q1), ["kept", "last"]);
    }
}

#[test]
fn senders_are_told_of_a_silent_link_and_of_an_ended_connection() {
    let cluster = single();
    let options =
        cluster.connect_options().silence_limit(Duration::from_millis(200)).reconnect(Reconnect::Disabled);
    let producer = Producer::connect(&options).unwrap();
    producer.send(Q1, "first").unwrap();
    cluster.silence("QM1");
    let kinds = ["in doubt", "unsent"].map(|text| producer.send(Q1, text).unwrap_err().kind());
    assert_eq!(kinds, [ErrorKind::OutcomeUnknown, ErrorKind::Transient]);
    assert_eq!(producer.flush().unwrap_err().kind(), ErrorKind::OutcomeUnknown);
    cluster.end_silence("QM1");
    eventually(|| producer.flush().is_ok());
    assert_eq!(texts(&cluster, Q1), ["first", "in doubt"]);

    cluster.kill("QM1");
    eventually(|| producer.health().state == State::Ended);
    assert_eq!(producer.send(Q1, "late").unwrap_err().kind(), ErrorKind::Unreachable);
}

#[test]
fn a_queue_that_was_defined_anew_and_more_destinations_than_handles_are_reached() {
    let cluster = single();
    let names: Vec<_> = (0..300).map(|number| format!("Q.{number}")).collect();
    names.iter().for_each(|name| cluster.define_queue(QueueDefinition::local(name)));
    let subscription = cluster.connect_options().connect().unwrap().subscribe("last").unwrap();
    runtime().block_on(async {
        let producer = aio::Producer::connect(&cluster.connect_options()).await.unwrap();
        future::try_join_all(names.iter().map(|name| producer.send(name, name))).await.unwrap();
        producer.send(TopicName::from("last"), "published").await.unwrap();
        cluster.delete_queue("QM1", &names[0]);
        cluster.define_queue(QueueDefinition::local(&names[0]));
        producer.send(&names[0], &names[0]).await.unwrap();
    });
    assert!(names.iter().all(|name| texts(&cluster, name) == [name.clone()]));
    assert_eq!(next_text(&subscription), "published");
}

#[test]
fn a_marker_queue_that_refuses_fails_the_batch_and_is_named() {
    let cluster = single();
    let producer = Producer::connect(&cluster.connect_options().retry(brisk()).exactly_once(Q3)).unwrap();
    producer.send(Q2, "first").unwrap();
    cluster.define_queue(QueueDefinition::local(Q3).inhibit_put());
    for sent in send_together(&cluster, &producer, &numbers(5)) {
        assert_eq!(sent.unwrap_err().object(), Some(Q3));
    }
    assert_eq!(cluster.depth("QM1", Q1), 0);
}

#[test]
fn each_clone_hears_of_its_own_failures_and_a_doubt_outranks_a_refusal() {
    let cluster = single();
    let first = Producer::connect(&cluster.connect_options().retry(brisk())).unwrap();
    let second = first.clone();
    let _held = first.submit("NO.SUCH.QUEUE", "a").unwrap();
    second.submit(Q1, "b").unwrap();
    second.flush().unwrap();
    assert_eq!(first.flush().unwrap_err().reason(), Some(Reason::UNKNOWN_OBJECT_NAME));

    once(&cluster, Verb::Commit, Fault::CutAfter);
    ["NO.SUCH.QUEUE", Q1].into_iter().for_each(|queue| drop(second.submit(queue, "c").unwrap()));
    assert_eq!(first.close().unwrap_err().kind(), ErrorKind::OutcomeUnknown);
    assert_eq!(second.flush().unwrap_err().kind(), ErrorKind::OutcomeUnknown);
}

#[test]
fn a_queue_that_hovers_at_full_costs_the_others_little() {
    let cluster = single();
    cluster.define_queue(QueueDefinition::local(Q2).max_depth(1));
    let producer = Producer::connect(&cluster.connect_options()).unwrap();
    let reader = cluster.connect_options().connect().unwrap().open_input(Q2).unwrap();
    cluster.set_latency(Duration::from_millis(1));
    (0..3000).for_each(|number| drop(producer.submit(if number % 10 == 0 { Q2 } else { Q1 }, "x")));
    let is_done = || cluster.depth("QM1", Q1) == 2700;
    while !is_done() {
        let due = cluster.round_trips() + 40;
        eventually(|| cluster.round_trips() >= due || is_done());
        reader.get(NO_WAIT).unwrap();
    }
    assert!(cluster.calls(Verb::Put) < 9000, "{}", cluster.calls(Verb::Put));
}

#[test]
fn refused_messages_of_any_size_cost_the_others_little() {
    let cluster = single();
    cluster.define_queue(QueueDefinition::local(Q1).max_length(10));
    let producer = Producer::connect(&cluster.connect_options()).unwrap();
    (0..3000).for_each(|number| {
        drop(producer.submit(Q1, vec![0; if number % 100 == 0 { 4000 - number } else { 5 }]))
    });
    assert!(producer.flush().unwrap_err().to_string().contains("30 in all"));
    assert!(
        cluster.depth("QM1", Q1) == 2970 && cluster.calls(Verb::Put) < 6000,
        "{}",
        cluster.calls(Verb::Put)
    );
}
