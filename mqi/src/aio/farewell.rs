//! Lets a dropped connection finish before the process ends, by making the runtime's shutdown wait a little.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use crate::types::lock;

const LONGEST: Duration = Duration::from_secs(2);

/// Waits for background jobs when it is dropped. Each job holds a sender, and sends nothing.
pub(super) struct Farewell {
    commit: Option<Sender<()>>,
    waits: Mutex<Option<Waits>>,
}

/// Waits in its drop, because a runtime that is shutting down drops its jobs without running them.
struct Waits {
    commits: Receiver<()>,
    disconnect: Receiver<()>,
    task_thread: Option<ThreadId>,
}

impl Farewell {
    /// Also gives the sender that the connection itself holds.
    pub(super) fn new() -> (Self, Sender<()>) {
        let ((commit, commits), (connected, disconnect)) = (mpsc::channel(), mpsc::channel());
        let waits = Mutex::new(Some(Waits { commits, disconnect, task_thread: None }));
        (Self { commit: Some(commit), waits }, connected)
    }

    pub(super) fn await_commit(&self) -> impl Send + use<> {
        self.commit.clone()
    }
}

impl Drop for Farewell {
    fn drop(&mut self) {
        self.commit = None;
        if let (Some(mut waits), Ok(runtime)) = (lock(&self.waits).take(), Handle::try_current()) {
            waits.task_thread = Some(thread::current().id());
            runtime.spawn_blocking(move || drop(waits));
        }
    }
}

impl Drop for Waits {
    fn drop(&mut self) {
        let limit = Instant::now() + LONGEST;
        _ = self.commits.recv_timeout(LONGEST);
        // A runtime that has shut down drops its tasks one by one, so their waits would add up.
        if self.task_thread != Some(thread::current().id()) {
            _ = self.disconnect.recv_timeout(limit.saturating_duration_since(Instant::now()));
        }
    }
}
