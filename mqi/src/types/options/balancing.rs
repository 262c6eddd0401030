use std::time::Duration;

use mqi_sys::*;

use crate::types::{Error, Result};

const LONGEST_TIMEOUT_SECONDS: u64 = 999_999_999;

/// When a uniform cluster may move this application to another queue manager (MQBNO). Needs MQ 9.2.4.
///
/// These settings replace the `Application` stanzas of `mqclient.ini` as a whole, except that
/// [`BalanceTimeout::Default`] is still taken from them.
///
/// ```
/// # let stub = mqi_stub::Cluster::uniform(2)?;
/// # let options = stub.connect_options();
/// let between_replies = mqi::Balancing::request_reply().timeout(std::time::Duration::from_secs(40));
/// let conn = options.reconnect(mqi::Reconnect::AnyQueueManager).balancing(between_replies).connect()?;
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[doc(alias = "MQBNO")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[must_use]
pub struct Balancing {
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pattern: Pattern,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    timeout: Option<BalanceTimeout>,
    ignore_transactions: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
enum Pattern {
    #[default]
    Simple,
    RequestReply,
}

/// How long a move waits for a good moment before it is forced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BalanceTimeout {
    /// As `mqclient.ini` says, else 10 seconds.
    #[default]
    Default,
    /// Move at once, whatever the application is doing.
    Immediate,
    /// Never force a move.
    Never,
    /// Force the move after this long: whole seconds, up to 999,999,999.
    After(Duration),
}

impl From<Duration> for BalanceTimeout {
    fn from(duration: Duration) -> Self {
        Self::After(duration)
    }
}

impl Balancing {
    /// Movable at any moment outside a unit of work. The timeout is [`BalanceTimeout::Default`].
    #[doc(alias = "MQBNO_BALTYPE_SIMPLE")]
    pub fn simple() -> Self {
        Self::default()
    }

    /// Not moved while a reply is due, that is, until each put has been matched by a get or has expired.
    ///
    /// The timeout is [`BalanceTimeout::Never`], since a forced move fails every request that is in flight.
    #[doc(alias = "MQBNO_BALTYPE_REQREP")]
    pub fn request_reply() -> Self {
        Self { pattern: Pattern::RequestReply, ..Self::default() }
    }

    /// Sets how long a move waits. Make it at least as long as a request's expiry.
    #[doc(alias = "MQBNO_TIMEOUT")]
    pub fn timeout(self, timeout: impl Into<BalanceTimeout>) -> Self {
        Self { timeout: Some(timeout.into()), ..self }
    }

    /// Lets a move back out an open unit of work rather than wait for it.
    #[doc(alias = "MQBNO_OPTIONS_IGNORE_TRANS")]
    pub fn ignore_transactions(self) -> Self {
        Self { ignore_transactions: true, ..self }
    }

    pub(crate) fn is_request_reply(&self) -> bool {
        self.pattern == Pattern::RequestReply
    }

    fn effective_timeout(&self) -> BalanceTimeout {
        self.timeout.unwrap_or(if self.is_request_reply() {
            BalanceTimeout::Never
        } else {
            BalanceTimeout::Default
        })
    }

    pub(crate) fn explicit_timeout(&self) -> Option<Duration> {
        if let Some(BalanceTimeout::After(timeout)) = self.timeout { Some(timeout) } else { None }
    }

    pub(crate) fn to_mqbno(self) -> Result<MQBNO> {
        Ok(MQBNO {
            ApplType: if self.is_request_reply() { MQBNO_BALTYPE_REQREP } else { MQBNO_BALTYPE_SIMPLE },
            Options: if self.ignore_transactions { MQBNO_OPTIONS_IGNORE_TRANS } else { MQBNO_OPTIONS_NONE },
            Timeout: match self.effective_timeout() {
                BalanceTimeout::Default => MQBNO_TIMEOUT_AS_DEFAULT,
                BalanceTimeout::Immediate => MQBNO_TIMEOUT_IMMEDIATE,
                BalanceTimeout::Never => MQBNO_TIMEOUT_NEVER,
                BalanceTimeout::After(time) => {
                    whole_seconds("balancing timeout", time, LONGEST_TIMEOUT_SECONDS)?
                }
            },
            ..MQBNO::DEFAULT
        })
    }
}

pub(crate) fn whole_seconds(what: &str, duration: Duration, limit: u64) -> Result<MQLONG> {
    match MQLONG::try_from(duration.as_secs()) {
        Ok(seconds) if duration.subsec_nanos() == 0 && duration.as_secs() <= limit => Ok(seconds),
        _ => Err(Error::invalid(format_args!(
            "the {what} is {duration:?}; MQ takes whole seconds, up to {limit}"
        ))),
    }
}
