//! An HTTP gateway to MQ whose clients see a restart of the queue manager only as a delay.
//!
//! `cargo run --example gateway -- --stub` runs it with no MQ.

mod failure;
mod routes;

use std::net::SocketAddr;
use std::process::ExitCode;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use mqi::{BoxError, Cancel, ConnectOptions, Reconnect, Responder};
use mqi_samples::Login;
use mqi_stub::Cluster;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

/// Puts HTTP bodies on a queue, and turns HTTP requests into MQ requests.
#[derive(clap::Parser)]
#[command(name = "gateway")]
struct Flags {
    /// Where to listen. The gateway authenticates nobody
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    /// The queue manager, found through MQSERVER or a CCDT
    #[arg(short = 'm', value_name = "QMGR", default_value = "QM1")]
    queue_manager: String,
    /// Use an embedded test double, with a responder that answers in capitals
    #[arg(long, conflicts_with = "queue_manager")]
    stub: bool,
    /// Fail for good when the connection breaks
    #[arg(long)]
    no_reconnect: bool,
    #[command(flatten)]
    login: Login,
    #[command(flatten)]
    settings: routes::Settings,
}

fn main() -> ExitCode {
    mqi_samples::run(|flags: Flags| {
        let stub = flags.stub.then(Cluster::developer).transpose()?;
        let options =
            stub.as_ref().map_or(ConnectOptions::new(&flags.queue_manager), Cluster::connect_options);
        let stop = Cancel::new();
        let options = flags.login.apply(options)?.cancel_with(&stop);
        let responder = flags.stub.then(|| shout(&options, &flags.settings.request_queue)).transpose()?;

        let runtime = Runtime::new()?;
        let served = runtime.block_on(serve(flags, options));
        // The runtime would otherwise wait for calls that are waiting out an outage.
        stop.cancel();
        drop(responder.map(JoinHandle::join));
        served
    })
}

async fn serve(flags: Flags, options: ConnectOptions) -> Result<(), BoxError> {
    // Only the queue manager that was asked to commit can say whether it did.
    let reconnect = if flags.no_reconnect { Reconnect::Disabled } else { Reconnect::SameQueueManager };
    let longest_answer = flags.settings.timeout + Duration::from_secs(1);
    let router = routes::router(options.reconnect(reconnect), flags.settings).await?;

    let listener = TcpListener::bind(flags.listen).await?;
    let (signalled, mut signal) = tokio::sync::watch::channel(());
    ctrlc::set_handler(move || signalled.send_replace(()))?;
    let backend = if flags.stub { "mqi-stub, a test double" } else { "MQ" };
    println!("Listening on http://{}, in front of {backend}", listener.local_addr()?);
    let mut late = signal.clone();
    let serving =
        axum::serve(listener, router).with_graceful_shutdown(async move { _ = signal.changed().await });
    // A client that has stalled in the middle of its request is not waited for.
    let overdue = async {
        _ = late.changed().await;
        tokio::time::sleep(longest_answer).await;
    };
    tokio::select! {
        served = serving => Ok(served?),
        () = overdue => Ok(()),
    }
}

/// Starts a responder that answers in capitals.
fn shout(options: &ConnectOptions, queue: &str) -> mqi::Result<JoinHandle<mqi::Result<()>>> {
    let responder = Responder::new(options.connect()?, queue)?;
    Ok(thread::spawn(|| responder.serve(|request| Ok(request.body().to_ascii_uppercase()))))
}
