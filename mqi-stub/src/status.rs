//! Snapshots of a cluster.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use mqi_sys::MQMD;
use serde::{Deserialize, Serialize};

use crate::PropertyValue;

/// Every queue manager of a cluster at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// In the order in which they were added.
    pub members: Vec<MemberStatus>,
}

/// One queue manager.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemberStatus {
    /// Its name.
    pub name: String,
    /// Where it listens.
    pub address: SocketAddr,
    /// Whether it is running or quiescing.
    pub running: bool,
    /// The same, in more detail.
    pub state: State,
    /// Its clients, oldest first.
    pub connections: Vec<ConnectionStatus>,
}

/// What a queue manager is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Serving clients.
    Running,
    /// Waiting for its clients to disconnect.
    Quiescing,
    /// Refusing connections with 2543.
    Standby,
    /// Refusing connections with 2538.
    Stopped,
}

/// One client connection.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConnectionStatus {
    /// The name by which it is balanced.
    pub application: String,
    /// The settings in force, from the MQBNO and `mqclient.ini`.
    pub balancing: Balancing,
    /// Why the balancer would not move it now.
    pub immovable: Option<Immovable>,
    /// The names of the objects that it has open.
    pub open_handles: Vec<String>,
    /// Whether it has uncommitted work.
    pub in_transaction: bool,
    /// Whether it is waiting for a message.
    pub waiting: bool,
}

/// How a connection asks to be balanced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Balancing {
    /// Whether a move waits for replies.
    pub request_reply: bool,
    /// How long a move waits; `None` is for ever.
    pub timeout: Option<Duration>,
    /// Whether a move may interrupt a unit of work.
    pub ignore_transactions: bool,
}

/// Why an application instance cannot be moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Immovable {
    /// It does not reconnect to any queue manager.
    NotReconnectable,
    /// It has no CCDT in which to find the target.
    NoRedirect,
    /// It was recently asked to move.
    Moving,
    /// It has uncommitted work.
    InTransaction,
    /// It has put more requests than it has got replies.
    AwaitsReply,
}

/// A committed message on a queue.
#[derive(Clone)]
#[non_exhaustive]
pub struct StoredMessage {
    /// Its descriptor.
    pub md: MQMD,
    /// Its data, unconverted.
    pub body: Vec<u8>,
    /// Its properties, in order.
    pub properties: Vec<(String, PropertyValue)>,
}

impl StoredMessage {
    /// The body read as UTF-8, whatever its CCSID.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

impl fmt::Debug for StoredMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoredMessage")
            .field("body", &self.text())
            .field("properties", &self.properties)
            .finish_non_exhaustive()
    }
}

impl Status {
    /// The queue manager of that name.
    ///
    /// # Panics
    /// If there is none.
    #[track_caller]
    pub fn member(&self, name: &str) -> &MemberStatus {
        self.members.iter().find(|member| member.name == name).expect("no such queue manager")
    }

    /// The connections of every member.
    pub fn connections(&self) -> impl Iterator<Item = &ConnectionStatus> {
        self.members.iter().flat_map(|member| &member.connections)
    }

    /// How many connections the application has on each member.
    pub fn spread(&self, application: &str) -> Vec<usize> {
        self.members.iter().map(|member| member.count(application)).collect()
    }

    /// The first member on which the application has a connection.
    pub fn host_of(&self, application: &str) -> Option<&str> {
        self.members.iter().find(|member| member.count(application) > 0).map(|member| member.name.as_str())
    }
}

impl MemberStatus {
    /// How many connections the application has here.
    pub fn count(&self, application: &str) -> usize {
        self.connections.iter().filter(|connection| connection.application == application).count()
    }
}

/// One line for each member: its name, port, state, and connections by application.
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for member in &self.members {
            let state = format!("{:?}", member.state).to_lowercase();
            write!(f, "{} port={} {state}", member.name, member.address.port())?;
            write!(f, " connections={}", member.connections.len())?;
            let applications: std::collections::BTreeSet<_> =
                member.connections.iter().map(|connection| &connection.application).collect();
            for application in applications {
                write!(f, " {application}={}", member.count(application))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
