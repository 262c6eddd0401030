//! What the gateway does with each route.

use std::sync::LazyLock;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use mqi::aio::{Connection, Producer, Requester};
use mqi::{ConnectOptions, Format, Health, Message, ReplyQueue, RequestOptions, RetryPolicy};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::failure::Failure;

static METRICS: LazyLock<PrometheusHandle> =
    LazyLock::new(|| PrometheusBuilder::new().install_recorder().expect("this is the only recorder"));

/// The defaults are queues of IBM's developer container.
#[derive(Clone, clap::Args)]
pub(crate) struct Settings {
    /// The queue for POST /messages
    #[arg(long, value_name = "QUEUE", default_value = "DEV.QUEUE.1")]
    pub(crate) queue: String,
    /// The queue for POST /requests
    #[arg(long, value_name = "QUEUE", default_value = "DEV.QUEUE.2")]
    pub(crate) request_queue: String,
    /// A local queue for the markers that settle an interrupted commit
    #[arg(long, value_name = "QUEUE", default_value = "DEV.QUEUE.3")]
    pub(crate) marker_queue: String,
    /// The model of the reply queue
    #[arg(long, value_name = "QUEUE", default_value = "DEV.APP.MODEL.QUEUE")]
    pub(crate) model: String,
    /// The longest that a client is kept waiting, outages included
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = mqi_samples::seconds)]
    pub(crate) timeout: Duration,
    /// The largest body
    #[arg(long, value_name = "BYTES", default_value_t = 1 << 20)]
    pub(crate) max_body: usize,
}

#[derive(Clone)]
struct Gateway {
    producer: Producer,
    queue: String,
    requester: Requester,
    timeout: Duration,
    max_body: usize,
}

pub(crate) async fn router(options: ConnectOptions, settings: Settings) -> mqi::Result<Router> {
    // Before the first connection, which would otherwise count to nowhere.
    let metrics = LazyLock::force(&METRICS);
    let Settings { queue, request_queue, marker_queue, model, timeout, max_body } = settings;
    // A planned restart is ridden out like a crash.
    let options = options.retry(RetryPolicy::new().wait_for_restart());
    // A wrong name should stop the start, rather than fail each message.
    Connection::connect(&options).await?.open_output(&queue).await?;
    let producer = Producer::connect(&options.clone().exactly_once(marker_queue)).await?;
    // Requests are taken to be queries, which are safe to send again when a restart loses them.
    let requests = RequestOptions::new().replies(ReplyQueue::Temporary(model)).timeout(timeout).resend();
    let requester = Requester::connect_with(&options, request_queue, requests).await?;

    Ok(Router::new()
        .route("/messages", post(put))
        .route("/requests", post(request))
        .route("/health", get(health))
        .route("/metrics", get(async move || metrics.render()))
        .layer(DefaultBodyLimit::max(max_body))
        .with_state(Gateway { producer, queue, requester, timeout, max_body }))
}

async fn put(
    State(gateway): State<Gateway>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Result<impl IntoResponse, Failure> {
    let put = gateway.producer.send(&gateway.queue, gateway.message(&headers, body)?);
    // Dropping the future withdraws the message, unless its commit has begun.
    let id = timeout(gateway.timeout, put).await.map_err(|_| Failure::timed_out(gateway.timeout))??;
    Ok((StatusCode::ACCEPTED, Json(json!({ "id": id.to_string() }))))
}

async fn request(
    State(gateway): State<Gateway>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Result<impl IntoResponse, Failure> {
    let request = gateway.requester.request(gateway.message(&headers, body)?);
    let reply =
        timeout(gateway.timeout, request).await.map_err(|_| Failure::timed_out(gateway.timeout))??;
    Ok(match reply.text() {
        Ok(text) if reply.layout().format == Format::STRING => text.into_owned().into_response(),
        _ => reply.into_body().into_response(),
    })
}

async fn health(State(gateway): State<Gateway>) -> impl IntoResponse {
    let (messages, requests) = (gateway.producer.health(), gateway.requester.health());
    let is_ready = messages.is_ready() && requests.is_ready();
    let status = if is_ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    (status, Json(json!({ "messages": describe(messages), "requests": describe(requests) })))
}

fn describe(health: Health) -> Value {
    json!({
        "state": health.state,
        "queue_manager": health.queue_manager,
        "reconnects": health.reconnects,
        "last_error": health.last_error.map(|error| error.to_string()),
    })
}

impl Gateway {
    /// Text and JSON are marked as text, so that MQ converts them for the receiver.
    fn message(&self, headers: &HeaderMap, body: Result<Bytes, BytesRejection>) -> Result<Message, Failure> {
        let body = body.map_err(|rejection| Failure::unreadable(&rejection, self.max_body))?;
        let media_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let is_text = ["text/", "application/json"].iter().any(|prefix| media_type.starts_with(prefix));
        Ok(match str::from_utf8(&body) {
            Ok(text) if is_text => text.into(),
            _ => Vec::from(body).into(),
        })
    }
}
