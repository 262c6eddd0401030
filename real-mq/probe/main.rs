//! Prints what an MQ installation does where IBM's documentation is silent, beside what `mqi-stub` assumes.
//!
//! It calls the MQI directly, so that nothing in `mqi-client` colours the answers.

mod experiments;
mod relay;
mod session;

use std::error::Error;
use std::net::{SocketAddr, ToSocketAddrs};
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use clap::Parser;
use mqi_stub::Quirks;
use mqi_sys::Flavor;

use experiments::Experiment;
use session::{Session, Settings, Target};

const PATIENCE: Duration = Duration::from_secs(60);

/// Prints what MQ does where IBM's documentation is silent, beside what mqi-stub assumes.
///
/// It logs in with MQI_TEST_USER and MQI_TEST_PASSWORD, if they are set. It uses only temporary queues of
/// its own, named MQI.TEST.*, and breaks only its own connections.
#[derive(Parser)]
struct Arguments {
    /// The queue manager's listener
    #[arg(long, value_name = "HOST(PORT)", value_parser = resolve)]
    address: SocketAddr,
    /// A server-connection channel without TLS
    #[arg(long, value_parser = at_most::<20>)]
    channel: String,
    /// A model of temporary queues
    #[arg(long, default_value = "SYSTEM.DEFAULT.MODEL.QUEUE", value_parser = at_most::<48>)]
    model: String,
    /// Exit with 1 if a finding differs from the stub's
    #[arg(long)]
    check: bool,
}

fn resolve(text: &str) -> Result<SocketAddr, Box<dyn Error + Send + Sync>> {
    let parts = text.strip_suffix(')').and_then(|text| text.split_once('('));
    let (host, port) = parts.ok_or("expected HOST(PORT)")?;
    // `localhost` may give IPv6 first, on which containers seldom listen.
    let address = (host, port.parse::<u16>()?).to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6);
    Ok(address.ok_or("the host has no address")?)
}

fn at_most<const N: usize>(name: &str) -> Result<String, String> {
    if name.len() <= N { Ok(name.to_owned()) } else { Err(format!("longer than {N} bytes")) }
}

fn main() -> ExitCode {
    probe(Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("probe: {error}");
        ExitCode::FAILURE
    })
}

fn probe(Arguments { address, channel, model, check }: Arguments) -> Result<ExitCode, Box<dyn Error>> {
    let verbs = mqi_sys::load(Flavor::Client)?;
    let password = env::var("MQI_TEST_PASSWORD").unwrap_or_default();
    let login = env::var("MQI_TEST_USER").ok().map(|user| (user, password));
    let target = Target { verbs, address, channel, model, login };
    let (name, level) = Session::connect(&target, address, Settings::PLAIN)?.queue_manager()?;
    println!("Queue manager {name}, command level {level}");

    let (mut same, mut different, mut unanswered) = (0, 0, 0);
    for Experiment { question, assumed, run } in experiments::all(Quirks::default()) {
        println!("\n{question}\n    stub:  {assumed}");
        // A call that never returns must not hide the other findings, so its thread is left behind.
        let (sender, receiver) = mpsc::channel();
        let target = target.clone();
        thread::spawn(move || sender.send(run(&target).map_err(|error| error.to_string())));
        let (count, line) = match receiver.recv_timeout(PATIENCE).map_err(|error| error.to_string()) {
            Ok(Ok(found)) if found == assumed => (&mut same, found),
            Ok(Ok(found)) => (&mut different, format!("{found}    <-- DIFFERS")),
            Ok(Err(error)) | Err(error) => (&mut unanswered, format!("NO ANSWER: {error}")),
        };
        *count += 1;
        println!("    found: {line}");
    }
    println!("\n{same} as the stub assumes, {different} different, {unanswered} unanswered");
    Ok(if unanswered > 0 || (check && different > 0) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
