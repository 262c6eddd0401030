//! The thread that does what no caller may be kept waiting for. It lives while it has a duty.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::link::{Input, LinkState, NewLink};
use super::status::Status;
use super::work::Work;
use crate::engine::{Core, Turn};
use crate::types::{Check, Error, spawn, wait_for};
use crate::verbs::ObjectName;

/// How long work in hand has to commit once the administrator has asked programs to leave.
const LAST_COMMIT: Duration = Duration::from_secs(1);

pub(super) enum Duty {
    Recover(Error),
    Disconnect,
    Chores,
    LeaveQuiescing,
    Deliver,
}

impl Status {
    pub(super) fn duty(&self) -> Option<Duty> {
        // A consumer backs out for itself.
        let has_chores = if self.delivery.is_on() { !self.chores.is_empty() } else { self.has_chores() };
        match self.link() {
            LinkState::Recovering(NewLink::Absent(cause)) => Some(Duty::Recover(cause.clone())),
            LinkState::Ended(_) if !self.is_disconnected => Some(Duty::Disconnect),
            LinkState::Up | LinkState::Quiescing(_) if has_chores => Some(Duty::Chores),
            LinkState::Quiescing(_) => Some(Duty::LeaveQuiescing),
            LinkState::Up if self.delivery.is_wanted() => Some(Duty::Deliver),
            _ => None,
        }
    }
}

impl Core {
    pub(super) fn start_supervisor(&self, status: &mut Status) {
        if status.has_supervisor || status.duty().is_none() {
            return;
        }
        let Some(core) = self.this.upgrade() else { return };
        match spawn("mqi-supervisor", move || core.supervise()) {
            Ok(_) => status.has_supervisor = true,
            Err(error) => status.apply(Input::End(error)),
        }
    }

    fn supervise(self: &Arc<Self>) {
        loop {
            let mut status = self.status();
            let Some(duty) = status.duty() else { return status.has_supervisor = false };
            drop(status);
            match duty {
                Duty::Recover(cause) => self.recover(cause).unwrap_or_else(|error| self.end(error)),
                Duty::Disconnect => self.disconnect(),
                Duty::Chores => self.turn_while_up().iter_mut().for_each(Turn::do_chores),
                Duty::LeaveQuiescing => self.leave_quiescing(),
                Duty::Deliver => self.deliver(),
            }
        }
    }

    /// A turn, unless the link stopped being usable during the wait for it.
    pub(super) fn turn_while_up(&self) -> Option<Turn<'_>> {
        let turn = self.own_turn();
        let is_usable = self.status().link().is_usable();
        is_usable.then_some(turn)
    }

    fn disconnect(&self) {
        let mut turn = self.own_turn();
        _ = turn.stop_consumers();
        turn.do_chores();
        let outcome =
            turn.disconnect().or_else(|error| if error.is_interruption() { Ok(()) } else { Err(error) });
        drop(turn);
        self.update(|status| {
            status.closing = Some((Instant::now(), outcome));
            status.is_disconnected = true;
        });
    }

    /// Disconnects from a queue manager that is stopping, since it waits for that.
    ///
    /// It makes a call rather than trust the event, because after `endmqm -r` MQ reconnects instead.
    fn leave_quiescing(&self) {
        let limit = Some(Instant::now() + LAST_COMMIT);
        wait_for([&self.changed], |_| Check::until(self.status().work != Work::Pending, limit));
        let Some(turn) = self.turn_while_up() else { return };
        let opened =
            turn.link.with_open(&ObjectName::QUEUE_MANAGER, mqi_sys::MQOO_INQUIRE, |_| Ok(Input::NoStop));
        self.change(|status| status.report(turn.link_number, opened.unwrap_or_else(Input::Lost)));
    }
}
