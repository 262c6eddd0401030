//! Asynchronous puts, whose results come later from MQSTAT.

use mqi_sys::*;

use crate::engine::{Core, Effect, Wait};
use crate::types::{Error, ErrorKind, Reason, Result, Verb, field};
use crate::verbs::Link;

/// What became of a connection's asynchronous puts.
#[doc(alias = "MQSTS")]
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AsyncPuts {
    /// How many succeeded.
    pub succeeded: u32,
    /// How many succeeded with a warning.
    pub warned: u32,
    /// How many failed.
    pub failed: u32,
    /// The first failure, or else the first warning.
    pub first_problem: Option<Error>,
}

/// MQ keeps one count for a connection, so puts inside and outside a transaction cannot both be outstanding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unconfirmed {
    None,
    /// MQ fails the commit for a failed put only if its message is persistent.
    InWork {
        are_persistent: bool,
    },
    /// A commit has confirmed them, but they are still in MQ's count.
    Committed,
    /// `breaks` is the count of breaks at the first of them.
    Alone {
        breaks: u64,
    },
}

impl Unconfirmed {
    /// Notes a put that is to be asynchronous, and says whether it may be.
    pub(crate) fn add(&mut self, link: Link, put: Self) -> Result<bool> {
        *self = match (*self, put) {
            (Self::Committed, Self::Alone { .. }) => collect(link).map(|_| put)?,
            (Self::None | Self::Committed, _)
            | (Self::InWork { are_persistent: true }, Self::InWork { .. }) => put,
            (Self::InWork { .. }, Self::InWork { .. }) | (Self::Alone { .. }, Self::Alone { .. }) => *self,
            _ => return Ok(false),
        };
        Ok(true)
    }

    /// Commits, unless an asynchronous put of the unit of work has failed. The inner error is that failure.
    pub(super) fn commit(&mut self, link: Link) -> Result<Result<Reason>> {
        if *self != (Self::InWork { are_persistent: true }) {
            return self
                .confirm_work(link)?
                .map_or_else(|| link.commit().map(Ok), |failure| Ok(Err(failure)));
        }
        match link.commit() {
            Err(error) if error.is(Reason::BACKED_OUT) => {
                self.confirm_work(link).ok().flatten().map(Err).ok_or(error)
            }
            outcome => outcome.inspect(|_| *self = Self::Committed).map(Ok),
        }
    }

    /// Gives the first failure among the asynchronous puts of the unit of work.
    pub(super) fn confirm_work(&mut self, link: Link) -> Result<Option<Error>> {
        if !matches!(self, Self::InWork { .. }) {
            return Ok(None);
        }
        *self = Self::None;
        let puts = if link.is_connected() { collect(link)? } else { AsyncPuts::default() };
        Ok(puts.first_problem.filter(|_| puts.failed > 0))
    }
}

/// MQ resets its counts with each call.
fn collect(link: Link) -> Result<AsyncPuts> {
    let status = link.status(MQSTAT_TYPE_ASYNC_ERROR)?;
    let problem = || Error::call(Verb::MQPUT, Reason(status.Reason)).on(field::read(&status.ObjectName));
    Ok(AsyncPuts {
        succeeded: status.PutSuccessCount.max(0) as u32,
        warned: status.PutWarningCount.max(0) as u32,
        failed: status.PutFailureCount.max(0) as u32,
        first_problem: (status.Reason != MQRC_NONE || status.PutFailureCount > 0).then(problem),
    })
}

impl Core {
    pub(crate) fn async_puts(&self) -> Result<AsyncPuts> {
        self.call(Effect::Repeatable, &Wait::new(), |turn| {
            let Unconfirmed::Alone { breaks } = turn.unconfirmed else { return Ok(AsyncPuts::default()) };
            let puts = collect(turn.link)?;
            turn.unconfirmed = Unconfirmed::None;
            if breaks != self.breaks() {
                return Err(Error::new(
                    ErrorKind::OutcomeUnknown,
                    "the connection broke, so asynchronous puts may be lost",
                ));
            }
            Ok(puts)
        })
    }
}
