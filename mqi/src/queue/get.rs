use std::thread;
use std::time::{Duration, Instant};

use mqi_sys::*;

use super::get_options::{BROWSE, SYNCPOINT};
use crate::recovery::{Call, Effect, Session, Work};
use crate::{Ccsid, Error, GetOptions, Message, MessageToken, Queue, Reason, Result, Warning, trace};

/// Memory up to this size is not worth giving back.
const SMALL_ALLOCATION: usize = 1 << 20;
const CURSOR: MQLONG = BROWSE | MQGMO_MSG_UNDER_CURSOR;
const WORK_CHECK: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Alone,
    InTransaction,
    /// In a unit of work of its own, which is committed at once.
    Committed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Got {
    Message,
    Nothing,
    /// Another thread's transaction is using the unit of work.
    Busy,
}

impl Queue {
    pub(crate) fn receive_new(&self, options: &GetOptions, scope: Scope) -> Result<Option<Message>> {
        let mut message = Message::default();
        let found = self.receive(&mut message, options, scope)?;
        Ok(found.then(|| {
            message.body.shrink_to_fit();
            message
        }))
    }

    #[inline(always)]
    pub(crate) fn receive(&self, message: &mut Message, options: &GetOptions, scope: Scope) -> Result<bool> {
        let span = trace::receive(|| self.name());
        let outcome = match self.receive_slice(message, options, scope, options.wait, false) {
            Ok((Got::Message, _)) => Ok(true),
            first => self.keep_waiting(message, options, scope, first),
        };
        span.link_to(matches!(outcome, Ok(true)).then_some(message));
        span.finish(outcome, |found| found.then(|| message.id()))
    }

    #[inline(never)]
    fn keep_waiting(
        &self,
        message: &mut Message,
        options: &GetOptions,
        scope: Scope,
        first: Result<(Got, Duration)>,
    ) -> Result<bool> {
        // The clock is only read now, so that a message that was there at once does not pay for it.
        let mut wait = || {
            let (mut got, waited) = first.clone()?;
            let deadline = Instant::now().checked_add(options.wait.saturating_sub(waited));
            loop {
                let left = deadline
                    .map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
                match got {
                    Got::Message => return Ok(true),
                    Got::Busy => thread::sleep(WORK_CHECK),
                    Got::Nothing => self.core.turns.give_way(),
                }
                if got == Got::Nothing
                    && (left.is_zero()
                        || options.flags & (MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR) != 0)
                {
                    return Ok(false);
                }
                got = self.receive_slice(message, options, scope, left, true)?.0;
            }
        };
        let outcome = wait().map_err(|error: Error| error.on(self.name()));
        if !matches!(outcome, Ok(true)) {
            // MQ may have written half a descriptor, which a later put must not pick up.
            message.body.clear();
            *message = std::mem::take(&mut message.body).into();
        }
        outcome
    }

