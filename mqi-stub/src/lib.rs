//! An in-memory test double for IBM MQ queue managers and their client library.
//!
//! A [`Cluster`] runs queue managers on loopback ports inside a test, and gives the options that connect
//! to them. The test can then kill, stop, restart and add queue managers, look at their queues, and cut
//! the connection before or after any call.
//!
//! ```
//! let cluster = mqi_stub::Cluster::uniform(3)?;
//! let _connection = cluster.connect_options().application_name("payments").connect()?;
//!
//! let status = cluster.status();
//! cluster.kill(status.host_of("payments").unwrap());
//! cluster.wait_until(|status| status.host_of("payments").is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! What the stub does not model fails with `MQRC_FUNCTION_NOT_SUPPORTED` and a line on stderr. The
//! `mqi-stub` command runs programs in any language against the same queue managers.

mod artifacts;
mod attributes;
mod authority;
mod catalog;
mod chain;
mod client;
mod cluster;
mod fault;
mod field;
mod folders;
mod mqsc;
mod pattern;
mod property;
mod quirks;
mod reason;
mod selector;
mod server;
mod status;
mod wire;

pub use artifacts::{command_path, shared_library_path};
pub use cluster::{Cluster, ClusterBuilder, QueueDefinition};
pub use fault::{Call, ConnectRecord, Fault, Verb};
pub use mqsc::{MqscError, Skipped};
pub use property::PropertyValue;
pub use quirks::{ClientLevel, Quirks};
pub use status::{Balancing, ConnectionStatus, Immovable, MemberStatus, State, Status, StoredMessage};

#[cfg(doctest)]
#[doc = include_str!("../../docs/testing.md")]
struct Guide;

/// The stub's client library, as a table of MQI verbs.
pub fn verbs() -> &'static mqi_sys::Verbs {
    &client::VERBS
}

/// The stub's client library, for [`mqi::ConnectOptions::library`].
pub fn library() -> mqi::Library {
    // SAFETY: the stub's verbs check their handles, and use their pointers as IBM documents.
    unsafe { mqi::Library::from_verbs(verbs()) }
}
