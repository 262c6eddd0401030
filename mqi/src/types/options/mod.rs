//! What a connection is asked to be.

mod balancing;
mod channels;
#[cfg(feature = "serde")]
mod config;
mod credentials;
mod derived;
#[cfg(feature = "serde")]
mod duration;
mod environment;
mod get;
mod hosts;
mod open;
mod retry;
mod route;
mod tls;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub(crate) use balancing::whole_seconds;
pub use balancing::{BalanceTimeout, Balancing};
pub(crate) use credentials::CredentialSource;
pub use credentials::{Credentials, Secret};
pub(crate) use get::{BROWSE, SYNCPOINT};
pub use get::{Browse, GetOptions};
pub(crate) use hosts::{HostList, parse as parse_hosts};
pub use open::{Bind, ContextMode, OpenOptions};
pub use retry::{Backoff, Limit, RetryPolicy};
pub use route::Route;
pub use tls::Tls;

use crate::types::{BoxError, Cancel, Event, Result, hash};

/// An implementation of the MQI: IBM's library, or a test double. It is never unloaded.
#[derive(Clone, Copy)]
pub struct Library {
    /// Only the constructors in `verbs` set this, and their callers vouch for the functions.
    pub(crate) verbs: &'static mqi_sys::Verbs,
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library").finish_non_exhaustive()
    }
}

#[derive(Clone)]
pub(crate) struct EventHandler(pub(crate) Arc<Mutex<Handler>>);

type Handler = dyn FnMut(&Event) + Send;

impl fmt::Debug for EventHandler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<handler>")
    }
}

/// Whether MQ's own automatic reconnection is asked for. Balancing needs [`AnyQueueManager`](Self::AnyQueueManager).
///
/// In every mode but [`Disabled`](Self::Disabled), this crate recovers the connection where MQ does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Reconnect {
    /// As the channel definition or `mqclient.ini` says.
    #[default]
    AsConfigured,
    /// To any queue manager that the name and channel definitions allow.
    AnyQueueManager,
    /// Only to the queue manager that was reached first, wherever it now runs.
    SameQueueManager,
    /// No reconnection by MQ, and no recovery by this crate.
    Disabled,
}

/// How the queue manager is reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Binding {
    /// Over a channel, through `libmqic_r`.
    #[default]
    Client,
    /// Through shared memory on the queue manager's own machine, through `libmqm_r`.
    Local,
}

/// A way to compress message data on the channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Compression {
    /// Uncompressed.
    None,
    /// Run-length encoding.
    Rle,
    /// zlib, for speed.
    ZlibFast,
    /// zlib, for size.
    ZlibHigh,
    /// LZ4, for speed. Needs MQ 9.4.
    Lz4Fast,
    /// LZ4, for size. Needs MQ 9.4.
    Lz4High,
}

/// The settings of a [`Connection`](crate::Connection). What is not set is left to the CCDT, `MQSERVER` and `mqclient.ini`.
///
/// With the feature `serde`, it can be read from a configuration file.
///
/// A value that does not fit is reported by [`connect`](Self::connect), before any call to MQ.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let host = stub.address("QM1").to_string();
/// let conn = mqi::ConnectOptions::new("QM1")
///     .hosts(host)
///     .channel("DEV.APP.SVRCONN")
///     .user("app", "passw0rd")
///     .on_event(|event| println!("{event}"))
/// #   .library(mqi_stub::library())
///     .connect()?;
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[doc(alias("MQCNO", "MQCD"))]
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ConnectOptions {
    pub(crate) queue_manager: String,
    pub(crate) hosts: Option<HostList>,
    pub(crate) channel: Option<String>,
    pub(crate) ccdt_url: Option<Secret>,
    pub(crate) application_name: Option<String>,
    pub(crate) credentials: Option<CredentialSource>,
    pub(crate) tls: Option<Tls>,
    pub(crate) binding: Binding,
    pub(crate) heartbeat: Option<Duration>,
    pub(crate) local_address: Option<String>,
    pub(crate) initial_key: Option<Secret>,
    pub(crate) max_message_length: Option<usize>,
    pub(crate) compression: Vec<Compression>,
    pub(crate) reconnect: Reconnect,
    pub(crate) balancing: Option<Balancing>,
    pub(crate) retry: Option<RetryPolicy>,
    pub(crate) marker_queue: Option<String>,
    pub(crate) raw_options: i32,
    pub(crate) library: Option<Library>,
    pub(crate) on_event: Option<EventHandler>,
    pub(crate) cancel: Cancel,
    pub(crate) obey_every_stop: bool,
    pub(crate) silence_limit: Option<Duration>,
}

