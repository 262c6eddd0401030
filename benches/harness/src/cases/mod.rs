//! The list of cases. Each gives some rows of the table.

mod asynchronous;
mod batch;
mod binding;
mod build;
mod gateway;
pub mod idle;
mod interfaces;
mod large;
mod loops;
mod parsing;
mod producer;
mod programs;
mod put_get;
mod recovery;
mod relay;
mod requester;
mod responder;
mod scale;
mod sizes;

use anyhow::Result;

use crate::Settings;
use crate::backend::{Backend, Kind};
use crate::table::Row;

pub struct Case {
    pub name: String,
    pub run: Box<dyn FnOnce() -> Result<Vec<Row>>>,
}

type Alone = fn(Settings) -> Result<Vec<Row>>;
type OnBackend = fn(Settings, &Backend) -> Result<Vec<Row>>;

const ON_DO_NOTHING: &[(&str, Alone)] = &[
    ("binding/bytes", binding::bytes),
    ("binding/scale", binding::scale),
    ("parsing/headers", parsing::headers),
    ("parsing/pcf", parsing::pcf),
];

const AT_EACH_LATENCY: &[(&str, OnBackend)] = &[
    ("put-get", put_get::run),
    ("batch", batch::run),
    ("producer", producer::run),
    ("responder", responder::run),
    ("in-flight", responder::in_flight),
    ("requester", requester::run),
    ("async/put", asynchronous::put),
    ("async/get", asynchronous::get),
    ("async/transaction", asynchronous::transaction),
    ("async/request", asynchronous::request),
];

const AT_ONE_LATENCY: &[(&str, OnBackend)] = &[
    ("scale/in-flight", scale::in_flight),
    ("scale/queues", scale::queues),
    ("scale/connections", scale::connections),
    ("idle", idle::run),
];

const UNJUDGED: &[(&str, OnBackend)] = &[
    ("interface/consumers", interfaces::consumers),
    ("interface/topics", interfaces::topics),
    ("interface/exactly-once", interfaces::exactly_once),
    ("interface/stream", asynchronous::stream),
    ("interface/async-responder", responder::asynchronous),
    ("interface/pool", asynchronous::pool),
];

const PROGRAMS: &[(&str, OnBackend)] = &[
    ("mqresponder", programs::mqresponder),
    ("mqrequester", programs::mqrequester),
    ("gateway", gateway::run),
];

/// These look inside the queue manager, or kill it.
const ON_STUB_ONLY: &[(&str, Alone)] = &[("large", large::run), ("recovery", recovery::run)];

pub fn all(settings: Settings) -> Vec<Case> {
    let alone =
        |&(name, run): &(&str, Alone)| Case { name: name.to_owned(), run: Box::new(move || run(settings)) };
    let with = |settings, kind, &(name, run): &(&str, OnBackend)| Case {
        name: match kind {
            Kind::Stub { latency_ms } => format!("{name}@{latency_ms}ms"),
            Kind::Real => name.to_owned(),
        },
        run: Box::new(move || run(settings, &Backend::start(kind)?)),
    };
    let on = |kind, case| with(settings, kind, case);
    if settings.real {
        return AT_EACH_LATENCY.iter().chain(AT_ONE_LATENCY).map(|case| on(Kind::Real, case)).collect();
    }
    let stub = |latency_ms| Kind::Stub { latency_ms };
    let mut cases = Vec::from_iter(ON_DO_NOTHING.iter().map(alone));
    cases.extend(AT_EACH_LATENCY.iter().flat_map(|case| [on(stub(0), case), on(stub(1), case)]));
    cases.extend(AT_ONE_LATENCY.iter().map(|case| on(stub(0), case)));
    cases.extend(UNJUDGED.iter().map(|case| with(Settings { unjudged: true, ..settings }, stub(1), case)));
    cases.extend(PROGRAMS.iter().map(|case| on(stub(1), case)));
    // It leaves its checkpoint behind, and so runs on the stub only.
    cases.extend([0, 1].map(|latency_ms| on(stub(latency_ms), &("relay", relay::run))));
    cases.extend(ON_STUB_ONLY.iter().map(alone));
    if !settings.quick {
        cases.extend([0, 1, 20].map(|latency_ms| on(stub(latency_ms), &("sizes", sizes::run))));
        cases.push(alone(&("build", build::run)));
    }
    cases
}
