//! Asks a responder, and waits for the reply.

use std::thread;

use mqi::{BoxError, Requester, Responder};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::single()?;
    let responder = Responder::new(stub.connect_options().connect()?, "DEV.QUEUE.1")?;
    let stop = responder.canceller();
    let service = thread::spawn(|| responder.serve(|request| Ok(request.text()?.to_uppercase())));

    let reply = Requester::connect(&stub.connect_options(), "DEV.QUEUE.1")?.request("ping")?;
    println!("{}", reply.text()?);

    stop.cancel();
    Ok(service.join().expect("the responder panicked")?)
}
