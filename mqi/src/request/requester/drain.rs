//! MQ moves a request/reply application only when no reply is due, so a busy one has to make such moments.

use std::time::{Duration, Instant};

use crate::request::RequestOptions;
use crate::types::{ConnectOptions, Reconnect};

/// Two drains fit in MQ's default balancing timeout of 10 s.
const DEFAULT_INTERVAL: Duration = Duration::from_secs(4);
/// A request sent just as a move starts can be lost, so the move is given time to start.
const QUIET: Duration = Duration::from_millis(20);
/// New requests are held back for twice as long as replies have been taking, and at least for this long.
const SHORTEST_HOLD: Duration = Duration::from_millis(250);
const BETWEEN_FRESH_STARTS: Duration = Duration::from_secs(60);

pub(super) struct Drain {
    interval: Option<Duration>,
    last: Instant,
    idle_since: Instant,
    slowest_reply: Duration,
    /// When the link may next be replaced, if it is the requester's own and MQ counts its replies.
    fresh_start: Option<Instant>,
}

impl Drain {
    pub(super) fn new(options: &RequestOptions, connection: &ConnectOptions) -> Self {
        if let Some(limit) = connection
            .balancing
            .and_then(|balancing| balancing.explicit_timeout())
            .filter(|limit| *limit < options.timeout)
        {
            log::warn!(
                "a move is forced after {limit:?}, and can lose replies that are awaited for {:?}",
                options.timeout
            );
        }
        let counts_replies = connection.balancing.is_some_and(|balancing| balancing.is_request_reply());
        let can_move = connection.reconnect == Reconnect::AnyQueueManager || counts_replies;
        Self {
            interval: options.drain_every.or(can_move.then_some(DEFAULT_INTERVAL)),
            last: Instant::now(),
            idle_since: Instant::now(),
            slowest_reply: Duration::ZERO,
            fresh_start: (counts_replies && options.has_own_connection).then(Instant::now),
        }
    }

    pub(super) fn note_reply(&mut self, sent: Instant) {
        // It fades, so that one very slow reply does not lengthen every later drain.
        self.slowest_reply = sent.elapsed().max(self.slowest_reply * 7 / 8);
    }

    pub(super) fn note_idle(&mut self) {
        self.idle_since = Instant::now();
    }

    /// MQ offsets each put with a get, so after a reply that never came, only a new link owes none.
    pub(super) fn starts_afresh_if(&mut self, has_missed_reply: impl FnOnce() -> bool) -> bool {
        let is_time = self.fresh_start.is_some_and(|time| time <= Instant::now()) && has_missed_reply();
        if is_time {
            self.fresh_start = Some(Instant::now() + BETWEEN_FRESH_STARTS);
        }
        is_time
    }

    /// `oldest` is when the oldest request in flight was sent.
    pub(super) fn allows_sending(&mut self, oldest: Option<Instant>) -> bool {
        if self.interval.is_none_or(|interval| self.last.elapsed() < interval) {
            return true;
        }
        match oldest {
            Some(sent) if sent.elapsed() < SHORTEST_HOLD.max(2 * self.slowest_reply) => return false,
            // A reply this late may never come, and must not hold up all the others.
            Some(_) => {}
            None => std::thread::sleep(QUIET.saturating_sub(self.idle_since.elapsed())),
        }
        self.last = Instant::now();
        true
    }
}
