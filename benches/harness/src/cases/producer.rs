//! Many senders on one connection, against the usual loop of persistent puts in C and with the peer.

use std::thread;

use anyhow::Result;
use mqi::{Message, Producer, aio};
use mqi_bench_driver::WARM_UP;
use tokio::runtime::Runtime;

use super::loops::{COUNT, between, crowd, sending};
use crate::Settings;
use crate::backend::{BODY, Backend};
use crate::drivers::Run;
use crate::sample::interleave;
use crate::table::Row;
use crate::table::Target::AtLeast;

const SENDERS: usize = 64;
const EACH: usize = 15;

pub fn run(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (runtime, queue) = (Runtime::new()?, &backend.site.queue);
    let connect = |options| runtime.block_on(aio::Producer::connect(&options));
    let plain = connect(backend.options())?;
    let marking = connect(backend.options().exactly_once(&backend.site.reply_queue))?;
    let blocking = Producer::connect(&backend.options())?;

    let tasks = |producer: &aio::Producer, senders| {
        let (producer, queue) = (producer.clone(), queue.clone());
        let send = move || {
            let (producer, queue) = (producer.clone(), queue.clone());
            async move { Ok(producer.send(queue, &BODY).await.map(drop)?) }
        };
        sending(backend, senders * EACH, || crowd(&runtime, (senders, EACH), send))
    };
    let threads = || {
        let send_all = || (0..EACH).try_for_each(|_| blocking.send(queue, &BODY).map(drop));
        thread::scope(|scope| {
            let senders = Vec::from_iter((0..SENDERS).map(|_| scope.spawn(send_all)));
            Ok(senders.into_iter().try_for_each(|sender| sender.join().expect("a sender does not panic"))?)
        })
    };
    let usual = |run: Run| {
        between(backend, (&Message::default(), 0), WARM_UP + COUNT, || run.time(Some(backend), COUNT))
    };
    let [many, blocked, marked, one, c, peer] = interleave(
        settings.pick(3, 7),
        [
            &mut || tasks(&plain, SENDERS),
            &mut || sending(backend, SENDERS * EACH, threads),
            &mut || tasks(&marking, SENDERS),
            &mut || tasks(&plain, 1),
            &mut || usual(Run::c("puts", BODY.len())),
            &mut || usual(Run::peer("puts", BODY.len())),
        ],
    )?;
    let target = |times| backend.with_latency(AtLeast(times));
    Ok(vec![
        many.rate_row("64 tasks", "C", &c).target(target(25.0)),
        many.rate_row("64 tasks", "peer", &peer).target(target(25.0)),
        blocked.rate_row("64 threads", "C", &c).target(target(25.0)),
        marked.rate_row("64 tasks, exactly once", "C", &c).target(target(15.0)),
        one.rate_row("one task", "C", &c).target(target(0.9)),
    ])
}
