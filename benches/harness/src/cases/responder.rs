//! One connection answers a backlog of persistent requests, each inside a unit of work.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use mqi::{Message, MessageType, Responder, Step};

use crate::Settings;
use crate::backend::{BODY, Backend, drain, fill};
use crate::c_loops::CLoops;
use crate::sample::{Sample, interleave};
use crate::table::Row;
use crate::table::Target::AtLeast;

const BATCH: usize = 20;
const REQUESTS: usize = 2 * BATCH;

pub fn run(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let mut c = CLoops::open(backend)?;
    let [batched, unbatched, plain] = interleave(
        settings.rounds(),
        [
            &mut || with_backlog(backend, REQUESTS, || respond(backend, BATCH)),
            &mut || with_backlog(backend, REQUESTS, || respond(backend, 1)),
            &mut || with_backlog(backend, REQUESTS, || backend.time(REQUESTS, || c.get_put_commit(REQUESTS))),
        ],
    )?;
    Ok(vec![
        batched
            .rate_row(format!("batch({BATCH})"), "C loop", &plain)
            .target(backend.with_latency(AtLeast(2.0))),
        unbatched.rate_row("unbatched", "C loop", &plain),
    ])
}

/// Runs `answer` with `count` requests waiting, and checks that as many replies come.
pub fn with_backlog(
    backend: &Backend,
    count: usize,
    answer: impl FnOnce() -> Result<Sample>,
) -> Result<Sample> {
    let (mut connection, requests) = backend.open()?;
    let replies = connection.open_input(&backend.site.reply_queue)?;
    let request = Message::from(&BODY).persistent().with_message_type(MessageType::REQUEST);
    fill(&mut connection, &requests, &request.with_reply_to(&backend.site.reply_queue)?, count)?;
    let sample = answer()?;
    drain(&mut connection, &replies, count).map(|()| sample)
}

fn respond(backend: &Backend, batch: usize) -> Result<Sample> {
    let connection = backend.connect()?;
    // An open queue keeps the connection up, so that, as with C, the disconnect is not timed.
    let _kept_open = connection.open_output(&backend.site.reply_queue)?;
    let responder = Responder::new(connection, &backend.site.queue)?.batch(batch);
    let (stop, answered) = (responder.canceller(), AtomicUsize::new(0));
    let responder = responder.on_step(move |step| match step {
        Step::Waiting => {}
        Step::Answered { .. } if answered.fetch_add(1, Ordering::Relaxed) + 1 < REQUESTS => {}
        // That was the last, or something went wrong and the count of replies will say so.
        _ => stop.cancel(),
    });
    backend.time(REQUESTS, || Ok(responder.serve(|request| Ok(request.body().to_vec()))?))
}
