//! Faults that the queue managers play themselves, so that they reach programs in other processes.

use mqi_sys::*;

use super::{SessionId, World};
use crate::fault::ENDS_CONNECTION;
use crate::reason::{Reason, Result};
use crate::wire::{Notice, PutTarget, Reply, Request};
use crate::{Fault, Verb};

/// A fault that waits for its calls.
pub(crate) struct Injection {
    pub verb: Option<Verb>,
    pub object: Option<String>,
    pub fault: Fault,
    pub times: usize,
}

impl World {
    pub(super) fn next_fault(&mut self, verb: Verb, object: &str) -> Fault {
        self.injections.retain(|injection| injection.times > 0);
        let due = self.injections.iter_mut().find(|injection| {
            injection.verb.is_none_or(|wanted| wanted == verb || (wanted, verb) == (Verb::Put, Verb::Put1))
                && injection.object.as_ref().is_none_or(|wanted| wanted == object)
        });
        due.map_or(Fault::Pass, |injection| {
            injection.times -= 1;
            injection.fault
        })
    }

    pub(super) fn fault_for(&mut self, session: SessionId, request: &Request) -> Fault {
        let Some(session) = self.sessions.get(&session).filter(|_| !self.injections.is_empty()) else {
            return Fault::Pass;
        };
        let name = |handle| session.handles.get(handle).map_or("", |handle| &handle.name);
        let (verb, object) = match request {
            Request::Open(_, open) => (Verb::Open, open.label()),
            Request::Close(handle, _) => (Verb::Close, name(handle)),
            Request::Put(put) => match &put.target {
                PutTarget::Handle(handle) => (Verb::Put, name(handle)),
                PutTarget::Once(open) => (Verb::Put1, open.label()),
            },
            Request::Get(get) => (Verb::Get, name(&get.handle)),
            Request::Consume(_, gets) => (Verb::Get, gets.first().map_or("", |get| name(&get.handle))),
            Request::Cancel(_) => return Fault::Pass,
            Request::Subscribe(request) => (Verb::Subscribe, request.label()),
            Request::Publications(handle, _) => (Verb::SubscriptionRequest, name(handle)),
            Request::Inquire(handle, _) => (Verb::Inquire, name(handle)),
            Request::Set(handle, _) => (Verb::Set, name(handle)),
            Request::Commit => (Verb::Commit, ""),
            Request::Back => (Verb::Back, ""),
            Request::AsyncStatus => (Verb::Status, ""),
            Request::Disconnect => (Verb::Disconnect, ""),
        };
        let object = object.to_owned();
        self.next_fault(verb, &object)
    }

    /// Fails a call without carrying it out, and makes true what the reason says.
    pub(super) fn fail(&mut self, session: SessionId, request: Request, reason: Reason) {
        if !self.sessions.contains_key(&session) {
            return;
        }
        if ENDS_CONNECTION.contains(&reason) {
            return self.end_session(session, Some(Notice::Ended(reason)));
        }
        if reason == MQRC_BACKED_OUT {
            self.back_out(session);
        }
        let result: Result<Reply> = match request {
            Request::Put(put) if put.asynchronous => {
                return self.put_asynchronously(session, *put, Err(reason));
            }
            Request::Consume(_, gets) if !gets.is_empty() => Ok(Reply::Refused(gets[0].handle, reason)),
            _ => Err(reason),
        };
        self.answer(session, result);
    }

    pub(crate) fn set_latency(&mut self, latency: std::time::Duration) {
        self.settings.latency = latency;
        for session in self.sessions.keys().copied().collect::<Vec<_>>() {
            self.notify(session, &Notice::Latency(latency));
        }
    }
}
