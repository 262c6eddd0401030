//! Puts a message, and gets it back.

use std::time::Duration;

use mqi::{BoxError, Message, OpenOptions};

fn main() -> Result<(), BoxError> {
    // With a real queue manager, start from `ConnectOptions::new("QM1")` instead.
    let stub = mqi_stub::Cluster::developer()?;
    let conn = stub.connect_options().connect()?;
    let queue = conn.open("DEV.QUEUE.1", &OpenOptions::new().input().output())?;

    queue.put("routine")?;
    queue.put(Message::from("urgent").persistent().with_priority(9))?;

    // An empty queue is `None`, not an error.
    while let Some(message) = queue.get(Duration::from_millis(100))? {
        println!("got {}", message.text()?);
    }
    Ok(())
}
