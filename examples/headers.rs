//! Writes a dead-letter header, and steps through a message's headers to its body.

use std::time::Duration;

use mqi::headers::{DeadLetterHeader, Header};
use mqi::{BoxError, Encoding, Format, Layout, Message, OpenOptions, Reason};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let conn = stub.connect_options().connect()?;
    let queue = conn.open("DEV.DEAD.LETTER.QUEUE", &OpenOptions::new().input().output())?;

    let header = DeadLetterHeader::new(Reason::Q_FULL, "ORDERS", "QM1", Layout::native(Format::STRING));
    let data = [header.encode(Encoding::NATIVE)?, b"10 widgets".to_vec()].concat();
    queue.put(Message::from(data).with_layout(Layout::native(Format::DEAD_LETTER)))?;

    let message = queue.get(Duration::ZERO)?.ok_or("no dead letter")?;
    let mut headers = message.headers();
    for header in &mut headers {
        match header? {
            Header::DeadLetter(dead) => println!("not put to {}: {}", dead.destination_queue, dead.reason),
            other => println!("{other:?}"),
        }
    }
    let (layout, body) = headers.remaining();
    println!("body: {}", Message::from(body).with_layout(layout).text()?);
    Ok(())
}
