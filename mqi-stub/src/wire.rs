//! The private protocol between the stub's client and its queue managers. It is not IBM's.

use std::io::{self, Read};
use std::time::Duration;

use mqi_sys::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::property::Property;
use crate::reason::{Options, Reason, Result};
use crate::{Balancing, Fault};

/// The options that open a queue for getting.
pub(crate) const INPUT: MQLONG = MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE;
/// Room for MQ's largest message, 100 MiB, and its envelope.
const MAX_FRAME: usize = 128 << 20;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut frame = postcard::to_extend(value, vec![0; 4]).expect("every protocol type serialises");
    let length = frame.len() as u32 - 4;
    frame[..4].copy_from_slice(&length.to_be_bytes());
    frame
}

pub(crate) fn receive<T: DeserializeOwned>(reader: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    reader.read_exact(&mut length)?;
    let length = u32::from_be_bytes(length) as usize;
    if length > MAX_FRAME {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut frame = vec![0; length];
    reader.read_exact(&mut frame)?;
    postcard::from_bytes(&frame).map_err(io::Error::other)
}

/// The client's first frame, answered by `Result<Welcome, Refusal>`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Hello {
    pub channel: String,
    pub required_name: Option<String>,
    pub required_identifier: Option<String>,
    pub credentials: Credentials,
    pub application: String,
    /// Shared by the connections that the balancer moves together.
    pub instance: u64,
    pub process: u32,
    pub reconnect: Reconnect,
    /// Whether the client has a CCDT in which to look up the target of a move.
    pub redirectable: bool,
    pub balancing: Balancing,
    /// The calls that bring back the handles of an earlier link.
    pub restore: Vec<Request>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Credentials {
    None,
    Password { user: String, password: String },
    Token(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reconnect {
    Off,
    SameQueueManager,
    AnyQueueManager,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub name: String,
    pub identifier: String,
    pub session: u32,
    pub max_message_length: usize,
    pub max_handles: usize,
    pub latency: Duration,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Refusal {
    Connection(Reason),
    Restore { object: String, reason: Reason },
}

/// Every later frame from the client.
#[derive(Serialize, Deserialize)]
pub(crate) struct Envelope<R> {
    pub request: R,
    pub cut: Option<Cut>,
}

/// An injected network break. The queue manager carries it out, so its place in the call is exact.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Cut {
    Before,
    After,
    During(Duration),
}

impl Cut {
    /// The cut that a fault calls for, or the reason with which it fails the call.
    pub(crate) fn of(fault: Fault) -> Result<Option<Self>> {
        match fault {
            Fault::Pass => Ok(None),
            Fault::CutBefore => Ok(Some(Self::Before)),
            Fault::CutAfter => Ok(Some(Self::After)),
            Fault::CutDuring(delay) => Ok(Some(Self::During(delay))),
            Fault::Fail(reason) => Err(reason),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Request {
    Open(MQHOBJ, Open),
    Close(MQHOBJ, MQLONG),
    Put(Box<Put>),
    Get(Box<Get>),
    /// The gets of a connection's consumers, under a number by which they can be cancelled.
    Consume(u64, Vec<Get>),
    Cancel(u64),
    Subscribe(Box<Subscribe>),
    /// MQSUBRQ.
    Publications(MQHOBJ, MQLONG),
    Inquire(MQHOBJ, Vec<MQLONG>),
    Set(MQHOBJ, Vec<(MQLONG, Attribute)>),
    Commit,
    Back,
    AsyncStatus,
    Disconnect,
}

impl Request {
    /// Whether the call may add to the unit of work.
    pub(crate) fn is_transactional(&self) -> bool {
        match self {
            Self::Put(put) => put.options.has(MQPMO_SYNCPOINT),
            Self::Get(get) => get.is_transactional(),
            Self::Consume(_, gets) => gets.iter().any(Get::is_transactional),
            _ => false,
        }
    }

    pub(crate) fn expects_answer(&self) -> bool {
        !matches!(self, Self::Put(put) if put.asynchronous)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Open {
    pub object_type: MQLONG,
    pub name: String,
    pub queue_manager: String,
    pub dynamic_name: String,
    pub topic_string: String,
    pub selector: String,
    pub alternate_user: String,
    pub options: MQLONG,
}

impl Open {
    pub(crate) fn label(&self) -> &str {
        if self.name.is_empty() { &self.topic_string } else { &self.name }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum PutTarget {
    Handle(MQHOBJ),
    Once(Open),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Put {
    pub target: PutTarget,
    pub options: MQLONG,
    pub context: MQHOBJ,
    pub asynchronous: bool,
    pub content: Content,
}

/// A message, apart from where it is.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Content {
    #[serde(with = "descriptor")]
    pub md: MQMD,
    #[serde(with = "serde_bytes")]
    pub body: Vec<u8>,
    pub properties: Vec<Property>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Get {
    pub handle: MQHOBJ,
    pub options: MQLONG,
    /// `None` waits for ever.
    pub wait: Option<Duration>,
    pub match_options: MQLONG,
    /// The identifiers to match and the representation to convert to.
    #[serde(with = "descriptor")]
    pub md: MQMD,
    pub token: [u8; 16],
    pub buffer_length: usize,
    pub has_message_handle: bool,
}

impl Get {
    pub(crate) fn is_transactional(&self) -> bool {
        self.options.has(MQGMO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Subscribe {
    pub handle: MQHOBJ,
    /// The handle to give the queue, should the subscription be a managed one.
    pub managed_handle: Option<MQHOBJ>,
    /// The queue that the application provides.
    pub destination: Option<String>,
    pub options: MQLONG,
    pub name: String,
    pub topic_object: String,
    pub topic_string: String,
    pub selector: String,
    pub user_data: String,
    pub correlation_id: [u8; 24],
    pub priority: MQLONG,
    pub lifetime: Option<Duration>,
}

impl Subscribe {
    pub(crate) fn label(&self) -> &str {
        [&self.topic_string, &self.topic_object]
            .into_iter()
            .find(|text| !text.is_empty())
            .unwrap_or(&self.name)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Subscribed {
    pub topic: String,
    pub options: MQLONG,
    pub correlation_id: [u8; 24],
    pub user_data: String,
    /// The managed queue.
    pub queue: Option<Opened>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Attribute {
    Integer(MQLONG),
    Text(String),
}

/// Every later frame from the queue manager.
#[derive(Serialize, Deserialize)]
pub(crate) enum Notice {
    Answer {
        result: Result<Reply>,
        work_pending: bool,
    },
    Event(Reason),
    Latency(Duration),
    /// The session is over and the client should reconnect. An unanswered call was not carried out.
    Reconnect {
        cause: Reason,
        target: Option<String>,
    },
    /// The session is over and the client must not reconnect.
    Ended(Reason),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply {
    Done,
    Warning(Reason),
    Opened(Opened),
    Put(Box<Accepted>),
    Got(Box<Got>),
    /// The get of one consumer failed.
    Refused(MQHOBJ, Reason),
    Subscribed(Subscribed),
    Count(MQLONG),
    /// `None` for an attribute that this type of queue does not have.
    Attributes(Vec<Option<Attribute>>),
    AsyncStatus(AsyncStatus),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Opened {
    /// The name of the queue that the open created from a model.
    pub created: Option<String>,
    pub resolved_type: MQLONG,
    pub resolved_name: String,
    pub resolved_queue_manager: String,
    pub persistent_by_default: bool,
    pub asynchronous_by_default: bool,
    pub reads_ahead_by_default: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Accepted {
    #[serde(with = "descriptor")]
    pub md: MQMD,
    pub resolved_name: String,
    pub resolved_queue_manager: String,
    pub warning: Reason,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Got {
    pub handle: MQHOBJ,
    /// The body is cut to the caller's buffer.
    pub content: Content,
    pub full_length: usize,
    pub queue: String,
    pub token: [u8; 16],
    pub warning: Reason,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct AsyncStatus {
    pub successes: MQLONG,
    pub failures: MQLONG,
    pub first_failure: Option<(Reason, String)>,
}

/// An MQMD travels as its bytes: both ends are on one machine.
pub(crate) mod descriptor {
    use mqi_sys::MQMD;
    use serde::{Deserializer, Serializer};

    type Bytes = [u8; 364];

    pub(crate) fn bytes(md: &MQMD) -> Bytes {
        // SAFETY: an MQMD is 364 bytes of integers and byte arrays, with no padding.
        unsafe { std::mem::transmute::<MQMD, Bytes>(*md) }
    }

    pub(super) fn serialize<S: Serializer>(md: &MQMD, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&bytes(md))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<MQMD, D::Error> {
        let bytes: Bytes = serde_bytes::deserialize(deserializer)?;
        // SAFETY: every bit pattern is a valid MQMD.
        Ok(unsafe { std::mem::transmute::<Bytes, MQMD>(bytes) })
    }
}