impl ConnectOptions {
    /// Names a queue manager, a CCDT group (`*NAME`), or whichever queue manager answers (an empty name).
    pub fn new(queue_manager: impl Into<String>) -> Self {
        Self::default().queue_manager(queue_manager)
    }

    /// Replaces the name given to [`new`](Self::new).
    pub fn queue_manager(self, name: impl Into<String>) -> Self {
        Self { queue_manager: name.into(), ..self }
    }

    /// Sets the hosts to try, in order, in place of any CCDT. Needs a [`channel`](Self::channel).
    ///
    /// Items are separated by commas, and written as `a(1414)`, `a:1414`, `a`, `tcp:a:1414`, `tcps:a:1414`
    /// (with [`tls`](Self::tls)) or `[::1]:1414`. The port defaults to 1414.
    #[doc(alias("ConnectionName", "CONNAME"))]
    pub fn hosts(self, list: impl Into<String>) -> Self {
        Self { hosts: Some(HostList(list.into())), ..self }
    }

    /// Names the server-connection channel on the [`hosts`](Self::hosts).
    #[doc(alias = "ChannelName")]
    pub fn channel(self, name: impl Into<String>) -> Self {
        Self { channel: Some(name.into()), ..self }
    }

    /// Names the client channel definition table. The URL is treated as a secret, since it can hold one.
    #[doc(alias = "CCDTUrlPtr")]
    pub fn ccdt_url(self, url: impl Into<Secret>) -> Self {
        Self { ccdt_url: Some(url.into()), ..self }
    }

    /// Sets the name that balancing groups by, in place of the executable's. Up to 28 characters.
    #[doc(alias = "ApplName")]
    pub fn application_name(self, name: impl Into<String>) -> Self {
        Self { application_name: Some(name.into()), ..self }
    }

    /// Logs in with a user id and password.
    #[doc(alias("MQCSP", "MQCSP_AUTH_USER_ID_AND_PWD"))]
    pub fn user(self, name: impl Into<String>, password: impl Into<Secret>) -> Self {
        Self { credentials: Some(CredentialSource::Fixed(Credentials::user(name, password))), ..self }
    }

    /// Logs in with a token. MQ cannot reconnect or balance such a connection, so this crate alone recovers it.
    #[doc(alias = "MQCSP_AUTH_ID_TOKEN")]
    pub fn token(self, token: impl Into<Secret>) -> Self {
        Self { credentials: Some(CredentialSource::Fixed(Credentials::token(token))), ..self }
    }

    /// Logs in with a user id, and the password in this file. A newline at its end is ignored.
    ///
    /// The file is read before each attempt, so a password that has been changed is picked up.
    pub fn password_file(self, user: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { credentials: Some(CredentialSource::PasswordFile(user.into(), path.into())), ..self }
    }

    /// Logs in with the [token](Self::token) in this file, which is read before each attempt.
    pub fn token_file(self, path: impl Into<PathBuf>) -> Self {
        Self { credentials: Some(CredentialSource::TokenFile(path.into())), ..self }
    }

    /// Asks for credentials before each attempt, so that tokens are renewed. An error fails only that attempt.
    pub fn credentials_from(
        self,
        source: impl Fn() -> Result<Credentials, BoxError> + Send + Sync + 'static,
    ) -> Self {
        Self { credentials: Some(CredentialSource::Callback(Arc::new(source))), ..self }
    }

    /// Unlocks passwords that were encrypted with `runmqicred`. Needs MQ 9.3.0.
    #[doc(alias = "InitialKeyPtr")]
    pub fn initial_key(self, key: impl Into<Secret>) -> Self {
        Self { initial_key: Some(key.into()), ..self }
    }

    /// Connects from this address or port range, written as MQ's LOCLADDR. Needs [`hosts`](Self::hosts).
    #[doc(alias("LocalAddress", "LOCLADDR"))]
    pub fn local_address(self, address: impl Into<String>) -> Self {
        Self { local_address: Some(address.into()), ..self }
    }

    /// Sets the TLS settings.
    pub fn tls(self, tls: Tls) -> Self {
        Self { tls: Some(tls), ..self }
    }

    /// Chooses client or local bindings.
    #[doc(alias("MQCNO_CLIENT_BINDING", "MQCNO_LOCAL_BINDING"))]
    pub fn binding(self, binding: Binding) -> Self {
        Self { binding, ..self }
    }

