use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use mqi::*;
use mqi_stub::{Cluster, Fault, Verb};

use crate::rig::*;
use crate::support::*;

#[test]
fn a_waiting_get_outlasts_repeated_restarts() {
    in_every_world(|cluster, options| {
        let conn = options.connect().unwrap();
        let (queue, events) = (conn.open_input(Q1).unwrap(), conn.events());
        for round in ["one", "two", "three"] {
            thread::scope(|scope| {
                let waiting = scope.spawn(|| next_text(&queue));
                await_waiting_get(cluster);
                cluster.kill("QM1");
                (0..2).for_each(|_| _ = await_reconnecting(&events));
                cluster.start("QM1");
                await_reconnected(&events);
                options.connect().unwrap().put_one(Q1, round).unwrap();
                assert_eq!(waiting.join().unwrap(), round);
            });
        }
        assert_eq!((conn.health().reconnects, cluster.live_connections()), (3, 1));
    });
}

#[test]
fn a_stop_met_while_recovering_is_retried() {
    let cluster = single();
    let conn = cluster.connect_options().connect().unwrap();
    let (events, attempts) = (conn.events(), AtomicUsize::new(0));
    cluster.intercept(move |call| match call.verb {
        Verb::Connect => [2059, 2161, 2162, 2202, 2538]
            .get(attempts.fetch_add(1, Ordering::SeqCst))
            .map_or(Fault::Pass, |reason| Fault::Fail(*reason)),
        _ => Fault::Pass,
    });
    cluster.cut_connections("QM1");
    await_reconnected(&events);
    assert_eq!(conn.health().attempts, 6);
}

#[test]
fn a_stop_ends_busy_and_idle_clients_so_that_it_can_finish() {
    in_every_world(|cluster, options| {
        let options = options.obey_every_stop();
        let (mut busy, idle) = (options.connect().unwrap(), options.connect().unwrap());
        let queue = both_ways(&busy, Q1);
        queue.put(persistent("in hand")).unwrap();
        thread::scope(|scope| {
            let working = scope.spawn(|| {
                busy.transaction(|tx| tx.get(&queue, NO_WAIT).and_then(|_| tx.get(&queue, PATIENCE)))
            });
            await_waiting_get(cluster);
            cluster.stop("QM1");
            let error = working.join().unwrap().unwrap_err();
            assert_eq!((error.kind(), error.reason()), (ErrorKind::Stopped, Some(Reason::Q_MGR_QUIESCING)));
        });
        cluster.wait_until(|status| !status.member("QM1").running);
        assert_eq!(idle.put_one(Q1, "x").unwrap_err().kind(), ErrorKind::Stopped);
        cluster.start("QM1");
        assert_eq!(
            (texts(cluster, Q1), busy.state(), cluster.connects().len()),
            (vec!["in hand".to_owned()], State::Ended, 2)
        );
    });
}

#[test]
fn a_transaction_in_hand_can_commit_during_a_stop() {
    let cluster = single();
    let mut conn = cluster.connect_options().obey_every_stop().connect().unwrap();
    let (queue, events) = (conn.open_output(Q1).unwrap(), conn.events());
    let mut tx = conn.begin();
    tx.put(&queue, persistent("last")).unwrap();
    cluster.stop("QM1");
    await_event(&events, |event| matches!(event, Event::Quiescing { .. }).then_some(()));
    tx.commit().unwrap();
    assert_eq!(await_end(&events).kind(), ErrorKind::Stopped);
    cluster.start("QM1");
    assert_eq!(texts(&cluster, Q1), ["last"]);
}

#[test]
fn a_stop_ends_a_connection_only_if_it_was_meant_for_it() {
    type Stop = fn(&Cluster, &str);
    let stops: [(Stop, bool); 3] =
        [(Cluster::stop, true), (Cluster::stop_immediately, true), (Cluster::stop_reconnect, false)];
    for (stop, is_plain) in stops {
        let cluster = single();
        let options = || cluster.connect_options();
        let by_mq = || options().reconnect(Reconnect::AnyQueueManager);
        let clients = [
            (options(), false),
            (
                options().retry(RetryPolicy::ha_pair().backoff(Backoff::Fixed(Duration::from_millis(100)))),
                false,
            ),
            (options().obey_every_stop(), true),
            (options().reconnect(Reconnect::Disabled), true),
            (by_mq(), is_plain),
            (by_mq().token("a token turns MQ's reconnection off"), false),
            (by_mq().retry(brisk().wait_for_restart()), false),
        ];
        let clients = clients.map(|(options, ends)| (options.connect().unwrap(), ends));
        let events = clients.each_ref().map(|(conn, _)| conn.events());
        stop(&cluster, "QM1");
        cluster.wait_until(|status| !status.member("QM1").running);
        cluster.start("QM1");
        for ((conn, ends), events) in clients.iter().zip(events) {
            if *ends {
                assert_eq!(await_end(&events).kind(), ErrorKind::Stopped);
            } else {
                await_reconnected(&events);
                conn.put_one(Q1, "back").unwrap();
            }
        }
    }
}

