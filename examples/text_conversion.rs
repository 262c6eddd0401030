//! Reads a mainframe's text as UTF-8, and keeps the true bytes of what MQ cannot convert.

use std::time::Duration;

use mqi::{BoxError, Ccsid, Format, Layout, Message, OpenOptions};

const EBCDIC_HELLO: &[u8] = b"\xC8\x85\x93\x93\x96";

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let conn = stub.connect_options().connect()?;
    let queue = conn.open("DEV.QUEUE.1", &OpenOptions::new().input().output())?;
    for ccsid in [Ccsid(500), Ccsid(4242)] {
        queue.put(
            Message::from(EBCDIC_HELLO).with_layout(Layout { ccsid, ..Layout::native(Format::STRING) }),
        )?;
    }

    while let Some(message) = queue.get(Duration::ZERO)? {
        match message.text() {
            Ok(text) => println!("converted: {text}"),
            Err(error) => println!("{error}: {:02X?}", message.body()),
        }
    }
    Ok(())
}
