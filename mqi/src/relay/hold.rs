//! Which rows wait after a refusal.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use mqi_sys::*;

use crate::types::{Destination, Error, ErrorKind};

const DESTINATION_PAUSE: Duration = Duration::from_secs(1);
const ROW_PAUSE: Duration = Duration::from_secs(60);

/// Until when each waits.
#[derive(Default)]
pub(super) struct Holds {
    rows: HashMap<String, Instant>,
    destinations: HashMap<Destination, Instant>,
}

impl Holds {
    /// A fault of the row holds only that row. Any other holds its whole destination, which keeps the order there.
    pub(super) fn add(&mut self, id: &str, destination: &Destination, error: &Error) {
        let is_about_destination = error.verb() == Some("MQOPEN")
            || error.kind() == ErrorKind::Transient
            || error.reason().is_some_and(|reason| {
                matches!(
                    reason.0,
                    MQRC_NOT_AUTHORIZED | MQRC_UNKNOWN_OBJECT_NAME | MQRC_Q_DELETED | MQRC_OBJECT_CHANGED
                )
            });
        if is_about_destination {
            self.destinations.insert(destination.clone(), Instant::now() + DESTINATION_PAUSE);
        } else {
            self.rows.insert(id.to_owned(), Instant::now() + ROW_PAUSE);
        }
    }

    /// Called between batches only, so that a row never passes an earlier one that was held.
    pub(super) fn release_due(&mut self) {
        let now = Instant::now();
        self.rows.retain(|_, until| *until > now);
        self.destinations.retain(|_, until| *until > now);
    }

    pub(super) fn holds(&self, id: &str, destination: &Destination) -> bool {
        self.rows.contains_key(id) || self.destinations.contains_key(destination)
    }
}
