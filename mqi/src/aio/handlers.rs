//! Runs async handlers on a worker's thread, and drops them when the service gives up.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::{Duration, Instant};

use futures_util::future::{join_all, select};

use super::Transaction;
use super::offload::wait_for;
use crate::client::Trail;
use crate::consume::{Batch, Handle, IntoReply, Job, OrFailure, Shift, by_key, spoils_state};
use crate::types::{BoxError, Cancel, Check, Message, Result, Signal, contain, lock, trace};

/// How long a dropped `serve` waits for a handler that is blocking its thread.
const LONGEST_EVICTION: Duration = Duration::from_secs(1);

/// The application's runtime, and the workers that have handlers on it.
pub(super) struct Host {
    runtime: tokio::runtime::Handle,
    guests: AtomicUsize,
    left: Signal,
}

/// When dropped, stops the service and waits for its handlers to be dropped, since the runtime may go next.
pub(super) struct Evict(Arc<Host>, [Cancel; 2]);

impl Drop for Evict {
    fn drop(&mut self) {
        self.1.iter().for_each(Cancel::cancel);
        let deadline = Some(Instant::now() + LONGEST_EVICTION);
        crate::types::wait_for([&self.0.left], |_| {
            Check::until(self.0.guests.load(Ordering::SeqCst) == 0, deadline)
        });
    }
}

impl Host {
    pub(super) fn new(shutdown: Cancel, abort: Cancel) -> (Arc<Self>, Evict) {
        let host = Arc::new(Self {
            runtime: tokio::runtime::Handle::current(),
            guests: 0.into(),
            left: Signal::new(),
        });
        (Arc::clone(&host), Evict(host, [abort, shutdown]))
    }

    pub(super) fn block_on(&self, abort: &Cancel, handlers: impl Future) {
        self.guests.fetch_add(1, Ordering::SeqCst);
        self.runtime.block_on(async {
            let aborted = wait_for([abort.signal()], |_| Check::until(abort.is_cancelled(), None));
            select(pin!(aborted), pin!(handlers)).await;
        });
        self.guests.fetch_sub(1, Ordering::SeqCst);
        self.left.raise();
    }

    pub(super) fn each<S, R: IntoReply>(
        &self,
        new_state: &impl AsyncFn() -> Result<S, BoxError>,
        handler: &impl AsyncFn(&mut S, &Message, &mut Transaction<'_>) -> Result<R, BoxError>,
    ) -> impl Handle {
        let mut slots = self.slots();
        move |jobs: Vec<&mut Job>, shift: &Shift<'_>| {
            let lanes = by_key(jobs);
            let slots = slots.first(lanes.len().min(shift.in_flight));
            let lanes = Mutex::new(lanes.into_iter());
            let next_lane = || lock(&lanes).next();
            let work = async |slot: &mut Option<S>| {
                for lane in std::iter::from_fn(next_lane) {
                    for job in lane.into_iter().take_while(|_| !shift.last_call.is_cancelled()) {
                        let message = &job.message;
                        let handle =
                            async |state: &mut S, tx: &mut Transaction<'_>| handler(state, message, tx).await;
                        let (result, trail, took) = run(slot, new_state, shift, message, handle).await;
                        job.finish(result.map(R::into_reply), trail, took);
                        if !job.is_done() {
                            break;
                        }
                    }
                }
            };
            self.block_on(shift.abort, join_all(slots.iter_mut().map(&work)));
        }
    }

    pub(super) fn together<S>(
        &self,
        new_state: &impl AsyncFn() -> Result<S, BoxError>,
        handler: &impl AsyncFn(&mut S, &[Message], &mut Transaction<'_>) -> Result<(), BoxError>,
    ) -> impl Handle {
        let mut slots = self.slots();
        move |jobs: Vec<&mut Job>, shift: &Shift<'_>| {
            self.block_on(shift.abort, async {
                let batch = Batch::new(jobs);
                let messages = &batch.messages;
                let handle =
                    async |state: &mut S, tx: &mut Transaction<'_>| handler(state, messages, tx).await;
                let (result, trail, took) =
                    run(&mut slots.first(1)[0], new_state, shift, &messages[0], handle).await;
                batch.finish(result, trail, took);
            });
        }
    }

    fn slots<S>(&self) -> Slots<'_, S> {
        Slots(Vec::new(), self)
    }
}

/// A worker's states. They are dropped inside the runtime, which a pooled connection needs.
struct Slots<'a, S>(Vec<Option<S>>, &'a Host);

impl<S> Slots<'_, S> {
    fn first(&mut self, count: usize) -> &mut [Option<S>] {
        self.0.resize_with(self.0.len().max(count), || None);
        &mut self.0[..count]
    }
}

impl<S> Drop for Slots<'_, S> {
    fn drop(&mut self) {
        let _inside = self.1.runtime.enter();
        self.0.clear();
    }
}

async fn run<S, T>(
    slot: &mut Option<S>,
    new_state: impl AsyncFn() -> Result<S, BoxError>,
    shift: &Shift<'_>,
    first: &Message,
    handler: impl AsyncFnOnce(&mut S, &mut Transaction<'_>) -> Result<T, BoxError>,
) -> (Result<T, BoxError>, Trail, Duration) {
    let (mut tx, began) = (Transaction::view(shift), Instant::now());
    let span = trace::process(|| shift.reader.queue.name(), first).leave();
    let result = contained(Some(span), async {
        let mut state = match slot.take() {
            Some(state) => state,
            None => contained(None, new_state()).await.or_try_later()?,
        };
        let result = handler(&mut state, &mut tx).await;
        *slot = (!spoils_state(&result)).then_some(state);
        result
    })
    .await;
    let (result, trail) = match tx.end_view() {
        Ok(trail) => (result, trail),
        // The call may yet take effect, so nothing of this unit of work can be committed.
        Err(unfinished) => (
            result.and(Err(unfinished.into())),
            Trail { was_used: true, met_passing_trouble: true, has_failed_reply: false },
        ),
    };
    (result, trail, began.elapsed())
}

/// Polls the application's future inside its span, and turns a panic into an error.
async fn contained<T>(
    mut span: Option<trace::Pending>,
    future: impl Future<Output = Result<T, BoxError>>,
) -> Result<T, BoxError> {
    let mut future = pin!(future);
    poll_fn(|context| {
        let entered = span.take().map(trace::Pending::enter);
        let polled = contain(|| Ok(future.as_mut().poll(context)));
        span = entered.map(trace::Span::leave);
        polled.unwrap_or_else(|panic| Poll::Ready(Err(panic)))
    })
    .await
}
