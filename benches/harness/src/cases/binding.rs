//! The binding's own cost for one put and get, on the do-nothing library.

use anyhow::{Result, ensure};

use crate::Settings;
use crate::drivers::{Counts, Run};
use crate::sample::interleave;
use crate::table::Row;
use crate::table::Target::AtMost;

const SMALL: usize = 256;

struct Contest {
    c: Counts,
    peer: Counts,
    ours: Counts,
}

impl Contest {
    fn count(workload: &'static str, size: usize) -> Result<Self> {
        let [c, peer, ours] = [Run::c, Run::peer, Run::ours].map(|run| run(workload, size).count());
        let (c, peer, ours) = (c?, peer?, ours?);
        ensure!(
            c.checksum == ours.checksum && c.checksum == peer.checksum,
            "the drivers read different data"
        );
        Ok(Self { c, peer, ours })
    }

    fn above_c(&self, what: &str, ours: &Counts) -> Row {
        let above = |counts: &Counts| counts.instructions - self.c.instructions;
        let label = format!("{what}, above C's {}", self.c.instructions);
        Row::versus(label, above(ours), ("peer", above(&self.peer)), "instr")
    }

    fn against_peer(&self, what: &str) -> Row {
        let label = format!("{what} (C: {})", self.c.instructions);
        Row::versus(label, self.ours.instructions, ("peer", self.peer.instructions), "instr")
    }

    fn reused_buffer(&self, size: &str) -> [Row; 2] {
        [
            self.above_c(size, &self.ours),
            Row::alone(size, self.ours.allocations, "allocations").target(AtMost(0.0)),
        ]
    }
}

/// Instructions hide the cost of locks and cache misses, so the time is shown beside them.
fn time(settings: Settings, workload: &'static str, count: usize) -> Result<Row> {
    let [ours, peer] = interleave(
        settings.rounds(),
        [&mut || Run::ours(workload, SMALL).time(None, count), &mut || {
            Run::peer(workload, SMALL).time(None, count)
        }],
    )?;
    Ok(ours.time_row("256 B, time", "peer", &peer))
}

pub fn bytes(settings: Settings) -> Result<Vec<Row>> {
    let contest = Contest::count("bytes", SMALL)?;
    let mut rows = Vec::from(contest.reused_buffer("256 B"));
    let calls = Row::versus("256 B", contest.ours.mqi_calls, ("C", contest.c.mqi_calls), "MQI calls");
    rows.extend([calls.target(AtMost(1.0)), time(settings, "bytes", 200_000)?]);
    Ok(rows)
}

pub fn sizes(_: Settings) -> Result<Vec<Row>> {
    let (middling, large) = (Contest::count("bytes", 10_000)?, Contest::count("bytes", 1 << 20)?);
    let mut rows = Vec::from(middling.reused_buffer("10 kB"));
    rows.extend(large.reused_buffer("1 MiB"));
    // Any copy of a mebibyte takes many times the instructions of the whole put and get.
    let growth = Row::versus(
        "1 MiB, no copy",
        large.ours.instructions,
        ("10 kB", middling.ours.instructions),
        "instr",
    );
    rows.push(growth.target(AtMost(1.5)));
    Ok(rows)
}

/// Not judged, since these gets also find out whether the message has properties, and the others' do not.
pub fn default_get(_: Settings) -> Result<Vec<Row>> {
    let contest = Contest::count("bytes", SMALL)?;
    let reusing = Run::ours("bytes-default-get", SMALL).count()?;
    let allocating = Run::ours("bytes-new-message", SMALL).count()?;
    Ok(vec![
        contest.above_c("get_into", &reusing),
        Row::versus("get_into", reusing.mqi_calls, ("C", contest.c.mqi_calls), "MQI calls"),
        contest.above_c("get", &allocating),
        Row::alone("get", allocating.allocations, "allocations"),
    ])
}

pub fn text(settings: Settings) -> Result<Vec<Row>> {
    Ok(vec![
        Contest::count("text", SMALL)?.against_peer("256 B"),
        Contest::count("text", 10_000)?.against_peer("10 kB"),
        time(settings, "text", 200_000)?,
    ])
}

pub fn properties(settings: Settings) -> Result<Vec<Row>> {
    let changing = Contest::count("properties", SMALL)?;
    let allocations = ("peer", changing.peer.allocations);
    Ok(vec![
        changing.against_peer("five, all changed"),
        Row::versus("five, all changed", changing.ours.allocations, allocations, "allocations"),
        Contest::count("fixed-properties", SMALL)?.against_peer("five, set once"),
        time(settings, "properties", 30_000)?,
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
