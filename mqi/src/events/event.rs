use std::fmt;
use std::time::Duration;

use log::Level;

use crate::{Error, ErrorKind, Reason};

/// Something that happened to a connection. Each event is also logged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// An attempt to reconnect is coming, by MQ or by this crate. Any unit of work has been backed out.
    #[non_exhaustive]
    Reconnecting {
        /// Why the connection was interrupted.
        cause: Reason,
        /// The wait before the attempt.
        delay: Duration,
        /// The queue manager that a rebalance leads to, or the host that this crate will try.
        target: Option<String>,
        /// Whether a uniform cluster asked for the move.
        rebalance: bool,
    },
    /// The connection works again. Temporary queues are empty, and browse cursors are reset.
    #[non_exhaustive]
    Reconnected {
        /// The queue manager now in use, if MQ says.
        queue_manager: Option<String>,
    },
    /// MQ's own reconnection gave up. This crate takes over, if its policy allows.
    #[non_exhaustive]
    ReconnectFailed {
        /// Why it gave up.
        reason: Reason,
        /// The object that it could not restore, if that was why.
        object: Option<String>,
    },
    /// The connection broke, and MQ is not reconnecting it.
    #[non_exhaustive]
    Broken {
        /// What MQ reported.
        reason: Reason,
    },
    /// The queue manager or channel is being stopped.
    #[non_exhaustive]
    Quiescing {
        /// What MQ reported.
        reason: Reason,
    },
    /// A dynamic queue did not survive a recovery. Its handle now leads to a new, empty one.
    #[non_exhaustive]
    DynamicQueueReplaced {
        /// The name that is gone.
        old: String,
        /// The name now in use.
        new: String,
    },
    /// A recovery made a non-durable subscription again. Publications of the outage were missed.
    #[non_exhaustive]
    Resubscribed {
        /// The subscription's topic.
        topic: String,
    },
    /// A recovery could not open an object again. Each use of it tries once more.
    #[non_exhaustive]
    NotRestored {
        /// The queue or topic.
        object: String,
        /// Why not.
        error: Error,
    },
    /// The connection is over, and the application did not close it. This is the last event.
    #[non_exhaustive]
    Ended {
        /// What every later call returns.
        error: Error,
    },
    /// Any other condition that MQ reports.
    #[non_exhaustive]
    Other {
        /// What MQ reported.
        reason: Reason,
    },
}

impl Event {
    pub(super) fn level(&self) -> Level {
        match self {
            Self::Reconnecting { rebalance: true, .. } | Self::Reconnected { .. } => Level::Info,
            Self::Ended { error } if error.kind() == ErrorKind::Cancelled => Level::Info,
            Self::Ended { .. } | Self::NotRestored { .. } => Level::Error,
            _ => Level::Warn,
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let to =
            |place: &Option<String>| place.as_ref().map_or(String::new(), |place| format!(" to {place}"));
        match self {
            Self::Reconnecting { target, rebalance: true, .. } => write!(f, "rebalancing{}", to(target)),
            Self::Reconnecting { cause, delay, target, .. } => {
                write!(f, "reconnecting{} in {} ms after {cause}", to(target), delay.as_millis())
            }
            Self::Reconnected { queue_manager } => write!(f, "reconnected{}", to(queue_manager)),
            Self::ReconnectFailed { reason, object: Some(object) } => {
                write!(f, "MQ could not restore {object}: {reason}")
            }
            Self::ReconnectFailed { reason, .. } => write!(f, "MQ's reconnection failed: {reason}"),
            Self::Broken { reason } => write!(f, "connection broken: {reason}"),
            Self::Quiescing { reason } => write!(f, "being stopped: {reason}"),
            Self::DynamicQueueReplaced { old, new } => {
                write!(f, "dynamic queue {old} is gone; {new} replaces it")
            }
            Self::Resubscribed { topic } => {
                write!(f, "subscribed to {topic} again; publications were missed")
            }
            Self::NotRestored { object, error } => write!(f, "{object} was not restored: {error}"),
            Self::Ended { error } => write!(f, "connection ended: {error}"),
            Self::Other { reason } => write!(f, "MQ reported {reason}"),
        }
    }
}

/// Where a connection stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum State {
    /// Calls go through.
    Connected,
    /// Calls wait.
    Reconnecting,
    /// The queue manager is being stopped, and only a commit still goes through.
    Quiescing,
    /// Calls fail, for good. [`Health::last_error`] says why.
    Ended,
}

/// A snapshot of a connection, as for a readiness probe.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Health {
    /// Where the connection stands.
    pub state: State,
    /// The queue manager last reached, if MQ says.
    pub queue_manager: Option<String>,
    /// Outages that it has come back from.
    pub reconnects: u64,
    /// Moves that a uniform cluster has made.
    pub rebalances: u64,
    /// Attempts to reconnect, in all.
    pub attempts: u64,
    /// Events that a slow handler or receiver missed.
    pub dropped_events: u64,
    /// The latest failure of the connection itself.
    pub last_error: Option<Error>,
}

impl Health {
    /// Whether calls go through now.
    pub fn is_ready(&self) -> bool {
        self.state == State::Connected
    }
}
