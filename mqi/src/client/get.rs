//! A get as the application sees it: as many looks at the queue as its wait allows.

use std::time::Duration;

use mqi_sys::*;

use super::transaction::again_if_backed_out;
use crate::client::Queue;
use crate::engine::{Holder, UnitOfWork, Wait};
use crate::types::{Error, ErrorKind, GetOptions, Message, Result, trace};

impl Queue {
    /// Gets the next message, outside any transaction. A `Duration` says how long to wait for one.
    ///
    /// A persistent message is got under syncpoint and committed before it is returned, so a break cannot lose
    /// it on its way. For that the get needs the connection's unit of work. It waits for another thread's
    /// transaction as it would for a message, and is refused inside this thread's own.
    ///
    /// # Errors
    /// - [`Transient`](crate::ErrorKind::Transient) if the queue is inhibited, or if a get with no wait cannot reach
    ///   MQ.
    /// - [`Cancelled`](crate::ErrorKind::Cancelled) if a token ended the wait.
    /// - [`PositionLost`](crate::ErrorKind::PositionLost) if a reconnect reset a browse.
    /// - [`Fatal`](crate::ErrorKind::Fatal) if the queue is not open for input.
    ///
    /// An empty queue is not an error.
    #[doc(alias = "MQGET")]
    pub fn get(&self, options: impl Into<GetOptions>) -> Result<Option<Message>> {
        into_new(|message| self.get_into(message, &options.into()))
    }

    /// Like [`get`](Self::get), but fills `message` and reuses its memory. Returns whether there was a message.
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    pub fn get_into(&self, message: &mut Message, options: &GetOptions) -> Result<bool> {
        // MQ joins segments only under an unconditional syncpoint option.
        let syncpoint = if options.flags & MQGMO_COMPLETE_MSG == 0 {
            MQGMO_SYNCPOINT_IF_PERSISTENT
        } else {
            MQGMO_SYNCPOINT
        };
        self.keep_looking(message, options, |message, wait| {
            if !options.needs_unit_of_work() {
                return self.look(message, options, None, wait);
            }
            let work = self.core.hold_work(Holder::Call, wait)?;
            again_if_backed_out(
                || {
                    let found = self.look(message, options, Some((&work, syncpoint)), wait)?;
                    self.commit_get(&work, message).map(|()| found)
                },
                || work.start_over(),
            )
        })
    }

    /// Gets into the unit of work, which `held` keeps while it has something to commit.
    ///
    /// It fails at once with `Transient` whenever someone else has the unit of work.
    pub(crate) fn get_if_work_is_free(
        &self,
        options: &GetOptions,
        held: &mut Option<UnitOfWork>,
    ) -> Result<Option<Message>> {
        let in_use = || Error::new(ErrorKind::Transient, "the unit of work is in use");
        into_new(|message| {
            self.keep_looking(message, options, |message, wait| {
                let work = held.take().or_else(|| self.core.try_hold_work()).ok_or_else(in_use)?;
                let found = self.look(message, options, Some((&work, MQGMO_SYNCPOINT_IF_PERSISTENT)), wait);
                *held = Some(work).filter(|work| !work.is_empty());
                found
            })
        })
    }

    /// In doubt the message is handed over, since getting it twice is better than never.
    fn commit_get(&self, work: &UnitOfWork, message: &mut Message) -> Result<()> {
        match work.commit(&Wait::new()) {
            Err(error) if error.kind() == ErrorKind::OutcomeUnknown => {
                log::warn!("message {} from {} may be delivered again: {error}", message.id(), self.name());
                message.may_come_again = true;
                Ok(())
            }
            outcome => outcome,
        }
    }

    pub(super) fn keep_looking(
        &self,
        message: &mut Message,
        options: &GetOptions,
        mut look: impl FnMut(&mut Message, &Wait) -> Result<bool>,
    ) -> Result<bool> {
        let span = (!options.is_poll).then(|| trace::receive(|| self.name()));
        let wait = Wait::new().for_get(options);
        let _waiting = self.core.count_waiting_get(&wait);
        let mut look_until_found = || loop {
            if look(message, &wait)? {
                return Ok(true);
            }
            match self.pause_after_empty_look(options, &wait) {
                Some(pause) => self.core.pause(&wait, pause)?,
                None => return Ok(false),
            }
        };
        let outcome =
            look_until_found().or_else(|error| wait.expired(error)).map_err(|error| error.on(self.name()));
        if !matches!(outcome, Ok(true)) {
            // MQ may have written half a descriptor, which a later put must not pick up.
            message.body.clear();
            *message = std::mem::take(&mut message.body).into();
            if span.is_none() {
                return outcome;
            }
        }
        let span = span.unwrap_or_else(|| trace::receive(|| self.name()));
        span.link_to(matches!(outcome, Ok(true)).then_some(message));
        span.finish(outcome, |found| found.then(|| message.id()))
    }

    /// `None` if the get is over.
    pub(crate) fn pause_after_empty_look(&self, options: &GetOptions, wait: &Wait) -> Option<Duration> {
        let can_wait = options.flags & (MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR) == 0;
        self.core.pause_between_looks(wait).filter(|_| can_wait)
    }

    /// One look, which leaves any message in `work`.
    pub(crate) fn look_in(
        &self,
        work: &UnitOfWork,
        options: &GetOptions,
        wait: &Wait,
    ) -> Result<Option<Message>> {
        let work = options.needs_unit_of_work().then_some((work, MQGMO_SYNCPOINT));
        into_new(|message| self.look(message, options, work, wait)).map_err(|error| error.on(self.name()))
    }
}

pub(super) fn into_new(get: impl FnOnce(&mut Message) -> Result<bool>) -> Result<Option<Message>> {
    let mut message = Message::default();
    let found = get(&mut message)?;
    Ok(found.then(|| {
        message.body.shrink_to_fit();
        message
    }))
}
