//! `mqctl verify`. Its messages have a correlation identifier of their own, and it gets no others.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use mqi::{
    BoxError, Cancel, ConnectOptions, Connection, ErrorKind, GetOptions, Limit, Message, MessageId,
    OpenOptions, Queue, RetryPolicy,
};
use mqi_samples::{seconds, stop_on_signal_saying};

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

/// A message that takes this long has met an outage, even if the connection did not break.
const SHORTEST_STALL: Duration = Duration::from_secs(1);
const UNPOISONED: &str = "nothing panics while it holds the summary";

pub(crate) fn run(options: &ConnectOptions, flags: &Flags) -> Result<(), BoxError> {
    let (sent, summary) =
        (crate::progress("messages verified"), Arc::new(Mutex::new(Tally::default().summary(0, 0))));
    let stuck = Arc::clone(&summary);
    let stop =
        stop_on_signal_saying(move || format!("Before this outage: {}", stuck.lock().expect(UNPOISONED)))?;
    // After a signal, the message in hand has a moment in which to come back.
    let (signalled, give_up) = (stop.clone(), Cancel::new());
    let options = options.clone().cancel_with(&give_up);
    std::thread::spawn(move || {
        signalled.wait(Duration::MAX);
        std::thread::sleep(SHORTEST_STALL);
        give_up.cancel();
    });
    let mut connection =
        options.retry(RetryPolicy::new().reconnect(Limit::Forever).wait_for_restart()).connect()?;
    let queue = connection.open(flags.queue.as_str(), &OpenOptions::new().input_shared().output())?;
    let own = MessageId::padded(format!("mqctl {:016x}", fastrand::u64(..)))?;
    let say = |line: String| {
        sent.suspend(|| writeln!(io::stdout(), "{} {line}", jiff::Zoned::now().strftime("%H:%M:%S")))
    };

    let (mut tally, mut outages, mut reconnects, mut outcome) = (Tally::default(), 0, 0, Ok(()));
    for number in 0..flags.count.unwrap_or(u64::MAX) {
        let began = Instant::now();
        outcome = tally
            .put(&mut connection, &queue, own, number)
            .and_then(|()| tally.get_all(&mut connection, &queue, own));
        let (health, length) = (connection.health(), began.elapsed());
        if health.reconnects > reconnects || length >= SHORTEST_STALL {
            (outages, reconnects) = (outages + 1, health.reconnects);
            let place = health.queue_manager.as_deref().unwrap_or("MQ");
            let end =
                if outcome.is_ok() { format!("now on {place}") } else { "and it is not over".to_owned() };
            say(format!("outage of {:.1} s, {end}", length.as_secs_f64()))?;
        }
        if outcome.is_err() {
            // It may be on the queue still.
            tally.owed.remove(&number);
            break;
        }
        sent.inc(1);
        *summary.lock().expect(UNPOISONED) = tally.summary(sent.position(), outages);
        if stop.wait(flags.interval) {
            break;
        }
    }
    sent.finish_and_clear();
    writeln!(io::stdout(), "{}", tally.summary(sent.position(), outages))?;
    if !tally.owed.is_empty() || tally.doubled > 0 {
        return Err("messages were lost or doubled. After a move to another queue manager, look for them on the first".into());
    }
    outcome.map_err(|error| format!("the last message did not come back: {error}").into())
}

impl Tally {
    fn summary(&self, sent: u64, outages: u64) -> String {
        format!("sent={sent} outages={outages} lost={} doubled={}", self.owed.len(), self.doubled)
    }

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
