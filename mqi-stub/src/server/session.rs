//! A client's connection as the queue manager sees it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use mqi_sys::*;

use super::handle::Handle;
use super::network::{Link, Outgoing};
use super::unit::Unit;
use super::{MemberId, SessionId, World};
use crate::attributes::Kind;
use crate::reason::{Options, Result, require};
use crate::wire::{self, AsyncStatus, Cut, Get, Hello, Notice, Refusal, Reply, Request, Welcome};
use crate::{State, Verb};

pub(super) struct Session {
    pub member: MemberId,
    pub client: Hello,
    /// Whose authority it has.
    pub user: String,
    pub handles: BTreeMap<MQHOBJ, Handle>,
    pub unit: Unit,
    /// The gets that are waiting. The first that can end is answered, and the rest are dropped.
    pub waiting: Vec<Get>,
    /// Whether those gets are consumers', whose failures must say which one failed.
    pub consuming: bool,
    /// The consumers' gets that the client last called off. The notice may overtake them.
    cancelled: Option<u64>,
    pub requests: Requests,
    pub async_status: AsyncStatus,
    /// An injected fault: the session ends in place of its next answer.
    pub doomed: bool,
    pub link: Arc<Link>,
}

/// The replies that a connection is owed: a plain count of puts less gets, with no matching of identifiers.
#[derive(Default)]
pub(super) struct Requests {
    outstanding: usize,
    latest_expiry: Option<Instant>,
}

impl Requests {
    pub(super) fn note_put(&mut self, expires: Option<Instant>) {
        if !self.awaits_reply() {
            *self = Self::default();
        }
        self.outstanding += 1;
        self.latest_expiry = self.latest_expiry.max(expires);
    }

    pub(super) fn note_get(&mut self) {
        self.outstanding = self.outstanding.saturating_sub(1);
    }

    pub(super) fn awaits_reply(&self) -> bool {
        self.outstanding > 0 && self.latest_expiry.is_none_or(|expiry| Instant::now() < expiry)
    }
}

impl World {
    /// Calls are only carried out for a session that exists.
    pub(super) fn session(&mut self, id: SessionId) -> &mut Session {
        self.sessions.get_mut(&id).expect("a live session")
    }

    pub(super) fn admit(&mut self, member: MemberId, hello: Hello, link: &Arc<Link>) -> Option<SessionId> {
        let verdict = self.open_session(member, hello, link);
        self.send(link, Outgoing::Frame(wire::encode(&verdict)));
        verdict.ok().map(|welcome| welcome.session)
    }

    fn open_session(
        &mut self,
        member: MemberId,
        mut client: Hello,
        link: &Arc<Link>,
    ) -> Result<Welcome, Refusal> {
        let user = self.check_admission(member, &client).map_err(Refusal::Connection)?;
        let channel = self.members[member].catalog.get(Kind::Channel, &client.channel);
        let channel_limit = channel.map_or(0, |channel| channel.integer(pcf::MQIACH_MAX_MSG_LENGTH) as usize);
        self.last_session += 1;
        let id = self.last_session;
        let restore = std::mem::take(&mut client.restore);
        self.balancer.note_arrival(&client, member);
        let session = Session {
            member,
            client,
            user,
            handles: BTreeMap::new(),
            unit: Unit::default(),
            waiting: Vec::new(),
            consuming: false,
            cancelled: None,
            requests: Requests::default(),
            async_status: AsyncStatus::default(),
            doomed: false,
            link: Arc::clone(link),
        };
        self.sessions.insert(id, session);
        if let Err(refusal) = restore.into_iter().try_for_each(|request| self.restore(id, request)) {
            self.remove_session(id);
            return Err(refusal);
        }
        Ok(Welcome {
            name: self.members[member].name.clone(),
            identifier: self.members[member].identifier.clone(),
            session: id,
            max_message_length: if channel_limit == 0 {
                self.limit(id, MQIA_MAX_MSG_LENGTH)
            } else {
                channel_limit
            },
            max_handles: self.limit(id, MQIA_MAX_HANDLES),
            latency: self.settings.latency,
        })
    }

    fn restore(&mut self, session: SessionId, request: Request) -> Result<(), Refusal> {
        let (object, result) = match request {
            Request::Open(handle, open) => (open.name.clone(), self.reopen(session, handle, &open)),
            Request::Subscribe(request) => {
                (request.label().to_owned(), self.subscribe(session, &request).map(drop))
            }
            _ => (String::new(), Err(MQRC_UNEXPECTED_ERROR)),
        };
        result.map_err(|reason| Refusal::Restore { object, reason })
    }

