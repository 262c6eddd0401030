//! The binding's own cost for one put and get, on the do-nothing library.

use anyhow::{Result, ensure};

use crate::Settings;
use crate::drivers::Run;
use crate::sample::interleave;
use crate::table::Row;
use crate::table::Target::AtMost;

const SMALL: usize = 256;

pub fn bytes(settings: Settings) -> Result<Vec<Row>> {
    let [c, peer, ours] = [Run::c, Run::peer, Run::ours].map(|run| run("bytes", SMALL).count());
    let (c, peer, ours, large) = (c?, peer?, ours?, Run::ours("bytes", 1 << 20).count()?);
    ensure!(c.checksum == ours.checksum && c.checksum == peer.checksum, "the drivers read different data");
    let [our_time, peer_time] = interleave(
        settings.rounds(),
        [&mut || Run::ours("bytes", SMALL).time(None, 200_000), &mut || {
            Run::peer("bytes", SMALL).time(None, 200_000)
        }],
    )?;
    Ok(vec![
        Row::alone("256 B and 1 MiB", ours.allocations + large.allocations, "allocations")
            .target(AtMost(0.0)),
        Row::versus("256 B", ours.mqi_calls, ("C", c.mqi_calls), "MQI calls").target(AtMost(1.0)),
        // Any copy of a mebibyte takes many times the instructions of the whole put and get.
        Row::versus("1 MiB, no copy", large.instructions, ("256 B", ours.instructions), "instr")
            .target(AtMost(1.5)),
        our_time.time_row("256 B, time", "peer", &peer_time),
    ])
}

/// The binding's share of the `scale` cases, whose CPU times include the MQI library and the kernel.
pub fn scale(_: Settings) -> Result<Vec<Row>> {
    let row = |(workload, few): (&'static str, usize)| {
        let [tenfold, usual] = [10 * few, few].map(|size| Run::ours(workload, size).count());
        let usual = (&*few.to_string(), usual?.instructions);
        Ok(Row::versus(format!("{} {workload}", 10 * few), tenfold?.instructions, usual, "instr"))
    };
    [("queues", 20), ("connections", 5)].into_iter().map(row).collect()
}
