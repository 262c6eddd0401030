//! A request that is answered does not fail.

use std::time::Duration;

use futures_util::{FutureExt, future};
use mqi::*;
use mqi_stub::{Cluster, Fault, QueueDefinition, Quirks, Verb};

use crate::rig::*;
use crate::support::*;

fn shared() -> RequestOptions {
    RequestOptions::new().replies(ReplyQueue::Shared(Q2.into())).timeout(PATIENCE).max_in_flight(1000)
}

fn order(number: usize) -> Message {
    Message::from(number.to_string())
        .with_correlation_id(MessageId::padded(format!("ORDER-{number}")).unwrap())
}

/// Takes the requests off their queue, as a host that has yet to answer them.
struct Host(Connection, Vec<Message>);

impl Host {
    fn take_requests(cluster: &Cluster) -> Self {
        let conn = cluster.connect_options().connect().unwrap();
        let queue = conn.open_input(Q1).unwrap();
        Self(conn, std::iter::from_fn(|| queue.get(NO_WAIT).unwrap()).collect())
    }

    fn answer(&self, index: usize, body: impl Into<Message>) {
        self.0.put_one(self.1[index].reply_to().unwrap(), self.1[index].reply(body)).unwrap();
    }
}

#[test]
fn on_a_shared_queue_a_reply_is_found_in_a_few_round_trips_among_many_that_never_come() {
    for quirks in Quirks::readings().take(2) {
        for correlation in [Correlation::MessageId, Correlation::CorrelationId] {
            let cluster = Cluster::builder().quirks(quirks).build().unwrap();
            let mut requester =
                Requester::connect_with(&cluster.connect_options(), Q1, shared().correlation(correlation))
                    .unwrap();
            let ids: Vec<_> =
                requester.send_all((0..250).map(order)).into_iter().map(Result::unwrap).collect();
            let host = Host::take_requests(&cluster);
            host.0.put_one(Q2, order(999)).unwrap();
            let costs = [200, 17, 249, 90, 130].map(|index| {
                host.answer(index, index.to_string());
                let before = cluster.round_trips();
                assert_eq!(requester.wait_for(ids[index]).unwrap().text().unwrap(), index.to_string());
                cluster.round_trips() - before
            });
            // A busy machine makes a selector look dear, but only ever adds round trips.
            assert!(costs.iter().min() <= Some(&12), "{costs:?}, {correlation:?}, {quirks:?}");

            // Another program now uses an identifier that this one is done with.
            host.0.put_one(Q2, order(130)).unwrap();
            host.answer(5, "5");
            requester.wait_for(ids[5]).unwrap();
            assert_eq!(texts(&cluster, Q2), ["999", "130"]);
        }
    }
}

#[test]
fn a_shared_queue_works_where_selectors_are_refused() {
    let cluster = single();
    let mut requester = Requester::connect_with(&cluster.connect_options(), Q1, shared()).unwrap();
    let ids = requester.send_all(["a"; 9]);
    let host = Host::take_requests(&cluster);
    host.answer(6, "found");
    cluster.intercept(|call| if call.verb == Verb::Open { Fault::Fail(2012) } else { Fault::Pass });
    assert_eq!(requester.wait_for(ids[6].clone().unwrap()).unwrap().body(), b"found");
}

#[test]
fn each_failed_put_of_a_batch_is_reported_to_its_own_caller() {
    for message in [Message::from, |text: &str| persistent(text)] {
        let cluster = single();
        cluster.define_queue(QueueDefinition::local(Q1).max_length(4));
        let mut requester = Requester::connect_with(&cluster.connect_options(), Q1, shared()).unwrap();
        let sent = requester.send_all(["a", "too long", "b", "c", "as is this"].map(message));
        let too_big = Some(Reason::MSG_TOO_BIG_FOR_Q);
        assert_eq!(
            Vec::from_iter(sent.into_iter().map(|sent| sent.err()?.reason())),
            [None, too_big, None, None, too_big]
        );
        assert_eq!((texts(&cluster, Q1).concat(), requester.in_flight()), ("abc".to_owned(), 3));
    }
}

#[test]
fn once_a_request_is_sent_no_error_says_that_nothing_happened() {
    let cluster = single();
    let mut requester = Requester::connect_with(&cluster.connect_options(), Q1, shared()).unwrap();
    cluster.define_queue(QueueDefinition::local(Q2).inhibit_get());
    let patient = requester.send("patient").unwrap();
    let error =
        requester.request_with("hasty", SendOptions::new().timeout(Duration::from_millis(50))).unwrap_err();
    assert_eq!((error.kind(), error.reason()), (ErrorKind::TimedOut, Some(Reason::GET_INHIBITED)));

    Host::take_requests(&cluster).answer(0, "done");
    cluster.define_queue(QueueDefinition::local(Q2));
    assert_eq!(requester.wait_for(patient).unwrap().body(), b"done");

    cluster.delete_queue("QM1", Q2);
    assert_eq!(requester.request("orphan").unwrap_err().kind(), ErrorKind::ReplyLost);
}

