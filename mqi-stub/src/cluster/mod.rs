//! The handle through which a test runs queue managers.

mod builder;
mod ccdt;
mod definition;

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tempfile::TempDir;

pub use self::builder::ClusterBuilder;
pub use self::definition::QueueDefinition;
use crate::client::Profile;
use crate::server::{Ending, Injection, MemberId, Network, World};
use crate::{Call, ConnectRecord, Fault, MqscError, Skipped, State, Status, StoredMessage, Verb, field};

/// Long enough for a loaded CI machine.
const PATIENCE: Duration = Duration::from_secs(60);

/// One or more queue managers on loopback ports. Dropping it ends them.
///
/// Clusters are independent, so tests can run in parallel. Methods that take the name of a queue manager
/// or a queue panic if there is none.
pub struct Cluster {
    network: Network,
    profile: Arc<Profile>,
    directory: TempDir,
    app_password: Option<String>,
    /// Also serialises `add`, so that the CCDT never loses a member.
    next_port: Mutex<Option<u16>>,
}

impl Cluster {
    /// One queue manager, QM1, with the objects of IBM's developer container.
    pub fn single() -> io::Result<Self> {
        Self::builder().build()
    }

    /// Like [`single`](Self::single), with that container's [users and authorities](ClusterBuilder::developer_container)
    /// too. The password is `passw0rd`.
    pub fn developer() -> io::Result<Self> {
        Self::builder().developer_container("passw0rd").build()
    }

    /// A uniform cluster of QMGR1 to QMGR`n`, each with those objects and the cluster queue REQQ.
    pub fn uniform(n: usize) -> io::Result<Self> {
        Self::builder().members(n).build()
    }

    /// Any other arrangement.
    pub fn builder() -> ClusterBuilder {
        ClusterBuilder::default().independent(["QM1"])
    }

