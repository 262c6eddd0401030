//! How a handler says what kind of failure it met.

use super::decision::Outcome;
use crate::types::{BoxError, Error, MessageId, Result, UnparsableBody};

/// A handler's error that says what is to become of the message. Any other error uses up one of its tries.
///
/// It is also found as the [source](std::error::Error::source) of an error type of your own.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.cause)]
pub struct Failure(#[source] Marked);

/// Apart from [`Failure`], since wrappers such as `anyhow` hide the outermost error's type.
#[derive(Debug, thiserror::Error)]
#[error("the message is {}", if *.outcome == Outcome::TryLater { "to be tried later" } else { "rejected" })]
struct Marked {
    outcome: Outcome,
    #[source]
    cause: BoxError,
}

impl Failure {
    /// The message is not at fault. It keeps its place and its tries, however long this lasts.
    pub fn try_later(cause: impl Into<BoxError>) -> Self {
        Self(Marked { outcome: Outcome::TryLater, cause: cause.into() })
    }

    /// The message can never succeed, and is moved at once.
    pub fn reject(cause: impl Into<BoxError>) -> Self {
        Self(Marked { outcome: Outcome::Rejected, cause: cause.into() })
    }
}

/// Makes a [`Failure`] of any error, for `?` in a handler.
///
/// ```
/// use mqi::OrFailure;
/// # fn book(_: u32) -> std::io::Result<()> { Ok(()) }
///
/// fn handle(payment: &mqi::Message) -> Result<(), mqi::BoxError> {
///     let cents = payment.text().or_reject()?.parse().or_reject()?;
///     Ok(book(cents).or_try_later()?)
/// }
/// ```
pub trait OrFailure<T> {
    /// See [`Failure::try_later`].
    ///
    /// # Errors
    /// If `self` is one.
    fn or_try_later(self) -> Result<T, Failure>;

    /// See [`Failure::reject`].
    ///
    /// # Errors
    /// If `self` is one.
    fn or_reject(self) -> Result<T, Failure>;
}

impl<T, E: Into<BoxError>> OrFailure<T> for Result<T, E> {
    fn or_try_later(self) -> Result<T, Failure> {
        self.map_err(Failure::try_later)
    }

    fn or_reject(self) -> Result<T, Failure> {
        self.map_err(Failure::reject)
    }
}

/// What an error says of itself. The outermost of its causes that says anything counts.
pub(super) fn stated_outcome(
    error: &(dyn std::error::Error + 'static),
    is_in_hand: impl Fn(MessageId) -> bool,
) -> Option<Outcome> {
    std::iter::successors(Some(error), |error| error.source()).find_map(|error| {
        let is_retryable = error.downcast_ref().is_some_and(Error::is_retryable);
        // The body of another message, such as a reply that the handler waited for, is no fault of this one.
        let is_unparsable =
            error.downcast_ref().is_some_and(|body: &UnparsableBody| is_in_hand(body.message));
        error
            .downcast_ref::<Marked>()
            .map(|marked| marked.outcome)
            .or(is_unparsable.then_some(Outcome::Rejected))
            .or(is_retryable.then_some(Outcome::TryLater))
    })
}
