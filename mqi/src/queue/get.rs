//! One MQGET, and what its outcome means.

use std::thread;

use mqi_sys::*;

use super::get_options::{BROWSE, SYNCPOINT};
use super::{LARGEST_MESSAGE, Scope};
use crate::recovery::{Call, Effect, Object, Session, Work};
use crate::{Cancel, Ccsid, Error, GetOptions, Message, MessageToken, Queue, Reason, Result, Warning};

const CURSOR: MQLONG = BROWSE | MQGMO_MSG_UNDER_CURSOR;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Got {
    Message,
    Nothing,
    /// As when the buffer was too small. The next get must not ask for that very message, which a rival may take.
    Again,
    /// Another thread's transaction is using the unit of work.
    Busy,
}

#[derive(Clone, Copy)]
pub(super) struct Attempt<'a> {
    pub(super) options: &'a GetOptions,
    /// The options' flags. A caller that masks them lets the compiler drop the code for all the others.
    pub(super) flags: MQLONG,
    pub(super) scope: Scope,
    pub(super) milliseconds: u32,
}

impl Attempt<'_> {
    /// The syncpoint option to get with, and what an interruption then means.
    #[inline(always)]
    fn syncpoint(self) -> (MQLONG, Effect) {
        match (self.flags & SYNCPOINT, self.scope) {
            _ if self.flags & BROWSE != 0 => (MQGMO_NO_SYNCPOINT, Effect::Repeatable),
            (MQGMO_NO_SYNCPOINT, _) => (MQGMO_NO_SYNCPOINT, Effect::Once),
            (0, Scope::InTransaction) => (MQGMO_SYNCPOINT, Effect::InWork),
            (chosen, Scope::InTransaction) => (chosen, Effect::InWork),
            // MQ joins segments only under an unconditional syncpoint option.
            (_, Scope::Alone) if self.flags & MQGMO_COMPLETE_MSG == 0 => {
                (MQGMO_SYNCPOINT_IF_PERSISTENT, Effect::Repeatable)
            }
            _ => (MQGMO_SYNCPOINT, Effect::Repeatable),
        }
    }
}

impl Queue {
    /// Gives [`Got::Again`] unless the session is free and all is well.
    #[inline(always)]
    pub(super) fn attempt_at_once(&self, message: &mut Message, attempt: Attempt<'_>) -> Result<Got> {
        let outcome = self.core.run_at_once(
            attempt.syncpoint().1,
            #[inline(always)]
            |session| self.attempt_on(session, message, attempt),
        );
        outcome.unwrap_or(Ok(Got::Again))
    }

    /// `patient` marks a get that has been waiting already.
    pub(super) fn attempt(&self, message: &mut Message, attempt: Attempt<'_>, patient: bool) -> Result<Got> {
        let cancel = if attempt.options.leaves_outage {
            Some(Cancel::already())
        } else {
            attempt.options.cancel.as_ref()
        };
        let call = Call { effect: attempt.syncpoint().1, cancel, patient };
        self.core.run(call, |session| self.attempt_on(session, message, attempt))
    }

    #[inline(always)]
    fn attempt_on(&self, session: &mut Session, message: &mut Message, attempt: Attempt<'_>) -> Result<Got> {
        let (Attempt { options, milliseconds, .. }, (syncpoint, effect)) = (attempt, attempt.syncpoint());
        let flags = attempt.flags & !SYNCPOINT | syncpoint;
        if effect == Effect::InWork {
            return session.in_work(
                &self.core.monitor,
                "MQGET",
                #[inline(always)]
                |session| {
                    let got = self.get_once(session, message, options, flags, milliseconds)?;
                    Ok((got, got == Got::Message && is_in_work(message, flags)))
                },
            );
        }
        if syncpoint != MQGMO_NO_SYNCPOINT && !matches!(session.work, Work::Idle) {
            return busy(session);
        }
        let got = self.get_once(session, message, options, flags, milliseconds)?;
        if got == Got::Message && is_in_work(message, flags) {
            self.commit_get(session, message)?;
        }
        Ok(got)
    }

