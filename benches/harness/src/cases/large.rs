//! The MQGETs that large messages take, and the memory that stays after a giant.

use anyhow::{Result, ensure};
use mqi::{GetOptions, Message};
use mqi_stub::{Cluster, Verb};

use crate::Settings;
use crate::backend::both_ways;
use crate::table::Row;
use crate::table::Target::AtMost;

const GIANT: usize = 30 << 20;
const STEADY: usize = 20;
const SMALL_RUN: usize = 100;

pub fn run(_: Settings) -> Result<Vec<Row>> {
    let cluster = Cluster::builder().max_message_length(100 << 20).build()?;
    let queue = cluster.connect_options().connect()?.open("DEV.QUEUE.1", &both_ways())?;
    let (data, mut message) = (vec![b'm'; GIANT], Message::default());
    // Gives the size of the buffer afterwards, in KiB.
    let mut pass = |size: usize| {
        queue.put(&data[..size])?;
        ensure!(queue.get_into(&mut message, &GetOptions::no_wait())?, "no message");
        ensure!(message.body().len() == size, "the message was cut");
        Ok((message.body_mut().capacity() >> 10) as f64)
    };

    // Sizes from 0.5 to 1.5 MB, in no order. The first pass over them is not yet the steady state.
    let sizes = (0..STEADY).map(|index| 500_000 + index * 7 % STEADY * 50_000);
    sizes.clone().try_for_each(|size| pass(size).map(drop))?;
    let before = cluster.calls(Verb::Get);
    sizes.clone().try_for_each(|size| pass(size).map(drop))?;
    let gets = (cluster.calls(Verb::Get) - before) as f64 / STEADY as f64;

    let after_giant = pass(GIANT)?;
    let after_small = (0..SMALL_RUN).try_fold(0.0, |_, _| pass(256))?;
    let label = format!("buffer, {SMALL_RUN} small messages on");
    Ok(vec![
        Row::alone("0.5 to 1.5 MB, steady state", gets, "MQGET each").target(AtMost(1.0)),
        Row::versus(label, after_small, ("at the giant", after_giant), "KiB").target(AtMost(0.1)),
    ])
}