    /// Makes one short wait, and says how long that could be.
    #[inline(always)]
    fn receive_slice(
        &self,
        message: &mut Message,
        options: &GetOptions,
        scope: Scope,
        left: Duration,
        patient: bool,
    ) -> Result<(Got, Duration)> {
        let core = &*self.core;
        let mut wait = 0;
        if !left.is_zero() {
            if core.cancel.is_cancelled()
                || options.cancel.as_ref().is_some_and(|cancel| cancel.is_cancelled())
            {
                return Err(core.monitor.ending().unwrap_or_else(Error::cancelled));
            }
            wait = core.turns.slice();
            if left.as_secs() == 0 {
                wait = wait.min(left.subsec_nanos().div_ceil(1_000_000));
            }
        }
        let (syncpoint, effect) = match (options.flags & SYNCPOINT, scope) {
            _ if options.flags & BROWSE != 0 => (MQGMO_NO_SYNCPOINT, Effect::Repeatable),
            (MQGMO_NO_SYNCPOINT, _) => (MQGMO_NO_SYNCPOINT, Effect::Once),
            // MQ joins segments only under an unconditional syncpoint option.
            (_, Scope::Alone) if options.flags & MQGMO_COMPLETE_MSG != 0 => {
                (MQGMO_SYNCPOINT, Effect::Repeatable)
            }
            (_, Scope::Committed) => (MQGMO_SYNCPOINT, Effect::Repeatable),
            (_, Scope::Alone) => (MQGMO_SYNCPOINT_IF_PERSISTENT, Effect::Repeatable),
            (0, Scope::InTransaction) => (MQGMO_SYNCPOINT, Effect::InWork),
            (chosen, Scope::InTransaction) => (chosen, Effect::InWork),
        };
        let call = Call { effect, cancel: options.cancel.as_ref(), patient };
        let got = core.run(call, |session| {
            if effect == Effect::InWork {
                return session.in_work(&core.monitor, "MQGET", |session| {
                    let found = self.get_once(session, message, options, syncpoint, wait)?;
                    Ok((
                        if found { Got::Message } else { Got::Nothing },
                        found && is_in_work(message, syncpoint),
                    ))
                });
            }
            if syncpoint != MQGMO_NO_SYNCPOINT && session.work != Work::Idle {
                return busy(session);
            }
            if !self.get_once(session, message, options, syncpoint, wait)? {
                return Ok(Got::Nothing);
            }
            if is_in_work(message, syncpoint) {
                self.commit_get(session, message)?;
            }
            Ok(Got::Message)
        })?;
        Ok((got, Duration::from_millis(wait.into())))
    }

    /// Gets one whole message, with as many MQGETs as it takes to find its size.
    #[inline(always)]
    fn get_once(
        &self,
        session: &mut Session,
        message: &mut Message,
        options: &GetOptions,
        syncpoint: MQLONG,
        wait: u32,
    ) -> Result<bool> {
        let link = session.link;
        let object = session.objects.usable(self.slot, link)?;
        let breaks =
            (options.flags & (CURSOR | MQGMO_LOGICAL_ORDER) != 0).then(|| self.core.monitor.breaks());
        if let (Some(breaks), 0) = (breaks, options.flags & MQGMO_BROWSE_FIRST) {
            object.check_position(breaks)?;
        }
        let mut refused_before = false;
        let (warning, length, used) = loop {
            let room = options.truncate_to.unwrap_or(object.buffer.room).min(super::LARGEST_MESSAGE);
            make_room(&mut message.body, room);
            let flags = if wait == 0 { syncpoint } else { syncpoint | MQGMO_WAIT };
            let mut used = options.prepare(link, &mut session.handles, &mut message.descriptor, flags)?;
            used.WaitInterval = wait as MQLONG;
            match link.get(object.handle, &mut message.descriptor, &mut used, &mut message.body, room) {
                Ok((Reason::NO_MSG_AVAILABLE, _)) => return Ok(false),
                // The same request is made again. It must not ask for this very message, which a rival may take.
                Ok((Reason(MQRC_TRUNCATED_MSG_FAILED), length))
                    if length > room && length <= super::LARGEST_MESSAGE =>
                {
                    let converts =
                        options.flags & MQGMO_CONVERT != 0 && message.descriptor.Format != MQFMT_NONE;
                    object
                        .buffer
                        .resize(length, converts && message.descriptor.CodedCharSetId != Ccsid::UTF_8.0);
                }
                Ok((reason @ Reason(MQRC_TRUNCATED_MSG_FAILED), _)) => {
                    return Err(Error::call("MQGET", reason));
                }
                Ok((warning, length)) => break (warning, length, used),
                Err(error) if error.is(Reason::DATA_LENGTH_ERROR) => {
                    object.buffer.refused();
                    if std::mem::replace(&mut refused_before, true) {
                        return Err(error);
                    }
                }
                Err(error) => return Err(error),
            }
        };
        object.buffer.fitted(length);
        message.token = MessageToken(used.MsgToken);
        message.warning = None;
        if warning != Reason::NONE {
            message.warning = warning_of(warning, &message.descriptor, length);
            if warning.0 == MQRC_CONVERTED_MSG_TOO_BIG {
                object.buffer.resize(length, true);
            }
        }
        if let Some(breaks) = breaks {
            // MQ may have reconnected inside the call, and then it started from the top.
            if options.flags & BROWSE != 0 && options.flags & MQGMO_BROWSE_FIRST == 0 {
                object.check_position(self.core.monitor.breaks())?;
            }
            let holds_place = options.flags & CURSOR != 0
                || syncpoint != MQGMO_SYNCPOINT && continues_group(&message.descriptor);
            object.position = holds_place.then_some(breaks);
        }
        if used.MsgHandle == MQHM_NONE {
            message.properties.clear();
        } else if let Err(error) = session.handles.read(link, used.MsgHandle, &mut message.properties) {
            match error.reason() {
                // The message is going back to its queue, and will come again whole.
                Some(reason) if reason.is_interruption() && is_in_work(message, syncpoint) => {
                    return Err(error);
                }
                reason => message.warning = Some(Warning::PropertiesMissing(reason.unwrap_or(Reason::NONE))),
            }
        }
        Ok(true)
    }

