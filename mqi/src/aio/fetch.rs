//! An async get. Each look at the queue is a task of its own, which outlives a get that is dropped.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use tokio::sync::Notify;
use tokio::task::AbortHandle;

use super::offload::{offload, unless, wait_for};
use super::{Delivery, Queue};
use crate::client::{Holder, UnitOfWork, User, Wait};
use crate::consume::{Next, Round};
use crate::types::{Error, ErrorKind, GetOptions, Result, lock, trace};

/// How long a look, or the message that it found, is kept for the next get. It doubles with each message that
/// nobody came for, since each backout counts as a try.
const KEPT_FOR: Duration = Duration::from_millis(500);
const MOST_DOUBLINGS: u32 = 4;
/// How long it is kept while others wait for the unit of work.
const GIVES_WAY_AFTER: Duration = Duration::from_millis(20);

/// A caller that does not wait for a message still waits this long for the pause after a failure to end.
const LONGEST_PAUSE: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// The first message, whatever its past.
    Get,
    Receive,
}

enum Found {
    Message(Box<Delivery>),
    Nothing,
    Pause(Duration),
}

/// The looks of one queue whose gets were dropped.
#[derive(Default)]
pub(super) struct Leftovers {
    looks: Vec<(Arc<Look>, Instant)>,
    unclaimed_in_a_row: u32,
}

struct Look {
    options: GetOptions,
    purpose: Purpose,
    /// `TimedOut` if MQ was not asked, or if what it gave has been backed out again.
    outcome: Mutex<Option<Result<Found>>>,
    finished: Notify,
    claimed: Notify,
    task: OnceLock<AbortHandle>,
}

/// A get's hold on a look. If it is dropped, the look is left for the next get.
struct Awaited<'a>(&'a Queue, Option<Arc<Look>>);

impl Drop for Awaited<'_> {
    fn drop(&mut self) {
        if let Some(look) = self.1.take() {
            lock(&self.0.leftovers).looks.push((look, Instant::now()));
            self.0.connection.inner().core.note_shared();
        }
    }
}

impl Leftovers {
    fn kept_for(&self) -> Duration {
        KEPT_FOR * (1 << self.unclaimed_in_a_row.min(MOST_DOUBLINGS))
    }

    fn adopt(&mut self, options: &GetOptions, purpose: Purpose) -> Option<Arc<Look>> {
        let fits = |look: &Look| look.purpose == purpose && look.options.chooses_like(options);
        if let Some(at) = self.looks.iter().position(|(look, _)| fits(look)) {
            return Some(self.looks.remove(at).0);
        }
        let kept_for = self.kept_for();
        // A browse has moved the cursor, so what it found is owed until another browse moves that again.
        let is_stale = |(look, since): &mut (Arc<Look>, Instant)| match look.options.needs_unit_of_work() {
            true => since.elapsed() > kept_for,
            false => !options.needs_unit_of_work(),
        };
        for (stale, _) in self.looks.extract_if(.., is_stale) {
            stale.task.get().inspect(|task| task.abort());
        }
        None
    }
}

impl Queue {
    /// Fails with `TimedOut` if the wait has passed and MQ was not asked.
    pub(super) async fn fetch(&self, options: &GetOptions, purpose: Purpose) -> Result<Option<Delivery>> {
        options.check_abandonable()?;
        let (core, wait) = (&self.connection.inner().core, Wait::unscoped().for_get(options));
        let paused_until =
            Instant::now().checked_add(if options.wait.is_zero() { LONGEST_PAUSE } else { options.wait });
        let _waiting = core.count_waiting_get(&wait);
        let looking = async {
            loop {
                core.check_cancel(&wait)?;
                let leftover = lock(&self.leftovers).adopt(options, purpose);
                let is_stale = leftover.is_some();
                let look = leftover.unwrap_or_else(|| self.start_look(options, purpose, &wait));
                let pause = match self.claim(look).await {
                    Ok(Found::Message(delivery)) if !delivery.is_lost() => return Ok(Some(*delivery)),
                    Ok(Found::Nothing) if !is_stale => self.blocking().pause_after_empty_look(options, &wait),
                    Ok(Found::Pause(pause))
                        if !pause.is_zero() && paused_until.is_some_and(|end| end <= Instant::now()) =>
                    {
                        return Err(Error::new(ErrorKind::TimedOut, "deliveries are paused after a failure"));
                    }
                    Ok(Found::Pause(pause)) => Some(pause),
                    Err(error) if !is_stale && error.kind() != ErrorKind::TimedOut => return Err(error),
                    _ => continue,
                };
                let Some(until) = pause.map(|pause| Instant::now() + pause) else { return Ok(None) };
                wait_for(core.signals(&wait), |_| core.check_pause(&wait, until)).await?;
            }
        };
        let found = match unless(wait_for(core.signals(&wait), |_| core.get_gives_up(&wait)), looking).await {
            Err(error)
                if error.kind() == ErrorKind::TimedOut && core.work_user() == Some(User::this_task()) =>
            {
                let cause = "this task's own transaction or delivery holds the connection's unit of work; \
                             get through that transaction, or settle it first";
                Err(Error::new(ErrorKind::Transient, cause))
            }
            outcome => outcome,
        };
        Ok(found?.inspect(|delivery| {
            lock(&self.leftovers).unclaimed_in_a_row = 0;
            let span = trace::receive(|| self.name());
            span.link_to(Some(delivery));
            _ = span.finish(Ok(()), |()| Some(delivery.id()));
        }))
    }

