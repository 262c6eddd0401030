//! Asks a responder, and waits for the reply.

use std::thread;

use mqi::{BoxError, ReplyQueue, RequestOptions, Requester, Responder};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let responder = Responder::new(stub.connect_options().connect()?, "DEV.QUEUE.1")?;
    let stop = responder.canceller();
    let service = thread::spawn(|| responder.serve(|request| Ok(request.text()?.to_uppercase())));

    let options = RequestOptions::new().replies(ReplyQueue::Temporary("DEV.APP.MODEL.QUEUE".into()));
    let reply = Requester::connect_with(&stub.connect_options(), "DEV.QUEUE.1", options)?.request("ping")?;
    println!("{}", reply.text()?);

    stop.cancel();
    Ok(service.join().expect("the responder panicked")?)
}
