//! The connection's one unit of work. Whoever holds its token may get, put and commit under syncpoint.

use std::sync::Arc;
use std::task::Waker;
use std::thread;
use std::thread::ThreadId;
use std::time::Instant;

use super::link::LinkState;
use super::status::Status;
use crate::engine::{Core, Effect, Turn, Wait};
use crate::types::{Check, Error, Reason, Result, Verb, unique_number, wait_for};

/// What the unit of work holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Work {
    Empty,
    Pending,
    /// MQ backed it out under its holder, who must not go on to commit the second half.
    Lost,
    /// Its holder has given it up. It is backed out before the next call.
    Abandoned,
}

impl Work {
    pub(super) fn lose(&mut self) {
        if *self == Self::Pending {
            *self = Self::Lost;
        }
    }

    pub(super) fn abandon(&mut self) {
        if *self != Self::Empty {
            *self = Self::Abandoned;
        }
    }
}

/// What kind of thing has the token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holder {
    /// This crate, which gives it back soon.
    Call,
    /// A blocking transaction, which takes it with its first call.
    Transaction,
    /// An async transaction or delivery, which keeps it even while it is empty.
    Task,
}

/// Who would wait for itself by asking for the token again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum User {
    Thread(ThreadId),
    #[cfg(feature = "tokio")]
    Task(Option<tokio::task::Id>, Option<ThreadId>),
}

impl User {
    pub(crate) fn this_thread() -> Self {
        Self::Thread(thread::current().id())
    }

    /// The future that `block_on` runs is no task, and is known by its thread.
    #[cfg(feature = "tokio")]
    pub(crate) fn this_task() -> Self {
        let task = tokio::task::try_id();
        Self::Task(task, task.is_none().then(|| thread::current().id()))
    }
}

pub(super) struct Owner {
    pub(super) holder: Holder,
    pub(super) since: Instant,
    pub(super) user: Option<User>,
    /// Whether `user` may take the token without waiting, as a consumer's callback does.
    pub(super) is_lent: bool,
}

/// The token, or until [`check`](Self::check) is ready a place in line for it. Dropping it backs its work out.
pub(crate) struct UnitOfWork {
    core: Arc<Core>,
    holder: Holder,
    /// `None` if the token was lent, and goes back to its owner.
    ticket: Option<u64>,
}

impl Status {
    pub(super) fn note_waiter(&mut self) {
        self.sharing.note_shared();
        self.delivery.ask_to_yield();
    }

    /// Follows a transaction that has moved to another thread.
    pub(super) fn note_user(&mut self, effect: Effect) {
        if let (Effect::InWork, Some(owner @ Owner { holder: Holder::Transaction, .. })) =
            (effect, &mut self.owner)
        {
            owner.user = Some(User::this_thread());
        }
    }

    /// Notes that MQ has added to the unit of work. The link may have broken since, with no work yet to lose.
    pub(super) fn add_work(&mut self) {
        if self.work == Work::Empty {
            self.work = if self.link().is_usable() { Work::Pending } else { Work::Lost };
        }
    }

    fn release_work(&mut self, ticket: u64) {
        if self.unit_of_work.holder() == Some(ticket) {
            self.work.abandon();
            self.owner = None;
        }
        self.unit_of_work.leave(ticket);
    }
}

impl Core {
    pub(crate) fn ask_for_work(self: &Arc<Self>, holder: Holder) -> UnitOfWork {
        UnitOfWork { core: Arc::clone(self), holder, ticket: Some(unique_number()) }
    }

    /// Waits in line for the token.
    pub(crate) fn hold_work(self: &Arc<Self>, holder: Holder, wait: &Wait) -> Result<UnitOfWork> {
        self.is_in_callback()?;
        if let Some(owner) = &mut self.status().owner
            && owner.user == Some(User::this_thread())
        {
            if !std::mem::take(&mut owner.is_lent) {
                return Err(Error::invalid(
                    "this thread's own transaction holds the connection's unit of work, so the call would wait for \
                     ever; get through that transaction, or ask for no_syncpoint",
                ));
            }
            return Ok(UnitOfWork { core: Arc::clone(self), holder, ticket: None });
        }
        let work = self.ask_for_work(holder);
        wait_for(self.signals(wait), |waker| work.check(wait, waker))?;
        Ok(work)
    }

    /// Takes the token if nobody has it.
    pub(crate) fn try_hold_work(self: &Arc<Self>) -> Option<UnitOfWork> {
        let work = self.ask_for_work(Holder::Call);
        let is_held = work.take(&mut self.status(), Waker::noop());
        is_held.then_some(work)
    }

