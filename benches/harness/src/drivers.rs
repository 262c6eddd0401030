//! Runs the three programs that do the same work: in C, with the peer crate, and with `mqi-client`.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::backend::{Backend, use_installation};
use crate::built;
use crate::sample::Sample;

const COUNTED_ROUNDS: usize = 1000;

#[derive(Clone, Copy)]
pub struct Run {
    driver: &'static str,
    workload: &'static str,
    size: usize,
}

/// What one round of a workload does, by callgrind's count.
pub struct Counts {
    pub instructions: f64,
    pub allocations: f64,
    pub mqi_calls: f64,
    pub checksum: u64,
}

impl Run {
    pub fn c(workload: &'static str, size: usize) -> Self {
        Self { driver: "c", workload, size }
    }

    pub fn peer(workload: &'static str, size: usize) -> Self {
        Self { driver: "peer", workload, size }
    }

    pub fn ours(workload: &'static str, size: usize) -> Self {
        Self { driver: "ours", workload, size }
    }

    /// With no back end, this uses the do-nothing library.
    pub fn time(self, backend: Option<&Backend>, count: usize) -> Result<Sample> {
        let mut command = Command::new(built(&format!("mqi-bench-{}", self.driver))?);
        match backend {
            Some(backend) => backend.direct(&mut command)?,
            None => use_installation(&mut command, "do-nothing")?,
        }
        let (nanoseconds, _) = self.finish(command, count)?;
        Ok(Sample { seconds: nanoseconds as f64 / 1e9 / count as f64, round_trips: None })
    }

    /// Counts on the do-nothing library, and leaves the profile for `callgrind_annotate`.
    pub fn count(self) -> Result<Counts> {
        let Self { driver, workload, size } = self;
        fs::create_dir_all(built("profiles")?)?;
        let path = built("profiles")?.join(format!("{driver}-{workload}-{size}"));
        let mut command = Command::new("valgrind");
        command.args(["--quiet", "--tool=callgrind", "--compress-strings=no"]);
        command.args(["--zero-before=measured_loop", "--dump-after=measured_loop"]);
        command.arg(format!("--callgrind-out-file={}", path.display()));
        command.arg(built(&format!("mqi-bench-{driver}"))?);
        use_installation(&mut command, "do-nothing")?;
        let (_, checksum) = self.finish(command, COUNTED_ROUNDS)?;

        // The first dump is the loop's. The last has only what came after it.
        let dump = path.with_extension("1");
        let profile = without_open_calls(&fs::read_to_string(&dump)?);
        fs::write(path, &profile)?;
        fs::remove_file(dump)?;
        let total = profile.lines().find_map(|line| line.strip_prefix("totals: ")?.parse::<u64>().ok());
        let total = total.filter(|&total| total > 0).context("callgrind counted nothing")?;
        let each = |count| count as f64 / COUNTED_ROUNDS as f64;
        let allocators = ["malloc", "calloc", "realloc", "posix_memalign"];
        Ok(Counts {
            instructions: each(total).round(),
            allocations: each(calls(&profile, |function| allocators.contains(&function))),
            mqi_calls: each(calls(&profile, |function| function.starts_with("MQ"))),
            checksum,
        })
    }

    fn finish(self, mut command: Command, count: usize) -> Result<(u64, u64)> {
        command.args([self.workload, &self.size.to_string(), &count.to_string()]);
        let output = command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{} {}: {}: {complaint}", self.driver, self.workload, output.status);
        let output = String::from_utf8(output.stdout)?;
        let (nanoseconds, checksum) =
            output.trim().split_once(' ').context("the driver printed no result")?;
        Ok((nanoseconds.parse()?, checksum.parse()?))
    }
}

/// In a profile, a line `cfn=FUNCTION` is followed by `calls=COUNT POSITION`.
fn calls(profile: &str, is_wanted: impl Fn(&str) -> bool) -> u64 {
    let count = |(callee, calls): (&str, &str)| {
        callee.strip_prefix("cfn=").filter(|function| is_wanted(function))?;
        calls.strip_prefix("calls=")?.split(' ').next()?.parse::<u64>().ok()
    };
    profile.lines().zip(profile.lines().skip(1)).filter_map(count).sum()
}

/// The callers of the loop appear as `calls=0`, whose cost `callgrind_annotate` takes for their own.
fn without_open_calls(profile: &str) -> String {
    let (mut kept, mut lines) = (String::new(), profile.lines());
    while let Some(line) = lines.next() {
        if line.starts_with("calls=0 ") {
            lines.next();
        } else {
            kept.extend([line, "\n"]);
        }
    }
    kept
}
