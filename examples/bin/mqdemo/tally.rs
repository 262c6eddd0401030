//! The demo's counts.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Default)]
pub(crate) struct Count(AtomicU64);

impl Count {
    /// Returns the new count.
    pub(crate) fn add(&self, more: u64) -> u64 {
        self.0.fetch_add(more, Ordering::Relaxed) + more
    }

    pub(crate) fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) requests: Count,
    /// Requests that got their own reply.
    pub(crate) answered: Count,
    pub(crate) resent: Count,
    pub(crate) moves: Count,
    pub(crate) reconnects: Count,
}

impl Tally {
    /// Until the requesters have ended, this includes the requests in flight.
    pub(crate) fn lost(&self) -> u64 {
        let answered = self.answered.get();
        self.requests.get().saturating_sub(answered)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { requests, answered, resent, moves, reconnects } = self;
        write!(f, "requests={} answered={} lost={} ", requests.get(), answered.get(), self.lost())?;
        write!(f, "resent={} moves={} reconnects={}", resent.get(), moves.get(), reconnects.get())
    }
}