#[test]
fn a_stop_is_an_outage_where_the_table_disables_mqs_reconnection() {
    let cluster = single();
    let table = std::fs::read_to_string(cluster.ccdt_path()).unwrap().replace(r#""no""#, r#""disabled""#);
    std::fs::write(cluster.ccdt_path(), table).unwrap();
    let conn = cluster.connect_options().reconnect(Reconnect::AnyQueueManager).connect().unwrap();
    let events = conn.events();
    cluster.stop_reconnect("QM1");
    cluster.start("QM1");
    await_reconnected(&events);
}

#[test]
fn a_transaction_that_stays_open_does_not_hold_up_a_stop() {
    let cluster = single();
    let mut conn = cluster.connect_options().connect().unwrap();
    let mut tx = conn.begin();
    tx.put_one(Q1, persistent("never")).unwrap();
    cluster.stop("QM1");
    cluster.wait_until(|status| !status.member("QM1").running);
    assert_eq!(tx.commit().unwrap_err().kind(), ErrorKind::BackedOut);
}

#[test]
fn a_stop_with_reconnect_moves_clients_to_another_member() {
    let cluster = Cluster::uniform(2).unwrap();
    let conn = cluster.connect_options().connect().unwrap();
    let (events, first) = (conn.events(), conn.health().queue_manager.unwrap());
    cluster.stop_reconnect(&first);
    assert!(matches!(events.recv_timeout(PATIENCE).unwrap(), Event::Reconnecting { rebalance: false, .. }));
    assert_ne!(await_reconnected(&events), first);
    conn.put_one(Q1, "moved").unwrap();
}

#[test]
fn giving_up_is_loud_and_final() {
    in_every_world(|cluster, options| {
        let conn = options.retry(brisk().reconnect(Limit::Retries(3))).connect().unwrap();
        let (queue, events) = (conn.open_input(Q1).unwrap(), conn.events());
        cluster.kill("QM1");
        let error = queue.get(PATIENCE).unwrap_err();
        assert_eq!((error.kind(), error.attempts().unwrap().count), (ErrorKind::Unreachable, 3));
        assert_eq!(
            (await_end(&events).kind(), conn.state(), conn.health().attempts),
            (ErrorKind::Unreachable, State::Ended, 3)
        );
        assert!(was_logged(&["ERROR connection ended", "gave up after 3 attempts"]));
        cluster.start("QM1");
        assert_eq!(
            (queue.get(NO_WAIT).unwrap_err().kind(), cluster.live_connections()),
            (ErrorKind::Unreachable, 0)
        );
    });
}

#[test]
fn disabled_means_no_attempt_at_all() {
    let cluster = Cluster::uniform(2).unwrap();
    let conn = cluster.connect_options().reconnect(Reconnect::Disabled).connect().unwrap();
    let queue = conn.open_input(Q1).unwrap();
    cluster.kill(&conn.health().queue_manager.unwrap());
    assert_eq!(
        (queue.get(PATIENCE).unwrap_err().kind(), conn.health().attempts),
        (ErrorKind::Unreachable, 0)
    );
}

#[test]
fn a_policy_sets_the_delays_of_mqs_reconnection() {
    let cluster = single();
    let policy = RetryPolicy::new().backoff(Backoff::Fixed(Duration::from_millis(7)));
    let conn =
        cluster.connect_options().reconnect(Reconnect::AnyQueueManager).retry(policy).connect().unwrap();
    let events = conn.events();
    for _ in 0..2 {
        cluster.kill("QM1");
        assert_eq!([(); 3].map(|()| await_reconnecting(&events).as_millis()), [0, 7, 7]);
        cluster.start("QM1");
        await_reconnected(&events);
    }
    assert_eq!(cluster.connects().len(), 1);
}

#[test]
fn failover_reaches_the_second_host_whichever_layer_reconnects() {
    for (mode, ini) in [
        (Reconnect::AsConfigured, ""),
        (Reconnect::AnyQueueManager, ""),
        (Reconnect::AsConfigured, "CHANNELS:\n DefRecon=YES\n"),
    ] {
        let cluster = Cluster::builder().independent(["A", "B"]).client_ini(ini).build().unwrap();
        let conn = by_hosts(&cluster, &["A", "B"]).reconnect(mode).connect().unwrap();
        let events = conn.events();
        cluster.kill("A");
        assert_eq!(await_reconnected(&events), "B");
        cluster.start("A");
        cluster.cut_connections("B");
        assert_eq!(await_reconnected(&events), "A", "each pass starts at the top");
    }
}

#[test]
fn same_queue_manager_never_settles_for_another() {
    let cluster = Cluster::builder().independent(["A", "B"]).build().unwrap();
    let conn = by_hosts(&cluster, &["A", "B"]).reconnect(Reconnect::SameQueueManager).connect().unwrap();
    let events = conn.events();
    cluster.kill("A");
    eventually(|| cluster.connects().len() > 2);
    cluster.start("A");
    assert_eq!(await_reconnected(&events), "A");
}

#[test]
fn recovery_can_be_cancelled_and_one_get_can_leave_it() {
    in_every_world(|cluster, options| {
        let conn = options.connect().unwrap();
        let (queue, events) = (conn.open_input(Q1).unwrap(), conn.events());
        let token = Cancel::new();
        cluster.kill("QM1");
        thread::scope(|scope| {
            let plain = scope.spawn(|| queue.get(PATIENCE));
            await_reconnecting(&events);
            let hasty = scope.spawn(|| queue.get(GetOptions::forever().cancel_with(&token)));
            token.cancel();
            assert_eq!(
                (hasty.join().unwrap().unwrap_err().kind(), conn.state()),
                (ErrorKind::Cancelled, State::Reconnecting)
            );
            conn.canceller().cancel();
            assert_eq!(plain.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
        });
        assert_eq!((await_end(&events).kind(), cluster.live_connections()), (ErrorKind::Cancelled, 0));
    });
}

#[test]
fn dropping_during_an_outage_returns_and_releases_everything() {
    for layer in BOTH_LAYERS {
        let cluster = single();
        let mut conn = cluster.connect_options().reconnect(layer).connect().unwrap();
        let (queue, events) = (both_ways(&conn, Q1), conn.events());
        let mut tx = conn.begin();
        tx.put(&queue, Message::from("x").with_property("k", 1)).unwrap();
        cluster.kill("QM1");
        await_reconnecting(&events);
        drop(tx);
        drop((queue, conn));
        eventually(|| (cluster.live_connections(), cluster.live_message_handles()) == (0, 0));
    }
}

#[test]
fn a_drop_whose_own_call_meets_the_outage_does_not_wait_for_mqs_reconnection() {
    for verb in [Verb::Back, Verb::Close] {
        let cluster = std::sync::Arc::new(single());
        let mut conn = cluster.connect_options().reconnect(Reconnect::AnyQueueManager).connect().unwrap();
        let (queue, events, doomed) =
            (conn.open_output(Q1).unwrap(), conn.events(), std::sync::Arc::clone(&cluster));
        cluster.intercept(move |call| {
            if call.verb == verb {
                doomed.stop_intercepting();
                doomed.kill("QM1");
            }
            Fault::Pass
        });
        conn.begin().put(&queue, "x").unwrap();
        drop(queue);
        cluster.start("QM1");
        await_reconnected(&events);
        cluster
            .wait_until(|status| status.connections().all(|connection| connection.open_handles.is_empty()));
    }
}

#[test]
fn a_channel_that_allows_no_event_handler_is_still_recovered() {
    unsafe extern "C" fn refuse(
        _: i32,
        _: i32,
        _: sys::PMQVOID,
        _: i32,
        _: sys::PMQVOID,
        _: sys::PMQVOID,
        code: *mut i32,
        reason: *mut i32,
    ) {
        // SAFETY: MQCB's last two arguments are there to be written.
        unsafe { (*code, *reason) = (sys::MQCC_FAILED, sys::MQRC_ENVIRONMENT_ERROR) };
    }
    static VERBS: std::sync::LazyLock<sys::Verbs> =
        std::sync::LazyLock::new(|| sys::Verbs { MQCB: refuse, ..*mqi_stub::verbs() });
    let cluster = single();
    // SAFETY: these are the stub's verbs, but for one that only fails.
    let mut conn =
        cluster.connect_options().library(unsafe { Library::from_verbs(&VERBS) }).connect().unwrap();
    cluster.cut_connections("QM1");
    conn.transaction(|tx| tx.put_one(Q1, "x")).unwrap();
    assert!(conn.health().reconnects == 1 && was_logged(&["SHARECNV(0)"]));
}
