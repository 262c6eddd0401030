//! From a killed queue manager's return to the first message.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use mqi::{ConnectOptions, Message, Reconnect, RetryPolicy};
use mqi_stub::Cluster;

use crate::Settings;
use crate::backend::both_ways;
use crate::sample::median;
use crate::table::Row;
use crate::table::Target::AtMost;

/// Without this the stub retries within milliseconds, which no real client does.
const CLIENT_INI: &str = "CHANNELS:\n ReconDelay=(1000,200)(2000,200)(4000,1000)\n";

type Configure = fn(ConnectOptions) -> ConnectOptions;

pub fn run(settings: Settings) -> Result<Vec<Row>> {
    let target = Some(AtMost(250.0));
    let ways: [(_, Configure, _); 3] = [
        ("default options", |options| options, target),
        // The administrator sets this pace, so it is not judged.
        ("MQ's own schedule", by_mq, None),
        ("MQ steered by a policy", |options| by_mq(options).retry(RetryPolicy::new()), target),
    ];
    let count = settings.pick(21, 61);
    let mut rows = Vec::new();
    for (label, configure, target) in ways {
        // Spread evenly over the second, so that no schedule of retries is favoured. They mostly sleep.
        let outages = (1..=count).map(|index| Duration::from_secs(1) * index / (count + 1));
        let threads: Vec<_> =
            outages.map(|outage| thread::spawn(move || delay_ms(configure, outage))).collect();
        let delays = threads.into_iter().map(|thread| thread.join().ok().context("an outage panicked")?);
        let delay = median(delays.collect::<Result<Vec<_>>>()?);
        rows.push(Row::alone(format!("median, {label}"), delay, "ms").target(target));
    }
    Ok(rows)
}

fn by_mq(options: ConnectOptions) -> ConnectOptions {
    options.reconnect(Reconnect::AnyQueueManager)
}

fn delay_ms(configure: Configure, outage: Duration) -> Result<f64> {
    let cluster = Cluster::builder().latency(Duration::from_millis(1)).client_ini(CLIENT_INI).build()?;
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
