//! The calling thread's CPU time for a message, with ten times as much of something.

use std::time::Duration;

use anyhow::{Result, ensure};
use mqi::{GetOptions, Message, Queue};

use super::requester;
use crate::Settings;
use crate::backend::{BODY, Backend, both_ways};
use crate::child::Echo;
use crate::sample::{Sample, Series, interleave};
use crate::table::Row;
use crate::table::Target::AtMost;

const MESSAGES: usize = 600;

fn row(what: &str, few: usize, [tenfold, usual]: [Series; 2]) -> Vec<Row> {
    vec![tenfold.time_row(format!("CPU, {} {what}", 10 * few), &few.to_string(), &usual).target(AtMost(1.2))]
}

pub fn in_flight(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    const FEW: usize = 20;
    let _echo = Echo::start(backend, 1, 0)?;
    let (mut wide, mut narrow) = (requester::open(backend)?, requester::open(backend)?);
    let series = interleave(
        settings.rounds(),
        [
            &mut || backend.cpu_time(MESSAGES, || requester::pipeline(&mut wide, &BODY, 10 * FEW, MESSAGES)),
            &mut || backend.cpu_time(MESSAGES, || requester::pipeline(&mut narrow, &BODY, FEW, MESSAGES)),
        ],
    )?;
    Ok(row("in flight", FEW, series))
}

pub fn queues(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    // A connection may have 256 handles, unless MAXHANDS is raised.
    compare(settings, backend, "open queues", 20, |count| {
        let connection = backend.connect()?;
        (0..count).map(|_| Ok(connection.open(&backend.site.queue, &both_ways())?)).collect()
    })
}

pub fn connections(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    compare(settings, backend, "connections", 5, |count| (0..count).map(|_| Ok(backend.open()?.1)).collect())
}

/// Each side opens its queues afresh, so that the few are not measured with the many still open.
fn compare(
    settings: Settings,
    backend: &Backend,
    what: &str,
    few: usize,
    open: impl Fn(usize) -> Result<Vec<Queue>>,
) -> Result<Vec<Row>> {
    let series = interleave(
        settings.rounds(),
        [&mut || put_and_get_in_turn(backend, &open(10 * few)?), &mut || {
            put_and_get_in_turn(backend, &open(few)?)
        }],
    )?;
    Ok(row(what, few, series))
}

fn put_and_get_in_turn(backend: &Backend, queues: &[Queue]) -> Result<Sample> {
    let (mut message, options) = (Message::default(), GetOptions::wait(Duration::from_secs(10)));
    let mut put_and_get = |queue: &Queue| {
        queue.put(BODY)?;
        ensure!(queue.get_into(&mut message, &options)?, "no message");
        Ok(())
    };
    queues.iter().try_for_each(&mut put_and_get)?;
    backend.cpu_time(MESSAGES, || queues.iter().cycle().take(MESSAGES).try_for_each(put_and_get))
}
