use std::fmt;
use std::time::Duration;

use log::Level;

use crate::types::{Error, ErrorKind, Reason};

/// Something that happened to a connection. Each event is also logged.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = options.connect()?;
/// let events = conn.events();
/// stub.cut_connections("QM1");
/// assert!(events.iter().any(|event| matches!(event, mqi::Event::Reconnected { .. })));
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// An attempt to reconnect is coming, by MQ or by this crate. Any unit of work has been backed out.
    #[non_exhaustive]
    Reconnecting {
        /// See [`Event::connection`].
        connection: u64,
        /// Why the connection was interrupted.
        cause: Reason,
        /// The wait before the attempt.
        delay: Duration,
        /// The queue manager that a rebalance leads to, or the host that this crate will try.
        target: Option<String>,
        /// Whether a uniform cluster asked for the move.
        rebalance: bool,
        /// How the last attempt failed, if that differs from `cause`.
        failure: Option<Error>,
    },
    /// The connection works again. Temporary queues are empty, and browse cursors are reset.
    #[non_exhaustive]
    Reconnected {
        /// See [`Event::connection`].
        connection: u64,
        /// The queue manager now in use, if MQ says.
        queue_manager: Option<String>,
    },
    /// MQ's own reconnection gave up. This crate takes over, if its policy allows.
    #[non_exhaustive]
    ReconnectFailed {
        /// See [`Event::connection`].
        connection: u64,
        /// Why it gave up.
        reason: Reason,
        /// The object that it could not restore, if that was why.
        object: Option<String>,
    },
    /// The connection broke, and MQ is not reconnecting it.
    #[non_exhaustive]
    Broken {
        /// See [`Event::connection`].
        connection: u64,
        /// What MQ reported.
        reason: Reason,
    },
    /// The queue manager or channel is being stopped.
    #[non_exhaustive]
    Quiescing {
        /// See [`Event::connection`].
        connection: u64,
        /// What MQ reported.
        reason: Reason,
    },
    /// A dynamic queue did not survive a recovery. Its handle now leads to a new, empty one.
    #[non_exhaustive]
    DynamicQueueReplaced {
        /// See [`Event::connection`].
        connection: u64,
        /// The name that is gone.
        old: String,
        /// The name now in use.
        new: String,
    },
    /// A recovery made a non-durable subscription again. Publications of the outage were missed.
    #[non_exhaustive]
    Resubscribed {
        /// See [`Event::connection`].
        connection: u64,
        /// The subscription's topic.
        topic: String,
    },
    /// A recovery could not open an object again. Each use of it tries once more.
    #[non_exhaustive]
    NotRestored {
        /// See [`Event::connection`].
        connection: u64,
        /// The queue or topic.
        object: String,
        /// Why not.
        error: Error,
    },
    /// The connection is over, and the application did not close it. This is the last event.
    #[non_exhaustive]
    Ended {
        /// See [`Event::connection`].
        connection: u64,
        /// What every later call returns.
        error: Error,
    },
    /// Any other condition that MQ reports.
    #[non_exhaustive]
    Other {
        /// See [`Event::connection`].
        connection: u64,
        /// What MQ reported.
        reason: Reason,
    },
}

impl Event {
    /// The [number](crate::Connection::number) of the connection that this happened to.
    pub fn connection(&self) -> u64 {
        let (Self::Reconnecting { connection, .. }
        | Self::Reconnected { connection, .. }
        | Self::ReconnectFailed { connection, .. }
        | Self::Broken { connection, .. }
        | Self::Quiescing { connection, .. }
        | Self::DynamicQueueReplaced { connection, .. }
        | Self::Resubscribed { connection, .. }
        | Self::NotRestored { connection, .. }
        | Self::Ended { connection, .. }
        | Self::Other { connection, .. }) = self;
        *connection
    }

    pub(crate) fn level(&self) -> Level {
        match self {
            Self::Reconnecting { rebalance: true, .. } | Self::Reconnected { .. } => Level::Info,
            Self::Ended { error, .. } if error.kind() == ErrorKind::Cancelled => Level::Info,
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
            Self::Reconnecting { cause, delay, target, failure, .. } => {
                write!(f, "reconnecting{} in {} ms after {cause}", to(target), delay.as_millis())?;
                failure.as_ref().map_or(Ok(()), |failure| write!(f, "; the last attempt failed: {failure}"))
            }
            Self::Reconnected { queue_manager, .. } => write!(f, "reconnected{}", to(queue_manager)),
            Self::ReconnectFailed { reason, object: Some(object), .. } => {
                write!(f, "MQ could not restore {object}: {reason}")
            }
            Self::ReconnectFailed { reason, .. } => write!(f, "MQ's reconnection failed: {reason}"),
            Self::Broken { reason, .. } => write!(f, "connection broken: {reason}"),
            Self::Quiescing { reason, .. } => write!(f, "being stopped: {reason}"),
            Self::DynamicQueueReplaced { old, new, .. } => {
                write!(f, "dynamic queue {old} is gone; {new} replaces it")
            }
            Self::Resubscribed { topic, .. } => {
                write!(f, "subscribed to {topic} again; publications were missed")
            }
            Self::NotRestored { object, error, .. } => write!(f, "{object} was not restored: {error}"),
            Self::Ended { error, .. } => write!(f, "connection ended: {error}"),
            Self::Other { reason, .. } => write!(f, "MQ reported {reason}"),
        }?;
        write!(f, " (connection {})", self.connection())
    }
}