    #[inline(always)]
    fn get_once(
        &self,
        session: &mut Session,
        message: &mut Message,
        options: &GetOptions,
        flags: MQLONG,
        milliseconds: u32,
    ) -> Result<Got> {
        let Session { link, objects, handles, get_options: used, .. } = session;
        let object = objects.usable(self.slot, *link)?;
        let breaks = (flags & (CURSOR | MQGMO_LOGICAL_ORDER) != 0).then(|| self.core.monitor.breaks());
        if let (Some(breaks), 0) = (breaks, flags & MQGMO_BROWSE_FIRST) {
            object.check_position(breaks)?;
        }
        let room =
            if flags & MQGMO_ACCEPT_TRUNCATED_MSG == 0 { object.buffer.room } else { options.truncate_to };
        super::buffer::make_room(&mut message.body, room);
        options.prepare(flags, *link, handles, &mut message.descriptor, used)?;
        if milliseconds != 0 {
            (used.Options, used.WaitInterval) = (flags | MQGMO_WAIT, milliseconds as MQLONG);
        }
        (message.warning, message.may_come_again) = (None, false);
        match link.get(object.handle, &mut message.descriptor, used, &mut message.body, room) {
            Ok((Reason::NONE, length)) => object.buffer.fitted(length),
            unusual => match interpret(unusual, object, message, flags)? {
                Got::Message => {}
                got => return Ok(got),
            },
        }
        message.token = MessageToken(used.MsgToken);
        if let Some(breaks) = breaks {
            // MQ may have reconnected inside the call, and then it started from the top.
            if flags & BROWSE != 0 && flags & MQGMO_BROWSE_FIRST == 0 {
                object.check_position(self.core.monitor.breaks())?;
            }
            let holds_place =
                flags & CURSOR != 0 || flags & MQGMO_SYNCPOINT == 0 && continues_group(&message.descriptor);
            object.position = holds_place.then_some(breaks);
        }
        if flags & MQGMO_PROPERTIES_IN_HANDLE == 0 {
            message.properties.clear();
        } else if let Err(error) = handles.read(*link, used.MsgHandle, &mut message.properties) {
            match error.reason() {
                // The message is going back to its queue, and will come again whole.
                Some(reason) if reason.is_interruption() && is_in_work(message, flags) => return Err(error),
                reason => message.warning = Some(Warning::PropertiesMissing(reason.unwrap_or(Reason::NONE))),
            }
        }
        Ok(Got::Message)
    }

    /// In doubt the message is handed over, since getting it twice is better than never.
    #[inline(never)]
    fn commit_get(&self, session: &mut Session, message: &mut Message) -> Result<()> {
        match session.link.commit() {
            Err(error) if !error.is(Reason::BACKED_OUT) => {
                log::warn!("message {} from {} may be delivered again: {error}", message.id(), self.name());
                message.may_come_again = true;
                self.core.judge(session, Effect::Repeatable, error)
            }
            outcome => outcome,
        }
    }
}

#[inline(never)]
fn interpret(
    outcome: Result<(Reason, usize)>,
    object: &mut Object,
    message: &mut Message,
    flags: MQLONG,
) -> Result<Got> {
    let descriptor = &message.descriptor;
    match outcome {
        Ok((Reason::NO_MSG_AVAILABLE, _)) => Ok(Got::Nothing),
        Ok((reason @ Reason(MQRC_TRUNCATED_MSG_FAILED), length)) => {
            if length <= object.buffer.room || length > LARGEST_MESSAGE {
                return Err(Error::call("MQGET", reason));
            }
            let converts = flags & MQGMO_CONVERT != 0 && descriptor.Format != MQFMT_NONE;
            object.buffer.resize(length, converts && descriptor.CodedCharSetId != Ccsid::UTF_8.0);
            Ok(Got::Again)
        }
        Ok((warning, length)) => {
            message.warning = warning_of(warning, descriptor, length);
            match warning.0 {
                MQRC_CONVERTED_MSG_TOO_BIG => object.buffer.resize(length, true),
                _ => object.buffer.fitted(length),
            }
            Ok(Got::Message)
        }
        Err(error) if error.is(Reason::DATA_LENGTH_ERROR) && object.buffer.may_be_at_fault() => {
            Ok(Got::Again)
        }
        Err(error) => Err(error),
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
fn is_in_work(message: &Message, flags: MQLONG) -> bool {
    flags & MQGMO_SYNCPOINT != 0
        || flags & MQGMO_SYNCPOINT_IF_PERSISTENT != 0 && message.descriptor.Persistence == MQPER_PERSISTENT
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
