//! What the test programs share.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::sync::{Mutex, Once};
use std::thread;
use std::time::{Duration, Instant};

use mqi::{Cancel, GetOptions, Queue, Responder};

/// How long to wait for what must happen. Only a failing test waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);
pub(crate) const NO_WAIT: Duration = Duration::ZERO;

#[track_caller]
pub(crate) fn eventually(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < PATIENCE, "the condition did not hold in time");
        // Many long waits side by side must not starve what they wait for.
        thread::sleep((began.elapsed() / 50).clamp(Duration::from_millis(2), Duration::from_millis(40)));
    }
}

#[track_caller]
pub(crate) fn next_text(queue: &Queue) -> String {
    queue.get(PATIENCE).unwrap().expect("a message").text().unwrap().into_owned()
}

pub(crate) fn drain(queue: &Queue) -> Vec<String> {
    std::iter::from_fn(|| queue.get(GetOptions::no_wait()).unwrap())
        .map(|message| message.text().unwrap().into_owned())
        .collect()
}

/// A responder on a thread of its own, stopped when this is dropped.
pub(crate) struct Serving(Cancel, Option<thread::JoinHandle<mqi::Result<()>>>);

impl Serving {
    pub(crate) fn start<R: mqi::IntoReply>(
        responder: Responder,
        handler: impl Fn(&mqi::Message) -> Result<R, mqi::BoxError> + Send + Sync + 'static,
    ) -> Self {
        Self(responder.canceller(), Some(thread::spawn(move || responder.serve(handler))))
    }

    pub(crate) fn upper_case(responder: Responder) -> Self {
        Self::start(responder, |request| Ok(request.text()?.to_uppercase()))
    }

    pub(crate) fn stop(self) -> mqi::Result<()> {
        self.0.cancel();
        self.join()
    }

    pub(crate) fn join(mut self) -> mqi::Result<()> {
        self.1.take().unwrap().join().unwrap()
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.0.cancel();
        drop(self.1.take().map(thread::JoinHandle::join));
    }
}

static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Recorder;

impl log::Log for Recorder {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        let line = format!("{} {}", record.level(), record.args());
        if std::env::var_os("MQI_TEST_LOG").is_some() {
            eprintln!("{line}");
        }
        LOG.lock().unwrap().push(line);
    }

    fn flush(&self) {}
}

/// Starts recording the whole process's log.
pub(crate) fn record_log() {
    static START: Once = Once::new();
    START.call_once(|| {
        log::set_logger(&Recorder).unwrap();
        log::set_max_level(log::LevelFilter::Trace);
    });
}

pub(crate) fn was_logged(parts: &[&str]) -> bool {
    LOG.lock().unwrap().iter().any(|line| parts.iter().all(|part| line.contains(part)))
}