    /// Returns the connection's user.
    fn check_admission(&mut self, id: MemberId, client: &Hello) -> Result<String> {
        let member = &self.members[id];
        match member.state {
            State::Running => {}
            State::Quiescing => return Err(MQRC_Q_MGR_QUIESCING),
            State::Standby => return Err(MQRC_STANDBY_Q_MGR),
            State::Stopped => return Err(MQRC_HOST_NOT_AVAILABLE),
        }
        require(member.catalog.get(Kind::Channel, &client.channel).is_some(), MQRC_UNKNOWN_CHANNEL_NAME)?;
        require(
            client.required_name.as_ref().is_none_or(|name| *name == member.name),
            MQRC_Q_MGR_NAME_ERROR,
        )?;
        let same = client.required_identifier.as_ref().is_none_or(|id| *id == member.identifier);
        require(same, MQRC_RECONNECT_QMID_MISMATCH)?;
        if Cut::of(self.next_fault(Verb::Connect, &member.name.clone()))?.is_some() {
            return Err(MQRC_CONNECTION_BROKEN);
        }
        self.authenticate(id, client)
    }

    /// Returns the time at which a get that now waits must give up.
    pub(super) fn carry_out(&mut self, id: SessionId, request: Request, cut: Option<Cut>) -> Option<Instant> {
        let session = self.sessions.get_mut(&id)?;
        session.doomed |= cut.is_some();
        let result = match request {
            _ if matches!(cut, Some(Cut::Before)) => Ok(Reply::Done),
            Request::Open(handle, open) => self.open(id, handle, &open).map(Reply::Opened),
            Request::Close(handle, options) => self.close(id, handle, options).map(Reply::Warning),
            Request::Put(put) if put.asynchronous => {
                self.put_asynchronously(id, *put, Ok(()));
                if cut.is_some() {
                    self.end_session(id, None);
                }
                return None;
            }
            Request::Put(put) => self.put(id, *put).map(|accepted| Reply::Put(Box::new(accepted))),
            Request::Get(get) => {
                session.consuming = false;
                return self.get_or_wait(id, vec![*get]);
            }
            Request::Consume(ticket, _) if session.cancelled == Some(ticket) => Ok(Reply::Done),
            Request::Consume(_, gets) => {
                session.consuming = true;
                return self.get_or_wait(id, gets);
            }
            Request::Cancel(ticket) => {
                session.cancelled = Some(ticket);
                self.give_up_waiting(id);
                return None;
            }
            Request::Subscribe(request) => self.subscribe(id, &request).map(Reply::Subscribed),
            Request::Publications(handle, options) => {
                self.request_publications(id, handle, options).map(Reply::Count)
            }
            Request::Inquire(handle, selectors) => {
                self.inquire(id, handle, &selectors).map(Reply::Attributes)
            }
            Request::Set(handle, values) => self.set(id, handle, values).map(|()| Reply::Done),
            Request::Commit => self.commit(id).map(|()| Reply::Done),
            Request::Back => {
                self.back_out(id);
                Ok(Reply::Done)
            }
            Request::AsyncStatus => Ok(Reply::AsyncStatus(std::mem::take(&mut session.async_status))),
            Request::Disconnect => {
                let reply = self.commit(id).map_or_else(Reply::Warning, |()| Reply::Done);
                let farewell = Notice::Answer { result: Ok(reply), work_pending: false };
                self.end_session(id, cut.is_none().then_some(farewell));
                return None;
            }
        };
        self.answer(id, result);
        None
    }

    pub(super) fn answer(&mut self, id: SessionId, result: Result<Reply>) {
        let session = self.session(id);
        if session.doomed {
            return self.end_session(id, None);
        }
        let work_pending = session.unit.is_open();
        self.notify(id, &Notice::Answer { result, work_pending });
        self.move_if_wanted(id);
    }

    pub(super) fn notify(&mut self, id: SessionId, notice: &Notice) {
        let link = Arc::clone(&self.session(id).link);
        self.send(&link, Outgoing::Frame(wire::encode(notice)));
    }

    /// Closes the link and leaves the session holding what it has.
    pub(super) fn sever(&mut self, id: SessionId) {
        if let Some(session) = self.sessions.get_mut(&id) {
            session.doomed = true;
            let link = Arc::clone(&session.link);
            self.send(&link, Outgoing::Close);
        }
    }

    pub(super) fn end_session(&mut self, id: SessionId, farewell: Option<Notice>) {
        if self.sessions.contains_key(&id) {
            farewell.inspect(|notice| self.notify(id, notice));
            self.sever(id);
            self.remove_session(id);
        }
    }

    fn remove_session(&mut self, id: SessionId) {
        self.stop_waiting(id);
        self.back_out(id);
        while let Some((_, handle)) = self.session(id).handles.pop_last() {
            self.release(id, &handle);
        }
        self.sessions.remove(&id);
    }

    /// Every verb's FAIL_IF_QUIESCING option is the same bit.
    pub(super) fn check_quiescing(&self, session: SessionId, options: MQLONG) -> Result<()> {
        let quiescing = self.members[self.sessions[&session].member].state == State::Quiescing;
        require(!(quiescing && options.has(MQOO_FAIL_IF_QUIESCING)), MQRC_Q_MGR_QUIESCING)
    }
}