    /// In doubt the message is handed over, since getting it twice is better than never.
    fn commit_get(&self, session: &mut Session, message: &mut Message) -> Result<()> {
        match session.link.commit() {
            Err(error) if !error.is(Reason::BACKED_OUT) => {
                log::warn!("message {} from {} may be delivered again: {error}", message.id(), self.name());
                message.warning.get_or_insert(Warning::MayComeAgain);
                if self.core.judge(session, Effect::Repeatable, error).is_err() {
                    drop(session.link.back_out());
                }
                Ok(())
            }
            outcome => outcome,
        }
    }
}

#[cold]
fn busy(session: &Session) -> Result<Got> {
    if session.work.owner() == Some(thread::current().id()) {
        return Err(Error::invalid(
            "a transaction is open on this connection; get through it, or ask for no_syncpoint",
        ));
    }
    Ok(Got::Busy)
}

#[inline]
fn is_in_work(message: &Message, syncpoint: MQLONG) -> bool {
    syncpoint == MQGMO_SYNCPOINT
        || syncpoint == MQGMO_SYNCPOINT_IF_PERSISTENT && message.descriptor.Persistence == MQPER_PERSISTENT
}

#[inline]
fn make_room(body: &mut Vec<u8>, room: usize) {
    if body.capacity() < room || body.capacity() > SMALL_ALLOCATION && body.capacity() / 4 > room {
        *body = Vec::with_capacity(room);
    }
}

pub(super) fn continues_group(descriptor: &MQMD) -> bool {
    let is_open = |member, last| descriptor.MsgFlags & (member | last) == member;
    is_open(MQMF_MSG_IN_GROUP, MQMF_LAST_MSG_IN_GROUP) || is_open(MQMF_SEGMENT, MQMF_LAST_SEGMENT)
}

pub(crate) fn warning_of(reason: Reason, descriptor: &MQMD, length: usize) -> Option<Warning> {
    match reason.0 {
        MQRC_NONE => None,
        // Bytes with no format are not meant to be converted.
        MQRC_FORMAT_ERROR if descriptor.Format == MQFMT_NONE => None,
        MQRC_TRUNCATED_MSG_ACCEPTED => Some(Warning::Truncated { length }),
        MQRC_FORMAT_ERROR..=MQRC_CONVERTED_MSG_TOO_BIG | MQRC_DBCS_ERROR | MQRC_CONVERTED_STRING_TOO_BIG => {
            Some(Warning::NotConverted(reason))
        }
        _ => Some(Warning::Other(reason)),
    }
}