    fn launch(builder: ClusterBuilder) -> io::Result<Self> {
        if builder.names.is_empty() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "a cluster needs a queue manager"));
        }
        let profile = Profile::of_cluster(
            builder.server.quirks,
            builder.client_level,
            builder.client_ini,
            builder.instance_per_process,
        );
        let cluster = Self {
            network: Network::start(builder.server)?,
            profile,
            app_password: builder.app_password,
            directory: tempfile::Builder::new().prefix("mqi-stub-").tempdir()?,
            next_port: Mutex::new(builder.first_port),
        };
        builder.names.iter().try_for_each(|name| cluster.add(name))?;
        if cluster.app_password.is_some() {
            cluster.mqsc(builder::DEVELOPER_AUTHORITIES).map_err(io::Error::other)?;
        }
        Ok(cluster)
    }

    #[track_caller]
    fn with_member<T>(&self, name: &str, action: impl FnOnce(&mut World, MemberId) -> T) -> T {
        let result =
            self.network.update(|world| world.member_named(name).map(|member| action(world, member)));
        let Some(result) = result else { panic!("the cluster has no queue manager {name}") };
        result
    }

    /// Options that connect to this cluster through the stub's client library.
    pub fn connect_options(&self) -> mqi::ConnectOptions {
        self.connect_options_for(&self.connect_name())
    }

    /// Like [`connect_options`](Self::connect_options), for one queue manager.
    pub fn connect_options_for(&self, name: &str) -> mqi::ConnectOptions {
        let options = mqi::ConnectOptions::new(name).library(crate::library()).ccdt_url(self.ccdt_url());
        self.app_password.iter().fold(options, |options, password| options.user("app", password.as_str()))
    }

    /// The name to connect to: the group `*ANY_QM`, or the only queue manager outside a uniform cluster.
    pub fn connect_name(&self) -> String {
        self.network.read(|world| match world.members.as_slice() {
            [only] if !world.settings.uniform => only.name.clone(),
            _ => format!("*{}", ccdt::GROUP),
        })
    }

    /// The cluster's JSON channel table, which lists each member under its name and in the group `ANY_QM`.
    pub fn ccdt_path(&self) -> PathBuf {
        self.directory.path().join(ccdt::FILE_NAME)
    }

    /// [`ccdt_path`](Self::ccdt_path) as a URL.
    pub fn ccdt_url(&self) -> String {
        let path = self.ccdt_path().to_string_lossy().replace('\\', "/").replace('%', "%25");
        format!("file:///{}", path.trim_start_matches('/'))
    }

    /// Where the queue manager listens. As text it reads `127.0.0.1:port`.
    #[track_caller]
    pub fn address(&self, name: &str) -> SocketAddr {
        self.with_member(name, |world, member| world.members[member].address)
    }

    /// Starts one more queue manager, with the queues that all members share, and adds it to the CCDT.
    pub fn add(&self, name: &str) -> io::Result<()> {
        let mut next_port = self.next_port.lock();
        let invalid = |problem| Err(io::Error::new(io::ErrorKind::InvalidInput, format!("{name} {problem}")));
        if !field::is_object_name(name) {
            return invalid("is not a valid queue manager name");
        }
        if self.network.read(|world| world.member_named(name).is_some()) {
            return invalid("already exists");
        }
        let address = self.network.listen(name, next_port.unwrap_or(0))?;
        *next_port = next_port.filter(|&port| port != 0).and_then(|port| port.checked_add(1));
        self.profile.claim(address.port());
        let (status, settings) = self.network.read(|world| (world.status(), world.settings.clone()));
        ccdt::write(self.directory.path(), &status, &settings)?;
        // Only now can clients find it, so only now may the balancer send them there.
        self.start(name);
        Ok(())
    }

    /// Starts a stopped or standby queue manager on its old port. One still quiescing is ended first.
    #[track_caller]
    pub fn start(&self, name: &str) {
        self.with_member(name, World::start);
    }

    /// Ends a queue manager as a crash would. Only committed persistent messages survive.
    #[track_caller]
    pub fn kill(&self, name: &str) {
        self.with_member(name, |world, member| world.end(member, Ending::Crash));
    }

    /// `endmqm -c`: returns at once, and the queue manager ends when its last client has disconnected.
    ///
    /// Meanwhile calls that ask to fail if quiescing give 2161. Clients do not reconnect.
    #[track_caller]
    pub fn stop(&self, name: &str) {
        self.with_member(name, World::quiesce);
    }

    /// `endmqm -i`: ends a queue manager now. Clients get 2162 and do not reconnect.
    #[track_caller]
    pub fn stop_immediately(&self, name: &str) {
        self.with_member(name, |world, member| world.end(member, Ending::Immediate));
    }

    /// `endmqm -r`: ends a queue manager now, and tells reconnectable clients to reconnect.
    #[track_caller]
    pub fn stop_reconnect(&self, name: &str) {
        self.with_member(name, |world, member| world.end(member, Ending::Reconnect));
    }

    /// Kills a queue manager and leaves it refusing connections with 2543, as a standby instance does.
    #[track_caller]
    pub fn standby(&self, name: &str) {
        self.with_member(name, |world, member| {
            world.end(member, Ending::Crash);
            world.members[member].state = State::Standby;
        });
    }

    /// Breaks the network between a queue manager and its clients. The queue manager stays up.
    #[track_caller]
    pub fn cut_connections(&self, name: &str) {
        self.with_member(name, World::cut_connections);
    }

    /// Makes the network between a queue manager and its clients carry nothing, and report no error.
    ///
    /// Calls stay blocked until [`end_silence`](Self::end_silence). The stub has no heartbeats: to play one that
    /// times out, call [`cut_connections`](Self::cut_connections). That, a kill or a stop loses what was held up.
    #[track_caller]
    pub fn silence(&self, name: &str) {
        self.with_member(name, World::silence);
    }

    /// Lets the calls and answers that [`silence`](Self::silence) has held up arrive.
    #[track_caller]
    pub fn end_silence(&self, name: &str) {
        self.with_member(name, |world, member| world.end_silence(member, false));
    }

    /// Replaces the tokens that later connects may present.
    pub fn accept_tokens<S: Into<String>>(&self, tokens: impl IntoIterator<Item = S>) {
        let tokens = tokens.into_iter().map(Into::into).collect();
        self.network.update(|world| {
            world.settings.tokens = tokens;
            world.settings.requires_credentials = true;
        });
    }

    /// Runs an MQSC script on every queue manager, and on those added later. Returns what it left out.
    ///
    /// A script with a fault changes nothing.
    pub fn mqsc(&self, script: &str) -> Result<Vec<Skipped>, MqscError> {
        self.network.update(|world| world.mqsc(None, script))
    }

    /// Like [`mqsc`](Self::mqsc), on one queue manager.
    #[track_caller]
    pub fn mqsc_on(&self, name: &str, script: &str) -> Result<Vec<Skipped>, MqscError> {
        self.with_member(name, |world, member| world.mqsc(Some(member), script))
    }

    /// Changes the time that each round trip takes, for open connections too.
    pub fn set_latency(&self, round_trip: Duration) {
        self.network.update(|world| world.set_latency(round_trip));
    }

    /// Gives the next `times` calls this fault, from whichever process they come.
    ///
    /// A verb, or the name of a queue or topic, narrows the calls. [`Verb::Put`] covers MQPUT1.
    pub fn fail_next(&self, times: usize, fault: Fault, verb: Option<Verb>, object: Option<&str>) {
        let injection = Injection { verb, object: object.map(str::to_owned), fault, times };
        self.network.update(|world| world.injections.push(injection));
    }

    /// Defines a queue, or replaces the attributes of an existing one and keeps its messages.
    #[track_caller]
    pub fn define_queue(&self, definition: QueueDefinition) {
        let QueueDefinition { attributes, only_on } = definition;
        let name = attributes.text(mqi_sys::MQCA_Q_NAME);
        assert!(field::is_object_name(name), "{name:?} is not a valid queue name");
        match only_on {
            Some(name) => self.with_member(&name, |world, member| _ = world.define(member, attributes)),
            None => self.network.update(|world| world.define_everywhere(attributes)),
        }
    }

    /// Deletes a queue with its messages, even while it is open.
    #[track_caller]
    pub fn delete_queue(&self, queue_manager: &str, queue: &str) {
        let deleted = self.with_member(queue_manager, |world, member| {
            world.queue_named(member, queue).map(|queue| world.delete_queue(queue))
        });
        assert!(deleted.is_some(), "{queue_manager} has no queue {queue}");
    }

    /// The names of a queue manager's queues, dynamic ones too.
    #[track_caller]
    pub fn queues(&self, queue_manager: &str) -> Vec<String> {
        self.with_member(queue_manager, |world, member| {
            world.members[member].queues.keys().cloned().collect()
        })
    }

    /// How many [`messages`](Self::messages) the queue has.
    #[track_caller]
    pub fn depth(&self, queue_manager: &str, queue: &str) -> usize {
        let depth = self.with_member(queue_manager, |world, member| {
            world.swept_queue(member, queue).map(|queue| queue.messages().len())
        });
        let Some(depth) = depth else { panic!("{queue_manager} has no queue {queue}") };
        depth
    }

    /// The messages that a get could receive, in order: committed, unexpired, and in nobody's unit of work.
    #[track_caller]
    pub fn messages(&self, queue_manager: &str, queue: &str) -> Vec<StoredMessage> {
        let messages = self.with_member(queue_manager, |world, member| {
            Some(world.swept_queue(member, queue)?.messages().map(|message| message.snapshot()).collect())
        });
        let Some(messages) = messages else { panic!("{queue_manager} has no queue {queue}") };
        messages
    }

    /// The queue managers and their connections.
    pub fn status(&self) -> Status {
        self.network.read(World::status)
    }

    /// Waits until `condition` holds, trying it after each change. It may call other methods of the cluster.
    ///
    /// # Panics
    /// After a minute, showing the last status.
    #[track_caller]
    pub fn wait_until(&self, mut condition: impl FnMut(&Status) -> bool) -> Status {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let (status, revision) = self.network.read(|world| (world.status(), world.revision));
            if condition(&status) {
                return status;
            }
            assert!(Instant::now() < deadline, "the condition did not hold within {PATIENCE:?}:\n{status}");
            // The condition may depend on the clock or the test's own state, which announce no change.
            self.network.wait_for_change(revision, Duration::from_millis(10));
        }
    }

    /// How many instances the balancer has asked to move.
    pub fn moves(&self) -> u64 {
        self.network.read(|world| world.balancer.moves)
    }

    /// Decides the fate of each connect, and each call that goes to a queue manager, made in this process.
    ///
    /// The closure replaces any earlier one. It runs on the caller's thread, and may block or act on the cluster.
    /// One that owns an `Arc` of the cluster keeps it running until [`stop_intercepting`](Self::stop_intercepting).
    pub fn intercept(&self, decide: impl Fn(&Call<'_>) -> Fault + Send + Sync + 'static) {
        self.profile.intercept(Some(Arc::new(decide)));
    }

    /// Lets every call pass again, those that [`fail_next`](Self::fail_next) was waiting for too.
    pub fn stop_intercepting(&self) {
        self.network.update(|world| world.injections.clear());
        self.profile.intercept(None);
    }

    /// Calls the event handler of every connection with this reason code, and changes nothing else.
    pub fn raise_event(&self, reason: i32) {
        self.network.update(|world| world.raise_event(reason));
    }

    /// What the latest connects from this process carried, oldest first. The last 1,000 are kept.
    pub fn connects(&self) -> Vec<ConnectRecord> {
        self.profile.connects()
    }

    /// How often this process has called the verb.
    pub fn calls(&self, verb: Verb) -> u64 {
        self.profile.calls(verb)
    }

    /// How often this process has waited for an answer from a queue manager.
    pub fn round_trips(&self) -> u64 {
        self.profile.round_trips()
    }

    /// How many connection handles this process has not disconnected, broken ones included.
    pub fn live_connections(&self) -> usize {
        self.profile.connections().len()
    }

    /// How many message handles those connections have not deleted.
    pub fn live_message_handles(&self) -> usize {
        self.profile.connections().iter().map(|connection| connection.message_handle_count()).sum()
    }
}

impl std::fmt::Debug for Cluster {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cluster").field("members", &self.status().members).finish_non_exhaustive()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.profile.retire();
    }
}
