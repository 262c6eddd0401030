//! An async get. Each look at the queue is a task of its own, which outlives a get that is dropped.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use tokio::sync::Notify;
use tokio::task::AbortHandle;

use super::offload::{offload, unless, wait_for};
use super::{Queue, Transaction};
use crate::client::{Holder, UnitOfWork, User, Wait};
use crate::types::{Error, ErrorKind, GetOptions, Message, Result, lock, trace};

/// How long a look, or the message that it found, is kept for the next get. It doubles with each message that
/// nobody came for, since each backout counts as a try.
const KEPT_FOR: Duration = Duration::from_millis(500);
const MOST_DOUBLINGS: u32 = 4;
/// How long it is kept while others wait for the unit of work.
const GIVES_WAY_AFTER: Duration = Duration::from_millis(20);

/// A browsed message is in no unit of work.
type Found = Option<(Message, Option<UnitOfWork>)>;

/// The looks of one queue whose gets were dropped.
#[derive(Default)]
pub(super) struct Leftovers {
    looks: Vec<(Arc<Look>, Instant)>,
    unclaimed_in_a_row: u32,
}

struct Look {
    options: GetOptions,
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

    fn adopt(&mut self, options: &GetOptions) -> Option<Arc<Look>> {
        if let Some(at) = self.looks.iter().position(|(look, _)| look.options.chooses_like(options)) {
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
    /// `holder` says how long the caller will keep the unit of work. Fails with `TimedOut` if MQ was never asked.
    pub(super) async fn fetch(
        &self,
        options: GetOptions,
        holder: Holder,
    ) -> Result<Option<(Message, Transaction<'static>)>> {
        options.check_abandonable()?;
        let (core, wait) = (&self.connection.inner().core, Wait::unscoped().for_get(&options));
        let _waiting = core.count_waiting_get(&wait);
        let looking = async {
            loop {
                core.check_cancel(&wait)?;
                let leftover = lock(&self.leftovers).adopt(&options);
                let is_stale = leftover.is_some();
                let look = leftover.unwrap_or_else(|| self.start_look(&options, &wait));
                let pause = match self.claim(look).await {
                    Ok(None) if !is_stale => self.blocking().pause_after_empty_look(&options, &wait),
                    Ok(Some((_, Some(work)))) if work.is_lost() => continue,
                    Ok(Some(found)) => return Ok(Some(found)),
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
        Ok(found?.map(|(message, mut work)| {
            lock(&self.leftovers).unclaimed_in_a_row = 0;
            work.iter_mut().for_each(|work| work.hand_to(holder, None, false));
            let span = trace::receive(|| self.name());
            span.link_to(Some(&message));
            _ = span.finish(Ok(()), |()| Some(message.id()));
            (message, Transaction::new(self.connection.clone(), Ok(work)))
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

    fn start_look(&self, options: &GetOptions, wait: &Wait) -> Arc<Look> {
        let look = Arc::new(Look {
            options: options.clone(),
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
            let (queue, options) = (Arc::clone(&self.queue), look.options.clone());
            offload(move || {
                let found = queue.look_in(&work, &options, &wait.one_slice())?;
                Ok(found.map(|message| (message, options.needs_unit_of_work().then_some(work))))
            })
            .await
        };
        let outcome = looking.await;
        finish.1 = !matches!(outcome, Ok(Some((_, Some(_)))));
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
