//! Spans under OpenTelemetry's messaging conventions. Without the `tracing` feature they compile to nothing.

#[cfg_attr(feature = "tracing", path = "on.rs")]
#[cfg_attr(not(feature = "tracing"), path = "off.rs")]
mod span;

pub(crate) use span::Span;
pub(crate) use span::threads::{Caller, Pending};

use crate::types::Message;

pub(crate) fn send(destination: impl FnOnce() -> String) -> Span {
    Span::start("send", "send", "producer", destination, None)
}

pub(crate) fn receive(destination: impl FnOnce() -> String) -> Span {
    Span::start("receive", "receive", "client", destination, None)
}

pub(crate) fn request(destination: impl FnOnce() -> String) -> Span {
    Span::start("request", "send", "client", destination, None)
}

/// Continues the trace that `message` carries.
pub(crate) fn process(destination: impl FnOnce() -> String, message: &Message) -> Span {
    Span::start("process", "process", "consumer", destination, Some(message))
}
