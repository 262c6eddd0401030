use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use mqi::*;
use mqi_stub::{Cluster, Fault, Verb};

use crate::rig::*;
use crate::support::*;

fn trio() -> Cluster {
    Cluster::builder().independent(["A", "B", "C"]).build().unwrap()
}

#[test]
fn hosts_are_tried_in_order_and_each_last_reason_is_reported() {
    let cluster = trio();
    cluster.kill("A");
    cluster.standby("B");
    let options = by_hosts(&cluster, &["A", "B", "C"]);
    assert_eq!(options.connect().unwrap().health().queue_manager.unwrap(), "C");

    cluster.kill("C");
    let error = options.connect().unwrap_err();
    let reasons: Vec<_> =
        error.attempts().unwrap().hosts.iter().map(|(_, error)| error.reason().unwrap().0).collect();
    assert_eq!(
        (error.kind(), error.attempts().unwrap().count, reasons),
        (ErrorKind::Unreachable, 3, vec![2538, 2543, 2538])
    );
}

#[test]
fn a_named_queue_manager_is_found_behind_another_ones_host() {
    let cluster = trio();
    let options = by_hosts(&cluster, &["A", "B"]);
    assert_eq!(options.clone().queue_manager("B").connect().unwrap().health().queue_manager.unwrap(), "B");
    assert_eq!(options.queue_manager("C").connect().unwrap_err().reason(), Some(Reason::Q_MGR_NAME_ERROR));
}

#[test]
fn a_first_connect_is_retried_only_if_the_policy_says_so() {
    let cluster = single();
    cluster.kill("QM1");
    let patient = cluster.connect_options().retry(brisk().connect(Limit::Forever));
    assert_eq!(
        patient.clone().reconnect(Reconnect::Disabled).connect().unwrap_err().attempts().unwrap().count,
        1
    );
    thread::scope(|scope| {
        let connecting = scope.spawn(|| patient.connect());
        eventually(|| cluster.connects().len() > 3);
        cluster.start("QM1");
        assert!(connecting.join().unwrap().unwrap().health().is_ready());
    });
}

#[test]
fn bad_credentials_get_one_attempt() {
    let cluster = Cluster::builder().user("app", "right").build().unwrap();
    let error = cluster
        .connect_options()
        .user("app", "wrong")
        .retry(brisk().connect(Limit::Forever))
        .connect()
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.reason(), cluster.connects().len()),
        (ErrorKind::Fatal, Some(Reason::NOT_AUTHORIZED), 1)
    );
}

#[test]
fn a_connect_that_breaks_points_to_the_data_directory() {
    let cluster = single();
    once(&cluster, Verb::Connect, Fault::Fail(2009));
    let error = cluster.connect_options().connect().unwrap_err().to_string();
    assert!(error.contains("$HOME/IBM/MQ/data") && error.contains("MQ_OVERRIDE_DATA_PATH"), "{error}");
}

#[test]
fn a_connect_that_hangs_is_abandoned_without_piling_up_threads() {
    let cluster = single();
    let (release, entered) = (Cancel::new(), Arc::new(AtomicUsize::new(0)));
    let (gate, count) = (release.clone(), Arc::clone(&entered));
    cluster.intercept(move |call| {
        if call.verb == Verb::Connect {
            count.fetch_add(1, Ordering::SeqCst);
            gate.wait(PATIENCE);
        }
        Fault::Pass
    });
    let options = cluster
        .connect_options()
        .retry(brisk().connect(Limit::Retries(5)).attempt_timeout(Duration::from_millis(10)));
    for _ in 0..2 {
        let error = options.connect().unwrap_err();
        assert_eq!(
            (error.attempts().unwrap().count, error.attempts().unwrap().hosts[0].1.kind()),
            (6, ErrorKind::TimedOut)
        );
    }
    release.cancel();
    eventually(|| cluster.calls(Verb::Disconnect) == 4 && cluster.live_connections() == 0);
    assert_eq!(entered.load(Ordering::SeqCst), 4);
    cluster.connect_options().connect().unwrap();
}

#[test]
fn a_first_connect_can_be_cancelled() {
    let cluster = single();
    cluster.kill("QM1");
    let token = Cancel::new();
    let options = cluster.connect_options().retry(RetryPolicy::ha_pair()).cancel_with(&token);
    thread::scope(|scope| {
        let connecting = scope.spawn(|| options.connect());
        eventually(|| !cluster.connects().is_empty());
        token.cancel();
        assert_eq!(connecting.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    });
}

#[test]
fn a_token_login_is_recovered_with_a_fresh_token() {
    let cluster = Cluster::builder().token("first").build().unwrap();
    let tokens = Mutex::new(vec![Ok("second"), Err("the token service is down"), Ok("first")]);
    let options = cluster.connect_options().reconnect(Reconnect::AnyQueueManager);
    let conn = options
        .credentials_from(move || Ok(Credentials::token(tokens.lock().unwrap().pop().unwrap()?)))
        .connect()
        .unwrap();
    let events = conn.events();
    cluster.accept_tokens(["second"]);
    cluster.cut_connections("QM1");
    await_reconnected(&events);
    assert_eq!(
        cluster.connects().into_iter().map(|record| record.token.unwrap()).collect::<Vec<_>>(),
        ["first", "second"]
    );

    let conn = cluster.connect_options().token("second").connect().unwrap();
    let events = conn.events();
    cluster.accept_tokens(["third"]);
    cluster.cut_connections("QM1");
    assert_eq!((await_end(&events).reason(), conn.health().attempts), (Some(Reason::NOT_AUTHORIZED), 1));
}

#[test]
fn connecting_leaves_mqs_signal_handling_to_the_environment() {
    let setting = || std::env::var_os("MQS_NO_SYNC_SIGNAL_HANDLING");
    let before = setting();
    single().connect_options().connect().unwrap();
    assert_eq!(setting(), before);
}

#[test]
fn an_error_keeps_its_cause() {
    use std::error::Error as _;
    let cluster = single();
    let no_token =
        cluster.connect_options().credentials_from(|| Err(std::io::Error::other("no token").into()));
    let error = no_token.connect().unwrap_err();
    let root = std::iter::successors(error.source(), |&error| error.source()).last().unwrap();
    assert_eq!(root.downcast_ref::<std::io::Error>().unwrap().to_string(), "no token");

    once(&cluster, Verb::Put1, Fault::CutAfter);
    let unknown = cluster.connect_options().connect().unwrap().put_one(Q1, "x").unwrap_err();
    let cause = unknown.source().unwrap().downcast_ref::<Error>().unwrap();
    assert_eq!((cause.reason(), cause.source().is_none()), (Some(Reason::CONNECTION_BROKEN), true));
}

#[test]
fn passing_faults_are_retried() {
    let cluster = single();
    let conn = cluster.connect_options().connect().unwrap();
    for reason in [2189, 2223, 2279] {
        once(&cluster, Verb::Open, Fault::Fail(reason));
        assert_eq!(conn.open_output(Q1).unwrap_err().kind(), ErrorKind::Transient, "{reason}");
    }
    let events = conn.events();
    once(&cluster, Verb::Connect, Fault::Fail(sys::MQRC_SSL_INITIALIZATION_ERROR));
    cluster.cut_connections("QM1");
    await_reconnected(&events);
    assert_eq!(conn.health().attempts, 2);
}
