use std::time::Duration;

use crate::types::{Error, MessageId};

/// Where a connection stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum State {
    /// Calls go through.
    Connected,
    /// Calls wait.
    Reconnecting,
    /// The queue manager is being stopped. Work in hand has a second in which to commit.
    Quiescing,
    /// Calls fail, for good. [`Health::last_error`] says why.
    Ended,
}

/// A snapshot of a connection, as for a readiness probe.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Health {
    /// The connection's [number](crate::Connection::number).
    pub connection: u64,
    /// Where the connection stands.
    pub state: State,
    /// The queue manager last reached, if MQ says.
    pub queue_manager: Option<String>,
    /// The queue manager's identifier for the connection, which `DISPLAY CONN` ends in. MQ gives none for a
    /// connection that it has reconnected itself.
    pub connection_id: Option<MessageId>,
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
    /// How long MQ has been working on the current call, beyond the time that the call asked it to wait.
    pub unanswered: Option<Duration>,
    /// Whether that is longer than the [silence limit](crate::ConnectOptions::silence_limit).
    pub is_silent: bool,
}

impl Health {
    /// Whether calls go through now.
    pub fn is_ready(&self) -> bool {
        self.state == State::Connected && !self.is_silent
    }
}
