//! Each way of sending, serving and asking, against the plainest, with messages from small to large.

use anyhow::Result;
use mqi::{Message, aio};
use tokio::runtime::Runtime;

use super::loops::{crowd, sending};
use super::requester;
use super::responder::{get_put_commit, respond, with_backlog};
use crate::Settings;
use crate::backend::{Backend, fill};
use crate::child::Echo;
use crate::sample::interleave;
use crate::table::Row;

const SIZES: [(&str, usize); 3] = [("100 B", 100), ("70 kB", 70_000), ("4 MB", 4_000_000)];
const COUNT: usize = 32;
const PLAIN_COUNT: usize = 8;

pub fn run(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (runtime, rounds, mut rows) = (Runtime::new()?, settings.pick(1, 3), Vec::new());
    for (size, bytes) in SIZES {
        let body = vec![b'm'; bytes];
        for measure in [sending_rows, serving_rows, asking_rows] {
            rows.extend(measure(&Trial { backend, runtime: &runtime, rounds, size, body: &body })?);
        }
    }
    Ok(rows)
}

struct Trial<'a> {
    backend: &'a Backend,
    runtime: &'a Runtime,
    rounds: usize,
    size: &'a str,
    body: &'a [u8],
}

fn sending_rows(&Trial { backend, runtime, rounds, size, body }: &Trial<'_>) -> Result<Vec<Row>> {
    let (message, name) = (Message::from(body).persistent(), backend.site.queue.clone());
    let ((mut connection, queue), (_, plain_queue)) = (backend.open()?, backend.open()?);
    let (producer, sent) = (runtime.block_on(aio::Producer::connect(&backend.options()))?, message.clone());
    let send = move || {
        let (producer, name, message) = (producer.clone(), name.clone(), sent.clone());
        async move { Ok(producer.send(name, message).await.map(drop)?) }
    };
    let put_each = || Ok((0..PLAIN_COUNT).try_for_each(|_| plain_queue.put(&message).map(drop))?);
    let [batch, produced, plain] = interleave(
        rounds,
        [
            &mut || sending(backend, COUNT, || fill(&mut connection, &queue, &message, COUNT)),
            &mut || sending(backend, 2 * COUNT, || crowd(runtime, (COUNT, 2), send.clone())),
            &mut || sending(backend, PLAIN_COUNT, put_each),
        ],
    )?;
    Ok(vec![
        batch.rate_row(format!("{size}, put_all of {COUNT}"), "plain puts", &plain),
        produced.rate_row(format!("{size}, producer, {COUNT} tasks"), "plain puts", &plain),
    ])
}

fn serving_rows(&Trial { backend, rounds, size, body, .. }: &Trial<'_>) -> Result<Vec<Row>> {
    let [single, batched, plain] = interleave(
        rounds,
        [
            &mut || with_backlog(backend, body, PLAIN_COUNT, || respond(backend, 1, PLAIN_COUNT)),
            &mut || with_backlog(backend, body, COUNT, || respond(backend, COUNT, COUNT)),
            &mut || with_backlog(backend, body, PLAIN_COUNT, || get_put_commit(backend, PLAIN_COUNT)),
        ],
    )?;
    Ok(vec![
        single.rate_row(format!("{size}, responder"), "get, put, commit", &plain),
        batched.rate_row(format!("{size}, responder, batch({COUNT})"), "get, put, commit", &plain),
    ])
}

fn asking_rows(&Trial { backend, runtime, rounds, size, body }: &Trial<'_>) -> Result<Vec<Row>> {
    let (_echo, mut waiting, request) =
        (Echo::start(backend, 8, 0)?, requester::open(backend)?, Message::from(body));
    let options = backend.options();
    let connecting = aio::Requester::connect_with(&options, &backend.site.queue, requester::options(backend));
    let shared = runtime.block_on(connecting)?;
    let ask = move || {
        let (requester, request) = (shared.clone(), request.clone());
        async move { Ok(requester.request(request).await.map(drop)?) }
    };
    let mut ask_each = || Ok((0..PLAIN_COUNT).try_for_each(|_| waiting.request(body).map(drop))?);
    let [many, plain] = interleave(
        rounds,
        [&mut || backend.time(2 * COUNT, || crowd(runtime, (COUNT, 2), ask.clone())), &mut || {
            backend.time(PLAIN_COUNT, &mut ask_each)
        }],
    )?;
    Ok(vec![many.rate_row(format!("{size}, requester, {COUNT} tasks"), "one at a time", &plain)])
}
