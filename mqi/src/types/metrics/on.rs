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

    pub(crate) fn standing(self) -> Standing {
        // An alert on a rise would miss the first event of a counter that was not there.
        self.moves().increment(0);
        counter!(BACKOUTS).increment(0);
        Standing { name: self.name, shown: [0.0; 3] }
    }
}

/// One service's share of the gauges of its queue, which it gives up when it ends.
pub(crate) struct Standing {
    name: String,
    shown: [f64; 3],
}

impl Standing {
    pub(crate) fn show(&mut self, is_ready: bool, is_paused: bool, set_aside: usize) {
        let values = [is_ready.into(), is_paused.into(), set_aside as f64];
        let names = ["mqi.service.ready", "mqi.service.paused", "mqi.service.set_aside"];
        for ((name, value), shown) in names.into_iter().zip(values).zip(&mut self.shown) {
            gauge!(name, "messaging.destination.name" => self.name.clone())
                .increment(value - std::mem::replace(shown, value));
        }
    }
}

impl Drop for Standing {
    fn drop(&mut self) {
        self.show(false, false, 0);
    }
}

pub(crate) fn backed_out() {
    counter!(BACKOUTS).increment(1);
}
