//! The `mqi-stub` command: runs any MQI program against the stub.

mod control;
mod environment;
mod run;
mod script;
mod values;

use std::process::ExitCode;

use clap::Parser;

/// An in-memory stand-in for IBM MQ, for tests.
#[derive(Parser)]
#[command(version)]
enum Arguments {
    /// Start queue managers and run a command against them
    Run(run::Options),
    /// Act on the queue managers of a `run`, from its command or with its variables set
    #[command(subcommand)]
    Ctl(control::Action),
}

fn main() -> ExitCode {
    let result = match Arguments::parse() {
        Arguments::Run(options) => run::run(&options),
        Arguments::Ctl(action) => control::send(action).map(|()| ExitCode::SUCCESS),
    };
    result.unwrap_or_else(|error| {
        eprintln!("mqi-stub: {error}");
        ExitCode::FAILURE
    })
}
