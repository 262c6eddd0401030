//! Has MQ call back with the messages of two queues, each message in a transaction of its own.

use std::sync::mpsc;

use mqi::{BoxError, Consumers};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let conn = stub.connect_options().connect()?;
    let (orders, invoices) = (conn.open_input("DEV.QUEUE.1")?, conn.open_input("DEV.QUEUE.2")?);
    let (sender, received) = mpsc::channel();

    let mut consumers = Consumers::new(conn);
    consumers.add(orders, |order, tx| {
        tx.put_one("DEV.QUEUE.2", format!("invoice for {}", order.text()?))?;
        Ok(())
    })?;
    consumers.add(invoices, move |invoice, _| Ok(sender.send(invoice.text()?.into_owned())?))?;
    consumers.start()?;

    consumers.connection().put_one("DEV.QUEUE.1", "10 widgets")?;
    println!("{}", received.recv()?);
    Ok(consumers.stop()?)
}