    pub(crate) fn is_work_wanted(&self) -> bool {
        self.status().unit_of_work.has_waiters()
    }

    /// Makes sure that the work in hand is never committed, unless its MQCMIT has begun. Returns whether there is any.
    pub(crate) fn doom_work(&self) -> bool {
        let work = &mut self.status().work;
        work.lose();
        *work == Work::Lost
    }

    pub(crate) fn work_user(&self) -> Option<User> {
        self.status().owner.as_ref()?.user
    }

    /// Takes the token back from a blocking transaction that the caller knows to have been leaked.
    pub(crate) fn reclaim_leaked_work(&self) {
        let status = self.status();
        if let (Some(Owner { holder: Holder::Transaction, .. }), Some(ticket)) =
            (&status.owner, status.unit_of_work.holder())
        {
            drop(status);
            self.update(|status| status.release_work(ticket));
            _ = self.wait_for_chores();
        }
    }
}

impl UnitOfWork {
    pub(super) fn take(&self, status: &mut Status, waker: &Waker) -> bool {
        let is_held = self.ticket.is_none_or(|ticket| status.unit_of_work.take(ticket, waker));
        if is_held {
            let user = (self.holder == Holder::Transaction).then(User::this_thread);
            status.owner.get_or_insert(Owner {
                holder: self.holder,
                since: Instant::now(),
                user,
                is_lent: false,
            });
        } else {
            status.note_waiter();
        }
        is_held
    }

    /// Ready once the token is held, or the caller should give up.
    pub(crate) fn check(&self, wait: &Wait, waker: &Waker) -> Check<Result<()>> {
        let status = &mut *self.core.status();
        if self.take(status, waker) {
            Check::Ready(Ok(()))
        } else {
            self.core.gives_up(status, wait, true).map(Err)
        }
    }

    /// Says who has the token now. While `is_lent`, that thread's transactions and gets can take it.
    pub(crate) fn hand_to(&mut self, holder: Holder, user: Option<User>, is_lent: bool) {
        self.holder = holder;
        if let Some(owner) = &mut self.core.status().owner {
            *owner = Owner { holder, user, is_lent, ..*owner };
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        matches!(self.core.status().work, Work::Empty | Work::Abandoned)
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.core.status().work == Work::Lost
    }

    /// Whether others may have the token meanwhile, because nothing would be lost by that.
    pub(crate) fn is_spare(&self) -> bool {
        self.holder != Holder::Task && self.is_empty()
    }

    /// Has the work backed out before the next call, and keeps the token.
    pub(crate) fn start_over(&self) {
        self.core.update(|status| status.work.abandon());
    }

    /// Runs a put or a get under syncpoint. `operation` also says whether it added to the unit of work.
    pub(crate) fn call<T>(
        &self,
        wait: &Wait,
        mut operation: impl FnMut(&mut Turn<'_>) -> Result<(T, bool)>,
    ) -> Result<T> {
        self.core.call(Effect::InWork, wait, |turn| {
            let outcome = operation(turn);
            // A refused call should have added nothing, but a needless MQBACK is the smaller risk.
            if outcome.as_ref().map_or_else(|error| !error.is_interruption(), |(_, added)| *added) {
                self.core.status().add_work();
            }
            outcome.map(|(value, _)| value)
        })
    }

    pub(crate) fn commit(&self, wait: &Wait) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        self.core.call(Effect::InWork, wait, |turn| {
            let link = turn.link;
            let warning = match turn.unconfirmed.commit(link)? {
                Ok(warning) => warning,
                // As for a put that was waited for, a quiesce ends the link and the work is run again.
                Err(failed_put) if failed_put.is_interruption() => return Err(failed_put),
                Err(failed_put) => {
                    self.core.status().work.lose();
                    return Ok(Err(failed_put));
                }
            };
            self.core.status().work = Work::Empty;
            if warning != Reason::NONE {
                turn.warn(Error::call(Verb::MQCMIT, warning));
            }
            Ok(Ok(()))
        })?
    }
}

impl Drop for UnitOfWork {
    fn drop(&mut self) {
        let mut status = self.core.status();
        match self.ticket {
            Some(ticket) => status.release_work(ticket),
            None => {
                status.work.abandon();
                status.owner.iter_mut().for_each(|owner| owner.is_lent = true);
            }
        }
        // The supervisor has a backout to make, or may be waiting for this commit.
        if status.work == Work::Abandoned || matches!(status.link(), LinkState::Quiescing(_)) {
            drop(status);
            self.core.update(|_| {});
        }
    }
}
