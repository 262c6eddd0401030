use opentelemetry::Context;
use opentelemetry::propagation::{Extractor, Injector, TextMapPropagator};
use opentelemetry::trace::TraceContextExt;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::field::{Empty, display};
use tracing::level_filters::LevelFilter;
use tracing::span::EnteredSpan;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::types::{Message, MessageId, Properties, Result, Value};

pub(crate) struct Span(EnteredSpan);

/// W3C trace context travels as the text properties `traceparent` and `tracestate`, as in IBM's bindings.
struct Carrier<T>(T);

impl Injector for Carrier<Properties> {
    fn set(&mut self, name: &str, value: String) {
        if value.is_empty() { drop(self.0.remove(name)) } else { self.0.set(name, value) }
    }
}

impl Extractor for Carrier<&Properties> {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).and_then(Value::as_str)
    }

    fn keys(&self) -> Vec<&str> {
        self.0.iter().map(|(name, _)| name).collect()
    }
}

fn carried(message: &Message) -> Option<Context> {
    let context =
        TraceContextPropagator::new().extract_with_context(&Context::new(), &Carrier(message.properties()));
    context.has_active_span().then_some(context)
}

impl Span {
    pub(super) fn start(
        name: &str,
        operation: &str,
        kind: &str,
        destination: impl FnOnce() -> String,
        parent: Option<&Message>,
    ) -> Self {
        // If any crate turns on tracing's feature `log`, its macro works out the fields even with no subscriber.
        if LevelFilter::current() < LevelFilter::INFO {
            return Self(tracing::Span::none().entered());
        }
        // The fields are only worked out if someone records the span.
        let destination = std::cell::LazyCell::new(destination);
        let span = tracing::info_span!(
            "mq",
            otel.name = format!("{name} {}", *destination),
            otel.kind = kind,
            otel.status_code = Empty,
            messaging.system = "ibmmq",
            messaging.operation.name = name,
            "messaging.operation.type" = operation,
            messaging.destination.name = *destination,
            messaging.message.id = Empty,
            "error.type" = Empty,
        );
        if let Some(parent) = parent.filter(|_| !span.is_disabled()).and_then(carried) {
            // This fails only where no OpenTelemetry layer listens.
            _ = span.set_parent(parent);
        }
        Self(span.entered())
    }

    /// The properties with this span's context added, if it has one.
    pub(crate) fn inject(&self, properties: &Properties) -> Option<Properties> {
        let context = Some(&self.0).filter(|span| !span.is_disabled())?.context();
        context.span().span_context().is_valid().then(|| {
            let mut carrier = Carrier(properties.clone());
            TraceContextPropagator::new().inject_context(&context, &mut carrier);
            carrier.0
        })
    }

    pub(crate) fn link_to(&self, message: Option<&Message>) {
        if let Some(sender) = message.filter(|_| !self.0.is_disabled()).and_then(carried) {
            self.0.add_link(sender.span().span_context().clone());
        }
    }

    pub(crate) fn finish<T>(self, outcome: Result<T>, id: impl FnOnce(&T) -> Option<MessageId>) -> Result<T> {
        match &outcome {
            _ if self.0.is_disabled() => &self.0,
            Ok(value) => self.0.record("messaging.message.id", id(value).map(display)),
            Err(error) => {
                let kind = error
                    .reason()
                    .and_then(|reason| reason.name())
                    .map_or_else(|| format!("{:?}", error.kind()), str::to_owned);
                self.0.record("error.type", kind).record("otel.status_code", "error")
            }
        };
        outcome
    }
}

/// Carries spans to the threads that async calls run on.
pub(super) mod threads {
    use super::Span;

    #[derive(Clone)]
    pub(crate) struct Caller(tracing::Dispatch, tracing::Span);

    impl Caller {
        pub(crate) fn current() -> Self {
            Self(tracing::dispatcher::get_default(Clone::clone), tracing::Span::current())
        }

        pub(crate) fn resume<T>(self, job: impl FnOnce() -> T) -> T {
            tracing::dispatcher::with_default(&self.0, || self.1.in_scope(job))
        }
    }

    /// A span that stays open while its thread does other work.
    pub(crate) struct Pending(tracing::Span);

    impl Span {
        pub(crate) fn leave(self) -> Pending {
            Pending(self.0.exit())
        }
    }

    impl Pending {
        pub(crate) fn enter(self) -> Span {
            Span(self.0.entered())
        }
    }
}
