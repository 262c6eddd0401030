//! A complete service. It finds its queue manager through `MQSERVER` or a CCDT, and answers until it is interrupted.

use clap::Parser;
use mqi::{BoxError, ConnectOptions, Limit, RetryPolicy, aio};

#[derive(Parser)]
struct Flags {
    #[arg(short = 'm', value_name = "QMGR", default_value = "QM1")]
    queue_manager: String,
    #[command(flatten)]
    login: mqi_samples::Login,
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let retry = RetryPolicy::new().connect(Limit::Forever).reconnect(Limit::Forever);
    let Flags { queue_manager, login } = Flags::parse();
    let options = login.apply(ConnectOptions::new(queue_manager))?.retry(retry);
    let responder = aio::Responder::with_options(&options, "DEV.QUEUE.1");
    let stop = responder.canceller();
    ctrlc::set_handler(move || stop.cancel())?;
    env_logger::init();

    // An error backs the request out. One that keeps failing goes to the backout or dead-letter queue.
    Ok(responder.workers(4).serve(async |request| Ok(request.text()?.to_uppercase())).await?)
}
