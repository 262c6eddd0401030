//! Handling messages, and what becomes of one that fails.
//!
//! A front end asks a [`Reader`] for a [`Round`] of messages, runs the handler, and has the reader settle the round.
//! The reader takes its facts from the service's `history`, and `decision` decides.

mod answer;
mod backlog;
mod consumer;
mod consumers;
mod crew;
mod decision;
mod failure;
mod handlers;
mod health;
mod history;
mod identity;
mod job;
mod pace;
mod quarantine;
mod reader;
mod rules;
mod scout;
mod service;
mod settle;
mod step;
mod worker;

pub use answer::IntoReply;
pub use consumer::ConsumerTransaction;
pub use consumers::{ConsumerId, Consumers};
pub use failure::{Failure, OrFailure};
pub(crate) use handlers::spoils_state;
pub(crate) use health::{Desk, Post};
pub use health::{HealthHandle, ServiceHealth, WorkerHealth, WorkerState};
pub(crate) use job::{Batch, Job, Round, by_key};
pub(crate) use reader::{Next, Reader};
pub use service::{Responder, Running, Service};
pub use step::Step;
pub(crate) use worker::{Handle, Shift};
