//! `mqctl browse`.

use std::io::{self, Write};

use mqi::headers::Header;
use mqi::{BoxError, Browse, Connection, GetOptions, Group, Message, MessageId, OpenOptions, Queue};
use mqi_samples::{printable, printable_body};

use crate::record;

#[derive(clap::Args)]
pub(crate) struct Flags {
    queue: String,
    /// Only messages that match, as in "region = 'EU'"
    #[arg(long, value_name = "S", default_value = "", hide_default_value = true)]
    selector: String,
    /// Write each whole message as a line of JSON, which `put --json` reads
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(connection: &Connection, flags: &Flags) -> Result<(), BoxError> {
    let access = OpenOptions::new().browse().selector(&flags.selector);
    let queue = connection.open(flags.queue.as_str(), &access)?;
    let shown = crate::progress_beside_output("messages read");
    for message in shown.wrap_iter(messages(&queue, GetOptions::no_wait())) {
        let text = if flags.json { record::write(&message?)? } else { describe(&message?) };
        match io::stdout().write_all(text.as_bytes()) {
            // The reader has seen enough, and nothing is lost.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    shown.finish_and_clear();
    Ok(())
}

/// Each message as it is stored, from the start of the queue.
pub(crate) fn messages(queue: &Queue, options: GetOptions) -> impl Iterator<Item = mqi::Result<Message>> {
    let mut step = Browse::First;
    std::iter::from_fn(move || {
        let step = std::mem::replace(&mut step, Browse::Next);
        queue.get(options.clone().unconverted().browse(step)).transpose()
    })
}

pub(crate) fn headers(message: &Message) -> Vec<String> {
    let describe = |header| match header {
        Ok(Header::DeadLetter(dead)) => {
            let reason = match dead.reason.0 {
                mqi::sys::MQFB_APPL_FIRST => "its handler rejected it".to_owned(),
                _ => dead.reason.to_string(),
            };
            let (queue, queue_manager) = (dead.destination_queue, dead.destination_queue_manager);
            format!(
                "moved from {queue} on {queue_manager} by {} at {} {}: {reason}",
                dead.put_application_name, dead.put_date, dead.put_time
            )
        }
        Ok(Header::Rfh2(header)) => format!("MQRFH2 {}", header.folders.join(" ")),
        Ok(other) => format!("{other:?}"),
        Err(error) => format!("a header that cannot be read: {error}"),
    };
    message.headers().map(describe).collect()
}

fn describe(message: &Message) -> String {
    let (context, layout) = (message.context(), message.layout());
    let mut lines = vec![
        (
            "put",
            format!(
                "{} {} UTC by {} as {}",
                context.put_date, context.put_time, context.application_name, context.user
            ),
        ),
        (
            "data",
            format!(
                "{} bytes, format {:?}, {}",
                message.body().len(),
                layout.format.to_string(),
                layout.ccsid
            ),
        ),
        (
            "delivery",
            format!(
                "{:?}, priority {}, backed out {} times",
                message.persistence(),
                message.priority().unwrap_or(0),
                message.backout_count()
            ),
        ),
    ];
    if message.correlation_id() != MessageId::NONE {
        lines.push(("correlation", message.correlation_id().to_string()));
    }
    lines.extend(message.expiry().duration().map(|left| ("expires in", format!("{left:?}"))));
    if message.group() != Group::NONE {
        lines.push(("group", format!("{:?}", message.group())));
    }
    lines.extend(message.reply_to().map(|address| ("reply to", address.to_string())));
    lines.extend(headers(message).into_iter().map(|header| ("header", header)));
    lines
        .extend(message.properties().iter().map(|(name, value)| ("property", format!("{name} = {value:?}"))));
    let lines: String =
        lines.into_iter().map(|(label, text)| format!("  {label:12} {}\n", printable(text))).collect();
    format!("{}\n{lines}  {:12} {}\n", message.id(), "body", printable_body(message))
}
