//! `mqctl get`. A message is committed only when it has been written out.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use mqi::{BoxError, Connection, ErrorKind, Format, GetOptions, Message};
use mqi_samples::{printable, seconds, stop_on_signal_saying};

use crate::{record, streams};

const LARGEST_BATCH: u64 = 200;

#[derive(clap::Args)]
pub(crate) struct Flags {
    queue: String,
    /// Stop after this many messages [default: when the queue is empty]
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// Wait this long for each message
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = seconds)]
    wait: Duration,
    /// Write each whole message as a line of JSON [default: each body, and a newline]
    #[arg(long)]
    json: bool,
    /// Throw the messages away
    #[arg(long, conflicts_with = "json")]
    discard: bool,
}

pub(crate) fn run(mut connection: Connection, flags: &Flags) -> Result<(), BoxError> {
    // The messages that are written out and not committed.
    let written = Arc::new(AtomicU64::new(0));
    let stuck = Arc::clone(&written);
    let stop = stop_on_signal_saying(move || what_is_left(stuck.load(Relaxed), "may be"))?;
    let queue = connection.open_input(flags.queue.as_str())?;
    let mut output = streams::as_file(io::stdout())?;
    if !flags.discard && streams::is_null(&output)? {
        return Err("the output goes nowhere. To throw messages away, give --discard".into());
    }
    let is_file = output.metadata()?.is_file();
    // A reader such as `head` throws away the rest of what it has read, so a pipe gets one message at a time.
    let batch = if is_file || flags.discard { LARGEST_BATCH } else { 1 };
    let (wanted, got) = (flags.count.unwrap_or(u64::MAX), crate::progress_beside_output("messages got"));
    let mut take_batch = || -> Result<u64, BoxError> {
        let (mut tx, mut taken) = (connection.begin(), 0);
        while taken < batch.min(wanted - got.position()) && !stop.is_cancelled() {
            let wait = if taken == 0 { flags.wait } else { Duration::ZERO };
            let message = match tx.get(&queue, GetOptions::wait(wait).unconverted().cancel_with(&stop)) {
                Err(error) if error.kind() == ErrorKind::Cancelled => None,
                message => message?,
            };
            let Some(message) = message else { break };
            if !flags.discard {
                output.write_all(&render(&message, flags.json, output.is_terminal())?).map_err(unwritten)?;
                written.fetch_add(1, Relaxed);
            }
            taken += 1;
        }
        if is_file { output.sync_data() } else { streams::wait_until_read(&output) }.map_err(unwritten)?;
        tx.commit()?;
        written.store(0, Relaxed);
        Ok(taken)
    };
    let outcome = loop {
        match take_batch() {
            Ok(taken @ 1..) => got.inc(taken),
            Ok(_) if stop.is_cancelled() => break Err(crate::INTERRUPTED.into()),
            outcome => break outcome.map(drop),
        }
    };
    got.finish_and_clear();
    outcome.map_err(|error| {
        let is_in_doubt =
            error.downcast_ref().is_some_and(|error: &mqi::Error| error.kind() == ErrorKind::OutcomeUnknown);
        let left = what_is_left(written.load(Relaxed), if is_in_doubt { "may be" } else { "are" });
        format!("{error}. Removed before that: {}. {left}", crate::messages(got.position())).into()
    })
}

fn what_is_left(written: u64, certainty: &str) -> String {
    match written {
        0 => format!("The others {certainty} still on the queue"),
        _ => format!("Of the messages written out, the last {written} {certainty} still on the queue too"),
    }
}

fn unwritten(error: io::Error) -> BoxError {
    format!("cannot write the output: {error}").into()
}

fn render(message: &Message, as_json: bool, is_terminal: bool) -> Result<Vec<u8>, BoxError> {
    if as_json {
        return Ok(record::write(message)?.into_bytes());
    }
    let text = message.text().ok().filter(|_| message.layout().format == Format::STRING);
    let body = text.as_deref().map_or(message.body(), str::as_bytes);
    let mut bytes = if is_terminal { printable(body).into_bytes() } else { body.to_vec() };
    bytes.push(b'\n');
    Ok(bytes)
}
