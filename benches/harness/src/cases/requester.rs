//! One connection's requests, pipelined and one at a time, to a responder that takes 10 ms over each.

use anyhow::{Result, ensure};
use mqi::{ReplyQueue, RequestOptions, Requester};

use crate::Settings;
use crate::backend::{BODY, Backend, LARGE_BODY};
use crate::child::Echo;
use crate::sample::interleave;
use crate::table::Row;
use crate::table::Target::AtLeast;

const IN_FLIGHT: usize = 16;
const WORK_MS: u64 = 10;

pub fn run(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let row = compare(settings, backend, &BODY, settings.pick((80, 5), (320, 20)))?;
    Ok(vec![row.target(backend.with_latency(AtLeast(4.0)))])
}

pub fn large(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    Ok(vec![compare(settings, backend, &LARGE_BODY, (80, 5))?])
}

fn compare(settings: Settings, backend: &Backend, body: &[u8], (many, few): (usize, usize)) -> Result<Row> {
    let _echo = Echo::start(backend, IN_FLIGHT, WORK_MS)?;
    let (mut pipelining, mut waiting) = (open(backend)?, open(backend)?);
    let [pipelined, singly] = interleave(
        settings.rounds(),
        [&mut || backend.time(many, || pipeline(&mut pipelining, body, IN_FLIGHT, many)), &mut || {
            backend.time(few, || Ok((0..few).try_for_each(|_| waiting.request(body).map(drop))?))
        }],
    )?;
    Ok(pipelined.rate_row(format!("{IN_FLIGHT} in flight"), "one at a time", &singly))
}

pub fn options(backend: &Backend) -> RequestOptions {
    RequestOptions::new().replies(ReplyQueue::Temporary(backend.site.model_queue.clone()))
}

pub fn open(backend: &Backend) -> Result<Requester> {
    Ok(Requester::with_options(&backend.connect()?, &backend.site.queue, options(backend))?)
}

/// Keeps `window` requests in flight until `count` are answered.
pub fn pipeline(requester: &mut Requester, body: &[u8], window: usize, count: usize) -> Result<()> {
    let mut unsent = count;
    for _ in 0..count {
        while unsent > 0 && requester.in_flight() < window {
            requester.send(body)?;
            unsent -= 1;
        }
        let reply = requester.next_reply()?.map(|reply| reply.outcome).transpose()?;
        ensure!(reply.is_some_and(|reply| reply.body() == body), "a reply is missing or wrong");
    }
    Ok(())
}
