//! Makes a connection's links: the first, and one after each outage that MQ does not bridge.

use std::time::{Duration, Instant};

use mqi_sys::*;

use super::link::{Input, Retry};
use super::listener::queue_manager_name;
use super::schedule::{Clock, Phase, Schedule, Step};
use crate::engine::{Core, Session, Turn};
use crate::types::{
    Cancel, Error, ErrorKind, Event, Limit, MessageId, Reason, Reconnect, Result, Verb, field,
};
use crate::verbs::{Link, ObjectName};

impl Clock for Cancel {
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn sleep(&self, duration: Duration) -> Result<()> {
        if self.wait(duration) { Err(Error::cancelled()) } else { Ok(()) }
    }
}

impl Core {
    pub(super) fn connect_first(&self, on_retry: &dyn Fn(&Error)) -> Result<()> {
        let unconnected = Error::new(ErrorKind::Unreachable, "not connected");
        let announce = |step: Step, last: &Error| {
            if last.kind() != ErrorKind::Unreachable {
                log::warn!("{last}; next attempt in {:?}", step.wait);
                on_retry(last);
            }
        };
        self.schedule(Phase::FirstConnect)
            .run(&self.cancel, unconnected, announce, |host| self.establish(host))
            .map_err(|error| error.on(self.options.queue_manager.trim()))
            .inspect_err(|error| self.end(error.clone()))
    }

    pub(super) fn schedule(&self, phase: Phase) -> Schedule {
        let policy = match self.options.reconnect {
            Reconnect::Disabled => self.policy().connect(Limit::None).retries_per_host(0),
            _ => self.policy(),
        };
        let names =
            self.targets.iter().map(|target| target.clone().unwrap_or_else(|| self.options.channel_source()));
        Schedule::new(policy, phase, names.collect(), Instant::now())
    }

    pub(super) fn recover(&self, cause: Error) -> Result<()> {
        // A queue manager that is quiescing waits for this disconnect, so it comes before any waiting.
        let disconnected = self.own_turn().disconnect();
        if let Err(error) = disconnected {
            log::debug!("while releasing the old connection: {error}");
        }
        let reason = cause.reason().unwrap_or(Reason::CONNECTION_BROKEN);
        if reason.is_stop() && self.obeys_stop() {
            return Err(
                cause.meaning(ErrorKind::Stopped, "the administrator stopped the queue manager or channel")
            );
        }
        if self.options.reconnect == Reconnect::Disabled {
            return Err(
                cause.meaning(ErrorKind::Unreachable, "the connection is lost, and reconnection is disabled")
            );
        }
        if self.cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        let announce = |step: Step, last: &Error| {
            let retry = Retry {
                cause: reason,
                delay: step.wait,
                target: self.targets[step.host].clone(),
                rebalance: false,
            };
            self.update(|status| status.announce(retry, Some(last.clone())));
        };
        // If MQ's reconnection was following the policy, what it used up stays used.
        let schedule = self.status().schedule.take();
        schedule.unwrap_or_else(|| self.schedule(Phase::Reconnect)).run(
            &self.cancel,
            cause,
            announce,
            |host| self.establish_again(host).map_err(|error| error.on(self.options.queue_manager.trim())),
        )
    }

    /// The table has worked before. If it cannot be read now, it is probably being written.
    fn establish_again(&self, host: usize) -> Result<()> {
        let before = self.options.table_fault();
        self.establish(host).map_err(|error| {
            let may_be_the_tables = error
                .reason()
                .is_none_or(|Reason(reason)| matches!(reason, MQRC_Q_MGR_NAME_ERROR | MQRC_CCDT_URL_ERROR));
            let is_final = matches!(error.kind(), ErrorKind::Fatal | ErrorKind::InvalidInput);
            match before.or_else(|| self.options.table_fault()) {
                Some(fault) if may_be_the_tables && is_final => error.meaning(ErrorKind::Transient, fault),
                _ => error,
            }
        })
    }

