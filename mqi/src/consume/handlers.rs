//! Runs blocking handlers: one message at a time, several side by side, or a batch at once.

use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use super::decision::Outcome;
use super::failure::{OrFailure, stated_outcome};
use super::job::{Batch, Job, by_key};
use super::worker::{Handle, Shift};
use crate::client::{Trail, Transaction, Wait};
use crate::types::{BoxError, Message, Result, contain, lock, trace};

/// Whether a handler's state is made afresh after this result. A broken database connection must not be kept.
pub(crate) fn spoils_state<T>(result: &Result<T, BoxError>) -> bool {
    result.as_ref().is_err_and(|error| stated_outcome(&**error, |_| true) != Some(Outcome::Rejected))
}

fn run<S, T>(
    slot: &mut Option<S>,
    new_state: impl Fn() -> Result<S, BoxError>,
    shift: &Shift<'_>,
    first: &Message,
    handler: impl FnOnce(&mut S, &mut Transaction<'_>) -> Result<T, BoxError>,
) -> (Result<T, BoxError>, Trail, Duration) {
    let (mut tx, began) = (shift.work.view(), Instant::now());
    let _span = trace::process(|| shift.reader.queue.name(), first);
    let result = Wait::scope(Some(shift.abort), || {
        let mut state = slot.take().map_or_else(|| contain(new_state), Ok).or_try_later()?;
        let result = contain(|| handler(&mut state, &mut tx));
        *slot = (!spoils_state(&result)).then_some(state);
        result
    });
    (result, tx.take_trail(), began.elapsed())
}

pub(super) fn each<S: Send>(
    new_state: &(impl Fn() -> Result<S, BoxError> + Sync),
    handler: &(impl Fn(&mut S, &Message, &mut Transaction<'_>) -> Result<Option<Message>, BoxError> + Sync),
) -> impl Handle {
    let mut slots = Vec::new();
    move |jobs: Vec<&mut Job>, shift: &Shift<'_>| {
        let lanes = by_key(jobs);
        let side_by_side = lanes.len().min(shift.in_flight);
        slots.resize_with(slots.len().max(side_by_side), || None);
        let lanes = Mutex::new(lanes.into_iter());
        let next_lane = || lock(&lanes).next();
        let work = |slot: &mut Option<S>| {
            for lane in std::iter::from_fn(next_lane) {
                for job in lane.into_iter().take_while(|_| !shift.last_call.is_cancelled()) {
                    let message = &job.message;
                    let (result, trail, took) =
                        run(slot, new_state, shift, message, |state, tx| handler(state, message, tx));
                    job.finish(result, trail, took);
                    if !job.is_done() {
                        break;
                    }
                }
            }
        };
        thread::scope(|scope| {
            let (own, others) = slots[..side_by_side].split_at_mut(1);
            for slot in others {
                let caller = trace::Caller::current();
                // A thread that cannot be had leaves its share to the others.
                _ = thread::Builder::new()
                    .name("mqi-handler".to_owned())
                    .spawn_scoped(scope, || caller.resume(|| work(slot)));
            }
            work(&mut own[0]);
        });
    }
}

pub(super) fn together<S>(
    new_state: &impl Fn() -> Result<S, BoxError>,
    handler: &impl Fn(&mut S, &[Message], &mut Transaction<'_>) -> Result<(), BoxError>,
) -> impl Handle {
    let mut slot = None;
    move |jobs: Vec<&mut Job>, shift: &Shift<'_>| {
        let batch = Batch::new(jobs);
        let messages = &batch.messages;
        let (result, trail, took) =
            run(&mut slot, new_state, shift, &messages[0], |state, tx| handler(state, messages, tx));
        batch.finish(result, trail, took);
    }
}
