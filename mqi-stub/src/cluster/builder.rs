//! The settings of a cluster.

use std::io;
use std::time::Duration;

use super::Cluster;
use crate::server::Settings;
use crate::{ClientLevel, Quirks};

/// What IBM's developer container grants to `app`.
pub(super) const DEVELOPER_AUTHORITIES: &str = "
    ALTER QMGR CONNAUTH(DEV.AUTHINFO)
    SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT, INQ)
    SET AUTHREC OBJTYPE(TOPIC) PROFILE(DEV.**) PRINCIPAL('app') AUTHADD(PUB, SUB)
    SET AUTHREC OBJTYPE(QUEUE) PROFILE(DEV.**) PRINCIPAL('app') AUTHADD(GET, PUT, BROWSE, INQ)
    SET AUTHREC OBJTYPE(QUEUE) PROFILE(DEV.APP.MODEL.QUEUE) PRINCIPAL('app') AUTHADD(GET, PUT, BROWSE, INQ, DSP)";

/// Describes a [`Cluster`]. Left alone, it describes [`Cluster::single`].
#[derive(Clone, Default)]
#[must_use]
pub struct ClusterBuilder {
    pub(super) names: Vec<String>,
    pub(super) first_port: Option<u16>,
    pub(super) server: Settings,
    /// Set for the developer container.
    pub(super) app_password: Option<String>,
    pub(super) client_ini: String,
    pub(super) client_level: ClientLevel,
    pub(super) instance_per_process: bool,
}

impl ClusterBuilder {
    /// A uniform cluster of QMGR1 to QMGR`n`.
    pub fn members(mut self, n: usize) -> Self {
        self.names = (1..=n).map(|number| format!("QMGR{number}")).collect();
        self.server.uniform = true;
        self
    }

    /// Queue managers that are in no cluster: nothing is balanced, and the CCDT leaves reconnection off.
    pub fn independent<S: Into<String>>(mut self, names: impl IntoIterator<Item = S>) -> Self {
        self.names = names.into_iter().map(Into::into).collect();
        self.server.uniform = false;
        self
    }

    /// The first queue manager's port; the others follow it. By default each takes a free one.
    pub fn port(mut self, first: u16) -> Self {
        self.first_port = Some(first);
        self
    }

    /// Accepts this user. Once there is a user or a token, credentials are required.
    pub fn user(mut self, name: &str, password: &str) -> Self {
        self.server.users.push((name.to_owned(), password.to_owned()));
        self.server.requires_credentials = true;
        self
    }

    /// Puts a user in a group, for authority records. The members of `mqm` may do anything.
    pub fn member_of(mut self, user: &str, group: &str) -> Self {
        self.server.memberships.push((user.to_owned(), group.to_owned()));
        self
    }

    /// The users and authorities of IBM's developer container, both users with this password.
    ///
    /// `admin` may do anything. `app` may use the queues `DEV.**` and the topics from `dev/` down.
    /// [`Cluster::connect_options`] logs in as `app`.
    pub fn developer_container(mut self, password: &str) -> Self {
        self.app_password = Some(password.to_owned());
        self.user("app", password).user("admin", password).member_of("admin", "mqm")
    }

    /// Accepts this authentication token. Once there is a user or a token, credentials are required.
    pub fn token(mut self, token: &str) -> Self {
        self.server.tokens.push(token.to_owned());
        self.server.requires_credentials = true;
        self
    }

    /// Defines a server-connection channel beside DEV.APP.SVRCONN, DEV.ADMIN.SVRCONN and SVRCONN.CHANNEL.
    pub fn channel(mut self, name: &str) -> Self {
        self.server.channels.push(name.to_owned());
        self
    }

    /// `MAXMSGL` of the queue managers, their channels and their predefined queues; 4 MiB by default.
    pub fn max_message_length(mut self, bytes: usize) -> Self {
        self.server.max_message_length = bytes.min(100 << 20);
        self
    }

    /// `MAXUMSGS`, the most messages in one unit of work; 10,000 by default.
    pub fn max_uncommitted(mut self, messages: usize) -> Self {
        self.server.max_uncommitted = messages;
        self
    }

    /// The time that each round trip to a queue manager takes.
    pub fn latency(mut self, round_trip: Duration) -> Self {
        self.server.latency = round_trip;
        self
    }

    /// How often the balancer looks for an imbalance; every 50 ms by default.
    pub fn balancer_pace(mut self, interval: Duration) -> Self {
        self.server.balancer_pace = interval;
        self
    }

    /// Which reading of MQ's undocumented behaviours to play.
    pub fn quirks(mut self, quirks: Quirks) -> Self {
        self.server.quirks = quirks;
        self
    }

    /// The text of the `mqclient.ini` that this process's connections to the cluster read, in place of any file.
    pub fn client_ini(mut self, text: &str) -> Self {
        self.client_ini = text.to_owned();
        self
    }

    /// Plays an older client library to this process's connections.
    pub fn client_level(mut self, level: ClientLevel) -> Self {
        self.client_level = level;
        self
    }

    /// Moves all of this process's connections with one application name together, as real MQ does.
    ///
    /// By default each of them counts as an instance, so that one test can play many programs.
    /// Connections from other processes are always grouped by process.
    pub fn instance_per_process(mut self) -> Self {
        self.instance_per_process = true;
        self
    }

    /// Starts the queue managers.
    pub fn build(self) -> io::Result<Cluster> {
        Cluster::launch(self)
    }
}
