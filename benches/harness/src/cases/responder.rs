//! One connection answers a backlog of persistent requests, each inside a unit of work.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use mqi::{Message, MessageType, Responder, Service, Step, aio};
use tokio::runtime::Runtime;

use super::loops::WAIT;
use crate::Settings;
use crate::backend::{BODY, Backend, drain, fill};
use crate::c_loops::CLoops;
use crate::sample::{Sample, Series, interleave};
use crate::table::Row;
use crate::table::Target::AtLeast;

const BATCH: usize = 20;
const REQUESTS: usize = 2 * BATCH;

pub fn run(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let mut c = CLoops::open(backend)?;
    let [batched, unbatched, plain] = interleave(
        settings.rounds(),
        [
            &mut || with_backlog(backend, &BODY, REQUESTS, || respond(backend, BATCH, REQUESTS)),
            &mut || with_backlog(backend, &BODY, REQUESTS, || respond(backend, 1, REQUESTS)),
            &mut || {
                with_backlog(backend, &BODY, REQUESTS, || {
                    backend.time(REQUESTS, || c.get_put_commit(REQUESTS))
                })
            },
        ],
    )?;
    Ok(vec![
        batched
            .rate_row(format!("batch({BATCH})"), "C loop", &plain)
            .target(backend.with_latency(AtLeast(2.0))),
        unbatched.rate_row("default settings", "C loop", &plain).target(backend.with_latency(AtLeast(1.4))),
    ])
}

pub fn asynchronous(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let runtime = Runtime::new()?;
    let answer = || {
        let responder = runtime.block_on(aio::Responder::connect(&backend.options(), &backend.site.queue))?;
        let (stop, (finish, finished)) = (responder.canceller(), mpsc::channel());
        let responder = responder.on_step(when_finished(REQUESTS, move || _ = finish.send(())));
        let mut serving = None;
        // `serve` ends with a disconnect, so the clock stops at the last answer instead.
        let sample = backend.time(REQUESTS, || {
            serving =
                Some(runtime.spawn(responder.serve(async |request: &Message| Ok(request.body().to_vec()))));
            Ok(finished.recv_timeout(WAIT)?)
        });
        stop.cancel();
        runtime.block_on(serving.context("the responder did not start")?)??;
        sample
    };
    let [ours, plain] = interleave(
        settings.rounds(),
        [&mut || with_backlog(backend, &BODY, REQUESTS, answer), &mut || {
            with_backlog(backend, &BODY, REQUESTS, || get_put_commit(backend, REQUESTS))
        }],
    )?;
    Ok(vec![ours.rate_row("default settings", "get, put, commit", &plain)])
}

/// Each handler waits 20 ms, as for a database. The keys are all different.
pub fn in_flight(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    const LIMIT: usize = 32;
    const HANDLER: Duration = Duration::from_millis(20);
    let runtime = Runtime::new()?;
    let serve = |limit: usize, is_async: bool| {
        let count = if limit == 1 { 10 } else { 4 * limit };
        with_backlog(backend, &BODY, count, || {
            let connection = backend.connect()?;
            let _kept_open = connection.open_output(&backend.site.reply_queue)?;
            let service =
                Service::new(connection, &backend.site.queue)?.in_flight(limit).order_by(Message::id);
            let stop = service.canceller();
            let service = service.on_step(when_finished(count, move || stop.cancel()));
            backend.time(count, || {
                Ok(match is_async {
                    true => runtime.block_on(aio::Service::from(service).serve(async |request| {
                        tokio::time::sleep(HANDLER).await;
                        Ok(request.body().to_vec())
                    })),
                    false => service.serve(|request| {
                        std::thread::sleep(HANDLER);
                        Ok(request.body().to_vec())
                    }),
                }?)
            })
        })
    };
    let [blocking, tasks, serial] = interleave(
        settings.rounds(),
        [&mut || serve(LIMIT, false), &mut || serve(LIMIT, true), &mut || serve(1, false)],
    )?;
    let row = |sample: &Series, label| {
        sample.rate_row(label, "one at a time", &serial).target(backend.with_latency(AtLeast(10.0)))
    };
    Ok(vec![row(&blocking, "32 keyed, 20 ms handler"), row(&tasks, "the same, async")])
}

pub fn get_put_commit(backend: &Backend, count: usize) -> Result<Sample> {
    let (mut connection, requests) = backend.open()?;
    let replies = connection.open_output(&backend.site.reply_queue)?;
    let answer = |_| {
        let mut tx = connection.begin();
        let request = tx.get(&requests, WAIT)?.context("no request")?;
        tx.put(&replies, request)?;
        Ok(tx.commit()?)
    };
    backend.time(count, || (0..count).try_for_each(answer))
}

/// Runs `answer` with `count` requests waiting, and checks that as many replies come.
pub fn with_backlog(
    backend: &Backend,
    body: &[u8],
    count: usize,
    answer: impl FnOnce() -> Result<Sample>,
) -> Result<Sample> {
    let (mut connection, requests) = backend.open()?;
    let replies = connection.open_input(&backend.site.reply_queue)?;
    let request = Message::from(body).persistent().with_message_type(MessageType::REQUEST);
    fill(&mut connection, &requests, &request.with_reply_to(&backend.site.reply_queue)?, count)?;
    // A service that keeps an order needs the queue to itself.
    drop(requests);
    let sample = answer()?;
    drain(&mut connection, &replies, count).map(|()| sample)
}

pub fn respond(backend: &Backend, batch: usize, count: usize) -> Result<Sample> {
    let connection = backend.connect()?;
    // An open queue keeps the connection up, so that, as with C, the disconnect is not timed.
    let _kept_open = connection.open_output(&backend.site.reply_queue)?;
    let responder = Responder::new(connection, &backend.site.queue)?.batch(batch);
    let stop = responder.canceller();
    let responder = responder.on_step(when_finished(count, move || stop.cancel()));
    backend.time(count, || Ok(responder.serve(|request| Ok(request.body().to_vec()))?))
}

fn when_finished(count: usize, finish: impl Fn() + Send + Sync) -> impl Fn(Step<'_>) + Send + Sync {
    let answered = AtomicUsize::new(0);
    move |step| match step {
        Step::Waiting | Step::Handled { .. } => {}
        Step::Answered { .. } if answered.fetch_add(1, Ordering::Relaxed) + 1 < count => {}
        // That was the last, or something went wrong and the count of replies will say so.
        _ => finish(),
    }
}
