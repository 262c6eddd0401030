//! Hears MQ's events, and steers its reconnection.
//!
//! This runs on a thread of the library's, perhaps while a call is inside MQ, so it never takes a turn.

use std::sync::Arc;
use std::time::{Duration, Instant};

use mqi_sys::*;

use super::link::{Input, Retry};
use super::schedule::Phase;
use super::status::Status;
use crate::engine::{Core, Turn};
use crate::types::{Backoff, Error, ErrorKind, Event, Reason, Result, Verb, field};
use crate::verbs::{CallbackData, Link, Registration};

/// How far into an outage MQ's own reconnection may keep a call, which no deadline or token can reach there.
const LONGEST_HOLD: Duration = Duration::from_millis(500);

impl Core {
    pub(super) fn register_event_handler(&self, turn: &Turn<'_>) -> Result<Option<Registration>> {
        let (core, link, link_number) = (self.this.clone(), turn.link, turn.link_number);
        let registration = Registration::new(Arc::new(move |data| {
            if let (CallbackData::Event { reason, delay, .. }, Some(core)) = (data, core.upgrade()) {
                core.hear(link, link_number, reason, delay);
            }
        }));
        match link.register_event_handler(registration.0) {
            Ok(_) => Ok(Some(registration)),
            Err(error) if error.is_interruption() => Err(error),
            Err(error) => {
                self.status().mq_reconnects = false;
                turn.warn(error.meaning(
                    ErrorKind::Fatal,
                    "a break will only be noticed by the next call, as on a channel with SHARECNV(0)",
                ));
                Ok(None)
            }
        }
    }

    fn hear(&self, link: Link, link_number: u64, reason: Reason, delay: &mut MQLONG) {
        let report = |input| self.update(|status| status.report(link_number, input));
        // MQ reads the table again, which can change even during the delay. This crate's own attempt says what is wrong.
        if matches!(reason.0, MQRC_RECONNECTING | MQRC_RECONNECTED)
            && matches!(self.options.why_tls_is_off(), Ok(Some(_)))
        {
            *delay = MQRD_NO_RECONNECT;
            return report(Input::Lost(Error::call(Verb::MQCB, Reason::CONNECTION_BROKEN)));
        }
        if reason.0 == MQRC_RECONNECTING {
            let retry = proposed_retry(link, *delay);
            let wait = self
                .update(|status| status.is_current(link_number).then(|| self.steer(status, retry)).flatten());
            *delay =
                wait.map_or(MQRD_NO_RECONNECT, |wait| wait.as_millis().try_into().unwrap_or(MQLONG::MAX));
            return;
        }
        if !self.status().is_current(link_number) {
            return;
        }
        if reason.is_failed_reconnection() {
            let failure = link.status(MQSTAT_TYPE_RECONNECTION_ERROR).unwrap_or_default();
            self.status().outbox.tell(Event::ReconnectFailed {
                connection: self.number,
                reason: if failure.Reason == MQRC_NONE { reason } else { Reason(failure.Reason) },
                object: field::read_optional(&failure.ObjectName),
            });
        }
        match reason.0 {
            MQRC_RECONNECTED => report(Input::MqReconnected(queue_manager_name(link))),
            _ if reason.is_quiesce() => report(Input::Quiesce(reason)),
            _ if reason.ends_link() => report(Input::Lost(Error::call(Verb::MQCB, reason))),
            _ => self.report_other(reason),
        }
    }

    /// Gives the wait before MQ's next attempt, or `None` if this crate takes over.
    fn steer(&self, status: &mut Status, mut retry: Retry) -> Option<Duration> {
        status.mq_reconnects = true;
        let is_first = !status.link().is_mq_reconnecting();
        let so_far = if is_first { Duration::ZERO } else { status.last_break.elapsed() };
        let holds_call = status.answer_due().is_some() && self.can_take_over();
        let wait = if retry.rebalance && is_first {
            // A move always gets one try, even after a cancel, so that work in hand can finish.
            Some(if holds_call { retry.delay.min(LONGEST_HOLD) } else { retry.delay })
        } else if self.cancel.is_cancelled() || self.targets.len() > 1 {
            // With one host of several, MQ would never try the others.
            None
        } else if is_first && holds_call && self.options.retry.is_none() {
            // A blip is MQ's to bridge, since only that keeps a temporary queue's name.
            Some(retry.delay.min(Backoff::Exponential { first: LONGEST_HOLD, cap: LONGEST_HOLD }.draw(0)))
        } else if retry.rebalance || self.options.retry.is_none() {
            Some(retry.delay)
        } else {
            let schedule = status.schedule.get_or_insert_with(|| self.schedule(Phase::Reconnect));
            schedule.record(&Error::call(Verb::MQCONNX, retry.cause));
            let step = schedule.next(Instant::now());
            if let Some(step) = step.filter(|step| holds_call && so_far + step.wait > LONGEST_HOLD) {
                schedule.put_back(step);
            }
            step.map(|step| step.wait)
        };
        let Some(wait) = wait.filter(|wait| !holds_call || so_far + *wait <= LONGEST_HOLD) else {
            status.apply(Input::TakeOver);
            return None;
        };
        retry.delay = wait;
        status.apply(Input::MqRetrying(retry));
        Some(wait)
    }
}

fn proposed_retry(link: Link, milliseconds: MQLONG) -> Retry {
    let status = link.status(MQSTAT_TYPE_RECONNECTION).unwrap_or_default();
    let cause = if status.Reason == MQRC_NONE { Reason::CONNECTION_BROKEN } else { Reason(status.Reason) };
    let target = field::read_optional(&status.ObjectQMgrName);
    let rebalance = cause == Reason::Q_MGR_RECONNECT_REQUESTED || target.is_some();
    Retry { cause, delay: Duration::from_millis(milliseconds.max(0) as u64), target, rebalance }
}

/// MQSTAT needs no authority and no round trip, but local bindings lack it.
pub(super) fn queue_manager_name(link: Link) -> Option<String> {
    field::read_optional(&link.status(MQSTAT_TYPE_RECONNECTION).ok()?.ObjectName)
}
