//! From a killed queue manager's return to the first message, with the default retry policy.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use mqi::{ConnectOptions, Message, Reconnect};
use mqi_stub::Cluster;

use crate::Settings;
use crate::backend::both_ways;
use crate::sample::median;
use crate::table::Row;
use crate::table::Target::AtMost;

type Configure = fn(ConnectOptions) -> ConnectOptions;

pub fn run(settings: Settings) -> Result<Vec<Row>> {
    let ways: [(_, Configure); 2] = [
        ("default options", |options| options),
        ("MQ's own reconnection", |options| options.reconnect(Reconnect::AnyQueueManager)),
    ];
    let count = settings.pick(21, 61);
    let mut rows = Vec::new();
    for (label, configure) in ways {
        // Spread evenly over the second, so that no schedule of retries is favoured. They mostly sleep.
        let outages = (1..=count).map(|index| Duration::from_secs(1) * index / (count + 1));
        let threads: Vec<_> =
            outages.map(|outage| thread::spawn(move || delay_ms(configure, outage))).collect();
        let delays = threads.into_iter().map(|thread| thread.join().ok().context("an outage panicked")?);
        let delay = median(delays.collect::<Result<Vec<_>>>()?);
        rows.push(Row::alone(format!("median, {label}"), delay, "ms").target(AtMost(250.0)));
    }
    Ok(rows)
}

fn delay_ms(configure: Configure, outage: Duration) -> Result<f64> {
    let cluster = Cluster::builder().latency(Duration::from_millis(1)).build()?;
    let queue = configure(cluster.connect_options()).connect()?.open("DEV.QUEUE.1", &both_ways())?;
    queue.put(Message::from("waiting").persistent())?;
    cluster.kill("QM1");
    thread::scope(|scope| {
        let consumer =
            scope.spawn(|| queue.get(Duration::from_secs(30)).map(|got| got.map(|_| Instant::now())));
        thread::sleep(outage);
        let returned = Instant::now();
        cluster.start("QM1");
        let received = consumer.join().ok().context("the consumer panicked")??.context("no message")?;
        Ok((received - returned).as_secs_f64() * 1e3)
    })
}
