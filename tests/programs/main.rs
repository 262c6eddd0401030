//! The programs and examples, run as processes against the stub.
#![cfg(unix)]

mod conns;
mod demo;
mod examples;
mod harness;
mod mqctl;
mod outages;
mod python;
mod requester;
mod responder;
mod signals;
