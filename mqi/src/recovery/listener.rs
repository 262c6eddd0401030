//! Hears MQ's events, and steers its reconnection.
//!
//! This runs on a thread of the library's, perhaps while a call holds the session, so it never takes that lock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use mqi_sys::*;

use super::Core;
use super::schedule::Phase;
use super::supervisor::queue_manager_name;
use crate::events::Alert;
use crate::verbs::{CallbackData, Link, Registration};
use crate::{Error, Event, Reason, Result, field};

impl Core {
    pub(super) fn listen(&self, link: Link, link_number: u64) -> Result<Option<Registration>> {
        let core = self.this.clone();
        let registration = Registration::new(Arc::new(move |data| {
            if let (CallbackData::Event { reason, delay, .. }, Some(core)) = (data, core.upgrade()) {
                core.hear(link, link_number, reason, delay);
            }
        }));
        match link.register_event_handler(&registration) {
            Ok(_) => Ok(Some(registration)),
            Err(error) if error.reason().is_some_and(Reason::is_interruption) => Err(error),
            Err(error) => {
                log::warn!(
                    "a break will only be noticed by the next call, as on a channel with SHARECNV(0): {error}"
                );
                Ok(None)
            }
        }
    }

    fn hear(&self, link: Link, link_number: u64, reason: Reason, delay: &mut MQLONG) {
        if !self.monitor.is_current(link_number) {
            *delay = if reason.0 == MQRC_RECONNECTING { MQRD_NO_RECONNECT } else { *delay };
            return;
        }
        match reason.0 {
            MQRC_RECONNECTING => *delay = self.steer(link, link_number, *delay),
            MQRC_RECONNECTED => {
                self.monitor.reconnected(queue_manager_name(link));
                if self.monitor.has(Alert::Chores) {
                    self.attend(|_| Ok(()));
                }
            }
            _ if reason.is_quiesce() => {
                self.monitor.quiescing(reason);
                self.heed_quiesce();
            }
            _ if reason.is_failed_reconnection() => {
                let status = link.status(MQSTAT_TYPE_RECONNECTION_ERROR).unwrap_or_default();
                let why = if status.Reason == MQRC_NONE { reason } else { Reason(status.Reason) };
                self.monitor.emit(Event::ReconnectFailed {
                    reason: why,
                    object: field::read_optional(&status.ObjectName),
                });
                self.lose_link(link_number, Error::call("MQCB", reason));
            }
            _ if reason.ends_link() => self.lose_link(link_number, Error::call("MQCB", reason)),
            _ => self.monitor.emit(Event::Other { reason }),
        }
    }

    /// Returns the wait before MQ's next attempt, or tells it to leave the rest to this crate.
    fn steer(&self, link: Link, link_number: u64, proposed: MQLONG) -> MQLONG {
        let status = link.status(MQSTAT_TYPE_RECONNECTION).unwrap_or_default();
        let cause =
            if status.Reason == MQRC_NONE { Reason::CONNECTION_BROKEN } else { Reason(status.Reason) };
        let target = field::read_optional(&status.ObjectQMgrName);
        let rebalance = cause == Reason::Q_MGR_RECONNECT_REQUESTED || target.is_some();
        let proposed = Duration::from_millis(proposed.max(0) as u64);
        let wait = match self.options.retry {
            // A move gets one try even after a cancel, so that work in hand can finish.
            _ if rebalance && !self.monitor.is_interrupted() => Some(proposed),
            _ if self.cancel.is_cancelled() || self.has_impatient_caller() => None,
            _ if rebalance => Some(proposed),
            // MQ was given one host of the list, and would never try the others.
            _ if self.targets.len() > 1 => None,
            None => Some(proposed),
            Some(_) => self.monitor.with_schedule(
                || self.schedule(Phase::Reconnect),
                |schedule| {
                    schedule.record(&Error::call("MQCONNX", cause));
                    schedule.next(Instant::now()).map(|step| step.wait)
                },
            ),
        };
        self.monitor.forget_quiesce();
        match wait {
            Some(wait) => {
                self.monitor.reconnecting(cause, wait, target, rebalance);
                MQLONG::try_from(wait.as_millis()).unwrap_or(MQLONG::MAX)
            }
            None => {
                // Not `cause`, which after `endmqm -r` would read as a deliberate stop.
                self.lose_link(link_number, Error::call("MQCB", Reason::CONNECTION_BROKEN));
                MQRD_NO_RECONNECT
            }
        }
    }
}
