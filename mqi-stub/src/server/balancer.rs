//! Application balancing in a uniform cluster.
//!
//! The instances of each application name are spread until no two running members differ by more than one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use mqi_sys::MQRC_Q_MGR_RECONNECT_REQUESTED;

use super::session::Session;
use super::{MemberId, SessionId, World};
use crate::wire::{Hello, Notice, Reconnect};
use crate::{Immovable, State};

/// How long an instance that was asked to move is expected at its target.
const TRAVEL_LIMIT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Balancer {
    pub moves: u64,
    /// Steps through the instances of cluster queues.
    pub(super) turn: usize,
    /// For each application, the members that have too many instances, and since when.
    surplus: HashMap<String, HashMap<MemberId, Instant>>,
    travellers: Vec<Traveller>,
}

struct Traveller {
    application: String,
    instance: u64,
    target: MemberId,
    departed: Instant,
}

impl Traveller {
    fn is(&self, client: &Hello) -> bool {
        self.instance == client.instance && self.application == client.application
    }
}

impl Balancer {
    pub(super) fn note_arrival(&mut self, client: &Hello, member: MemberId) {
        self.travellers.retain(|traveller| !(traveller.is(client) && traveller.target == member));
    }
}

/// The sessions of each instance on one member.
pub(super) type Instances = BTreeMap<u64, Vec<SessionId>>;

impl World {
    pub(super) fn immovable(&self, session: &Session) -> Option<Immovable> {
        let client = &session.client;
        if client.reconnect != Reconnect::AnyQueueManager {
            Some(Immovable::NotReconnectable)
        } else if !client.redirectable {
            Some(Immovable::NoRedirect)
        } else if session.doomed || self.balancer.travellers.iter().any(|traveller| traveller.is(client)) {
            Some(Immovable::Moving)
        } else if session.unit.is_open() && !client.balancing.ignore_transactions {
            Some(Immovable::InTransaction)
        } else if client.balancing.request_reply && session.requests.awaits_reply() {
            Some(Immovable::AwaitsReply)
        } else {
            None
        }
    }

    pub(super) fn instances(&self, application: &str) -> Vec<Instances> {
        let mut instances = vec![Instances::new(); self.members.len()];
        for (&id, session) in self.sessions.iter().filter(|(_, s)| s.client.application == application) {
            instances[session.member].entry(session.client.instance).or_default().push(id);
        }
        instances
    }

    pub(super) fn applications(&self) -> BTreeSet<String> {
        self.sessions.values().map(|session| session.client.application.clone()).collect()
    }

    pub(super) fn balance(&mut self) {
        let members = &self.members;
        self.balancer.travellers.retain(|traveller| {
            traveller.departed.elapsed() < TRAVEL_LIMIT && members[traveller.target].state == State::Running
        });
        let applications = self.applications();
        self.balancer.surplus.retain(|application, _| applications.contains(application));
        applications.iter().for_each(|application| self.balance_application(application));
    }

    /// A busy instance may be movable only between two calls, so a wanted move is tried after each.
    pub(super) fn move_if_wanted(&mut self, id: SessionId) {
        let session = &self.sessions[&id];
        let surplus = self.balancer.surplus.get(&session.client.application);
        if surplus.is_some_and(|members| members.contains_key(&session.member))
            && self.immovable(session).is_none()
        {
            self.balance_application(&session.client.application.clone());
        }
    }

    fn balance_application(&mut self, application: &str) {
        let mut instances = self.instances(application);
        let mut counts: Vec<_> = instances.iter().map(Instances::len).collect();
        for traveller in self.balancer.travellers.iter().filter(|t| t.application == application) {
            // One that turned up somewhere else is counted where it is.
            if !instances.iter().any(|there| there.contains_key(&traveller.instance)) {
                counts[traveller.target] += 1;
            }
        }
        let mut running: Vec<_> =
            (0..counts.len()).filter(|&m| self.members[m].state == State::Running).collect();
        let earlier = self.balancer.surplus.remove(application).unwrap_or_default();
        let since = |member| earlier.get(&member).copied().unwrap_or_else(Instant::now);

        loop {
            running.sort_by_key(|&member| counts[member]);
            let Some(&target) = running.first() else { return };
            let crowded =
                running.iter().rev().copied().take_while(|&member| counts[member] > counts[target] + 1);
            let chosen = crowded.clone().find_map(|source| {
                Some((source, self.choose_mover(&instances[source], since(source).elapsed())?))
            });
            let Some((source, instance)) = chosen else {
                let surplus = crowded.map(|member| (member, since(member))).collect();
                self.balancer.surplus.insert(application.to_owned(), surplus);
                return;
            };
            for session in instances[source].remove(&instance).unwrap_or_default() {
                let target = Some(self.members[target].name.clone());
                self.end_session(
                    session,
                    Some(Notice::Reconnect { cause: MQRC_Q_MGR_RECONNECT_REQUESTED, target }),
                );
            }
            let application = application.to_owned();
            self.balancer.travellers.push(Traveller {
                application,
                instance,
                target,
                departed: Instant::now(),
            });
            self.balancer.moves += 1;
            counts[source] -= 1;
            counts[target] += 1;
        }
    }

    /// Prefers an instance that is ready to one whose timeout has merely passed.
    fn choose_mover(&self, instances: &Instances, waited: Duration) -> Option<u64> {
        let ready = |session: &Session| self.immovable(session).is_none();
        let overdue = |session: &Session| match self.immovable(session) {
            Some(Immovable::InTransaction | Immovable::AwaitsReply) => {
                session.client.balancing.timeout.is_some_and(|timeout| waited >= timeout)
            }
            other => other.is_none(),
        };
        let first_where = |condition: &dyn Fn(&Session) -> bool| {
            let holds = |sessions: &[SessionId]| {
                sessions.iter().all(|id| self.sessions.get(id).is_some_and(condition))
            };
            instances.iter().find(|(_, sessions)| holds(sessions)).map(|(&instance, _)| instance)
        };
        first_where(&ready).or_else(|| first_where(&overdue))
    }
}
