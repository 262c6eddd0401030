use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use mqi::*;
use mqi_stub::{Cluster, Fault, Quirks, Verb};

use crate::support::*;

pub(crate) const Q1: &str = "DEV.QUEUE.1";
pub(crate) const Q2: &str = "DEV.QUEUE.2";
pub(crate) const Q3: &str = "DEV.QUEUE.3";
pub(crate) const DEAD_LETTERS: &str = "DEV.DEAD.LETTER.QUEUE";
pub(crate) const CHANNEL: &str = "DEV.APP.SVRCONN";
/// Without MQ's own reconnection, and with it.
pub(crate) const BOTH_LAYERS: [Reconnect; 2] = [Reconnect::AsConfigured, Reconnect::AnyQueueManager];

pub(crate) fn single() -> Cluster {
    record_log();
    Cluster::single().unwrap()
}

/// One queue manager for each reading of MQ's unconfirmed behaviour, with each layer of reconnection.
pub(crate) fn in_every_world(scenario: impl Fn(&Cluster, ConnectOptions) + Sync) {
    record_log();
    std::thread::scope(|scope| {
        for (reading, quirks) in Quirks::readings().enumerate() {
            for layer in BOTH_LAYERS {
                let scenario = &scenario;
                let world = move || {
                    let cluster = Cluster::builder().quirks(quirks).build().unwrap();
                    scenario(&cluster, cluster.connect_options().reconnect(layer));
                };
                std::thread::Builder::new()
                    .name(format!("reading {reading}, {layer:?}"))
                    .spawn_scoped(scope, world)
                    .unwrap();
            }
        }
    });
}

pub(crate) fn by_hosts(cluster: &Cluster, names: &[&str]) -> ConnectOptions {
    let hosts: Vec<_> = names.iter().map(|name| cluster.address(name).to_string()).collect();
    ConnectOptions::new("").library(mqi_stub::library()).hosts(hosts.join(", ")).channel(CHANNEL)
}

pub(crate) fn brisk() -> RetryPolicy {
    RetryPolicy::new().backoff(Backoff::Fixed(Duration::from_millis(2)))
}

pub(crate) fn both_ways(conn: &Connection, name: &str) -> Queue {
    conn.open(name, &OpenOptions::new().input_shared().output()).unwrap()
}

pub(crate) fn persistent(text: &str) -> Message {
    Message::from(text).persistent()
}

pub(crate) fn texts(cluster: &Cluster, queue: &str) -> Vec<String> {
    let members = cluster.status().members;
    members
        .iter()
        .flat_map(|member| cluster.messages(&member.name, queue))
        .map(|message| message.text())
        .collect()
}

/// Gives the next call of `verb` this fate.
pub(crate) fn once(cluster: &Cluster, verb: Verb, fault: Fault) {
    let spent = AtomicBool::new(false);
    cluster.intercept(move |call| {
        if call.verb == verb && !spent.swap(true, Ordering::SeqCst) { fault } else { Fault::Pass }
    });
}

#[track_caller]
pub(crate) fn await_event<T>(events: &Receiver<Event>, mut wanted: impl FnMut(Event) -> Option<T>) -> T {
    loop {
        if let Some(found) = wanted(events.recv_timeout(PATIENCE).expect("the awaited event")) {
            return found;
        }
    }
}

#[track_caller]
pub(crate) fn await_reconnected(events: &Receiver<Event>) -> String {
    await_event(events, |event| {
        if let Event::Reconnected { queue_manager, .. } = event { queue_manager } else { None }
    })
}

#[track_caller]
pub(crate) fn await_reconnecting(events: &Receiver<Event>) -> Duration {
    await_event(
        events,
        |event| if let Event::Reconnecting { delay, .. } = event { Some(delay) } else { None },
    )
}

#[track_caller]
pub(crate) fn await_end(events: &Receiver<Event>) -> Error {
    await_event(events, |event| if let Event::Ended { error, .. } = event { Some(error) } else { None })
}

pub(crate) fn await_waiting_get(cluster: &Cluster) {
    cluster.wait_until(|status| status.connections().any(|connection| connection.waiting));
}

/// Runs `job`, which a fault must not keep waiting. Gives up at `limit`, long before the fault would end.
#[track_caller]
pub(crate) fn within<T: Send + 'static>(limit: Duration, job: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, outcome) = std::sync::mpsc::channel();
    std::thread::spawn(move || _ = sender.send(job()));
    outcome.recv_timeout(limit).expect("the job to end in time")
}

/// Runs each case on a thread of its own, since most of their time is spent waiting.
pub(crate) fn side_by_side<T: Send>(cases: impl IntoIterator<Item = T>, run: impl Fn(T) + Sync) {
    std::thread::scope(|scope| {
        for case in cases {
            scope.spawn(|| run(case));
        }
    });
}

pub(crate) fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .max_blocking_threads(4)
        .enable_all()
        .build()
        .unwrap()
}
