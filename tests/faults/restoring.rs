use std::sync::mpsc;

use mqi::*;
use mqi_stub::{Cluster, Fault, QueueDefinition, Verb};

use crate::rig::*;
use crate::support::*;

fn restart(cluster: &Cluster, events: &mpsc::Receiver<Event>) -> Vec<Event> {
    cluster.kill("QM1");
    cluster.start("QM1");
    events.iter().take_while(|event| !matches!(event, Event::Reconnected { .. })).collect()
}

#[test]
fn old_handles_never_act_on_another_queue_of_the_new_connection() {
    let cluster = single();
    let conn = cluster.connect_options().connect().unwrap();
    let [first, second, third] = [Q1, Q2, Q3].map(|name| conn.open_output(name).unwrap());
    drop(first);
    restart(&cluster, &conn.events());
    second.put("two").unwrap();
    third.put("three").unwrap();
    assert_eq!([Q1, Q2, Q3].map(|name| texts(&cluster, name).concat()), ["", "two", "three"]);
    assert_eq!(cluster.status().connections().next().unwrap().open_handles.len(), 2);
}

#[test]
fn a_temporary_queue_is_replaced_and_a_permanent_one_is_kept() {
    let cluster = single();
    let conn = cluster.connect_options().connect().unwrap();
    let [temporary, permanent] =
        ["SYSTEM.DEFAULT.MODEL.QUEUE", "SYSTEM.DURABLE.MODEL.QUEUE"].map(|model| both_ways(&conn, model));
    let names = (temporary.name(), permanent.name());
    permanent.put(persistent("kept")).unwrap();

    let replaced: Vec<_> = restart(&cluster, &conn.events())
        .into_iter()
        .filter_map(|event| {
            if let Event::DynamicQueueReplaced { old, new, .. } = event { Some((old, new)) } else { None }
        })
        .collect();
    assert_eq!(replaced, [(names.0.clone(), temporary.name())]);
    assert_eq!(
        (temporary.name() == names.0, permanent.name(), next_text(&permanent)),
        (false, names.1, "kept".to_owned())
    );
}

#[test]
fn a_lost_browse_position_is_an_error_once() {
    in_every_world(|cluster, options| {
        let conn = options.connect().unwrap();
        let queue = conn.open(Q1, &OpenOptions::new().browse().output()).unwrap();
        ["a", "b"].iter().for_each(|text| _ = queue.put(persistent(text)).unwrap());
        let mut browsing = queue.browse();
        browsing.next().unwrap().unwrap();
        once(cluster, Verb::Get, Fault::CutBefore);
        assert_eq!(browsing.next().unwrap().unwrap_err().kind(), ErrorKind::PositionLost);
        assert_eq!(queue.browse().flatten().count(), 2);
    });
}

#[test]
fn a_queue_that_cannot_be_restored_fails_alone_until_it_is_back() {
    let cluster = single();
    let conn = cluster.connect_options().connect().unwrap();
    let [gone, fine] = [Q1, Q2].map(|name| conn.open_output(name).unwrap());
    cluster.delete_queue("QM1", Q1);
    assert!(
        restart(&cluster, &conn.events())
            .iter()
            .any(|event| matches!(event, Event::NotRestored { object, .. } if object == Q1))
    );
    fine.put("x").unwrap();
    assert_eq!(gone.put("x").unwrap_err().reason(), Some(Reason::UNKNOWN_OBJECT_NAME));
    cluster.define_queue(QueueDefinition::local(Q1));
    gone.put("x").unwrap();
}

#[test]
fn an_exclusive_queue_is_awaited_while_the_old_connection_lingers() {
    let cluster = single();
    let conn = cluster.connect_options().connect().unwrap();
    let queue = conn.open(Q1, &OpenOptions::new().input_exclusive().output()).unwrap();
    queue.put(persistent("mine")).unwrap();
    once(&cluster, Verb::Get, Fault::CutDuring(std::time::Duration::from_millis(100)));
    assert_eq!(next_text(&queue), "mine");
}

