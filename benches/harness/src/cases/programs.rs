//! The two sample programs, each timed from its start to its exit.

use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::{requester, responder};
use crate::backend::{BODY, Backend};
use crate::c_loops::CLoops;
use crate::child::Echo;
use crate::sample::{Sample, interleave};
use crate::table::Row;
use crate::{Settings, built};

pub fn mqresponder(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (count, mut c) = (backend.enough(settings.pick(40, 200)), CLoops::open(backend)?);
    let flags = ["-s", &backend.site.queue, "-d", "0", "--count", &count.to_string()];
    let [program, plain] = interleave(
        settings.pick(3, 11),
        [
            &mut || {
                responder::with_backlog(backend, &BODY, count, || time(backend, "mqresponder", &flags, count))
            },
            &mut || {
                responder::with_backlog(backend, &BODY, count, || {
                    backend.time(count, || c.get_put_commit(count))
                })
            },
        ],
    )?;
    Ok(vec![program.rate_row(format!("{count} requests"), "C loop", &plain)])
}

/// It pauses for a second between requests, so only the first can be timed.
pub fn mqrequester(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let _echo = Echo::start(backend, 1, 0)?;
    let flags = ["-t", &backend.site.queue, "-s", &backend.site.model_queue, "--count", "1"];
    let [program, library] = interleave(
        settings.rounds(),
        [&mut || time(backend, "mqrequester", &flags, 1), &mut || {
            backend.time(1, || Ok(requester::open(backend)?.request("ping").map(drop)?))
        }],
    )?;
    Ok(vec![program.time_row("connect, one request", "in process", &library)])
}

fn time(backend: &Backend, program: &str, flags: &[&str], messages: usize) -> Result<Sample> {
    let mut command = Command::new(built(program)?);
    backend.direct(command.args(["-m", &backend.site.queue_manager]).args(flags).stdout(Stdio::null()))?;
    let sample = backend.time(messages, || {
        let output = command.output()?;
        ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    })?;
    // Only this process's round trips are counted.
    Ok(Sample { round_trips: None, ..sample })
}
