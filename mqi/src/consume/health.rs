//! The state that a service's workers share, and what others can see of it.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant, SystemTime};

use super::history::History;
use crate::client::{Connection, Watch};
use crate::types::{Cancel, ConnectOptions, Health, Result, State, lock, unique_number};

/// A handler that hangs keeps the other workers waiting for no longer than this.
const LONGEST_PERMIT: Duration = Duration::from_secs(5);
/// A step of a relay that takes longer shows as a pause.
const LONGEST_STEP: Duration = Duration::from_secs(5);

/// Shows how a service is doing, from any thread, before it starts and after it ends. It never waits for MQ.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let service = mqi::Service::with_options(&options, "DEV.QUEUE.1");
/// let health = service.health();
/// assert!(!health.is_ready());
///
/// let _running = service.spawn(|service| service.serve(|_order| Ok(())))?;
/// stub.wait_until(|_| health.is_ready());
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[derive(Clone)]
pub struct HealthHandle {
    board: Arc<Mutex<Board>>,
    pub(crate) shutdown: Cancel,
}

#[derive(Default)]
pub(crate) struct Board {
    pub(super) history: History,
    pub(super) moved: u64,
    pub(crate) last_error: Option<String>,
    /// A relay's rows that wait.
    pub(crate) held_back: usize,
    /// Since when a relay has only failed, or MQ has refused a service's gets.
    pub(crate) failing_since: Option<SystemTime>,
    /// What a relay is doing, and since when.
    step: Option<(&'static str, SystemTime)>,
    desks: Vec<Arc<Desk>>,
    permit: Option<(u64, Instant)>,
}

/// A snapshot of a service.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServiceHealth {
    /// Whether it is running, and can reach at least one queue manager. A failing handler does not change this.
    pub is_ready: bool,
    /// Each worker.
    pub workers: Vec<WorkerHealth>,
    /// Since when failures have held all work up: those of the handler, or MQ's refusals, as of a full or inhibited
    /// queue. For a relay, also a call that is stuck.
    pub paused_since: Option<SystemTime>,
    /// The messages in hand.
    pub in_flight: usize,
    /// The messages that wait on their queue for another try, or cannot be moved.
    pub set_aside: usize,
    /// The messages that were moved or discarded, in all.
    pub moved: u64,
    /// The latest error of the handler or of MQ.
    pub last_error: Option<String>,
}

/// A snapshot of one worker.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorkerHealth {
    /// What it is doing.
    pub state: WorkerState,
    /// Its connection, while it has one.
    pub connection: Option<Health>,
}

/// What a worker is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum WorkerState {
    /// It cannot reach its queue manager yet, or any more.
    Connecting,
    /// It waits for a message.
    Waiting,
    /// It has messages in hand.
    Handling,
    /// It has ended.
    Stopped,
}

/// What one worker shows.
#[derive(Default)]
pub(crate) struct Desk {
    pub(crate) in_hand: AtomicUsize,
    post: Mutex<Post>,
}

#[derive(Clone, Default)]
pub(crate) enum Post {
    #[default]
    Connecting,
    At(Watch),
    Left,
}

impl Desk {
    pub(crate) fn set(&self, post: Post) {
        *lock(&self.post) = post;
    }

    fn health(&self) -> WorkerHealth {
        let post = lock(&self.post).clone();
        let connection = if let Post::At(watch) = &post { watch.health() } else { None };
        let state = match (post, &connection) {
            (Post::Left, _) | (Post::At(_), None) => WorkerState::Stopped,
            _ if self.in_hand.load(Ordering::Relaxed) > 0 => WorkerState::Handling,
            (_, Some(connection)) if connection.is_ready() => WorkerState::Waiting,
            _ => WorkerState::Connecting,
        };
        WorkerHealth { state, connection }
    }
}

impl HealthHandle {
    pub(crate) fn new(shutdown: Cancel) -> Self {
        Self { board: Arc::default(), shutdown }
    }

    /// See [`ServiceHealth::is_ready`].
    pub fn is_ready(&self) -> bool {
        self.snapshot().is_ready
    }

    /// How the service stands now.
    pub fn snapshot(&self) -> ServiceHealth {
        let board = self.board();
        let workers: Vec<_> = board.desks.iter().map(|desk| desk.health()).collect();
        let is_connected = |worker: &WorkerHealth| worker.connection.as_ref().is_some_and(Health::is_ready);
        let is_running = !self.shutdown.is_cancelled();
        let stuck = board.step.filter(|(_, since)| since.elapsed().is_ok_and(|taken| taken > LONGEST_STEP));
        let stalled_since = board.failing_since.or(stuck.map(|(_, since)| since));
        let mut connections = workers.iter().filter_map(|worker| worker.connection.as_ref());
        let outage = connections
            .find(|health| health.state == State::Reconnecting)
            .and_then(|health| health.last_error.clone());
        ServiceHealth {
            is_ready: is_running && workers.iter().any(is_connected),
            workers,
            paused_since: board.history.paused_since().or(stalled_since).filter(|_| is_running),
            in_flight: board.desks.iter().map(|desk| desk.in_hand.load(Ordering::Relaxed)).sum(),
            set_aside: board.history.set_aside() + board.held_back,
            moved: board.moved,
            last_error: stuck
                .map(|(step, _)| format!("{step} has taken more than {LONGEST_STEP:?}"))
                .or_else(|| outage.map(|error| error.to_string()))
                .or_else(|| board.last_error.clone()),
        }
    }

    /// The lock is never held around a call to MQ or to the application.
    pub(crate) fn board(&self) -> MutexGuard<'_, Board> {
        lock(&self.board)
    }

    pub(crate) fn timing<T>(&self, step: &'static str, run: impl FnOnce() -> T) -> T {
        self.board().step = Some((step, SystemTime::now()));
        let outcome = run();
        self.board().step = None;
        outcome
    }

    /// Connects, and meanwhile shows why that has not worked yet.
    pub(crate) fn connect(&self, options: &ConnectOptions, cancel: &Cancel) -> Result<Connection> {
        Connection::open_with(options, cancel.child(), &|error| {
            self.board().last_error = Some(error.to_string())
        })
    }

    pub(crate) fn add_desk(&self) -> Arc<Desk> {
        let desk = Arc::default();
        self.board().desks.push(Arc::clone(&desk));
        desk
    }

    /// The connections of the workers that have not ended.
    pub(super) fn connections(&self) -> Vec<Watch> {
        let watch = |desk: &Arc<Desk>| {
            if let Post::At(watch) = &*lock(&desk.post) { Some(watch.clone()) } else { None }
        };
        self.board().desks.iter().filter_map(watch).collect()
    }

    pub(super) fn try_permit(&self) -> Option<Permit> {
        let mut board = self.board();
        board.permit.take_if(|(_, since)| since.elapsed() > LONGEST_PERMIT);
        let number = unique_number();
        let is_mine = board.permit.get_or_insert((number, Instant::now())).0 == number;
        is_mine.then(|| Permit(self.clone(), number))
    }
}

/// The right to be the only worker that takes a message.
pub(super) struct Permit(HealthHandle, u64);

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.board().permit.take_if(|(number, _)| *number == self.1);
    }
}

impl fmt::Debug for HealthHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.snapshot().fmt(f)
    }
}
