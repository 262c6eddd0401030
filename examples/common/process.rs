//! How a program starts and ends: flags, logging, signals and exit status.

use std::io::Write;
use std::process::{self, ExitCode};
use std::thread;
use std::time::Duration;

use mqi::{BoxError, Cancel};

use crate::printable;

/// Leaves a margin within the two seconds that the programs promise.
const LONGEST_STOP: Duration = Duration::from_millis(1700);

/// Runs `program` with its flags, and with warnings logged to standard error. Any failure is exit status 1.
pub fn run<Flags: clap::Parser>(program: fn(Flags) -> Result<(), BoxError>) -> ExitCode {
    let flags = match Flags::try_parse() {
        Ok(flags) => flags,
        Err(error) => {
            _ = error.print();
            // Not clap's 2, since IBM's samples exit with 1.
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("warn"))
        // A line can quote a name that a message's sender chose.
        .format(|out, record| writeln!(out, "{}: {}", record.level(), printable(record.args().to_string())))
        .init();
    match program(flags) {
        Err(error) if !is_cancellation(&error) => {
            _ = writeln!(std::io::stderr(), "{}: {}", Flags::command().get_name(), lines(&error));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// An error can quote what a message holds.
fn lines(error: &BoxError) -> String {
    Vec::from_iter(error.to_string().lines().map(printable)).join("\n")
}

fn is_cancellation(error: &BoxError) -> bool {
    error.downcast_ref::<mqi::Error>().is_some_and(|error| error.kind() == mqi::ErrorKind::Cancelled)
}

/// A token that SIGINT and SIGTERM cancel.
///
/// No MQI call can be interrupted, so a process that is stuck in one is ended by force. The queue manager then
/// backs out its work.
pub fn stop_on_signal() -> Result<Cancel, BoxError> {
    stop_on_signal_saying(|| "MQ backs out what is not committed".to_owned())
}

/// Like [`stop_on_signal`]. `last_words` says how far the program had got, if it is ended by force.
pub fn stop_on_signal_saying(last_words: impl Fn() -> String + Send + 'static) -> Result<Cancel, BoxError> {
    let stop = Cancel::new();
    let signalled = stop.clone();
    ctrlc::set_handler(move || {
        signalled.cancel();
        thread::sleep(LONGEST_STOP);
        log::error!(
            "still stuck {LONGEST_STOP:?} after the signal; exiting without a disconnect. {}",
            last_words()
        );
        process::exit(1);
    })?;
    Ok(stop)
}
