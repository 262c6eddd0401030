//! Whether the connection has a usable link. Every change of that is decided by [`next`].

use std::time::Duration;

use crate::types::{Error, Reason, State, Verb};

#[derive(Clone, Debug)]
pub(super) enum LinkState {
    /// The first link is being made.
    Connecting(NewLink),
    Up,
    /// The administrator is stopping the queue manager or the channel.
    Quiescing(Reason),
    /// MQ's own reconnection is at work, and will keep the handles. `moving` marks a rebalance.
    MqReconnecting {
        moving: bool,
    },
    /// The link was given up, and the supervisor is making another.
    Recovering(NewLink),
    Ended(Error),
}

/// A link that is not yet open to calls.
#[derive(Clone, Debug)]
pub(super) enum NewLink {
    /// There is none, for this reason.
    Absent(Error),
    Restoring,
    MqReconnecting {
        moving: bool,
    },
}

/// A coming attempt to reconnect.
#[derive(Clone, Debug)]
pub(super) struct Retry {
    pub(super) cause: Reason,
    pub(super) delay: Duration,
    pub(super) target: Option<String>,
    pub(super) rebalance: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Input {
    /// MQCONNX has given a new link.
    Connected,
    /// Every object is open on the new link, which leads to this queue manager.
    Restored(Option<String>),
    MqRetrying(Retry),
    MqReconnected(Option<String>),
    /// This crate will not wait for MQ's own reconnection.
    TakeOver,
    Quiesce(Reason),
    /// A call has shown that the queue manager is not stopping after all.
    NoStop,
    Lost(Error),
    End(Error),
}

#[derive(Debug)]
pub(super) enum Action {
    /// An outage or a move begins. The unit of work and all cursors are lost.
    Break,
    /// Later news about the current link is stale.
    Retire,
    Announce(Retry),
    ReportBroken(Reason),
    ReportQuiescing(Reason),
    /// Calls go through, for the first time or again.
    Arrive {
        queue_manager: Option<String>,
        after: Option<Outage>,
    },
    End(Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outage {
    Failure,
    Move,
}

impl LinkState {
    pub(super) fn is_usable(&self) -> bool {
        matches!(self, Self::Up | Self::Quiescing(_))
    }

    /// Whether a call that MQ does not answer shows silence, and not just an outage.
    pub(super) fn should_answer(&self) -> bool {
        self.is_usable() || matches!(self, Self::Recovering(NewLink::Restoring) | Self::Ended(_))
    }

    pub(super) fn is_mq_reconnecting(&self) -> bool {
        use NewLink::MqReconnecting as New;
        matches!(
            self,
            Self::MqReconnecting { .. } | Self::Connecting(New { .. }) | Self::Recovering(New { .. })
        )
    }

    /// Why there is no link whose handles are worth using, now or once MQ has reconnected it.
    pub(super) fn loss(&self) -> Option<&Error> {
        match self {
            Self::Connecting(NewLink::Absent(error))
            | Self::Recovering(NewLink::Absent(error))
            | Self::Ended(error) => Some(error),
            _ => None,
        }
    }

    pub(super) fn to_public(&self) -> State {
        match self {
            Self::Up => State::Connected,
            Self::Quiescing(_) => State::Quiescing,
            Self::Connecting(_) | Self::MqReconnecting { .. } | Self::Recovering(_) => State::Reconnecting,
            Self::Ended(_) => State::Ended,
        }
    }
}

pub(super) fn next(state: LinkState, input: Input) -> (LinkState, Vec<Action>) {
    use LinkState::{Connecting, Ended, MqReconnecting, Quiescing, Recovering, Up};
    let arrive = |queue_manager, after| Action::Arrive { queue_manager, after };
    let recover = |cause| Recovering(NewLink::Absent(cause));
    let (next, mut actions) = match (&state, input) {
        (Ended(_), _) => return (state, vec![]),
        (_, Input::End(error)) => (Ended(error.clone()), vec![Action::Retire, Action::End(error)]),

        (Connecting(NewLink::Restoring), Input::Restored(name)) => (Up, vec![arrive(name, None)]),
        (Recovering(NewLink::Restoring), Input::Restored(name)) => {
            (Up, vec![arrive(name, Some(Outage::Failure))])
        }
        (
            Connecting(NewLink::MqReconnecting { moving }) | Recovering(NewLink::MqReconnecting { moving }),
            Input::Restored(_),
        ) => (MqReconnecting { moving: *moving }, vec![]),
        (Connecting(link), input) => return (Connecting(link.after(input)), vec![]),
        (Recovering(link), input) => return (Recovering(link.after(input)), vec![]),

        (_, Input::MqRetrying(retry)) => {
            (MqReconnecting { moving: retry.rebalance }, vec![Action::Announce(retry)])
        }
        (MqReconnecting { moving }, Input::MqReconnected(name)) => {
            (Up, vec![arrive(name, Some(if *moving { Outage::Move } else { Outage::Failure }))])
        }
        // The events before this one were missed, but the work is lost all the same.
        (_, Input::MqReconnected(name)) => (Up, vec![Action::Break, arrive(name, Some(Outage::Failure))]),
        // MQ's cause is left out, since after `endmqm -r` it would read as a stop.
        (_, Input::TakeOver) => {
            (recover(Error::call(Verb::MQCB, Reason::CONNECTION_BROKEN)), vec![Action::Retire])
        }

        (Up, Input::Quiesce(reason)) => (Quiescing(reason), vec![Action::ReportQuiescing(reason)]),
        (Quiescing(_), Input::NoStop) => (Up, vec![]),
        // A break that follows a quiesce is the end of that stop.
        (Quiescing(reason), Input::Lost(error)) => {
            (recover(Error::call(error.failed_verb().unwrap_or(Verb::MQCB), *reason)), vec![Action::Retire])
        }
        (_, Input::Lost(error)) => {
            let reason = error.reason().unwrap_or(Reason::CONNECTION_BROKEN);
            let report = if reason.is_stop() { Action::ReportQuiescing } else { Action::ReportBroken };
            (recover(error), vec![Action::Retire, report(reason)])
        }
        (_, Input::Connected | Input::Restored(_) | Input::Quiesce(_) | Input::NoStop) => {
            return (state, vec![]);
        }
    };
    if state.is_usable() && !next.is_usable() {
        actions.insert(0, Action::Break);
    }
    (next, actions)
}

impl NewLink {
    fn after(&self, input: Input) -> Self {
        match (self, input) {
            (_, Input::Connected) => Self::Restoring,
            (Self::Absent(_), _) => self.clone(),
            (_, Input::MqRetrying(retry)) => Self::MqReconnecting { moving: retry.rebalance },
            (_, Input::MqReconnected(_)) => Self::Restoring,
            (_, Input::TakeOver) => Self::Absent(Error::call(Verb::MQCB, Reason::CONNECTION_BROKEN)),
            (_, Input::Quiesce(reason)) => Self::Absent(Error::call(Verb::MQCB, reason)),
            (_, Input::Lost(error)) => Self::Absent(error),
            (_, Input::Restored(_) | Input::NoStop | Input::End(_)) => self.clone(),
        }
    }
}

#[cfg(test)]
mod tests;
