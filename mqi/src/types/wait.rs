//! The one way to wait: check a condition, and sleep until a signal is raised or a time has come.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use crate::types::{lock, unique_number};

/// The longest that one MQGET waits. No verb can interrupt it, so a longer wait is made of several.
pub(crate) const SLICE: Duration = Duration::from_millis(250);

pub(crate) enum Check<T> {
    Ready(T),
    /// Check again when woken, or at this time.
    Pending(Option<Instant>),
}

impl<T> Check<T> {
    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Check<U> {
        match self {
            Self::Ready(value) => Check::Ready(change(value)),
            Self::Pending(time) => Check::Pending(time),
        }
    }
}

impl Check<bool> {
    /// Ready with `true` if the condition holds, and with `false` once the deadline has passed.
    pub(crate) fn until(holds: bool, deadline: Option<Instant>) -> Self {
        if holds || deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            Self::Ready(holds)
        } else {
            Self::Pending(deadline)
        }
    }
}

/// Wakes the threads and tasks that are waiting for something to change.
#[derive(Debug, Default)]
pub(crate) struct Signal(Mutex<BTreeMap<u64, Waker>>);

pub(crate) struct Watch<'a>(&'a Signal, u64);

impl Signal {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub(crate) fn raise(&self) {
        lock(&self.0).values().for_each(Waker::wake_by_ref);
    }

    /// Has each `raise` wake `waker`, until the result is dropped.
    pub(crate) fn watch(&self, waker: &Waker) -> Watch<'_> {
        let key = unique_number();
        lock(&self.0).insert(key, waker.clone());
        Watch(self, key)
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        // Dropping a task's last waker can drop the task, so that happens outside the lock.
        let _waker = lock(&self.0.0).remove(&self.1);
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Blocks until `check` is ready. If it is ready at once, nothing is allocated.
pub(crate) fn wait_for<'a, T>(
    signals: impl IntoIterator<Item = &'a Signal>,
    mut check: impl FnMut(&Waker) -> Check<T>,
) -> T {
    if let Check::Ready(value) = check(Waker::noop()) {
        return value;
    }
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let _watches: Vec<_> = signals.into_iter().map(|signal| signal.watch(&waker)).collect();
    loop {
        match check(&waker) {
            Check::Ready(value) => return value,
            Check::Pending(Some(time)) => {
                thread::park_timeout(time.saturating_duration_since(Instant::now()))
            }
            Check::Pending(None) => thread::park(),
        }
    }
}
