//! Sends typed properties beside a message's body.

use std::time::Duration;

use mqi::{BoxError, Message, OpenOptions};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let conn = stub.connect_options().connect()?;
    let queue = conn.open("DEV.QUEUE.1", &OpenOptions::new().input().output())?;

    let order = Message::from("widgets").with_property("region", "EU").with_property("quantity", 10);
    queue.put(order.with_property("gift", true))?;

    let order = queue.get(Duration::ZERO)?.ok_or("no order")?;
    for (name, value) in order.properties().iter() {
        println!("{name} = {value:?}");
    }
    let quantity = order.properties().get("quantity").and_then(mqi::Value::as_i64).ok_or("no quantity")?;
    println!("{quantity} {}", order.text()?);
    Ok(())
}
