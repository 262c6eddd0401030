//! What MQ's reason codes mean for a caller.

use mqi_sys::*;

use crate::types::{ErrorKind, Reason, Verb};

macro_rules! named_reasons {
    ($($name:ident = $value:ident,)*) => {
        /// The reasons that programs most often test for. [`sys`](crate::sys) has them all.
        impl Reason {
            $(#[doc = concat!("`", stringify!($value), "`")] pub const $name: Self = Self($value);)*
        }
    };
}

named_reasons! {
    NONE = MQRC_NONE,
    BACKED_OUT = MQRC_BACKED_OUT,
    CALL_INTERRUPTED = MQRC_CALL_INTERRUPTED,
    CONNECTION_BROKEN = MQRC_CONNECTION_BROKEN,
    DATA_LENGTH_ERROR = MQRC_DATA_LENGTH_ERROR,
    GET_INHIBITED = MQRC_GET_INHIBITED,
    HOST_NOT_AVAILABLE = MQRC_HOST_NOT_AVAILABLE,
    MSG_TOO_BIG_FOR_Q = MQRC_MSG_TOO_BIG_FOR_Q,
    MSG_TOO_BIG_FOR_Q_MGR = MQRC_MSG_TOO_BIG_FOR_Q_MGR,
    NO_MSG_AVAILABLE = MQRC_NO_MSG_AVAILABLE,
    NOT_AUTHORIZED = MQRC_NOT_AUTHORIZED,
    OBJECT_IN_USE = MQRC_OBJECT_IN_USE,
    PUT_INHIBITED = MQRC_PUT_INHIBITED,
    Q_FULL = MQRC_Q_FULL,
    Q_MGR_NAME_ERROR = MQRC_Q_MGR_NAME_ERROR,
    Q_MGR_NOT_AVAILABLE = MQRC_Q_MGR_NOT_AVAILABLE,
    Q_MGR_QUIESCING = MQRC_Q_MGR_QUIESCING,
    Q_MGR_RECONNECT_REQUESTED = MQRC_Q_MGR_RECONNECT_REQUESTED,
    STANDBY_Q_MGR = MQRC_STANDBY_Q_MGR,
    UNKNOWN_OBJECT_NAME = MQRC_UNKNOWN_OBJECT_NAME,
}

impl Reason {
    /// The administrator has asked programs to leave. The call was refused before it did anything.
    pub(crate) fn is_quiesce(self) -> bool {
        matches!(self.0, MQRC_Q_MGR_QUIESCING | MQRC_CONNECTION_QUIESCING)
    }

    /// A get has left its message on the queue, because it is too large to be delivered.
    pub(crate) fn is_oversized(self) -> bool {
        matches!(self.0, MQRC_DATA_LENGTH_ERROR | MQRC_TRUNCATED_MSG_FAILED)
    }

    pub(crate) fn is_stop(self) -> bool {
        self.is_quiesce() || matches!(self.0, MQRC_Q_MGR_STOPPING | MQRC_CONNECTION_STOPPING)
    }

    pub(crate) fn is_failed_reconnection(self) -> bool {
        matches!(self.0, MQRC_RECONNECT_FAILED | MQRC_RECONNECT_TIMED_OUT | MQRC_RECONNECT_QMID_MISMATCH)
    }

    pub(crate) fn is_tls_failure(self) -> bool {
        matches!(
            self.0,
            MQRC_SSL_INITIALIZATION_ERROR
                | MQRC_KEY_REPOSITORY_ERROR
                | MQRC_SSL_PEER_NAME_MISMATCH
                | MQRC_SSL_CERTIFICATE_REVOKED
                | MQRC_SSL_CERT_STORE_ERROR
        )
    }

    /// The connection handle is of no further use.
    pub(crate) fn ends_link(self) -> bool {
        self.is_stop()
            || self.is_failed_reconnection()
            || matches!(
                self.0,
                MQRC_CONNECTION_BROKEN
                    | MQRC_HCONN_ERROR
                    | MQRC_Q_MGR_NOT_AVAILABLE
                    | MQRC_HOST_NOT_AVAILABLE
            )
    }

    /// The connection lost its unit of work, whether or not MQ then brought it back.
    pub(crate) fn is_interruption(self) -> bool {
        self.ends_link() || matches!(self.0, MQRC_BACKED_OUT | MQRC_CALL_INTERRUPTED)
    }
}

pub(crate) fn kind(reason: Reason) -> ErrorKind {
    match reason.0 {
        MQRC_BACKED_OUT => ErrorKind::BackedOut,
        MQRC_CALL_INTERRUPTED | MQRC_OUTCOME_MIXED => ErrorKind::OutcomeUnknown,
        MQRC_CF_NOT_AVAILABLE
        | MQRC_CF_STRUC_IN_USE
        | MQRC_DB2_NOT_AVAILABLE
        | MQRC_CHANNEL_NOT_AVAILABLE
        | MQRC_CHANNEL_STOPPED_BY_USER
        | MQRC_CLUSTER_PUT_INHIBITED
        | MQRC_CLUSTER_RESOLUTION_ERROR
        | MQRC_GET_INHIBITED
        | MQRC_MAX_CONNS_LIMIT_REACHED
        | MQRC_NO_DESTINATIONS_AVAILABLE
        | MQRC_OBJECT_IN_USE
        | MQRC_PUT_INHIBITED
        | MQRC_Q_FULL
        | MQRC_Q_MGR_NOT_ACTIVE
        | MQRC_Q_SPACE_NOT_AVAILABLE
        | MQRC_RESOURCE_PROBLEM
        | MQRC_STANDBY_Q_MGR
        | MQRC_STORAGE_MEDIUM_FULL
        | MQRC_STORAGE_NOT_AVAILABLE
        | MQRC_SUBSCRIPTION_IN_USE => ErrorKind::Transient,
        _ if reason.ends_link() => ErrorKind::Transient,
        _ => ErrorKind::Fatal,
    }
}

pub(crate) fn likely_cause(verb: Verb, reason: Reason) -> Option<&'static str> {
    let connecting = verb == Verb::MQCONNX;
    Some(match reason.0 {
        MQRC_CONNECTION_BROKEN if connecting => {
            "the listener closed the connection, or IBM's client cannot write its data directory \
             ($HOME/IBM/MQ/data; MQ_OVERRIDE_DATA_PATH moves it)"
        }
        MQRC_NOT_AUTHORIZED if connecting => {
            "the credentials are wrong or a channel rule blocks them; the queue manager's error log says which"
        }
        MQRC_NOT_AUTHORIZED => "the user lacks authority for this object or option",
        MQRC_Q_MGR_NAME_ERROR => {
            "no channel definition leads to a queue manager of this name; check the name's case, the CCDT and MQSERVER"
        }
        MQRC_Q_MGR_NOT_AVAILABLE => "the queue manager is not running, or no member of the group answered",
        MQRC_HOST_NOT_AVAILABLE => "the host name does not resolve, or nothing listens on that port",
        MQRC_CHANNEL_NOT_AVAILABLE => "the channel is stopped or at its instance limit",
        MQRC_UNKNOWN_CHANNEL_NAME => "the queue manager has no server-connection channel of this name",
        MQRC_SSL_INITIALIZATION_ERROR => {
            "check the key repository, certificate label and cipher; the client's AMQERR01.LOG has the details"
        }
        MQRC_KEY_REPOSITORY_ERROR => "the key repository, or its stash file or password, cannot be read",
        MQRC_CNO_ERROR | MQRC_SCO_ERROR | MQRC_CD_ERROR | MQRC_CSP_ERROR => {
            "the MQ client may be too old for an option: balancing needs 9.2.4, a key repository password 9.3.0 \
             and a token 9.3.4"
        }
        MQRC_BNO_ERROR => "an Application or ApplicationDefaults stanza of mqclient.ini is probably faulty",
        MQRC_UNKNOWN_OBJECT_NAME => "the queue manager has no such object; names are case-sensitive",
        MQRC_UNKNOWN_REMOTE_Q_MGR => "there is no route to that queue manager",
        MQRC_OBJECT_IN_USE => "another handle has the queue open, and one of the two is exclusive",
        MQRC_SELECTOR_NOT_FOR_TYPE => {
            "this kind of queue, such as an alias or a remote one, has no such attribute"
        }
        MQRC_Q_FULL => "the queue is at its maximum depth",
        MQRC_MSG_TOO_BIG_FOR_Q => "the message is larger than the queue's MAXMSGL",
        MQRC_MSG_TOO_BIG_FOR_Q_MGR => "the message is larger than the queue manager's MAXMSGL",
        MQRC_DATA_LENGTH_ERROR => "the message is larger than the MAXMSGL of one end of the channel",
        MQRC_PERSISTENT_NOT_ALLOWED => "a temporary dynamic queue cannot hold persistent messages",
        MQRC_MISSING_REPLY_TO_Q => "a request, or a message that asks for reports, needs a reply-to queue",
        MQRC_NOT_OPEN_FOR_INPUT
        | MQRC_NOT_OPEN_FOR_OUTPUT
        | MQRC_NOT_OPEN_FOR_BROWSE
        | MQRC_NOT_OPEN_FOR_INQUIRE
        | MQRC_NOT_OPEN_FOR_SET => "open the queue with that option of OpenOptions",
        MQRC_RECONNECT_INCOMPATIBLE => {
            "MQ's own reconnection rules out logical order and cluster queues that bind on open"
        }
        MQRC_RECONNECT_Q_MGR_REQD => {
            "durable subscriptions and message tokens rule out Reconnect::AnyQueueManager"
        }
        _ => return None,
    })
}
