//! MQ moves a request/reply application only when no reply is due, so a busy one has to make such moments.

use std::time::{Duration, Instant};

use crate::{ConnectOptions, Reconnect};

/// Two drains fit in MQ's default balancing timeout of 10 s.
const DEFAULT_INTERVAL: Duration = Duration::from_secs(4);
/// A request sent just as a move starts can be lost, so the move is given time to start.
const QUIET: Duration = Duration::from_millis(20);

pub(super) struct Drain {
    interval: Option<Duration>,
    last: Instant,
    idle_since: Instant,
}

impl Drain {
    pub(super) fn new(interval: Option<Duration>, connection: &ConnectOptions) -> Self {
        let can_move = connection.reconnect == Reconnect::AnyQueueManager
            || connection.balancing.is_some_and(|balancing| balancing.is_request_reply());
        Self {
            interval: interval.or(can_move.then_some(DEFAULT_INTERVAL)),
            last: Instant::now(),
            idle_since: Instant::now(),
        }
    }

    pub(super) fn note_idle(&mut self) {
        self.idle_since = Instant::now();
    }

    /// `oldest` is when the oldest request in flight was sent.
    pub(super) fn allows_sending(&mut self, oldest: Option<Instant>) -> bool {
        let Some(interval) = self.interval.filter(|interval| self.last.elapsed() >= *interval) else {
            return true;
        };
        match oldest {
            Some(sent) if sent.elapsed() < interval.max(DEFAULT_INTERVAL) => return false,
            // A reply this late may never come, and must not hold up all the others.
            Some(_) => {}
            None => std::thread::sleep(QUIET.saturating_sub(self.idle_since.elapsed())),
        }
        self.last = Instant::now();
        true
    }
}
