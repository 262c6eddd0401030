//! One connection's requests, many in flight and one at a time, to responders that take 10 ms over each.

use anyhow::{Result, ensure};
use mqi::{Message, ReplyQueue, RequestOptions, Requester, aio};
use tokio::runtime::Runtime;

use super::loops::crowd;
use crate::Settings;
use crate::backend::{BODY, Backend};
use crate::child::Echo;
use crate::sample::interleave;
use crate::table::Row;
use crate::table::Target::{AtLeast, AtMost};

const IN_FLIGHT: usize = 64;
const WORKERS: usize = 32;
const WORK_MS: u64 = 10;

pub fn run(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (_echo, runtime) = (Echo::start(backend, WORKERS, WORK_MS)?, Runtime::new()?);
    let (mut pipelining, mut waiting, each) = (open(backend)?, open(backend)?, settings.pick(3, 6));
    let (many, few) = (IN_FLIGHT * each, 5);
    let connect = |options| {
        runtime.block_on(aio::Requester::connect_with(&backend.options(), &backend.site.queue, options))
    };
    let temporary = connect(options(backend))?;
    let permanent =
        connect(RequestOptions::new().replies(ReplyQueue::Permanent(backend.site.reply_queue.clone())))?;
    let tasks = |requester: &aio::Requester, request: Message| {
        let requester = requester.clone();
        let ask = move || {
            let (requester, request) = (requester.clone(), request.clone());
            async move { Ok(requester.request(request).await.map(drop)?) }
        };
        backend.time(many, || crowd(&runtime, (IN_FLIGHT, each), ask))
    };
    let [fleeting, persistent, pipelined, singly] = interleave(
        settings.pick(3, 7),
        [
            &mut || tasks(&temporary, Message::from(&BODY)),
            &mut || tasks(&permanent, Message::from(&BODY).persistent()),
            &mut || backend.time(many, || pipeline(&mut pipelining, &BODY, IN_FLIGHT, many)),
            &mut || backend.time(few, || Ok((0..few).try_for_each(|_| waiting.request(BODY).map(drop))?)),
        ],
    )?;
    let cases =
        [("64 tasks", fleeting), ("64 tasks, persistent", persistent), ("64 in flight, send_all", pipelined)];
    let rows = cases.iter().flat_map(|(label, series)| {
        let rate =
            series.rate_row(*label, "one at a time", &singly).target(backend.with_latency(AtLeast(4.0)));
        let cost = series
            .round_trips()
            .map(|made| Row::alone(*label, made, "rt").target(backend.with_latency(AtMost(1.1))));
        [rate].into_iter().chain(cost)
    });
    Ok(rows.collect())
}

pub fn options(backend: &Backend) -> RequestOptions {
    RequestOptions::new().replies(ReplyQueue::Temporary(backend.site.model_queue.clone()))
}

pub fn open(backend: &Backend) -> Result<Requester> {
    Ok(Requester::with_options(&backend.connect()?, &backend.site.queue, options(backend))?)
}

/// Fills `window` again whenever it is half empty, until `count` requests are answered.
pub fn pipeline(requester: &mut Requester, body: &[u8], window: usize, count: usize) -> Result<()> {
    let mut unsent = count;
    for _ in 0..count {
        if requester.in_flight() <= window / 2 {
            let more = unsent.min(window - requester.in_flight());
            requester
                .send_all(std::iter::repeat_n(body, more))
                .into_iter()
                .try_for_each(|sent| sent.map(drop))?;
            unsent -= more;
        }
        let reply = requester.next_reply()?.map(|reply| reply.outcome).transpose()?;
        ensure!(reply.is_some_and(|reply| reply.body() == body), "a reply is missing or wrong");
    }
    Ok(())
}
