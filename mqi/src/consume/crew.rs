//! Starts a service's workers, keeps those of a cluster connected, and stops them all.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::health::{Desk, Post};
use super::reader::Reader;
use super::service::{Service, Settings};
use super::settle::is_refusal;
use super::step::Step;
use super::worker::{Handle, Worker};
use crate::client::{Connection, Queue, Wait};
use crate::types::metrics::{Counts, Standing};
use crate::types::{
    Backoff, Cancel, ConnectOptions, Error, ErrorKind, OpenOptions, Reason, Result, SLICE, lock, no_thread,
    trace,
};

const REREAD_TABLE: Duration = Duration::from_secs(5);
const BETWEEN_METRICS: Duration = Duration::from_secs(1);
const LONGEST_STANDBY: Duration = Duration::from_secs(1);
const REJOIN: Backoff =
    Backoff::Exponential { first: Duration::from_millis(100), cap: Duration::from_secs(5) };

/// Where a service's connections come from.
pub(super) enum Origin {
    /// The first worker's, with the queue unless another program had that to itself. The others connect as it did.
    Connected(Connection, Option<Queue>),
    Options(Box<ConnectOptions>),
    Members(Vec<ConnectOptions>),
    Group(Box<ConnectOptions>),
}

pub(super) fn shared_input() -> OpenOptions {
    OpenOptions::new().input_shared().save_context()
}

struct Crew<'a, F> {
    settings: &'a Settings,
    new_handle: F,
    /// The first error that ended the service.
    failure: Mutex<Option<Error>>,
    /// For each member, whether it refused its last worker.
    refusals: Mutex<HashMap<usize, bool>>,
}

impl Service {
    /// `takes_batches` says that the handler wants all of a round at once.
    pub(crate) fn run<H: Handle>(self, takes_batches: bool, new_handle: impl Fn() -> H + Sync) -> Result<()> {
        let Self { origin, mut settings, on_overrun } = self;
        let _stop = StopAll(settings.rules.shutdown().clone());
        settings.check()?;
        settings.gathers_first = takes_batches || settings.in_flight > 1;
        let crew =
            Crew { settings: &settings, new_handle, failure: Mutex::default(), refusals: Mutex::default() };
        let outcome = || lock(&crew.failure).clone().map_or(Ok(()), Err);
        thread::scope(|scope| {
            // Nothing is sent. The last worker to end closes the channel.
            let (alive, workers) = mpsc::channel();
            crew.start(origin, |work| {
                let (alive, caller, desk) =
                    (alive.clone(), trace::Caller::current(), settings.rules.health.add_desk());
                let crew = &crew;
                let work = move || {
                    // The service never limps on unnoticed with fewer workers, even after a panic.
                    let _held = (alive, StopAll(crew.settings.rules.shutdown().clone()));
                    caller.resume(|| {
                        Wait::scope(Some(crew.settings.rules.shutdown()), || {
                            crew.note(crew.work(work, &desk))
                        })
                    });
                    desk.set(Post::Left);
                };
                let spawned = thread::Builder::new().name("mqi-worker".to_owned()).spawn_scoped(scope, work);
                crew.note(spawned.map(drop).map_err(no_thread));
            });
            drop(alive);
            if !crew.await_workers(&workers) {
                crew.give_up_work();
                on_overrun.into_iter().for_each(|hear| hear(outcome()));
            }
        });
        outcome()
    }
}

enum Work {
    With(Connection, Option<Queue>),
    Like(Box<ConnectOptions>),
    Member(usize, Box<ConnectOptions>),
}

