//! A complete service. It finds QM1 through `MQSERVER` or a CCDT, and answers until it is interrupted.

use mqi::{BoxError, ConnectOptions, Limit, RetryPolicy, aio};

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let retry = RetryPolicy::new().connect(Limit::Forever).reconnect(Limit::Forever);
    let responder = aio::Responder::connect(&ConnectOptions::new("QM1").retry(retry), "DEV.QUEUE.1").await?;
    let stop = responder.canceller();
    ctrlc::set_handler(move || stop.cancel())?;
    env_logger::init();

    // An error backs the request out. One that keeps failing goes to the backout or dead-letter queue.
    Ok(responder.workers(4).serve(async |request| Ok(request.text()?.to_uppercase())).await?)
}
