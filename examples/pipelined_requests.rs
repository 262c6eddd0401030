//! Keeps many requests in flight on one connection, and matches each reply to its request.

use std::collections::BTreeMap;
use std::thread;

use mqi::{BoxError, ReplyQueue, RequestOptions, Requester, Responder};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let responder = Responder::new(stub.connect_options().connect()?, "DEV.QUEUE.1")?.workers(4);
    let stop = responder.canceller();
    let square = |request: &mqi::Message| Ok(request.text()?.parse::<u32>()?.pow(2).to_string());
    let service = thread::spawn(move || responder.serve(square));

    let options = RequestOptions::new().replies(ReplyQueue::Temporary("DEV.APP.MODEL.QUEUE".into()));
    let mut requester = Requester::connect_with(&stub.connect_options(), "DEV.QUEUE.1", options)?;
    let mut asked = BTreeMap::new();
    for (sent, number) in requester.send_all((1..=10).map(|number| number.to_string())).into_iter().zip(1..) {
        asked.insert(sent?, number);
    }
    while let Some(reply) = requester.next_reply()? {
        println!("{} squared is {}", asked[&reply.request], reply.outcome?.text()?);
    }

    stop.cancel();
    Ok(service.join().expect("the responder panicked")?)
}
