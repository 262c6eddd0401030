//! A service that answers Spring's `JmsTemplate`, whose caller looks like this:
//!
//! ```java
//! Message reply = jmsTemplate.sendAndReceive("DEV.QUEUE.1", session -> {
//!     MapMessage order = session.createMapMessage();
//!     order.setString("item", "widget");
//!     order.setInt("count", 3);
//!     order.setJMSCorrelationID(UUID.randomUUID().toString());
//!     return order;
//! });
//! ```
//!
//! Here the request is put from Rust, in the form that IBM documents for JMS.

use std::thread;
use std::time::Duration;

use mqi::jms::{Body, Item};
use mqi::{BoxError, Failure, Message, Responder, Value};

/// The reply's address, correlation identifier and persistence all follow from the request.
fn quote(request: &Message) -> Result<Message, BoxError> {
    let Body::Map(order) = request.jms().body()? else { return Err(Failure::reject("not a map").into()) };
    let Some(Item::Value(Value::I32(count))) = order.get("count") else {
        return Err(Failure::reject("no count").into());
    };
    let quote = Body::Map([("cents".to_owned(), (i64::from(*count) * 250).into())].into());
    Ok(Message::from(quote).with_jms_type("Quote"))
}

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let responder = Responder::new(stub.connect_options().connect()?, "DEV.QUEUE.1")?;
    let stop = responder.canceller();
    let service = thread::spawn(|| responder.serve(quote));

    let conn = stub.connect_options().connect()?;
    let replies = conn.open_input("DEV.APP.MODEL.QUEUE")?;
    let order = Body::Map([("item".to_owned(), "widget".into()), ("count".to_owned(), 3.into())].into());
    let order = Message::from(order)
        .persistent()
        .with_jms_correlation_id("8d0c2f6e-55b1-4c7a-9a43-0e6f3b1d7c29")
        .with_jms_reply_to(&format!("queue:///{}?persistence=1", replies.name()).parse()?);
    conn.put_one("DEV.QUEUE.1", order)?;
    let reply = replies.get(Duration::from_secs(30))?.ok_or("no reply")?;
    println!("{}: {}", reply.jms().correlation_id().unwrap_or_default(), reply.text()?);

    stop.cancel();
    Ok(service.join().expect("the responder panicked")?)
}
