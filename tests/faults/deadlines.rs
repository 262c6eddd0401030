//! Deadlines and tokens hold in an outage that never ends, whichever layer is reconnecting.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use mqi::*;
use mqi_stub::Cluster;

use crate::rig::*;
use crate::support::*;

const SHORT: Duration = Duration::from_millis(300);
/// Well above the second that is promised, and well below MQ's wait between attempts.
const LIMIT: Duration = Duration::from_secs(10);

/// Under this crate's layer, under MQ's with quick attempts, and under MQ's with a minute between them.
fn under_each_layer(scenario: impl Fn(Arc<Cluster>, ConnectOptions) + Sync) {
    let slow = "CHANNELS:\n ReconDelay=(60000,0)\n";
    let layers =
        [(Reconnect::AsConfigured, ""), (Reconnect::AnyQueueManager, ""), (Reconnect::AnyQueueManager, slow)];
    side_by_side(layers, |(layer, ini)| {
        let cluster = Arc::new(Cluster::builder().client_ini(ini).build().unwrap());
        let options = cluster.connect_options().reconnect(layer);
        scenario(cluster, options);
    });
}

fn kill_under_waiting_get(cluster: &Arc<Cluster>) {
    let cluster = Arc::clone(cluster);
    thread::spawn(move || {
        await_waiting_get(&cluster);
        cluster.kill("QM1");
    });
}

#[test]
fn a_get_ends_at_its_deadline_and_the_connection_still_recovers() {
    under_each_layer(|cluster, options| {
        let conn = options.connect().unwrap();
        let queue = both_ways(&conn, Q1);
        kill_under_waiting_get(&cluster);
        let queue = within(LIMIT, move || {
            assert!(queue.get(Duration::from_secs(1)).unwrap().is_none());
            assert!(queue.get(SHORT).unwrap().is_none());
            let unasked = queue.get(NO_WAIT).unwrap_err();
            assert_eq!(unasked.kind(), ErrorKind::Transient, "only MQ can say that a queue is empty");
            queue
        });
        cluster.start("QM1");
        within(LIMIT, move || queue.put("back").unwrap());
    });
}

#[test]
fn a_gets_own_token_ends_it() {
    under_each_layer(|cluster, options| {
        let (conn, token) = (options.connect().unwrap(), Cancel::new());
        let (queue, events) = (conn.open_input(Q1).unwrap(), conn.events());
        let until_cancelled = GetOptions::forever().cancel_with(&token);
        kill_under_waiting_get(&cluster);
        thread::spawn(move || (await_reconnecting(&events), token.cancel()));
        assert_eq!(
            within(LIMIT, move || queue.get(until_cancelled)).unwrap_err().kind(),
            ErrorKind::Cancelled
        );
        assert_eq!(conn.state(), State::Reconnecting);
    });
}

#[test]
fn a_responders_token_stops_every_worker() {
    under_each_layer(|cluster, options| {
        let conn = options.connect().unwrap();
        let events = conn.events();
        let serving = Serving::upper_case(Responder::new(conn, Q1).unwrap().workers(3));
        cluster.wait_until(|status| status.connections().filter(|conn| conn.waiting).count() == 3);
        cluster.kill("QM1");
        await_reconnecting(&events);
        within(LIMIT, move || serving.stop()).unwrap();
    });
}

#[test]
fn a_request_times_out_whether_or_not_it_was_sent() {
    under_each_layer(|cluster, options| {
        let requests = RequestOptions::new().timeout(Duration::from_secs(1));
        let mut requester = Requester::with_options(&options.connect().unwrap(), Q1, requests).unwrap();
        kill_under_waiting_get(&cluster);
        let kinds =
            within(LIMIT, move || ["sent", "unsent"].map(|text| requester.request(text).unwrap_err().kind()));
        assert_eq!(kinds, [ErrorKind::TimedOut; 2]);
    });
}

#[test]
fn consumers_stop_and_start_without_waiting_and_lose_nothing() {
    under_each_layer(|cluster, options| {
        let conn = options.connect().unwrap();
        let (queue, events) = (conn.open_input(Q1).unwrap(), conn.events());
        let mut consumers = Consumers::new(conn);
        consumers.add(queue, |message, tx| Ok(tx.put_one(Q2, message).map(drop)?)).unwrap();
        consumers.start().unwrap();
        await_waiting_get(&cluster);
        cluster.kill("QM1");
        await_reconnecting(&events);
        within(LIMIT, move || {
            consumers.stop().and_then(|()| consumers.start()).unwrap();
            drop(consumers);
        });
        cluster.start("QM1");
        cluster.connect_options().connect().unwrap().put_one(Q1, persistent("later")).unwrap();
        cluster.wait_until(|_| texts(&cluster, Q1) == ["later"]);
    });
}

#[test]
fn async_calls_that_time_out_hold_up_neither_the_runtime_nor_its_blocking_pool() {
    under_each_layer(|cluster, options| {
        within(LIMIT, move || {
            runtime().block_on(async {
                let conn = aio::Connection::connect(&options).await.unwrap();
                let queue = conn.open(Q1, &OpenOptions::new().input().output()).await.unwrap();
                let mut events = conn.events();
                for _ in 0..520 {
                    let queue = queue.clone();
                    tokio::spawn(async move { queue.get(GetOptions::forever()).await });
                }
                assert!(queue.get(SHORT).await.unwrap().is_none());
                cluster.kill("QM1");
                futures_util::StreamExt::next(&mut events).await;
                assert!(tokio::time::timeout(SHORT, queue.put("late")).await.is_err());
                assert!(queue.get(SHORT).await.unwrap().is_none());
                tokio::task::spawn_blocking(|| ()).await.unwrap();
            });
            cluster
        });
    });
}

#[test]
fn mq_keeps_an_outage_whose_rule_cannot_be_read_and_bridges_a_blip() {
    let ini = "CHANNELS:\n DefRecon=QMGR\n ReconDelay=(600,0)\n";
    let cluster = Cluster::builder().independent(["A", "B"]).client_ini(ini).build().unwrap();
    let conn = cluster.connect_options().connect().unwrap();
    let (home, queue) = (conn.health().queue_manager.unwrap(), conn.open_input(Q1).unwrap());
    std::thread::scope(|scope| {
        let get = scope.spawn(|| next_text(&queue));
        await_waiting_get(&cluster);
        cluster.kill(&home);
        eventually(|| conn.health().attempts > 1);
        cluster.start(&home);
        cluster.connect_options_for(&home).connect().unwrap().put_one(Q1, "at home").unwrap();
        assert_eq!(get.join().unwrap(), "at home");
    });

    let cluster = Cluster::builder().client_ini("CHANNELS:\n ReconDelay=(60000,0)\n").build().unwrap();
    let conn = cluster.connect_options().reconnect(Reconnect::AnyQueueManager).connect().unwrap();
    let queue = conn.open_input("DEV.APP.MODEL.QUEUE").unwrap();
    let name = queue.name();
    std::thread::scope(|scope| {
        scope.spawn(|| queue.get(PATIENCE));
        await_waiting_get(&cluster);
        cluster.cut_connections("QM1");
        eventually(|| conn.health().reconnects == 1);
        conn.canceller().cancel();
    });
    assert_eq!(queue.name(), name);
}
