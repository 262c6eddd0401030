//! Creating, starting and ending queue managers.

use std::net::SocketAddr;

use mqi_sys::*;

use super::{Member, MemberId, SessionId, World};
use crate::catalog::Catalog;
use crate::wire::{Notice, Reconnect};
use crate::{ConnectionStatus, MemberStatus, State, Status};

#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Crash,
    Immediate,
    Reconnect,
}

impl World {
    pub(super) fn add_member(&mut self, name: &str, address: SocketAddr) -> MemberId {
        let created = jiff::Timestamp::now().strftime("%Y-%m-%d_%H.%M.%S");
        let identifier = format!("{name:.28}_{created}");
        let mut catalog = self.template.clone();
        catalog.queue_manager.set_text(MQCA_Q_MGR_NAME, name);
        catalog.queue_manager.set_text(MQCA_Q_MGR_IDENTIFIER, &identifier);
        self.members.push(Member {
            name: name.to_owned(),
            address,
            state: State::Stopped,
            queues: Default::default(),
            identifier,
            catalog: Catalog::new(name),
            topics: Default::default(),
            silence: Default::default(),
            transmission_queue: Vec::new(),
        });
        let member = self.members.len() - 1;
        self.adopt(member, catalog);
        member
    }

    pub(super) fn sessions_on(&self, member: MemberId) -> Vec<SessionId> {
        self.sessions.iter().filter(|(_, session)| session.member == member).map(|(&id, _)| id).collect()
    }

    pub(crate) fn start(&mut self, member: MemberId) {
        if self.members[member].state == State::Quiescing {
            self.end(member, Ending::Immediate);
        }
        self.members[member].state = State::Running;
        self.resume_transmission();
    }

    pub(crate) fn quiesce(&mut self, member: MemberId) {
        if self.members[member].state != State::Running {
            return;
        }
        self.members[member].state = State::Quiescing;
        self.stirred.extend(self.members[member].queues.values());
        for session in self.sessions_on(member) {
            self.notify(session, &Notice::Event(MQRC_Q_MGR_QUIESCING));
        }
    }

    pub(super) fn finish_quiescing(&mut self) {
        for member in 0..self.members.len() {
            if self.members[member].state == State::Quiescing && self.sessions_on(member).is_empty() {
                self.end(member, Ending::Immediate);
            }
        }
    }

    pub(crate) fn end(&mut self, member: MemberId, ending: Ending) {
        self.end_silence(member, true);
        self.members[member].state = State::Stopped;
        for session in self.sessions_on(member) {
            let reconnects = self.sessions[&session].client.reconnect != Reconnect::Off;
            let farewell = match ending {
                Ending::Crash => None,
                Ending::Reconnect if reconnects => {
                    Some(Notice::Reconnect { cause: MQRC_Q_MGR_QUIESCING, target: None })
                }
                Ending::Reconnect | Ending::Immediate => Some(Notice::Ended(MQRC_Q_MGR_STOPPING)),
            };
            self.end_session(session, farewell);
        }
        for queue in self.queues.values_mut().filter(|queue| queue.member == member) {
            queue.take_where(|message| !message.is_persistent());
        }
        self.members[member].topics.retained.retain(|_, message| message.is_persistent());
        self.members[member].transmission_queue.retain(|parcel| parcel.message.is_persistent());
    }

    pub(crate) fn cut_connections(&mut self, member: MemberId) {
        self.end_silence(member, true);
        for session in self.sessions_on(member) {
            self.end_session(session, None);
        }
    }

    pub(crate) fn raise_event(&mut self, reason: MQLONG) {
        for session in self.sessions.keys().copied().collect::<Vec<_>>() {
            self.notify(session, &Notice::Event(reason));
        }
    }

    pub(crate) fn status(&self) -> Status {
        let member_status = |(id, member): (MemberId, &Member)| MemberStatus {
            name: member.name.clone(),
            address: member.address,
            running: matches!(member.state, State::Running | State::Quiescing),
            state: member.state,
            connections: (self.sessions.values().filter(|session| session.member == id))
                .map(|session| ConnectionStatus {
                    application: session.client.application.clone(),
                    balancing: session.client.balancing,
                    immovable: self.immovable(session),
                    open_handles: session.handles.values().map(|handle| handle.name.clone()).collect(),
                    in_transaction: session.unit.is_open(),
                    waiting: !session.waiting.is_empty(),
                })
                .collect(),
        };
        Status { members: self.members.iter().enumerate().map(member_status).collect() }
    }
}
