//! The queue managers. All those of one cluster are one state machine, [`World`], behind one lock.

mod balancer;
mod command;
mod configure;
mod convert;
mod get;
mod groups;
mod handle;
mod injection;
mod inquire;
mod lifecycle;
mod network;
mod open;
mod put;
mod queue;
mod reports;
mod routing;
mod security;
mod session;
mod topics;
mod unit;

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use self::balancer::Balancer;
pub(crate) use self::injection::Injection;
pub(crate) use self::lifecycle::Ending;
use self::network::Link;
pub(crate) use self::network::Network;
use self::queue::Queue;
use self::session::Session;
use self::topics::Topics;
use self::unit::Parcel;
use crate::attributes::DEFAULT_MAX_MESSAGE_LENGTH;
use crate::catalog::Catalog;
use crate::{Quirks, State};

pub(crate) const CLUSTER_NAME: &str = "UNICLUSTER";
const COMMAND_QUEUE: &str = "SYSTEM.ADMIN.COMMAND.QUEUE";

pub(crate) type MemberId = usize;
type QueueId = u64;
type SessionId = u32;
type SubscriptionId = [u8; 24];

#[derive(Clone)]
pub(crate) struct Settings {
    pub uniform: bool,
    pub requires_credentials: bool,
    pub users: Vec<(String, String)>,
    /// Each is a user and a group.
    pub memberships: Vec<(String, String)>,
    pub tokens: Vec<String>,
    pub channels: Vec<String>,
    pub max_message_length: usize,
    pub max_uncommitted: usize,
    pub latency: Duration,
    pub balancer_pace: Duration,
    pub quirks: Quirks,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            uniform: false,
            requires_credentials: false,
            users: Vec::new(),
            memberships: Vec::new(),
            tokens: Vec::new(),
            channels: Vec::new(),
            max_message_length: DEFAULT_MAX_MESSAGE_LENGTH,
            max_uncommitted: 10_000,
            latency: Duration::ZERO,
            balancer_pace: Duration::from_millis(50),
            quirks: Quirks::default(),
        }
    }
}

pub(crate) struct Member {
    pub name: String,
    pub address: SocketAddr,
    pub state: State,
    pub queues: BTreeMap<String, QueueId>,
    identifier: String,
    /// Its queues and subscriptions are not in it.
    catalog: Catalog,
    topics: Topics,
    silence: Arc<network::Silence>,
    /// Committed messages for queue managers that are down.
    transmission_queue: Vec<Parcel>,
}

pub(crate) struct World {
    pub settings: Settings,
    pub members: Vec<Member>,
    pub balancer: Balancer,
    /// Rises with every change.
    pub revision: u64,
    /// What a member added later is given.
    template: Catalog,
    pub injections: Vec<Injection>,
    queues: HashMap<QueueId, Queue>,
    sessions: BTreeMap<SessionId, Session>,
    last_session: SessionId,
    last_serial: u64,
    /// Queues on which a waiting get may now be able to end.
    stirred: Vec<QueueId>,
    /// Links with frames to write once the lock is released.
    unflushed: Vec<Arc<Link>>,
}

impl World {
    fn new(settings: Settings) -> Self {
        Self {
            template: configure::predefined(&settings),
            injections: Vec::new(),
            settings,
            members: Vec::new(),
            balancer: Balancer::default(),
            revision: 0,
            queues: HashMap::new(),
            sessions: BTreeMap::new(),
            // Message identifiers are made from these, and should differ from run to run.
            last_session: fastrand::u32(1 << 28..1 << 31),
            last_serial: u64::from(fastrand::u32(..1 << 28)) << 32,
            stirred: Vec::new(),
            unflushed: Vec::new(),
        }
    }

    fn next_serial(&mut self) -> u64 {
        self.last_serial += 1;
        self.last_serial
    }

    /// A numeric attribute of the queue manager that the session is on.
    fn limit(&self, session: SessionId, selector: mqi_sys::MQLONG) -> usize {
        self.members[self.sessions[&session].member].catalog.queue_manager.integer(selector) as usize
    }

    pub(crate) fn member_named(&self, name: &str) -> Option<MemberId> {
        self.members.iter().position(|member| member.name == name)
    }

    /// Follows up a change: hands messages to waiting gets and lets quiescing members end.
    fn settle(&mut self) {
        while let Some(queue) = self.stirred.pop() {
            self.serve_waiters(queue);
        }
        self.finish_quiescing();
        self.revision += 1;
    }
}
