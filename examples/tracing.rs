//! Carries an OpenTelemetry trace from a sender to its receiver. Needs the feature `tracing`.

use std::time::Duration;

use mqi::{BoxError, OpenOptions};
use opentelemetry::trace::{TraceContextExt, TracerProvider};
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

fn main() -> Result<(), BoxError> {
    // A service would give the provider an exporter, rather than print its spans.
    let provider = SdkTracerProvider::builder().build();
    tracing_subscriber::registry()
        .with(tracing_opentelemetry::layer().with_tracer(provider.tracer("shop")))
        .with(tracing_subscriber::fmt::layer().with_span_events(FmtSpan::CLOSE))
        .init();

    let stub = mqi_stub::Cluster::developer()?;
    let conn = stub.connect_options().connect()?;
    let queue = conn.open("DEV.QUEUE.1", &OpenOptions::new().input().output())?;

    let checkout = tracing::info_span!("checkout");
    checkout.in_scope(|| queue.put("10 widgets"))?;
    let trace = checkout.context().span().span_context().trace_id().to_string();

    let order = queue.get(Duration::ZERO)?.ok_or("no order")?;
    let parent = order.properties().get("traceparent").and_then(mqi::Value::as_str).ok_or("no context")?;
    println!("traceparent {parent} continues the checkout's trace: {}", parent.contains(&trace));
    Ok(())
}
