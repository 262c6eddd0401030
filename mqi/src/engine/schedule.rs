//! The order and timing of connect attempts.

use std::time::{Duration, Instant};

use crate::types::{Attempts, Error, ErrorKind, Limit, Reason, Result, RetryPolicy};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    FirstConnect,
    Reconnect,
}

pub(super) trait Clock {
    fn now(&self) -> Instant;
    fn sleep(&self, duration: Duration) -> Result<()>;
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) host: usize,
    pub(super) wait: Duration,
}

/// The progress of one connect or one outage through its policy.
pub(super) struct Schedule {
    policy: RetryPolicy,
    phase: Phase,
    /// The passes allowed, if they are counted.
    passes: Option<u64>,
    deadline: Option<Instant>,
    hosts: Vec<(String, Option<Error>)>,
    /// The host of the last attempt, and the retries made on it in this pass.
    place: Option<(usize, u32)>,
    passes_done: u64,
    waits: u64,
    attempts: u64,
    exhausted: bool,
    /// A step that MQ's own reconnection did not get to take.
    unused: Option<Step>,
}

impl Schedule {
    pub(super) fn new(policy: RetryPolicy, phase: Phase, hosts: Vec<String>, start: Instant) -> Self {
        // For a reconnect, the connection that broke was the first try.
        let (limit, first_pass) = match phase {
            Phase::FirstConnect => (policy.connect, 1),
            Phase::Reconnect => (policy.reconnect, 0),
        };
        let (passes, deadline) = match limit {
            Limit::None => (Some(first_pass), None),
            Limit::Retries(retries) => (Some(first_pass + u64::from(retries)), None),
            Limit::Deadline(duration) => (None, start.checked_add(duration)),
            Limit::Forever => (None, None),
        };
        let hosts = hosts.into_iter().map(|host| (host, None)).collect();
        Self {
            policy,
            phase,
            unused: None,
            passes,
            deadline,
            hosts,
            place: None,
            passes_done: 0,
            waits: 0,
            attempts: 0,
            exhausted: passes == Some(0),
        }
    }

    /// Makes attempts until one succeeds, one fails for good, or the policy runs out.
    /// `announce` hears of each attempt before its wait.
    pub(super) fn run<T>(
        mut self,
        clock: &impl Clock,
        cause: Error,
        mut announce: impl FnMut(Step, &Error),
        mut attempt: impl FnMut(usize) -> Result<T>,
    ) -> Result<T> {
        let mut last = cause;
        while let Some(step) = self.next(clock.now()) {
            announce(step, &last);
            clock.sleep(step.wait)?;
            last = match attempt(step.host) {
                Ok(connected) => return Ok(connected),
                Err(error) if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Closed) => {
                    return Err(error);
                }
                Err(error) => error,
            };
            self.record(&last);
            if !self.is_worth_retrying(&last) {
                let kind = last.kind();
                return Err(last.after(kind, self.attempts()));
            }
        }
        Err(last.after(ErrorKind::Unreachable, self.attempts()))
    }

    pub(super) fn next(&mut self, now: Instant) -> Option<Step> {
        if self.exhausted || self.unused.is_some() {
            return self.unused.take();
        }
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(now));
        let in_time = left != Some(Duration::ZERO);
        let (host, retries, waits) = match self.place {
            None => (0, 0, false),
            Some((host, retries))
                if in_time && retries < self.policy.retries_per_host && !self.passes_over(host) =>
            {
                (host, retries + 1, true)
            }
            // A pass is finished even after the deadline, so that every host gets a last chance.
            Some((host, _)) if host + 1 < self.hosts.len() => (host + 1, 0, false),
            Some(_) => {
                self.passes_done += 1;
                self.exhausted = !in_time || self.passes == Some(self.passes_done);
                (0, 0, true)
            }
        };
        if self.exhausted {
            return None;
        }
        self.place = Some((host, retries));
        self.attempts += 1;
        let mut wait = Duration::ZERO;
        if waits {
            wait = self.policy.backoff.draw(self.waits).min(left.unwrap_or(Duration::MAX));
            self.waits += 1;
        }
        Some(Step { host, wait })
    }

    pub(super) fn put_back(&mut self, step: Step) {
        self.unused = Some(step);
    }

    /// Notes how the last attempt failed.
    pub(super) fn record(&mut self, error: &Error) {
        if let Some((host, _)) = self.place {
            self.hosts[host].1 = Some(error.clone());
        }
    }

    fn all_said(&self, reason: Reason) -> bool {
        self.hosts.iter().all(|(_, error)| error.as_ref().is_some_and(|error| error.is(reason)))
    }

    fn passes_over(&self, host: usize) -> bool {
        self.hosts[host].1.as_ref().is_some_and(|error| {
            error.is(Reason::Q_MGR_NAME_ERROR)
                || error.is(Reason::STANDBY_Q_MGR) && !self.all_said(Reason::STANDBY_Q_MGR)
        })
    }

    fn is_worth_retrying(&self, error: &Error) -> bool {
        matches!(error.kind(), ErrorKind::Transient | ErrorKind::TimedOut)
            // The settings have worked, and a queue manager that is starting can fail a handshake.
            || self.phase == Phase::Reconnect && error.reason().is_some_and(Reason::is_tls_failure)
            // One host that serves another queue manager says nothing about the rest.
            || error.is(Reason::Q_MGR_NAME_ERROR) && !self.all_said(Reason::Q_MGR_NAME_ERROR)
    }

    fn attempts(self) -> Attempts {
        let hosts = self.hosts.into_iter().filter_map(|(host, error)| Some((host, error?))).collect();
        Attempts { count: self.attempts, hosts }
    }
}

#[cfg(test)]
mod tests;
