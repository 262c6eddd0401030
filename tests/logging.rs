//! A logger may look at the connection that it is told about. It has a process to itself, to be the logger.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use mqi::{Connection, Message, Reconnect};
use mqi_stub::Cluster;

#[path = "support/mod.rs"]
mod support;

static CONNECTIONS: OnceLock<[Connection; 2]> = OnceLock::new();
static LOOKS: AtomicUsize = AtomicUsize::new(0);

struct Curious;

impl log::Log for Curious {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        for connection in CONNECTIONS.get().into_iter().flatten() {
            drop((connection.health(), connection.events()));
        }
        let line = record.args().to_string();
        if line.contains("reconnected") {
            LOOKS.fetch_add(1, Ordering::SeqCst);
        }
        assert!(!line.contains("reconnecting"), "a logger can panic too");
    }

    fn flush(&self) {}
}

#[test]
fn a_logger_that_asks_for_the_health_or_panics_stops_no_recovery() {
    log::set_logger(&Curious).unwrap();
    log::set_max_level(log::LevelFilter::Trace);
    let cluster = Cluster::single().unwrap();
    let connect = |layer| cluster.connect_options().reconnect(layer).connect().unwrap();
    let connections =
        CONNECTIONS.get_or_init(|| [Reconnect::AsConfigured, Reconnect::AnyQueueManager].map(connect));
    cluster.cut_connections("QM1");
    support::eventually(|| LOOKS.load(Ordering::SeqCst) == 2);
    for connection in connections {
        connection.put_one("DEV.QUEUE.1", Message::from("back")).unwrap();
    }
}
