//! Runs the benchmarks, and prints one table. `benches/run` builds what this needs beside it.

mod backend;
mod c_loops;
mod cases;
mod child;
mod drivers;
mod sample;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, bail, ensure};

use crate::table::Table;

#[derive(Clone, Copy, Default)]
struct Settings {
    quick: bool,
    /// Use the queue manager that the environment names, in place of the stub.
    real: bool,
    /// No target hangs on the figures, so fewer rounds will do.
    unjudged: bool,
}

impl Settings {
    fn pick<T>(self, quick: T, full: T) -> T {
        if self.quick { quick } else { full }
    }

    fn rounds(self) -> usize {
        if self.unjudged { self.pick(3, 11) } else { self.pick(5, 21) }
    }
}

/// A file in the folder of this program.
fn built(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let Some((child::FLAG, role)) = arguments.split_first().map(|(first, rest)| (first.as_str(), rest)) {
        return child::play(role).map(|()| ExitCode::SUCCESS);
    }
    let (mut settings, mut filter) = (Settings::default(), None);
    for argument in &arguments {
        match argument.as_str() {
            "--quick" => settings.quick = true,
            "--real" => settings.real = true,
            text if !text.starts_with('-') && filter.is_none() => filter = Some(text),
            _ => bail!("usage: benches/run [--quick] [--real] [FILTER]"),
        }
    }
    let mut cases = cases::all(settings);
    let names: Vec<_> = cases.iter().map(|case| case.name.clone()).collect();
    cases.retain(|case| case.name.contains(filter.unwrap_or_default()));
    ensure!(!cases.is_empty(), "the filter matches none of: {}", names.join(" "));

    let mut table = Table::default();
    for case in cases {
        let start = Instant::now();
        table.add(&case.name, (case.run)());
        eprintln!("{} took {:.1?}", case.name, start.elapsed());
    }
    print!("{table}");
    Ok(if table.has_failure() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