    async fn claim(&self, look: Arc<Look>) -> Result<Found> {
        let mut awaited = Awaited(self, Some(Arc::clone(&look)));
        loop {
            if let Some(outcome) = lock(&look.outcome).take() {
                awaited.1 = None;
                look.claimed.notify_one();
                return outcome;
            }
            look.finished.notified().await;
        }
    }

    fn start_look(&self, options: &GetOptions, purpose: Purpose, wait: &Wait) -> Arc<Look> {
        let look = Arc::new(Look {
            options: options.clone(),
            purpose,
            outcome: Mutex::default(),
            finished: Notify::new(),
            claimed: Notify::new(),
            task: OnceLock::new(),
        });
        let task = tokio::spawn(self.clone().run_look(Finish(Arc::clone(&look), false), wait.clone()));
        _ = look.task.set(task.abort_handle());
        look
    }

    async fn run_look(self, mut finish: Finish, wait: Wait) {
        let look = Arc::clone(&finish.0);
        let looking = async {
            let work = self.connection.hold_work(Holder::Call).await?;
            let is_left_over =
                || lock(&self.leftovers).looks.iter().any(|(left, _)| Arc::ptr_eq(left, &look));
            if is_left_over() {
                tokio::time::sleep(GAP).await;
                if is_left_over() {
                    return Err(not_asked());
                }
            }
            let (queue, purpose, options) =
                (self.clone(), look.purpose, look.options.clone().with_wait(wait.left()));
            offload(move || queue.look_with(work, options, purpose)).await
        };
        let outcome = looking.await;
        finish.1 = !(matches!(outcome, Ok(Found::Message(_))) && look.options.needs_unit_of_work());
        *lock(&look.outcome) = Some(outcome);
        look.finished.notify_one();
        let until = Instant::now() + lock(&self.leftovers).kept_for();
        while !finish.1 && Instant::now() < until {
            finish.1 = tokio::time::timeout(GIVES_WAY_AFTER, look.claimed.notified()).await.is_ok();
            if self.connection.inner().core.is_work_wanted() {
                return;
            }
        }
        lock(&self.leftovers).unclaimed_in_a_row += u32::from(!finish.1);
    }

    fn look_with(&self, work: UnitOfWork, options: GetOptions, purpose: Purpose) -> Result<Found> {
        let (connection, mut round) = (self.connection.inner(), Round::default());
        let mut tx = connection.begin_in(Some(work));
        if purpose == Purpose::Get || options.check_consumable().is_err() {
            let Some(message) = tx.look_once(self.blocking(), &options)? else { return Ok(Found::Nothing) };
            round = Round::of(message);
        } else {
            let look = self.reader.look(&mut tx, &mut round, &options);
            if round.jobs.last().is_some_and(|job| !job.needs_handler()) {
                return self
                    .reader
                    .settle(&mut tx, &mut round, &options)
                    .map(|_| Found::Pause(Duration::ZERO));
            }
            match look? {
                Next::Found => {}
                Next::Empty => return Ok(Found::Nothing),
                Next::Later(pause) => return Ok(Found::Pause(pause)),
            }
        }
        Ok(Found::Message(Box::new(Delivery::new(self, options, round, tx))))
    }
}

/// A loop around `select!` starts its next get within this. If none comes, a look that has not begun is called off.
const GAP: Duration = Duration::from_millis(2);

/// Unless the look ended in good order, backs out its message and tells its get to look again.
struct Finish(Arc<Look>, bool);

impl Drop for Finish {
    fn drop(&mut self) {
        if !self.1 {
            let _unclaimed = lock(&self.0.outcome).replace(Err(not_asked()));
            self.0.finished.notify_one();
        }
    }
}

fn not_asked() -> Error {
    Error::new(ErrorKind::TimedOut, "the look was called off")
}
