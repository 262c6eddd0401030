//! Parsing at the usual size and at ten times that. A ratio of ten means that the cost is linear.

use anyhow::Result;

use crate::Settings;
use crate::drivers::Run;
use crate::sample::interleave;
use crate::table::Row;

pub fn headers(settings: Settings) -> Result<Vec<Row>> {
    compare(settings, "headers", "10 x (MQDLH, MQRFH2)")
}

pub fn pcf(settings: Settings) -> Result<Vec<Row>> {
    compare(settings, "pcf", "10 x 60 parameters")
}

fn compare(settings: Settings, workload: &'static str, label: &str) -> Result<Vec<Row>> {
    let (usual, tenfold) = (Run::ours(workload, 1), Run::ours(workload, 10));
    let [usual_time, tenfold_time] =
        interleave(settings.rounds(), [&mut || usual.time(None, 10_000), &mut || tenfold.time(None, 1000)])?;
    Ok(vec![
        Row::versus(label, tenfold.count()?.instructions, ("1 x", usual.count()?.instructions), "instr"),
        tenfold_time.time_row(label, "1 x", &usual_time),
    ])
}
