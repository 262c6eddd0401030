//! Turns a connection's events into metrics.

use std::sync::Mutex;
use std::time::Instant;

use metrics::{Counter, Gauge, Histogram};

use crate::engine::Listener;
use crate::types::{Event, lock};

pub(super) struct Meter {
    connected: Gauge,
    reconnecting: Gauge,
    reconnects: Counter,
    outages: Histogram,
    state: Mutex<State>,
}

#[derive(Clone, Copy)]
enum State {
    Connected,
    DownSince(Instant),
    Ended,
}

impl Meter {
    pub(super) fn new() -> Self {
        let meter = Self {
            connected: metrics::gauge!("mqi.connections", "state" => "connected"),
            reconnecting: metrics::gauge!("mqi.connections", "state" => "reconnecting"),
            reconnects: metrics::counter!("mqi.reconnects"),
            outages: metrics::histogram!("mqi.outage.duration"),
            state: Mutex::new(State::Ended),
        };
        meter.enter(State::Connected);
        meter
    }

    fn enter(&self, next: State) {
        let before = std::mem::replace(&mut *lock(&self.state), next);
        for (state, change) in [(before, -1.0), (next, 1.0)] {
            match state {
                State::Connected => self.connected.increment(change),
                State::DownSince(_) => self.reconnecting.increment(change),
                State::Ended => {}
            }
        }
    }
}

impl Listener for Meter {
    fn offer(&self, event: &Event) -> bool {
        let state = *lock(&self.state);
        match (event, state) {
            (Event::Reconnecting { .. } | Event::Broken { .. }, State::Connected) => {
                self.enter(State::DownSince(Instant::now()));
            }
            (Event::Reconnected { .. }, State::DownSince(since)) => {
                self.reconnects.increment(1);
                self.outages.record(since.elapsed());
                self.enter(State::Connected);
            }
            (Event::Ended { .. }, _) => self.enter(State::Ended),
            _ => {}
        }
        true
    }

    fn is_gone(&self) -> bool {
        false
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.enter(State::Ended);
    }
}
