//! Scenarios that need no fault injection. With `MQI_TEST_REAL=1` they run, unchanged, on a real queue manager.

mod admin;
mod asynchronous;
mod browsing;
mod consumers;
mod jms;
mod lane;
mod mainframes;
mod messages;
mod producer;
mod properties;
mod requester;
mod responder;
#[path = "../support/mod.rs"]
mod support;
mod topics;
mod tracing;
mod transactions;
