//! How a relay stops: at once, unless rows have reached MQ and are not marked yet.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::types::{Cancel, Error, ErrorKind, Result, lock, spawn};

/// How long a cancel waits for the first reading of the checkpoint. With MQ down, the whole grace would be a stall.
const LONGEST_FIRST_READ: Duration = Duration::from_secs(2);

/// The state of the rows that this run, or the one before it, has sent. Another relay answers for its own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rows {
    /// The checkpoint has not been read.
    Unknown,
    Unmarked,
    Marked,
}

#[derive(Clone)]
pub(crate) struct Stop {
    pub(crate) shutdown: Cancel,
    /// Ends the waits of the relay and of its connection.
    pub(crate) abort: Cancel,
    pub(crate) grace: Duration,
    rows: Arc<Mutex<Rows>>,
}

/// Held while the relay runs.
pub(super) struct Watching([Cancel; 2]);

impl Drop for Watching {
    fn drop(&mut self) {
        self.0.iter().for_each(Cancel::cancel);
    }
}

impl Stop {
    pub(super) fn new(shutdown: Cancel) -> Self {
        let (abort, grace) = (Cancel::new(), Duration::from_secs(20));
        Self { shutdown, abort, grace, rows: Arc::new(Mutex::new(Rows::Unknown)) }
    }

    fn rows(&self) -> Rows {
        *lock(&self.rows)
    }

    pub(super) fn note(&self, rows: Rows) {
        *lock(&self.rows) = rows;
    }

    pub(super) fn is_due(&self) -> bool {
        self.abort.is_cancelled() || (self.shutdown.is_cancelled() && self.rows() == Rows::Marked)
    }

    /// What a relay that has been cancelled returns.
    pub(crate) fn outcome(&self) -> Result<()> {
        let story = match self.rows() {
            Rows::Marked => return Ok(()),
            Rows::Unmarked => "with rows that may be sent and are not marked",
            Rows::Unknown => {
                "before it could read its checkpoint, so an earlier run's rows may not be marked"
            }
        };
        Err(Error::new(
            ErrorKind::TimedOut,
            format_args!("the relay stopped {story}; its next run marks them"),
        ))
    }

    /// Aborts the relay when that is due. `overrun` is called if it outlasts the grace.
    pub(super) fn watch(&self, overrun: impl FnOnce(Result<()>) + Send + 'static) -> Result<Watching> {
        let (stop, ended, stopping) = (self.clone(), Cancel::new(), self.shutdown.child());
        let watching = Watching([ended.clone(), stopping.clone()]);
        spawn("mqi-relay-grace", move || {
            stopping.wait(Duration::MAX);
            let began = Instant::now();
            if stop.rows() == Rows::Unknown {
                ended.wait(LONGEST_FIRST_READ.min(stop.grace));
            }
            if stop.rows() != Rows::Unmarked {
                stop.abort.cancel();
            }
            if !ended.wait(stop.grace.saturating_sub(began.elapsed())) {
                stop.abort.cancel();
                overrun(stop.outcome());
            }
        })?;
        Ok(watching)
    }
}
