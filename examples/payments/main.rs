//! Takes orders over HTTP, relays them to MQ and books them in a ledger: each exactly once, whatever crashes.
//!
//! `cargo run --example payments` runs it on the test double and a temporary SQLite file. See `docs/databases.md`.

mod database;
mod ledger;
mod outbox;
mod web;

use std::net::SocketAddr;
use std::process::ExitCode;

use mqi::{BoxError, Cancel, ConnectOptions, Limit, RetryPolicy, aio};
use mqi_samples::Login;
use tokio::net::TcpListener;

pub(crate) const PAYMENTS: &str = "DEV.QUEUE.1";
pub(crate) const CHECKPOINTS: &str = "DEV.QUEUE.3";

/// A payments service with an outbox, a relay and a ledger. Any number of copies can share a database.
#[derive(clap::Parser)]
#[command(name = "payments")]
pub(crate) struct Flags {
    /// Where to listen. The service authenticates nobody
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    /// postgres://USER@HOST/NAME, with any password in PGPASSWORD, or sqlite://FILE?mode=rwc [default: a temporary file]
    #[arg(long, value_name = "URL")]
    database: Option<String>,
    /// The queue manager, found through MQSERVER or a CCDT [default: a test double, which forgets all at exit]
    #[arg(short = 'm', value_name = "QMGR", requires = "database")]
    queue_manager: Option<String>,
    /// Leave the relaying to other copies
    #[arg(long)]
    no_relay: bool,
    #[command(flatten)]
    login: Login,
}

fn main() -> ExitCode {
    mqi_samples::run(serve)
}

#[tokio::main]
pub(crate) async fn serve(flags: Flags) -> Result<(), BoxError> {
    let (stub, options) = match &flags.queue_manager {
        Some(name) => (None, flags.login.apply(ConnectOptions::new(name))?),
        None => mqi_stub::Cluster::developer()
            .map(|stub| (stub.connect_options(), stub))
            .map(|(options, stub)| (Some(stub), options))?,
    };
    let folder = flags.database.is_none().then(tempfile::tempdir).transpose()?;
    let temporary =
        folder.as_ref().map(|folder| format!("sqlite://{}/payments.db?mode=rwc", folder.path().display()));
    let pool = database::open(&flags.database.or(temporary).unwrap_or_default()).await?;

    let stop = mqi_samples::stop_on_signal()?;
    let patient = RetryPolicy::new().connect(Limit::Forever).reconnect(Limit::Forever);
    let options = options.retry(patient).cancel_with(&stop);
    let relay = aio::Relay::new(&options, CHECKPOINTS, "payments");
    let routes = web::routes(pool.clone(), relay.health());
    let listener = TcpListener::bind(flags.listen).await?;
    let backend = if stub.is_some() { "mqi-stub, a test double" } else { "MQ" };
    println!("Listening on http://{}, in front of {backend}", listener.local_addr()?);

    // Orders are taken while MQ is down. A part that fails for good ends the others.
    let web =
        async { Ok(axum::serve(listener, routes).with_graceful_shutdown(cancelled(stop.clone())).await?) };
    let relaying =
        async { if flags.no_relay { Ok(()) } else { Ok(relay.run(outbox::Table(pool.clone())).await?) } };
    let booking = async {
        match aio::Service::connect(&options, PAYMENTS).await {
            Err(_) if stop.is_cancelled() => Ok(()),
            service => Ok(ledger::serve(service?, pool.clone()).await?),
        }
    };
    let outcome: Result<_, BoxError> = tokio::try_join!(web, relaying, booking);
    stop.cancel();
    outcome.map(drop)
}

async fn cancelled(stop: Cancel) {
    _ = tokio::task::spawn_blocking(move || stop.wait(std::time::Duration::MAX)).await;
}
