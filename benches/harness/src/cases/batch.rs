//! Persistent puts whose success is known, one by one and in batches.

use anyhow::Result;
use mqi::Message;

use super::loops::{COUNT, putting, time_puts};
use crate::Settings;
use crate::backend::{BODY, Backend, LARGE_BODY, drain, fill};
use crate::c_loops::CLoops;
use crate::sample::interleave;
use crate::table::Row;
use crate::table::Target::AtLeast;

const BATCH: usize = 100;
const PLAIN_PUTS: usize = 20;

pub fn run(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let message = Message::from(&BODY).persistent();
    let ((mut connection, queue), (_, plain_queue)) = (backend.open()?, backend.open()?);
    let (mut c, mut careful_c) = (CLoops::open(backend)?, CLoops::open(backend)?);
    let time = |count, put: &mut dyn FnMut() -> Result<()>| {
        let sample = backend.time(count, put)?;
        let (mut connection, queue) = backend.open()?;
        drain(&mut connection, &queue, count).map(|()| sample)
    };
    let [ours, plain, tuned, with_status] = interleave(
        settings.rounds(),
        [
            &mut || time(BATCH, &mut || fill(&mut connection, &queue, &message, BATCH)),
            &mut || {
                time(PLAIN_PUTS, &mut || {
                    Ok((0..PLAIN_PUTS).try_for_each(|_| plain_queue.put(&message).map(drop))?)
                })
            },
            &mut || time(BATCH, &mut || c.put_batch(&BODY, BATCH, false)),
            &mut || time(BATCH, &mut || careful_c.put_batch(&BODY, BATCH, true)),
        ],
    )?;
    let label = format!("put_all of {BATCH}");
    Ok(vec![
        ours.rate_row(&label, "plain puts", &plain).target(backend.with_latency(AtLeast(10.0))),
        ours.rate_row(&label, "C", &tuned).target(backend.with_latency(AtLeast(0.9))),
        ours.rate_row(&label, "C with MQSTAT", &with_status),
    ])
}

pub fn large(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (message, (mut connection, queue)) = (Message::from(&LARGE_BODY).persistent(), backend.open()?);
    let mut put_all = || backend.time(COUNT, || fill(&mut connection, &queue, &message, COUNT));
    let [ours, plain] = interleave(
        settings.rounds(),
        [&mut || putting(backend, &mut put_all), &mut || time_puts(backend, || queue.put(&message))],
    )?;
    Ok(vec![ours.rate_row(format!("put_all of {COUNT}"), "plain puts", &plain)])
}
