//! Moves a message in one unit of work: first with a guard, then with a closure.

use std::time::Duration;

use mqi::{BoxError, Message};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let mut conn = stub.connect_options().connect()?;
    conn.put_one("DEV.QUEUE.1", Message::from("10 widgets").persistent())?;
    let (orders, shipments) = (conn.open_input("DEV.QUEUE.1")?, conn.open_output("DEV.QUEUE.2")?);

    // A guard that is dropped without `commit` backs out.
    let mut tx = conn.begin();
    tx.get(&orders, Duration::ZERO)?;
    drop(tx);

    // A closure commits if it returns `Ok`, and runs again if a reconnect backs it out.
    conn.transaction(|tx| {
        if let Some(order) = tx.get(&orders, Duration::from_secs(5))? {
            println!("shipping {}, backed out {} time", order.text()?, order.backout_count());
            tx.put(&shipments, &order)?;
        }
        Ok(())
    })?;
    println!("orders: {}, shipments: {}", stub.depth("QM1", "DEV.QUEUE.1"), stub.depth("QM1", "DEV.QUEUE.2"));
    Ok(())
}
