//! Scenarios that kill, stop, move or watch queue managers, and so need the stub.

mod admin;
mod balancing;
mod buffers;
mod chaos;
mod config;
mod connecting;
mod consumers;
mod deadlines;
mod dropped_futures;
mod environment;
mod events;
mod failing;
mod front_ends;
mod namesakes;
mod options;
mod outcomes;
mod poison;
mod producer;
mod recovery;
mod relay;
mod requests;
mod restoring;
mod rig;
mod services;
mod sharing;
mod silence;
#[path = "../support/mod.rs"]
mod support;
mod sweep;
mod tls;
