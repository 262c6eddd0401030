//! The one path that every call takes, and what each kind of failure means for it.

use super::{Backoff, Consumer, Core, Flow, Session, Work};
use crate::events::Alert;
use crate::{Cancel, Error, ErrorKind, Reason, Result};

/// A call that breaks its connection this often in a row is taken to be the cause.
const MOST_REPEATS: u64 = 30;
const REPEATS_AT_ONCE: u64 = 3;

/// What it would do to make a call again after an interruption.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// No harm.
    Repeatable,
    /// It could lose or double a message.
    Once,
    /// No harm if the unit of work held nothing before it.
    InWork,
    Commit,
}

#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub(crate) effect: Effect,
    /// Ends a wait for recovery, which goes on.
    pub(crate) cancel: Option<&'a Cancel>,
    pub(crate) patient: bool,
}

impl Call<'_> {
    pub(crate) const fn new(effect: Effect) -> Self {
        Self { effect, cancel: None, patient: false }
    }
}

impl Core {
    /// Runs `operation` on a working link, and again on a new one where that is safe.
    pub(crate) fn run<T>(
        &self,
        call: Call<'_>,
        mut operation: impl FnMut(&mut Session) -> Result<T>,
    ) -> Result<T> {
        self.run_at_once(call.effect, &mut operation)
            .unwrap_or_else(|| self.run_with_care(call, &mut operation))
    }

    /// The first half of [`run`](Self::run), for a caller that wants it inlined. `None` leaves the call to be made.
    #[inline(always)]
    pub(crate) fn run_at_once<T>(
        &self,
        effect: Effect,
        operation: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Option<Result<T>> {
        let mut session = self.session.try_lock().ok().filter(|_| self.monitor.is_calm())?;
        match operation(&mut session) {
            Ok(value) => Some(Ok(value)),
            Err(error) => self.judge(&mut session, effect, error).err().map(Err),
        }
    }

    fn run_with_care<T>(
        &self,
        call: Call<'_>,
        operation: &mut dyn FnMut(&mut Session) -> Result<T>,
    ) -> Result<T> {
        if self.could_deadlock() {
            return Err(Error::invalid(
                "a consumer cannot use another connection whose consumers are running",
            ));
        }
        let mut repeats = 0;
        loop {
            // Lost work has nothing to wait for. A consumer cannot wait, since recovery waits for it.
            let holds_work = || matches!(call.effect, Effect::InWork | Effect::Commit) && self.holds_work();
            if self.monitor.has(Alert::Down) && (self.is_in_callback() || holds_work()) {
                return Err(Error::backed_out());
            }
            if !self.is_in_callback() {
                self.monitor.wait_until_up(call.cancel)?;
            }
            let mut session = self.turn(call.patient);
            self.do_chores(&mut session);
            if self.monitor.has(Alert::Down) {
                continue;
            }
            let error = match operation(&mut session) {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            self.judge(&mut session, call.effect, error.clone())?;
            drop(session);
            repeats += 1;
            if repeats == MOST_REPEATS {
                return Err(
                    error.meaning(ErrorKind::Transient, format_args!("interrupted {repeats} times in a row"))
                );
            }
            if let Some(earlier) = repeats.checked_sub(REPEATS_AT_ONCE)
                && call.cancel.unwrap_or(&self.cancel).wait(Backoff::DEFAULT.wait(earlier, 0.0))
            {
                return Err(self.monitor.ending().unwrap_or_else(Error::cancelled));
            }
        }
    }

    /// Returns `Ok` if the call is to be made again.
    #[cold]
    pub(crate) fn judge(&self, session: &mut Session, effect: Effect, error: Error) -> Result<()> {
        // However a commit fails, its work must not be left open for the next one.
        let is_commit = error.verb() == Some("MQCMIT");
        let Some(reason) = error.reason().filter(|reason| is_commit || reason.is_interruption()) else {
            return Err(error);
        };
        session.work.doom();
        // MQ may answer 2003 until it sees MQBACK. If even that fails, only a new link is sure to be clean.
        let lost = if reason.ends_link() { Some(error.clone()) } else { session.link.back_out().err() };
        if let Some(cause) = lost {
            self.lose_link(session.link_number, cause);
        }
        let was_refused = reason == Reason::BACKED_OUT || reason.is_quiesce();
        let may_have_happened = !was_refused
            && match error.verb() {
                Some("MQPUT" | "MQPUT1" | "MQGET") => effect == Effect::Once,
                _ => is_commit,
            };
        match effect {
            Effect::Once | Effect::Commit if may_have_happened => {
                Err(error.meaning(ErrorKind::OutcomeUnknown, "the call may or may not have taken effect"))
            }
            Effect::InWork | Effect::Commit if session.work != Work::Idle => Err(error.into_backed_out()),
            _ => Ok(()),
        }
    }

    /// Starts, suspends or stops consumers, now and on every later link. An outage does not delay this.
    pub(crate) fn set_flow(&self, flow: Flow) -> Result<()> {
        let _impatient = self.refuse_to_wait();
        let mut session = self.turn(false);
        session.wanted_flow = flow;
        session.finish()
    }

    /// Stops delivery, and hands the consumers over to be dropped once the session is free.
    pub(crate) fn remove_consumers(&self) -> Vec<Consumer> {
        let _impatient = self.refuse_to_wait();
        let mut session = self.turn(false);
        session.wanted_flow = Flow::Stopped;
        session.objects.take_consumers()
    }
}
