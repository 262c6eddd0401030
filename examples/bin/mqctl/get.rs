//! `mqctl get`. A message is committed only when it has been written out.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use mqi::{BoxError, Cancel, ConnectOptions, ErrorKind, Format, GetOptions, Message};
use mqi_samples::{printable, seconds, stop_on_signal};

use crate::record;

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
}

pub(crate) fn run(options: &ConnectOptions, flags: &Flags) -> Result<(), BoxError> {
    let stop = stop_on_signal()?;
    let mut connection = options.clone().cancel_with(&stop).connect()?;
    let queue = connection.open_input(flags.queue.as_str())?;
    let mut output = standard_output()?;
    let is_file = output.metadata()?.is_file();
    let (wanted, got) = (flags.count.unwrap_or(u64::MAX), crate::progress_beside_output("messages got"));
    while got.position() < wanted && !stop.is_cancelled() {
        // A reader such as `head` throws away the rest of what it has read, so a pipe gets one message at a time.
        let room = if is_file { LARGEST_BATCH.min(wanted - got.position()) } else { 1 };
        let (mut tx, mut written) = (connection.begin(), 0);
        let mut take_batch = || -> Result<(), BoxError> {
            while written < room {
                let wait = if written == 0 { flags.wait } else { Duration::ZERO };
                let Some(message) = tx.get(&queue, GetOptions::wait(wait).unconverted())? else { break };
                let bytes = render(&message, flags.json, output.is_terminal())?;
                output.write_all(&bytes).map_err(unwritten)?;
                written += 1;
            }
            if is_file { output.sync_data() } else { wait_until_read(&output, &stop) }.map_err(unwritten)
        };
        match take_batch().and_then(|()| Ok(tx.commit()?)) {
            Ok(()) if written == 0 => break,
            Ok(()) => got.inc(written),
            Err(error) if is_interruption(&error) => {
                log::warn!("the last {written} messages may come again: {error}")
            }
            Err(error) => return Err(error),
        }
    }
    got.finish_and_clear();
    Ok(())
}

fn is_interruption(error: &BoxError) -> bool {
    let kind = error.downcast_ref().map(mqi::Error::kind);
    matches!(kind, Some(ErrorKind::BackedOut | ErrorKind::OutcomeUnknown))
}

fn unwritten(error: io::Error) -> BoxError {
    format!("cannot write the output: {error}. What was not written is still on the queue").into()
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

#[cfg(unix)]
fn standard_output() -> io::Result<File> {
    std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned().map(File::from)
}

#[cfg(windows)]
fn standard_output() -> io::Result<File> {
    std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned().map(File::from)
}

/// A write to a pipe succeeds even if its reader is about to end without reading.
#[cfg(unix)]
fn wait_until_read(output: &File, stop: &Cancel) -> io::Result<()> {
    use std::os::unix::fs::FileTypeExt;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let mut pause = 20_000;
    while output.metadata()?.file_type().is_fifo() && rustix::io::ioctl_fionread(output)? > 0 {
        // With no event asked for, only the reader's end is reported.
        let has_ended = poll(
            &mut [PollFd::new(output, PollFlags::empty())],
            Some(&Timespec { tv_sec: 0, tv_nsec: pause }),
        )? > 0;
        if (has_ended || stop.is_cancelled()) && rustix::io::ioctl_fionread(output)? > 0 {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        pause = (pause * 2).min(50_000_000);
    }
    Ok(())
}

#[cfg(windows)]
fn wait_until_read(_: &File, _: &Cancel) -> io::Result<()> {
    Ok(())
}
