use std::fmt;
use std::sync::Arc;

use mqi_sys::LoadError;

use super::diagnosis;
use crate::types::{CodecError, Reason, Verb};

/// The result of a call to this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The error of a handler that the application supplies.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// What an [`Error`] means for the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The call had no effect and may work later, as with a full queue.
    Transient,
    /// The unit of work was backed out. Run it again from its start.
    BackedOut,
    /// The call may or may not have taken effect. Repeating it can double a message.
    OutcomeUnknown,
    /// The administrator stopped the queue manager or channel. The connection has ended.
    Stopped,
    /// No queue manager could be reached within the retry policy. The connection has ended.
    Unreachable,
    /// The application closed the connection.
    Closed,
    /// A [`Cancel`](crate::Cancel) token ended the wait.
    Cancelled,
    /// A reply, a connect attempt or a disconnect took too long.
    TimedOut,
    /// A reconnect took away the queue that the reply was addressed to.
    ReplyLost,
    /// A reconnect reset the browse cursor, or the place within a message group.
    PositionLost,
    /// An argument or option does not fit. No call was made.
    InvalidInput,
    /// A message does not hold what was asked of it.
    InvalidData,
    /// The call was refused, and will be until the program or the configuration changes.
    Fatal,
}

/// A failure, with the verb, object and reason where MQ gave them.
///
/// Besides the errors that its own documentation lists, any call to MQ fails with
/// [`Stopped`](crate::ErrorKind::Stopped), [`Unreachable`](crate::ErrorKind::Unreachable) or
/// [`Closed`](crate::ErrorKind::Closed) once its connection has ended, and with
/// [`Cancelled`](crate::ErrorKind::Cancelled) if a token ends its wait.
///
/// Its text tells the whole story. [`source`](std::error::Error::source) gives the failure behind it, if any.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let error = options.connect()?.open_input("DEV.NO.SUCH.QUEUE").unwrap_err();
/// assert_eq!(error.kind(), mqi::ErrorKind::Fatal);
/// assert_eq!(error.reason(), Some(mqi::Reason::UNKNOWN_OBJECT_NAME));
/// assert!(!error.is_retryable());
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[derive(Clone, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    verb: Option<Verb>,
    object: Option<String>,
    reason: Option<Reason>,
    explanation: Option<String>,
    attempts: Option<Attempts>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl std::error::Error for Details {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

/// What was tried before a connect or a recovery gave up.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Attempts {
    /// The number of attempts, over all hosts.
    pub count: u64,
    /// Each host that was tried, with its last failure.
    pub hosts: Vec<(String, Error)>,
}

impl Error {
    /// What the failure means for the caller.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// MQ's reason code, if MQ gave one.
    pub fn reason(&self) -> Option<Reason> {
        self.0.reason
    }

    /// The MQI verb that failed, such as `MQOPEN`.
    pub fn verb(&self) -> Option<&'static str> {
        self.0.verb.map(Verb::name)
    }

    /// The queue, topic or queue manager that the call was about.
    pub fn object(&self) -> Option<&str> {
        self.0.object.as_deref()
    }

    /// The attempts made, if this error ended a connect or a recovery.
    pub fn attempts(&self) -> Option<&Attempts> {
        self.0.attempts.as_ref()
    }

    /// Whether the work certainly did not happen, and may succeed if it is run again.
    pub fn is_retryable(&self) -> bool {
        matches!(self.kind(), ErrorKind::Transient | ErrorKind::BackedOut)
    }

    fn of_kind(kind: ErrorKind) -> Self {
        Self(Box::new(Details {
            kind,
            verb: None,
            object: None,
            reason: None,
            explanation: None,
            attempts: None,
            source: None,
        }))
    }

    pub(crate) fn new(kind: ErrorKind, explanation: impl fmt::Display) -> Self {
        Self::of_kind(kind).meaning(kind, explanation)
    }

    pub(crate) fn invalid(explanation: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidInput, explanation)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the wait was cancelled")
    }

    pub(crate) fn backed_out() -> Self {
        Self::of_kind(ErrorKind::BackedOut).into_backed_out()
    }

    pub(crate) fn into_backed_out(self) -> Self {
        self.meaning(ErrorKind::BackedOut, "the unit of work was backed out; run it again from its start")
    }

    pub(crate) fn call(verb: Verb, reason: Reason) -> Self {
        let mut error = Self::of_kind(diagnosis::kind(reason));
        error.0.verb = Some(verb);
        error.0.reason = Some(reason);
        error.0.explanation = diagnosis::likely_cause(verb, reason).map(str::to_owned);
        error
    }

    /// Names the object, unless a lower layer has.
    pub(crate) fn on(mut self, object: impl fmt::Display) -> Self {
        if self.0.verb.is_some() && self.0.object.is_none() {
            self.0.object = Some(object.to_string()).filter(|name| !name.is_empty());
        }
        self
    }

    /// Keeps the verb, object and reason, and replaces what they mean.
    pub(crate) fn meaning(mut self, kind: ErrorKind, explanation: impl fmt::Display) -> Self {
        if self.0.reason.is_some() || self.0.explanation.is_some() {
            self.0.source = Some(Arc::new(self.clone()));
        }
        self.0.kind = kind;
        self.0.explanation = Some(explanation.to_string());
        self
    }

    pub(crate) fn into_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Says more about the same failure.
    pub(crate) fn adding(mut self, more: impl fmt::Display) -> Self {
        let explanation = self.0.explanation.take();
        self.0.explanation =
            Some(explanation.map_or_else(|| more.to_string(), |first| format!("{first}; {more}")));
        self
    }

    pub(crate) fn caused_by(mut self, source: impl Into<BoxError>) -> Self {
        self.0.source = Some(source.into().into());
        self
    }

    pub(crate) fn after(mut self, kind: ErrorKind, attempts: Attempts) -> Self {
        self.0.source = Some(Arc::new(self.clone()));
        self.0.kind = kind;
        self.0.attempts = Some(attempts);
        self
    }

    pub(crate) fn failed_verb(&self) -> Option<Verb> {
        self.0.verb
    }

    /// Whether the connection lost its unit of work, whether or not MQ then reconnected.
    pub(crate) fn is_interruption(&self) -> bool {
        self.0.reason.is_some_and(Reason::is_interruption)
    }

    /// Whether MQ has answered, and refused this one call.
    pub(crate) fn is_refusal_by_mq(&self) -> bool {
        self.0.verb.is_some()
            && matches!(self.0.kind, ErrorKind::Fatal | ErrorKind::Transient)
            && !self.is_interruption()
    }

    /// Whether this is the failure of a put to that queue, as a commit reports it.
    pub(crate) fn is_put_to(&self, queue: &str) -> bool {
        self.0.verb == Some(Verb::MQPUT) && self.object() == Some(queue.trim())
    }

    pub(crate) fn is(&self, reason: Reason) -> bool {
        self.0.reason == Some(reason)
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        match (self.verb.map(Verb::name), &self.object) {
            (Some(verb), Some(object)) => parts.push(format!("{verb} on {object}")),
            (Some(verb), None) => parts.push(verb.to_owned()),
            (None, _) => {}
        }
        parts.extend(self.reason.map(|reason| reason.to_string()));
        parts.extend(self.explanation.clone());
        f.write_str(&parts.join(": "))?;
        self.attempts.as_ref().map_or(Ok(()), |attempts| write!(f, "; {attempts}"))
    }
}

impl fmt::Display for Attempts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "gave up after {} attempt{}", self.count, if self.count == 1 { "" } else { "s" })?;
        self.hosts.iter().try_for_each(|(host, error)| match error.reason() {
            Some(reason) => write!(f, ", {host}: {reason}"),
            None => write!(f, ", {host}: {error}"),
        })
    }
}

// `main` prints a returned error with `Debug`, so it has to read well too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        Self::new(ErrorKind::Fatal, &error).caused_by(error)
    }
}

impl From<CodecError> for Error {
    fn from(error: CodecError) -> Self {
        Self::new(ErrorKind::InvalidData, &error).caused_by(error)
    }
}
