//! The loop that gets messages for a started connection's consumers and calls them.

use std::ops::ControlFlow;
use std::ptr;
use std::time::{Duration, Instant};

use mqi_sys::*;

use super::callback::{Role, context};
use super::connection::Connection;
use super::state::Consumer;
use super::state::Link;
use crate::reason::{Completion, Options, Reason};
use crate::wire::{Get, Got, Reply, Request};
use crate::{Call, Verb};

/// How long a consumer rests after a failure that may pass.
const RETRY_DELAY: Duration = Duration::from_millis(100);

impl Connection {
    /// Runs until the connection stops. A borrowed thread also returns when it has nothing to do.
    pub(super) fn dispatch(&self, thread_is_borrowed: bool) -> Completion {
        let mut last_served = MQHO_NONE;
        let completion = loop {
            if let ControlFlow::Break(completion) = self.await_work(thread_is_borrowed) {
                break completion;
            }
            self.start_new_consumers();
            if let ControlFlow::Break(reason) = self.fetch_and_deliver(&mut last_served) {
                self.tell_where(|_| true, reason, MQCS_STOPPED);
                break Err(reason);
            }
        };
        for handle in self.consumers_where(|consumer| std::mem::take(&mut consumer.started)) {
            self.call_consumer(handle, MQCBDO_STOP_CALL, context(MQCBCT_STOP_CALL, MQCC_OK, MQRC_NONE), None);
        }
        let consumers = &mut self.state.lock().consumers;
        (consumers.started, consumers.suspended, consumers.stopping, consumers.busy) =
            (false, false, false, false);
        self.changed.notify_all();
        completion
    }

    fn await_work(&self, thread_is_borrowed: bool) -> ControlFlow<Completion> {
        let mut state = self.state.lock();
        state.consumers.busy = false;
        self.changed.notify_all();
        loop {
            let consumers = &state.consumers;
            let idle = consumers.registered.values().all(|consumer| consumer.callback.suspended);
            let flow = if consumers.stopping {
                ControlFlow::Break(Ok(MQRC_NONE))
            } else if !consumers.suspended && !idle {
                ControlFlow::Continue(())
            } else if thread_is_borrowed {
                ControlFlow::Break(if idle {
                    Err(MQRC_NO_CALLBACKS_ACTIVE)
                } else {
                    Ok(MQRC_CONNECTION_SUSPENDED)
                })
            } else {
                self.changed.wait(&mut state);
                continue;
            };
            state.consumers.busy = true;
            return flow;
        }
    }

    fn consumers_where(&self, mut condition: impl FnMut(&mut Consumer) -> bool) -> Vec<MQHOBJ> {
        let registered = &mut self.state.lock().consumers.registered;
        registered
            .iter_mut()
            .filter_map(|(&handle, consumer)| condition(consumer).then_some(handle))
            .collect()
    }

    fn start_new_consumers(&self) {
        let starts = |consumer: &mut Consumer| {
            let new = !std::mem::replace(&mut consumer.started, true);
            if new {
                consumer.restart_wait();
            }
            new
        };
        for handle in self.consumers_where(starts) {
            self.call_consumer(
                handle,
                MQCBDO_START_CALL,
                context(MQCBCT_START_CALL, MQCC_OK, MQRC_NONE),
                None,
            );
        }
    }

    /// Breaks with the reason why the connection must stop.
    fn fetch_and_deliver(&self, last_served: &mut MQHOBJ) -> ControlFlow<Reason> {
        let Some(result) = self.fetch(*last_served) else { return ControlFlow::Continue(()) };
        let ran_dry = matches!(result, Err(MQRC_NO_MSG_AVAILABLE));
        match result {
            Ok(Reply::Got(got)) => {
                *last_served = got.handle;
                self.deliver(*got);
            }
            Ok(Reply::Refused(_, MQRC_Q_MGR_QUIESCING)) => return ControlFlow::Break(MQRC_Q_MGR_QUIESCING),
            Ok(Reply::Refused(handle, reason)) => {
                self.pause_where(|consumer| consumer.get.handle == handle, reason)
            }
            Ok(_) | Err(MQRC_NO_MSG_AVAILABLE) => {}
            Err(reason) if matches!(self.state.lock().link, Link::Dead(_)) => {
                return ControlFlow::Break(reason);
            }
            Err(reason) => self
                .pause_where(|consumer| reason != MQRC_BACKED_OUT || consumer.get.is_transactional(), reason),
        }
        let has_waited_enough = |consumer: &mut Consumer| {
            let due = !consumer.callback.suspended && consumer.idle_at.is_some_and(|at| at <= Instant::now());
            if due {
                consumer.restart_wait();
                // With an interval of zero it hears this once for each time that the queue runs dry.
                consumer.idle_at = consumer.idle_at.filter(|_| consumer.get.wait != Some(Duration::ZERO));
            }
            due
        };
        if ran_dry && !self.state.lock().consumers.is_interrupted() {
            self.tell_where(has_waited_enough, MQRC_NO_MSG_AVAILABLE, MQCS_NONE);
        }
        ControlFlow::Continue(())
    }

