//! Standard output as IBM's C samples write it.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use mqi::sys::{MQCC_FAILED, MQCC_OK, MQCC_WARNING};
use mqi::{Backoff, Cancel, ConnectOptions, Connection, Error, Event, Message, Reason, RetryPolicy, Warning};

/// Left alone, MQ's own reconnection spaces its attempts up to 25 s apart.
const BRISK: Backoff =
    Backoff::Exponential { first: Duration::from_millis(125), cap: Duration::from_secs(1) };

/// Prints a line for each MQI call and event.
#[derive(Clone, Debug)]
pub struct Transcript {
    stop: Cancel,
}

impl Transcript {
    /// `stop` is cancelled if nobody reads the output any more.
    pub fn new(stop: &Cancel) -> Self {
        Self { stop: stop.clone() }
    }

    /// Connects, reports that as `call`, and from then on prints the connection's events.
    pub fn connect(&self, call: &str, options: ConnectOptions) -> mqi::Result<Connection> {
        let transcript = self.clone();
        let connection = options
            .cancel_with(&self.stop)
            // IBM's samples end when the queue manager is stopped.
            .obey_every_stop()
            .retry(RetryPolicy::new().backoff(BRISK))
            .on_event(move |event| event_line(event).into_iter().for_each(|line| transcript.stamped(line)))
            .connect();
        self.outcome(call, &connection);
        connection.inspect(|_| self.succeeded("MQCB:Register event handler"))
    }

    /// Prints a line. Unlike `println!` it does not panic, which would count against the request in hand.
    pub fn line(&self, line: impl Display) {
        if let Err(error) = writeln!(io::stdout(), "{line}")
            && !self.stop.is_cancelled()
        {
            log::warn!("stopping, since standard output cannot be written: {error}");
            self.stop.cancel();
        }
    }

    /// Prints a line after the local time.
    pub fn stamped(&self, line: impl Display) {
        self.line(format_args!("{}: {line}", jiff::Zoned::now().strftime("%H:%M:%S")));
    }

    /// Reports a call's completion code and reason.
    pub fn completed(&self, call: &str, code: i32, reason: Reason) {
        self.stamped(format_args!("{call} completed with compCode({code}) reasonCode({})", reason.0));
    }

    /// Reports a call that went well.
    pub fn succeeded(&self, call: &str) {
        self.completed(call, MQCC_OK, Reason::NONE);
    }

    /// Reports a call that MQ failed. An error with no reason code did not come from a call.
    pub fn failed(&self, call: &str, error: &Error) {
        if let Some(reason) = error.reason() {
            self.completed(call, MQCC_FAILED, reason);
        }
    }

    /// Reports a call, however it went.
    pub fn outcome<T>(&self, call: &str, outcome: &mqi::Result<T>) {
        match outcome {
            Ok(_) => self.succeeded(call),
            Err(error) => self.failed(call, error),
        }
    }

    /// Reports the get that returned `message`.
    pub fn got(&self, message: &Message) {
        match message.warning() {
            Some(Warning::NotConverted(reason) | Warning::Other(reason)) => {
                self.completed("MQGET", MQCC_WARNING, reason)
            }
            _ => self.succeeded("MQGET"),
        }
    }
}

/// The uneven spacing is IBM's. Events that its samples do not know are only logged.
fn event_line(event: &Event) -> Option<String> {
    Some(match event {
        Event::Reconnecting { cause, delay, target: Some(target), rebalance: true, .. } => format!(
            "EventHandler: MQRC_RECONNECTING, Reason({}), Qmgr({target}), Delay({}ms)",
            cause.0,
            delay.as_millis()
        ),
        Event::Reconnecting { cause, delay, .. } => {
            format!("EventHandler: MQRC_RECONNECTING Reason({}), Delay({}ms)", cause.0, delay.as_millis())
        }
        Event::Reconnected { queue_manager, .. } => {
            format!("EventHandler: MQRC_RECONNECTED {}", queue_manager.as_deref().unwrap_or("Reason(0)"))
        }
        Event::Broken { reason: Reason::CONNECTION_BROKEN, .. } => "EventHandler: Connection Broken".into(),
        Event::ReconnectFailed { .. } => "EventHandler : Reconnection failed".into(),
        Event::Broken { reason, .. } | Event::Quiescing { reason, .. } | Event::Other { reason, .. } => {
            format!("EventHandler : Reason({})", reason.0)
        }
        _ => return None,
    })
}
