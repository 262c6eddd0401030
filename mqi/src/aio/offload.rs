//! Keeps whatever can block, drops included, off the application's runtime.

use std::future::poll_fn;
use std::ops::{Deref, DerefMut};
use std::pin::pin;
use std::sync::LazyLock;
use std::task::Poll;
use std::task::Waker;
use std::time::{Duration, Instant};

use futures_util::future::{Either, select};
use tokio::runtime::{Builder, Runtime};

use crate::client::{Wait, Watch};
use crate::types::{Cancel, Check, Error, ErrorKind, Result, Signal, trace};

/// Only its blocking pool is used. It is never shut down, so a call that is stuck inside MQ holds up nobody's
/// runtime. A connection uses one thread of it for its unit of work, and one for its other calls.
static THREADS: LazyLock<Runtime> = LazyLock::new(|| {
    let threads =
        Builder::new_current_thread().max_blocking_threads(usize::MAX / 2).thread_name("mqi-call").build();
    threads.expect("a runtime with no drivers needs nothing from the system")
});

pub(super) fn in_background(job: impl FnOnce() + Send + 'static) {
    THREADS.spawn_blocking(job);
}

/// Runs `job` to its end. Dropping the future cancels its waits, and its result is then dropped on any thread.
pub(super) async fn offload<T: Send + 'static>(
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (caller, token) = (trace::Caller::current(), Cancel::new());
    let _abandon = CancelOnDrop::new(&token);
    let job = THREADS.spawn_blocking(move || caller.resume(|| Wait::scope(Some(&token), job)));
    job.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

/// The async twin of the engine's one way to wait.
pub(super) async fn wait_for<'a, T>(
    signals: impl IntoIterator<Item = &'a Signal> + Clone,
    mut check: impl FnMut(&Waker) -> Check<T>,
) -> T {
    if let Check::Ready(value) = check(Waker::noop()) {
        return value;
    }
    let (mut watches, mut timer) = (Vec::new(), pin!(tokio::time::sleep(Duration::MAX)));
    poll_fn(move |context| {
        watches.clear();
        watches.extend(signals.clone().into_iter().map(|signal| signal.watch(context.waker())));
        match check(context.waker()) {
            Check::Ready(value) => return Poll::Ready(value),
            Check::Pending(Some(time)) => {
                timer
                    .as_mut()
                    .reset(tokio::time::Instant::now() + time.saturating_duration_since(Instant::now()));
                if timer.as_mut().poll(context).is_ready() {
                    context.waker().wake_by_ref();
                }
            }
            Check::Pending(None) => {}
        }
        Poll::Pending
    })
    .await
}

/// Awaits `work`, unless `failure` comes first.
pub(super) async fn unless<T>(
    failure: impl Future<Output = Error>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    match select(pin!(work), pin!(failure)).await {
        Either::Left((outcome, _)) => outcome,
        Either::Right((error, _)) => Err(error),
    }
}

/// Ends a wait for a job, with an error of this kind, once MQ has fallen silent.
pub(super) async fn unanswered(connection: &Watch, kind: ErrorKind) -> Error {
    // A job that is still waiting for its turn fails by itself, and knows that nothing was done.
    const HEAD_START: Duration = Duration::from_millis(200);
    let error = wait_for([], |_| connection.check_silence()).await;
    tokio::time::sleep(HEAD_START).await;
    Error::new(kind, format_args!("{error}; the call goes on in the background"))
}

/// A value whose drop waits for MQ.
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
        if let Some(value) = self.0.take() {
            in_background(move || drop(value));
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
        if let Some(token) = &self.0 {
            token.cancel();
        }
    }
}
