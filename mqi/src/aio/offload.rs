//! Keeps whatever can block, drops included, off the runtime's threads.

use std::ops::{Deref, DerefMut};

use tokio::runtime::Handle;

use crate::{Cancel, Error, ErrorKind, Result, trace};

/// Runs `job` to its end, even if the future is dropped. Its result is then dropped on any thread.
pub(super) async fn offload<T: Send + 'static>(
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let caller = trace::Caller::current();
    match tokio::task::spawn_blocking(move || caller.resume(job)).await {
        Ok(outcome) => outcome,
        Err(error) => match error.try_into_panic() {
            Ok(panic) => std::panic::resume_unwind(panic),
            Err(_) => Err(Error::new(ErrorKind::Cancelled, "the runtime is shutting down")),
        },
    }
}

/// A value whose drop calls MQ.
#[derive(Debug)]
pub(super) struct DropElsewhere<T: Send + 'static>(Option<T>);

impl<T: Send> DropElsewhere<T> {
    pub(super) fn new(value: T) -> Self {
        Self(Some(value))
    }

    /// For a thread that may block.
    pub(super) fn into_inner(mut self) -> T {
        self.0.take().expect("the value is there until it is taken")
    }
}

impl<T: Send> Deref for DropElsewhere<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("the value is there until it is taken")
    }
}

impl<T: Send> DerefMut for DropElsewhere<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("the value is there until it is taken")
    }
}

impl<T: Send> Drop for DropElsewhere<T> {
    fn drop(&mut self) {
        // Outside a runtime, or in one that is shutting down, the value is dropped here.
        if let (Some(value), Ok(runtime)) = (self.0.take(), Handle::try_current()) {
            runtime.spawn_blocking(move || drop(value));
        }
    }
}

/// Tells a job that nobody waits for it any more.
pub(super) struct CancelOnDrop(Option<Cancel>);

impl CancelOnDrop {
    pub(super) fn new(token: &Cancel) -> Self {
        Self(Some(token.clone()))
    }

    pub(super) fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(Cancel::cancel);
    }
}
