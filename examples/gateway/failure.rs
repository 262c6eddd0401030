//! The status and message for each way in which a call can fail.

use std::time::Duration;

use axum::Json;
use axum::extract::rejection::BytesRejection;
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Response};
use mqi::sys::{MQRC_DATA_LENGTH_ERROR, MQRC_MSG_TOO_BIG_FOR_Q, MQRC_MSG_TOO_BIG_FOR_Q_MGR};
use mqi::{ErrorKind, Reason};
use serde_json::json;

/// An answer other than success, with its reason as JSON.
pub(crate) struct Failure {
    status: StatusCode,
    message: String,
}

impl Failure {
    pub(crate) fn timed_out(limit: Duration) -> Self {
        let message = format!("no answer in {limit:?}; the message may or may not have been put");
        Self { status: StatusCode::GATEWAY_TIMEOUT, message }
    }

    pub(crate) fn unreadable(rejection: &BytesRejection, max_body: usize) -> Self {
        let message = match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => format!("the body is larger than {max_body} bytes"),
            _ => rejection.body_text(),
        };
        Self { status: rejection.status(), message }
    }
}

impl From<mqi::Error> for Failure {
    fn from(error: mqi::Error) -> Self {
        log::warn!("{error}");
        let is_put = error.verb() == Some("MQPUT");
        let (status, summary) = match (error.kind(), error.reason()) {
            (ErrorKind::OutcomeUnknown | ErrorKind::ReplyLost, _) => {
                (StatusCode::BAD_GATEWAY, "the outcome is unknown, and sending again may double the message")
            }
            (ErrorKind::TimedOut, _) => (StatusCode::GATEWAY_TIMEOUT, "no answer came in time"),
            (
                _,
                Some(Reason(MQRC_MSG_TOO_BIG_FOR_Q | MQRC_MSG_TOO_BIG_FOR_Q_MGR | MQRC_DATA_LENGTH_ERROR)),
            ) if is_put => (StatusCode::PAYLOAD_TOO_LARGE, "the body is larger than MQ allows"),
            (_, Some(Reason::Q_FULL)) => {
                (StatusCode::SERVICE_UNAVAILABLE, "the queue is full; try again later")
            }
            _ if error.is_retryable() => {
                (StatusCode::SERVICE_UNAVAILABLE, "nothing was put; try again later")
            }
            (ErrorKind::Stopped | ErrorKind::Unreachable, _) => {
                (StatusCode::SERVICE_UNAVAILABLE, "the gateway has lost its connection to MQ")
            }
            _ => (StatusCode::INTERNAL_SERVER_ERROR, "MQ refused the call"),
        };
        Self { status, message: format!("{summary} ({error})") }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let retry = (self.status == StatusCode::SERVICE_UNAVAILABLE).then_some([(RETRY_AFTER, "1")]);
        (self.status, retry, Json(json!({ "error": self.message }))).into_response()
    }
}
