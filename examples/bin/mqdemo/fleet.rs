//! The requesters and responders. They have no retry loop, and do not know that they run on the stub.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use mqi::{
    Balancing, Cancel, ConnectOptions, Event, Reconnect, RequestOptions, Requester, Responder, Result,
};

use crate::tally::Tally;

const REQUESTER: &str = "requester";
const RESPONDER: &str = "responder";
pub(crate) const APPLICATIONS: [&str; 2] = [REQUESTER, RESPONDER];
pub(crate) const INSTANCES: usize = 12;

const QUEUE: &str = "REQQ";
const WORK: Duration = Duration::from_millis(40);
const PAUSE: Duration = Duration::from_millis(60);
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Fleet {
    pub(crate) tally: Arc<Tally>,
    options: ConnectOptions,
    events: Sender<String>,
}

impl Fleet {
    /// Also gives a line for each event of each connection.
    pub(crate) fn new(options: ConnectOptions) -> (Self, Receiver<String>) {
        let (events, lines) = mpsc::channel();
        (
            Self { tally: Arc::default(), options: options.reconnect(Reconnect::AnyQueueManager), events },
            lines,
        )
    }

    /// Runs every instance for as long as `show` does, and until the last request has ended.
    pub(crate) fn run_during<T>(&self, show: impl FnOnce() -> T) -> Result<T> {
        let (stop_requests, stop_responders) = (&Cancel::new(), &Cancel::new());
        thread::scope(|scope| {
            let responders: Vec<_> =
                (1..=INSTANCES).map(|n| scope.spawn(move || self.respond(n, stop_responders))).collect();
            let requesters: Vec<_> =
                (1..=INSTANCES).map(|n| scope.spawn(move || self.request(n, stop_requests))).collect();
            let shown = show();
            let requested = finish(requesters, stop_requests);
            finish(responders, stop_responders).and(requested).map(|()| shown)
        })
    }

    fn request(&self, instance: usize, stop: &Cancel) -> Result<()> {
        let connection = self.options(REQUESTER, instance).balancing(Balancing::request_reply()).connect()?;
        let options = RequestOptions::new().timeout(PATIENCE).resend();
        let mut requester = Requester::with_options(&connection, QUEUE, options)?;
        while !stop.wait(PAUSE) {
            let (request, resent) = (format!("request {}", self.tally.requests.add(1)), requester.resent());
            match requester.request(&request) {
                Ok(reply) if reply.text()? == request.to_uppercase() => _ = self.tally.answered.add(1),
                Ok(_) => log::error!("{request} got the reply to another"),
                Err(error) => log::error!("{request} was lost: {error}"),
            }
            self.tally.resent.add(requester.resent() - resent);
        }
        Ok(())
    }

    fn respond(&self, instance: usize, stop: &Cancel) -> Result<()> {
        let connection = self.options(RESPONDER, instance).cancel_with(stop).connect()?;
        Responder::new(connection, QUEUE)?.serve(|request| {
            thread::sleep(WORK);
            Ok(request.text()?.to_uppercase())
        })
    }

    fn options(&self, application: &'static str, instance: usize) -> ConnectOptions {
        let (tally, events, mut is_moving) = (Arc::clone(&self.tally), self.events.clone(), false);
        self.options.clone().application_name(application).on_event(move |event| {
            match event {
                Event::Reconnecting { rebalance, .. } => is_moving = *rebalance,
                Event::Reconnected { .. } if is_moving => _ = tally.moves.add(1),
                Event::Reconnected { .. } => _ = tally.reconnects.add(1),
                _ => {}
            }
            _ = events.send(format!("{application} {instance:<2} {event}"));
        })
    }
}

fn finish(threads: Vec<ScopedJoinHandle<'_, Result<()>>>, stop: &Cancel) -> Result<()> {
    stop.cancel();
    threads.into_iter().map(|thread| thread.join().expect("an instance panicked")).fold(Ok(()), Result::and)
}
