//! What a test sees of MQI calls, and what it can do to them.

use std::time::Duration;

use mqi_sys::*;
use serde::{Deserialize, Serialize};

pub(crate) const ENDS_CONNECTION: [MQLONG; 5] = [
    MQRC_CONNECTION_BROKEN,
    MQRC_Q_MGR_STOPPING,
    MQRC_RECONNECT_QMID_MISMATCH,
    MQRC_RECONNECT_FAILED,
    MQRC_RECONNECT_TIMED_OUT,
];

/// An MQI verb.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[allow(missing_docs, reason = "one variant for each of IBM's verbs")]
pub enum Verb {
    /// MQCONN and MQCONNX.
    Connect,
    Disconnect,
    Open,
    Close,
    Put,
    Put1,
    Get,
    Inquire,
    Set,
    Begin,
    Commit,
    Back,
    Subscribe,
    /// MQSUBRQ.
    SubscriptionRequest,
    /// MQCB.
    Callback,
    /// MQCTL.
    Control,
    /// MQSTAT.
    Status,
    CreateMessageHandle,
    DeleteMessageHandle,
    SetProperty,
    InquireProperty,
    DeleteProperty,
    /// MQBUFMH.
    BufferToHandle,
    /// MQMHBUF.
    HandleToBuffer,
}

impl Verb {
    pub(crate) const COUNT: usize = Self::HandleToBuffer as usize + 1;
}

/// A call on its way to a queue manager.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call<'a> {
    /// Which call it is.
    pub verb: Verb,
    /// The caller's application name.
    pub application: &'a str,
    /// Counts this cluster's MQCONNX calls from 1. Automatic reconnection keeps the number.
    pub connection: u64,
    /// The queue or topic, or on a connect the queue manager asked for. Otherwise empty.
    pub object: &'a str,
    /// The verb's option bits.
    pub options: i32,
    /// The length of the message put, or of the buffer offered to a get.
    pub buffer_length: usize,
}

/// What happens to an intercepted call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    /// Nothing.
    Pass,
    /// The link is cut and the call never arrives.
    CutBefore,
    /// The call takes effect, and the link is cut before the answer.
    CutAfter,
    /// The link is cut at once, but the queue manager takes this long to carry out the call,
    /// and holds the connection's messages and handles until then.
    CutDuring(Duration),
    /// The call fails with this reason code without being carried out. What the reason says is made
    /// true: 2003 backs out the unit of work, and 2009, 2162, 2546, 2548 and 2556 end the connection.
    Fail(i32),
}

/// What one MQCONN or MQCONNX carried. Fields beyond a structure's stated version hold their defaults.
///
/// Pointers in the structures are dangling; what they pointed to has its own field.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ConnectRecord {
    /// The queue manager or group asked for.
    pub queue_manager: String,
    /// `MQCNO.Version`, or 0 for MQCONN.
    pub version: i32,
    /// `MQCNO.Options`.
    pub options: i32,
    /// `MQCNO.ApplName`, if set.
    pub application: Option<String>,
    /// The CCDT URL.
    pub ccdt_url: Option<String>,
    /// The channel definition.
    pub mqcd: Option<MQCD>,
    /// `MQCD.ChannelName`.
    pub channel: Option<String>,
    /// `MQCD.ConnectionName`.
    pub connection_name: Option<String>,
    /// `MQCD.SSLCipherSpec`.
    pub cipher: Option<String>,
    /// The peer name of the MQCD.
    pub peer_name: Option<String>,
    /// The certificate label of the MQCD, or else of the MQSCO.
    pub certificate_label: Option<String>,
    /// The TLS options.
    pub mqsco: Option<MQSCO>,
    /// `MQSCO.KeyRepository`.
    pub key_repository: Option<String>,
    /// The key repository password of the MQSCO.
    pub key_repository_password: Option<String>,
    /// `MQCSP.Version`.
    pub mqcsp_version: Option<i32>,
    /// The user id of the MQCSP, if its authentication type makes it count.
    pub user: Option<String>,
    /// The password, likewise.
    pub password: Option<String>,
    /// The token, likewise.
    pub token: Option<String>,
    /// The initial key of the MQCSP.
    pub initial_key: Option<String>,
    /// The balancing options.
    pub mqbno: Option<MQBNO>,
}

impl std::fmt::Debug for ConnectRecord {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ConnectRecord")
            .field("queue_manager", &self.queue_manager)
            .field("version", &self.version)
            .field("options", &format_args!("{:#x}", self.options))
            .field("application", &self.application)
            .field("connection_name", &self.connection_name)
            .field("user", &self.user)
            .finish_non_exhaustive()
    }
}

// SAFETY: the pointers in the copied structures are never followed.
unsafe impl Send for ConnectRecord {}
// SAFETY: as above.
unsafe impl Sync for ConnectRecord {}
