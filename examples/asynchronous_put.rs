//! Puts without waiting for each answer, and asks afterwards how the puts went.

use mqi::{BoxError, PutOptions};
use mqi_stub::QueueDefinition;

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    stub.define_queue(QueueDefinition::local("DEV.SMALL").max_depth(3));
    let mut conn = stub.connect_options().connect()?;
    let queue = conn.open_output("DEV.SMALL")?;
    let readings = ["1", "2", "3", "4", "5"];

    // In a transaction it is all or nothing: the commit fails if any put did.
    if let Err(error) = conn.transaction(|tx| tx.put_all(&queue, readings)) {
        println!("{error}");
    }

    for reading in readings {
        queue.put_with(reading, &PutOptions::new().asynchronous())?;
    }
    let puts = conn.async_puts()?;
    println!("{} succeeded, {} failed", puts.succeeded, puts.failed);
    Ok(())
}
