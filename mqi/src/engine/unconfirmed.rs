//! Asynchronous puts, whose results come later from MQSTAT.

use mqi_sys::*;

use crate::engine::{Core, Effect, Wait};
use crate::types::{Error, ErrorKind, Reason, Result, Verb, field};
use crate::verbs::Link;

/// What became of a connection's asynchronous puts.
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
    InWork,
    /// `breaks` is the count of breaks at the first of them.
    Alone {
        breaks: u64,
    },
}

impl Unconfirmed {
    pub(crate) fn add(&mut self, in_work: bool, breaks: u64) -> Result<()> {
        match (*self, in_work) {
            (Self::None, true) => *self = Self::InWork,
            (Self::None, false) => *self = Self::Alone { breaks },
            (Self::InWork, true) | (Self::Alone { .. }, false) => {}
            _ => {
                return Err(Error::invalid(
                    "asynchronous puts inside and outside a transaction cannot overlap; commit, or call async_puts, first",
                ));
            }
        }
        Ok(())
    }

    /// Gives the first failure among the asynchronous puts of the unit of work.
    pub(super) fn confirm_work(&mut self, link: Link) -> Result<Option<Error>> {
        if *self != Self::InWork {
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
