use std::sync::{Arc, Mutex};

use mqi::*;
use opentelemetry::trace::{SpanKind, TracerProvider};
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{SdkTracerProvider, SpanData, SpanExporter};
use tracing_subscriber::layer::SubscriberExt;

use crate::lane::Lane;
use crate::support::*;

#[derive(Clone, Debug, Default)]
struct Spans(Arc<Mutex<Vec<SpanData>>>);

impl SpanExporter for Spans {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        self.0.lock().unwrap().extend(batch);
        Ok(())
    }
}

impl Spans {
    fn dispatch(&self) -> tracing::Dispatch {
        let tracer = SdkTracerProvider::builder().with_simple_exporter(self.clone()).build().tracer("tests");
        tracing_subscriber::registry().with(tracing_opentelemetry::layer().with_tracer(tracer)).into()
    }

    fn named(&self, name: &str) -> SpanData {
        let find = || self.0.lock().unwrap().iter().find(|span| span.name == name).cloned();
        eventually(|| find().is_some());
        find().unwrap()
    }
}

fn attribute(span: &SpanData, key: &str) -> String {
    span.attributes
        .iter()
        .find(|pair| pair.key.as_str() == key)
        .unwrap_or_else(|| panic!("{key} in {span:?}"))
        .value
        .to_string()
}

#[test]
fn a_get_links_to_the_put_through_traceparent() {
    let (lane, spans) = (Lane::new(), Spans::default());
    let queue = lane.queue(&lane.connect());
    queue.put("untraced").unwrap();
    assert!(queue.get(NO_WAIT).unwrap().unwrap().properties().is_empty());

    let message = tracing::dispatcher::with_default(&spans.dispatch(), || {
        queue.put("x").and_then(|_| queue.get(NO_WAIT))
    })
    .unwrap()
    .unwrap();
    let (send, receive) =
        (spans.named(&format!("send {}", queue.name())), spans.named(&format!("receive {}", queue.name())));
    let traceparent = format!("00-{}-{}-01", send.span_context.trace_id(), send.span_context.span_id());
    assert_eq!(message.properties().get("traceparent"), Some(&traceparent.into()));
    assert_eq!(
        (&send.span_kind, receive.links[0].span_context.span_id()),
        (&SpanKind::Producer, send.span_context.span_id())
    );
    assert_eq!(attribute(&send, "messaging.message.id"), message.id().to_string());
    assert_eq!(
        ["system", "operation.type", "destination.name"]
            .map(|key| attribute(&receive, &format!("messaging.{key}"))),
        ["ibmmq", "receive", &queue.name()]
    );
}

#[tokio::test]
async fn one_trace_runs_from_an_async_request_through_its_handler() {
    let (lane, spans) = (Lane::new(), Spans::default());
    let (name, dispatch) = (lane.define([]), spans.dispatch());
    let responder = aio::Responder::connect(&lane.options(), &name).await.unwrap();
    let requester = aio::Requester::new(&lane.connect().into(), &name).await.unwrap();
    let _tracing = tracing::dispatcher::set_default(&dispatch);
    tokio::select! {
        ended = responder.serve(async |_: &Message| Ok("pong")) => panic!("{ended:?}"),
        reply = requester.request("ping") => assert_eq!(reply.unwrap().body(), b"pong"),
    }
    let [request, send, process] =
        ["request", "send", "process"].map(|operation| spans.named(&format!("{operation} {name}")));
    assert_eq!(
        (send.parent_span_id, process.parent_span_id),
        (request.span_context.span_id(), send.span_context.span_id())
    );
}

#[test]
fn a_command_gets_no_property() {
    let (lane, spans) = (Lane::new(), Spans::default());
    let queue = lane.queue(&lane.connect());
    let command = Message::from(vec![0; 36]).with_layout(Layout::native(Format::ADMIN));
    tracing::dispatcher::with_default(&spans.dispatch(), || queue.put(command)).unwrap();
    assert!(queue.get(NO_WAIT).unwrap().unwrap().properties().is_empty());
}
