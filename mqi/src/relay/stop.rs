//! How a relay stops: at once, unless rows have reached MQ and are not marked yet.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::types::{Cancel, Error, ErrorKind, Result, lock, spawn};

#[derive(Clone)]
pub(crate) struct Stop {
    pub(crate) shutdown: Cancel,
    /// Ends the waits of the relay and of its connection.
    pub(crate) abort: Cancel,
    pub(crate) grace: Duration,
    has_unmarked_rows: Arc<Mutex<bool>>,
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
        Self { shutdown, abort, grace, has_unmarked_rows: Arc::default() }
    }

    pub(super) fn note_unmarked_rows(&self, are_there: bool) {
        *lock(&self.has_unmarked_rows) = are_there;
    }

    pub(super) fn is_due(&self) -> bool {
        self.abort.is_cancelled() || (self.shutdown.is_cancelled() && self.outcome().is_ok())
    }

    /// What a relay that has been cancelled returns.
    pub(crate) fn outcome(&self) -> Result<()> {
        let story =
            "the relay stopped with rows that may be sent and are not marked; its next run marks them";
        if *lock(&self.has_unmarked_rows) { Err(Error::new(ErrorKind::TimedOut, story)) } else { Ok(()) }
    }

    /// Aborts the relay when that is due. `overrun` is called if it outlasts the grace.
    pub(super) fn watch(&self, overrun: impl FnOnce(Result<()>) + Send + 'static) -> Result<Watching> {
        let (stop, ended, stopping) = (self.clone(), Cancel::new(), self.shutdown.child());
        let watching = Watching([ended.clone(), stopping.clone()]);
        spawn("mqi-relay-grace", move || {
            stopping.wait(Duration::MAX);
            if stop.is_due() {
                stop.abort.cancel();
            }
            if !ended.wait(stop.grace) {
                stop.abort.cancel();
                overrun(stop.outcome());
            }
        })?;
        Ok(watching)
    }
}
