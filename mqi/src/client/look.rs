//! One look at a queue: an MQGET, made again if the buffer was too small, and what its outcome means.

use mqi_sys::*;

use super::object::Object;
use crate::client::Queue;
use crate::engine::{Effect, Turn, UnitOfWork, Wait};
use crate::types::{
    BROWSE, Ccsid, Error, GetOptions, LARGEST_MESSAGE, Message, MessageToken, Reason, Result, SYNCPOINT,
    Verb, Warning,
};

const CURSOR: MQLONG = BROWSE | MQGMO_MSG_UNDER_CURSOR;

impl Queue {
    /// With `work` comes the syncpoint option to use if `options` have none.
    pub(super) fn look(
        &self,
        message: &mut Message,
        options: &GetOptions,
        work: Option<(&UnitOfWork, MQLONG)>,
        wait: &Wait,
    ) -> Result<bool> {
        self.core.check_cancel(wait)?;
        let Some((work, usual)) = work else {
            let effect = if options.flags & BROWSE == 0 { Effect::Once } else { Effect::Repeatable };
            let flags = options.flags & !SYNCPOINT | MQGMO_NO_SYNCPOINT;
            return self.core.call(effect, wait, |turn| self.get_once(turn, message, options, flags));
        };
        let flags = if options.flags & SYNCPOINT == 0 { options.flags | usual } else { options.flags };
        work.call(wait, |turn| {
            let found = self.get_once(turn, message, options, flags)?;
            Ok((found, found && message.is_in_work(flags)))
        })
    }

    fn get_once(
        &self,
        turn: &mut Turn<'_>,
        message: &mut Message,
        options: &GetOptions,
        flags: MQLONG,
    ) -> Result<bool> {
        let link = turn.link;
        let breaks = (flags & (CURSOR | MQGMO_LOGICAL_ORDER) != 0).then(|| self.core.breaks());
        if let (Some(breaks), 0) = (breaks, flags & MQGMO_BROWSE_FIRST) {
            self.object(turn)?.check_position(breaks)?;
        }
        let properties = turn.handles.incoming(link, flags)?;
        let mut milliseconds = turn.slice().as_nanos().div_ceil(1_000_000) as MQLONG;
        (message.warning, message.may_come_again) = (None, false);
        // A rival may take the message between two tries, so the second neither names it nor waits.
        let found = loop {
            let object = self.object(turn)?;
            let handle = object.handle;
            let room = if flags & MQGMO_ACCEPT_TRUNCATED_MSG == 0 {
                object.buffer.room
            } else {
                options.truncate_to
            };
            turn.allow_for(room);
            super::buffer::make_room(&mut message.body, room);
            let mut used = options.prepare(flags, properties, &mut message.descriptor)?;
            if milliseconds != 0 {
                (used.Options, used.WaitInterval) = (flags | MQGMO_WAIT, std::mem::take(&mut milliseconds));
            }
            let outcome = link.get(handle, &mut message.descriptor, &mut used, &mut message.body, room);
            message.token = MessageToken(used.MsgToken);
            if let Some(found) = interpret(outcome, self.object(turn)?, message, flags, options.ccsid)? {
                break found;
            }
        };
        if !found {
            turn.note_empty_look();
            return Ok(false);
        }
        if flags & BROWSE == 0 {
            self.counts().consumed();
        }
        if let Some(breaks) = breaks {
            let object = self.object(turn)?;
            // MQ may have reconnected inside the call, and then it started from the top.
            if flags & BROWSE != 0 && flags & MQGMO_BROWSE_FIRST == 0 {
                object.check_position(self.core.breaks())?;
            }
            let holds_place =
                flags & CURSOR != 0 || flags & MQGMO_SYNCPOINT == 0 && continues_group(&message.descriptor);
            object.position = holds_place.then_some(breaks);
        }
        match turn.handles.read(link, properties, message) {
            // The message is going back to its queue, and will come again whole.
            Err(error) if error.is_interruption() && message.is_in_work(flags) => return Err(error),
            Err(error) => {
                message.warning = Some(Warning::PropertiesMissing(error.reason().unwrap_or(Reason::NONE)))
            }
            Ok(()) => {}
        }
        Ok(true)
    }
}

/// Whether there was a message, or `None` if the get is to be made again with another buffer.
fn interpret(
    outcome: Result<(Reason, usize)>,
    object: &mut Object,
    message: &mut Message,
    flags: MQLONG,
    wanted: Ccsid,
) -> Result<Option<bool>> {
    let descriptor = &message.descriptor;
    match outcome {
        Ok((Reason::NO_MSG_AVAILABLE, _)) => Ok(Some(false)),
        Ok((reason @ Reason(MQRC_TRUNCATED_MSG_FAILED), length)) => {
            if length <= object.buffer.room || length > LARGEST_MESSAGE {
                return Err(Error::call(Verb::MQGET, reason));
            }
            let converts = flags & MQGMO_CONVERT != 0 && descriptor.Format != MQFMT_NONE;
            object.buffer.resize(length, converts && descriptor.CodedCharSetId != wanted.0);
            Ok(None)
        }
        Ok((warning, length)) => {
            message.warning = warning_of(warning, descriptor, length);
            match warning.0 {
                MQRC_CONVERTED_MSG_TOO_BIG => object.buffer.resize(length, true),
                _ => object.buffer.fitted(length),
            }
            Ok(Some(true))
        }
        Err(error) if error.is(Reason::DATA_LENGTH_ERROR) && object.buffer.may_be_at_fault() => Ok(None),
        Err(error) => Err(error),
    }
}

pub(super) fn continues_group(descriptor: &MQMD) -> bool {
    let is_open = |member, last| descriptor.MsgFlags & (member | last) == member;
    is_open(MQMF_MSG_IN_GROUP, MQMF_LAST_MSG_IN_GROUP) || is_open(MQMF_SEGMENT, MQMF_LAST_SEGMENT)
}

pub(super) fn warning_of(reason: Reason, descriptor: &MQMD, length: usize) -> Option<Warning> {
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
