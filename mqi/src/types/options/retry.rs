use std::time::Duration;

use crate::types::{Error, Result};

/// When to stop trying. A retry is one more pass over the host list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// No retry: a first connect makes one pass, and a broken connection is not recovered.
    None,
    /// This many retries.
    Retries(u32),
    /// Retries until this long after the start.
    Deadline(Duration),
    /// No limit.
    Forever,
}

/// The wait before an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case", deny_unknown_fields)
)]
#[non_exhaustive]
pub enum Backoff {
    /// Always this long.
    Fixed(#[cfg_attr(feature = "serde", serde(with = "super::duration"))] Duration),
    /// Growing by half each time. Each wait is drawn from the upper half of its range, so that clients spread out.
    Exponential {
        /// The upper bound of the first wait.
        #[cfg_attr(feature = "serde", serde(with = "super::duration"))]
        first: Duration,
        /// The upper bound of any wait.
        #[cfg_attr(feature = "serde", serde(with = "super::duration"))]
        cap: Duration,
    },
}

impl Backoff {
    pub(crate) const DEFAULT: Self =
        Self::Exponential { first: Duration::from_millis(25), cap: Duration::from_secs(5) };

    /// The wait after `earlier` waits, drawn at random.
    pub(crate) fn draw(self, earlier: u64) -> Duration {
        self.wait(earlier, getrandom::u32().map_or(0.5, |random| f64::from(random) / f64::from(u32::MAX)))
    }

    /// The wait after `earlier` waits. `draw` is from 0 to 1.
    pub(crate) fn wait(self, earlier: u64, draw: f64) -> Duration {
        match self {
            Self::Fixed(wait) => wait,
            Self::Exponential { first, cap } => {
                let grown = first.as_secs_f64() * 1.5_f64.powf(earlier as f64);
                Duration::try_from_secs_f64(grown.min(cap.as_secs_f64()) * (1.0 + draw) / 2.0).unwrap_or(cap)
            }
        }
    }
}

/// How connecting is retried.
///
/// Each pass starts at the top of the host list. The first attempt is made at once, as is the move to the next
/// host; every other attempt waits for the [`Backoff`]. Bad credentials or configuration are never retried.
///
/// By default a first connect tries each host once, and a broken connection is retried for 30 minutes, with
/// waits that grow from 25 ms to 5 s and 30 s for each attempt.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// use mqi::{Limit, RetryPolicy};
///
/// let never_give_up = RetryPolicy::new().connect(Limit::Forever).reconnect(Limit::Forever);
/// let conn = options.retry(never_give_up).connect()?;
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[must_use]
pub struct RetryPolicy {
    pub(crate) connect: Limit,
    pub(crate) reconnect: Limit,
    pub(crate) retries_per_host: u32,
    #[cfg_attr(feature = "serde", serde(with = "super::duration"))]
    pub(crate) attempt_timeout: Duration,
    pub(crate) wait_for_restart: bool,
    pub(crate) backoff: Backoff,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self {
            connect: Limit::None,
            reconnect: Limit::Deadline(Duration::from_secs(30 * 60)),
            retries_per_host: 0,
            backoff: Backoff::DEFAULT,
            attempt_timeout: Duration::from_secs(30),
            wait_for_restart: false,
        }
    }
}

impl RetryPolicy {
    /// The default policy.
    pub fn new() -> Self {
        Self::default()
    }

    /// For an active and standby pair: 1 connect retry, 5 reconnect retries and 20 retries per host, 3 s apart.
    pub fn ha_pair() -> Self {
        Self::new()
            .connect(Limit::Retries(1))
            .reconnect(Limit::Retries(5))
            .retries_per_host(20)
            .backoff(Backoff::Fixed(Duration::from_secs(3)))
    }

    /// Limits the first connect.
    pub fn connect(self, connect: Limit) -> Self {
        Self { connect, ..self }
    }

    /// Limits the recovery from each outage.
    pub fn reconnect(self, reconnect: Limit) -> Self {
        Self { reconnect, ..self }
    }

    /// Retries a host this often in each pass before moving on. A standby is passed over, unless all hosts are.
    pub fn retries_per_host(self, retries_per_host: u32) -> Self {
        Self { retries_per_host, ..self }
    }

    /// Sets the wait before an attempt.
    pub fn backoff(self, backoff: Backoff) -> Self {
        Self { backoff, ..self }
    }

    /// Abandons an attempt after this long. If it connects later, it is disconnected.
    pub fn attempt_timeout(self, attempt_timeout: Duration) -> Self {
        Self { attempt_timeout, ..self }
    }

    /// Treats every stop by the administrator as an outage, even one that told MQ's own reconnection not to try.
    pub fn wait_for_restart(self) -> Self {
        Self { wait_for_restart: true, ..self }
    }

    /// The least time for which a recovery keeps trying while this many hosts are down. `None` is for ever.
    ///
    /// ```
    /// # use std::time::Duration;
    /// assert_eq!(mqi::RetryPolicy::ha_pair().keeps_trying_for(1), Some(Duration::from_secs(312)));
    /// ```
    pub fn keeps_trying_for(&self, hosts: usize) -> Option<Duration> {
        let passes = match self.reconnect {
            Limit::Forever => return None,
            Limit::Deadline(deadline) => return Some(deadline),
            Limit::None | Limit::Retries(0) => return Some(Duration::ZERO),
            Limit::Retries(passes) => u64::from(passes),
        };
        let per_pass = (hosts as u64).saturating_mul(self.retries_per_host.into()).saturating_add(1);
        let waits = passes.saturating_mul(per_pass) - 1;
        // After this many, growth has reached any cap.
        let growing = waits.min(200);
        let shortest = |earlier| self.backoff.wait(earlier, 0.0).as_secs_f64();
        let total = (0..growing).map(shortest).sum::<f64>() + (waits - growing) as f64 * shortest(growing);
        Some(Duration::try_from_secs_f64(total).unwrap_or(Duration::MAX))
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.backoff {
            _ if self.attempt_timeout.is_zero() => Err(Error::invalid("the attempt timeout is zero")),
            Backoff::Exponential { first, cap } if first.is_zero() || first > cap => Err(Error::invalid(
                "an exponential back-off needs a first wait above zero and not above its cap",
            )),
            _ => Ok(()),
        }
    }
}