    /// MQ's own reconnection absorbs a stop that is part of a restart. So only with that on is a stop known to be
    /// meant for this connection.
    fn obeys_stop(&self) -> bool {
        let options = &self.options;
        let mq_reconnects = self.status().mq_reconnects;
        !self.policy().wait_for_restart
            && (options.obey_every_stop
                || options.reconnect == Reconnect::Disabled
                || mq_reconnects && self.configured.as_deref() != Some("disabled"))
    }

    pub(crate) fn may_be_reconnected_by_mq(&self) -> bool {
        self.status().mq_reconnects || matches!(self.configured.as_deref(), Some("yes" | "qmgr"))
    }

    fn stays_home(&self) -> bool {
        match self.options.reconnect {
            Reconnect::AsConfigured => self.configured.as_deref() == Some("qmgr"),
            asked => asked == Reconnect::SameQueueManager,
        }
    }

    /// Whether this crate knows where MQ's own reconnection would be allowed to go, and so can stand in for it.
    pub(super) fn can_take_over(&self) -> bool {
        self.options.reconnect != Reconnect::AsConfigured
            || self.options.names_one_queue_manager()
            || matches!(self.configured.as_deref(), Some("yes" | "qmgr"))
    }

    fn establish(&self, host: usize) -> Result<()> {
        let (link, asked_to_reconnect) = self.attempt(host)?;
        let mut turn = self.own_turn();
        turn.do_chores();
        turn.link = link;
        turn.link_number = self.change(|status| {
            status.mq_reconnects |= asked_to_reconnect;
            status.link_number += 1;
            status.apply(Input::Connected);
            status.link_number
        });
        self.restore(&mut turn).map_err(|error| {
            turn.lose_link(error.clone());
            _ = turn.disconnect();
            match error.reason() {
                Some(Reason::BACKED_OUT | Reason::CALL_INTERRUPTED) => {
                    error.meaning(ErrorKind::Transient, "the new connection broke too")
                }
                _ => error,
            }
        })
    }

    fn restore(&self, turn: &mut Turn<'_>) -> Result<()> {
        turn.event_handler = self.register_event_handler(turn)?;
        let Session { link, objects, handles, .. } = &mut **turn;
        if self.stays_home() {
            self.insist_on_home(*link)?;
        }
        for object in objects.iter_mut() {
            // Reported even if this link fails too, since the next one starts from the new names.
            if let Some(loss) = object.restore(*link, handles, self.number)? {
                if let (Event::NotRestored { error, .. }, true) = (&loss, object.has_consumer()) {
                    self.change(|status| status.delivery.fail(error.clone()));
                }
                self.status().outbox.tell(loss);
            }
        }
        let asked_for = self.options.names_one_queue_manager().then(|| self.options.queue_manager.trim());
        let name = queue_manager_name(*link).or(asked_for.map(str::to_owned));
        self.change(|status| {
            status.apply(Input::Restored(name));
            status.health.connection_id = Some(link.id).filter(|id| *id != MessageId::NONE);
            status.outbox.keep_warnings(
                (link.warning != Reason::NONE).then(|| Error::call(Verb::MQCONNX, link.warning)),
            );
            status.link().loss().cloned().map_or(Ok(()), Err)
        })
    }

    /// Names need not be unique, so this compares identifiers.
    fn insist_on_home(&self, link: Link) -> Result<()> {
        let mut identifier = [b' '; MQ_Q_MGR_IDENTIFIER_LENGTH as usize];
        link.with_open(&ObjectName::QUEUE_MANAGER, MQOO_INQUIRE, |handle| {
            link.inquire(handle, MQCA_Q_MGR_IDENTIFIER, &mut [], &mut identifier)
        })?;
        let identifier = field::read(&identifier);
        let home = self.home.get_or_init(|| identifier.to_string());
        if *home == identifier {
            return Ok(());
        }
        let explanation = format_args!("reached {identifier}, but the connection belongs to {home}");
        Err(Error::call(Verb::MQCONNX, Reason(MQRC_RECONNECT_QMID_MISMATCH))
            .meaning(ErrorKind::Transient, explanation))
    }
}