    /// Waits on every ready consumer's queue at once, starting after the one last served.
    fn fetch(&self, last_served: MQHOBJ) -> Option<Result<Reply, Reason>> {
        let mut state = self.state.lock();
        let now = Instant::now();
        let active = state.consumers.registered.values().filter(|consumer| !consumer.callback.suspended);
        let resting_until = |consumer: &Consumer| consumer.retry.map(|(at, _)| at).filter(|&at| at > now);
        let deadline =
            active.clone().filter_map(|consumer| resting_until(consumer).or(consumer.idle_at)).min();
        let wait = deadline.map(|deadline| deadline.saturating_duration_since(now));
        let ready = active.filter(|consumer| resting_until(consumer).is_none());
        let mut gets: Vec<_> = ready.map(|consumer| Get { wait, ..consumer.get.clone() }).collect();
        gets.sort_by_key(|get| get.handle <= last_served);
        let Some(first) = gets.first() else {
            self.changed.wait_while_until(&mut state, |state| !state.consumers.is_interrupted(), deadline?);
            return None;
        };
        let (options, object) =
            (first.options, state.object(first.handle).map(|o| o.name.clone()).unwrap_or_default());
        let ticket = fastrand::u64(..);
        state.consumers.fetching = Some(ticket);
        drop(state);

        let (application, connection) = (self.plan.application.as_str(), self.number);
        let call =
            Call { verb: Verb::Get, application, connection, object: &object, options, buffer_length: 0 };
        let result = self.intercepted(&call, &Request::Consume(ticket, gets));
        self.state.lock().consumers.fetching = None;
        Some(result)
    }

    fn deliver(&self, mut got: Got) {
        let mut state = self.state.lock();
        let Some(consumer) = state.consumers.registered.get_mut(&got.handle) else { return };
        let (mut md, mut gmo, options) = (consumer.get.md, consumer.gmo, consumer.get.options);
        let too_long = got.warning == MQRC_TRUNCATED_MSG_FAILED;
        let browsed = options.has(MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT);
        if browsed && !too_long {
            consumer.get.options = options & !MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT;
        }
        (consumer.callback.suspended, consumer.retry) = (too_long, None);
        drop(state);

        let reason = self.accept(&mut got, &mut md, &mut gmo).err().unwrap_or(got.warning);
        let call_type = if browsed || too_long { MQCBCT_MSG_NOT_REMOVED } else { MQCBCT_MSG_REMOVED };
        let body = &mut got.content.body;
        let context = MQCBC {
            Hobj: got.handle,
            State: if too_long { MQCS_SUSPENDED_USER_ACTION } else { MQCS_NONE },
            DataLength: got.full_length as MQLONG,
            BufferLength: body.len() as MQLONG,
            ..context(call_type, if reason == MQRC_NONE { MQCC_OK } else { MQCC_WARNING }, reason)
        };
        let buffer = if body.is_empty() { ptr::null_mut() } else { body.as_mut_ptr().cast() };
        self.call_consumer(
            got.handle,
            0,
            context,
            Some([(&raw mut md).cast(), (&raw mut gmo).cast(), buffer]),
        );
        if let Some(consumer) = self.state.lock().consumers.registered.get_mut(&got.handle) {
            consumer.restart_wait();
        }
    }

    /// Rests consumers that failed, and tells each once. A failure that cannot pass suspends them.
    fn pause_where(&self, affected: impl Fn(&Consumer) -> bool, reason: Reason) {
        let passing = [MQRC_GET_INHIBITED, MQRC_BACKED_OUT, MQRC_SYNCPOINT_LIMIT_REACHED].contains(&reason);
        let is_news = |consumer: &mut Consumer| {
            if consumer.callback.suspended || !affected(consumer) {
                return false;
            }
            consumer.callback.suspended = !passing;
            let earlier = consumer.retry.replace((Instant::now() + RETRY_DELAY, reason));
            !passing || earlier.is_none_or(|(_, earlier)| earlier != reason)
        };
        self.tell_where(is_news, reason, if passing { MQCS_SUSPENDED_TEMPORARY } else { MQCS_SUSPENDED });
    }

    fn tell_where(&self, condition: impl FnMut(&mut Consumer) -> bool, reason: Reason, state: MQLONG) {
        for handle in self.consumers_where(condition) {
            self.call_consumer(
                handle,
                0,
                MQCBC { State: state, ..context(MQCBCT_EVENT_CALL, MQCC_FAILED, reason) },
                None,
            );
        }
    }

    /// Calls the consumer if it is still registered and has the option, when the call needs one.
    fn call_consumer(&self, handle: MQHOBJ, option: MQLONG, context: MQCBC, message: Option<[PMQVOID; 3]>) {
        let callback = self.state.lock().consumers.registered.get(&handle).map(|consumer| consumer.callback);
        let Some(mut callback) = callback.filter(|callback| callback.options & option == option) else {
            return;
        };
        let area = callback.area;
        self.run(&mut callback, Role::Consumer, context, message);
        if let Some(consumer) =
            self.state.lock().consumers.registered.get_mut(&handle).filter(|_| callback.area != area)
        {
            consumer.callback.area = callback.area;
        }
        self.see_off_departed();
    }
}
