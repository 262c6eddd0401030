//! Persistent puts whose success is known, one by one and in batches.

use anyhow::Result;
use mqi::Message;

use super::loops::{sending, time_puts};
use crate::Settings;
use crate::backend::{BODY, Backend, fill};
use crate::c_loops::CLoops;
use crate::sample::interleave;
use crate::table::Row;
use crate::table::Target::AtLeast;

const BATCH: usize = 100;

pub fn run(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let message = Message::from(&BODY).persistent();
    let ((mut connection, queue), (_, plain_queue)) = (backend.open()?, backend.open()?);
    let mut c = CLoops::open(backend)?;
    let [ours, plain, tuned] = interleave(
        settings.rounds(),
        [
            &mut || sending(backend, BATCH, || fill(&mut connection, &queue, &message, BATCH)),
            &mut || time_puts(backend, || plain_queue.put(&message)),
            &mut || sending(backend, BATCH, || c.put_batch(&BODY, BATCH)),
        ],
    )?;
    let label = format!("put_all of {BATCH}");
    Ok(vec![
        ours.rate_row(&label, "plain puts", &plain).target(backend.with_latency(AtLeast(10.0))),
        ours.rate_row(&label, "C", &tuned).target(backend.with_latency(AtLeast(0.9))),
    ])
}
