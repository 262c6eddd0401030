//! An in-memory test double for IBM MQ queue managers and their client library.

mod artifacts;
mod chain;
mod client;
mod cluster;
mod codepage;
mod fault;
mod field;
mod folders;
mod property;
mod quirks;
mod reason;
mod server;
mod wire;

pub use artifacts::{command_path, shared_library_path};
pub use cluster::{
    Balancing, Cluster, ClusterBuilder, ConnectionStatus, Immovable, MemberStatus, QueueDefinition, State,
    Status, StoredMessage,
};
pub use fault::{Call, ConnectRecord, Fault, Verb};
pub use property::PropertyValue;
pub use quirks::{ClientLevel, Quirks};

/// The stub's client library, as a table of MQI verbs.
pub fn verbs() -> &'static mqi_sys::Verbs {
    &client::VERBS
}

/// The stub's client library, for [`mqi::ConnectOptions::library`].
pub fn library() -> mqi::Library {
    // SAFETY: the stub's verbs check their handles, and use their pointers as IBM documents.
    unsafe { mqi::Library::from_verbs(verbs()) }
}