#[test]
fn a_reply_that_is_too_large_for_the_channel_fails_only_its_own_request() {
    for replies in [ReplyQueue::Shared(Q2.into()), ReplyQueue::Permanent(Q2.into())] {
        let cluster = single();
        let narrow = by_hosts(&cluster, &["QM1"]).max_message_length(40_000);
        let mut requester = Requester::connect_with(&narrow, Q1, shared().replies(replies)).unwrap();
        let ids = requester.send_all(["a"; 6]);
        let host = Host::take_requests(&cluster);
        [3, 5, 4, 2, 1, 0]
            .into_iter()
            .for_each(|index| host.answer(index, vec![0; if index == 3 { 50_000 } else { 1 }]));
        let kinds = Vec::from_iter(
            ids.into_iter().map(|id| requester.wait_for(id.unwrap()).err().map(|error| error.kind())),
        );
        assert_eq!(kinds, [None, None, None, Some(ErrorKind::ReplyLost), None, None]);
        assert_eq!(cluster.depth("QM1", Q2), 1);
    }
}

#[test]
fn by_default_no_move_is_forced_on_a_requester() {
    let cluster = Cluster::uniform(1).unwrap();
    let plain = cluster.connect_options().reconnect(Reconnect::AsConfigured);
    Requester::connect(&plain, Q1).unwrap();
    plain.clone().balancing(Balancing::request_reply()).connect().unwrap();
    Requester::connect(&plain.reconnect(Reconnect::SameQueueManager), Q1).unwrap();
    let connects = cluster.connects();
    let sent =
        Vec::from_iter(connects.iter().map(|connect| connect.mqbno.map(|bno| (bno.ApplType, bno.Timeout))));
    let never_forced = Some((sys::MQBNO_BALTYPE_REQREP, sys::MQBNO_TIMEOUT_NEVER));
    assert_eq!(sent, [never_forced, never_forced, None]);
    assert_ne!(connects[0].options & sys::MQCNO_RECONNECT, 0);
}

#[test]
fn a_caller_that_gives_up_frees_its_place() {
    let cluster = single();
    runtime().block_on(async {
        let options = RequestOptions::new().timeout(10 * PATIENCE).max_in_flight(2);
        let requester = aio::Requester::connect_with(&cluster.connect_options(), Q1, options).await.unwrap();
        let mut waiting = Vec::new();
        for sent in [2, 4, 6] {
            waiting.clear();
            waiting.push(Box::pin(future::join(requester.request("a"), requester.request("b"))));
            eventually(|| waiting[0].as_mut().now_or_never().is_none() && cluster.depth("QM1", Q1) == sent);
        }
    });
}

#[test]
fn a_reply_can_be_left_unconverted() {
    let cluster = single();
    let mut requester =
        Requester::connect_with(&cluster.connect_options(), Q1, shared().unconverted()).unwrap();
    let id = requester.send("a").unwrap();
    let ebcdic = Layout { ccsid: Ccsid(500), ..Layout::native(Format::STRING) };
    Host::take_requests(&cluster).answer(0, Message::from(&[0xD6, 0xD2]).with_layout(ebcdic));
    assert_eq!(requester.wait_for(id).unwrap().body(), [0xD6, 0xD2]);
}

#[test]
fn a_request_is_not_doubled_by_mqs_own_reconnection() {
    in_every_world(|cluster, options| {
        let mut requester = Requester::connect(&options, Q1).unwrap();
        once(cluster, Verb::Put, Fault::CutAfter);
        drop(requester.send("pay"));
        assert_eq!(texts(cluster, Q1), ["pay"]);
    });
}

#[test]
fn a_reply_settles_a_request_whose_commit_was_cut_off() {
    for (fault, expected) in [(Fault::CutAfter, None), (Fault::CutBefore, Some(ErrorKind::OutcomeUnknown))] {
        let cluster = single();
        let timeout = if expected.is_none() { PATIENCE } else { Duration::from_millis(300) };
        let mut requester =
            Requester::connect_with(&cluster.connect_options(), Q1, shared().timeout(timeout)).unwrap();
        once(&cluster, Verb::Commit, fault);
        let ids = requester.send_all(["a", "b", "c"].map(persistent));
        let host = Host::take_requests(&cluster);
        (0..host.1.len()).for_each(|index| host.answer(index, "done"));
        ids.into_iter().for_each(|id| {
            assert_eq!(requester.wait_for(id.unwrap()).err().map(|error| error.kind()), expected)
        });
    }
}

