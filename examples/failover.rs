//! Rides out the loss of a queue manager with a host list and a retry policy, and watches the events.

use std::time::Duration;

use mqi::{Backoff, BoxError, ConnectOptions, Event, Limit, RetryPolicy};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::builder()
        .independent(["PRIMARY", "BACKUP"])
        .developer_container("passw0rd")
        .build()?;
    let policy = RetryPolicy::new()
        .reconnect(Limit::Deadline(Duration::from_secs(300)))
        .retries_per_host(2)
        .backoff(Backoff::Fixed(Duration::from_millis(100)));
    let conn = ConnectOptions::new("")
        .library(mqi_stub::library())
        .hosts(format!("{}, {}", stub.address("PRIMARY"), stub.address("BACKUP")))
        .channel("DEV.APP.SVRCONN")
        .user("app", "passw0rd")
        .retry(policy)
        .connect()?;
    let (queue, events) = (conn.open_output("DEV.QUEUE.1")?, conn.events());

    stub.kill("PRIMARY");
    for event in events {
        println!("{event}");
        if matches!(event, Event::Reconnected { .. }) {
            break;
        }
    }

    // The queue was opened again. A put during the outage would have waited.
    queue.put("still here")?;
    println!("messages on BACKUP: {}", stub.depth("BACKUP", "DEV.QUEUE.1"));
    Ok(())
}
