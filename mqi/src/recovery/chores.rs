//! What a `Drop` asks for. It is done at once if the connection is up, else before the next call.

use super::{Core, Session, Slot, Work};
use crate::events::Alert;
use crate::sync::lock;
use crate::{Reason, Result};

pub(crate) enum Chore {
    Close(Slot),
    BackOut,
}

impl Core {
    pub(crate) fn leave_chore(&self, chore: Chore) {
        {
            let mut chores = lock(&self.chores);
            chores.push(chore);
            self.monitor.set(Alert::Chores, true);
        }
        let _impatient = self.refuse_to_wait();
        // A consumer's backout cannot be put off, or it would undo the next delivery.
        let is_deferred =
            if self.is_in_callback() { self.monitor.has(Alert::Down) } else { self.monitor.is_interrupted() };
        if self.could_deadlock() {
            self.attend(|_| Ok(()));
        } else if !is_deferred {
            self.do_chores(&mut self.turn(false));
            self.heed_quiesce();
        }
    }

    /// Whether a transaction that is still alive has begun a unit of work.
    pub(super) fn holds_work(&self) -> bool {
        let session = lock(&self.session);
        session.work != Work::Idle && !lock(&self.chores).iter().any(|chore| matches!(chore, Chore::BackOut))
    }

    pub(super) fn do_chores(&self, session: &mut Session) {
        if !self.monitor.has(Alert::Chores) {
            return;
        }
        let chores = {
            let mut chores = lock(&self.chores);
            self.monitor.set(Alert::Chores, false);
            std::mem::take(&mut *chores)
        };
        for chore in chores {
            let (outcome, spoils_link) = match chore {
                Chore::Close(slot) => (
                    session.objects.remove(slot).map_or(Ok(()), |object| object.close_for_good(session.link)),
                    false,
                ),
                // Work that could not be backed out must never meet a later commit.
                Chore::BackOut => (back_out(session), true),
            };
            match outcome {
                Err(error) if spoils_link || error.reason().is_some_and(Reason::ends_link) => {
                    self.lose_link(session.link_number, error);
                }
                Err(error) => log::warn!("{error}"),
                Ok(()) => {}
            }
        }
    }
}

fn back_out(session: &mut Session) -> Result<()> {
    if let Work::Pending { .. } = std::mem::replace(&mut session.work, Work::Idle) {
        match session.link.back_out() {
            // MQ reconnected meanwhile, which backs out too.
            Err(error) if error.is(Reason::CALL_INTERRUPTED) || error.is(Reason::BACKED_OUT) => {}
            outcome => outcome?,
        }
    }
    // Failures of these puts must not count against the next transaction.
    session.unconfirmed.confirm_work(session.link).map(drop)
}