#[test]
fn an_overdue_reply_is_found_behind_messages_that_answer_nothing() {
    let cluster = single();
    let mut requester = Requester::connect_with(
        &cluster.connect_options(),
        Q1,
        RequestOptions::new().timeout(Duration::ZERO),
    )
    .unwrap();
    let id = requester.send(Message::from("a").with_expiry(Expiry::after(PATIENCE).unwrap())).unwrap();
    let host = Host::take_requests(&cluster);
    (0..20).for_each(|number| _ = host.0.put_one(requester.reply_queue(), order(number)).unwrap());
    host.answer(0, "late");
    assert_eq!(requester.wait_for(id).unwrap().body(), b"late");
}

#[test]
fn a_busy_requester_that_has_missed_a_reply_is_still_moved() {
    let cluster = Cluster::uniform(1).unwrap();
    let options = cluster.connect_options().application_name("asking");
    let mut requesters =
        [(); 2].map(|()| Requester::connect(&options, Address::remote(Q1, "QMGR1")).unwrap());
    for requester in &mut requesters {
        let unanswered = requester.send("lost").unwrap();
        requester.abandon(unanswered);
    }
    let host = cluster.connect_options_for("QMGR1").reconnect(Reconnect::SameQueueManager).connect().unwrap();
    assert_eq!(drain(&host.open_input(Q1).unwrap()).len(), 2);
    let _serving = Serving::upper_case(Responder::new(host, Q1).unwrap());
    requesters.iter_mut().for_each(|requester| _ = requester.request("ping").unwrap());
    cluster.add("QMGR2").unwrap();
    let began = std::time::Instant::now();
    cluster.wait_until(|status| status.spread("asking") == [1, 1]);
    assert!(began.elapsed() < Duration::from_secs(25), "it was moved only when its requests had expired");
}

#[test]
fn a_requester_for_a_group_outlives_a_plain_stop() {
    let cluster = single();
    let requester = Requester::connect(&by_hosts(&cluster, &["QM1"]), Q1).unwrap();
    cluster.stop_immediately("QM1");
    cluster.start("QM1");
    eventually(|| requester.health().reconnects == 1);
}

#[test]
fn a_reply_that_was_passed_is_found_while_newer_ones_keep_coming() {
    let cluster = single();
    let mut requester = Requester::connect_with(&cluster.connect_options(), Q1, shared()).unwrap();
    let ids = Vec::from_iter(requester.send_all((0..900).map(order)).into_iter().map(Result::unwrap));
    let host = Host::take_requests(&cluster);
    host.answer(1, "early");
    requester.wait_for(ids[1]).unwrap();
    std::iter::once(0).chain(2..900).for_each(|index| host.answer(index, "later"));
    cluster.set_latency(Duration::from_millis(1));
    let place =
        std::iter::from_fn(|| requester.next_reply().unwrap()).position(|reply| reply.request == ids[0]);
    assert!(place.unwrap() < 800, "{place:?}");
}

#[test]
fn a_requester_keeps_its_link_while_a_reply_that_it_gave_up_may_still_come() {
    let cluster = Cluster::uniform(1).unwrap();
    let mut requester = Requester::connect_with(&cluster.connect_options(), Q1, shared()).unwrap();
    let given_up = requester.send("slow").unwrap();
    requester.abandon(given_up);
    requester.send("next").unwrap();
    // On a new link, getting the late reply would make MQ think that the next had come.
    assert_eq!(requester.health().reconnects, 0);
}

#[test]
fn no_request_is_sent_while_replies_that_were_given_up_pile_up() {
    let cluster = single();
    let mut requester = Requester::connect(&cluster.connect_options(), Q1).unwrap();
    let mut ids = Vec::from_iter(requester.send_all((0..200).map(order)).into_iter().map(Result::unwrap));
    let host = Host::take_requests(&cluster);
    (0..199).for_each(|index| host.answer(index, "reply"));
    let (_unanswered, awaited) = (ids.pop(), ids.remove(100));
    ids.into_iter().for_each(|id| requester.abandon(id));
    requester.wait_for(awaited).unwrap();
    requester.send("next").unwrap();
    assert_eq!(cluster.depth("QM1", &requester.reply_queue()), 0);
}
