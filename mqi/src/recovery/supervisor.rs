//! Builds a connection's links: the first, and one after each outage that MQ does not bridge.

use std::time::{Duration, Instant};

use mqi_sys::*;

use super::schedule::{Clock, Phase, Step};
use super::{Core, Limit, Schedule, Session, Work};
use crate::attributes::{self, QUEUE_MANAGER_ID};
use crate::events::Alert;
use crate::verbs::{Link, ObjectName};
use crate::{Cancel, Error, ErrorKind, Reason, Reconnect, Result, field};

impl Clock for Cancel {
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn sleep(&self, duration: Duration) -> Result<()> {
        if self.wait(duration) { Err(Error::cancelled()) } else { Ok(()) }
    }
}

impl Core {
    pub(super) fn connect_first(&self) -> Result<()> {
        let unconnected = Error::new(ErrorKind::Unreachable, "not connected");
        let announce = |step: Step, last: &Error| {
            if last.kind() != ErrorKind::Unreachable {
                log::warn!("{last}; next attempt in {:?}", step.wait);
            }
        };
        self.schedule(Phase::FirstConnect)
            .run(&self.cancel, unconnected, announce, |host| self.establish(host))
            .map_err(|error| error.on(self.options.queue_manager.trim()))
            .inspect_err(|error| _ = self.end(error.clone()))
    }

    pub(super) fn schedule(&self, phase: Phase) -> Schedule {
        let policy = match self.options.reconnect {
            Reconnect::Disabled => self.policy().connect(Limit::None).retries_per_host(0),
            _ => self.policy(),
        };
        let names = self
            .targets
            .iter()
            .map(|target| target.as_deref().unwrap_or("the configured channel").to_owned());
        policy.schedule(phase, names.collect())
    }

    /// Reports that a link is of no further use. The first report starts the recovery.
    pub(crate) fn lose_link(&self, link_number: u64, cause: Error) {
        if let Some(cause) = self.monitor.link_lost(link_number, cause) {
            let started = self.in_background("mqi-recover", |core| {
                if let Err(error) = core.recover(cause) {
                    core.end(error);
                }
            });
            if let Err(error) = started {
                self.end(error);
            }
        }
    }

    /// Gives up the current link, whatever the error, because only a new one is sure to be clean.
    pub(crate) fn abandon_link(&self, cause: Error) {
        self.lose_link(self.monitor.link_number(), cause);
    }

    fn recover(&self, cause: Error) -> Result<()> {
        // A queue manager that is quiescing waits for this disconnect, so it comes before any waiting.
        if let Err(error) = self.drop_link() {
            log::debug!("while releasing the old connection: {error}");
        }
        if cause.reason().is_some_and(Reason::is_stop) && !self.policy().wait_for_restart {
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
        let reason = cause.reason().unwrap_or(Reason::CONNECTION_BROKEN);
        let announce = |step: Step, last: &Error| {
            self.monitor.note_error(last);
            self.monitor.reconnecting(reason, step.wait, self.targets[step.host].clone(), false);
        };
        // If MQ's reconnection was following the policy, what it used up stays used.
        let schedule = self.monitor.take_schedule().unwrap_or_else(|| self.schedule(Phase::Reconnect));
        schedule.run(&self.cancel, cause, announce, |host| self.establish(host))
    }

    pub(super) fn drop_link(&self) -> Result<()> {
        self.turn(false).disconnect()
    }

    fn establish(&self, host: usize) -> Result<()> {
        let link = self.attempt(host)?;
        let mut session = self.turn(false);
        self.do_chores(&mut session);
        session.link = link;
        session.link_number = self.monitor.new_link();
        self.restore(&mut session).map_err(|error| {
            drop(session.disconnect());
            match error.reason() {
                Some(Reason::BACKED_OUT | Reason::CALL_INTERRUPTED) => {
                    error.meaning(ErrorKind::Transient, "the new connection broke too")
                }
                _ => error,
            }
        })
    }

    fn restore(&self, session: &mut Session) -> Result<()> {
        let link = session.link;
        session.event_handler = self.listen(link, session.link_number)?;
        if self.options.reconnect == Reconnect::SameQueueManager {
            self.insist_on_home(link)?;
        }
        let losses = session.objects.restore(link, &mut session.handles)?;
        let asked_for =
            Some(self.options.queue_manager.trim()).filter(|name| !name.is_empty() && !name.starts_with('*'));
        self.monitor.link_up(queue_manager_name(link).or(asked_for.map(str::to_owned)), losses)
    }

    /// Names need not be unique, so this compares identifiers.
    fn insist_on_home(&self, link: Link) -> Result<()> {
        let identifier = attributes::inquire_once(link, &ObjectName::QUEUE_MANAGER, QUEUE_MANAGER_ID)?;
        let home = self.home.get_or_init(|| identifier.clone());
        if *home == identifier {
            return Ok(());
        }
        let explanation = format_args!("reached {identifier}, but the connection belongs to {home}");
        Err(Error::call("MQCONNX", Reason(MQRC_RECONNECT_QMID_MISMATCH))
            .meaning(ErrorKind::Transient, explanation))
    }

    /// Lets an idle connection leave a queue manager that is quiescing, once its unit of work has ended.
    ///
    /// It makes a call rather than trust the event, because after `endmqm -r` MQ reconnects instead.
    pub(crate) fn heed_quiesce(&self) {
        if self.monitor.has(Alert::Quiescing) {
            self.attend(|session| match session.work {
                Work::Idle => {
                    let (handle, _) = session
                        .link
                        .open(&ObjectName::QUEUE_MANAGER, MQOO_INQUIRE | MQOO_FAIL_IF_QUIESCING)?;
                    session.link.close(handle, MQCO_NONE).map(drop)
                }
                _ => Ok(()),
            });
        }
    }

    /// Does any chores, then `job`, on another thread.
    pub(super) fn attend(&self, job: fn(&mut Session) -> Result<()>) {
        let started = self.in_background("mqi-attend", move |core| {
            let mut session = core.turn(false);
            core.do_chores(&mut session);
            if !core.monitor.has(Alert::Down)
                && let Err(error) = job(&mut session)
            {
                drop(core.judge(&mut session, super::Effect::Repeatable, error));
            }
        });
        if let Err(error) = started {
            log::warn!("{error}");
        }
    }
}

/// MQSTAT needs no authority and no round trip, but local bindings lack it.
pub(super) fn queue_manager_name(link: Link) -> Option<String> {
    field::read_optional(&link.status(MQSTAT_TYPE_RECONNECTION).ok()?.ObjectName)
}
