//! Message consumers: their registration, and MQCTL.

use std::sync::Arc;
use std::thread;

use mqi_sys::*;
use parking_lot::MutexGuard;

use super::callback::{self, Callback, Role, context};
use super::connection::{self, Connection, InCall};
use super::state::{Consumer, Consumers, Link, State};
use super::structure::Borrowed;
use crate::Verb;
use crate::reason::{Completion, Options, Result, require};
use crate::wire::{Envelope, Request};

impl Connection {
    pub(super) fn register_consumer(
        &self,
        handle: MQHOBJ,
        cbd: &MQCBD,
        md: &MQMD,
        gmo: &MQGMO,
        suspended: bool,
    ) -> Result<()> {
        let mut state = self.state.lock();
        let (reads, limit) = (state.object(handle)?.readable, state.max_message_length);
        // A failed replacement leaves no consumer, and a successful one keeps the old area.
        let old = state.consumers.registered.remove(&handle);
        drop(state);
        require(reads, MQRC_NOT_OPEN_FOR_INPUT)?;
        let length = match cbd.MaxMsgLength {
            MQCBD_FULL_MSG_LENGTH => limit,
            length => usize::try_from(length).map_err(|_| MQRC_MAX_MSG_LENGTH_ERROR)?,
        };
        let get = self.describe_get(handle, md, gmo, length)?;
        let mut callback = Callback { suspended, ..Callback::of(cbd)? };
        match &old {
            Some(old) => callback.area = old.callback.area,
            None => self.notify(
                &mut callback,
                MQCBDO_REGISTER_CALL,
                context(MQCBCT_REGISTER_CALL, MQCC_OK, MQRC_NONE),
            ),
        }
        let started = old.is_some_and(|old| old.started);
        let mut consumer = Consumer { callback, get, gmo: *gmo, started, idle_at: None, retry: None };
        consumer.restart_wait();
        self.state.lock().consumers.registered.insert(handle, consumer);
        self.changed.notify_all();
        Ok(())
    }

    /// `reported_handle` is the Hobj of the deregister call.
    pub(super) fn deregister_consumer(&self, handle: MQHOBJ, reported_handle: MQHOBJ) -> Result<()> {
        let mut state = self.state.lock();
        let consumer = state.consumers.registered.remove(&handle).ok_or(MQRC_CALLBACK_NOT_REGISTERED)?;
        state.consumers.departed.push((consumer, reported_handle));
        drop(state);
        if callback::role_on(self.handle).is_none() {
            self.see_off_departed();
        }
        Ok(())
    }

    pub(super) fn see_off_departed(&self) {
        let departed = std::mem::take(&mut self.state.lock().consumers.departed);
        for (Consumer { mut callback, started, .. }, handle) in departed {
            if started {
                self.notify(&mut callback, MQCBDO_STOP_CALL, context(MQCBCT_STOP_CALL, MQCC_OK, MQRC_NONE));
            }
            let last_call = MQCBC { Hobj: handle, ..context(MQCBCT_DEREGISTER_CALL, MQCC_OK, MQRC_NONE) };
            self.notify(&mut callback, MQCBDO_DEREGISTER_CALL, last_call);
        }
    }

    pub(super) fn suspend_consumer(&self, handle: MQHOBJ, suspended: bool) -> Result<()> {
        let mut state = self.state.lock();
        let consumer = state.consumers.registered.get_mut(&handle).ok_or(MQRC_CALLBACK_NOT_REGISTERED)?;
        consumer.callback.suspended = suspended;
        self.changed.notify_all();
        Ok(())
    }

    /// From outside a callback, returns once no consumer is running and all have had their stop calls.
    pub(super) fn stop_consumers(&self) {
        let mut state = self.state.lock();
        state.consumers.stopping = state.consumers.started;
        self.interrupt_dispatcher(&mut state, |consumers| consumers.started);
    }

    fn interrupt_dispatcher(&self, state: &mut MutexGuard<'_, State>, wait_while: fn(&Consumers) -> bool) {
        // Sent under the lock, so that it cannot fall behind the dispatcher's next request.
        if let (Some(ticket), Link::Up(socket)) = (state.consumers.fetching, &state.link) {
            socket.send(&Envelope { request: Request::Cancel(ticket), cut: None });
        }
        self.changed.notify_all();
        if callback::role_on(self.handle).is_none() {
            self.changed.wait_while(state, |state| wait_while(&state.consumers));
        }
    }
}

pub(super) unsafe fn mqctl(hconn: MQHCONN, operation: MQLONG, ctlo: PMQVOID) -> Completion {
    let connection = connection::enter(hconn, Verb::Control)?;
    // SAFETY: the MQI's contract.
    let ctlo = unsafe { Borrowed::<MQCTLO>::new(ctlo) }?;
    require(ctlo.Options.only(MQCTLO_THREAD_AFFINITY | MQCTLO_FAIL_IF_QUIESCING), MQRC_OPTIONS_ERROR)?;
    require(connection.channel.shares_conversations, MQRC_ENVIRONMENT_ERROR)?;
    match operation {
        MQOP_START | MQOP_START_WAIT => return start(connection, &ctlo, operation == MQOP_START_WAIT),
        MQOP_STOP => connection.stop_consumers(),
        MQOP_SUSPEND | MQOP_RESUME => {
            let mut state = connection.state.lock();
            require(state.consumers.started, MQRC_OPERATION_NOT_ALLOWED)?;
            state.consumers.suspended = operation == MQOP_SUSPEND;
            if state.consumers.suspended {
                connection
                    .interrupt_dispatcher(&mut state, |consumers| consumers.busy && consumers.suspended);
            }
            connection.changed.notify_all();
        }
        _ => return Err(MQRC_OPERATION_ERROR),
    }
    Ok(MQRC_NONE)
}

fn start(call: InCall, ctlo: &MQCTLO, on_this_thread: bool) -> Completion {
    let connection = Arc::clone(&call);
    require(
        !on_this_thread || callback::role_on(connection.handle) != Some(Role::Consumer),
        MQRC_ENVIRONMENT_ERROR,
    )?;
    let mut state = connection.state.lock();
    require(!state.consumers.is_active(), MQRC_HCONN_ASYNC_ACTIVE)?;
    require(!state.consumers.started, MQRC_OPERATION_NOT_ALLOWED)?;
    require(!matches!(state.link, Link::Dead(_)), MQRC_CONNECTION_BROKEN)?;
    state.consumers.started = true;
    state.consumers.area = ctlo.ConnectionArea.expose_provenance();
    drop(state);
    // Another thread must be able to stop a connection that this one is running.
    drop(call);
    if on_this_thread {
        return connection.dispatch(true);
    }
    let dispatcher = Arc::clone(&connection);
    if thread::Builder::new().name("stub-consumer".into()).spawn(move || dispatcher.dispatch(false)).is_err()
    {
        connection.state.lock().consumers.started = false;
        return Err(MQRC_RESOURCE_PROBLEM);
    }
    Ok(MQRC_NONE)
}
