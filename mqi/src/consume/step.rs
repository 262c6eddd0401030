use std::time::Duration;

use crate::types::{BoxError, Error, Message, Reason};

/// What a [`Service`](crate::Service) is doing. Trouble is also logged.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Step<'a> {
    /// A worker starts to wait for a message.
    Waiting,
    /// The handler has run for `duration`, well or badly. Each message of a batch has the whole batch's time.
    Handled { request: &'a Message, duration: Duration },
    /// The message was handled, and that is committed. `replied` is false if the handler gave no reply.
    Answered { request: &'a Message, replied: bool },
    /// The handler failed or panicked.
    HandlerFailed { request: &'a Message, error: &'a BoxError },
    /// The reply could not be put.
    ReplyFailed { request: &'a Message, error: &'a Error },
    /// The message was moved to `queue` with `reason` in its header, or with no queue, discarded as it asked.
    Removed { request: &'a Message, queue: Option<&'a str>, reason: Reason },
    /// The message could not be moved.
    NotRemoved { request: &'a Message, error: &'a Error },
    /// A connect, a get or a commit failed, and the worker carries on.
    Interrupted { error: &'a Error },
}

impl Step<'_> {
    /// The line for the log, if this step is trouble.
    pub(super) fn trouble(self) -> Option<(log::Level, String)> {
        use log::Level::{Error, Warn};
        Some(match self {
            Self::Waiting | Self::Handled { .. } | Self::Answered { .. } => return None,
            Self::HandlerFailed { request, error } => {
                (Warn, format!("message {} failed: {error}", request.id()))
            }
            Self::ReplyFailed { request, error } => {
                (Warn, format!("the reply to message {} failed: {error}", request.id()))
            }
            Self::Removed { request, queue: Some(queue), reason: Reason(mqi_sys::MQFB_APPL_FIRST) } => {
                (Error, format!("message {} was moved to {queue}: its handler rejected it", request.id()))
            }
            Self::Removed { request, queue: Some(queue), reason } => {
                (Error, format!("message {} was moved to {queue}: {reason}", request.id()))
            }
            Self::Removed { request, reason, .. } => {
                (Error, format!("message {} was discarded, as its sender asked: {reason}", request.id()))
            }
            Self::NotRemoved { request, error } => {
                (Error, format!("message {} can be neither answered nor moved: {error}", request.id()))
            }
            Self::Interrupted { error } => (Warn, error.to_string()),
        })
    }
}
