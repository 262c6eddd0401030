//! Settles an interrupted commit.
//!
//! Each transaction replaces the connection's marker, which is in a [`Slot`]. `docs/reconnection.md` gives its format.

use std::sync::Mutex;
use std::time::Duration;

use mqi_sys::*;

use super::slot::Slot;
use crate::client::Connection;
use crate::engine::{UnitOfWork, Wait};
use crate::types::{Error, ErrorKind, Expiry, GetOptions, Message, MessageId, Reason, Result, lock};

const FORMAT_TAG: &[u8; 8] = b"MQIMARK1";
const BODY: &str = "mqi commit marker, format 1";
/// Clears away the marker of a program that crashed, or that left it on another queue manager.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct Ledger {
    slot: Slot,
    state: Mutex<Markers>,
    /// The old and the new marker of the commit that is under way, until they are given out as evidence.
    at_stake: Mutex<Option<(MessageId, MessageId)>>,
}

struct Markers {
    owner: MessageId,
    last_marker: MessageId,
    /// The count of breaks at the last commit. A break can leave a second marker behind.
    breaks: u64,
}

impl Markers {
    fn new() -> Result<Self> {
        let series = MessageId::new_series()?;
        let mut owner = MessageId::NONE;
        owner.0[..8].copy_from_slice(FORMAT_TAG);
        owner.0[8..].copy_from_slice(&series.0[..16]);
        Ok(Self { owner, last_marker: series, breaks: 0 })
    }

    fn own_markers(&self) -> GetOptions {
        Slot::choosing(self.owner)
    }
}

impl Ledger {
    pub(super) fn open(connection: &Connection, queue: &str) -> Result<Self> {
        let slot = Slot::open(connection, queue)?;
        Ok(Self { slot, state: Mutex::new(Markers::new()?), at_stake: Mutex::default() })
    }

    pub(super) fn commit(&self, work: &UnitOfWork) -> Result<()> {
        if work.is_empty() {
            return Ok(());
        }
        let state = &mut *lock(&self.state);
        let (old, new) = self.swap_markers(state, work)?;
        let queue_manager = self.slot.queue.core.health().queue_manager;
        *lock(&self.at_stake) = Some((old, new));
        let look = |slot: &Slot, work: &UnitOfWork| was_committed(slot, work, old, new);
        let outcome = work.commit(&Wait::new()).or_else(|error| match error.kind() {
            ErrorKind::OutcomeUnknown => {
                match self.slot.await_verdict(work, queue_manager.as_deref(), look) {
                    Ok(true) => Ok(()),
                    Ok(false) => Err(error.meaning(
                        ErrorKind::BackedOut,
                        "the marker shows that the unit of work was backed out",
                    )),
                    Err(why) => Err(error.meaning(ErrorKind::OutcomeUnknown, self.give_up(&why))),
                }
            }
            _ => Err(error),
        });
        if lock(&self.at_stake).take().is_none() {
            // A new owner leaves that marker alone, as evidence for whoever has to find out.
            *state = Markers::new().unwrap_or(Markers { owner: new, ..*state });
        }
        outcome
    }

    /// For a caller that cannot wait for the end of its commit. The error says how that ends, or how to find out.
    pub(super) fn give_up(&self, why: &Error) -> Error {
        let mut at_stake = lock(&self.at_stake);
        match at_stake.take() {
            Some((old, new)) => Error::new(
                ErrorKind::OutcomeUnknown,
                format_args!(
                    "it was committed if {} holds marker {new}, and backed out if it holds {old}; look within 24 hours. This program could not: {why}",
                    self.slot.queue.name()
                ),
            ),
            None if self.slot.queue.core.doom_work() => Error::new(ErrorKind::BackedOut, why),
            None => why.clone(),
        }
    }

    fn swap_markers(&self, state: &mut Markers, work: &UnitOfWork) -> Result<(MessageId, MessageId)> {
        let own = state.own_markers();
        let take_marker = || Ok::<_, Error>(self.slot.take(work, &own)?.map(|marker| marker.id()));
        let old = match take_marker()? {
            Some(marker) => marker,
            None => {
                // Outside the unit of work, so that a backout leaves it there to be found.
                self.put_marker(state, None).map_err(|error| match error.kind() {
                    ErrorKind::OutcomeUnknown => error.into_backed_out(),
                    _ => error,
                })?;
                let taken = || {
                    Error::new(
                        ErrorKind::Fatal,
                        format_args!("another program takes messages from {}", self.slot.queue.name()),
                    )
                };
                take_marker()?.ok_or_else(taken)?
            }
        };
        let breaks = self.slot.queue.core.breaks();
        if std::mem::replace(&mut state.breaks, breaks) != breaks {
            while take_marker()?.is_some() {}
        }
        Ok((old, self.put_marker(state, Some(work))?))
    }

    fn put_marker(&self, state: &mut Markers, work: Option<&UnitOfWork>) -> Result<MessageId> {
        let marker =
            Message::from(BODY).with_id(state.last_marker.advance()).with_correlation_id(state.owner);
        self.slot.put(work, marker.with_expiry(Expiry::after(LIFETIME)?))
    }

    /// Has the markers removed before the disconnect. If that cannot be done, they are left to expire.
    pub(super) fn remove_markers(&self) {
        // A commit that is under way may yet need them.
        let Ok(own) = self.state.try_lock().map(|state| state.own_markers()) else { return };
        self.slot.queue.leave_chore(move |object, link| {
            let mut is_empty = object.handle == MQHO_UNUSABLE_HOBJ;
            while !is_empty {
                let (flags, mut descriptor) =
                    (MQGMO_NO_SYNCPOINT | MQGMO_ACCEPT_TRUNCATED_MSG, MQMD::DEFAULT);
                let mut options = own.prepare(flags, MQHM_NONE, &mut descriptor)?;
                let (reason, _) =
                    link.get(object.handle, &mut descriptor, &mut options, &mut Vec::new(), 0)?;
                is_empty = reason == Reason::NO_MSG_AVAILABLE;
            }
            Ok(())
        });
    }
}

fn was_committed(slot: &Slot, work: &UnitOfWork, old: MessageId, new: MessageId) -> Result<Option<bool>> {
    for (marker, committed) in [(new, true), (old, false)] {
        if slot.peek(work, &GetOptions::no_wait().message_id(marker).without_properties())?.is_some() {
            return Ok(Some(committed));
        }
    }
    Ok(None)
}

impl Drop for Ledger {
    fn drop(&mut self) {
        self.remove_markers();
    }
}
