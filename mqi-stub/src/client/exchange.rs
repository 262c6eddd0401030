//! One call's trip to the queue manager, and what becomes of it when the link breaks.

use std::thread;

use mqi_sys::*;
use parking_lot::MutexGuard;

use super::connection::{Connection, InCall};
use super::socket::Socket;
use super::state::{Flight, Link, State};
use crate::Call;
use crate::fault::ENDS_CONNECTION;
use crate::reason::{Reason, Result};
use crate::wire::{Cut, Envelope, Reply, Request};

impl InCall {
    /// Sends the application's call, subject to the test's faults.
    pub(super) fn call(
        &self,
        request: &Request,
        object: &str,
        options: MQLONG,
        buffer_length: usize,
    ) -> Result<Reply> {
        let application = &self.plan.application;
        let call =
            Call { verb: self.verb, application, connection: self.number, object, options, buffer_length };
        self.intercepted(&call, request)
    }
}

impl Connection {
    pub(super) fn intercepted(&self, call: &Call<'_>, request: &Request) -> Result<Reply> {
        let cut = Cut::of(self.plan.profile.fault_for(call)).map_err(|reason| self.make_true(reason))?;
        self.exchange(request, cut)
    }

    fn make_true(&self, reason: Reason) -> Reason {
        if reason == MQRC_BACKED_OUT {
            let _ = self.exchange(&Request::Back, None);
        } else if ENDS_CONNECTION.contains(&reason) {
            self.state.lock().last_link = Some(reason);
            let _ = self.exchange(&Request::Back, Some(Cut::Before));
        }
        reason
    }

    fn exchange(&self, request: &Request, mut cut: Option<Cut>) -> Result<Reply> {
        let mut state = self.state.lock();
        loop {
            let socket = self.await_link(&mut state)?;
            if matches!(request, Request::Consume(..)) && state.consumers.is_interrupted() {
                return Ok(Reply::Done);
            }
            let was_backed_out = self.acknowledge_backout(&mut state, request)?;
            if let Request::Disconnect = request {
                state.last_link = Some(MQRC_NONE);
            }
            if !request.expects_answer() && cut.is_none() {
                state.work_pending |= request.is_transactional();
                drop(state);
                socket.send(&Envelope { request, cut: None });
                return Ok(Reply::Done);
            }

            state.flight = Flight::Sent;
            self.changed.notify_all();
            self.plan.profile.count_round_trip();
            let one_way = state.welcome.latency / 2;
            MutexGuard::unlocked(&mut state, || {
                thread::sleep(one_way);
                socket.send(&Envelope { request, cut: cut.take() });
            });
            self.changed.wait_while(&mut state, |state| matches!(state.flight, Flight::Sent));
            let flight = std::mem::replace(&mut state.flight, Flight::None);
            self.changed.notify_all();

            if let Flight::Answered(result) = flight {
                if let Ok(reply) = &result {
                    state.track_handles(request, reply);
                }
                drop(state);
                thread::sleep(one_way);
                let warns = was_backed_out && matches!(request, Request::Disconnect);
                return if warns { Ok(Reply::Warning(MQRC_BACKED_OUT)) } else { result };
            }
            self.await_link(&mut state)?;
            if let Some(result) =
                self.after_reconnection(&mut state, request, matches!(flight, Flight::Interrupted))
            {
                return result;
            }
        }
    }

    fn await_link(&self, state: &mut MutexGuard<'_, State>) -> Result<Socket> {
        loop {
            match &mut state.link {
                Link::Up(socket) => return Ok(socket.clone()),
                Link::Dead(reason) => return Err(std::mem::replace(reason, MQRC_CONNECTION_BROKEN)),
                Link::Down => self.changed.wait(state),
            }
        }
    }

    /// Fails a call that would continue a unit of work which a reconnection backed out.
    fn acknowledge_backout(&self, state: &mut State, request: &Request) -> Result<bool> {
        let was_backed_out = state.backed_out;
        match request {
            _ if !was_backed_out => {}
            Request::Back => state.backed_out = false,
            Request::Commit => {
                state.backed_out = false;
                return Err(MQRC_BACKED_OUT);
            }
            _ if request.is_transactional() => {
                state.backed_out = self.plan.profile.quirks.backed_out_repeats;
                return Err(MQRC_BACKED_OUT);
            }
            _ => {}
        }
        Ok(was_backed_out)
    }

    /// The result of a call that a reconnection caught, or `None` to issue it again.
    fn after_reconnection(
        &self,
        state: &mut State,
        request: &Request,
        in_doubt: bool,
    ) -> Option<Result<Reply>> {
        let quirks = &self.plan.profile.quirks;
        match request {
            Request::Consume(..) => {
                state.backed_out |= quirks.empty_unit_is_backed_out && request.is_transactional();
                Some(Ok(Reply::Done))
            }
            _ if request.is_transactional() => {
                state.backed_out |= quirks.empty_unit_is_backed_out;
                None
            }
            _ if !in_doubt => None,
            Request::Commit => {
                state.backed_out = false;
                Some(Err(MQRC_CALL_INTERRUPTED))
            }
            Request::Put(put) if state.may_persist(put) => Some(Err(MQRC_CALL_INTERRUPTED)),
            Request::Put(put) if put.asynchronous || !quirks.resends_interrupted_put => Some(Ok(Reply::Done)),
            _ => None,
        }
    }
}
