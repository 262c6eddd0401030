//! A get as the application sees it: as many MQGETs as it takes to wait, and to find the message's size.

use std::thread;
use std::time::{Duration, Instant};

use mqi_sys::*;

use super::Scope;
use super::get::{Attempt, Got};
use crate::{Cancel, Error, ErrorKind, GetOptions, Message, Queue, Result, trace};

const USUAL_FLAGS: MQLONG =
    MQGMO_FAIL_IF_QUIESCING | MQGMO_CONVERT | MQGMO_PROPERTIES_IN_HANDLE | MQGMO_NO_PROPERTIES;
/// MQ does not wait with these.
const AT_CURSOR: MQLONG = MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR;
const WORK_CHECK: Duration = Duration::from_millis(1);

impl Queue {
    pub(crate) fn receive_new(&self, options: &GetOptions, scope: Scope) -> Result<Option<Message>> {
        let mut message = Message::default();
        if !self.receive(&mut message, options, scope)? {
            return Ok(None);
        }
        message.body.shrink_to_fit();
        Ok(Some(message))
    }

    #[inline(always)]
    pub(crate) fn receive(&self, message: &mut Message, options: &GetOptions, scope: Scope) -> Result<bool> {
        let span = (!options.is_poll).then(|| trace::receive(|| self.name()));
        let outcome = if options.flags & !USUAL_FLAGS != 0 {
            self.keep_trying(message, options, scope, Ok(Got::Again), 0)
        } else {
            let milliseconds = self.next_slice(options, options.wait)?;
            match self.attempt_at_once(
                message,
                Attempt { options, flags: options.flags & USUAL_FLAGS, scope, milliseconds },
            ) {
                Ok(Got::Message) => Ok(true),
                first => self.keep_trying(message, options, scope, first, milliseconds),
            }
        };
        if span.is_none() && !matches!(outcome, Ok(true)) {
            return outcome;
        }
        let span = span.unwrap_or_else(|| trace::receive(|| self.name()));
        span.link_to(matches!(outcome, Ok(true)).then_some(message));
        span.finish(outcome, |found| found.then(|| message.id()))
    }

    /// Goes on from an attempt that has waited up to `waited` milliseconds.
    #[inline(never)]
    fn keep_trying(
        &self,
        message: &mut Message,
        options: &GetOptions,
        scope: Scope,
        first: Result<Got>,
        waited: u32,
    ) -> Result<bool> {
        let go_on = |mut got| {
            // The clock is only read now, so that a message that was there at once does not pay for it.
            let waited = Duration::from_millis(if got == Got::Nothing { waited.into() } else { 0 });
            let deadline = Instant::now().checked_add(options.wait.saturating_sub(waited));
            loop {
                match got {
                    Got::Message => return Ok(true),
                    Got::Nothing => self.core.turns.give_way(),
                    Got::Busy => thread::sleep(WORK_CHECK),
                    Got::Again => {}
                }
                let left = deadline
                    .map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
                if got == Got::Nothing && (left.is_zero() || options.flags & AT_CURSOR != 0) {
                    return Ok(false);
                }
                if got == Got::Busy && left.is_zero() {
                    return Err(Error::new(
                        ErrorKind::Transient,
                        "another thread's transaction is using the connection",
                    ));
                }
                let (milliseconds, patient) = (self.next_slice(options, left)?, got != Got::Again);
                got = self.attempt(
                    message,
                    Attempt { options, flags: options.flags, scope, milliseconds },
                    patient,
                )?;
            }
        };
        let outcome = first.and_then(go_on).map_err(|error| error.on(self.name()));
        if !matches!(outcome, Ok(true)) {
            // MQ may have written half a descriptor, which a later put must not pick up.
            message.body.clear();
            *message = std::mem::take(&mut message.body).into();
        }
        outcome
    }

    /// How long the next MQGET may wait, in milliseconds.
    #[inline(always)]
    fn next_slice(&self, options: &GetOptions, left: Duration) -> Result<u32> {
        if left.is_zero() {
            return Ok(0);
        }
        if self.core.cancel.is_cancelled() || options.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            return Err(self.core.monitor.ending().unwrap_or_else(Error::cancelled));
        }
        let slice = self.core.turns.slice();
        Ok(if left.as_secs() == 0 { slice.min(left.subsec_nanos().div_ceil(1_000_000)) } else { slice })
    }
}
