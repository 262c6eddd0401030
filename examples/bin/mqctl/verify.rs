//! `mqctl verify`. Its messages have a correlation identifier of their own, and it gets no others.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use mqi::{
    BoxError, ConnectOptions, Connection, ErrorKind, Event, GetOptions, Limit, Message, MessageId,
    OpenOptions, Queue, RetryPolicy,
};
use mqi_samples::{seconds, stop_on_signal};

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A local queue that no other program gets from
    queue: String,
    /// Stop after this many messages [default: at Ctrl-C]
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// The time between two messages
    #[arg(long, value_name = "SECONDS", default_value = "0.05", value_parser = seconds)]
    interval: Duration,
}

#[derive(Default)]
struct Tally {
    /// Those that are known to be committed, and have not been got.
    owed: BTreeSet<u64>,
    /// Those that may come once or not at all, because a commit of their put or their get was cut off.
    in_doubt: BTreeSet<u64>,
    doubled: u64,
}

pub(crate) fn run(options: &ConnectOptions, flags: &Flags) -> Result<(), BoxError> {
    let (stop, sent) = (stop_on_signal()?, crate::progress("messages verified"));
    let options = options
        .clone()
        .cancel_with(&stop)
        .retry(RetryPolicy::new().reconnect(Limit::Forever).wait_for_restart());
    let mut connection = options.on_event(report_outages(sent.clone())).connect()?;
    let queue = connection.open(flags.queue.as_str(), &OpenOptions::new().input_shared().output())?;
    let own = MessageId::padded(format!("mqctl {:016x}", fastrand::u64(..)))?;

    let (mut tally, mut outcome) = (Tally::default(), Ok(()));
    for number in 0..flags.count.unwrap_or(u64::MAX) {
        outcome = tally
            .put(&mut connection, &queue, own, number)
            .and_then(|()| tally.get_all(&mut connection, &queue, own));
        if outcome.is_err() {
            // It may be on the queue still.
            tally.owed.remove(&number);
            break;
        }
        sent.inc(1);
        if stop.wait(flags.interval) {
            break;
        }
    }
    sent.finish_and_clear();
    let (lost, doubled) = (tally.owed.len(), tally.doubled);
    println!(
        "sent={} outages={} lost={lost} doubled={doubled}",
        sent.position(),
        connection.health().reconnects
    );
    if lost > 0 || doubled > 0 {
        return Err("messages were lost or doubled. After a move to another queue manager, look for them on the first".into());
    }
    Ok(outcome?)
}

fn report_outages(progress: indicatif::ProgressBar) -> impl FnMut(&Event) + Send {
    let mut since = None;
    move |event| match event {
        Event::Reconnecting { .. } | Event::Broken { .. } => _ = since.get_or_insert_with(Instant::now),
        Event::Reconnected { queue_manager, .. } => {
            let length = since.take().map_or(0.0, |since: Instant| since.elapsed().as_secs_f64());
            let place = queue_manager.as_deref().unwrap_or("MQ");
            progress.suspend(|| {
                println!(
                    "{} outage of {length:.1} s, now on {place}",
                    jiff::Zoned::now().strftime("%H:%M:%S")
                )
            });
        }
        _ => {}
    }
}

impl Tally {
    fn put(
        &mut self,
        connection: &mut Connection,
        queue: &Queue,
        own: MessageId,
        number: u64,
    ) -> mqi::Result<()> {
        let message = Message::from(number.to_string()).persistent().with_correlation_id(own);
        match connection.transaction(|tx| tx.put(queue, &message)) {
            Ok(_) => self.owed.insert(number),
            Err(error) if error.kind() == ErrorKind::OutcomeUnknown => self.in_doubt.insert(number),
            Err(error) => return Err(error),
        };
        Ok(())
    }

    fn get_all(&mut self, connection: &mut Connection, queue: &Queue, own: MessageId) -> mqi::Result<()> {
        loop {
            let mut tx = connection.begin();
            let number = match tx.get(queue, GetOptions::no_wait().correlation_id(own)) {
                Ok(Some(message)) => message.text()?.parse().unwrap_or(u64::MAX),
                Ok(None) => return Ok(()),
                // The library reports an outage in this way, after waiting a while.
                Err(error)
                    if error.kind() == ErrorKind::BackedOut
                        || (error.is_retryable() && error.verb().is_none()) =>
                {
                    continue;
                }
                Err(error) => return Err(error),
            };
            let is_certain = match tx.commit() {
                Ok(()) => true,
                Err(error) if error.kind() == ErrorKind::OutcomeUnknown => false,
                Err(error) if error.kind() == ErrorKind::BackedOut => continue,
                Err(error) => return Err(error),
            };
            if !self.owed.remove(&number) && !self.in_doubt.remove(&number) {
                self.doubled += 1;
            }
            if !is_certain {
                self.in_doubt.insert(number);
            }
        }
    }
}