    /// Proposes a heartbeat interval, in whole seconds. Needs [`hosts`](Self::hosts).
    #[doc(alias("HeartbeatInterval", "HBINT"))]
    pub fn heartbeat(self, interval: Duration) -> Self {
        Self { heartbeat: Some(interval), ..self }
    }

    /// Limits messages, in bytes, below what the queue manager's channel allows. Needs [`hosts`](Self::hosts).
    #[doc(alias("MaxMsgLength", "MAXMSGL"))]
    pub fn max_message_length(self, bytes: usize) -> Self {
        Self { max_message_length: Some(bytes), ..self }
    }

    /// Offers ways to compress, best first. Needs [`hosts`](Self::hosts).
    #[doc(alias("MsgCompList", "COMPMSG"))]
    pub fn compression(self, methods: impl IntoIterator<Item = Compression>) -> Self {
        Self { compression: methods.into_iter().collect(), ..self }
    }

    /// Sets the reconnect mode.
    #[doc(alias("MQCNO_RECONNECT", "MQCNO_RECONNECT_Q_MGR", "MQCNO_RECONNECT_DISABLED"))]
    pub fn reconnect(self, reconnect: Reconnect) -> Self {
        Self { reconnect, ..self }
    }

    /// Says when a uniform cluster may move this application.
    pub fn balancing(self, balancing: Balancing) -> Self {
        Self { balancing: Some(balancing), ..self }
    }

    /// Sets how connecting is retried. The policy also times and limits MQ's own reconnection.
    pub fn retry(self, policy: RetryPolicy) -> Self {
        Self { retry: Some(policy), ..self }
    }

    /// Ends the connection with [`Stopped`](crate::ErrorKind::Stopped) whenever the administrator stops its queue
    /// manager or channel. Otherwise a stop that may be part of a restart is treated as an outage.
    pub fn obey_every_stop(self) -> Self {
        Self { obey_every_stop: true, ..self }
    }

    /// Sets how long MQ may leave a call unanswered before async calls, and calls that are waiting behind it, fail.
    ///
    /// The default is 4 s. A get's own wait is added, and a second for each MiB that the call can carry.
    pub fn silence_limit(self, limit: Duration) -> Self {
        Self { silence_limit: Some(limit), ..self }
    }

    /// Makes each transaction find out whether an interrupted commit happened, by a marker on this local queue.
    ///
    /// [`transaction`](crate::Connection::transaction) then takes effect exactly once. It costs one more round trip a commit.
    pub fn exactly_once(self, marker_queue: impl Into<String>) -> Self {
        Self { marker_queue: Some(marker_queue.into()), ..self }
    }

    /// Adds `MQCNO_*` bits that have no method here. Handle sharing and reconnection bits are refused.
    pub fn raw_options(self, raw_options: i32) -> Self {
        Self { raw_options: self.raw_options | raw_options, ..self }
    }

    /// Uses this MQ library, rather than looking for IBM's.
    pub fn library(self, library: Library) -> Self {
        Self { library: Some(library), ..self }
    }

    /// Calls `handler` with each [`Event`], in order, on a thread of its own.
    #[doc(alias = "MQCBT_EVENT_HANDLER")]
    pub fn on_event(self, handler: impl FnMut(&Event) + Send + 'static) -> Self {
        Self { on_event: Some(EventHandler(Arc::new(Mutex::new(handler)))), ..self }
    }

    /// Lets `token` end the first connect, any recovery and every waiting get.
    pub fn cancel_with(self, token: &Cancel) -> Self {
        Self { cancel: token.clone(), ..self }
    }

    /// The application's name as far as this crate can know it, fit for a header.
    pub(crate) fn program_name(&self) -> String {
        let executable = || Some(std::env::current_exe().ok()?.file_name()?.to_string_lossy().into_owned());
        let name = self.application_name.clone().or_else(executable).unwrap_or_default();
        name.trim().chars().filter(char::is_ascii).take(mqi_sys::MQ_PUT_APPL_NAME_LENGTH as usize).collect()
    }

    /// Tells apart the places that attempts go to, without holding the CCDT's URL.
    pub(crate) fn route(&self, target: Option<&str>) -> String {
        let ccdt = hash(self.ccdt_url.as_ref().map(Secret::expose));
        format!("{} {target:?} {ccdt}", self.queue_manager)
    }
}
