//! The thread that reads a connection's link, raises its events, and reconnects it.

use std::io::BufReader;

use std::time::{Duration, Instant};

use mqi_sys::*;

use super::connection::Connection;
use super::dial::{Established, Resumption};
use super::socket::Socket;
use super::state::{Flight, Link, Outage};
use crate::reason::{Reason, Result};
use crate::wire::{self, Notice, Reconnect, Refusal};

/// How a link ended.
enum End {
    Broken,
    AskedToReconnect { cause: Reason, target: Option<String> },
    Final(Reason),
}

impl Connection {
    pub(super) fn tend_link(&self, mut reader: BufReader<Socket>) {
        let reason = loop {
            let end = self.read_until_end(&mut reader);
            let (cause, target) = match self.take_link_down(end) {
                End::Final(MQRC_NONE) => break MQRC_CONNECTION_BROKEN,
                End::Final(reason) => {
                    self.raise(MQCC_FAILED, reason);
                    break reason;
                }
                End::Broken => (MQRC_CONNECTION_BROKEN, None),
                End::AskedToReconnect { cause, target } => (cause, target),
            };
            drop(reader);
            match self.reconnect(cause, target) {
                Ok(established) => reader = self.bring_link_up(established),
                Err(reason) => {
                    self.raise(
                        MQCC_FAILED,
                        if reason == MQRC_RECONNECT_QMID_MISMATCH { reason } else { MQRC_RECONNECT_FAILED },
                    );
                    self.raise(MQCC_FAILED, MQRC_CONNECTION_BROKEN);
                    break reason;
                }
            }
        };
        self.state.lock().link = Link::Dead(reason);
        self.changed.notify_all();
    }

    fn read_until_end(&self, reader: &mut BufReader<Socket>) -> End {
        loop {
            match wire::receive(reader) {
                Ok(Notice::Answer { result, work_pending }) => {
                    let mut state = self.state.lock();
                    (state.flight, state.work_pending) = (Flight::Answered(result), work_pending);
                    self.changed.notify_all();
                }
                Ok(Notice::Event(reason)) => self.raise(completion_of_event(reason), reason),
                Ok(Notice::Latency(latency)) => self.state.lock().welcome.latency = latency,
                Ok(Notice::Reconnect { cause, target }) => return End::AskedToReconnect { cause, target },
                Ok(Notice::Ended(reason)) => return End::Final(reason),
                Err(_) => return End::Broken,
            }
        }
    }

    /// Settles the call in flight, and decides whether this end is final.
    fn take_link_down(&self, end: End) -> End {
        let mut state = self.state.lock();
        let broken = matches!(end, End::Broken);
        let deaf = broken && !self.plan.profile.quirks.idle_client_hears_break;
        self.changed.wait_while(&mut state, |state| match state.flight {
            // The caller must first note any handle that the answer opened or closed.
            Flight::Answered(_) => true,
            Flight::None => deaf && !state.released && state.last_link.is_none(),
            _ => false,
        });
        if let Flight::Sent = state.flight {
            state.flight = if broken { Flight::Interrupted } else { Flight::Unheard };
        }
        state.link = Link::Down;
        state.backed_out |= std::mem::take(&mut state.work_pending);
        self.changed.notify_all();
        match state.last_link {
            _ if state.released => End::Final(MQRC_NONE),
            Some(reason) => End::Final(reason),
            None if broken && self.reconnect == Reconnect::Off => End::Final(MQRC_CONNECTION_BROKEN),
            None => end,
        }
    }

    /// Tries until it succeeds or must give up. The error is the reason for the application's call.
    fn reconnect(&self, cause: Reason, mut target: Option<String>) -> Result<Established> {
        let (identifier, restore) = {
            let mut state = self.state.lock();
            state.outage = Outage { cause, target: target.clone().unwrap_or_default(), ..Outage::default() };
            (state.welcome.identifier.clone(), state.restoration())
        };
        let resumption = Resumption {
            reconnect: self.reconnect,
            channel: &self.channel,
            identifier: &identifier,
            restore: &restore,
        };
        let deadline = Instant::now() + self.plan.timeout;
        let gave_up = self.plan.profile.quirks.give_up_reason;
        let mut delays = self.plan.delays.iter().chain(self.plan.delays.last().into_iter().cycle());

        let (reason, failure, failed_object) = loop {
            let delay =
                delays.next().map_or(0, |&(delay, jitter)| delay.saturating_add(fastrand::u32(..=jitter)));
            let Ok(delay) = u64::try_from(self.announce_attempt(delay.try_into().unwrap_or(MQLONG::MAX)))
            else {
                break (gave_up, MQRC_RECONNECT_FAILED, String::new());
            };
            let next_attempt = deadline.min(Instant::now() + Duration::from_millis(delay));
            let mut state = self.state.lock();
            self.changed.wait_while_until(&mut state, |state| !state.released, next_attempt);
            let abandoned = state.released || self.plan.profile.is_retired();
            drop(state);
            if abandoned || Instant::now() >= deadline {
                break (gave_up, MQRC_RECONNECT_TIMED_OUT, String::new());
            }
            match self.plan.reconnect(target.take().as_deref(), &resumption) {
                Ok(established) => return Ok(established),
                Err(Refusal::Restore { object, reason }) => break (MQRC_RECONNECT_FAILED, reason, object),
                Err(Refusal::Connection(reason @ MQRC_RECONNECT_QMID_MISMATCH)) => {
                    break (reason, reason, String::new());
                }
                Err(Refusal::Connection(reason @ MQRC_NOT_AUTHORIZED)) => {
                    break (gave_up, reason, String::new());
                }
                Err(Refusal::Connection(_)) => {}
            }
        };
        let outage = &mut self.state.lock().outage;
        (outage.failure, outage.failed_object) = (failure, failed_object);
        Err(reason)
    }

    fn bring_link_up(&self, established: Established) -> BufReader<Socket> {
        let Established { reader, welcome, channel, .. } = established;
        let mut state = self.state.lock();
        state.max_message_length = channel.max_message_length.min(welcome.max_message_length);
        (state.welcome, state.outage) = (welcome, Outage::default());
        drop(state);
        // Calls stay held until the handler has returned.
        self.raise(MQCC_OK, MQRC_RECONNECTED);
        let mut state = self.state.lock();
        if state.released {
            reader.get_ref().close();
        }
        state.link = Link::Up(reader.get_ref().clone());
        self.changed.notify_all();
        reader
    }
}

fn completion_of_event(reason: Reason) -> MQLONG {
    match reason {
        MQRC_RECONNECTED => MQCC_OK,
        MQRC_RECONNECTING | MQRC_Q_MGR_QUIESCING | MQRC_CONNECTION_QUIESCING => MQCC_WARNING,
        _ => MQCC_FAILED,
    }
}
