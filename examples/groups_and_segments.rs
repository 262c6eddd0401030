//! Sends related messages as a group, and one message in segments.

use mqi::{BoxError, GetOptions, Group, Message, OpenOptions, PutOptions, Reconnect};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    // MQ's own reconnection rules out logical order.
    let conn = stub.connect_options().reconnect(Reconnect::Disabled).connect()?;
    let queue = conn.open("DEV.QUEUE.1", &OpenOptions::new().input().output())?;
    let put = |body, group| {
        queue.put_with(Message::from(body).with_group(group), &PutOptions::new().logical_order())
    };

    put("header", Group::MEMBER)?;
    put("line", Group::MEMBER)?;
    put("trailer", Group::LAST)?;
    while let Some(message) = queue.get(GetOptions::no_wait().logical_order().whole_groups())? {
        println!("{}: {}", message.group().sequence, message.text()?);
    }

    let segment = Group { is_segment: true, ..Group::NONE };
    put("one message ", segment)?;
    put("in two parts", Group { last_segment: true, ..segment })?;
    let whole = queue.get(GetOptions::no_wait().join_segments())?.ok_or("a segment is missing")?;
    println!("{}", whole.text()?);
    Ok(())
}
