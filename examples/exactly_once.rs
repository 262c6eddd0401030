//! Finds out whether an interrupted commit happened, so that a payment is neither lost nor doubled.

use std::sync::atomic::{AtomicBool, Ordering};

use mqi::{BoxError, Message};
use mqi_stub::{Fault, Verb};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    // The first commit takes effect, but its answer never arrives.
    let is_first = AtomicBool::new(true);
    stub.intercept(move |call| match call.verb {
        Verb::Commit if is_first.swap(false, Ordering::Relaxed) => Fault::CutAfter,
        _ => Fault::Pass,
    });

    // Without the marker queue, the transaction would end in `ErrorKind::OutcomeUnknown`.
    let mut conn = stub.connect_options().exactly_once("DEV.QUEUE.3").connect()?;
    let payments = conn.open_output("DEV.QUEUE.1")?;
    conn.transaction(|tx| tx.put(&payments, Message::from("pay 100").persistent()))?;

    println!("reconnects: {}, payments: {}", conn.health().reconnects, stub.depth("QM1", "DEV.QUEUE.1"));
    Ok(())
}
