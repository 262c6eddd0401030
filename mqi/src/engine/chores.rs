//! What a drop asks for. The supervisor does it, or the next caller, so that no drop is ever stuck inside MQ.

use std::time::{Duration, Instant};

use super::patience::GRACE;
use super::status::Status;
use super::work::Work;
use crate::engine::{Core, Session, Turn};
use crate::types::{Check, Error, ErrorKind, Reason, Result, wait_for};

/// The longest that a drop waits in all, behind a line of calls that keeps moving.
const LONGEST_DROP: Duration = Duration::from_secs(4);

pub(super) type Chore = Box<dyn FnOnce(&mut Session) -> Result<()> + Send>;

impl Status {
    pub(super) fn has_chores(&self) -> bool {
        self.work == Work::Abandoned || !self.chores.is_empty()
    }
}

impl Core {
    /// Has `chore` run before any later call. In an outage it runs on a session with no link.
    pub(crate) fn leave_chore(&self, chore: impl FnOnce(&mut Session) -> Result<()> + Send + 'static) {
        self.update(|status| {
            if status.ending().is_none() {
                status.chores.push(Box::new(chore));
            }
        });
    }

    /// Waits until the chores are done, but not for an outage, a consumer, or a call that MQ does not answer.
    ///
    /// Only the last of those is an error, since the handles may still be open.
    pub(crate) fn wait_for_chores(&self) -> Result<()> {
        let start = Instant::now();
        let is_done = wait_for([&self.changed], |_| {
            let status = self.status();
            let is_over = !(status.has_chores() || status.is_doing_chores)
                || !status.link().is_usable()
                || status.delivery.callback.is_some();
            let stalled_at = status.answer_due().unwrap_or_else(Instant::now) + GRACE;
            Check::until(is_over, Some(stalled_at.min(start + LONGEST_DROP)))
        });
        is_done.then_some(()).ok_or_else(|| {
            Error::new(ErrorKind::TimedOut, "MQ is not answering; the close goes on in the background")
        })
    }
}

impl Turn<'_> {
    pub(super) fn do_chores(&mut self) {
        let mut status = self.core().status();
        let must_back_out = status.work == Work::Abandoned;
        if must_back_out {
            status.work = Work::Empty;
        }
        // A consumer only backs out. The rest, which may stop consumers, waits until they are suspended.
        let chores = if self.place.is_consumers() { Vec::new() } else { std::mem::take(&mut status.chores) };
        status.is_doing_chores = true;
        drop(status);

        // Work that could not be backed out must never meet a later commit.
        if must_back_out && let Err(error) = self.back_out() {
            self.lose_link(error);
        }
        for chore in chores {
            match chore(self) {
                Err(error) if error.reason().is_some_and(Reason::ends_link) => self.lose_link(error),
                Err(error) => self.warn(error),
                Ok(()) => {}
            }
        }
        self.core().change(|status| status.is_doing_chores = false);
    }
}
