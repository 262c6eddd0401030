//! The three drivers against a queue manager, where the binding's cost should vanish.

use anyhow::Result;

use crate::Settings;
use crate::backend::Backend;
use crate::drivers::Run;
use crate::sample::interleave;
use crate::table::Row;

pub fn run(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (label, workload, size, count) in [
        ("256 B", "bytes", 256, 15),
        ("1 MiB", "bytes", 1 << 20, 3),
        ("five properties", "properties", 256, 15),
    ] {
        let time = |run: Run| run.time(Some(backend), backend.enough(count * settings.pick(1, 5)));
        let [ours, c, peer] = interleave(
            settings.pick(3, 11),
            [&mut || time(Run::ours(workload, size)), &mut || time(Run::c(workload, size)), &mut || {
                time(Run::peer(workload, size))
            }],
        )?;
        rows.extend([ours.rate_row(label, "C", &c), ours.rate_row(label, "peer", &peer)]);
    }
    Ok(rows)
}
