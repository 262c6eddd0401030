//! The plain blocking loops that cases are held against, and the checks around them.

use std::time::Duration;

use anyhow::{Context, Result};
use mqi::Message;
use tokio::runtime::Runtime;

use crate::backend::{Backend, drain, fill};
use crate::sample::Sample;

pub const COUNT: usize = 20;
pub const WAIT: Duration = Duration::from_secs(10);

pub fn time(backend: &Backend, mut step: impl FnMut() -> Result<()>) -> Result<Sample> {
    backend.time(COUNT, || (0..COUNT).try_for_each(|_| step()))
}

/// Runs `work` with `count` messages on the queue, and checks that it leaves `left`.
pub fn between(
    backend: &Backend,
    (message, count): (&Message, usize),
    left: usize,
    work: impl FnOnce() -> Result<Sample>,
) -> Result<Sample> {
    let (mut connection, queue) = backend.open()?;
    fill(&mut connection, &queue, message, count)?;
    let sample = work()?;
    drain(&mut connection, &queue, left).map(|()| sample)
}

/// Runs `work`, and checks that it put `COUNT` messages.
pub fn putting(backend: &Backend, work: impl FnOnce() -> Result<Sample>) -> Result<Sample> {
    between(backend, (&Message::default(), 0), COUNT, work)
}

/// Times `work`, and checks that it put `count` messages.
pub fn sending(backend: &Backend, count: usize, work: impl FnOnce() -> Result<()>) -> Result<Sample> {
    between(backend, (&Message::default(), 0), count, || backend.time(count, work))
}

/// Has `callers` tasks each await `count` calls, one after another.
pub fn crowd<F: Future<Output = Result<()>> + Send>(
    runtime: &Runtime,
    (callers, count): (usize, usize),
    call: impl Fn() -> F + Clone + Send + 'static,
) -> Result<()> {
    let caller = |_| {
        let call = call.clone();
        runtime.spawn(async move {
            for _ in 0..count {
                call().await?;
            }
            Ok(())
        })
    };
    Vec::from_iter((0..callers).map(caller)).into_iter().try_for_each(|task| runtime.block_on(task)?)
}

pub fn time_puts<T>(backend: &Backend, mut put: impl FnMut() -> mqi::Result<T>) -> Result<Sample> {
    putting(backend, || time(backend, || Ok(put().map(drop)?)))
}

pub fn time_committed_gets(backend: &Backend, message: &Message) -> Result<Sample> {
    let (mut connection, queue) = backend.open()?;
    let get = || connection.transaction(|tx| tx.get(&queue, WAIT))?.map(drop).context("no message");
    between(backend, (message, COUNT), 0, || time(backend, get))
}
