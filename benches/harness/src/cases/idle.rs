//! The CPU time of a whole process that waits on an empty queue, the MQI library's threads included.

use std::process::Stdio;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::StreamExt;
use mqi::{Consumers, aio};
use rustix::time::ClockId;

use crate::backend::Backend;
use crate::sample::read_clock;
use crate::table::Row;
use crate::table::Target::AtMost;
use crate::{Settings, child};

/// Keeps the cost of starting to wait out of the figure.
const SETTLING: Duration = Duration::from_millis(500);

pub fn run(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let start = |consumer| {
        let mut command = child::command(backend, &["idle", consumer, settings.pick("3", "20")])?;
        anyhow::Ok((consumer, command.stdout(Stdio::piped()).spawn()?))
    };
    let finish = |started: Result<(&str, std::process::Child)>| {
        let (consumer, child) = started?;
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "the idle {consumer} failed");
        let percent = String::from_utf8(output.stdout)?.trim().parse()?;
        Ok(Row::alone(consumer, percent, "% of a core").target(AtMost(0.1)))
    };
    ["waiting get", "Consumers", "async stream"].map(start).map(finish).into_iter().collect()
}

/// The child's part: prints its share of a core over `window`, in percent.
pub fn play(backend: &Backend, consumer: &str, window: Duration) -> Result<()> {
    let watcher = thread::spawn(move || {
        thread::sleep(SETTLING);
        let start = read_clock(ClockId::ProcessCPUTime);
        thread::sleep(window);
        (read_clock(ClockId::ProcessCPUTime) - start).div_duration_f64(window)
    });
    wait(backend, consumer, window + 2 * SETTLING)?;
    println!("{}", 100.0 * watcher.join().ok().context("the watcher panicked")?);
    Ok(())
}

fn wait(backend: &Backend, consumer: &str, time: Duration) -> Result<()> {
    let (connection, name) = (backend.connect()?, &backend.site.queue);
    match consumer {
        "waiting get" => ensure!(connection.open_input(name)?.get(time)?.is_none(), "a message came"),
        "Consumers" => {
            let queue = connection.open_input(name)?;
            let mut consumers = Consumers::new(connection);
            consumers.add(queue, |_, _| Err("a message came".into()))?;
            consumers.start()?;
            thread::sleep(time);
            consumers.stop()?;
        }
        "async stream" => tokio::runtime::Runtime::new()?.block_on(async {
            let mut messages = aio::Connection::from(connection).open_input(name).await?.messages();
            ensure!(
                tokio::time::timeout(time, messages.next()).await.is_err(),
                "the stream did not stay idle"
            );
            Ok(())
        })?,
        _ => bail!("no such consumer: {consumer}"),
    }
    Ok(())
}
