use std::sync::{Arc, Mutex, mpsc};

use mqi::*;
use mqi_stub::{Fault, Verb};

use crate::rig::*;
use crate::support::*;

#[test]
fn each_attempt_of_mqs_reconnection_is_an_event_and_is_logged() {
    let cluster = single();
    let (sender, events) = mpsc::channel();
    let options = cluster.connect_options().reconnect(Reconnect::AnyQueueManager);
    let conn = options.on_event(move |event| sender.send(event.clone()).unwrap()).connect().unwrap();
    cluster.kill("QM1");
    for _ in 0..3 {
        let event = events.recv_timeout(PATIENCE).unwrap();
        assert!(
            matches!(
                event,
                Event::Reconnecting { cause: Reason::CONNECTION_BROKEN, rebalance: false, target: None, .. }
            ),
            "{event}"
        );
    }
    assert_eq!(
        (conn.state(), conn.health().last_error.unwrap().reason()),
        (State::Reconnecting, Some(Reason::CONNECTION_BROKEN))
    );
    cluster.start("QM1");
    assert_eq!(await_reconnected(&events), "QM1");
    let health = conn.health();
    assert!(health.is_ready() && health.reconnects == 1 && health.attempts >= 3, "{health:?}");
    assert_eq!(cluster.connects().len(), 1, "MQ alone reconnected");
    assert!(
        was_logged(&["WARN reconnecting in", "MQRC_CONNECTION_BROKEN"])
            && was_logged(&["INFO reconnected to QM1"])
    );
}

#[test]
fn when_mq_gives_up_recovery_starts_once() {
    let cluster = single();
    let conn = cluster.connect_options().reconnect(Reconnect::AnyQueueManager).connect().unwrap();
    let events = conn.events();
    cluster.raise_event(2548);
    let names = [(); 4].map(|()| {
        format!("{:?}", events.recv_timeout(PATIENCE).unwrap()).split(' ').next().unwrap().to_owned()
    });
    assert_eq!(names, ["ReconnectFailed", "Broken", "Reconnecting", "Reconnected"]);
    assert_eq!((cluster.connects().len(), cluster.live_connections()), (2, 1));
}

#[test]
fn a_handler_may_panic_use_its_connection_or_drop_it() {
    let cluster = single();
    let slot = Arc::new(Mutex::new(None::<Connection>));
    let (shared, mut heard) = (Arc::clone(&slot), 0);
    let handler = move |event: &Event| {
        heard += 1;
        assert!(
            matches!(event, Event::Other { reason: Reason::NO_MSG_AVAILABLE, .. }) && heard > 1,
            "the first event panics"
        );
        shared.lock().unwrap().take().unwrap().put_one(Q1, "from the handler").unwrap();
    };
    *slot.lock().unwrap() = Some(cluster.connect_options().on_event(handler).connect().unwrap());
    cluster.raise_event(2033);
    cluster.raise_event(2033);
    eventually(|| cluster.live_connections() == 0 && Arc::strong_count(&slot) == 1);
    assert_eq!(texts(&cluster, Q1), ["from the handler"]);
    assert!(was_logged(&["ERROR", "the first event panics"]));
}

#[test]
fn a_receiver_that_falls_behind_misses_events_and_they_are_counted() {
    let cluster = single();
    let conn = cluster.connect_options().connect().unwrap();
    let events = conn.events();
    (0..1030).for_each(|_| cluster.raise_event(2033));
    eventually(|| conn.health().dropped_events == 6);
    drop(conn);
    assert_eq!(events.iter().count(), 1024);
}

#[tokio::test]
async fn events_come_as_a_stream_that_ends_with_the_connection() {
    use futures_util::StreamExt;
    let cluster = single();
    let conn = aio::Connection::connect(&cluster.connect_options()).await.unwrap();
    let events = conn.events();
    once(&cluster, Verb::Open, Fault::CutBefore);
    conn.open_input(Q1).await.unwrap();
    conn.close().await.unwrap();
    let events: Vec<_> = events.collect().await;
    assert!(
        matches!(events[..], [Event::Broken { .. }, Event::Reconnecting { .. }, Event::Reconnected { .. }]),
        "{events:?}"
    );
}

#[test]
fn an_event_names_its_connection() {
    let cluster = single();
    let (sender, events) = mpsc::channel();
    let options = cluster.connect_options().on_event(move |event| sender.send(event.connection()).unwrap());
    let conns = [(); 2].map(|()| options.connect().unwrap());
    cluster.raise_event(2033);
    let mut heard = [(); 2].map(|()| events.recv_timeout(PATIENCE).unwrap());
    heard.sort_unstable();
    assert_eq!(heard, conns.each_ref().map(Connection::number));
    assert_ne!(heard[0], heard[1]);
    assert_eq!(conns[0].health().connection, heard[0]);
    assert!(was_logged(&["MQ reported", &format!("(connection {})", heard[1])]));
}

#[test]
fn a_restore_that_fails_half_way_still_reports_what_it_replaced() {
    let cluster = single();
    let conn = cluster.connect_options().connect().unwrap();
    let (dynamic, _last) = (both_ways(&conn, "SYSTEM.DEFAULT.MODEL.QUEUE"), conn.open_output(Q2).unwrap());
    let (mut name, events, spent) = (dynamic.name(), conn.events(), Mutex::new(false));
    cluster.intercept(move |call| match call.verb {
        Verb::Open if call.object == Q2 && !std::mem::replace(&mut spent.lock().unwrap(), true) => {
            Fault::CutBefore
        }
        _ => Fault::Pass,
    });
    cluster.cut_connections("QM1");
    for event in events.take_while(|event| !matches!(event, Event::Reconnected { .. })) {
        if let Event::DynamicQueueReplaced { old, new, .. } = event {
            assert_eq!(old, std::mem::replace(&mut name, new));
        }
    }
    assert_eq!((name, conn.health().attempts), (dynamic.name(), 2));
}
