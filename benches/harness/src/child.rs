//! Parts played by a second process, so that their round trips and CPU time are kept apart from the first's.

use std::io::{BufRead, BufReader};
use std::process::{self, Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use mqi::Responder;

use crate::backend::Backend;
use crate::cases::idle;

pub const FLAG: &str = "--child";

pub fn command(backend: &Backend, role: &[&str]) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    backend.direct(command.arg(FLAG).args(role))?;
    Ok(command)
}

pub fn play(role: &[String]) -> Result<()> {
    let backend = Backend::from_environment();
    match &role.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["respond", workers, work] => {
            respond(&backend, workers.parse()?, Duration::from_millis(work.parse()?))
        }
        ["idle", consumer, seconds] => idle::play(&backend, consumer, Duration::from_secs(seconds.parse()?)),
        _ => bail!("no such role: {role:?}"),
    }
}

/// A process that echoes the requests on the back end's queue, until this is dropped.
pub struct Echo(process::Child);

impl Echo {
    pub fn start(backend: &Backend, workers: usize, work_ms: u64) -> Result<Self> {
        let mut command = command(backend, &["respond", &workers.to_string(), &work_ms.to_string()])?;
        let mut echo = Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?);
        let said = echo.0.stdout.as_mut().and_then(|output| BufReader::new(output).lines().next());
        ensure!(said.is_some(), "the responder did not start");
        Ok(echo)
    }
}

impl Drop for Echo {
    fn drop(&mut self) {
        // Waiting closes its input, which tells it to stop.
        drop(self.0.wait());
    }
}

fn respond(backend: &Backend, workers: usize, work: Duration) -> Result<()> {
    let responder = Responder::new(backend.connect()?, &backend.site.queue)?.workers(workers);
    let stop = responder.canceller();
    thread::spawn(move || {
        std::io::stdin().lines().for_each(drop);
        stop.cancel();
    });
    println!("ready");
    Ok(responder.serve(|request| {
        thread::sleep(work);
        Ok(request.body().to_vec())
    })?)
}
