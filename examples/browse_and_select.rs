//! Reads a queue without emptying it, and gets only the messages that match a selector.

use std::time::Duration;

use mqi::{BoxError, Browse, GetOptions, Message, OpenOptions};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let conn = stub.connect_options().connect()?;
    let queue = conn.open("DEV.QUEUE.1", &OpenOptions::new().input_shared().output().browse())?;
    for (body, region, amount) in [("bolts", "US", 500), ("nuts", "EU", 20), ("gears", "EU", 900)] {
        queue.put(Message::from(body).with_property("region", region).with_property("amount", amount))?;
    }

    for message in queue.browse() {
        println!("browsed {}", message?.text()?);
    }

    queue.get(GetOptions::no_wait().browse(Browse::First))?;
    let first = queue.get(GetOptions::no_wait().under_cursor())?.ok_or("another program took it")?;
    println!("removed {}", first.text()?);

    let large = conn
        .open("DEV.QUEUE.1", &OpenOptions::new().input_shared().selector("region = 'EU' AND amount > 100"))?;
    while let Some(message) = large.get(Duration::ZERO)? {
        println!("selected {}", message.text()?);
    }
    Ok(())
}
