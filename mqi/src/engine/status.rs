//! All that is known about a connection. Its lock is never held around a call to MQ, a log line or a handler.

use std::time::Instant;

use super::chores::Chore;
use super::delivery::Delivery;
use super::events::Outbox;
use super::line::Line;
use super::link::{self, Action, Input, LinkState, NewLink, Outage, Retry};
use super::patience::Sharing;
use super::schedule::Schedule;
use super::work::{Owner, Work};
use crate::types::{Error, ErrorKind, Event, Health, Result, State, Verb};

pub(super) struct Status {
    link: LinkState,
    /// Tells news about the current link from news about earlier ones.
    pub(super) link_number: u64,
    /// How many outages and moves have begun. It rises before any call can reach the next queue manager.
    pub(super) breaks: u64,
    pub(super) last_break: Instant,
    /// The counts and names. The state and the silence are filled in by `Core::health`.
    pub(super) health: Health,
    /// The outage's progress, while MQ's own reconnection follows the application's policy.
    pub(super) schedule: Option<Schedule>,
    /// Whether the link asked for MQ's own reconnection, or MQ has been seen to try it.
    pub(super) mq_reconnects: bool,

    pub(super) session: Line,
    /// When the call that is inside MQ should have been answered.
    pub(super) answer_due: Option<Instant>,
    pub(super) sharing: Sharing,

    pub(super) unit_of_work: Line,
    pub(super) owner: Option<Owner>,
    pub(super) work: Work,

    pub(super) delivery: Delivery,
    pub(super) chores: Vec<Chore>,
    pub(super) is_doing_chores: bool,
    pub(super) has_supervisor: bool,
    /// Until when a close waits for the disconnect, and what it then returns. The disconnect overwrites both.
    pub(super) closing: Option<(Instant, Result<()>)>,
    pub(super) is_disconnected: bool,
    pub(super) outbox: Outbox,
}

impl Status {
    pub(super) fn new(connection: u64) -> Self {
        Self {
            link: LinkState::Connecting(NewLink::Absent(Error::new(ErrorKind::Unreachable, "not connected"))),
            link_number: 0,
            breaks: 0,
            last_break: Instant::now(),
            health: Health {
                connection,
                state: State::Reconnecting,
                queue_manager: None,
                connection_id: None,
                reconnects: 0,
                rebalances: 0,
                attempts: 0,
                dropped_events: 0,
                last_error: None,
                unanswered: None,
                is_silent: false,
            },
            schedule: None,
            mq_reconnects: false,
            session: Line::default(),
            answer_due: None,
            sharing: Sharing::default(),
            unit_of_work: Line::default(),
            owner: None,
            work: Work::Empty,
            delivery: Delivery::default(),
            chores: Vec::new(),
            is_doing_chores: false,
            has_supervisor: false,
            closing: None,
            is_disconnected: false,
            outbox: Outbox::new(),
        }
    }

    pub(super) fn link(&self) -> &LinkState {
        &self.link
    }

    pub(super) fn ending(&self) -> Option<Error> {
        if let LinkState::Ended(error) = &self.link { Some(error.clone()) } else { None }
    }

    pub(super) fn is_current(&self, link_number: u64) -> bool {
        self.link_number == link_number && self.link.loss().is_none()
    }

    /// When MQ should have answered the call that it has. MQCTL is not late while it waits for a consumer.
    pub(super) fn answer_due(&self) -> Option<Instant> {
        self.delivery.callback.as_ref().map_or(self.answer_due, |callback| callback.answer_due)
    }

    /// Applies news about one link, unless it has been replaced.
    pub(super) fn report(&mut self, link_number: u64, input: Input) {
        if self.link_number == link_number {
            self.apply(input);
        }
    }

    /// The only place where the link's state changes.
    pub(super) fn apply(&mut self, input: Input) {
        let (state, actions) = link::next(self.link.clone(), input);
        self.link = state;
        let connection = self.health.connection;
        for action in actions {
            match action {
                Action::Break => {
                    self.breaks += 1;
                    self.last_break = Instant::now();
                    self.work.lose();
                }
                Action::Retire => {
                    self.link_number += 1;
                    self.health.last_error = self.link.loss().cloned();
                }
                Action::Announce(retry) => {
                    let failure = (!retry.rebalance).then(|| Error::call(Verb::MQCB, retry.cause));
                    self.announce(retry, failure);
                }
                Action::ReportBroken(reason) => self.outbox.tell(Event::Broken { connection, reason }),
                Action::ReportQuiescing(reason) => self.outbox.tell(Event::Quiescing { connection, reason }),
                Action::Arrive { queue_manager, after } => {
                    (self.schedule, self.health.connection_id) = (None, None);
                    self.health.queue_manager.clone_from(&queue_manager);
                    match after {
                        None => continue,
                        Some(Outage::Failure) => self.health.reconnects += 1,
                        Some(Outage::Move) => self.health.rebalances += 1,
                    }
                    self.outbox.tell(Event::Reconnected { connection, queue_manager });
                }
                Action::End(error) => {
                    if error.kind() != ErrorKind::Closed {
                        self.outbox.tell(Event::Ended { connection, error });
                    }
                    self.outbox.close();
                }
            }
        }
    }

    /// Counts and reports a coming attempt of either layer. `failure` is what made it necessary.
    pub(super) fn announce(&mut self, retry: Retry, failure: Option<Error>) {
        if self.ending().is_none() {
            let Retry { cause, delay, target, rebalance } = retry;
            self.health.attempts += 1;
            self.health.last_error = failure.clone().or(self.health.last_error.take());
            let connection = self.health.connection;
            let failure = failure.filter(|failure| !failure.is(cause));
            self.outbox.tell(Event::Reconnecting { connection, cause, delay, target, rebalance, failure });
        }
    }
}
