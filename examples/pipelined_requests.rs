//! Keeps many requests in flight on one connection, and matches each reply to its request.

use std::collections::BTreeMap;
use std::thread;

use mqi::{BoxError, RequestOptions, Requester, Responder};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::single()?;
    let responder = Responder::new(stub.connect_options().connect()?, "DEV.QUEUE.1")?.workers(4);
    let stop = responder.canceller();
    let square = |request: &mqi::Message| Ok(request.text()?.parse::<u32>()?.pow(2).to_string());
    let service = thread::spawn(move || responder.serve(square));

    let conn = stub.connect_options().connect()?;
    let mut requester =
        Requester::with_options(&conn, "DEV.QUEUE.1", RequestOptions::new().max_in_flight(4))?;
    let mut asked = BTreeMap::new();
    for number in 1..=10 {
        asked.insert(requester.send(number.to_string())?, number);
    }
    while let Some(reply) = requester.next_reply()? {
        println!("{} squared is {}", asked[&reply.request], reply.outcome?.text()?);
    }

    stop.cancel();
    Ok(service.join().expect("the responder panicked")?)
}