impl<H: Handle, F: Fn() -> H + Sync> Crew<'_, F> {
    /// Returns when the service is cancelled.
    fn start(&self, origin: Origin, mut hire: impl FnMut(Work)) {
        let (workers, mut standing) =
            (self.settings.workers, Counts::of(self.settings.queue.queue()).standing());
        let mut join = |members: &[ConnectOptions], first: usize| {
            lock(&self.refusals).extend((first..members.len()).map(|index| (index, false)));
            for (index, member) in members.iter().enumerate().skip(first) {
                (0..workers).for_each(|_| hire(Work::Member(index, Box::new(member.for_member()))));
            }
        };
        match origin {
            Origin::Connected(connection, queue) => {
                let options = Box::new(connection.options().clone());
                hire(Work::With(connection, queue));
                (1..workers).for_each(|_| hire(Work::Like(options.clone())));
            }
            Origin::Options(options) => (0..workers).for_each(|_| hire(Work::Like(options.clone()))),
            Origin::Members(members) => join(&members, 0),
            Origin::Group(group) => {
                let mut members = Vec::<ConnectOptions>::new();
                loop {
                    let known = members.len();
                    match group.members() {
                        Ok(mut listed) => {
                            listed.retain(|new| {
                                members.iter().all(|old| old.queue_manager != new.queue_manager)
                            });
                            members.append(&mut listed);
                        }
                        Err(error) => self.settings.rules.tell(Step::Interrupted { error: &error }),
                    }
                    join(&members, known);
                    if self.keep_watch(&mut standing, REREAD_TABLE) {
                        break;
                    }
                }
            }
        }
        self.keep_watch(&mut standing, Duration::MAX);
    }

    /// Keeps the metrics of the service's health up to date. Returns whether the service is cancelled.
    fn keep_watch(&self, standing: &mut Standing, duration: Duration) -> bool {
        let (rules, began) = (&self.settings.rules, Instant::now());
        loop {
            let (is_cancelled, health) = (rules.shutdown().is_cancelled(), rules.health.snapshot());
            standing.show(health.is_ready, health.paused_since.is_some(), health.set_aside);
            if is_cancelled || began.elapsed() >= duration {
                return is_cancelled;
            }
            rules.shutdown().wait(BETWEEN_METRICS);
        }
    }

    fn note(&self, outcome: Result<()>) {
        if let Err(error) = outcome
            && !matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Closed)
        {
            self.settings.rules.health.board().last_error = Some(error.to_string());
            lock(&self.failure).get_or_insert(error);
            self.settings.rules.shutdown().cancel();
        }
    }

    fn work(&self, work: Work, desk: &Arc<Desk>) -> Result<()> {
        let (settings, mut handle) = (self.settings, (self.new_handle)());
        let shutdown = settings.rules.shutdown();
        let connect = |options: &ConnectOptions| {
            let connection = settings.rules.health.connect(options, shutdown)?;
            self.open(&connection, desk).map(|queue| (connection, queue))
        };
        let mut serve = |(connection, queue)| {
            let reader = Reader::new(
                queue,
                |tx, queue, options| tx.get(queue, options),
                &settings.rules,
                Arc::clone(desk),
            );
            Worker { reader, connection, settings, handle: &mut handle }.run()
        };
        let (member, options) = match work {
            Work::With(connection, Some(queue))
                if settings.selector.is_empty() && settings.rules.key.is_none() =>
            {
                return serve((connection, queue));
            }
            Work::With(connection, first) => {
                // A dynamic queue would go with its first handle.
                let kept = first.filter(|queue| matches!(queue.can_reopen(), Ok(false)));
                let queue = match &kept {
                    Some(_) => {
                        connection.open(settings.queue.clone(), &shared_input().selector(&settings.selector))
                    }
                    None => self.open(&connection, desk),
                };
                return serve((connection, queue?));
            }
            Work::Like(options) => return serve(connect(&options)?),
            Work::Member(member, options) => (member, options),
        };
        let mut failures = 0;
        loop {
            let joined = connect(&options).inspect(|_| {
                failures = 0;
                lock(&self.refusals).insert(member, false);
            });
            let Err(error) = joined.and_then(&mut serve) else { return Ok(()) };
            desk.set(Post::Connecting);
            let mut refusals = lock(&self.refusals);
            refusals.insert(member, is_refusal(&error));
            // Then the program or its configuration is wrong.
            if refusals.values().all(|is_refused| *is_refused) || error.kind() == ErrorKind::Cancelled {
                return Err(error);
            }
            drop(refusals);
            settings.rules.tell(Step::Interrupted { error: &error });
            if shutdown.wait(REJOIN.draw(failures)) {
                return Ok(());
            }
            failures += 1;
        }
    }

    /// Order needs the queue to itself. That also keeps a new link waiting until MQ has backed out the old one's work.
    fn open(&self, connection: &Connection, desk: &Desk) -> Result<Queue> {
        let Settings { queue, selector, rules, .. } = self.settings;
        let open = |access: OpenOptions| connection.open(queue.clone(), &access.selector(selector));
        if rules.key.is_none() {
            return open(shared_input());
        }
        desk.set(Post::At(connection.watch()));
        let alone = shared_input().input_exclusive();
        let mut refusals = 0;
        loop {
            match open(alone.clone().browse())
                .or_else(|error| if is_refusal(&error) { open(alone.clone()) } else { Err(error) })
            {
                Err(error) if error.is(Reason::OBJECT_IN_USE) && refusals == 0 => {
                    let error = error.meaning(
                        ErrorKind::Transient,
                        "this service keeps an order, so it waits for the other reader to leave",
                    );
                    rules.tell(Step::Interrupted { error: &error });
                }
                Err(error) if error.is(Reason::OBJECT_IN_USE) => {}
                outcome => return outcome,
            }
            if rules.shutdown().wait(REJOIN.draw(refusals).min(LONGEST_STANDBY)) {
                return Err(Error::cancelled());
            }
            refusals += 1;
        }
    }

    /// Returns whether they all ended within the grace. One whose link is silent has nothing to finish.
    fn await_workers(&self, workers: &Receiver<()>) -> bool {
        let began = Instant::now();
        loop {
            let left = self.settings.grace.saturating_sub(began.elapsed());
            if left <= self.settings.grace / 2 {
                self.settings.last_call.cancel();
            }
            if workers.recv_timeout(left.min(SLICE)) == Err(RecvTimeoutError::Disconnected) {
                return true;
            }
            let healths: Vec<_> =
                self.settings.rules.health.connections().iter().filter_map(|watch| watch.health()).collect();
            let are_silent = !healths.is_empty() && healths.iter().all(|health| health.is_silent);
            if left <= SLICE || are_silent || self.settings.abort.is_cancelled() {
                return false;
            }
        }
    }

    /// Backs out what the workers have in hand, by closing their connections under them.
    fn give_up_work(&self) {
        self.settings.abort.cancel();
        let connections = self.settings.rules.health.connections();
        connections.iter().for_each(|connection| connection.begin_close());
        connections.iter().for_each(|connection| connection.close());
    }
}

struct StopAll(Cancel);

impl Drop for StopAll {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
