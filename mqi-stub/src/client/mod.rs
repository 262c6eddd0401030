//! The client library: the MQI verbs, over links to the stub's queue managers.
//!
//! An `unsafe fn` here takes the pointers of an MQI call. Each may be null, and otherwise must be what
//! `cmqc.h` says it is, for as long as the call lasts.

mod buffers;
mod callback;
mod callbacks;
mod config;
mod connect;
mod connection;
mod consumers;
mod dial;
mod dispatch;
mod exchange;
mod get;
mod link;
mod message_handle;
mod objects;
mod profile;
mod properties;
mod put;
mod socket;
mod state;
mod status;
mod structure;
mod subscriptions;
mod table;

pub(crate) use self::profile::Profile;
pub(crate) use self::table::VERBS;
