//! Sends from many threads on one connection. What gathers during one commit goes into the next.

use std::thread;

use mqi::{BoxError, Producer};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let producer = Producer::connect(&stub.connect_options().exactly_once("DEV.QUEUE.3"))?;

    // Each send returns when its own message is committed.
    let tellers: Vec<_> = (1..=20)
        .map(|teller| {
            let producer = producer.clone();
            thread::spawn(move || producer.send("DEV.QUEUE.1", format!("payment from teller {teller}")))
        })
        .collect();
    for teller in tellers {
        teller.join().expect("a teller panicked")?;
    }

    // One thread need not wait for each. `close` waits for all, and reports any that failed.
    for line in 1..=1000 {
        producer.submit("DEV.QUEUE.2", format!("statement line {line}"))?;
    }
    producer.close()?;
    println!("{} payments, {} lines", stub.depth("QM1", "DEV.QUEUE.1"), stub.depth("QM1", "DEV.QUEUE.2"));
    Ok(())
}
