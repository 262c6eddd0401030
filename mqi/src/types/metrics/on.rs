use std::sync::OnceLock;
use std::time::Duration;

use metrics::{Counter, Label, counter, gauge, histogram};

use crate::types::Error;

const SENT: &str = "messaging.client.sent.messages";
const CONSUMED: &str = "messaging.client.consumed.messages";
const BACKOUTS: &str = "mqi.backouts";

/// The metrics of one destination. The busy ones are kept, so that counting allocates nothing.
pub(crate) struct Counts {
    name: String,
    sent: OnceLock<Counter>,
    consumed: OnceLock<Counter>,
}

impl Counts {
    pub(crate) fn of(destination: &str) -> Self {
        // Dynamic queues would each make a series of their own, without end. MQ ends their names in 16 hex digits.
        let is_dynamic = destination.trim().bytes().rev().take_while(u8::is_ascii_hexdigit).count() >= 16;
        let name = if is_dynamic { "(temporary)" } else { destination.trim() };
        Self { name: name.to_owned(), sent: OnceLock::new(), consumed: OnceLock::new() }
    }

    fn labels(&self, operation: &'static str, error: Option<String>) -> Vec<Label> {
        let mut labels = vec![
            Label::new("messaging.system", "ibmmq"),
            Label::new("messaging.operation.name", operation),
            Label::new("messaging.destination.name", self.name.clone()),
        ];
        labels.extend(error.map(|error| Label::new("error.type", error)));
        labels
    }

    pub(crate) fn sent(&self, error: Option<&Error>) {
        let Some(error) = error else {
            return self.sent.get_or_init(|| counter!(SENT, self.labels("send", None))).increment(1);
        };
        let reason = error.reason().and_then(|reason| reason.name());
        let cause = reason.map_or_else(|| format!("{:?}", error.kind()), str::to_owned);
        counter!(SENT, self.labels("send", Some(cause))).increment(1);
    }

    pub(crate) fn consumed(&self) {
        self.consumed.get_or_init(|| counter!(CONSUMED, self.labels("receive", None))).increment(1);
    }

    pub(crate) fn handled(&self, duration: Duration, has_failed: bool) {
        let labels = self.labels("process", has_failed.then(|| "_OTHER".to_owned()));
        histogram!("messaging.process.duration", labels).record(duration);
    }

    pub(crate) fn moved(&self) {
        self.moves().increment(1);
    }

    fn moves(&self) -> Counter {
        counter!("mqi.moved.messages", self.labels("move", None))
    }

    /// A service's health.
    pub(crate) fn standing(&self, is_ready: bool, is_paused: bool, set_aside: usize) {
        let gauge = |name: &'static str| gauge!(name, "messaging.destination.name" => self.name.clone());
        gauge("mqi.service.ready").set(u8::from(is_ready));
        gauge("mqi.service.paused").set(u8::from(is_paused));
        gauge("mqi.service.set_aside").set(set_aside as f64);
        // An alert on a rise would miss the first event of a counter that was not there.
        self.moves().increment(0);
        counter!(BACKOUTS).increment(0);
    }
}

pub(crate) fn backed_out() {
    counter!(BACKOUTS).increment(1);
}
