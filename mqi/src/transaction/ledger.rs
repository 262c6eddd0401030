//! Settles an interrupted commit.
//!
//! Each transaction takes the connection's marker from a queue and puts the next one. While its commit is
//! still in progress, neither can be got. Afterwards exactly one can, and only on that queue manager, so
//! finding either is proof. `docs/reconnection.md` gives the marker's format.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::queue::{Destination, Scope, put};
use crate::recovery::{Call, Chore, Effect, Work};
use crate::sync::lock;
use crate::{
    Backoff, Connection, Error, ErrorKind, Expiry, GetOptions, Message, MessageId, OpenOptions, Payload,
    PutOptions, Queue, Result,
};

const FORMAT_TAG: &[u8; 8] = b"MQIMARK1";
const BODY: &str = "mqi commit marker, format 1";
/// Clears away the marker of a program that crashed, or that left it on another queue manager.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
const LONGEST_SETTLING: Duration = Duration::from_secs(10 * 60);

pub(crate) struct Ledger {
    queue: Queue,
    state: Mutex<State>,
}

struct State {
    owner: MessageId,
    last_marker: MessageId,
    /// The count of breaks at the last commit. A break can leave a second marker behind.
    breaks: u64,
}

impl State {
    fn new() -> Result<Self> {
        let series = MessageId::new_series()?;
        let mut owner = MessageId::NONE;
        owner.0[..8].copy_from_slice(FORMAT_TAG);
        owner.0[8..].copy_from_slice(&series.0[..16]);
        Ok(Self { owner, last_marker: series, breaks: 0 })
    }

    fn own_markers(&self) -> GetOptions {
        GetOptions::no_wait().correlation_id(self.owner).without_properties()
    }
}

impl Ledger {
    pub(crate) fn open(connection: &Connection, queue: &str) -> Result<Self> {
        Ok(Self { queue: connection.open(queue, &Self::access())?, state: Mutex::new(State::new()?) })
    }

    /// Opening for input too makes sure that puts stay on this queue manager.
    fn access() -> OpenOptions {
        OpenOptions::new().input_shared().output()
    }

    pub(super) fn commit(&self) -> Result<()> {
        let core = &self.queue.core;
        if core.run(Call::new(Effect::InWork), |session| Ok(session.work == Work::Idle))? {
            return Ok(());
        }
        let (old, new) = self.swap_markers()?;
        let queue_manager = core.monitor.health().queue_manager;
        match super::commit(core) {
            Err(error) if error.kind() == ErrorKind::OutcomeUnknown => {
                match self.settle(old, new, queue_manager) {
                    Ok(true) => Ok(()),
                    Ok(false) => Err(error.meaning(
                        ErrorKind::BackedOut,
                        "the marker shows that the unit of work was backed out",
                    )),
                    Err(why) => {
                        // A new owner leaves that marker alone, as evidence for whoever has to find out.
                        let mut state = lock(&self.state);
                        *state = State::new().unwrap_or(State { owner: new, ..*state });
                        let evidence = format_args!(
                            "it was committed if {} holds marker {new}, and backed out if it holds {old}; look within 24 hours. This program could not: {why}",
                            self.queue.name()
                        );
                        Err(error.meaning(ErrorKind::OutcomeUnknown, evidence))
                    }
                }
            }
            outcome => outcome,
        }
    }

    fn swap_markers(&self) -> Result<(MessageId, MessageId)> {
        let mut state = lock(&self.state);
        let old = match self.take_marker(&state)? {
            Some(marker) => marker,
            None => {
                // Outside the unit of work, so that a backout leaves it there to be found.
                self.put_marker(&mut state, Scope::Alone).map_err(|error| match error.kind() {
                    ErrorKind::OutcomeUnknown => error.into_backed_out(),
                    _ => error,
                })?;
                let taken = || {
                    Error::new(
                        ErrorKind::Fatal,
                        format_args!("another program takes messages from {}", self.queue.name()),
                    )
                };
                self.take_marker(&state)?.ok_or_else(taken)?
            }
        };
        let breaks = self.queue.core.monitor.breaks();
        if std::mem::replace(&mut state.breaks, breaks) != breaks {
            while self.take_marker(&state)?.is_some() {}
        }
        Ok((old, self.put_marker(&mut state, Scope::InTransaction)?))
    }

    fn take_marker(&self, state: &State) -> Result<Option<MessageId>> {
        let own = state.own_markers();
        Ok(self.queue.receive_new(&own, Scope::InTransaction)?.map(|marker| marker.id()))
    }

    fn put_marker(&self, state: &mut State, scope: Scope) -> Result<MessageId> {
        let marker =
            Message::from(BODY).with_id(state.last_marker.advance()).with_correlation_id(state.owner);
        let marker = marker.persistent().with_expiry(Expiry::after(LIFETIME)?);
        put(&self.queue.core, Destination::Open(&self.queue), &marker.parts(), &PutOptions::new(), scope)
    }

    /// Returns whether the transaction was committed.
    fn settle(&self, old: MessageId, new: MessageId, queue_manager: Option<String>) -> Result<bool> {
        let core = &self.queue.core;
        core.leave_chore(Chore::BackOut);
        let start = Instant::now();
        for looks in 0.. {
            let mut verdict = look(&self.queue, old, new);
            if let (Ok(None), Some(name)) = (&verdict, &queue_manager)
                && core.monitor.health().queue_manager != queue_manager
            {
                let visit = core.options.for_visit(name).connect();
                verdict =
                    visit.and_then(|visit| look(&visit.open(self.queue.name(), &Self::access())?, old, new));
            }
            match verdict {
                Ok(Some(committed)) => return Ok(committed),
                Err(error) if core.cancel.is_cancelled() || error.kind() == ErrorKind::Fatal => {
                    return Err(error);
                }
                _ if start.elapsed() > LONGEST_SETTLING
                    || core.cancel.wait(Backoff::DEFAULT.wait(looks, 0.0)) =>
                {
                    break;
                }
                _ => {}
            }
        }
        Err(Error::new(
            ErrorKind::TimedOut,
            "its queue manager has not finished that commit, or cannot be reached",
        ))
    }

    fn remove_markers(&self) -> Result<()> {
        let own = lock(&self.state).own_markers().no_syncpoint().leaving_outage();
        while self.queue.get(&own)?.is_some() {}
        Ok(())
    }
}

/// Looks for each marker and puts it back, so that a look that is itself interrupted spoils nothing.
fn look(queue: &Queue, old: MessageId, new: MessageId) -> Result<Option<bool>> {
    let mut transaction = super::Transaction::new(queue.core.clone(), None);
    for (marker, committed) in [(new, true), (old, false)] {
        if transaction.get(queue, GetOptions::no_wait().message_id(marker).without_properties())?.is_some() {
            return Ok(Some(committed));
        }
    }
    Ok(None)
}

impl Drop for Ledger {
    fn drop(&mut self) {
        let _impatient = self.queue.core.refuse_to_wait();
        if !self.queue.core.monitor.is_interrupted()
            && let Err(error) = self.remove_markers()
        {
            log::debug!("the commit marker is left to expire: {error}");
        }
    }
}