#[test]
fn subscriptions_come_back_and_a_gap_is_reported() {
    let cluster = single();
    let conn = cluster.connect_options().connect().unwrap();
    let topic = conn.open_topic("dev/prices").unwrap();
    let passing = conn.subscribe("dev/prices").unwrap();
    let durable = conn.subscribe(SubscribeOptions::new("dev/prices").durable("ledger")).unwrap();
    topic.publish(persistent("before")).unwrap();
    let gaps: Vec<_> = restart(&cluster, &conn.events())
        .into_iter()
        .filter(|event| matches!(event, Event::Resubscribed { .. }))
        .collect();
    topic.publish("after").unwrap();
    assert_eq!(
        (gaps.len(), drain(&passing), drain(&durable).join(" ")),
        (1, vec!["after".to_owned()], "before after".to_owned())
    );
}

#[test]
fn a_durable_subscription_is_not_quietly_made_anew_elsewhere() {
    let cluster = Cluster::builder().independent(["A", "B"]).build().unwrap();
    let conn = by_hosts(&cluster, &["A", "B"]).connect().unwrap();
    let (durable, events) =
        (conn.subscribe(SubscribeOptions::new("dev/x").durable("ledger")).unwrap(), conn.events());
    cluster.kill("A");
    await_reconnected(&events);
    assert_eq!(durable.get(NO_WAIT).unwrap_err().reason(), Some(Reason(sys::MQRC_NO_SUBSCRIPTION)));
}

#[test]
fn a_queue_that_a_rival_has_taken_does_not_hold_up_the_others() {
    let cluster = single();
    let conn = cluster.connect_options().retry(brisk()).connect().unwrap();
    let (taken, free) =
        (conn.open(Q1, &OpenOptions::new().input_exclusive()).unwrap(), conn.open_output(Q2).unwrap());
    cluster.intercept(|call| {
        if call.verb == Verb::Open && call.object == Q1 { Fault::Fail(2042) } else { Fault::Pass }
    });
    restart(&cluster, &conn.events());
    free.put("x").unwrap();
    assert_eq!(taken.get(NO_WAIT).unwrap_err().reason(), Some(Reason::OBJECT_IN_USE));
    cluster.stop_intercepting();
    assert!(taken.get(NO_WAIT).unwrap().is_none());
}

#[test]
fn after_a_reconnect_a_request_is_failed_at_once_or_sent_again() {
    in_every_world(|cluster, options| {
        let conn = options.connect().unwrap();
        let mut requester =
            Requester::with_options(&conn, Q1, RequestOptions::new().timeout(10 * PATIENCE)).unwrap();
        let unsafe_request = requester.send("pay").unwrap();
        let safe_request = requester.send_with("look", SendOptions::new().resend(true)).unwrap();
        cluster.kill("QM1");
        cluster.start("QM1");
        let _serving = Serving::upper_case(Responder::new(options.connect().unwrap(), Q1).unwrap());
        assert_eq!(requester.wait_for(unsafe_request).unwrap_err().kind(), ErrorKind::ReplyLost);
        assert_eq!((requester.wait_for(safe_request).unwrap().body(), requester.resent()), (&b"LOOK"[..], 1));
        assert_eq!(requester.request("again").unwrap().body(), b"AGAIN");
    });
}

#[test]
fn a_persistent_request_is_answered_across_a_restart_without_being_sent_again() {
    in_every_world(|cluster, options| {
        let replies = RequestOptions::new().replies(ReplyQueue::Permanent(Q2.into())).resend();
        let mut requester = Requester::with_options(&options.connect().unwrap(), Q1, replies).unwrap();
        let request = requester.send(persistent("pay")).unwrap();
        cluster.kill("QM1");
        cluster.start("QM1");
        let _serving = Serving::upper_case(Responder::new(options.connect().unwrap(), Q1).unwrap());
        assert_eq!((requester.wait_for(request).unwrap().body(), requester.resent()), (&b"PAY"[..], 0));
    });
}

#[test]
fn a_requests_deadline_runs_on_through_an_outage() {
    in_every_world(|cluster, options| {
        let conn = options.connect().unwrap();
        let hasty = RequestOptions::new().resend().timeout(std::time::Duration::from_millis(100));
        let (mut requester, events) = (Requester::with_options(&conn, Q1, hasty).unwrap(), conn.events());
        let request = requester.send("x").unwrap();
        cluster.kill("QM1");
        std::thread::scope(|scope| {
            // Under some readings only a call notices the break.
            scope.spawn(|| conn.inquire(attributes::Subject::QueueManager, attributes::CCSID));
            await_reconnecting(&events);
            assert_eq!(requester.wait_for(request).unwrap_err().kind(), ErrorKind::TimedOut);
            cluster.start("QM1");
        });
    });
}
