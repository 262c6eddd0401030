//! Plain values: errors, messages, options and events, and the codecs. Nothing here calls MQ.

mod address;
mod cancel;
pub mod ccdt;
mod code_page;
mod destination;
mod diagnosis;
mod error;
mod event;
pub(crate) mod field;
mod format;
mod hash;
pub mod headers;
mod health;
pub mod jms;
mod message;
pub(crate) mod metrics;
mod options;
pub mod pcf;
mod reason;
mod sync;
pub(crate) mod trace;
mod verb;
mod wait;

pub use address::Address;
pub use cancel::Cancel;
pub use destination::{Destination, TopicName};
pub use error::{Attempts, BoxError, Error, ErrorKind, Result};
pub use event::Event;
pub use format::{ByteOrder, Ccsid, Encoding, Format, Layout, ParseFormatError};
pub(crate) use hash::hash;
pub use headers::CodecError;
pub use health::{Health, State};
pub use message::{
    Context, Expiry, Feedback, Group, Message, MessageId, MessageToken, MessageType, MovedMessage, Payload,
    Persistence, Properties, PropertiesIter, Report, Value, Warning,
};
pub(crate) use message::{LARGEST_MESSAGE, Origin, Parts, UnparsableBody};
pub(crate) use options::{BROWSE, CredentialSource, EventHandler, SYNCPOINT, parse_hosts, whole_seconds};
pub use options::{
    Backoff, BalanceTimeout, Balancing, Bind, Binding, Browse, Compression, ConnectOptions, ContextMode,
    Credentials, GetOptions, Library, Limit, OpenOptions, Reconnect, RetryPolicy, Route, Secret, Tls,
};
pub use reason::Reason;
pub(crate) use sync::{contain, lock, no_thread, spawn, unique_number};
pub(crate) use verb::Verb;
pub(crate) use wait::{Check, SLICE, Signal, wait_for};
