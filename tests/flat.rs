//! Threads, handles and memory stay flat over many reconnects. It has a process to itself, to count them.
#![cfg(target_os = "linux")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering};

use mqi::{Event, Message, OpenOptions, Reconnect, RetryPolicy};
use mqi_stub::Cluster;

#[path = "support/mod.rs"]
mod support;

static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);

struct Counting;

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size() as isize, Ordering::Relaxed);
        // SAFETY: the caller keeps this method's contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size() as isize, Ordering::Relaxed);
        // SAFETY: the caller keeps this method's contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn entries(folder: &str) -> usize {
    std::fs::read_dir(folder).unwrap().count()
}

#[test]
fn ten_thousand_reconnects_leak_nothing() {
    let cluster = Cluster::single().unwrap();
    let clients = [Reconnect::AsConfigured, Reconnect::AnyQueueManager].map(|layer| {
        let conn = cluster
            .connect_options()
            .reconnect(layer)
            .retry(RetryPolicy::new())
            .on_event(|_| {})
            .connect()
            .unwrap();
        let queue = conn.open("SYSTEM.DEFAULT.MODEL.QUEUE", &OpenOptions::new().input().output()).unwrap();
        (conn.events(), queue, conn)
    });
    let reconnect = |times| {
        for _ in 0..times {
            cluster.cut_connections("QM1");
            for (events, queue, _) in &clients {
                while !matches!(events.recv_timeout(support::PATIENCE).unwrap(), Event::Reconnected { .. }) {}
                queue.put(Message::from("x").with_property("k", 1)).unwrap();
                queue.get(support::NO_WAIT).unwrap().unwrap();
            }
        }
    };
    // The stub keeps a record of its last 1,000 connects.
    reconnect(1_100);
    let measure =
        || (entries("/proc/self/task"), entries("/proc/self/fd"), LIVE_BYTES.load(Ordering::Relaxed));
    let before = measure();
    reconnect(5_000);
    support::eventually(|| {
        let after = measure();
        after.0 <= before.0 && after.1 <= before.1 && after.2 < before.2 + 20_000
    });
    assert_eq!(
        (cluster.live_connections(), cluster.live_message_handles(), cluster.queues("QM1").len() < 20),
        (2, 4, true)
    );
    assert!(clients.iter().all(|(.., conn)| conn.health().reconnects == 6_100));
}
